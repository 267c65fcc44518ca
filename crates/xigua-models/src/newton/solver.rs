//! The iteration: which step to take, how much of it, and when to stop.

use xigua_core::{Error, Result};
use xigua_linalg::{add_scaled, dot};

use super::factored::FactoredHessian;
use super::lbfgs::Lbfgs;
use super::objective::{Iterate, Objective};
use super::shape::HessianShape;
use super::start::warm_start;
use super::{Convergence, Stop};
use crate::linear::NullSpace;

/// The distance from the optimum at which a fit ends, in standardised weights.
pub(super) const TOLERANCE: f64 = 1e-8;
/// The same where coefficients are read to many digits.
pub(super) const FINE_TOLERANCE: f64 = 1e-11;
/// The same where the optimum itself is only near what is wanted.
pub(super) const ROUGH_TOLERANCE: f64 = 1e-2;
/// A Hessian is as good as new until the weights have moved this far.
const FRESH: f64 = 0.1;
/// A Hessian that costs up to this many passes is worth having from the start.
const CHEAP: f64 = 5.0;
/// The most steps with a whole Hessian, and with part of one.
const MOST_STEPS: [usize; 2] = [500, 3000];

/// Where the iteration ended.
#[derive(Debug)]
pub(super) struct Solution {
    pub(super) weights: Vec<f64>,
    pub(super) convergence: Convergence,
    /// The number of slopes of an output that the rows determine, if it is known.
    pub(super) rank: Option<usize>,
}

pub(super) fn minimise(objective: &Objective<'_>, tolerance: f64) -> Result<Solution> {
    let (design, width) = (objective.design, objective.design.width());
    let mut start = vec![0.0; objective.loss.outputs() * width];
    if design.intercept {
        start
            .iter_mut()
            .step_by(width)
            .zip(objective.loss.start())
            .for_each(|(to, intercept)| *to = intercept);
        design.constraint.apply(&mut start);
    }
    let solver = warm_start(objective, &start).or_else(|| Solver::new(objective, start, f64::MAX));
    let mut solver = solver.ok_or_else(|| {
        Error::Fit("the likelihood is not finite at the start: rescale the target or offset".into())
    })?;
    let null_space = solver.curvature.first().map(|factor| NullSpace::of(factor, width));
    let convergence = solver.run(tolerance, MOST_STEPS);
    let mut weights = solver.here.weights;
    null_space.iter().for_each(|space| space.remove_from(&mut weights));
    let rank =
        null_space.filter(|_| objective.l2 == 0.0).map(|space| width - 1 - space.dimension());
    Ok(Solution { weights, convergence, rank })
}

pub(super) struct Solver<'a> {
    objective: &'a Objective<'a>,
    pub(super) here: Iterate,
    /// The first value, against which changes of the objective are judged.
    scale: f64,
    /// The Hessians to choose from.
    ladder: Vec<HessianShape>,
    steps: usize,
    curvature: FactoredHessian,
    first_rank: usize,
    lbfgs: Lbfgs,
    /// The steps since the Hessian was found, and their summed length.
    age: usize,
    drift: f64,
}

impl<'a> Solver<'a> {
    /// `None` unless the objective at `start` is finite, and at most `ceiling`.
    pub(super) fn new(objective: &'a Objective<'a>, start: Vec<f64>, ceiling: f64) -> Option<Self> {
        let ladder = objective.ladder();
        // With little or no penalty, only the fullest Hessian reveals rank and separation.
        let faint = objective.l2 < 1e-7 * objective.design.rows as f64;
        let shape = fullest(&ladder, if faint { f64::INFINITY } else { CHEAP });
        let here = Objective { ceiling, ..*objective }.at(start, Some(shape));
        let mut here = Some(here).filter(|here| here.is_finite() && here.value <= ceiling)?;
        let (curvature, lbfgs) = (objective.curvature(&mut here)?, Lbfgs::default());
        let (scale, first_rank) = (here.value.abs(), curvature.rank());
        let (steps, age, drift) = (0, 0, 0.0);
        Some(Self {
            objective,
            here,
            scale,
            ladder,
            steps,
            curvature,
            first_rank,
            lbfgs,
            age,
            drift,
        })
    }

    pub(super) fn run(&mut self, tolerance: f64, most_steps: [usize; 2]) -> Convergence {
        let mut last_length = 0.0;
        let stop = loop {
            let whole = self.curvature.shape.whole;
            let step = self.step();
            let gain = -dot(&step, &self.here.gradient);
            let length = dot(&step, &step).sqrt() / self.objective.loss.unit();
            if self.is_separated(&step, gain) {
                break Stop::Separated;
            }
            if self.distance_after(length, last_length) < tolerance {
                add_scaled(&mut self.here.weights, 1.0, &step);
                self.steps += 1;
                break Stop::Converged;
            }
            let settled = gain.abs() <= 1e-22 * self.scale || whole && length < 0.1 * TOLERANCE;
            if settled && length >= last_length {
                // What is left of the gradient is rounding error.
                break Stop::Converged;
            }
            if self.steps >= most_steps[usize::from(!whole)] {
                break Stop::StepLimit;
            }
            if !self.advance(&step, gain, length) && !self.restart() {
                break if settled { Stop::Converged } else { Stop::Stalled };
            }
            last_length = length;
        };
        Convergence { stop, steps: self.steps }
    }

