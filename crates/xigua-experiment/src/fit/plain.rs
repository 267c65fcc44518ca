//! One fit for each learner and split.

use std::collections::BTreeMap;

use xigua_core::{AnyModel, Learner, Model, Predictions, View};

use super::guard::{guarded, predict};
use super::workers::run_all;
use super::{Fitter, Fresh, refusal};
use crate::{Fits, Note, Piece, Result};

/// One learner on one split, and which rows its model is to predict.
#[derive(Clone, Copy)]
struct Unit {
    learner: usize,
    split: usize,
    test: bool,
    training: bool,
}

struct Made {
    test: Option<Piece>,
    training: Option<Predictions>,
}

impl Fitter<'_> {
    pub(super) fn fit_plainly(&self, fits: &mut [Fits]) -> Result<()> {
        let units = self.units(fits);
        let made = run_all(&units, |unit| self.fit(unit))?;
        let mut pieces = vec![Vec::new(); fits.len()];
        for (unit, made) in units.iter().zip(made) {
            pieces[unit.learner].extend(made.test);
            fits[unit.learner].training.extend(made.training.map(|rows| (unit.split, rows)));
        }
        fits.iter_mut().zip(pieces).for_each(|(fits, pieces)| fits.extend(pieces));
        Ok(())
    }

    /// The units that remain, split by split, so that progress is even.
    fn units(&self, fits: &[Fits]) -> Vec<Unit> {
        let mut units = BTreeMap::new();
        for (learner, fits) in fits.iter().enumerate() {
            let unit = |split, test| Unit { learner, split, test, training: false };
            for split in
                self.orders.share.missing(self.design, learner, &fits.tests).into_iter().flatten()
            {
                units.insert((split, learner), unit(split, true));
            }
            for split in self.untrained(learner, fits) {
                units.entry((split, learner)).or_insert(unit(split, false)).training = true;
            }
        }
        units.into_values().collect()
    }

    fn fit(&self, unit: &Unit) -> Result<Made> {
        let entry = &self.entries[unit.learner];
        let (train, test) = self.design.splits().get(unit.split).views(&self.view)?;
        let seed = self.design.seed().nth(unit.split).named(&entry.name);
        let model = guarded(|| entry.learner.fit(&train, seed));
        // What fails on the first split fails on all. What fails later spoils only one learner.
        if let (0, Err(cause)) = (unit.split, &model)
            && let Some(error) = refusal(entry, cause)
        {
            return Err(error);
        }
        let training = model.as_ref().ok().filter(|_| unit.training);
        let training = training.and_then(|model| predict(model, &train.rows(), train.task()).ok());
        let test = unit.test.then(|| {
            let tested = guarded(|| answer(&model?, &test));
            self.advance(1);
            let (outcome, notes) = match tested {
                Ok((predictions, notes)) => (Ok(predictions), notes),
                Err(xigua_core::Error::Fit(reason)) => (Err(reason), Vec::new()),
                Err(cause) => (Err(cause.to_string()), Vec::new()),
            };
            Piece { splits: unit.split..unit.split + 1, outcome, notes }
        });
        let trained = training.as_ref().map(|own| (unit.split, own));
        let fresh = Fresh { tests: test.as_slice(), training: trained, ..Fresh::default() };
        (self.orders.keep)(unit.learner, fresh)?;
        Ok(Made { test, training })
    }
}

fn answer(model: &AnyModel, test: &View<'_>) -> xigua_core::Result<(Predictions, Vec<Note>)> {
    let mut notes = model.notes();
    notes.sort_unstable();
    notes.dedup();
    let notes = notes.into_iter().map(|note| Note { text: note.to_string(), splits: 1 }).collect();
    Ok((predict(model, &test.rows(), test.task())?, notes))
}
