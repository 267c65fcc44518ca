//! Trees that take a Newton step on any loss: the members of gradient boosting.

mod bundles;
mod cuts;
mod gain;
mod grower;
mod histogram;
mod layout;
mod leaves;
mod noise;
mod packed;
mod partition;
mod pool;
mod scan;
mod sums;
mod table;

pub use grower::NewtonGrower;
pub use leaves::NewtonTree;
pub use table::NewtonTable;

/// The limits and penalties of a [`NewtonGrower`]'s trees, with XGBoost's meanings. By default
/// there are none, and the depth is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewtonSettings {
    /// The most tests on a path from the root to a leaf.
    pub max_depth: usize,
    /// What is added to a leaf's Hessian, and so shrinks its step.
    pub l2: f64,
    /// The least Hessian that a leaf may have.
    pub min_child_weight: f64,
    /// The least gain of a split. A leaf's worth is its gradient squared over its Hessian.
    pub min_gain: f64,
    /// The longest step that a leaf may take.
    pub max_step: Option<f64>,
    /// A category's levels are ranked by their step under this further penalty, so that rare ones
    /// gather in the middle, where no split singles them out.
    pub level_smoothing: f64,
    /// When a category competes for a split, each level past the fourth costs it this many times
    /// what a random split would gain. Sorting levels of pure noise gains 2/π times that for each.
    pub level_cost: f64,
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
