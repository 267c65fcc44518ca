//! The best rising map from scores to probabilities.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use super::BinaryScores;

/// Isotonic regression of the truth on the scores (Zadrozny and Elkan, 2002). It is linear between
/// its knots and constant beyond them.
///
/// ```
/// use xigua_ensemble::Isotonic;
///
/// let isotonic = Isotonic::fit(&[false, true, false, true], &[1.0, 2.0, 3.0, 4.0], None)?;
/// assert_eq!(isotonic.probabilities(vec![0.0, 1.5, 2.5, 9.0]), [0.0, 0.25, 0.5, 1.0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "IsotonicRegression")]
pub struct Isotonic {
    /// Each score with its probability, ascending; at least one.
    knots: Vec<(f64, f64)>,
}

/// Neighbouring scores that share a probability.
struct Pool {
    low: f64,
    high: f64,
    positive: f64,
    weight: f64,
}

impl Pool {
    fn probability(&self) -> f64 {
        self.positive / self.weight
    }

    fn absorb(self, higher: Self) -> Self {
        let (positive, weight) = (self.positive + higher.positive, self.weight + higher.weight);
        Self { low: self.low, high: higher.high, positive, weight }
    }
}

impl Isotonic {
    /// Pools adjacent violators.
    ///
    /// # Errors
    /// As [`Platt::fit`](crate::Platt::fit).
    pub fn fit(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Self> {
        let mut pools: Vec<Pool> = Vec::new();
        for (score, [others, positive]) in BinaryScores::new(truth, scores, weights)?.by_score() {
            let mut pool = Pool { low: score, high: score, positive, weight: others + positive };
            while let Some(lower) = pools.pop_if(|lower| lower.probability() >= pool.probability())
            {
                pool = lower.absorb(pool);
            }
            pools.push(pool);
        }
        let ends = |pool: &Pool| [pool.low, pool.high].map(|score| (score, pool.probability()));
        let mut knots: Vec<_> = pools.iter().flat_map(ends).collect();
        knots.dedup();
        Ok(Self { knots })
    }

    /// The probability of each score.
    pub fn probabilities(&self, scores: Vec<f64>) -> Vec<f64> {
        scores.into_iter().map(|score| self.probability(score)).collect()
    }

    fn probability(&self, score: f64) -> f64 {
        let above = self.knots.partition_point(|knot| knot.0 <= score);
        match (self.knots[..above].last(), self.knots.get(above)) {
            (Some(low), Some(high)) => {
                // Halved only where the span overflows, because halving rounds the tiniest numbers.
                let scale = if (high.0 - low.0).is_finite() { 1.0 } else { 0.5 };
                let way = (scale * score - scale * low.0) / (scale * high.0 - scale * low.0);
                (low.1 + way * (high.1 - low.1)).min(high.1)
            }
            (low, high) => low.or(high).map_or(f64::NAN, |knot| knot.1),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let valid = !self.knots.is_empty()
            && self.knots.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1)
            && self.knots.iter().all(|knot| knot.0.is_finite() && (0.0..=1.0).contains(&knot.1));
        Error::check_model(valid, "its calibration is not a rising list of probabilities")
    }
}
