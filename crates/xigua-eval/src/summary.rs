//! What a model has learned, as plain data for `inspect` and for reports.

use serde::Serialize;
use xigua_core::{FitNote, Schema};

use crate::findings::sentences;

/// A fitted model for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelSummary {
    /// The name of the learner that made it.
    #[serde(skip)]
    pub learner: String,
    /// That learner, as a plan writes it.
    #[serde(skip)]
    pub settings: String,
    /// What it reads and what it predicts.
    pub schema: Schema,
    /// What it says about its fit.
    #[serde(flatten, with = "sentences::notes")]
    pub notes: Vec<FitNote>,
    /// What it has learned.
    #[serde(rename = "figures")]
    pub tables: Vec<SummaryTable>,
}

/// A table of labelled numbers, such as coefficients, or rules with their rows and values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SummaryTable {
    /// How it can be drawn.
    #[serde(skip)]
    pub kind: SummaryKind,
    /// What the table shows.
    pub title: String,
    /// The heading of the labels, and then that of each column of numbers.
    pub headings: Vec<String>,
    /// Each row's label and numbers.
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

/// What a [`SummaryTable`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SummaryKind {
    /// Each feature's fraction of the importance, the largest first.
    Importance,
    /// Anything else.
    Table,
}
