//! The second stage: from stored predictions to a score for each learner, metric and split.

pub(crate) mod scorer;
pub(crate) mod scoring;

use std::ops::Range;

use rayon::prelude::*;
use xigua_core::{Error, Predictions, Result};
use xigua_metrics::{Metric, Undefined};

use self::scorer::Scorer;
use self::scoring::Scoring;
use crate::findings::scores::{MissingSplits, Score};
use crate::learner::LearnerInfo;
use crate::predictions::{OutOfFoldPredictions, Run, joined};

/// Below this many predicted values, waking other threads costs more than it saves.
const PARALLEL_VALUES: usize = 100_000;

/// The scores of a [`Run`], before any statistics. They borrow the run, so it cannot change before
/// they are [judged](Self::judge):
///
/// ```compile_fail,E0502
/// fn swap(mut run: xigua_eval::Run) -> xigua_core::Result<xigua_eval::Findings> {
///     let scores = run.score(&Default::default())?;
///     run.learners.reverse();
///     scores.judge()
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Scores<'a> {
    pub(crate) run: &'a Run,
    pub(crate) scoring: Scoring,
    /// By learner, then by metric.
    pub(crate) table: Vec<Vec<Score>>,
}

impl Scores<'_> {
    /// One learner's score on each metric; none if the run has no such learner.
    pub fn of(&self, learner: usize) -> &[Score] {
        self.table.get(learner).map_or(&[], Vec::as_slice)
    }
}

/// Why some test rows have no score.
#[derive(Clone, Copy)]
enum Lack<'a> {
    Failed(&'a str),
    Undefined(Undefined),
    Unscorable(Undefined),
}

type Cell<'a> = Result<f64, Lack<'a>>;

impl Run {
    /// Scores the stored predictions.
    ///
    /// # Errors
    /// If a metric does not suit the task or the protocol, or a learner lacks some splits.
    pub fn score(&self, scoring: &Scoring) -> Result<Scores<'_>> {
        let scoring = scoring.clone().resolved(&self.resampling)?;
        self.learners.iter().try_for_each(|fits| self.check_complete(fits))?;
        let mut table = match self.resampling.splits().is_pooled() {
            true => self.score_pooled(&scoring),
            false => self.score_splits(&scoring, &scoring.metrics, 1),
        };
        self.pool_ratios(&scoring, &mut table);
        table.iter_mut().flatten().for_each(|score| score.mean = mean(score));
        if scoring.training_scores {
            self.score_training(&scoring, &mut table)?;
        }
        Ok(Scores { run: self, scoring, table })
    }

    fn check_complete(&self, fits: &OutOfFoldPredictions) -> Result<()> {
        fits.check_order(&self.resampling)?;
        match fits.missing(0..self.resampling.splits().len()).first() {
            None => Ok(()),
            Some(Range { start, .. }) => Err(Error::Failed(format!(
                "{:?} has no predictions for split {start}: finish the experiment first",
                fits.info.name
            ))),
        }
    }

    /// Gives the ratios their scores on whole repeats, which then decide whether they have a mean.
    fn pool_ratios(&self, scoring: &Scoring, table: &mut [Vec<Score>]) {
        let splits = self.resampling.splits();
        let ratios: Vec<Metric> = scoring
            .metrics
            .iter()
            .copied()
            .filter(|&metric| scoring.pools(metric, &self.resampling))
            .collect();
        if ratios.is_empty() {
            return;
        }
        for (scores, pooled) in
            table.iter_mut().zip(self.score_splits(scoring, &ratios, splits.folds()))
        {
            let of_ratios = scores
                .iter_mut()
                .zip(&scoring.metrics)
                .filter(|(_, metric)| ratios.contains(metric));
            for ((score, _), pooled) in of_ratios.zip(pooled) {
                (score.undefined, score.unscorable) = (pooled.undefined, pooled.unscorable);
                score.per_repeat = pooled.per_split;
            }
        }
    }

    /// Scores the splits, taking so many of them `together`.
    fn score_splits(
        &self,
        scoring: &Scoring,
        metrics: &[Metric],
        together: usize,
    ) -> Vec<Vec<Score>> {
        let splits = self.resampling.splits().len() / together;
        let score_split = |nth: usize| -> Vec<Cell<'_>> {
            let splits = nth * together..(nth + 1) * together;
            let rows = self.resampling.test_rows(splits.clone());
            let scorer = Scorer::new(&self.resampling, &rows, scoring.costs.as_ref());
            let mut cells = Vec::with_capacity(self.learners.len() * metrics.len());
            for learner in &self.learners {
                let joined = joined(&learner.tests[splits.clone()]);
                let outcome = joined.as_deref().map_err(|reason| *reason);
                cells.extend(
                    metrics.iter().map(|&metric| cell(&scorer, metric, &learner.info, outcome)),
                );
            }
            cells
        };
        // A ranking metric sorts, which costs as much as many passes.
        let passes = metrics.iter().map(|metric| if metric.is_ranking() { 20 } else { 1 });
        let values =
            self.resampling.rows().len() * self.resampling.splits().repeats() * self.learners.len();
        let by_split: Vec<_> = match values * passes.sum::<usize>() < PARALLEL_VALUES {
            true => (0..splits).map(score_split).collect(),
            false => (0..splits).into_par_iter().map(score_split).collect(),
        };
        let metrics = metrics.len();
        let column = |at: usize| collect(by_split.iter().map(|cells| cells[at]), together);
        let row = |learner| (0..metrics).map(|metric| column(learner * metrics + metric)).collect();
        (0..self.learners.len()).map(row).collect()
    }

    /// Leave-one-out has a score for each split only if their plain mean is the right total.
    fn score_pooled(&self, scoring: &Scoring) -> Vec<Vec<Score>> {
        let splits = self.resampling.splits().len();
        let scorer = Scorer::new(
            &self.resampling,
            &self.resampling.test_rows(0..splits),
            scoring.costs.as_ref(),
        );
        let one_row_each = scorer.weights.is_none() && scorer.truth.len() == splits;
        let row = |fits: &OutOfFoldPredictions| {
            let pooled = fits.pooled();
            let outcome = pooled.as_deref().map_err(|reason| *reason);
            let score = |&metric: &Metric| match outcome {
                Ok(predictions)
                    if one_row_each && metric.is_mean_over_rows() && suits(metric, &fits.info) =>
                {
                    collect(
                        scorer.score_rows(metric, predictions).map(|s| s.map_err(Lack::Undefined)),
                        1,
                    )
                }
                _ => Score {
                    pooled: true,
                    ..collect([cell(&scorer, metric, &fits.info, outcome)].into_iter(), 1)
                },
            };
            scoring.metrics.iter().map(score).collect()
        };
        self.learners.iter().map(row).collect()
    }

    fn score_training(&self, scoring: &Scoring, table: &mut [Vec<Score>]) -> Result<()> {
        let scorer = |split: usize| {
            let (train, _) =
                self.resampling.splits().get(split).views(&self.resampling.rows().view())?;
            Ok((split, Scorer::of_view(&train, scoring.costs.as_ref())))
        };
        let scorers: Vec<_> =
            self.resampling.training_splits().into_iter().map(scorer).collect::<Result<_>>()?;
        for (fits, scores) in self.learners.iter().zip(table) {
            if fits.failure().is_some() {
                continue;
            }
            for (&metric, score) in scoring.metrics.iter().zip(scores) {
                let one = |(split, scorer): &(usize, Scorer<'_>)| {
                    scorer.score(metric, fits.training.get(split)?).ok()
                };
                let values: Option<Vec<f64>> = scorers.par_iter().map(one).collect();
                score.training = values.and_then(|values| average(values.into_iter()));
            }
        }
        Ok(())
    }
}

