//! Leave-one-out in closed form: a row's error without it is its error with it, over 1 less its
//! leverage. That is exact if there is no penalty and no missing number.

use xigua_core::Folds;
use xigua_linalg::Panel;

use super::assignment::Batch;
use super::cross::OutOfFold;
use super::normal::NormalEquations;
use super::stable;
use super::variables::Variables;
use crate::encoder::Tile;
use crate::parts::fill_chunks;

/// Nearer to 1, the division loses digits. At 1 the row alone decides a coefficient.
const MOST_LEVERAGE: f64 = 0.999;

pub(super) fn predict(
    folds: &Folds<'_>,
    variables: &Variables<'_>,
    target: &[f64],
    intercept: bool,
) -> Option<OutOfFold> {
    let view = folds.view();
    let normal = NormalEquations::new(variables, variables.moments(Batch::of(view)), intercept);
    let solution = (normal.and_then(|normal| normal.solve(0.0)))
        .or_else(|| stable::fit_by_qr(view, target, 0.0, intercept).ok())?;
    let (linear, width) = (&solution.linear, solution.linear.width());
    let reader = linear.encoder.reader(&view.rows()).ok()?;
    // The first score is the prediction, and the squares of the others add up to the leverage.
    let inverse = solution.factor.inverse_columns().flatten();
    let weights: Vec<f64> = linear.weights.iter().copied().chain(inverse).collect();
    let (mut values, cells) = (vec![0.0; view.len()], view.len() * width);
    let scratch = <(Tile, Panel)>::default;
    fill_chunks(&mut values, Panel::ROWS, cells, scratch, |(tile, scores), index, values| {
        let rows = Batch::of(view).chunk(index, Panel::ROWS);
        reader.read(rows.ids, tile);
        tile.score(&weights, width, scores);
        for column in 1..=width {
            values.iter_mut().zip(scores.column(column)).for_each(|(sum, x)| *sum += x * x);
        }
        for (row, (value, fitted)) in values.iter_mut().zip(scores.column(0)).enumerate() {
            let leverage = *value * rows.weights.map_or(1.0, |weights| weights[row]);
            let pull = leverage / (1.0 - leverage) * (target[rows.ids[row] as usize] - fitted);
            *value = if leverage <= MOST_LEVERAGE { fitted - pull } else { f64::NAN };
        }
    });
    let (mut path, note) = (OutOfFold::default(), linear.note());
    let mut declined = vec![false; view.len()];
    for (value, &fold) in values.iter_mut().zip(folds.of_row()).filter(|(value, _)| value.is_nan())
    {
        (*value, declined[fold as usize]) = (0.0, true);
    }
    for (fold, declined) in declined.into_iter().enumerate() {
        path.record(fold, (!declined).then(|| note.clone()));
    }
    Some(OutOfFold { values, ..path })
}
