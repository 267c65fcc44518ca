//! Predictions of training rows by models that did not see them.

use xigua_core::{CrossPredictions, Error, Folds, Learner, Model, Predictions, Result, Seed, View};
use xigua_split::{Splits, inner_folds};

use crate::members::in_parallel;

pub(crate) const DEFAULT_FOLDS: usize = 5;

/// Inner folds of a training set, which keep groups whole and times in order.
pub(crate) struct OutOfFold<'a> {
    train: View<'a>,
    splits: Splits,
    /// The rows that some fold tests. With times, the earliest are not among them.
    pub(crate) tested: View<'a>,
    /// Where each of those stands among the folds' test rows, one fold after another.
    order: Vec<u32>,
}

impl<'a> OutOfFold<'a> {
    /// `None` if the rows cannot be split.
    pub(crate) fn new(train: &View<'a>, folds: usize, seed: Seed) -> Result<Option<Self>> {
        let splits = match inner_folds(train, folds, seed.named("inner folds")) {
            Err(Error::Data(_)) => return Ok(None),
            other => other?,
        };
        let by_fold = (0..splits.len()).flat_map(|fold| splits.test(fold));
        let mut rows: Vec<(u32, u32)> = by_fold.zip(0..).collect();
        rows.sort_unstable();
        let (positions, order): (Vec<u32>, Vec<u32>) = rows.into_iter().unzip();
        Ok(Some(Self { train: train.clone(), splits, tested: train.select(&positions)?, order }))
    }

    /// `learner`'s predictions of the [`tested`](Self::tested) rows.
    pub(crate) fn predict(&self, learner: &impl Learner, seed: Seed) -> Result<Predictions> {
        let shortcut = self.shortcut(learner);
        let by_fold = in_parallel(self.splits.len(), |fold| {
            let split = self.splits.get(fold);
            let answer = match shortcut.as_ref().filter(|all| !all.declined.contains(&fold)) {
                Some(all) => all.predictions.take(&split.test),
                None => {
                    let (train, test) = split.views(&self.train)?;
                    learner
                        .fit(&train, seed.named("inner fits").nth(fold))?
                        .predict(&test.rows())?
                }
            };
            answer.check(self.train.task(), split.test.len())?;
            Ok(answer)
        })?;
        // A model that ignores the features differs between folds only by chance, and whatever
        // learns from these answers would magnify that.
        let is_flat =
            |answer: &Predictions| (1..answer.len()).all(|row| answer.row(row) == answer.row(0));
        if self.order.len() >= 2 * by_fold.len() && by_fold.iter().all(is_flat) {
            return Ok(by_fold[0].take(&vec![0; self.order.len()]));
        }
        Ok(Predictions::concat(&by_fold.iter().collect::<Vec<_>>()).take(&self.order))
    }

    fn shortcut(&self, learner: &impl Learner) -> Option<CrossPredictions> {
        let of_row = self.splits.partition(0)?;
        let all = learner.cross_predict(&Folds::new(self.train.clone(), &of_row).ok()?)?;
        all.predictions.check_shape(self.train.task().class_count(), of_row.len()).ok()?;
        Some(all)
    }
}
