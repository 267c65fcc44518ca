//! The predictions that intervals and tests rest on, and what all metrics need of them.

use std::borrow::Cow;

use rayon::prelude::*;
use xigua_core::{Result, Truth};
use xigua_metrics::Metric;

use super::caveats;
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
    pub(super) scoring: &'a Scoring,
    /// By learner, then by metric.
    pub(super) table: Cow<'a, [Vec<Score>]>,
    pub(super) clusters: Clusters<'a>,
    pub(super) errors: Vec<SquaredErrors>,
    pub(super) class_frequencies: Vec<f64>,
    /// What a metric [by class](is_by_class) measures a learner against.
    pub(super) guessing: Option<SquaredErrors>,
    /// Whether the target or the weights are skewed.
    pub(super) is_skewed: bool,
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
        let pools = scoring.metrics.iter().any(|&metric| scoring.pools(metric, resampling));
        let clusters = Clusters::new(resampling, scoring.costs.as_ref(), pools);
        let errors =
            run.learners.par_iter().map(|learner| SquaredErrors::of(&clusters, learner)).collect();
        let class_frequencies = match resampling.task().classes() {
            Some(_) => Scorer::of_view(&resampling.rows().view(), None).average(),
            None => Vec::new(),
        };
        let guessing = (scoring.metrics.iter().copied().any(is_by_class))
            .then(|| SquaredErrors::of_guessing(&clusters, &class_frequencies));
        let is_skewed = resampling.rows().weights().is_some_and(caveats::is_skewed)
            || matches!(resampling.truth(), Truth::Numbers(values) if caveats::is_skewed(values));
        Ok(Self { run, scoring, table, clusters, errors, class_frequencies, guessing, is_skewed })
    }
}
