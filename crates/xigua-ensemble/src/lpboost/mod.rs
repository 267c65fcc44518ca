//! LPBoost over any learner.
//!
//! Each round fits a member to reweighted rows, and then solves a linear programme for all the
//! votes.
//!
//! - The gap is checked apart from the solver: the objective is worked out from the rows' margins,
//!   and its upper bound from the best member for some row weights. With the default `base`, a
//!   closed gap proves the optimum over all stumps. With another, it covers only the members that
//!   this learner finds.
//! - If `nu` is too small for the noise in the table, the best vote is a tie on every row. The
//!   model then gives the class frequencies, with a note. Without `nu`, the fit starts at 1 and
//!   lowers it for as long as `nu` times the objective stays at 0.25 over the root of the
//!   effective number of rows.
//! - More than two classes get one vote each, against the rest.
//! - Probabilities are a sigmoid of the vote, fitted on the training rows. They are somewhat too
//!   sure.
//! - A model keeps the votes of every round, so one fit scores every value of `rounds`.
//! - The solver is a dense dual simplex method whose basis spans only the members with a vote.
//!   Time grows with the rows and steeply with those members, so a larger `nu` is faster.

mod column_generation;
mod inverse;
mod margin;
mod margin_matrix;
mod model;
mod simplex;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xigua_core::{Cells, Classes, Error, Learner, Result, Seed, Target, Truth, View};
use xigua_trees::{Criterion, DecisionTree};

use self::column_generation::ColumnGeneration;
pub use self::model::{LpBoostModel, LpBoostRound, LpBoostVote};
use crate::checks::{check_members, check_positive};
use crate::members::in_parallel;
use crate::present::PresentClasses;

/// Finds the vote with the largest soft margin, by linear programming (Demiriz, Bennett and
/// Shawe-Taylor, 2002).
///
/// A row's margin is the vote for its class less the vote against. The objective is the mean margin
/// of the worst fraction `nu` of the rows. Each round adds a member and then sets every member's
/// vote anew, until the duality gap shows that no further member would help. With more than two
/// classes, each has its own vote against the rest.
///
/// ```
/// use xigua_core::{Dataset, Learner, Model, Seed, Table, Target};
/// use xigua_ensemble::LpBoost;
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0]])?;
/// let data = Dataset::new(features, Target::classes("y", ["a", "b", "a"])?)?;
/// let hard_margin: LpBoost = LpBoost { nu: Some(0.1), ..LpBoost::default() };
/// let model = hard_margin.fit(&data.view(), Seed::new(0))?;
///
/// // Three members, each wrong on one row.
/// let last = model.votes()[0].rounds.last().unwrap();
/// assert!((last.margin - 1.0 / 3.0).abs() < 1e-9 && last.gap < 1e-6);
/// assert_eq!(model.predict(&data.view().rows())?.labels(), [0, 1, 0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    bound(deserialize = "L: Deserialize<'de> + From<DecisionTree>")
)]
pub struct LpBoost<L = DecisionTree> {
    /// The fraction of the training weight that may lie under the margin, above 0 and at most 1.
    ///
    /// If it is too small for the noise in the data, the best vote is a tie on every row. So by
    /// default it starts at 1 and falls as far as the members so far keep a clear margin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nu: Option<f64>,
    /// Whether the class and the rest get half of the weight each; by default, unless `nu` is set.
    ///
    /// Without it, the best vote on a rare class is often "never". Probabilities keep to the true
    /// frequencies either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<bool>,
    /// The most members of one vote.
    #[doc(alias = "n_estimators")]
    pub rounds: usize,
    /// The duality gap at which it stops, from 1e-7 to 1.
    #[doc(alias = "tol")]
    pub tolerance: f64,
    /// The learner of every member. The default is the stump with the least weighted error, for
    /// which the gap holds over all stumps. For another, it holds over what that learner finds.
    #[doc(alias = "estimator")]
    pub base: L,
}

impl<L> LpBoost<L> {
    /// Up to 500 rounds of `base`.
    pub fn new(base: L) -> Self {
        Self { nu: None, balance: None, rounds: 500, tolerance: 1e-6, base }
    }
}

impl<L: From<DecisionTree>> Default for LpBoost<L> {
    fn default() -> Self {
        Self::new(
            DecisionTree { criterion: Some(Criterion::Error), ..DecisionTree::stump() }.into(),
        )
    }
}

impl<L: Learner> Learner for LpBoost<L> {
    type Model = LpBoostModel<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        check_members("rounds", self.rounds)?;
        check_positive("nu", self.nu.unwrap_or(1.0), 1.0)?;
        let in_range = (1e-7..=1.0).contains(&self.tolerance);
        Error::check_setting("tolerance", self.tolerance, in_range, "from 1e-7 to 1")?;
        let classes = PresentClasses::required(train)?;
        let train = merge_duplicates(train)?;
        let voted = classes.against_rest();
        let votes = in_parallel(voted.len(), |vote| {
            let class = voted[vote];
            let data =
                train.dataset().with_target(against_rest(train.dataset().target(), class)?)?;
            ColumnGeneration::new(self, &train.on(&data)?)?.run(seed.nth(class as usize))
        })?;
        Ok(LpBoostModel { classes, votes })
    }
}

/// The class list of a member: the rest, and then the class that it votes on.
fn two_classes() -> Result<Classes> {
    Classes::sorted(["0", "1"])
}

fn against_rest(target: &Target, class: u32) -> Result<Target> {
    let labels = match target.truth() {
        Truth::Labels(labels) => labels.iter().map(|&label| u32::from(label == class)).collect(),
        Truth::Numbers(_) => Vec::new(),
    };
    Target::labels(target.name(), two_classes()?, labels)
}

/// Gives the first of identical rows the weight of all. The programme has many optima, and this
/// makes k copies reach the same one as weight k.
fn merge_duplicates<'a>(train: &View<'a>) -> Result<View<'a>> {
    let (labels, row_weights) = (train.target_labels()?.0, train.weights_or_ones());
    let mut weights = vec![0.0; train.len()];
    let mut first_of = HashMap::with_capacity(train.len());
    for (position, &id) in train.ids().iter().enumerate() {
        let cell = |&column: &usize| match train.table().columns()[column].cells() {
            Cells::Numbers(values) => values[id as usize].to_bits(),
            Cells::Categories { codes, .. } => codes[id as usize].into(),
        };
        let cells: Vec<u64> = train.columns().iter().map(cell).collect();
        weights[*first_of.entry((labels[position], cells)).or_insert(position)] +=
            row_weights[position];
    }
    train.reweighted(&weights)
}
