//! What a reader could miss in the numbers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xigua_core::{FitNote, note_enum};

use super::sentences;

note_enum! {
    /// Something about an experiment as a whole.
    pub enum RunNote {
        /// The `winner` cannot be saved, so a run folder's model is of another learner, if any.
        WinnerNotSaved { winner: String, is_external: bool, saved: Option<String> } => Warning(
            "{winner} {}, so {}.",
            if *is_external { "was fitted elsewhere" } else { "is not built in" },
            saved.as_ref().map_or("there is no model.json".to_owned(), |saved| {
                format!("model.json is the best built-in learner, {saved}")
            })
        );
        /// The score on a test file of so many `rows` is outside the winner's interval.
        TestOutsideInterval { is_worse: bool, rows: usize } => Warning(
            "The test file's score is {} than the whole interval. Unless {} are too few to tell, \
             they differ from the table's, and new data may too.",
            if *is_worse { "worse" } else { "better" },
            xigua_core::text::count(*rows, "row")
        );
        /// No learner has a better mean than the baseline.
        BaselineLeads => Warning("No learner beats the baseline, which ignores the features.");
        /// No learner is shown to be better than the baseline, beyond any margin.
        BaselineUnbeaten { has_margin: bool } => Warning(
            "No learner beats the baseline, which ignores the features, by more than {}.",
            if *has_margin { "chance and the margin allow" } else { "chance explains" }
        );
        /// Intervals and tests come from these other `splits`, and perhaps the expected score too.
        Companion { splits: String, gives_expected: bool } => Info(
            "{}ntervals and verdicts come from a companion run of {splits}.",
            match gives_expected {
                true => "Leave-one-out understates a weak classifier, so the expected score, i",
                false => "I",
            }
        );
        /// This `caveat` holds for every interval and test.
        AllRough { caveat: Caveat } => Warning("Intervals and p-values are rough: {caveat}.");
        /// This `caveat` holds for some intervals.
        SomeRough { caveat: Caveat } => Info("Some intervals are marked rough because {caveat}.");
        /// So many of the `rows` are in no test set.
        UntestedRows { untested: usize, rows: usize } =>
            Info("Rows that were never tested: {untested} of {rows}.");
        /// Groups that overlap in time leave so few `training` rows.
        FewTrainingRows { training: usize, rows: usize } => Warning(
            "The last split trains on only {training} of {rows} rows, so the scores understate a \
             model of all of them. If new rows will come from the same groups, give only the time."
        );
        /// So many training sets are `lacking` this `class`, and some lack so many `others`.
        UntrainedClass { class: String, lacking: usize, splits: usize, others: usize } => Warning(
            "Class \"{class}\" has no training row in {lacking} of {splits} splits.{}",
            match others {
                0 => String::new(),
                _ => format!(" Other classes that some splits lack: {others}."),
            }
        );
        /// No predictions could have a score on this `metric`.
        Unscorable { metric: String, reason: String } =>
            Warning("No {metric} can be given: {reason}.");
        /// No predictions could have a score on this `metric` in some of the `splits`.
        UnscorableSplits { metric: String, left_out: usize, splits: usize, reason: String } => Info(
            "For every learner, {metric} leaves out {left_out} of {splits} splits, where {reason}."
        );
    }
}

note_enum! {
    /// Why an interval or a p-value is only a guide.
    pub enum Caveat {
        /// There is one split.
        OneSplit =>
            Warning("one split cannot show how much another training set would change the scores");
        /// The splits train on the future.
        TimesIgnored => Warning("the rows have times, which these splits ignore");
        /// The standard error is itself too uncertain.
        FewClusters => Warning("there are too few independent rows, or too few of some class");
        /// The mean over small test sets is not the score on new data.
        BiasedMetric => Warning("the metric is biased on test sets of this size");
        /// The loss has a heavy tail.
        HeavyTail => Warning("a few rows have far larger errors than the rest, or new ones may");
    }
}

note_enum! {
    /// Why there is no interval, or no p-value.
    pub enum Untested {
        /// Fewer than two clusters were tested.
        TooFewClusters => Warning("too few independent rows were tested");
        /// This `learner` was not scored on the splits that inference rests on.
        NoCompanionScore { learner: String } =>
            Warning("{learner} has no score on the companion splits");
        /// Every row has the same loss.
        NoVariance => Info("the score does not vary between rows");
        /// The two learners score the same on every row.
        Identical => Info("their scores are identical");
        /// One scores at chance, and the other under it.
        NeitherAboveChance => Info(
            "neither is better than chance, where cross-validated scores cannot be told apart"
        );
    }
}

note_enum! {
    /// The test of each pair of learners.
    pub enum TestKind {
        /// Nadeau and Bengio's test, or one over the clusters if that is more cautious.
        CorrectedResampledT =>
            Info("the more cautious of the corrected resampled t test and a test over the rows");
        /// Nadeau and Bengio's test alone.
        CorrectedT => Info("the corrected resampled t test");
        /// On one test set, for any metric.
        PairedT => Info("a paired t test over the test rows");
        /// On one test set, for accuracy.
        #[serde(rename = "mcnemar")]
        McNemar => Info("McNemar's exact test");
        /// On one test set, for AUC.
        #[serde(rename = "delong")]
        DeLong => Info("DeLong's test");
    }
}

/// Something that models said about their fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteCount {
    /// What they said.
    #[serde(flatten, with = "sentences::text")]
    pub note: FitNote,
    /// On how many splits.
    pub splits: usize,
}

impl NoteCount {
    /// Adds up the counts of equal notes, and puts the commonest first.
    pub(crate) fn tally<'a>(notes: impl Iterator<Item = (&'a FitNote, usize)>) -> Vec<Self> {
        let mut counts = BTreeMap::<&FitNote, usize>::new();
        notes.for_each(|(note, splits)| *counts.entry(note).or_default() += splits);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, splits)| std::cmp::Reverse(splits));
        counts.into_iter().map(|(note, splits)| Self { note: note.clone(), splits }).collect()
    }
}
