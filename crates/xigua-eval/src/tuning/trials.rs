//! Scoring candidates on splits of a training set.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xigua_core::{CrossPredictions, Error, Folds, Model, Predictions, Result, Seed, View};
use xigua_metrics::{Costs, Metric};
use xigua_split::{Split, inner_folds, inner_hold_out};

use super::tunable::Tunable;
use crate::fit::guard::blames_learner;
use crate::score::scorer::Scorer;
use crate::score::scoring::Scoring;

/// The most folds. Every fold's rows are listed at once.
const MOST_FOLDS: usize = 100;
/// The most predicted values that a large family holds at once.
const MOST_VALUES: usize = 1 << 23;
/// A family of this size is never divided.
const SMALL_FAMILY: usize = 32;

/// How tuning divides a training set. Either way respects classes, groups, times and copies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Validation {
    /// Into this many [folds](xigua_split::inner_folds). The default is five.
    Folds(usize),
    /// [Once](xigua_split::inner_hold_out), with this fraction of the rows to validate on.
    HoldOut(f64),
}

impl Default for Validation {
    fn default() -> Self {
        Self::Folds(5)
    }
}

/// The splits of one training set, ready to score any candidate.
pub(super) struct Trials<'a> {
    train: &'a View<'a>,
    metric: Metric,
    /// The splits on which perfect predictions have a score.
    splits: Vec<Inner<'a>>,
    fold_of_row: Option<Vec<u32>>,
    seed: Seed,
}

struct Inner<'a> {
    fold: usize,
    split: Split,
    scorer: Scorer<'a>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        train: &'a View<'a>,
        validation: Validation,
        metric: Metric,
        costs: Option<&'a Costs>,
        seed: Seed,
    ) -> Result<Self> {
        let scoring =
            Scoring { metrics: vec![metric], costs: costs.cloned(), ..Scoring::default() };
        if let Err(Error::Setting { problem, .. }) = scoring.check(train.task()) {
            return Err(Error::setting("search.metric", problem));
        }
        let seed = seed.named("tuning");
        let (divided, fold_of_row) = match divide(train, validation, seed) {
            Err(Error::Data(_)) => (Vec::new(), None),
            divided => divided?,
        };
        let mut splits = Vec::new();
        for (fold, split) in divided.into_iter().enumerate() {
            let scorer = Scorer::of_view(&train.select(&split.test)?, costs);
            if scorer.unscorable(metric).is_none() {
                splits.push(Inner { fold, split, scorer });
            }
        }
        Ok(Self { train, metric, splits, fold_of_row, seed })
    }

    /// Each learner's mean score; `None` if it fails or has no score on some split.
    pub(super) fn mean_scores<L: Tunable>(&self, learners: &[&L]) -> Result<Vec<Option<f64>>> {
        let width = self.train.task().class_count().unwrap_or(1);
        let largest = (MOST_VALUES / (self.train.len() * width)).max(SMALL_FAMILY);
        let families = L::families(learners);
        let batches: Vec<&[usize]> =
            families.iter().flat_map(|family| family.chunks(largest)).collect();
        let score = |batch: &&[usize]| {
            self.family_means(&batch.iter().map(|&at| learners[at]).collect::<Vec<_>>())
        };
        let scored: Vec<_> = batches.par_iter().with_max_len(1).map(score).collect();
        let mut means = vec![None; learners.len()];
        for (batch, scores) in batches.iter().zip(scored) {
            batch.iter().zip(scores?).for_each(|(&at, score)| means[at] = score);
        }
        Ok(means)
    }

    fn family_means<L: Tunable>(&self, family: &[&L]) -> Result<Vec<Option<f64>>> {
        let crossed = self.cross_predict(family);
        let score = |inner: &Inner<'_>| self.family_scores(family, crossed.as_deref(), inner);
        let by_split: Vec<_> = self.splits.par_iter().map(score).collect();
        let by_split = by_split.into_iter().collect::<Result<Vec<_>>>()?;
        let mean = |member: usize| {
            let sum: f64 = by_split.iter().map(|scores| scores[member]).sum::<Option<_>>()?;
            Some(sum / by_split.len() as f64).filter(|mean| mean.is_finite())
        };
        Ok((0..family.len()).map(mean).collect())
    }

    fn cross_predict<L: Tunable>(&self, family: &[&L]) -> Option<Vec<CrossPredictions>> {
        let folds = Folds::new(self.train.clone(), self.fold_of_row.as_ref()?).ok()?;
        let is_whole = |answer: &CrossPredictions| answer.predictions.len() == self.train.len();
        L::cross_predict_family(family, &folds)
            .filter(|all| all.len() == family.len() && all.iter().all(is_whole))
    }

    /// The family's scores on one split, by the cheapest way that answers for all of it.
    fn family_scores<L: Tunable>(
        &self,
        family: &[&L],
        crossed: Option<&[CrossPredictions]>,
        Inner { fold, split, scorer }: &Inner<'_>,
    ) -> Result<Vec<Option<f64>>> {
        self.train.check_cancelled()?;
        let score = |predictions: &Predictions| scorer.score(self.metric, predictions).ok();
        let holds = |answer: &CrossPredictions| !answer.declined.contains(fold);
        if let Some(crossed) = crossed.filter(|all| all.iter().all(holds)) {
            return Ok(crossed
                .iter()
                .map(|answer| score(&answer.predictions.take(&split.test)))
                .collect());
        }
        let (train, test) = split.views(self.train)?;
        // One seed for all, so that candidates differ by their settings and not by their luck.
        let (rows, seed) = (test.rows(), self.seed.nth(*fold));
        let shared = (family.len() > 1).then(|| L::predict_family(family, &train, &rows, seed));
        if let Some(shared) = shared.flatten().filter(|all| all.len() == family.len()) {
            return Ok(shared.iter().map(score).collect());
        }
        let alone =
            |learner: &&L| match learner.fit(&train, seed).and_then(|model| model.predict(&rows)) {
                Ok(predictions) => Ok(score(&predictions)),
                Err(cause) if blames_learner(&cause) => Err(cause),
                Err(_) => Ok(None),
            };
        family.iter().map(alone).collect()
    }
}

/// The splits, and each row's fold if they are the folds of a partition.
fn divide(
    train: &View<'_>,
    validation: Validation,
    seed: Seed,
) -> Result<(Vec<Split>, Option<Vec<u32>>)> {
    match validation {
        Validation::HoldOut(fraction) => Ok((vec![inner_hold_out(train, fraction, seed)?], None)),
        Validation::Folds(folds) => {
            let (valid, range) = ((2..=MOST_FOLDS).contains(&folds), format!("2 to {MOST_FOLDS}"));
            Error::check_setting("search.folds", folds, valid, &range)?;
            let splits = inner_folds(train, folds, seed)?;
            Ok((splits.iter().collect(), splits.partition(0)))
        }
    }
}

/// The first of `scores` that is as good as any.
pub(crate) fn best(scores: &[Option<f64>], metric: Metric) -> Option<usize> {
    // Scores that differ by less than this fraction are tied, so that rounding does not choose.
    const TIE: f64 = 1e-9;
    let merits = || scores.iter().map(|score| Some((*score)? * metric.direction().sign()));
    let top = merits().flatten().reduce(f64::max)?;
    merits().position(|merit| merit.is_some_and(|merit| merit >= top - TIE * top.abs()))
}
