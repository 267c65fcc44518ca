//! The uncertainty of AUC on one test set, after DeLong, DeLong and Clarke-Pearson (1988).

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use crate::distribution::{critical_value, normal_critical, normal_tail};
use crate::sample::moments;
use crate::{Interval, Outcome, check};

/// The result of [`delong`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeLong {
    /// The AUC of the first scores.
    pub auc_a: f64,
    /// The AUC of the second scores.
    pub auc_b: f64,
    /// The standard error of their difference.
    pub standard_error: f64,
    /// The normal deviate z and its p-value.
    pub outcome: Outcome,
}

impl DeLong {
    /// The interval for the first AUC less the second, at a `level` such as 0.95. `None` if there
    /// is no variance, or the level is not between 0 and 1.
    pub fn interval(&self, level: f64) -> Option<Interval> {
        (self.standard_error > 0.0 && check::is_level(level)).then(|| {
            let reach = normal_critical(1.0 - level) * self.standard_error;
            Interval::around(self.auc_a - self.auc_b, reach)
        })
    }
}

/// Tests whether two sets of scores for the same independent rows have the same AUC. It takes one
/// sort of each, and counts a tie as half a win.
///
/// ```
/// let positive = [true, true, true, false, false, false];
/// let a = [0.9, 0.8, 0.4, 0.5, 0.2, 0.1];
/// let b = [0.6, 0.3, 0.2, 0.7, 0.4, 0.1];
/// let test = xigua_stats::delong(&positive, &a, &b)?;
/// assert!(test.auc_a > test.auc_b && test.outcome.p().unwrap() > 0.05);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless each row has both scores, none is NaN, and each class has two or more rows.
pub fn delong(positive: &[bool], a: &[f64], b: &[f64]) -> Result<DeLong> {
    let (mut a, b) = (Placements::of(positive, a)?, Placements::of(positive, b)?);
    let (auc_a, auc_b) = (a.auc(), b.auc());
    for (of_a, of_b) in a.0.iter_mut().zip(&b.0) {
        of_a.iter_mut().zip(of_b).for_each(|(a, b)| *a -= b);
    }
    let standard_error = a.variance().sqrt();
    let outcome = if standard_error > 0.0 {
        Outcome::two_sided((auc_a - auc_b) / standard_error, normal_tail)
    } else {
        Outcome::without_variance(auc_a != auc_b)
    };
    Ok(DeLong { auc_a, auc_b, standard_error, outcome })
}

/// An interval for the AUC of independent rows, at a `level` such as 0.95.
///
/// It is DeLong's, taken on the logit scale so that it stays between 0 and 1. Where that has no
/// width, as for a perfect ranking, it is the set of AUCs whose Hanley-McNeil variance would
/// explain the one seen.
///
/// ```
/// let perfect = xigua_stats::auc_interval(&[false, false, true, true], &[1., 2., 3., 4.], 0.95)?;
/// assert!(perfect.low < 0.5 && perfect.high == 1.0);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// As [`delong`], or if the level is not between 0 and 1.
pub fn auc_interval(positive: &[bool], scores: &[f64], level: f64) -> Result<Interval> {
    check::level("level", level)?;
    let placements = Placements::of(positive, scores)?;
    let (auc, variance) = (placements.auc(), placements.variance());
    let z = normal_critical(1.0 - level);
    if variance > 0.0 {
        let factor = (z * variance.sqrt() / (auc * (1.0 - auc))).exp();
        let shifted = |factor: f64| 1.0 / (1.0 + factor * (1.0 - auc) / auc);
        return Ok(Interval { low: shifted(factor), high: shifted(1.0 / factor) });
    }
    let [negatives, positives] = placements.sizes();
    let (pairs, others) = (negatives * positives, (negatives + positives) / 2.0 - 1.0);
    let lowest = |seen: f64| {
        let slack = |gap: f64| {
            let auc = (seen - gap).max(0.0);
            let covariance = (1.0 - auc) / (2.0 - auc) + auc / (1.0 + auc);
            z * (auc * (1.0 - auc) * (1.0 + others * covariance) / pairs).sqrt() - gap
        };
        (seen - critical_value(0.0, slack)).max(0.0)
    };
    Ok(Interval { low: lowest(auc), high: 1.0 - lowest(1.0 - auc) })
}

/// For the negative rows and then the positive ones, in row order, the number of rows of the other
/// class against which each is ranked rightly. These are multiples of a half, and so exact.
struct Placements([Vec<f64>; 2]);

impl Placements {
    fn of(positive: &[bool], scores: &[f64]) -> Result<Self> {
        let mut classes: [Vec<f64>; 2] = Default::default();
        for (&positive, wins) in positive.iter().zip(placements(positive, scores, None)?) {
            classes[usize::from(positive)].push(wins);
        }
        classes
            .iter()
            .try_for_each(|class| check::at_least(2, "rows of one class", class.len()))?;
        Ok(Self(classes))
    }

    fn sizes(&self) -> [f64; 2] {
        self.0.each_ref().map(|class| class.len() as f64)
    }

    fn auc(&self) -> f64 {
        self.0[1].iter().sum::<f64>() / self.sizes().iter().product::<f64>()
    }

    fn variance(&self) -> f64 {
        let [negatives, positives] = self.sizes();
        let [of_negatives, of_positives] = self.0.each_ref().map(|c| moments(c.iter().copied()).1);
        (of_negatives / positives + of_positives / negatives) / (negatives * positives)
    }
}

/// For each row, the weight of the rows of the other class against which it is ranked rightly. A
/// tie counts half. These say how much each row adds to the AUC.
///
/// ```
/// let wins = xigua_stats::placements(&[true, false, false], &[0.7, 0.7, 0.2], None)?;
/// assert_eq!(wins, [1.5, 0.5, 1.0]);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If the lists differ in length, or a score is NaN.
pub fn placements(positive: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Vec<f64>> {
    check::paired(positive.len(), scores.len())?;
    check::paired(positive.len(), weights.map_or(positive.len(), <[f64]>::len))?;
    if let Some(row) = scores.iter().position(|score| score.is_nan()) {
        return Err(Error::Data(format!("row {row} has no score: give every row one")));
    }
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let positives: f64 = (0..positive.len()).filter(|&row| positive[row]).map(weight).sum();
    let mut sorted: Vec<(f64, usize)> = scores.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut below) = (vec![0.0; sorted.len()], [0.0; 2]);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let before = below;
        tied.iter().for_each(|&(_, row)| below[usize::from(positive[row])] += weight(row));
        let passed = |class: usize| (before[class] + below[class]) / 2.0;
        let by_class = [positives - passed(1), passed(0)];
        tied.iter().for_each(|&(_, row)| wins[row] = by_class[usize::from(positive[row])]);
    }
    Ok(wins)
}
