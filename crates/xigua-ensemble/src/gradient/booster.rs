//! The rounds of one fit.

use rayon::prelude::*;
use xigua_core::{Importance, Result, Seed, View};
use xigua_linalg::add_scaled;
use xigua_trees::engine::{
    Derivatives, LeafRows, NewtonGrower, NewtonSettings, NewtonTable, NewtonTree, Tree, Trees,
};

use super::model::Ending;
use super::objective::{Objective, POISSON_STEP};
use super::sampling::sample_rows;
use super::{GradientBoosting, GradientBoostingModel, Loss};
use crate::bagging::sample_columns;
use crate::present::PresentClasses;
use crate::weights::as_copies;

/// LightGBM's default.
const LEVEL_SMOOTHING: f64 = 10.0;
/// The fewest rows, over all outputs of a shared tree, that are worth handing to another thread.
const SHARED_ROWS: usize = 1 << 15;

/// A training set that is binned once for any number of boosters.
pub(crate) struct BoostingTable<'a> {
    pub(super) train: View<'a>,
    pub(super) classes: Option<PresentClasses>,
    bins: NewtonTable,
}

impl<'a> BoostingTable<'a> {
    pub(crate) fn new(train: &View<'a>) -> Result<Self> {
        // Weights that sum to 1 would otherwise leave no child heavy enough for a split.
        let copies = train.weights().map(|weights| train.reweighted(&as_copies(weights)?));
        let train = copies.transpose()?.unwrap_or_else(|| train.clone());
        Ok(Self { classes: PresentClasses::of(&train), bins: NewtonTable::new(&train), train })
    }
}

/// A tree, and the column and the gain of each of its splits.
pub(super) type Grown = (Tree, Vec<(usize, f64)>);

impl GradientBoosting {
    pub(super) fn objective(&self, table: &BoostingTable<'_>) -> Result<Objective> {
        self.check(table.train.task())?;
        Objective::new(&table.train, self, table.classes.as_ref())
    }

    /// With one class there is nothing to learn.
    pub(super) fn most_rounds(&self, table: &BoostingTable<'_>) -> usize {
        if table.classes.as_ref().is_some_and(|classes| classes.count() == 1) {
            0
        } else {
            self.rounds
        }
    }

    pub(crate) fn fit_all_rounds(
        &self,
        table: &BoostingTable<'_>,
        seed: Seed,
    ) -> Result<GradientBoostingModel> {
        let objective = self.objective(table)?;
        let (mut booster, mut grown) = (Booster::new(self, table, &objective, None), Vec::new());
        for round in 0..self.most_rounds(table) {
            table.train.check_cancelled()?;
            grown.extend(booster.next(seed.nth(round)));
        }
        let ending = if self.early_stopping.is_some() {
            Ending::TooFewRowsToStop
        } else {
            Ending::AllRounds
        };
        Ok(model_of(table, &objective, grown, ending))
    }
}

pub(super) fn model_of(
    table: &BoostingTable<'_>,
    objective: &Objective,
    grown: Vec<Grown>,
    ending: Ending,
) -> GradientBoostingModel {
    let (trees, gains): (Vec<_>, Vec<_>) = grown.into_iter().unzip();
    GradientBoostingModel {
        loss: objective.loss,
        classes: table.classes.clone(),
        start: objective.start(),
        ending,
        importance: Importance::of(gains.into_iter().flatten()),
        trees: Trees::new(trees),
    }
}

/// A booster in training, and the scores that its trees so far give the training rows.
pub(super) struct Booster<'a> {
    settings: &'a GradientBoosting,
    train: &'a View<'a>,
    objective: &'a Objective,
    /// The positions of the rows that shape the trees, unless all do.
    growing: Option<&'a [u32]>,
    /// Output after output. No row that is held back has a part in them.
    pub(super) scores: Vec<f64>,
    /// The scores of the same trees with leaves from all rows, if the model gets those.
    refitted: Vec<f64>,
    /// Under softmax, those of the two kinds of scores.
    probabilities: [Vec<f64>; 2],
    /// What the model's trees are multiplied by, as it may be the mean of several boosters.
    pub(super) weight: f64,
    /// Each grows the trees of a run of outputs.
    workers: Vec<Worker<'a>>,
}

