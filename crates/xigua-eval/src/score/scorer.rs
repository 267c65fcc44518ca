//! Scoring any predictions of one set of rows.

use xigua_core::{Predictions, Task, Truth, View};
use xigua_metrics::{Costs, Metric, Undefined};

use crate::resampling::Resampling;

/// The true answers for some rows, ready to score any predictions of them.
pub(crate) struct Scorer<'a> {
    pub(crate) task: &'a Task,
    pub(crate) truth: Truth,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) costs: Option<&'a Costs>,
}

impl<'a> Scorer<'a> {
    /// For these rows of `resampling`.
    pub(crate) fn new(resampling: &'a Resampling, rows: &[u32], costs: Option<&'a Costs>) -> Self {
        let gather = |all: &[f64]| rows.iter().map(|&row| all[row as usize]).collect();
        let weights = resampling.rows().weights().map(gather);
        Self { task: resampling.task(), truth: resampling.truth().take(rows), weights, costs }
    }

    /// For a view's rows.
    pub(crate) fn of_view(view: &View<'a>, costs: Option<&'a Costs>) -> Self {
        Self {
            task: view.task(),
            truth: view.truth(),
            weights: view.weights().map(Vec::from),
            costs,
        }
    }

    /// Why not even perfect predictions of these rows have a score, if they have none.
    pub(crate) fn unscorable(&self, metric: Metric) -> Option<Undefined> {
        self.score(metric, &self.perfect()).err()
    }

    pub(crate) fn score(&self, metric: Metric, predictions: &Predictions) -> xigua_metrics::Score {
        metric.score(self.task, &self.truth, predictions, self.weights.as_deref(), self.costs)
    }

    /// The predictions of someone who knows the answers.
    pub(crate) fn perfect(&self) -> Predictions {
        match &self.truth {
            Truth::Numbers(values) => Predictions::numbers(values.clone()),
            Truth::Labels(labels) => {
                let classes = self.task.class_count().unwrap_or(1);
                let certain =
                    |&label| (0..classes as u32).map(move |class| f64::from(class == label));
                Predictions::probabilities(classes, labels.iter().flat_map(certain).collect())
            }
        }
    }

    /// The predictions of someone who knows only the answers' average.
    pub(crate) fn blind(&self) -> Predictions {
        Predictions::new(self.task.class_count(), self.average().repeat(self.truth.len()))
    }

    /// The scores of a constant guess and of perfect predictions.
    pub(crate) fn extremes(&self, metric: Metric) -> Option<[f64; 2]> {
        // Precision and MCC have no value for a constant guess, and are 0 for a useless one.
        Some([
            self.score(metric, &self.blind()).unwrap_or(0.0),
            self.score(metric, &self.perfect()).ok()?,
        ])
    }

    /// The mean of the numbers, or each class's frequency.
    pub(crate) fn average(&self) -> Vec<f64> {
        let mut average = vec![0.0; self.task.class_count().unwrap_or(1)];
        for (row, weight) in self.normalised_weights().enumerate() {
            match &self.truth {
                Truth::Numbers(values) => average[0] += weight * values[row],
                Truth::Labels(labels) => average[labels[row] as usize] += weight,
            }
        }
        average
    }

    /// Each row's weight, scaled so that all sum to 1.
    pub(crate) fn normalised_weights(&self) -> impl Iterator<Item = f64> {
        let (rows, weights) = (self.truth.len(), self.weights.as_deref());
        let each = 1.0 / weights.map_or(rows as f64, |weights| weights.iter().sum());
        (0..rows).map(move |row| weights.map_or(each, |weights| weights[row] * each))
    }

    /// Scores each row alone, for a metric that is a [mean over rows](Metric::is_mean_over_rows).
    pub(crate) fn score_rows(
        &self,
        metric: Metric,
        predictions: &Predictions,
    ) -> impl Iterator<Item = xigua_metrics::Score> {
        // One row's buffers are used for all.
        let (mut truth, mut values) = (self.truth.take(&[]), Vec::new());
        (0..self.truth.len()).map(move |row| {
            if predictions.len() != self.truth.len() {
                return Err(Undefined::LengthMismatch);
            }
            match (&mut truth, &self.truth) {
                (Truth::Numbers(one), Truth::Numbers(all)) => all[row..=row].clone_into(one),
                (Truth::Labels(one), Truth::Labels(all)) => all[row..=row].clone_into(one),
                _ => unreachable!("both are of the scorer's kind"),
            }
            predictions.row(row).clone_into(&mut values);
            let one = Predictions::new(predictions.classes(), std::mem::take(&mut values))
                .deciding(predictions.decisions().map(|all| vec![all[row]]));
            let score = metric.score(self.task, &truth, &one, None, self.costs);
            values = one.into_values();
            score
        })
    }
}
