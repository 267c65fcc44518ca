//! The choices of statistical method.

use serde::{Deserialize, Serialize};

/// How two learners are tested against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairTest {
    /// Over the splits and over the rows, of which the more cautious counts.
    #[default]
    Cautious,
    /// By Nadeau and Bengio's corrected resampled t test alone, which also gives the intervals. It
    /// tells equal learners apart too often where they fit noise.
    CorrectedT,
}

/// How p-values allow for there being several pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Adjustment {
    /// By [`step_down`](xigua_stats::step_down), in which a clear loser costs the others nothing.
    #[default]
    StepDown,
    /// By Holm's method, over all pairs.
    Holm,
}
