//! Scores for predicted numbers.

use crate::undefined::{ratio, require};
use crate::weights::Weights;
use crate::{Score, Undefined};

/// The mean squared error.
///
/// ```
/// assert_eq!(xigua_metrics::mse(&[1.0, 2.0], &[1.0, 4.0], Some(&[3.0, 1.0])), Ok(1.0));
/// ```
#[doc(alias = "mean_squared_error")]
pub fn mse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| (truth[row] - predicted[row]).powi(2))
}

/// The root of the [`mse`].
///
/// ```
/// assert_eq!(xigua_metrics::rmse(&[1.0, 2.0], &[4.0, 5.0], None), Ok(3.0));
/// ```
#[doc(alias = "root_mean_squared_error")]
pub fn rmse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    mse(truth, predicted, weights).map(f64::sqrt)
}

/// The mean absolute error.
///
/// ```
/// assert_eq!(xigua_metrics::mae(&[1.0, 2.0], &[0.0, 4.0], None), Ok(1.5));
/// ```
#[doc(alias = "mean_absolute_error")]
pub fn mae(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| (truth[row] - predicted[row]).abs())
}

/// The mean of each absolute error over its true value, so that 0.1 is 10%.
///
/// ```
/// assert_eq!(xigua_metrics::mape(&[4.0, -2.0], &[5.0, -1.0], None), Ok(0.375));
/// assert!(xigua_metrics::mape(&[4.0, 0.0], &[5.0, 0.0], None).is_err());
/// ```
#[doc(alias = "mean_absolute_percentage_error")]
pub fn mape(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    let weights = Weights::new(weights, truth.len(), predicted.len())?;
    let reason = Undefined::Other("it divides by the true values, and one is 0");
    require(weights.present().all(|(row, _)| truth[row] != 0.0), reason)?;
    weights.mean(|row| ((truth[row] - predicted[row]) / truth[row]).abs())
}

/// The [`rmse`] of ln(1 + value).
///
/// ```
/// assert_eq!(xigua_metrics::rmsle(&[0.0], &[1.0], None), Ok(std::f64::consts::LN_2));
/// assert!(xigua_metrics::rmsle(&[0.0], &[-1.0], None).is_err());
/// ```
#[doc(alias = "root_mean_squared_log_error")]
pub fn rmsle(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    let weights = Weights::new(weights, truth.len(), predicted.len())?;
    let has_logarithms = |all: &[f64]| !weights.present().any(|(row, _)| all[row] <= -1.0);
    require(has_logarithms(truth), Undefined::Other("a true value is -1 or less"))?;
    require(has_logarithms(predicted), Undefined::Other("a prediction is -1 or less"))?;
    weights.mean(|row| squared_log_error(truth[row], predicted[row])).map(f64::sqrt)
}

pub(crate) fn squared_log_error(truth: f64, predicted: f64) -> f64 {
    (truth.ln_1p() - predicted.ln_1p()).powi(2)
}

/// The share of the true values' variance that the predictions explain. It can be negative.
///
/// ```
/// use xigua_metrics::{Undefined, r2};
///
/// assert_eq!(r2(&[0.0, 4.0], &[1.0, 3.0], None), Ok(0.75));
/// assert_eq!(r2(&[0.1; 3], &[0.1; 3], None), Err(Undefined::ConstantTruth));
/// ```
#[doc(alias = "r2_score")]
pub fn r2(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Score {
    let error = mse(truth, predicted, weights)?;
    let weights = Weights::new(weights, truth.len(), predicted.len())?;
    // If all values are equal, their distances from one are exactly 0; from their mean, not always.
    let (origin, _) = weights.present().next().ok_or(Undefined::NoRows)?;
    let distance = |row: usize| truth[row] - truth[origin];
    let centre = weights.mean(distance)?;
    let variance = weights.mean(|row| (distance(row) - centre).powi(2))?;
    Ok(1.0 - ratio(error, variance, Undefined::ConstantTruth)?)
}
