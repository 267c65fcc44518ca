//! The record of an experiment: every prediction, and all that scoring them needs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use xigua_core::{Error, FitNote, Member, Predictions, Result};

use crate::findings::notes::NoteCount;
use crate::findings::scores::MissingSplits;
use crate::learner::{LearnerInfo, Settings};
use crate::resampling::Resampling;

/// What the fits left behind. It holds no feature and no model, and can be
/// [scored](Self::score) and judged any number of times.
#[derive(Clone, Debug)]
pub struct Run {
    /// The rows and their splits.
    pub resampling: Resampling,
    /// Each learner's predictions, in the order given.
    pub learners: Vec<OutOfFoldPredictions>,
}

impl Run {
    /// The predictions of the learner called `name`.
    pub fn learner(&self, name: &str) -> Option<&OutOfFoldPredictions> {
        self.learners.iter().find(|learner| learner.info.name == name)
    }

    /// A sentence for each learner that failed on some split.
    pub fn failures(&self) -> Vec<String> {
        let failure =
            |fits: &OutOfFoldPredictions| Some(fits.failure()?.as_failure_of(&fits.info.name));
        self.learners.iter().filter_map(failure).collect()
    }
}

/// One learner's predictions.
#[derive(Clone, Debug)]
#[doc(alias = "cross_val_predict")]
pub struct OutOfFoldPredictions {
    /// The learner.
    pub info: LearnerInfo,
    /// Its predictions of test rows, in order of split and without overlap.
    pub tests: Vec<SplitPredictions>,
    /// Its predictions of the training rows of a few splits, by split.
    pub training: BTreeMap<usize, Predictions>,
    /// Its predictions of the [companion](Resampling::companion)'s test rows, if it has any.
    pub companion: Vec<SplitPredictions>,
}

/// The outcome of one split or, under leave-one-out, of several consecutive ones.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitPredictions {
    /// The splits.
    pub splits: Range<usize>,
    /// The predictions of their [test rows](Resampling::test_rows), or why there are none.
    pub outcome: Result<Predictions, String>,
    /// What their models said.
    pub notes: Vec<NoteCount>,
}

/// What tuning chose in one fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The names of the members that lead to the tuned learner; none if it is the learner itself.
    pub members: Vec<String>,
    /// The label of the chosen candidate.
    pub label: String,
}

impl Choice {
    /// The choice in a `note` of this `learner`. The many fits of one base learner make no one choice.
    fn of(note: &FitNote, learner: Option<&LearnerInfo>) -> Option<Self> {
        let (member, note) = match note {
            FitNote::Tuned { label } => {
                return Some(Self { members: Vec::new(), label: label.clone() });
            }
            FitNote::InMember { member: member @ (Member::Number(_) | Member::Combiner), note } => {
                (member, note)
            }
            _ => return None,
        };
        let members =
            learner.and_then(LearnerInfo::settings).map(Settings::members).unwrap_or_default();
        let info = (1..).zip(&members).find(|&(number, _)| *member == Member::Number(number));
        let mut choice = Self::of(note, info.map(|(_, info)| info))?;
        choice
            .members
            .insert(0, info.map_or_else(|| member.to_string(), |(_, info)| info.name.clone()));
        Some(choice)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)?;
        self.members.iter().rev().try_for_each(|member| write!(f, " in {member}"))
    }
}

impl OutOfFoldPredictions {
    /// A learner that has not been fitted yet.
    pub fn new(info: LearnerInfo) -> Self {
        let (tests, training, companion) = Default::default();
        Self { info, tests, training, companion }
    }

    /// Its predictions on the companion splits, as if those were its own.
    pub(crate) fn on_companion(&self) -> Self {
        Self { tests: self.companion.clone(), ..Self::new(self.info.clone()) }
    }

    /// The stretches of `splits` that have no outcome yet.
    pub fn missing(&self, splits: Range<usize>) -> Vec<Range<usize>> {
        gaps(&self.tests, splits)
    }

    /// The number of `resampling`'s splits that have no outcome yet.
    pub fn lacking(&self, resampling: &Resampling) -> usize {
        count_splits(&self.missing(0..resampling.splits().len()))
    }

