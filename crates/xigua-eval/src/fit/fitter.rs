//! What all fits on one set of splits share.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use xigua_core::{Result, View};

use super::options::{FitOptions, NewPredictions, Progress};
use crate::learner::NamedLearner;
use crate::predictions::OutOfFoldPredictions;
use crate::resampling::Resampling;

pub(super) struct Fitter<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) resampling: &'a Resampling,
    pub(super) learners: &'a [NamedLearner],
    /// The splits whose training rows are to be predicted, ascending.
    pub(super) training_splits: Vec<usize>,
    pub(super) options: FitOptions<'a>,
    pub(super) done: AtomicUsize,
    pub(super) total: usize,
}

impl Fitter<'_> {
    /// The splits whose test rows the learner at this position has yet to predict.
    pub(super) fn untested(
        &self,
        learner: usize,
        made: &OutOfFoldPredictions,
    ) -> Vec<Range<usize>> {
        self.options.shard.missing(self.resampling, learner, &made.tests)
    }

    /// The splits whose training rows it has yet to predict.
    pub(super) fn untrained(&self, learner: usize, made: &OutOfFoldPredictions) -> Vec<usize> {
        let wanted = if made.failure().is_some() { &[][..] } else { &self.training_splits };
        let assigned = self.options.shard.splits(self.resampling, learner);
        let is_due = |split: &usize| {
            !made.training.contains_key(split)
                && assigned.iter().any(|splits| splits.contains(split))
        };
        wanted.iter().copied().filter(is_due).collect()
    }

    /// Counts and stores a learner's `new` predictions, unless cancelling may have cut them short.
    pub(super) fn finish(&self, learner: usize, new: NewPredictions<'_>) -> Result<()> {
        self.view.check_cancelled()?;
        self.advance(new.tests.iter().map(|test| test.splits.len()).sum());
        (self.options.store)(learner, new)
    }

    pub(super) fn advance(&self, splits: usize) {
        let done = self.done.fetch_add(splits, Ordering::Relaxed) + splits;
        (self.options.progress)(Progress { done, total: self.total });
    }
}
