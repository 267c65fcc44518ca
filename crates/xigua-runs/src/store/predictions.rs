//! A learner's predictions, as they are stored.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xigua_core::{Predictions, Result};
use xigua_eval::{NewPredictions, NoteCount, OutOfFoldPredictions, Resampling, SplitPredictions};

use super::formats;

/// All of a learner's [`OutOfFoldPredictions`], or some.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored<'a> {
    tests: Vec<StoredSplit<'a>>,
    training: Vec<(usize, StoredValues<'a>)>,
    companion: Vec<StoredSplit<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredSplit<'a> {
    splits: Range<usize>,
    outcome: Result<StoredValues<'a>, String>,
    /// Each in JSON, which unlike postcard lets notes gain variants, with its count of splits.
    notes: Vec<(String, usize)>,
}

#[derive(Serialize, Deserialize)]
struct StoredValues<'a> {
    values: Cow<'a, [f64]>,
    decisions: Option<Cow<'a, [u32]>>,
}

impl<'a> From<&'a Predictions> for StoredValues<'a> {
    fn from(made: &'a Predictions) -> Self {
        Self { values: made.values().into(), decisions: made.decisions().map(Cow::Borrowed) }
    }
}

impl<'a> From<&'a SplitPredictions> for StoredSplit<'a> {
    fn from(SplitPredictions { splits, outcome, notes }: &'a SplitPredictions) -> Self {
        let outcome = outcome.as_ref().map(Into::into).map_err(String::clone);
        let note = |count: &NoteCount| {
            (serde_json::to_string(&count.note).unwrap_or_default(), count.splits)
        };
        Self { splits: splits.clone(), outcome, notes: notes.iter().map(note).collect() }
    }
}

impl<'a> From<NewPredictions<'a>> for Stored<'a> {
    fn from(NewPredictions { tests, training, companion }: NewPredictions<'a>) -> Self {
        Self {
            tests: tests.iter().map(Into::into).collect(),
            training: training.map(|(split, made)| (split, made.into())).into_iter().collect(),
            companion: companion.iter().map(Into::into).collect(),
        }
    }
}

impl<'a> From<&'a OutOfFoldPredictions> for Stored<'a> {
    fn from(learner: &'a OutOfFoldPredictions) -> Self {
        let training = learner.training.iter().map(|(&split, made)| (split, made.into())).collect();
        let pieces =
            NewPredictions { tests: &learner.tests, training: None, companion: &learner.companion };
        Self { training, ..pieces.into() }
    }
}

/// The splits that stored predictions must follow.
pub(super) struct AllSplits<'a> {
    main: &'a Resampling,
    companion: Option<Resampling>,
}

impl<'a> AllSplits<'a> {
    pub(super) fn of(resampling: &'a Resampling) -> Self {
        Self { main: resampling, companion: resampling.companion() }
    }
}

impl Stored<'_> {
    /// Adds to `learner` what it lacks of these, which are in this `format` of the store. With
    /// `None`, they are not valid and nothing is added.
    pub(super) fn add_to(
        self,
        learner: &mut OutOfFoldPredictions,
        all: &AllSplits<'_>,
        format: u32,
    ) -> Option<()> {
        let classes = all.main.task().class_count();
        let predictions = |StoredValues { values, decisions }: StoredValues<'_>| {
            Predictions::new(classes, values.into_owned()).deciding(decisions.map(Cow::into_owned))
        };
        let note = |(text, splits): (String, usize)| {
            let note = if format == 1 {
                formats::fit_note(&text)
            } else {
                serde_json::from_str(&text).ok()?
            };
            Some(NoteCount { note, splits })
        };
        let valid = |stored: Vec<StoredSplit<'_>>, resampling: &Resampling| {
            let split = |StoredSplit { splits, outcome, notes }: StoredSplit<'_>| {
                let notes = notes.into_iter().map(note).collect::<Option<_>>()?;
                Some(SplitPredictions { splits, outcome: outcome.map(predictions), notes })
            };
            let mut read = OutOfFoldPredictions::new(learner.info.clone());
            read.tests = stored.into_iter().map(split).collect::<Option<_>>()?;
            read.check(resampling).ok().map(|()| read.tests)
        };
        let tests = valid(self.tests, all.main)?;
        if let Some(resampling) = &all.companion {
            let companion = valid(self.companion, resampling)?;
            add_missing(&mut learner.companion, companion);
        }
        add_missing(&mut learner.tests, tests);
        learner
            .training
            .extend(self.training.into_iter().map(|(at, stored)| (at, predictions(stored))));
        Some(())
    }
}

fn add_missing(pieces: &mut Vec<SplitPredictions>, more: Vec<SplitPredictions>) {
    for piece in more {
        let at = pieces.partition_point(|known| known.splits.end <= piece.splits.start);
        if pieces.get(at).is_none_or(|next| piece.splits.end <= next.splits.start) {
            pieces.insert(at, piece);
        }
    }
}
