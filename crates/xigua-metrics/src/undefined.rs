//! Why a score has no value.

use serde::{Deserialize, Serialize};

/// A finite value, or the reason that there is none.
pub type Score = Result<f64, Undefined>;

/// Why a score or a curve does not exist. It prints as a reason that a user can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Undefined {
    /// There are no rows, or all have weight 0.
    #[error("there are no rows to score")]
    NoRows,
    /// The score needs a row of a class, and has none.
    #[error("a class that it needs is not among the scored rows")]
    AbsentClass,
    /// The score needs rows of two classes.
    #[error("all the scored rows are of one class")]
    OneClass,
    /// Precision divides by the rows predicted to be of a class.
    #[error("a class that it needs is never predicted")]
    NeverPredicted,
    /// A correlation needs predictions that vary.
    #[error("the same class is predicted for every row")]
    ConstantPrediction,
    /// R2 divides by the variance of the true values.
    #[error("all the scored rows have the same true value")]
    ConstantTruth,
    /// A value is NaN or infinite, or the score overflows.
    #[error("a value is missing or too large")]
    NotFinite,
    /// A probability is outside 0 to 1.
    #[error("it needs probabilities, from 0 to 1")]
    NotProbabilities,
    /// The slices describe different numbers of rows.
    #[error("the true values, predictions and weights differ in length")]
    LengthMismatch,
    /// A weight is negative or not finite.
    #[error("weights must be finite numbers, 0 or more")]
    InvalidWeight,
    /// A label is not below the number of classes.
    #[error("a label is not in the class list")]
    UnknownLabel,
    /// A table with a cell for each pair of classes would be too large.
    #[error("there are too many classes to tabulate every pair")]
    TooManyClasses,
    /// Beta, or a number of bins, is not positive.
    #[error("its parameter must be a positive number")]
    InvalidParameter,
    /// A metric for numbers was given classes, or the reverse.
    #[error("it does not apply to this kind of target")]
    WrongTask,
    /// The cost metric has no costs for these classes.
    #[error("it needs `costs`, with a row and a column for each class")]
    NoCosts,
    /// A score of clusters compares distances within them to those between them.
    #[error("it needs two clusters or more, and fewer clusters than rows")]
    ClusterCount,
    /// The Davies-Bouldin index divides by the distance between centres.
    #[error("two clusters have the same centre")]
    SharedCentre,
    /// A reason that is particular to one metric, such as one of your own.
    #[error("{0}")]
    Other(#[serde(skip_deserializing)] &'static str),
}

impl From<Undefined> for xigua_core::Error {
    fn from(reason: Undefined) -> Self {
        Self::Data(format!("the score is undefined: {reason}"))
    }
}

/// `Ok` if the condition `holds`, or else the `reason`.
pub(crate) fn require(holds: bool, reason: Undefined) -> Result<(), Undefined> {
    if holds { Ok(()) } else { Err(reason) }
}

/// `part / whole`, or the `reason` that the whole is 0.
pub(crate) fn ratio(part: f64, whole: f64, reason: Undefined) -> Score {
    require(whole > 0.0, reason)?;
    finite(part / whole)
}

pub(crate) fn finite(value: f64) -> Score {
    require(value.is_finite(), Undefined::NotFinite).map(|()| value)
}