struct Worker<'a> {
    grower: NewtonGrower<'a>,
    derivatives: Buffers,
    /// For trees that all outputs share.
    of_outputs: Vec<Buffers>,
    /// For leaves that do not get their values from what shaped the tree.
    spare: Buffers,
}

#[derive(Default)]
struct Buffers([Vec<f64>; 2]);

/// One output's scores, and what its derivatives need.
struct Scores<'s> {
    output: usize,
    values: &'s mut [f64],
    probabilities: &'s [f64],
}

/// The scores that shape an output's trees, and any that give their leaves' values.
type Output<'s> = (Scores<'s>, Option<Scores<'s>>);

impl Buffers {
    /// The derivatives, and Huber's threshold.
    fn derive(&mut self, objective: &Objective, scores: &Scores<'_>) -> (Derivatives<'_>, f64) {
        let ([gradients, hessians], delta) = (&mut self.0, objective.delta(scores.values));
        gradients.resize(scores.values.len(), 0.0);
        hessians.resize(scores.values.len(), 0.0);
        objective.derive(
            scores.output,
            scores.values,
            scores.probabilities,
            delta,
            [gradients, hessians],
        );
        (self.derivatives(), delta)
    }

    fn derivatives(&self) -> Derivatives<'_> {
        Derivatives { gradients: &self.0[0], hessians: &self.0[1] }
    }
}

/// What the trees of one round share.
struct Round<'r> {
    settings: &'r GradientBoosting,
    train: &'r View<'r>,
    objective: &'r Objective,
    weight: f64,
    sample: Option<Vec<bool>>,
    seed: Seed,
}

