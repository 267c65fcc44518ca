//! One fit for each learner and split.

use std::collections::BTreeMap;

use xigua_core::{AnyModel, Error, Learner, Model, Predictions, Result, View};

use super::fitter::Fitter;
use super::guard::{guarded, predict, refusal};
use super::options::NewPredictions;
use super::workers::run_all;
use crate::findings::notes::NoteCount;
use crate::learner::NamedLearner;
use crate::predictions::{OutOfFoldPredictions, SplitPredictions};

/// One learner on one split, and which rows its model is to predict.
#[derive(Clone, Copy)]
struct PendingFit {
    learner: usize,
    split: usize,
    test: bool,
    training: bool,
}

struct Made {
    test: Option<SplitPredictions>,
    training: Option<Predictions>,
}

impl Fitter<'_> {
    pub(super) fn fit_plainly(&self, fits: &mut [OutOfFoldPredictions]) -> Result<()> {
        let tasks = self.tasks(fits);
        let made = run_all(&tasks, |task| self.fit(task))?;
        let mut pieces = vec![Vec::new(); fits.len()];
        for (task, made) in tasks.iter().zip(made) {
            pieces[task.learner].extend(made.test);
            fits[task.learner].training.extend(made.training.map(|rows| (task.split, rows)));
        }
        fits.iter_mut().zip(pieces).for_each(|(fits, pieces)| fits.extend(pieces));
        Ok(())
    }

    /// The tasks that remain, split by split, so that progress is even.
    fn tasks(&self, fits: &[OutOfFoldPredictions]) -> Vec<PendingFit> {
        let mut tasks = BTreeMap::new();
        for (learner, fits) in fits.iter().enumerate() {
            let task = |split, test| PendingFit { learner, split, test, training: false };
            for split in self.untested(learner, fits).into_iter().flatten() {
                tasks.insert((split, learner), task(split, true));
            }
            for split in self.untrained(learner, fits) {
                tasks.entry((split, learner)).or_insert(task(split, false)).training = true;
            }
        }
        tasks.into_values().collect()
    }

    fn fit(&self, task: &PendingFit) -> Result<Made> {
        self.view.check_cancelled()?;
        let NamedLearner { info, learner } = &self.learners[task.learner];
        let (train, test) = self.resampling.splits().get(task.split).views(self.view)?;
        let seed = self.resampling.seed().nth(task.split).named(&info.name);
        let model = guarded(|| learner.fit(&train, seed));
        // What fails on the first split fails on all. What fails later spoils only one learner.
        if let (0, Err(cause)) = (task.split, &model)
            && let Some(error) = refusal(&info.name, cause)
        {
            return Err(error);
        }
        let training = model.as_ref().ok().filter(|_| task.training);
        let training = training.and_then(|model| predict(model, &train.rows(), train.task()).ok());
        let test = task.test.then(|| {
            let tested = guarded(|| answer(&model?, &test));
            let (outcome, notes) = match tested {
                Ok((predictions, notes)) => (Ok(predictions), notes),
                Err(Error::Fit(reason)) => (Err(reason), Vec::new()),
                Err(cause) => (Err(cause.to_string()), Vec::new()),
            };
            SplitPredictions { splits: task.split..task.split + 1, outcome, notes }
        });
        let trained = training.as_ref().map(|predictions| (task.split, predictions));
        let new = NewPredictions {
            tests: test.as_slice(),
            training: trained,
            ..NewPredictions::default()
        };
        self.finish(task.learner, new)?;
        Ok(Made { test, training })
    }
}

fn answer(model: &AnyModel, test: &View<'_>) -> Result<(Predictions, Vec<NoteCount>)> {
    let mut notes = model.notes();
    notes.sort_unstable();
    notes.dedup();
    let notes = notes.into_iter().map(|note| NoteCount { note, splits: 1 }).collect();
    Ok((predict(model, &test.rows(), test.task())?, notes))
}
