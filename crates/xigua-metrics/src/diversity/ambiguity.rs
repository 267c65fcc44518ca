//! The error-ambiguity decomposition.

use serde::Serialize;

use super::normalised_weights;
use crate::{Score, Undefined, mse};

/// The squared error of a weighted mean is its members' mean error less their ambiguity (Krogh and
/// Vedelsby, 1995). Each of the three is worked out from its own definition.
///
/// ```
/// let parts = xigua_metrics::Ambiguity::new(&[0.0], &[[3.0], [-1.0]], None, None)?;
/// assert_eq!((parts.ensemble_error, parts.member_error, parts.ambiguity), (1.0, 5.0, 4.0));
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ambiguity {
    /// The mean squared error of the members' weighted mean.
    pub ensemble_error: f64,
    /// The weighted mean of the members' own mean squared errors.
    pub member_error: f64,
    /// The weighted mean of their mean squared distances from the ensemble.
    pub ambiguity: f64,
}

impl Ambiguity {
    /// Decomposes the error of one or more `members`, each with a number for each row.
    pub fn new(
        truth: &[f64],
        members: &[impl AsRef<[f64]>],
        member_weights: Option<&[f64]>,
        row_weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        let normalised = normalised_weights(member_weights, members.len())?;
        let members = || members.iter().map(AsRef::as_ref).zip(normalised.iter().copied());
        let distance_from = |target: &[f64]| -> Score {
            members().map(|(member, weight)| Ok(weight * mse(target, member, row_weights)?)).sum()
        };
        // This comes first, as it checks the lengths.
        let member_error = distance_from(truth)?;
        let mut mean = vec![0.0; truth.len()];
        for (member, weight) in members() {
            mean.iter_mut().zip(member).for_each(|(sum, value)| *sum += weight * value);
        }
        let ensemble_error = mse(truth, &mean, row_weights)?;
        Ok(Self { ensemble_error, member_error, ambiguity: distance_from(&mean)? })
    }
}