impl Round<'_> {
    fn grow<'g>(
        &self,
        grower: &'g mut NewtonGrower<'_>,
        output: usize,
        derivatives: Derivatives<'g>,
    ) -> NewtonTree<'g> {
        let fraction = self.settings.column_fraction;
        let count = (fraction * self.train.columns().len() as f64).round().max(1.0) as usize;
        let columns =
            (fraction < 1.0).then(|| sample_columns(self.train, count, self.seed.nth(output)));
        grower.reseed(self.seed.named("nodes").nth(output));
        grower.grow(derivatives, self.sample.as_deref(), columns.as_deref())
    }

    /// Takes an output's steps in the leaves of `tree`, and returns the values that the model gives those.
    fn step(
        &self,
        tree: &NewtonTree<'_>,
        derived: (Derivatives<'_>, f64),
        (scores, refitted): &mut Output<'_>,
        spare: &mut Buffers,
    ) -> Vec<f64> {
        let take = |(derivatives, delta): (Derivatives<'_>, f64),
                    scores: &mut [f64],
                    of: LeafRows| {
            let robust = tree.rows(of).map(|rows| self.objective.robust_step(scores, rows, delta));
            let mut steps: Vec<f64> =
                robust.collect::<Option<_>>().unwrap_or_else(|| tree.steps_for(derivatives, of));
            steps.iter_mut().for_each(|step| *step *= self.settings.learning_rate);
            tree.add_to(scores, &steps);
            steps
        };
        let mut steps = take(derived, scores.values, LeafRows::Sampled);
        if let Some(refitted) = refitted {
            steps = take(spare.derive(self.objective, refitted), refitted.values, LeafRows::All);
        }
        steps.iter_mut().for_each(|step| *step *= self.weight);
        steps
    }

    fn separate_trees(
        &self,
        Worker { grower, derivatives, spare, .. }: &mut Worker<'_>,
        outputs: &mut [Output<'_>],
    ) -> Vec<Grown> {
        let grow = |output: &mut Output<'_>| {
            let derived = derivatives.derive(self.objective, &output.0);
            let tree = self.grow(grower, output.0.output, derived.0);
            let steps = self.step(&tree, derived, output, spare);
            tree.finish(&steps)
        };
        outputs.iter_mut().map(grow).collect()
    }

    fn shared_trees(
        &self,
        Worker { grower, derivatives: sums, of_outputs, .. }: &mut Worker<'_>,
        outputs: &mut [Output<'_>],
    ) -> Vec<Grown> {
        let mut rng = self.seed.named("direction").rng();
        sums.0 = [0; 2].map(|_| vec![0.0; self.train.len()]);
        of_outputs.resize_with(outputs.len(), Buffers::default);
        let derive = |((scores, _), buffers): (&Output<'_>, &mut Buffers)| {
            _ = buffers.derive(self.objective, scores)
        };
        let together = SHARED_ROWS.div_ceil(self.train.len());
        outputs.par_iter().zip(&mut *of_outputs).with_min_len(together).for_each(derive);
        for Derivatives { gradients, hessians } in of_outputs.iter().map(Buffers::derivatives) {
            add_scaled(&mut sums.0[0], if rng.below(2) == 0 { 1.0 } else { -1.0 }, gradients);
            add_scaled(&mut sums.0[1], 1.0, hessians);
        }
        let tree = self.grow(grower, 0, sums.derivatives());
        let with_values = |spare: &mut Buffers, (output, buffers): (&mut Output<'_>, &Buffers)| {
            (
                tree.with_values(&self.step(&tree, (buffers.derivatives(), 0.0), output, spare)),
                Vec::new(),
            )
        };
        let outputs = outputs.par_iter_mut().zip(&*of_outputs).with_min_len(together);
        let mut grown: Vec<Grown> = outputs.map_init(Buffers::default, with_values).collect();
        grown[0].1 = tree.finish(&[]).1;
        grown
    }
}

impl<'a> Booster<'a> {
    pub(super) fn new(
        settings: &'a GradientBoosting,
        table: &'a BoostingTable<'a>,
        objective: &'a Objective,
        growing: Option<&'a [u32]>,
    ) -> Self {
        let limits = NewtonSettings {
            max_depth: settings.max_depth,
            max_leaves: settings.max_leaves,
            l2: settings.l2,
            min_child_weight: settings.min_child_weight,
            min_leaf: settings.min_leaf.unwrap_or(0) as f64,
            node_fraction: settings.node_column_fraction.filter(|&fraction| fraction < 1.0),
            random_thresholds: settings.random_thresholds,
            min_gain: settings.min_gain,
            max_step: (objective.loss == Loss::Poisson).then_some(POISSON_STEP),
            level_smoothing: LEVEL_SMOOTHING,
            charges_for_levels: true,
        };
        let worker = |_| Worker {
            grower: NewtonGrower::new(&table.bins, limits.clone()),
            derivatives: Buffers::default(),
            of_outputs: Vec::new(),
            spare: Buffers::default(),
        };
        let workers =
            (0..objective.outputs.min(rayon::current_num_threads())).map(worker).collect();
        let (train, start) = (&table.train, objective.start());
        let scores: Vec<f64> =
            start.iter().flat_map(|&score| std::iter::repeat_n(score, train.len())).collect();
        let refitted =
            if settings.refit_leaves && growing.is_some() { scores.clone() } else { Vec::new() };
        let (probabilities, weight) = (Default::default(), 1.0);
        Self {
            settings,
            train,
            objective,
            growing,
            scores,
            refitted,
            probabilities,
            weight,
            workers,
        }
    }

    /// Grows a tree for each output.
    pub(super) fn next(&mut self, seed: Seed) -> Vec<Grown> {
        let Self { settings, train, objective, weight, .. } = *self;
        let sample =
            sample_rows(train.len(), self.growing, settings.row_fraction, seed.named("rows"));
        let round = Round { settings, train, objective, weight, sample, seed };
        let [of_scores, of_refitted] = &mut self.probabilities;
        objective.write_probabilities(&self.scores, of_scores);
        objective.write_probabilities(&self.refitted, of_refitted);
        fn by_output<'s>(
            scores: &'s mut [f64],
            rows: usize,
            probabilities: &'s [f64],
        ) -> impl Iterator<Item = Scores<'s>> {
            scores.chunks_exact_mut(rows).enumerate().map(move |(output, values)| Scores {
                output,
                values,
                probabilities,
            })
        }
        let mut refitted = by_output(&mut self.refitted, train.len(), of_refitted);
        let mut outputs: Vec<Output> = by_output(&mut self.scores, train.len(), of_scores)
            .map(|scores| (scores, refitted.next()))
            .collect();
        if settings.shared_trees && objective.outputs > 2 {
            return round.shared_trees(&mut self.workers[0], &mut outputs);
        }
        let runs = outputs.par_chunks_mut(objective.outputs.div_ceil(self.workers.len()));
        self.workers
            .par_iter_mut()
            .zip(runs)
            .flat_map_iter(|(worker, outputs)| round.separate_trees(worker, outputs))
            .collect()
    }
}
