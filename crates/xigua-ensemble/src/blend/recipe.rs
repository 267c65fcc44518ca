//! The members' settings, from the effort and the table's shape.

use xigua_core::View;
use xigua_metrics::Metric;
use xigua_models::NeuralNetwork;

use super::{Blend, Effort};
use crate::{GradientBoosting, Loss, RandomForest};

pub(super) struct Recipe {
    pub(super) folds: usize,
    /// How many of the folds are held out in turn.
    pub(super) splits: usize,
    pub(super) linear_folds: usize,
    /// The most rows, beside those held out, of the linear member.
    pub(super) linear_rows: usize,
    /// The same of the additive model, the kernel model and the network.
    pub(super) smooth_rows: usize,
    /// The most combinations of two numbers that the stacked booster reads.
    pub(super) pairs: usize,
    pub(super) plain: GradientBoosting,
    pub(super) stacked: GradientBoosting,
    pub(super) deep: Option<GradientBoosting>,
    enough_rounds: f64,
    most_pace: f64,
    pub(super) forest: Option<RandomForest>,
    pub(super) kernel_centres: Option<usize>,
    pub(super) network: Option<NeuralNetwork>,
}

/// What an effort pays for.
struct Budget {
    /// Of the plain booster, which the others wait for, and of those.
    rates: [f64; 2],
    /// How much longer the later boosters' steps may get.
    most_pace: f64,
    kernel_centres: Option<usize>,
    network_width: usize,
    /// The rows up to which there is a forest, which adds little beyond them and grows with them.
    forest_rows: usize,
    /// The rows from which there is a network. On fewer, the kernel model does as well.
    network_rows: usize,
    smooth_rows: usize,
}

impl Budget {
    fn of(effort: Effort) -> Self {
        let (rates, most_pace, kernel_centres, network_width, forest_rows, network_rows) =
            match effort {
                Effort::Quick => ([0.1, 0.1], 2.0, None, 64, 0, 0),
                Effort::Standard => ([0.1, 0.06], 3.0, Some(600), 128, 5_000, 5_000),
                Effort::Best => ([0.06, 0.04], 1.5, Some(1500), 128, 15_000, 0),
            };
        let smooth_rows = match effort {
            Effort::Quick => 60_000,
            Effort::Standard => 150_000,
            Effort::Best => 1_000_000,
        };
        Self {
            rates,
            most_pace,
            kernel_centres,
            network_width,
            forest_rows,
            network_rows,
            smooth_rows,
        }
    }
}

impl Recipe {
    /// `booster`, with longer steps if the plain one took so many `rounds` that the table has
    /// little noise to follow. Otherwise each round draws fewer rows, which averages more noise out.
    pub(super) fn paced(&self, booster: &GradientBoosting, rounds: usize) -> GradientBoosting {
        let pace = (rounds as f64 / self.enough_rounds).clamp(1.0, self.most_pace);
        let most_rows = if rounds as f64 > self.enough_rounds { 1.0 } else { 0.6 };
        let fewer = |rounds: usize| (rounds as f64 / pace) as usize;
        GradientBoosting {
            learning_rate: (booster.learning_rate * pace).min(1.0),
            row_fraction: booster.row_fraction.min(most_rows),
            rounds: fewer(booster.rounds),
            early_stopping: booster.early_stopping.map(fewer),
            ..booster.clone()
        }
    }

