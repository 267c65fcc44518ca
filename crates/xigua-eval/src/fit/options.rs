//! Which fits to make, and whom to tell.

use xigua_core::{Predictions, Result};

use super::shard::ShardAssignment;
use crate::predictions::SplitPredictions;

/// How [`Evaluation::fit`](crate::Evaluation::fit) works. Both functions are called from any thread.
#[derive(Clone, Copy)]
pub struct FitOptions<'a> {
    /// The fits to make; by default, all.
    pub shard: ShardAssignment,
    /// Is told how far they are.
    pub progress: &'a (dyn Fn(Progress) + Sync),
    /// Takes a learner's position and its predictions, as soon as they are made.
    pub store: &'a (dyn Fn(usize, NewPredictions<'_>) -> Result<()> + Sync),
}

impl Default for FitOptions<'_> {
    fn default() -> Self {
        Self { shard: ShardAssignment::ALL, progress: &|_| {}, store: &|_, _| Ok(()) }
    }
}

/// How far the fits are, counted in splits of one learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// How many are finished.
    pub done: usize,
    /// How many there are to do, not counting any that were stored.
    pub total: usize,
}

/// Some parts of a learner's [`OutOfFoldPredictions`](crate::OutOfFoldPredictions).
#[derive(Clone, Copy, Debug, Default)]
pub struct NewPredictions<'a> {
    /// Those of test rows.
    pub tests: &'a [SplitPredictions],
    /// Those of one split's training rows.
    pub training: Option<(usize, &'a Predictions)>,
    /// Those of the companion's test rows.
    pub companion: &'a [SplitPredictions],
}

/// What [`Evaluation::fit`](crate::Evaluation::fit) did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitSummary {
    /// Whether each learner needed any fit.
    pub changed: Vec<bool>,
    /// The wall seconds of the fits on the companion splits.
    pub companion_seconds: f64,
}
