//! Metrics that a program defines for itself.

use std::fmt;

use serde::{Deserialize, Serialize};
use xigua_core::Error;

use crate::{Definition, Direction, Input, Metric, ScoreFn, Undefined};

/// What [`Metric::Custom`] holds. Two are equal if their names are.
///
/// It is stored as its name, direction and input. That is enough to report its scores and to load
/// a model that was tuned by it, but not to [compute](Metric::is_computable) it again.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct CustomMetric {
    pub(crate) definition: &'static Definition,
    is_computable: bool,
}

impl Metric {
    /// A metric of your own, which ranks, tunes and is tested as a built-in one is. Make it once:
    /// its definition, a few hundred bytes, is never freed.
    ///
    /// ```
    /// use xigua_core::{Predictions, Task, Truth};
    /// use xigua_metrics::{Definition, Direction, Metric, ScoreFn};
    ///
    /// let worst = ScoreFn::Numbers(&|truth, predicted, weights| {
    ///     let rows = (0..truth.len()).filter(|&row| weights.is_none_or(|all| all[row] > 0.0));
    ///     Ok(rows.map(|row| (truth[row] - predicted[row]).abs()).fold(0.0, f64::max))
    /// });
    /// let metric = Metric::custom(Definition::new("max-error", Direction::Lower, worst))?;
    ///
    /// let (truth, predicted) = (Truth::Numbers(vec![1.0, 5.0]), Predictions::numbers(vec![2.0, 2.0]));
    /// assert_eq!(metric.score(&Task::Regression, &truth, &predicted, None, None), Ok(3.0));
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// The function must honour the weights: a row's influence is found by giving it weight 0.
    ///
    /// # Errors
    /// If its name is empty, or that of a built-in metric.
    pub fn custom(definition: Definition) -> Result<Self, Error> {
        let name = definition.name;
        let is_free = !name.trim().is_empty() && name.parse::<Self>().is_err();
        Error::check_setting("name", format!("{name:?}"), is_free, "one that no metric has")?;
        let definition = Box::leak(definition.into());
        Ok(Self::Custom(CustomMetric { definition, is_computable: true }))
    }

    /// Whether it has its function. A [custom](Self::custom) metric that was read from a file has not.
    pub fn is_computable(self) -> bool {
        !matches!(self, Self::Custom(CustomMetric { is_computable: false, .. }))
    }
}

impl PartialEq for CustomMetric {
    fn eq(&self, other: &Self) -> bool {
        self.definition.name == other.definition.name
    }
}

impl fmt::Debug for CustomMetric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.definition.name.fmt(f)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    label: String,
    direction: Direction,
    input: Input,
    has_units: bool,
}

impl From<CustomMetric> for Stored {
    fn from(metric: CustomMetric) -> Self {
        let Definition { name, label, direction, score, has_units, .. } = *metric.definition;
        Self { name: name.into(), label: label.into(), direction, input: score.input(), has_units }
    }
}

impl From<Stored> for CustomMetric {
    fn from(Stored { name, label, direction, input, has_units }: Stored) -> Self {
        const LOST: Undefined = Undefined::Other("only the program that defined it can compute it");
        let score = match input {
            Input::Numbers => ScoreFn::Numbers(&|_, _, _| Err(LOST)),
            Input::Labels => ScoreFn::Labels(&|_| Err(LOST)),
            Input::Ranking => ScoreFn::Ranking(&|_| Err(LOST)),
            Input::Probabilities => ScoreFn::Probabilities(&|_| Err(LOST)),
        };
        let label = label.leak();
        let definition = Definition { label, has_units, ..Definition::new(name, direction, score) };
        Self { definition: Box::leak(definition.into()), is_computable: false }
    }
}