fn suits(metric: Metric, learner: &LearnerInfo) -> bool {
    learner.has_probabilities() || !metric.needs_probabilities()
}

fn cell<'a>(
    scorer: &Scorer<'_>,
    metric: Metric,
    learner: &LearnerInfo,
    outcome: Result<&Predictions, &'a str>,
) -> Cell<'a> {
    if !suits(metric, learner) {
        return Err(Lack::Undefined(Undefined::NotProbabilities));
    }
    scorer.score(metric, outcome.map_err(Lack::Failed)?).map_err(|reason| {
        scorer.unscorable(metric).map_or(Lack::Undefined(reason), Lack::Unscorable)
    })
}

/// From `cells` that each stand for so many splits `together`.
fn collect<'a>(cells: impl Iterator<Item = Cell<'a>>, together: usize) -> Score {
    let (mut undefined, mut unscorable) = (None, None);
    let value = |(split, cell): (usize, Cell<'_>)| {
        let (missing, reason) = match cell {
            Ok(value) => return Some(value),
            Err(Lack::Failed(reason)) => (&mut undefined, format!("the fit failed: {reason}")),
            Err(Lack::Undefined(reason)) => (&mut undefined, reason.to_string()),
            Err(Lack::Unscorable(reason)) => (&mut unscorable, reason.to_string()),
        };
        MissingSplits::widen(missing, split * together..(split + 1) * together, &reason);
        None
    };
    let per_split = cells.enumerate().map(value).collect();
    Score { per_split, undefined, unscorable, ..Score::default() }
}

fn mean(score: &Score) -> Option<f64> {
    let values = if score.per_repeat.is_empty() { &score.per_split } else { &score.per_repeat };
    score.undefined.is_none().then(|| average(values.iter().flatten().copied()))?
}

fn average(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    Some(sum / count as f64).filter(|mean| mean.is_finite())
}
