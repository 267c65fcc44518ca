//! Scoring a model's predictions by a [`Metric`].

use xigua_core::{Classes, Predictions, Task, Truth};

use crate::undefined::{finite, require};
use crate::weights::Weights;
use crate::{ClassRows, Costs, Metric, Score, ScoreFn, Undefined};

impl Metric {
    /// Scores `predictions` against `truth`. A row's predicted class is its [label](Predictions::labels).
    /// Only [`Metric::Cost`] reads `costs`.
    ///
    /// ```
    /// use xigua_core::{Predictions, Target};
    /// use xigua_metrics::Metric;
    ///
    /// let ripe = Target::classes("ripe", ["yes", "no"])?;
    /// let predictions = Predictions::probabilities(2, vec![0.6, 0.4, 0.9, 0.1]);
    /// let score = |by: Metric| by.score(ripe.task(), ripe.truth(), &predictions, None, None);
    /// assert_eq!((score(Metric::AUC), score(Metric::Accuracy)), (Ok(1.0), Ok(0.5)));
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    pub fn score(
        self,
        task: &Task,
        truth: &Truth,
        predictions: &Predictions,
        weights: Option<&[f64]>,
        costs: Option<&Costs>,
    ) -> Score {
        require(predictions.classes() == task.class_count(), Undefined::WrongTask)?;
        require(predictions.len() == truth.len(), Undefined::LengthMismatch)?;
        let values = predictions.values();
        match (self.definition().score, truth, task.classes()) {
            (ScoreFn::Numbers(score), Truth::Numbers(truth), None) => {
                score(truth, values, weights).and_then(finite)
            }
            (ScoreFn::Labels(_), Truth::Labels(truth), Some(classes)) => {
                Weights::of_matrix(weights, truth, values, classes.count())?
                    .check_comparable(values)?;
                self.score_labels(classes, truth, &predictions.labels(), weights, costs)
            }
            (
                ScoreFn::Ranking(score) | ScoreFn::Probabilities(score),
                Truth::Labels(truth),
                Some(classes),
            ) => score(&self.rows(classes, truth, predictions, weights, costs)).and_then(finite),
            _ => Err(Undefined::WrongTask),
        }
    }

    /// Scores predicted classes, however they were chosen.
    ///
    /// ```
    /// use xigua_metrics::Metric;
    ///
    /// let classes = xigua_core::Classes::sorted(["no", "yes"])?;
    /// let recall = Metric::Recall(None).score_labels(&classes, &[1, 1], &[1, 0], None, None);
    /// assert_eq!(recall, Ok(0.5));
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    pub fn score_labels(
        self,
        classes: &Classes,
        truth: &[u32],
        predicted: &[u32],
        weights: Option<&[f64]>,
        costs: Option<&Costs>,
    ) -> Score {
        match self.definition().score {
            ScoreFn::Labels(score) => {
                score(&self.rows(classes, truth, predicted, weights, costs)).and_then(finite)
            }
            ScoreFn::Ranking(_) | ScoreFn::Probabilities(_) => Err(Undefined::NotProbabilities),
            ScoreFn::Numbers(_) => Err(Undefined::WrongTask),
        }
    }

    fn rows<'a, P: ?Sized>(
        self,
        classes: &'a Classes,
        truth: &'a [u32],
        predicted: &'a P,
        weights: Option<&'a [f64]>,
        costs: Option<&'a Costs>,
    ) -> ClassRows<'a, P> {
        let (scope, beta) = (self.scope(classes), self.beta().unwrap_or(1.0));
        ClassRows { truth, predicted, weights, classes, scope, costs, beta }
    }
}