    /// Adds outcomes for splits that are [`missing`](Self::missing).
    pub fn extend(&mut self, pieces: impl IntoIterator<Item = SplitPredictions>) {
        self.tests.extend(pieces);
        self.tests.sort_by_key(|piece| piece.splits.start);
    }

    /// The splits on which the fit failed, if any.
    pub fn failure(&self) -> Option<MissingSplits> {
        let mut failure = None;
        for piece in &self.tests {
            if let Err(reason) = &piece.outcome {
                MissingSplits::widen(&mut failure, piece.splits.clone(), reason);
            }
        }
        failure
    }

    /// What the models said beside their [choices](Self::choices), the commonest first.
    pub fn notes(&self) -> Vec<NoteCount> {
        let all = self.tests.iter().flat_map(|piece| &piece.notes);
        let others = all.filter(|count| Choice::of(&count.note, None).is_none());
        NoteCount::tally(others.map(|count| (&count.note, count.splits)))
    }

    /// What tuning chose on each split, in the learner and in its members; nothing if none is tuned.
    pub fn choices(&self) -> Vec<Vec<Choice>> {
        let mut choices = Vec::new();
        for piece in &self.tests {
            let notes = piece.notes.iter();
            let made: Vec<_> =
                notes.filter_map(|count| Choice::of(&count.note, Some(&self.info))).collect();
            if !made.is_empty() {
                choices.resize(piece.splits.start, Vec::new());
                choices.resize(piece.splits.end, made);
            }
        }
        let last = self.tests.last().filter(|_| !choices.is_empty());
        choices.resize(last.map_or(0, |piece| piece.splits.end), Vec::new());
        choices
    }

    /// Checks that these are valid predictions of some of `resampling`'s splits.
    ///
    /// # Errors
    /// [`Error::Model`], naming the fault.
    pub fn check(&self, resampling: &Resampling) -> Result<(), Error> {
        self.check_order(resampling)?;
        self.tests.iter().try_for_each(|piece| match &piece.outcome {
            Ok(predictions) => predictions
                .check(resampling.task(), resampling.test_rows(piece.splits.clone()).len()),
            Err(_) => Ok(()),
        })
    }

    /// The part of [`check`](Self::check) that reads no prediction.
    pub(crate) fn check_order(&self, resampling: &Resampling) -> Result<(), Error> {
        let widest = if resampling.splits().is_pooled() { usize::MAX } else { 1 };
        let is_in_range = |SplitPredictions { splits, .. }: &SplitPredictions| {
            (1..=widest).contains(&splits.len()) && splits.end <= resampling.splits().len()
        };
        let in_order = self.tests.is_sorted_by(|a, b| a.splits.end <= b.splits.start);
        let valid = in_order && self.tests.iter().all(is_in_range);
        Error::check_model(valid, "its predictions do not follow the splits")
    }

    /// The predictions of all splits' test rows, one split after another, or the first failure.
    pub fn pooled(&self) -> Result<Cow<'_, Predictions>, &str> {
        joined(&self.tests)
    }
}

/// The predictions of these `tests`, one after another, or the first failure.
pub(crate) fn joined(tests: &[SplitPredictions]) -> Result<Cow<'_, Predictions>, &str> {
    let parts = tests.iter().map(|test| test.outcome.as_ref().map_err(String::as_str));
    match parts.collect::<Result<Vec<_>, _>>()?[..] {
        [whole] => Ok(Cow::Borrowed(whole)),
        ref parts => Ok(Cow::Owned(Predictions::concat(parts))),
    }
}

/// The stretches of `splits` that none of the ordered `pieces` covers.
pub(crate) fn gaps(pieces: &[SplitPredictions], splits: Range<usize>) -> Vec<Range<usize>> {
    let first = pieces.partition_point(|piece| piece.splits.end <= splits.start);
    let mut gaps = Vec::new();
    let mut next = splits.start;
    for piece in pieces[first..].iter().take_while(|piece| piece.splits.start < splits.end) {
        gaps.push(next..piece.splits.start);
        next = piece.splits.end;
    }
    gaps.push(next..splits.end);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}

/// The number of splits in these `stretches`.
pub(crate) fn count_splits(stretches: &[Range<usize>]) -> usize {
    stretches.iter().map(ExactSizeIterator::len).sum()
}
