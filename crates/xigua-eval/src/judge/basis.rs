//! The predictions that intervals and tests rest on, and what all metrics need of them.

use std::borrow::Cow;

use rayon::prelude::*;
use xigua_core::Result;
use xigua_metrics::Metric;

use super::clusters::Clusters;
use super::dependence::SquaredErrors;
use crate::findings::scores::Score;
use crate::predictions::{OutOfFoldPredictions, Run};
use crate::score::Scores;
use crate::score::scorer::Scorer;
use crate::score::scoring::Scoring;

/// The experiment's own run or, if that gives only means, its companion.
pub(super) fn inference_run(run: &Run) -> Cow<'_, Run> {
    let Some(resampling) = run.resampling.companion() else { return Cow::Borrowed(run) };
    let learners = run.learners.iter().map(OutOfFoldPredictions::on_companion);
    let learners = learners.filter(|learner| learner.lacking(&resampling) == 0).collect();
    Cow::Owned(Run { learners, resampling })
}

/// Whether a metric weighs each class's rows by how few they are.
pub(super) fn is_by_class(metric: Metric) -> bool {
    !metric.is_for_numbers() && !metric.is_mean_over_rows()
}

/// An [`inference_run`] with its scores, and with its rows read as far as all metrics share them.
pub(super) struct Basis<'a> {
    pub(super) run: &'a Run,
    /// By learner, then by metric.
    pub(super) table: Cow<'a, [Vec<Score>]>,
    pub(super) clusters: Clusters<'a>,
    pub(super) errors: Vec<SquaredErrors>,
    pub(super) class_frequencies: Vec<f64>,
    /// What a metric [by class](is_by_class) measures a learner against.
    pub(super) guessing: Option<SquaredErrors>,
}

impl<'a> Basis<'a> {
    pub(super) fn new(run: &'a Run, scores: &'a Scores<'_>) -> Result<Self> {
        let (resampling, scoring) = (&run.resampling, &scores.scoring);
        let table = match std::ptr::eq(run, scores.run) {
            true => Cow::Borrowed(&scores.table[..]),
            false => {
                run.score(&Scoring { training_scores: false, ..scoring.clone() })?.table.into()
            }
        };
        let clusters = Clusters::new(resampling, scoring.costs.as_ref());
        let errors =
            run.learners.par_iter().map(|learner| SquaredErrors::of(&clusters, learner)).collect();
        let class_frequencies = match resampling.task().classes() {
            Some(_) => Scorer::of_view(&resampling.rows().view(), None).average(),
            None => Vec::new(),
        };
        let guessing = (scoring.metrics.iter().copied().any(is_by_class))
            .then(|| SquaredErrors::of_guessing(&clusters, &class_frequencies));
        Ok(Self { run, table, clusters, errors, class_frequencies, guessing })
    }
}
