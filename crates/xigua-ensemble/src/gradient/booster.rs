//! The rounds of one fit.

use rayon::prelude::*;
use xigua_core::{Seed, View};
use xigua_trees::engine::{Derivatives, NewtonGrower, NewtonSettings, NewtonTable, Tree};

use super::objective::{Objective, POISSON_STEP};
use super::{GradientBoosting, Loss};
use crate::bagging::sample_columns;

/// LightGBM's default.
const LEVEL_SMOOTHING: f64 = 10.0;

/// A booster in training, and the scores that its trees so far give the training rows.
pub(super) struct Booster<'a> {
    settings: &'a GradientBoosting,
    train: &'a View<'a>,
    objective: &'a Objective,

    scores: Vec<f64>,
    /// Each grows the trees of a run of outputs.
    workers: Vec<Worker<'a>>,
}

struct Worker<'a> {
    grower: NewtonGrower<'a>,
    gradients: Vec<f64>,
    hessians: Vec<f64>,
}

impl<'a> Booster<'a> {
    pub(super) fn new(
        settings: &'a GradientBoosting,
        train: &'a View<'a>,
        table: &'a NewtonTable,
        objective: &'a Objective,
        start: &[f64],
    ) -> Self {
        let limits = NewtonSettings {
            max_depth: settings.max_depth,
            l2: settings.l2,
            min_child_weight: settings.min_child_weight,
            min_gain: settings.min_gain,
            max_step: (objective.loss == Loss::Poisson).then_some(POISSON_STEP),
            level_smoothing: LEVEL_SMOOTHING,
            level_cost: std::f64::consts::FRAC_2_PI,
        };
        let worker = |_| Worker {
            grower: NewtonGrower::new(table, limits.clone()),
            gradients: vec![0.0; train.len()],
            hessians: vec![0.0; train.len()],
        };
        let workers =
            (0..objective.outputs.min(rayon::current_num_threads())).map(worker).collect();
        Self { settings, train, objective, scores: repeated(start, train.len()), workers }
    }

    /// Grows a tree for each output, and says what each column gained in it.
    pub(super) fn next(&mut self, seed: Seed) -> Vec<(Tree, Vec<(usize, f64)>)> {
        let Self { settings, train, objective, .. } = *self;
        let rows = train.len();
        let sample =
            (settings.row_fraction < 1.0).then(|| sample_rows(rows, settings.row_fraction, seed));
        let count =
            (settings.column_fraction * train.columns().len() as f64).round().max(1.0) as usize;
        let columns: Vec<_> = (0..objective.outputs)
            .map(|output| {
                (settings.column_fraction < 1.0)
                    .then(|| sample_columns(train, count, seed.nth(output)))
            })
            .collect();
        let log_totals = objective.log_totals(&self.scores);

        let run = objective.outputs.div_ceil(self.workers.len());
        let grow_run = |(index, (worker, scores)): (usize, (&mut Worker<'_>, &mut [f64]))| {
            let Worker { grower, gradients, hessians } = worker;
            let grow = |(output, scores): (usize, &mut [f64])| {
                let delta = objective.delta(scores);
                objective.derive(output, scores, &log_totals, delta, [gradients, hessians]);
                let derivatives = Derivatives { gradients, hessians };
                let tree = grower.grow(derivatives, sample.as_deref(), columns[output].as_deref());
                let robust = tree.leaves().map(|rows| objective.robust_step(scores, rows, delta));
                let mut steps = robust.collect::<Option<_>>().unwrap_or_else(|| tree.steps());
                steps.iter_mut().for_each(|step| *step *= settings.learning_rate);
                tree.add_to(scores, &steps);
                tree.finish(&steps)
            };
            (index * run..).zip(scores.chunks_exact_mut(rows)).map(grow).collect::<Vec<_>>()
        };
        self.workers
            .par_iter_mut()
            .zip(self.scores.par_chunks_mut(run * rows))
            .enumerate()
            .flat_map_iter(grow_run)
            .collect()
    }
}

/// Each score of `start` for every row, output after output.
pub(super) fn repeated(start: &[f64], rows: usize) -> Vec<f64> {
    start.iter().flat_map(|&score| std::iter::repeat_n(score, rows)).collect()
}

/// Whether each row is among a random `fraction` of them, which is at least one.
fn sample_rows(rows: usize, fraction: f64, seed: Seed) -> Vec<bool> {
    let mut rng = seed.named("rows").rng();
    let mut wanted = (fraction * rows as f64).round().max(1.0) as u32;
    let draw = |remaining| {
        let is_drawn = rng.below(remaining) < wanted;
        wanted -= u32::from(is_drawn);
        is_drawn
    };
    (1..=rows as u32).rev().map(draw).collect()
}
