//! Scores for predicted probabilities.

use crate::Score;
use crate::weights::Weights;

/// The mean of -ln p, where p is the probability given to the true class, clipped to stay
/// [`f64::EPSILON`] away from 0 and 1.
///
/// `probabilities` holds row after row of `classes` values.
///
/// ```
/// let loss = xigua_metrics::log_loss(&[0, 1], &[0.5, 0.5, 0.5, 0.5], 2, None);
/// assert_eq!(loss, Ok(2f64.ln()));
/// ```
pub fn log_loss(
    truth: &[u32],
    probabilities: &[f64],
    classes: usize,
    weights: Option<&[f64]>,
) -> Score {
    let weights = Weights::of_matrix(weights, truth, probabilities, classes)?;
    weights.check_probabilities(probabilities)?;
    weights.mean(|row| {
        let given = probabilities[row * classes + truth[row] as usize];
        -given.clamp(f64::EPSILON, 1.0 - f64::EPSILON).ln()
    })
}

/// The mean squared distance of a row's probabilities from certainty in its true class.
///
/// For two classes it is halved, which makes it the squared error of either probability.
///
/// ```
/// assert_eq!(xigua_metrics::brier(&[1], &[0.25, 0.75], 2, None), Ok(0.0625));
/// ```
#[doc(alias = "brier_score_loss")]
pub fn brier(
    truth: &[u32],
    probabilities: &[f64],
    classes: usize,
    weights: Option<&[f64]>,
) -> Score {
    let weights = Weights::of_matrix(weights, truth, probabilities, classes)?;
    weights.check_probabilities(probabilities)?;
    let distance = weights.mean(|row| {
        let given = probabilities[row * classes..][..classes].iter().zip(0..);
        given.map(|(p, class)| (p - f64::from(class == truth[row])).powi(2)).sum()
    })?;
    Ok(if classes == 2 { distance / 2.0 } else { distance })
}
