//! Whole repeats of cross-validation, from learners that can predict them at once.

use std::ops::Range;

use xigua_core::{CrossPredictions, Folds, Learner};

use super::guard::guarded;
use super::workers::run_all;
use super::{Fitter, Fresh};
use crate::run::tally;
use crate::{Fits, Piece, Result};

/// One learner on one repeat, and the splits of it that are missing.
struct Unit {
    learner: usize,
    repeat: usize,
    missing: Vec<Range<usize>>,
}

impl Fitter<'_> {
    /// Adds what [`Learner::cross_predict`] gives. Whatever it declines or gets wrong stays
    /// missing, for a plain fit to make or to explain.
    pub(super) fn take_shortcuts(&self, fits: &mut [Fits]) -> Result<()> {
        let splits = self.design.splits();
        if splits.folds() <= 1 {
            return Ok(());
        }
        let missing = |(learner, fits): (usize, &Fits)| {
            self.orders.share.missing(self.design, learner, &fits.tests)
        };
        let missing: Vec<_> = fits.iter().enumerate().map(missing).collect();
        let mut units = Vec::new();
        for repeat in 0..splits.repeats() {
            let own = repeat * splits.folds()..(repeat + 1) * splits.folds();
            for (learner, missing) in missing.iter().enumerate() {
                units.push(Unit { learner, repeat, missing: within(missing, &own) });
            }
        }
        units.retain(|unit| !unit.missing.is_empty());
        let made = run_all(&units, |unit| self.take_shortcut(unit))?;
        units.iter().zip(made).for_each(|(unit, pieces)| fits[unit.learner].extend(pieces));
        Ok(())
    }

    fn take_shortcut(&self, unit: &Unit) -> Result<Vec<Piece>> {
        let splits = self.design.splits();
        let Some(fold_of_row) = splits.partition(unit.repeat) else { return Ok(Vec::new()) };
        let folds = Folds::new(self.view.clone(), &fold_of_row)?;
        let learner = &self.entries[unit.learner].learner;
        let Ok(Some(answer)) = guarded(|| Ok(learner.cross_predict(&folds))) else {
            return Ok(Vec::new());
        };
        let pieces = self.pieces(answer, unit.repeat * splits.folds(), &unit.missing);
        self.advance(pieces.iter().map(|piece| piece.splits.len()).sum());
        if !pieces.is_empty() {
            (self.orders.keep)(unit.learner, Fresh { tests: &pieces, ..Fresh::default() })?;
        }
        Ok(pieces)
    }

    /// The valid part of `answer` for the `missing` splits of a repeat that starts at `first`.
    fn pieces(
        &self,
        answer: CrossPredictions,
        first: usize,
        missing: &[Range<usize>],
    ) -> Vec<Piece> {
        let CrossPredictions { predictions, declined, notes } = answer;
        if predictions.values().len() != self.view.len() * predictions.width() {
            return Vec::new();
        }
        let mut notes: Vec<_> =
            notes.iter().map(|(fold, note)| (*fold, note.to_string())).collect();
        notes.sort_unstable();
        notes.dedup();
        let declined: Vec<usize> = declined.iter().map(|fold| fold.saturating_add(first)).collect();
        let mut stretches = without(missing, &declined);
        if !self.design.is_pooled() {
            stretches = stretches.into_iter().flatten().map(|split| split..split + 1).collect();
        }
        let piece = |splits: Range<usize>| {
            let rows = self.design.test_rows(splits.clone());
            let own = predictions.take(&rows);
            own.check(self.view.task(), rows.len()).ok()?;
            let before = |split: usize| notes.partition_point(|(fold, _)| *fold < split - first);
            let own_notes = &notes[before(splits.start)..before(splits.end)];
            let notes = tally(own_notes.iter().map(|(_, text)| (text.as_str(), 1)));
            Some(Piece { splits, outcome: Ok(own), notes })
        };
        stretches.into_iter().filter_map(piece).collect()
    }
}

/// The parts of the ascending `stretches` that lie in `bounds`.
fn within(stretches: &[Range<usize>], bounds: &Range<usize>) -> Vec<Range<usize>> {
    let first = stretches.partition_point(|own| own.end <= bounds.start);
    let inside = stretches[first..].iter().take_while(|own| own.start < bounds.end);
    inside.map(|own| own.start.max(bounds.start)..own.end.min(bounds.end)).collect()
}

/// What is left of `stretches` when the ascending `holes` are cut out.
fn without(stretches: &[Range<usize>], holes: &[usize]) -> Vec<Range<usize>> {
    let mut left = Vec::new();
    for stretch in stretches {
        let mut next = stretch.start;
        for &hole in holes {
            if (next..stretch.end).contains(&hole) {
                left.push(next..hole);
                next = hole + 1;
            }
        }
        left.push(next..stretch.end);
    }
    left.retain(|stretch| !stretch.is_empty());
    left
}
