//! Tuning, as a learner that wraps its candidates.

pub(crate) mod model;
pub(crate) mod trials;
pub(crate) mod tunable;

use xigua_core::{Error, Learner, Result, Seed, View};
use xigua_metrics::{Costs, Metric};

use self::model::{Trial, TunedModel};
use self::trials::{Trials, Validation, best};
use self::tunable::Tunable;

/// Chooses the best of its candidates on splits of the training rows, and fits it on them all.
///
/// It sees only the rows that it is given, so an experiment's score of it includes the choosing.
///
/// ```
/// # use xigua_core::{Dataset, Learner, Model, Predictions, Result, Rows, Seed, Table, Target, View};
/// # #[derive(Clone)]
/// # struct Constant(f64);
/// # impl Learner for Constant {
/// #     type Model = Self;
/// #     fn fit(&self, _: &View, _: Seed) -> Result<Self> { Ok(self.clone()) }
/// # }
/// # impl Model for Constant {
/// #     fn predict(&self, rows: &Rows) -> Result<Predictions> { Ok(Predictions::numbers(vec![self.0; rows.len()])) }
/// # }
/// use xigua_eval::{Tunable, Tuned};
///
/// impl Tunable for Constant {}
///
/// let data = Dataset::new(Table::from_rows(&[[0.0]; 10])?, Target::numbers("y", vec![3.0; 10])?)?;
/// let tuned = Tuned::new([("low", Constant(0.0)), ("high", Constant(4.0))]);
/// assert_eq!(tuned.fit(&data.view(), Seed::new(0))?.chosen(), "high");
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[doc(alias = "GridSearchCV")]
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned<L> {
    /// Each candidate with the label that results show. Of equals, the first is chosen.
    pub candidates: Vec<(String, L)>,
    /// How the training rows are divided.
    pub validation: Validation,
    /// What candidates are compared by; by default, the [usual metric](Metric::default_for).
    pub metric: Option<Metric>,
    /// What each error costs, for [`Metric::Cost`].
    pub costs: Option<Costs>,
}

impl<L> Tuned<L> {
    /// Chooses among labelled `candidates` by five folds and the usual metric.
    pub fn new(candidates: impl IntoIterator<Item = (impl Into<String>, L)>) -> Self {
        let candidates =
            candidates.into_iter().map(|(label, learner)| (label.into(), learner)).collect();
        Self { candidates, validation: Validation::default(), metric: None, costs: None }
    }
}

impl<L: Tunable> Learner for Tuned<L> {
    type Model = TunedModel<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        if self.candidates.is_empty() {
            return Err(Error::setting("tune", "has no candidates: list one at least"));
        }
        let metric = self.metric.unwrap_or(Metric::default_for(train.task()));
        let learners: Vec<&L> = self.candidates.iter().map(|(_, learner)| learner).collect();
        let costs = self.costs.as_ref().zip(train.task().classes());
        let costs = costs.map(|(costs, classes)| costs.for_classes(classes)).transpose()?;
        let trials = Trials::new(train, self.validation, metric, costs.as_ref(), seed)?;
        let scores = trials.mean_scores(&learners)?;
        let chosen = best(&scores, metric).unwrap_or(0);
        let trial = |((label, _), score): (&(String, L), _)| Trial { label: label.clone(), score };
        let trials = self.candidates.iter().zip(scores).map(trial).collect();
        Ok(TunedModel { metric, trials, chosen, model: learners[chosen].fit(train, seed)? })
    }
}
