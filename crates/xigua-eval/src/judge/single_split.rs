//! The textbook intervals and tests of one test set whose rows are independent and weigh the same.

use xigua_core::Truth;
use xigua_metrics::Metric;
use xigua_stats::{Interval, auc_interval, delong, mcnemar, wilson_interval};

use super::clusters::{Clusters, TestSet};
use super::constants::ALPHA;
use crate::findings::notes::TestKind;
use crate::predictions::OutOfFoldPredictions;

/// A test set and a metric that one of them fits.
pub(super) struct SingleSplit<'a> {
    test: &'a TestSet<'a>,
    labels: &'a [u32],
    metric: Metric,
}

impl<'a> SingleSplit<'a> {
    pub(super) fn new(clusters: &'a Clusters<'a>, metric: Metric) -> Option<Self> {
        let [test] = &clusters.tests[..] else { return None };
        let Truth::Labels(labels) = &test.scorer.truth else { return None };
        let plain = test.scorer.weights.is_none() && test.clusters.len() == labels.len();
        let suits = match metric {
            Metric::AUC => test.scorer.task.class_count() == Some(2),
            _ => matches!(metric, Metric::Accuracy | Metric::Error),
        };
        (plain && suits).then_some(Self { test, labels, metric })
    }

    pub(super) fn kind(&self) -> TestKind {
        if self.metric == Metric::AUC { TestKind::DeLong } else { TestKind::McNemar }
    }

    /// DeLong's interval or Wilson's.
    pub(super) fn interval(&self, fits: &OutOfFoldPredictions) -> Option<Interval> {
        if self.metric == Metric::AUC {
            return auc_interval(&self.positives(), &self.scores(fits)?, 1.0 - ALPHA).ok();
        }
        let counted = self.metric == Metric::Accuracy;
        let count = self.rights(fits)?.iter().filter(|&&right| right == counted).count();
        wilson_interval(count as u64, self.labels.len() as u64, 1.0 - ALPHA).ok()
    }

    pub(super) fn p(&self, a: &OutOfFoldPredictions, b: &OutOfFoldPredictions) -> Option<f64> {
        if self.metric == Metric::AUC {
            return delong(&self.positives(), &self.scores(a)?, &self.scores(b)?).ok()?.outcome.p();
        }
        let test = mcnemar(&self.rights(a)?, &self.rights(b)?).ok()?;
        (test.only_a + test.only_b > 0).then_some(test.p)
    }

    fn rights(&self, fits: &OutOfFoldPredictions) -> Option<Vec<bool>> {
        let guesses = self.test.predictions(fits)?.labels();
        Some(guesses.iter().zip(self.labels).map(|(guess, label)| guess == label).collect())
    }

    fn positives(&self) -> Vec<bool> {
        self.labels.iter().map(|&label| label == 1).collect()
    }

    fn scores(&self, fits: &OutOfFoldPredictions) -> Option<Vec<f64>> {
        Some(self.test.predictions(fits)?.values().iter().skip(1).step_by(2).copied().collect())
    }
}
