//! With many rows, a cheap way to near the optimum spares the first and longest steps.

use xigua_linalg::{Panel, add_scaled};

use super::objective::Objective;
use super::solver::{ROUGH_TOLERANCE, Solver};
use super::{Loss, Observed, Scored};

const MOST_ROUGH_STEPS: usize = 40;

/// A solver at a better place than `start`, whose slopes are all 0, if one is found.
pub(super) fn warm_start<'a>(objective: &'a Objective<'a>, start: &[f64]) -> Option<Solver<'a>> {
    let thinning = (objective.design.rows / (100 * objective.design.width()).max(2000)).min(16);
    if thinning < 4 {
        return None;
    }
    let weights = match objective.loss.can_guess() {
        true => from_guesses(objective, start)?,
        false => from_subsample(objective, start, thinning)?,
    };
    // Slopes that suit most rows can send an outlier far astray.
    Solver::new(objective, weights, value_without_slopes(objective, start))
}

/// The optimum of one tile in every `thinning`.
fn from_subsample(objective: &Objective<'_>, start: &[f64], thinning: usize) -> Option<Vec<f64>> {
    // Without some penalty, the subsample may have no optimum although all the rows have one.
    let l2 = objective.l2.max(objective.row_weight());
    let thinned = Objective { thinning, l2, ..*objective };
    let mut rough = Solver::new(&thinned, start.to_vec(), f64::MAX)?;
    rough.run(ROUGH_TOLERANCE, [MOST_ROUGH_STEPS; 2]);
    // The intercept of a class that the subsample lacks runs away, by about 1 in each step.
    let mut intercepts = rough.here.weights.iter().zip(start).step_by(objective.design.width());
    let ran_away =
        intercepts.any(|(now, before)| (now - before).abs() > 12.0 * objective.loss.unit());
    (!ran_away).then_some(rough.here.weights)
}

/// The first step of iteratively reweighted least squares. It reads every row, so misses no outlier.
fn from_guesses(objective: &Objective<'_>, start: &[f64]) -> Option<Vec<f64>> {
    let approximate = Objective { loss: &QuadraticApproximation(objective.loss), ..*objective };
    let mut weights = Solver::new(&approximate, start.to_vec(), f64::MAX)
        .filter(Solver::has_whole_hessian)?
        .step();
    add_scaled(&mut weights, 1.0, start);
    Some(weights)
}

/// The objective at `start`, which needs no feature.
fn value_without_slopes(objective: &Objective<'_>, start: &[f64]) -> f64 {
    let (Objective { design, loss, .. }, mut rows) = (*objective, Scored::default());
    let of_tile = |first: usize| {
        rows.scores.reshape(Panel::ROWS.min(design.rows - first), loss.outputs());
        for (output, &intercept) in start.iter().step_by(design.width()).enumerate() {
            rows.scores.column_mut(output).fill(intercept);
        }
        loss.evaluate(first, &mut rows)
    };
    (0..design.rows).step_by(Panel::ROWS).map(of_tile).sum()
}

/// The derivatives of a loss that is taken to be a parabola around each row's guessed score.
struct QuadraticApproximation<'a>(&'a dyn Loss);

impl Loss for QuadraticApproximation<'_> {
    fn observed(&self) -> &Observed {
        self.0.observed()
    }

    fn outputs(&self) -> usize {
        1
    }

    fn start(&self) -> Vec<f64> {
        self.0.start()
    }

    fn can_separate(&self) -> bool {
        false
    }

    fn evaluate(&self, first: usize, rows: &mut Scored) -> f64 {
        let mut moves = rows.scores.column(0).to_vec();
        self.0.guess(first, rows.scores.column_mut(0));
        add_scaled(&mut moves, -1.0, rows.scores.column(0));
        let at_guesses = self.0.evaluate(first, rows);
        let gradients = rows.gradients.column_mut(0).iter_mut().zip(rows.curvatures.column(0));
        gradients
            .zip(moves)
            .for_each(|((gradient, curvature), moved)| *gradient += curvature * moved);
        at_guesses
    }
}
