//! Weights of rows and of members.

use xigua_core::{Error, Result, weight_of_a_row};

/// Each weight as a fraction of their sum.
pub(crate) fn normalised(weights: &[f64]) -> Option<Vec<f64>> {
    let total = valid_total(weights)?;
    Some(weights.iter().map(|weight| weight / total).collect())
}

/// Row weights as numbers of copies.
pub(crate) fn as_copies(weights: &[f64]) -> Result<Vec<f64>> {
    let refusal = || Error::Data("weights must be 0 or more, with a finite, positive sum".into());
    let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
    let row = weight_of_a_row(valid_total(weights).ok_or_else(refusal)?, rows);
    Ok(weights.iter().map(|weight| weight / row).collect())
}

fn valid_total(weights: &[f64]) -> Option<f64> {
    let total: f64 = weights.iter().sum();
    (total > 0.0 && total.is_finite() && weights.iter().all(|&weight| weight >= 0.0))
        .then_some(total)
}

/// The weight of the other rows, and that of the positive ones.
pub(crate) fn weight_of_sides(truth: &[bool], weights: &[f64]) -> [f64; 2] {
    let mut sums = [0.0; 2];
    truth.iter().zip(weights).for_each(|(&y, weight)| sums[usize::from(y)] += weight);
    sums
}
