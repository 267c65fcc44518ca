//! A sigmoid from scores to probabilities.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};
use xigua_linalg::{dot, ln, sigmoid};

use super::BinaryScores;
use crate::weights::weight_of_sides;

const MOST_STEPS: usize = 100;

/// The probability 1 / (1 + exp(-(slope x score + intercept))), after Platt (1999).
///
/// ```
/// use xigua_ensemble::Platt;
///
/// let platt = Platt::fit(&[false, false, true, true], &[-1e9, -1e9, 1e9, 1e9], None)?;
/// assert!((platt.probabilities(vec![1e9])[0] - 0.75).abs() < 1e-9);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platt {
    /// The rise in log odds for each unit of score. It is never negative.
    pub slope: f64,
    /// The log odds of score 0.
    pub intercept: f64,
}

impl Platt {
    /// Minimises the log loss against Platt's targets: (p + 1) / (p + 2) for each of p positive
    /// rows, and 1 / (n + 2) for each of n others. Scores that rank worse than chance are not
    /// turned round: they get a constant.
    ///
    /// # Errors
    /// Unless each row has a finite score and a valid weight, and some row has weight.
    pub fn fit(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Self> {
        Ok(Self::with_loss(&BinaryScores::new(truth, scores, weights)?).0)
    }

    /// The fit, and its mean loss.
    pub(super) fn with_loss(rows: &BinaryScores) -> (Self, f64) {
        let (low, high) = rows
            .scores
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &score| (low.min(score), high.max(score)));
        let (middle, half_range) = (low.midpoint(high), high / 2.0 - low / 2.0);
        // Scores that differ only by rounding say nothing.
        let varies = half_range > (1e-14 * middle.abs()).max(1e-300);
        let scale = if varies { 1.0 / half_range } else { 0.0 };
        let objective = PlattLoss::new(
            rows,
            rows.scores.iter().map(|score| (score - middle) * scale).collect(),
        );
        let ([slope, intercept], loss) = objective.minimise();
        (Self { slope: slope * scale, intercept: intercept - slope * scale * middle }, loss)
    }

    /// The probability of each score.
    pub fn probabilities(&self, mut scores: Vec<f64>) -> Vec<f64> {
        scores.iter_mut().for_each(|score| *score = self.slope * *score + self.intercept);
        sigmoid(&mut scores);
        scores
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let valid = (0.0..=f64::MAX).contains(&self.slope) && self.intercept.is_finite();
        Error::check_model(valid, "its sigmoid falls, or is not finite")
    }
}

/// Scores from -1 to 1, their smoothed targets, and weights that sum to 1.
struct PlattLoss {
    scores: Vec<f64>,
    targets: Vec<f64>,
    weights: Vec<f64>,
}

/// The loss at some slope and intercept, the Newton step from there, and the fall that it promises.
struct Iterate {
    at: [f64; 2],
    loss: f64,
    step: [f64; 2],
    promise: f64,
}

impl PlattLoss {
    fn new(rows: &BinaryScores, scores: Vec<f64>) -> Self {
        let [others, positive] = weight_of_sides(&rows.truth, &rows.weights);
        let targets = [1.0 / (others + 2.0), (positive + 1.0) / (positive + 2.0)];
        Self {
            scores,
            targets: rows.truth.iter().map(|&y| targets[usize::from(y)]).collect(),
            weights: rows.weights.iter().map(|weight| weight / (others + positive)).collect(),
        }
    }

    /// Newton's method from the best constant, with each step halved until it does not do harm.
    fn minimise(&self) -> ([f64; 2], f64) {
        let mean = dot(&self.targets, &self.weights).clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        let mut best = self.point([0.0, (mean / (1.0 - mean)).ln()]);
        // The loss is convex, so the first step shows the sign of the best slope.
        let mut length = f64::from(best.step[0] > 0.0);
        for _ in 0..MOST_STEPS {
            if length * best.promise < 1e-18 {
                break;
            }
            let next = self.point([0, 1].map(|axis| best.at[axis] + length * best.step[axis]));
            if next.loss <= best.loss + 1e-14 && next.at[0] >= 0.0 {
                (best, length) = (next, 1.0);
            } else {
                length /= 2.0;
            }
        }
        (best.at, best.loss)
    }

    fn point(&self, at: [f64; 2]) -> Iterate {
        let log_odds: Vec<f64> = self.scores.iter().map(|score| at[0] * score + at[1]).collect();
        // The likelier side's probability, whose logarithm is always accurate.
        let mut likelier: Vec<f64> = log_odds.iter().map(|odds| odds.abs()).collect();
        sigmoid(&mut likelier);
        let mut logs = likelier.clone();
        ln(&mut logs);
        let [mut loss, mut g0, mut g1, mut h00, mut h01, mut h11] = [0.0; 6];
        for row in 0..self.scores.len() {
            let (score, target, weight) = (self.scores[row], self.targets[row], self.weights[row]);
            let (odds, p) = (log_odds[row], likelier[row]);
            loss += weight * (odds.max(0.0) - target * odds - logs[row]);
            let miss = weight * (0.5 + (p - 0.5).copysign(odds) - target);
            let curvature = weight * p * (1.0 - p);
            (g0, g1) = (g0 + miss * score, g1 + miss);
            (h00, h01, h11) =
                (h00 + curvature * score * score, h01 + curvature * score, h11 + curvature);
        }
        let (h00, h11) = (h00 + 1e-14, h11 + 1e-14);
        let determinant = h00 * h11 - h01 * h01;
        let step = [(h01 * g1 - h11 * g0) / determinant, (h01 * g0 - h00 * g1) / determinant];
        Iterate { at, loss, step, promise: -(g0 * step[0] + g1 * step[1]) }
    }
}
