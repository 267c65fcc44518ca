//! Ensembles whose members are fitted side by side, each on its own sample.

mod forest;
mod model;
mod out_of_bag;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Learner, Result, Rows, Sample, Seed, View};
use xigua_trees::DecisionTree;

pub use self::forest::{RandomForest, RandomForestModel};
pub use self::model::BaggedModel;
pub use self::out_of_bag::OutOfBag;
use crate::Vote;
use crate::checks::check_members;
use crate::members::in_parallel;

const DEFAULT_MEMBERS: usize = 50;

/// Fits each member on a bootstrap sample of the rows (Breiman, 1996), and averages them.
///
/// ```
/// use xigua_core::{Dataset, Learner, Seed, Table, Target};
/// use xigua_ensemble::Bagging;
/// use xigua_models::LeastSquares;
///
/// let rows: Vec<[f64; 1]> = (0..20).map(|x| [f64::from(x)]).collect();
/// let doubled = rows.iter().map(|[x]| 2.0 * x).collect();
/// let data = Dataset::new(Table::from_rows(&rows)?, Target::numbers("y", doubled)?)?;
///
/// let bagging = Bagging { out_of_bag: true, ..Bagging::new(LeastSquares::default()) };
/// let model = bagging.fit(&data.view(), Seed::new(0))?;
/// assert!(model.out_of_bag().unwrap().score.unwrap() < 1e-20);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    bound(deserialize = "L: Deserialize<'de> + From<DecisionTree>")
)]
#[doc(alias("BaggingClassifier", "BaggingRegressor"))]
pub struct Bagging<L = DecisionTree> {
    /// The number of members.
    #[doc(alias = "n_estimators")]
    pub members: usize,
    /// How members' answers about classes are combined.
    pub vote: Vote,
    /// Whether to score each training row by the members that never saw it.
    #[doc(alias = "oob_score")]
    pub out_of_bag: bool,
    /// The learner of every member; by default, a full tree.
    #[doc(alias = "estimator")]
    pub base: L,
}

impl<L> Bagging<L> {
    /// Fifty members of `base`.
    pub fn new(base: L) -> Self {
        Self { members: DEFAULT_MEMBERS, vote: Vote::default(), out_of_bag: false, base }
    }
}

impl<L: From<DecisionTree>> Default for Bagging<L> {
    fn default() -> Self {
        Self::new(DecisionTree::default().into())
    }
}

impl<L: Learner> Learner for Bagging<L> {
    type Model = BaggedModel<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        check_members("members", self.members)?;
        self.vote.check(train.task())?;
        let base = self.base.prepare(train)?;
        let members = in_parallel(self.members, |member| {
            train.check_cancelled()?;
            let seed = seed.nth(member);
            base.fit(Sample { weights: &bootstrap(train, seed), columns: None }, seed)
        })?;
        let mut model = BaggedModel::new(members, self.vote, train.task());
        if self.out_of_bag {
            let answer = |member, rows: &Rows<'_>| model.answer(member, rows);
            model.out_of_bag = Some(OutOfBag::of(train, self.members, seed, answer)?);
        }
        Ok(model)
    }
}

/// Fits each member on all the rows but a random subset of the columns (Ho, 1998), and averages them.
///
/// ```
/// use xigua_core::{Dataset, Learner, Seed, Table, Target};
/// use xigua_ensemble::RandomSubspace;
/// use xigua_trees::DecisionTree;
///
/// let features = Table::from_rows(&[[1.0, 5.0], [2.0, 3.0], [3.0, 1.0]])?;
/// let data = Dataset::new(features.clone(), Target::classes("y", ["a", "b", "c"])?)?;
/// let model = RandomSubspace::new(DecisionTree::default()).train(&data.view(), Seed::new(0))?;
/// assert_eq!(model.predict(&features)?.labels(), [0, 1, 2]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    bound(deserialize = "L: Deserialize<'de> + From<DecisionTree>")
)]
pub struct RandomSubspace<L = DecisionTree> {
    /// The number of members.
    #[doc(alias = "n_estimators")]
    pub members: usize,
    /// The number of columns that each member gets; by default half, rounded up.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias = "max_features")]
    pub features: Option<usize>,
    /// How members' answers about classes are combined.
    pub vote: Vote,
    /// The learner of every member; by default, a full tree.
    #[doc(alias = "estimator")]
    pub base: L,
}

impl<L> RandomSubspace<L> {
    /// Fifty members of `base`.
    pub fn new(base: L) -> Self {
        Self { members: DEFAULT_MEMBERS, features: None, vote: Vote::default(), base }
    }
}

impl<L: From<DecisionTree>> Default for RandomSubspace<L> {
    fn default() -> Self {
        Self::new(DecisionTree::default().into())
    }
}

impl<L: Learner> Learner for RandomSubspace<L> {
    type Model = BaggedModel<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        check_members("members", self.members)?;
        self.vote.check(train.task())?;
        Error::check_setting("features", 0, self.features != Some(0), "1 or more")?;
        let count = self.features.unwrap_or(train.columns().len().div_ceil(2));
        let (base, weights) = (self.base.prepare(train)?, train.weights_or_ones());
        let members = in_parallel(self.members, |member| {
            train.check_cancelled()?;
            let seed = seed.nth(member);
            let columns = sample_columns(train, count, seed);
            base.fit(Sample { weights: &weights, columns: Some(&columns) }, seed)
        })?;
        Ok(BaggedModel::new(members, self.vote, train.task()))
    }
}

/// So many of `train`'s columns, drawn at random, ascending.
pub(crate) fn sample_columns(train: &View<'_>, count: usize, seed: Seed) -> Vec<usize> {
    let mut columns =
        seed.named("columns").rng().choose(&mut train.columns().to_vec(), count).to_vec();
    columns.sort_unstable();
    columns
}

/// The weight of each row in a member's bootstrap sample: its own, times how often it was drawn.
fn bootstrap(train: &View<'_>, seed: Seed) -> Vec<f64> {
    let mut rng = seed.named("rows").rng();
    // Bytes stay in cache. No row is drawn 255 times, as the chance is under 1 in 255 factorial.
    let mut counts = vec![0u8; train.len()];
    for _ in 0..train.len() {
        counts[rng.below(train.len() as u32) as usize] += 1;
    }
    let mut sample: Vec<f64> = counts.into_iter().map(f64::from).collect();
    if let Some(weights) = train.weights() {
        sample.iter_mut().zip(weights).for_each(|(count, weight)| *count *= weight);
    }
    sample
}
