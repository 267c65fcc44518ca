//! Trees that take a Newton step on any loss: the members of gradient boosting.

mod bundles;
mod cuts;
mod gain;
mod grower;
mod histogram;
mod layout;
mod leaves;
mod nodes;
mod noise;
mod order;
mod packed;
mod partition;
mod pool;
mod scan;
mod sums;
mod table;

pub use grower::NewtonGrower;
pub use leaves::{LeafRows, NewtonTree};
pub use table::NewtonTable;

/// The limits and penalties of a [`NewtonGrower`]'s trees, with XGBoost's meanings. By default
/// there are none, and the depth is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewtonSettings {
    /// The most tests on a path from the root to a leaf.
    pub max_depth: usize,
    /// The most leaves. With such a budget, the leaf that would gain most is split next.
    pub max_leaves: Option<usize>,
    /// What is added to a leaf's Hessian, and so shrinks its step.
    pub l2: f64,
    /// The least Hessian that a leaf may have.
    pub min_child_weight: f64,
    /// The fewest rows in a leaf. As in LightGBM, they are counted by their Hessians, each in units
    /// of the mean of the node that is split.
    pub min_leaf: f64,
    /// The fraction of a tree's columns that each node draws and tries; by default, all.
    pub node_fraction: Option<f64>,
    /// Whether a column of more than 16 bins offers one cut, at a random row of the node.
    pub random_thresholds: bool,
    /// The least gain of a split. A leaf's worth is its gradient squared over its Hessian.
    pub min_gain: f64,
    /// The longest step that a leaf may take.
    pub max_step: Option<f64>,
    /// A category's levels are ranked by their step under this further penalty, so that rare ones
    /// gather in the middle, where no split singles them out.
    pub level_smoothing: f64,
    /// Whether a category pays for its levels when it competes for a split.
    pub charges_for_levels: bool,
}

/// The first and second derivatives of each row's weighted loss, by position in the view.
#[derive(Clone, Copy, Debug)]
pub struct Derivatives<'a> {
    /// The first derivatives, which are finite.
    pub gradients: &'a [f64],
    /// The second derivatives, which are finite and not negative.
    pub hessians: &'a [f64],
}

impl NewtonSettings {
    /// The Newton step for a leaf with these sums.
    fn step(&self, (gradient, hessian): (f64, f64)) -> f64 {
        let (step, longest) = (-gradient / (hessian + self.l2), self.max_step.unwrap_or(f64::MAX));
        if step.is_finite() && hessian >= self.min_child_weight * 0.999 {
            step.clamp(-longest, longest)
        } else {
            0.0
        }
    }
}
