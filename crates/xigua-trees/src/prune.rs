//! Cutting a grown tree back.

use serde::{Deserialize, Serialize};
use xigua_core::{Result, Seed, Truth, View};
use xigua_split::{inner_folds, inner_hold_out};

use crate::DecisionTree;
use crate::cart::{Grower, GrownTree};
use crate::tree::{Leaf, Step, Tree, Trees};

const VALIDATION_FRACTION: f64 = 1.0 / 3.0;
const FOLDS: usize = 5;
const ALPHAS_TRIED: usize = 40;

/// How a [`DecisionTree`] is cut back after it has grown.
///
/// Inner splits keep groups whole and times in order. Where the rows are too few for one, the tree
/// is left unpruned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pruning {
    /// It is not.
    #[default]
    None,
    /// To the smallest subtree that minimises mean impurity plus [`alpha`](DecisionTree::alpha) for
    /// each leaf, as in Breiman and others' CART.
    CostComplexity,
    /// It grows on two thirds of the rows, and keeps only the splits that lower the error on the
    /// other third, as Quinlan proposed.
    ReducedError,
}

pub(crate) fn grow_pruned(
    settings: &DecisionTree,
    train: &View<'_>,
    seed: Seed,
) -> Result<GrownTree> {
    let grow = |view: &View<'_>| Grower::grow_exact(settings, view, seed);
    let prunable = |view: &View<'_>| Ok(Prunable::new(grow(view)?, view.task().class_count()));
    match settings.prune {
        Pruning::None => grow(train),
        Pruning::ReducedError => {
            let Ok(split) = inner_hold_out(train, VALIDATION_FRACTION, seed.named("prune")) else {
                return grow(train);
            };
            let (growing, validation) = split.views(train)?;
            let tree = prunable(&growing)?;
            let errors = tree.errors(&validation, ValidationLoss::ZeroOne)?;
            let kept = tree
                .best_subtree(|node, [left, right]| errors[node] - errors[left] - errors[right]);
            Ok(tree.cut_to(&kept))
        }
        Pruning::CostComplexity => {
            let tree = prunable(train)?;
            let alpha = match settings.alpha {
                Some(alpha) => alpha,
                None => best_alpha(&tree, train, seed.named("prune"), prunable)?,
            };
            Ok(tree.cut_to(&tree.kept_at(alpha)))
        }
    }
}

/// The largest of the penalties with the least cross-validated error.
fn best_alpha(
    whole: &Prunable,
    train: &View<'_>,
    seed: Seed,
    grow: impl Fn(&View<'_>) -> Result<Prunable>,
) -> Result<f64> {
    let gains = || whole.grown.gains.iter().copied().filter(|&gain| gain > 0.0);
    let (Some(least), Ok(splits)) = (gains().reduce(f64::min), inner_folds(train, FOLDS, seed))
    else {
        return Ok(0.0);
    };
    // From a penalty that leaves only the root down to one that removes nothing that gains.
    let most = 2.0 * gains().fold(0.0, f64::max);
    let ratio = (least / 2.0 / most).max(1e-9).powf(1.0 / (ALPHAS_TRIED - 1) as f64);
    let mut totals: Vec<(f64, f64)> =
        (0..ALPHAS_TRIED).map(|step| (most * ratio.powi(step as i32), 0.0)).collect();
    for split in splits.iter() {
        let (growing, validation) = split.views(train)?;
        let tree = grow(&growing)?;
        let errors = tree.errors(&validation, ValidationLoss::Brier)?;
        for (alpha, total) in &mut totals {
            *total += tree.error_of(&tree.kept_at(*alpha), &errors);
        }
    }
    Ok(totals.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(alpha, _)| alpha))
}

/// How an answer about classes is scored.
#[derive(Clone, Copy)]
enum ValidationLoss {
    /// By whether its likeliest class is wrong.
    ZeroOne,
    /// By Brier's score, which also rewards a split that finds a rare class without making it likeliest.
    Brier,
}

/// A grown tree, and what each of its nodes would answer as a leaf.
struct Prunable {
    grown: GrownTree,
    children: Vec<Option<[usize; 2]>>,
    classes: Option<usize>,
    /// For each node, its mean, or the probability of each class.
    answers: Vec<Vec<f64>>,
}

