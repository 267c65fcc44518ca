//! What the last layer's scores stand for, and their loss.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result, Task, Truth, View};
use xigua_linalg::{Block, Panel, logistic_loss, sigmoid, softmax, softmax_loss};

use crate::encoder::ColumnScanner;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Output {
    /// One score: the standardised target.
    Number { mean: f64, deviation: f64 },
    /// A score for each of the classes that are `present`, except the first of two.
    Classes { classes: usize, present: Vec<usize> },
}

/// A batch's scores in double precision, and the derivatives of the loss by them.
#[derive(Debug, Default)]
pub(super) struct Scores {
    values: Panel,
    gradients: Panel,
    curvatures: Panel,
}

impl Scores {
    pub(super) fn read(&mut self, scores: &Block) {
        self.values.reshape(scores.rows(), scores.columns());
        for unit in 0..scores.columns() {
            let cells = self.values.column_mut(unit).iter_mut().zip(scores.column(unit));
            cells.for_each(|(value, score)| *value = score.into());
        }
    }

    /// Writes the gradients of the last [loss](Output::loss), times `factor`.
    pub(super) fn write_errors(&self, factor: f64, errors: &mut Block) {
        // Smaller errors move no weight, and their products would be subnormal and slow.
        const NEGLIGIBLE: f64 = 1e-20;
        errors.reshape(self.gradients.rows(), self.gradients.columns());
        for unit in 0..errors.columns() {
            for (error, gradient) in errors.column_mut(unit).zip(self.gradients.column(unit)) {
                *error = if gradient.abs() < NEGLIGIBLE { 0.0 } else { (factor * gradient) as f32 };
            }
        }
    }
}

impl Output {
    pub(super) fn learn(train: &View<'_>) -> Result<Self> {
        let target = train.dataset().target();
        if let Truth::Numbers(cells) = target.truth() {
            let stats = ColumnScanner::new(train).stats(target.name(), cells)?.0;
            return Ok(Self::Number { mean: stats.mean(), deviation: stats.deviation });
        }
        let totals = train.class_weights()?;
        let present = (0..totals.len()).filter(|&class| totals[class] > 0.0).collect();
        Ok(Self::Classes { classes: totals.len(), present })
    }

    pub(super) fn units(&self) -> usize {
        match self {
            Self::Classes { present, .. } if present.len() != 2 => present.len(),
            _ => 1,
        }
    }

    /// The number of classes; `None` for numbers.
    pub(super) fn classes(&self) -> Option<usize> {
        match self {
            Self::Number { .. } => None,
            Self::Classes { classes, .. } => Some(*classes),
        }
    }

    /// Whether all the training rows have one target.
    pub(super) fn is_certain(&self) -> bool {
        match self {
            Self::Number { deviation, .. } => *deviation == 0.0,
            Self::Classes { present, .. } => present.len() == 1,
        }
    }

    pub(super) fn lacks_classes(&self) -> bool {
        matches!(self, Self::Classes { classes, present } if present.len() < *classes)
    }

    /// Each row's standardised number, or the index of its class among those present.
    pub(super) fn targets(&self, view: &View<'_>) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Number { mean, deviation } => {
                let unit = deviation.max(f64::MIN_POSITIVE);
                view.target_numbers()?.iter().map(|target| (target - mean) / unit).collect()
            }
            Self::Classes { present, .. } => {
                let index = |&label: &u32| present.partition_point(|&class| class < label as usize);
                view.target_labels()?.0.iter().map(|label| index(label) as f64).collect()
            }
        })
    }

    /// The scores that predict the mean of `train`, or the frequencies of its classes.
    pub(super) fn start(&self, train: &View<'_>) -> Vec<f32> {
        let (Self::Classes { present, .. }, Ok(totals)) = (self, train.class_weights()) else {
            return vec![0.0];
        };

        let ln = |class: usize| totals[class].min(f64::MAX).ln();
        let log_odds = present.iter().map(|&class| (ln(class) - ln(present[0])) as f32);
        log_odds.skip(present.len() - self.units()).collect()
    }

    /// The summed loss of `scores`, for [padded](Panel::padded) `targets` and `weights`.
    pub(super) fn loss(&self, scores: &mut Scores, targets: &[f64], weights: &[f64]) -> f64 {
        let Scores { values, gradients, curvatures } = scores;
        match self {
            Self::Classes { present, .. } if present.len() == 2 => {
                logistic_loss(values, targets, weights, gradients, curvatures)
            }
            Self::Classes { .. } => softmax_loss(values, targets, weights, gradients, curvatures),
            Self::Number { .. } => {
                gradients.reshape(values.rows(), 1);
                let rows = values.column(0).iter().zip(targets).zip(weights);
                let losses =
                    rows.zip(gradients.column_mut(0)).map(|(((score, y), weight), gradient)| {
                        *gradient = weight * (score - y);
                        0.5 * *gradient * (score - y)
                    });
                losses.sum()
            }
        }
    }

    /// Writes the `predictions` that `scores` stand for, row after row, over zeros.
    pub(super) fn predict(&self, scores: &mut Scores, predictions: &mut [f64]) {
        let scores = &mut scores.values;
        let mut write = |at: usize, column: &[f64], image: &dyn Fn(f64) -> f64| {
            let rows = predictions.chunks_exact_mut(self.classes().unwrap_or(1)).zip(column);
            rows.for_each(|(row, &value)| row[at] = image(value));
        };
        match self {
            Self::Number { mean, deviation } => {
                write(0, scores.column(0), &|score| mean + deviation * score);
            }
            Self::Classes { present, .. } if present.len() == 2 => {
                sigmoid(scores.column_mut(0));
                write(present[0], scores.column(0), &|chance| 1.0 - chance);
                write(present[1], scores.column(0), &|chance| chance);
            }
            Self::Classes { present, .. } => {
                softmax(scores);
                for (unit, &class) in present.iter().enumerate() {
                    write(class, scores.column(unit), &|chance| chance);
                }
            }
        }
    }

    pub(super) fn validate(&self, task: &Task) -> Result<()> {
        let valid = match self {
            Self::Number { mean, deviation } => mean.is_finite() && deviation.is_finite(),
            Self::Classes { classes, present } => {
                present.is_sorted_by(|a, b| a < b)
                    && present.last().is_some_and(|last| last < classes)
            }
        };
        let fits = valid && self.classes() == task.class_count();
        Error::check_model(fits, "its outputs do not suit the target")
    }
}