    pub(super) fn of(blend: &Blend, train: &View<'_>) -> Self {
        let effort = blend.effort.unwrap_or_default();
        // Boosting has a tree for each class, so many classes cost as more rows do.
        let (rows, classes) = (telling_rows(train), train.task().class_count().unwrap_or(1));
        let work = if rows < 3_000 { rows } else { rows * classes.max(5) / 5 };
        let (folds, splits) = match (effort, work) {
            (Effort::Quick, ..5_000) => (3, 3),
            (Effort::Quick, _) => (8.max(rows / 50_000), 1),
            (Effort::Standard, ..15_000) => (5, 5),
            (Effort::Standard, ..100_000) => (6, 2),
            (Effort::Best, ..15_000) => (7, 7),
            (Effort::Best, ..100_000) => (5, 5),
            (_, _) => (10.max(rows / 100_000), 1),
        };
        let budget = Budget::of(effort);
        // On a large table the plain booster hurries, and leaves the fine work to the others.
        let haste = largeness(train).powf(0.25).min(2.0);
        let rates = [haste * budget.rates[0], budget.rates[1]];
        let [plain, booster] = rates.map(|rate| GradientBoosting {
            // With many classes, that is a third of the time. A million rows do not miss a few.
            refit_leaves: (effort > Effort::Quick || classes <= 10) && rows < 1_000_000,
            ..booster(rate, train)
        });
        let deep = GradientBoosting {
            max_depth: 8,
            random_thresholds: true,
            shared_trees: true,
            loss: other_loss(blend, train),
            ..booster.clone()
        };
        let forest = RandomForest {
            trees: 100,
            random_thresholds: true,
            min_leaf: Some(1),
            ..RandomForest::default()
        };
        Self {
            folds,
            splits,
            linear_folds: if splits > 1 { folds } else { 3 },
            linear_rows: (2 * budget.smooth_rows).max(200 * coefficients(train)),
            smooth_rows: budget.smooth_rows,
            // Each takes as much memory as one of the table's own columns.
            pairs: if rows < 1_000_000 { 8 } else { (train.columns().len() / 3).clamp(2, 8) },
            plain: GradientBoosting { node_column_fraction: Some(0.3), ..plain },
            enough_rounds: 15.0 / rates[0],
            most_pace: (budget.most_pace / haste).max(1.0),
            stacked: GradientBoosting { random_thresholds: true, shared_trees: true, ..booster },
            deep: (effort > Effort::Quick).then_some(deep),
            forest: (train.len() < budget.forest_rows).then_some(forest),
            kernel_centres: budget.kernel_centres,
            network: (train.len() >= budget.network_rows).then(|| NeuralNetwork {
                hidden: vec![budget.network_width.min(train.len().div_ceil(128) * 16); 2],
                learning_rate: 0.003,
                batch_size: 128,
                epochs: 80,
                early_stopping: 10,
                l2: 2.0,
                ..NeuralNetwork::default()
            }),
        }
    }
}

/// 1 up to 50,000 rows, and then in proportion. More rows bear longer steps and deeper trees, whose
/// smallest leaves then need a stronger penalty.
fn largeness(train: &View<'_>) -> f64 {
    (telling_rows(train) as f64 / 50_000.0).max(1.0)
}

fn booster(rate: f64, train: &View<'_>) -> GradientBoosting {
    let size = largeness(train);
    // Softmax takes twice the Hessian's diagonal, and so half the step.
    let curvature = if train.task().class_count() > Some(2) { 2.0 } else { 1.0 };
    GradientBoosting {
        rounds: (120.0 / rate) as usize,
        learning_rate: rate * curvature,
        l2: curvature * size.powi(2).min(30.0),
        early_stopping: Some((3.0 / rate) as usize),
        max_depth: 5 + usize::from(size >= 4.0) + usize::from(size >= 40.0),
        min_child_weight: 0.001,
        min_leaf: Some(5),
        row_fraction: if size >= 4.0 { (20.0 / size).clamp(0.25, 0.5) } else { 0.8 },
        node_column_fraction: Some(0.4),
        ..GradientBoosting::default()
    }
}

/// A loss that suits the metric or the target better than the squared error may. Poisson's makes
/// effects multiply, as they do in most amounts with a long upper tail, and still predicts the mean.
fn other_loss(blend: &Blend, train: &View<'_>) -> Option<Loss> {
    let targets = train.target_numbers().ok()?;
    if blend.metric == Some(Metric::Mae) {
        return Some(Loss::Absolute);
    }
    let mean = targets.iter().sum::<f64>() / targets.len() as f64;
    let below = targets.iter().filter(|&&target| target < mean).count();
    let is_skewed = below as f64 > 0.55 * targets.len() as f64;
    (is_skewed && targets.iter().all(|&target| target >= 0.0)).then_some(Loss::Poisson)
}

/// The number of rows or, if a class is rare, of the fewer that would tell as much.
fn telling_rows(train: &View<'_>) -> usize {
    let Ok((labels, classes)) = train.target_labels() else { return train.len() };
    let mut counts = vec![0; classes];
    labels.iter().for_each(|&label| counts[label as usize] += 1);
    train.len().min(10 * (train.len() - counts.into_iter().max().unwrap_or(0)))
}

/// About the number of coefficients of a linear model.
fn coefficients(train: &View<'_>) -> usize {
    let levels = |&column: &usize| train.table().columns()[column].kind().levels().len().max(1);
    train.columns().iter().map(levels).sum::<usize>()
        * train.task().class_count().map_or(1, |classes| classes - 1)
}