impl Prunable {
    fn new(mut grown: GrownTree, classes: Option<usize>) -> Self {
        let nodes = grown.tree.node_count();
        let (mut children, mut answers) = (vec![None; nodes], vec![Vec::new(); nodes]);
        for node in (0..nodes).rev() {
            answers[node] = match grown.tree.step(node) {
                Step::Leaf(leaf) => leaf.answer(classes),
                Step::Split { left, right, .. } => {
                    children[node] = Some([left, right]);
                    grown.weights[node] = grown.weights[left] + grown.weights[right];
                    let fraction = grown.weights[right] / grown.weights[node];
                    let mix =
                        |(left, right): (&f64, &f64)| left * (1.0 - fraction) + right * fraction;
                    answers[left].iter().zip(&answers[right]).map(mix).collect()
                }
            };
        }
        Self { grown, children, classes, answers }
    }

    /// Which splits the smallest subtree with the greatest total `worth` keeps.
    fn best_subtree(&self, worth: impl Fn(usize, [usize; 2]) -> f64) -> Vec<bool> {
        let mut best = vec![0.0f64; self.children.len()];
        for node in (0..best.len()).rev() {
            if let Some([left, right]) = self.children[node] {
                best[node] = (worth(node, [left, right]) + best[left] + best[right]).max(0.0);
            }
        }
        best.iter().map(|&worth| worth > 0.0).collect()
    }

    fn kept_at(&self, alpha: f64) -> Vec<bool> {
        self.best_subtree(|node, _| self.grown.gains[node] - alpha)
    }

    /// For each node, the error that it would make as a leaf on the `validation` rows that reach it.
    fn errors(&self, validation: &View<'_>, loss: ValidationLoss) -> Result<Vec<f64>> {
        let mut parents = vec![None; self.children.len()];
        for (node, children) in self.children.iter().enumerate() {
            children.iter().flatten().for_each(|&child| parents[child] = Some(node));
        }
        let likeliest = xigua_core::Predictions::new(self.classes, self.answers.concat()).labels();
        let squares: Vec<f64> =
            self.answers.iter().map(|answer| answer.iter().map(|p| p * p).sum()).collect();
        let (truth, weights) = (validation.truth(), validation.weights_or_ones());
        let leaves =
            Trees::new(vec![self.grown.tree.clone()]).leaves_reached(&validation.rows())?;
        let mut errors = vec![0.0; parents.len()];
        for (row, &leaf) in leaves.iter().enumerate() {
            for node in std::iter::successors(Some(leaf as usize), |&node| parents[node]) {
                errors[node] += weights[row]
                    * match &truth {
                        Truth::Numbers(values) => (values[row] - self.answers[node][0]).powi(2),
                        Truth::Labels(labels) => match loss {
                            ValidationLoss::ZeroOne => f64::from(labels[row] != likeliest[node]),
                            ValidationLoss::Brier => {
                                squares[node] - 2.0 * self.answers[node][labels[row] as usize] + 1.0
                            }
                        },
                    };
            }
        }
        Ok(errors)
    }

    /// The sum of the `errors` of the leaves of the subtree that has only the `kept` splits.
    fn error_of(&self, kept: &[bool], errors: &[f64]) -> f64 {
        let mut totals = errors.to_vec();
        for node in (0..totals.len()).rev() {
            if let (true, Some([left, right])) = (kept[node], self.children[node]) {
                totals[node] = totals[left] + totals[right];
            }
        }
        totals[0]
    }

    fn cut_to(&self, kept: &[bool]) -> GrownTree {
        let (mut gains, mut weights) = (vec![0.0; kept.len()], vec![0.0; kept.len()]);
        let tree = Tree::build(0, |index, old: usize| {
            if !kept[old] {
                weights[index] = self.grown.weights[old];
                return Step::Leaf(Leaf::of_answer(&self.answers[old], self.classes));
            }
            gains[index] = self.grown.gains[old];
            self.grown.tree.step(old)
        });
        GrownTree { tree, gains, weights }
    }
}
