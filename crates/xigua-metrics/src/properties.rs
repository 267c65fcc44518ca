//! What follows from a metric's definition.

use xigua_core::{Classes, Task};

use crate::{Average, Chance, Direction, Form, Input, Metric, Scope};

impl Metric {
    /// The AUC with the default average.
    pub const AUC: Self = Self::Auc(None);
    /// The F1 score with the default average.
    pub const F1: Self = Self::F { beta: 1.0, average: None };

    /// The usual ranking metric: AUC for two classes, accuracy for more, and MSE for numbers.
    pub fn default_for(task: &Task) -> Self {
        match task.class_count() {
            None => Self::Mse,
            Some(2) => Self::AUC,
            Some(_) => Self::Accuracy,
        }
    }

    /// Which way it improves.
    pub fn direction(self) -> Direction {
        self.definition().direction
    }

    /// What it needs of the predictions.
    pub fn input(self) -> Input {
        self.definition().score.input()
    }

    /// Whether it scores numbers, not classes.
    pub fn is_for_numbers(self) -> bool {
        self.input() == Input::Numbers
    }

    /// Whether it can score `task`.
    pub fn fits(self, task: &Task) -> bool {
        self.is_for_numbers() == task.classes().is_none()
    }

    /// Whether it depends only on how the rows are ordered by their scores.
    pub fn is_ranking(self) -> bool {
        self.input() == Input::Ranking
    }

    /// Whether predicted classes are not enough for it. A [ranking](Self::is_ranking) metric
    /// takes any scores in place of probabilities.
    pub fn needs_probabilities(self) -> bool {
        matches!(self.input(), Input::Ranking | Input::Probabilities)
    }

    /// Whether it is the weighted mean of its values on single rows, and so suits leave-one-out.
    pub fn is_mean_over_rows(self) -> bool {
        matches!(self.definition().form, Form::RowMean)
    }

    /// The lowest and the highest value that it can take, which may be infinite.
    pub fn range(self, task: &Task) -> (f64, f64) {
        (self.definition().range)(task)
    }

    /// The average that its name asks for.
    pub fn average(mut self) -> Option<Average> {
        self.average_mut().and_then(|average| *average)
    }

    /// What a learner that has learned nothing scores on new rows, at worst, if that is known.
    /// `frequencies` are the classes' shares of the rows, and a baseline predicts just those.
    ///
    /// ```
    /// use xigua_metrics::Metric;
    ///
    /// let classes = xigua_core::Classes::sorted(["no", "yes"])?;
    /// let chance = |metric: Metric| metric.chance_level(&classes, &[0.9, 0.1], false);
    /// assert_eq!(chance(Metric::AUC), Some(0.5));
    /// assert_eq!(chance(Metric::AveragePrecision(None)), Some(0.1));
    /// assert_eq!(chance(Metric::Accuracy), None);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    pub fn chance_level(
        self,
        classes: &Classes,
        frequencies: &[f64],
        is_baseline: bool,
    ) -> Option<f64> {
        use Average::{Macro, Micro, Weighted};
        let even = 1.0 / classes.count() as f64;
        let majority = if self.direction() == Direction::Higher { even } else { 1.0 - even };
        match (self.definition().chance, self.scope(classes)) {
            // Pooled over the classes, a score rewards knowing their frequencies, as accuracy does.
            (_, Scope::Average(Micro)) if !is_baseline => None,
            (_, Scope::Average(Micro)) if self.input() == Input::Labels => Some(majority),
            (Chance::Majority, _) | (Chance::Recall, Scope::Average(Weighted | Micro)) => {
                is_baseline.then_some(majority)
            }
            (Chance::Unknown, _) | (Chance::Recall, Scope::Class(_)) => None,
            (Chance::Fixed(score), _) => Some(score),
            (Chance::OneOverClasses, _) | (Chance::Recall, Scope::Average(Macro)) => Some(even),
            (Chance::Prevalence, Scope::Class(class)) => frequencies.get(class as usize).copied(),
            (Chance::Prevalence, Scope::Average(Macro | Micro)) => Some(even),
            (Chance::Prevalence, Scope::Average(Weighted)) => {
                Some(frequencies.iter().map(|frequency| frequency * frequency).sum())
            }
        }
    }

    pub(crate) fn scope(self, classes: &Classes) -> Scope {
        match self.average() {
            None if classes.count() <= 2 => Scope::Class(classes.positive() as u32),
            average => average.unwrap_or(Average::Macro).into(),
        }
    }

    pub(crate) fn beta(self) -> Option<f64> {
        if let Self::F { beta, .. } = self { Some(beta) } else { None }
    }
}
