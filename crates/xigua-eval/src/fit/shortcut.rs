//! Whole repeats of cross-validation, from learners that can predict them at once.

use std::ops::Range;

use xigua_core::{CrossPredictions, Folds, Learner, Result};

use super::fitter::Fitter;
use super::guard::guarded;
use super::options::NewPredictions;
use super::workers::run_all;
use crate::findings::notes::NoteCount;
use crate::predictions::{OutOfFoldPredictions, SplitPredictions};

/// One learner on one repeat, and the splits of it that are missing.
struct PendingRepeat {
    learner: usize,
    repeat: usize,
    missing: Vec<Range<usize>>,
}

impl Fitter<'_> {
    /// Adds what [`Learner::cross_predict`] gives. Whatever it declines or gets wrong stays
    /// missing, for a plain fit to make or to explain.
    pub(super) fn take_shortcuts(&self, fits: &mut [OutOfFoldPredictions]) -> Result<()> {
        let splits = self.resampling.splits();
        if splits.folds() <= 1 {
            return Ok(());
        }
        let missing: Vec<_> =
            (0..).zip(&*fits).map(|(learner, fits)| self.untested(learner, fits)).collect();
        let mut tasks = Vec::new();
        for repeat in 0..splits.repeats() {
            let of_repeat = repeat * splits.folds()..(repeat + 1) * splits.folds();
            for (learner, missing) in missing.iter().enumerate() {
                tasks.push(PendingRepeat { learner, repeat, missing: within(missing, &of_repeat) });
            }
        }
        tasks.retain(|task| !task.missing.is_empty());
        let made = run_all(&tasks, |task| self.take_shortcut(task))?;
        tasks.iter().zip(made).for_each(|(task, pieces)| fits[task.learner].extend(pieces));
        Ok(())
    }

    fn take_shortcut(&self, task: &PendingRepeat) -> Result<Vec<SplitPredictions>> {
        self.view.check_cancelled()?;
        let splits = self.resampling.splits();
        let Some(fold_of_row) = splits.partition(task.repeat) else { return Ok(Vec::new()) };
        let folds = Folds::new(self.view.clone(), &fold_of_row)?;
        let learner = &self.learners[task.learner].learner;
        let Ok(Some(answer)) = guarded(|| Ok(learner.cross_predict(&folds))) else {
            return Ok(Vec::new());
        };
        let pieces = self.pieces(answer, task.repeat * splits.folds(), &task.missing);
        if !pieces.is_empty() {
            self.finish(
                task.learner,
                NewPredictions { tests: &pieces, ..NewPredictions::default() },
            )?;
        }
        Ok(pieces)
    }

    /// The valid part of `answer` for the `missing` splits of a repeat that starts at `first`.
    fn pieces(
        &self,
        answer: CrossPredictions,
        first: usize,
        missing: &[Range<usize>],
    ) -> Vec<SplitPredictions> {
        let CrossPredictions { predictions, declined, mut notes } = answer;
        if predictions.values().len() != self.view.len() * predictions.width() {
            return Vec::new();
        }
        notes.sort_unstable();
        notes.dedup();
        let declined: Vec<usize> = declined.iter().map(|fold| fold.saturating_add(first)).collect();
        let mut stretches = without(missing, &declined);
        if !self.resampling.splits().is_pooled() {
            stretches = stretches.into_iter().flatten().map(|split| split..split + 1).collect();
        }
        let piece = |splits: Range<usize>| {
            let rows = self.resampling.test_rows(splits.clone());
            let tested = predictions.take(&rows);
            tested.check(self.view.task(), rows.len()).ok()?;
            let before = |split: usize| notes.partition_point(|(fold, _)| *fold < split - first);
            let of_piece = &notes[before(splits.start)..before(splits.end)];
            let notes = NoteCount::tally(of_piece.iter().map(|(_, note)| (note, 1)));
            Some(SplitPredictions { splits, outcome: Ok(tested), notes })
        };
        stretches.into_iter().filter_map(piece).collect()
    }
}

/// The parts of the ascending `stretches` that lie in `bounds`.
fn within(stretches: &[Range<usize>], bounds: &Range<usize>) -> Vec<Range<usize>> {
    let first = stretches.partition_point(|stretch| stretch.end <= bounds.start);
    let inside = stretches[first..].iter().take_while(|stretch| stretch.start < bounds.end);
    inside.map(|stretch| stretch.start.max(bounds.start)..stretch.end.min(bounds.end)).collect()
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
