//! Recovering the digits that coefficients lose to rounding, when columns nearly depend on each
//! other or the intercept is a small difference of large terms.

use xigua_core::{Result, View};
use xigua_linalg::{Precise, vectorised};

use super::normal::Solution;

/// Corrects the coefficients by least squares on their residuals, which are found from the table's
/// own cells with twice the digits. It applies to an unpenalised fit to complete numbers of full
/// rank, whose coefficients are the only right ones.
pub(super) fn refine(solution: &mut Solution, train: &View<'_>, target: &[f64]) -> Result<()> {
    let Solution { linear, factor, .. } = solution;
    let numbers = &linear.encoder.numbers;
    let columns: Vec<&[f64]> =
        numbers.iter().map(|number| train.table().numbers(number.column)).collect::<Result<_>>()?;
    let complete = |cells: &&[f64]| train.ids().iter().all(|&id| !cells[id as usize].is_nan());
    let applies = linear.encoder.categories.is_empty() && linear.rank == Some(numbers.len());
    if !applies || !columns.iter().all(complete) {
        return Ok(());
    }
    let mut estimates = linear.in_table_units(linear.weights.clone());
    for _ in 0..2 {
        let sums = vectorised(
            #[inline(always)]
            || residual_products(train, &columns, target, &estimates),
        );
        let standardised = numbers.iter().zip(&sums[1..]).map(|(number, &sum)| {
            (sum + sums[0] * -number.origin).value() * number.factor
                + sums[0].value() * number.shift
        });
        let constant = sums[0].value() * f64::from(linear.encoder.centred);
        let mut correction: Vec<f64> = [constant].into_iter().chain(standardised).collect();
        factor.solve(&mut correction);
        estimates
            .iter_mut()
            .zip(linear.in_table_units(correction))
            .for_each(|(estimate, by)| *estimate += by);
    }
    if estimates.iter().all(|estimate| estimate.is_finite()) {
        linear.refined = estimates;
    }
    Ok(())
}

/// The weighted products of the residuals with 1 and with each column.
#[inline(always)]
fn residual_products(
    train: &View<'_>,
    columns: &[&[f64]],
    target: &[f64],
    estimates: &[f64],
) -> Vec<Precise> {
    let mut sums = vec![Precise::default(); estimates.len()];
    for (&id, &weight) in train.ids().iter().zip(&*train.weights_or_ones()) {
        let mut residual = Precise::from(target[id as usize]) + Precise::from(-estimates[0]);
        for (cells, slope) in columns.iter().zip(&estimates[1..]) {
            residual = residual + Precise::from(cells[id as usize]) * -slope;
        }
        sums[0] = sums[0] + residual * weight;
        for (cells, sum) in columns.iter().zip(&mut sums[1..]) {
            *sum = *sum + residual * weight * cells[id as usize];
        }
    }
    sums
}
