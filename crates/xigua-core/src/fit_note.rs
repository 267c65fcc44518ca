//! What models say about their fits.

use std::fmt;

use serde::{Deserialize, Serialize};

crate::note_enum! {
    /// What a user should know about one fit. A learner of your own may give any sentence, with
    /// [`From`].
    ///
    /// ```
    /// use xigua_core::{FitNote, Member};
    ///
    /// let note = FitNote::Uncalibrated.in_member(Member::Number(2));
    /// assert!(note.to_string().starts_with("In member 2: The rows allow no inner split"));
    /// ```
    pub enum FitNote {
        /// Tuning chose the candidate with this `label`.
        Tuned { label: String } => Info("Tuning chose {label}.");
        /// Some candidates had no validation score on this `metric`.
        CandidatesSkipped { metric: String } =>
            Warning("Candidates that failed or had no {metric} were passed over.");
        /// No candidate had a validation score on this `metric`.
        NoCandidateScored { metric: String } =>
            Warning("No candidate had a validation {metric}, so the first was taken.");
        /// An ensemble's `member` has this `note`.
        InMember { member: Member, note: Box<FitNote> } => Info("In {member}: {note}");
        /// The training rows lack some classes.
        AbsentClasses => Info("Some classes have no training rows, and get probability 0.");
        /// The training rows have one class or one value.
        ConstantTarget => Info("The training rows all have one target, which is always predicted.");
        /// The design matrix has only this `rank`, of the `full` one.
        RankDeficient { rank: usize, full: usize } => Info(
            "The features are linearly dependent (rank {rank} of {full}): of the coefficients \
             that fit equally well, these are the smallest."
        );
        /// The likelihood has no finite maximum.
        Separated => Warning(
            "The rows are separated: the features fit some of them perfectly, so coefficients \
             would grow without bound and their sizes mean nothing. A larger l2 helps."
        );
        /// The solver could not lower the objective.
        Stalled =>
            Warning("The fit did not converge: no step improved it further. A larger l2 helps.");
        /// The solver ran out of steps.
        StepLimit =>
            Warning("The fit did not converge within its limit of steps. A larger l2 helps.");
        /// A network's loss or weights overflowed.
        Diverged => Warning("Training diverged, and was cut short. A lower learning_rate helps.");
        /// A network never improved on its start.
        NoEpochImproved => Warning("No epoch beat a constant prediction, which is used instead.");
        /// A network ran out of epochs.
        EpochLimit => Info("The network was still improving when its epochs ran out.");
        /// Boosting stopped by its validation loss.
        StoppedEarly => Info("Boosting stopped early, as the validation loss no longer fell.");
        /// Early stopping had no validation rows.
        NoValidationRows =>
            Info("There were too few rows to hold any back, so boosting ran every round.");
        /// Every tree is one leaf.
        NoSplits => Warning(
            "No tree has a split: `min_child_weight` or `min_gain` may be too high for so few rows."
        );
        /// AdaBoost met a member without error.
        PerfectMember => Info("Boosting stopped at a member that makes no training error.");
        /// AdaBoost met a member that only guesses.
        MemberAtChance => Info("Boosting stopped at a member that is no better than chance.");
        /// AdaBoost's first member only guesses.
        FirstMemberAtChance => Warning(
            "The first member is no better than chance, so the model gives the class frequencies."
        );
        /// LPBoost ran out of rounds.
        DualityGapOpen => Warning("LPBoost stopped before the duality gap closed: raise `rounds`.");
        /// LPBoost's optimum does not separate the classes at all.
        NoPositiveMargin => Warning(
            "LPBoost found no vote with a positive soft margin: raise `nu` if it is set, or use a \
             stronger `base`."
        );
        /// A stack has no second level.
        MembersAveraged =>
            Warning("The rows are too few for a second level, so the members are averaged.");
        /// Calibration was skipped.
        Uncalibrated => Warning("The rows allow no inner split, so the model is not calibrated.");
        /// No threshold was chosen, so labels follow `by_cost` or else by probability.
        NoThreshold { by_cost: bool } => Warning(
            "The rows are too few to choose a threshold, so it predicts the {}.",
            if *by_cost { "class of least expected cost" } else { "most probable class" }
        );
    }
}

impl FitNote {
    /// Whether it says what `other` says, though perhaps with other figures.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::InMember { member, note }, Self::InMember { member: theirs, note: said }) => {
                member == theirs && note.is_like(said)
            }
            (Self::Other { .. }, _) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// This note, as said by an ensemble about its `member`.
    #[must_use]
    pub fn in_member(self, member: Member) -> Self {
        Self::InMember { member, note: self.into() }
    }
}

/// The part of an ensemble that a [`FitNote`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Member {
    /// One of a list of learners, counted from 1.
    Number(usize),
    /// The second level of a stack.
    Combiner,
    /// All the fits of one base learner.
    Every,
    /// Some of them.
    Several,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "member {number}"),
            Self::Combiner => f.write_str("the second level"),
            Self::Every => f.write_str("every member"),
            Self::Several => f.write_str("some members"),
        }
    }
}
