//! The single [`DecisionTree`], and the engine that also grows the trees of xigua's ensembles.
//!
//! Trees handle weights, missing cells and unordered categories natively. A missing cell goes the
//! way that gained most in training; a gap or a category that a node never saw follows its heavier
//! branch, or the rare levels of a column that has many.
//!
//! ```
//! use xigua_core::{Column, Dataset, Learner, Seed, Table, Target};
//! use xigua_trees::DecisionTree;
//!
//! let features = Table::new(vec![Column::numbers("sugar", vec![0.1, 0.2, 0.4, 0.5, 0.6])?])?;
//! let data = Dataset::new(features, Target::classes("ripe", ["no", "no", "yes", "yes", "yes"])?)?;
//! let tree = DecisionTree::default().train(&data.view(), Seed::new(0))?;
//!
//! let rules = tree.model().rules(tree.schema())?;
//! assert_eq!(rules, ["sugar <= 0.3: no (100% of 2 rows)", "sugar > 0.3: yes (100% of 3 rows)"]);
//! # Ok::<(), xigua_core::Error>(())
//! ```
//!
//! Growing, pruning and loading all go through `Tree::build`, which keeps its own stack, and every
//! tree predicts through `Trees`. Features are bytes, made from the column's ranks without a sort.
//! There are two searches for a split, as the trees that they serve spend their time in different
//! places.
//!
//! | | `cart/` | `newton/` |
//! |---|---|---|
//! | Serves | the tree, forests, bagging | gradient boosting, AdaBoost's stumps |
//! | Time goes to | thousands of tiny nodes | a few large nodes, over all features |
//! | A bin holds | sums in `f64` | a gradient and a Hessian as two integers in one word, rescaled for a node that they blur |
//! | Saves work by | visiting only occupied bins and the node's own classes; copying a subtree's rows into cache | subtracting a sibling's histogram; features of few values sharing a byte; scanning 16 bins at once |
//! | Wide tables | are read eight columns at a time | small nodes keep no histogram, and are summed 16 columns at a time; a column with no allowed cut is dropped for the subtree |
//! | Columns of mostly one value | a node reads only the other cells | they share bytes |
//! | Exact thresholds | from lists that stay sorted and point into the node's own rows, for columns of over 255 values | no |
//!
//! Deep trees predict 16 rows in step, without branches, and a large forest first puts similar
//! rows together. Many small trees predict from cells turned into bytes, 64 rows to an
//! instruction. A single row walks 16 trees in step. All give the same bits.

mod cache;
mod cart;
mod criterion;
mod cut;
mod decision_tree;
mod features;
mod lanes;
mod newton;
mod prune;
mod stumps;
mod tree;

pub use criterion::Criterion;
pub use decision_tree::{DecisionTree, DecisionTreeModel};
pub use prune::Pruning;

/// What `xigua-ensemble` builds on. It is not a stable API.
///
/// Ensembles bin a training set once and grow many trees on it: with a `Grower` to reduce
/// impurity, or a `NewtonGrower` to follow gradients. They predict through `Trees`.
#[doc(hidden)]
pub mod engine {
    pub use crate::cart::Grower;
    pub use crate::newton::{
        Derivatives, LeafRows, NewtonGrower, NewtonSettings, NewtonTable, NewtonTree,
    };
    pub use crate::tree::{RunningMean, Tree, Trees};
}
