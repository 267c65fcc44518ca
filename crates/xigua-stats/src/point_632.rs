//! Efron and Tibshirani's (1997) bootstrap estimates of a model's loss on new data.
//!
//! A bootstrap sample holds 63.2% of the rows, so its out-of-bag loss is too high, while the
//! training loss is too low. These estimates weigh the two.

use std::collections::BTreeMap;

use xigua_core::{Error, Result};

use crate::check;

const IN_BAG: f64 = 0.632;

/// The .632 estimate, from the `training` loss of the fit on all rows and the mean `out_of_bag`
/// loss. It is too hopeful for a learner that memorises its rows; [`point_632_plus`] is not.
///
/// ```
/// assert_eq!(xigua_stats::point_632(0.0, 0.5)?, 0.316);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If a loss is not finite.
pub fn point_632(training: f64, out_of_bag: f64) -> Result<f64> {
    check::finite("loss", &[training, out_of_bag])?;
    Ok((1.0 - IN_BAG) * training + IN_BAG * out_of_bag)
}

/// The .632+ estimate, which trusts the training loss less as the learner overfits more.
///
/// `no_information` is the loss if predictions were unrelated to truths: [`no_information_error`]
/// or [`no_information_mse`] of the fit on all rows. For a score where more is better, negate all
/// three, and the result.
///
/// ```
/// // A nearest neighbour on random labels: no training error, and no skill.
/// assert!((xigua_stats::point_632_plus(0.0, 0.5, 0.5)? - 0.5).abs() < 1e-12);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If a loss is not finite.
pub fn point_632_plus(training: f64, out_of_bag: f64, no_information: f64) -> Result<f64> {
    check::finite("loss", &[training, out_of_bag, no_information])?;
    let gap = out_of_bag.min(no_information) - training;
    let overfitting = if gap > 0.0 { gap / (no_information - training) } else { 0.0 };
    let shift = (1.0 - IN_BAG) * overfitting;
    Ok(point_632(training, out_of_bag)? + gap * IN_BAG * shift / (1.0 - shift))
}

/// The error rate over every pairing of a row's truth with any row's prediction, found from the
/// counts of each label. Weight k stands for k rows.
///
/// ```
/// assert_eq!(xigua_stats::no_information_error(&[0, 0, 0, 1], &[0, 0, 0, 0], None)?, 0.25);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If the lists are empty or differ in length, or the weights are negative or have no finite,
/// positive sum.
pub fn no_information_error(
    truth: &[u32],
    predicted: &[u32],
    weights: Option<&[f64]>,
) -> Result<f64> {
    check::paired(truth.len(), predicted.len())?;
    let mut by_label: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for (row, weight) in normalised(weights, truth.len())?.enumerate() {
        by_label.entry(truth[row]).or_default().0 += weight;
        by_label.entry(predicted[row]).or_default().1 += weight;
    }
    Ok(by_label.values().map(|(truth, predicted)| truth * (1.0 - predicted).max(0.0)).sum())
}

/// The mean squared error over every pairing of a row's truth with any row's prediction, found
/// from their means and variances. Weight k stands for k rows.
///
/// ```
/// assert_eq!(xigua_stats::no_information_mse(&[0.0, 2.0], &[0.0, 2.0], None)?, 2.0);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// As [`no_information_error`], or if a value is not finite.
pub fn no_information_mse(
    truth: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> Result<f64> {
    check::paired(truth.len(), predicted.len())?;
    check::finite("truth", truth).and(check::finite("prediction", predicted))?;
    let weights = normalised(weights, truth.len())?;
    // Measuring from one of the truths keeps a large offset out of the sums.
    let mean = |values: &[f64], of: &dyn Fn(f64) -> f64| -> f64 {
        weights.clone().zip(values).map(|(weight, value)| weight * of(value - truth[0])).sum()
    };
    let centre = mean(truth, &|value| value);
    let square = |value: f64| (value - centre).powi(2);
    Ok(mean(truth, &square) + mean(predicted, &square))
}

/// Each row's fraction of the total weight.
fn normalised(weights: Option<&[f64]>, rows: usize) -> Result<impl Iterator<Item = f64> + Clone> {
    check::at_least(1, "rows", rows)?;
    check::paired(rows, weights.map_or(rows, <[f64]>::len))?;
    let weights = (0..rows).map(move |row| weights.map_or(1.0, |weights| weights[row]));
    let total: f64 = weights.clone().sum();
    if !(total > 0.0 && total.is_finite()) || weights.clone().any(|weight| weight < 0.0) {
        return Err(Error::Data("weights must be 0 or more, with a finite, positive sum".into()));
    }
    Ok(weights.map(move |weight| weight / total))
}