    pub(super) fn step(&self) -> Vec<f64> {
        let solve = |vector: &mut [f64]| {
            self.curvature.solve(vector);
            self.objective.design.constraint.apply(vector);
        };
        self.lbfgs.step(&self.here.gradient, solve, !self.curvature.shape.whole)
    }

    /// Whether its steps are Newton's own.
    pub(super) fn has_whole_hessian(&self) -> bool {
        self.curvature.shape.whole
    }

    /// About how far the optimum is after a step of this `length`.
    fn distance_after(&self, length: f64, last_length: f64) -> f64 {
        let (Objective { l2, loss, .. }, gradient) = (*self.objective, &self.here.gradient);
        if self.curvature.shape.whole {
            // The fraction that the last step left, or else as much as the Hessian has aged.
            return length * (length / last_length).max(self.drift).min(1.0);
        }
        // Part of a Hessian can miss a flat direction, but none is flatter than the penalty.
        let at_most =
            if l2 > 0.0 { dot(gradient, gradient).sqrt() / l2 / loss.unit() } else { 0.0 };
        (5.0 * length).max(0.01 * at_most)
    }

    /// Under separation the steps gain ever less, yet keep moving some rows as far as before, until
    /// those rows drop out of the Hessian.
    fn is_separated(&self, step: &[f64], gain: f64) -> bool {
        let Objective { l2, loss, .. } = *self.objective;
        if l2 > 0.0 || !loss.can_separate() || gain >= 1e-10 * self.scale {
            return false;
        }
        // Beside a large total, a few rows that are still on their way to an optimum gain little too.
        let spent = gain < 1e-10 * self.objective.row_weight();
        self.curvature.rank() < self.first_rank
            || spent && self.objective.max_score_change(step) > 0.1 * loss.unit()
    }

    /// Takes as much of `step` as lowers the objective. It would `gain` this much at its first rate.
    fn advance(&mut self, step: &[f64], gain: f64, length: f64) -> bool {
        let mut step_size = 1.0;
        while gain > 0.0 && gain.is_finite() && step_size * length > 1e-14 {
            let mut weights = self.here.weights.clone();
            add_scaled(&mut weights, step_size, step);
            let trial = Objective { ceiling: 2.0 * self.scale, ..*self.objective };
            let there = trial.at(weights, self.wanted(step_size * length));
            let fall = self.here.value - there.value;
            // Near the optimum the fall is lost in rounding, but the slope still tells.
            let level = fall >= -1e-10 * self.scale && dot(step, &there.gradient) <= 0.5 * gain;
            if there.is_finite() && (fall >= 1e-4 * step_size * gain || level) {
                self.lbfgs.record(&self.here, &there);
                (self.here, self.age, self.drift) =
                    (there, self.age + 1, self.drift + step_size * length);
                self.steps += 1;
                self.refresh();
                return true;
            }
            // The lowest point of a parabola through what is known.
            let lowest = 0.5 * step_size * gain / (step_size * gain - fall);
            step_size *= if lowest.is_finite() { lowest.clamp(0.1, 0.5) } else { 0.1 };
        }
        false
    }

    /// The Hessian that would repay its cost after a step of this length, if any. A fuller one is
    /// bought when the steps without it have cost as much.
    fn wanted(&self, length: f64) -> Option<HessianShape> {
        let current = self.curvature.shape;
        // Whole blocks lack only the coupling of classes, which adds little.
        let patience = if current.factored == current.width { 3.0 } else { 1.0 };
        let affordable = fullest(&self.ladder, self.steps as f64 / patience);
        if (affordable.whole, affordable.factored) > (current.whole, current.factored) {
            return Some(affordable);
        }
        let wait = match (current.whole, self.objective.l2 == 0.0) {
            (true, true) => 0.0,
            (true, false) => 0.5 * current.cost,
            (false, _) => 4.0 * current.cost,
        };
        (self.drift + length > FRESH && (self.age + 1) as f64 >= wait).then_some(current)
    }

    /// Takes up the Hessian that came with the current point, if one did.
    fn refresh(&mut self) {
        let Some(curvature) = self.objective.curvature(&mut self.here) else { return };
        if curvature.shape.whole {
            self.lbfgs = Lbfgs::default();
        }
        (self.curvature, self.age, self.drift) = (curvature, 0, 0.0);
    }

    /// Forgets all but the current point, unless that has just been done.
    fn restart(&mut self) -> bool {
        let aged = self.age > 0 || !self.lbfgs.is_empty();
        if aged {
            self.here = self.objective.at(self.here.weights.clone(), Some(self.curvature.shape));
            self.lbfgs = Lbfgs::default();
            self.refresh();
        }
        aged
    }
}

/// The fullest Hessian that costs at most this many passes, or else the diagonal.
fn fullest(ladder: &[HessianShape], passes: f64) -> HessianShape {
    *ladder.iter().rfind(|shape| shape.cost <= passes).unwrap_or(&ladder[0])
}
