//! Digests that tell whether stored work is still valid.

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};
use xigua_core::{Cells, Column, Field, Schema, Truth};
use xigua_eval::{Evaluation, OutOfFoldPredictions};

/// The code that makes the fits: its version, and the checksum of its source from `build.rs`.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("XIGUA_SOURCE"));
/// How a study's fingerprint starts in its file.
const STUDY: &str = "several tables ";

/// What a folder is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fingerprint {
    /// The runs of one table, with this digest.
    Run(String),
    /// The folders of several tables, with this digest of their protocol and seed.
    Study(String),
}

impl Fingerprint {
    pub(crate) fn of_run(evaluation: &Evaluation) -> Self {
        let digest = of_data(evaluation);
        let given = evaluation.resampling().splits().predefined();
        Self::Run(given.map(|splits| of_settings(&(&digest, splits))).unwrap_or(digest))
    }

    pub(crate) fn read(text: &str) -> Self {
        text.strip_prefix(STUDY)
            .map_or_else(|| Self::Run(text.into()), |digest| Self::Study(digest.into()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(digest) => f.write_str(digest),
            Self::Study(digest) => write!(f, "{STUDY}{digest}"),
        }
    }
}

/// A digest of all that a fit depends on besides its learner: every cell as it was loaded, and so
/// the file and the data settings; the protocol; and the seed.
fn of_data(evaluation: &Evaluation) -> String {
    let (data, resampling) = (evaluation.view().dataset(), evaluation.resampling());
    // A calendar column holds the times.
    let features: Vec<&Column> = data.plain_features().collect();
    let columns: Vec<String> = features.par_iter().copied().map(of_column).collect();
    let truth = match data.target().truth() {
        Truth::Numbers(values) => of_numbers(values),
        Truth::Labels(labels) => of_codes(labels),
    };
    let rows = (
        data.weights().map(of_numbers),
        data.groups().map(of_codes),
        data.times().map(of_numbers),
        of_codes(resampling.source_rows()),
    );
    // The cells tell a column's type, unit and range well enough.
    let field = |column: &&Column| Field::new(column.name(), column.kind().clone());
    let schema = Schema { features: features.iter().map(field).collect(), ..data.schema() };
    of_settings(&(schema, columns, truth, rows, resampling.splits().protocol(), resampling.seed()))
}

/// A digest of a value's JSON.
pub(crate) fn of_settings(settings: &impl Serialize) -> String {
    of_bytes(&serde_json::to_vec(settings).expect("settings have only text keys"))
}

pub(crate) fn of_predictions(learner: &OutOfFoldPredictions) -> String {
    let made = learner.tests.iter().flat_map(|test| &test.outcome);
    of_settings(
        &made
            .map(|made| (of_numbers(made.values()), made.decisions().map(of_codes)))
            .collect::<Vec<_>>(),
    )
}

pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn of_column(column: &Column) -> String {
    match column.cells() {
        Cells::Numbers(values) => of_numbers(values),
        Cells::Categories { codes, .. } => of_codes(codes),
    }
}

fn of_numbers(values: &[f64]) -> String {
    // Every NaN is the same missing cell.
    of_words(values, |value| if value.is_nan() { [0xff; 8] } else { value.to_le_bytes() })
}

fn of_codes(codes: &[u32]) -> String {
    of_words(codes, u32::to_le_bytes)
}

fn of_words<T: Copy, const N: usize>(words: &[T], bytes: impl Fn(T) -> [u8; N]) -> String {
    let mut digest = Sha256::new();
    for block in words.chunks(2048) {
        digest.update(block.iter().map(|&word| bytes(word)).collect::<Vec<_>>().as_flattened());
    }
    hex(&digest.finalize())
}
