//! Scores for how well positive rows are ranked above negative ones.
//!
//! Only the order of the scores matters, so they need not be probabilities.

use crate::Score;
use crate::sweep::Sweep;
use crate::undefined::finite;

/// The area under the [ROC curve](crate::RocCurve): the fraction of pairs of a positive and a
/// negative row in which the positive has the higher score. A tie counts as half.
///
/// ```
/// assert_eq!(xigua_metrics::auc(&[true, false, false], &[0.7, 0.7, 0.2], None), Ok(0.75));
/// ```
#[doc(alias = "roc_auc_score")]
pub fn auc(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Score {
    let sweep = Sweep::new(truth, scores, weights)?.with_negatives()?;
    let mut twice_wins = 0.0;
    sweep.for_each(|block| {
        twice_wins += block.negatives() * (block.above.positives + block.through.positives);
    });
    let total = sweep.total();
    fraction(twice_wins, 2.0 * total.positives * total.negatives)
}

/// The area under the steps of the [PR curve](crate::PrCurve): the mean, over the positive rows,
/// of the precision at each one's score.
///
/// ```
/// let (ripe, scores) = ([true, false, false, true], [4.0, 3.0, 2.0, 1.0]);
/// assert_eq!(xigua_metrics::average_precision(&ripe, &scores, None), Ok(0.75));
/// ```
#[doc(alias = "average_precision_score")]
pub fn average_precision(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Score {
    let sweep = Sweep::new(truth, scores, weights)?;
    let mut area = 0.0;
    sweep.for_each(|block| area += block.positives() * block.through.precision());
    fraction(area, sweep.total().positives)
}

/// The precision where it equals recall, which is where as many rows are accepted as are positive.
///
/// If that cut falls among equal scores, each of those rows is accepted in part.
///
/// ```
/// let even = xigua_metrics::break_even(&[true, false, true, false], &[4.0, 3.0, 3.0, 1.0], None);
/// assert_eq!(even, Ok(0.75));
/// ```
pub fn break_even(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Score {
    let sweep = Sweep::new(truth, scores, weights)?;
    let quota = sweep.total().positives;
    let mut hits = 0.0;
    sweep.for_each(|block| {
        let (before, after) = (block.above.sum(), block.through.sum());
        if before < quota && quota <= after {
            hits = block.above.positives + block.positives() * (quota - before) / (after - before);
        }
    });
    fraction(hits, quota)
}

/// Rounding of fractional weights must not carry a fraction past 1.
fn fraction(part: f64, whole: f64) -> Score {
    finite(part / whole).map(|fraction| fraction.min(1.0))
}
