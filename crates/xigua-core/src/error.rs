//! The one error type of xigua.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::sync::Arc;

/// A result whose error is usually xigua's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why some work gave no result. Every other error type of xigua converts into it with `?`.
///
/// Its message is complete, and [`source`](StdError::source) leads to the typed causes behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// One column cannot be used as it is.
    Column {
        /// The column's name.
        column: String,
        /// What is wrong, worded to follow the name.
        problem: String,
    },
    /// The data as a whole does not suit the request.
    Data(String),
    /// A setting is outside its range, or contradicts another.
    Setting {
        /// The setting's name in a plan.
        setting: String,
        /// What is wrong, worded to follow the name.
        problem: String,
    },
    /// Data and settings were acceptable, but no model came of them.
    Fit(String),
    /// A model contradicts itself or its schema, as one from a damaged file may.
    Model(String),
    /// The learner of this name has invalid settings, or does not suit the data.
    Learner(String, Box<Self>),
    /// Something went wrong with the table of this name, which is one of several.
    Table(String, Box<Self>),
    /// A table, a plan, a model or a run folder is absent, damaged or not what it should be.
    Read(Source),
    /// Something could not be stored.
    Write(Source),
    /// The input was acceptable, but no answer came of it.
    Failed(String),
    /// A [`CancellationToken`](crate::CancellationToken) stopped the work.
    Cancelled,
}

impl Error {
    /// An [`Error::Column`].
    pub fn column(column: &str, problem: impl Display) -> Self {
        Self::Column { column: column.to_owned(), problem: problem.to_string() }
    }

    /// An [`Error::Data`].
    pub fn data(problem: impl Display) -> Self {
        Self::Data(problem.to_string())
    }

    /// An [`Error::Setting`].
    pub fn setting(setting: &str, problem: impl Display) -> Self {
        Self::Setting { setting: setting.to_owned(), problem: problem.to_string() }
    }

    /// Refuses a setting's `value` unless it is `valid`, saying what it `must_be`.
    ///
    /// ```
    /// let refusal = xigua_core::Error::check_setting("l2", -1.0, false, "0 or more").unwrap_err();
    /// assert_eq!(refusal.to_string(), "setting `l2` must be 0 or more, not -1");
    /// ```
    pub fn check_setting(
        setting: &str,
        value: impl Display,
        valid: bool,
        must_be: &str,
    ) -> Result<()> {
        if valid {
            return Ok(());
        }
        Err(Self::setting(setting, format!("must be {must_be}, not {value}")))
    }

    /// Refuses a model unless it is `valid`, naming its `fault`.
    pub fn check_model(valid: bool, fault: &str) -> Result<()> {
        if valid { Ok(()) } else { Err(Self::Model(fault.to_owned())) }
    }

    /// Whether the remedy is to change the data or the settings.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Table(_, source) => source.is_bad_input(),
            _ => !matches!(self, Self::Write(_) | Self::Failed(_) | Self::Cancelled),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column { column, problem } => write!(f, "column {column:?} {problem}"),
            Self::Data(problem) | Self::Failed(problem) => f.write_str(problem),
            Self::Setting { setting, problem } => write!(f, "setting `{setting}` {problem}"),
            Self::Fit(problem) => write!(f, "the fit failed: {problem}"),
            Self::Model(fault) => write!(f, "invalid model: {fault}"),
            Self::Learner(name, source) => write!(f, "learner {name:?}: {source}"),
            Self::Table(name, source) => write!(f, "table {name:?}: {source}"),
            Self::Read(source) | Self::Write(source) => source.0.fmt(f),
            Self::Cancelled => f.write_str("the work was cancelled"),
        }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self {
            Self::Learner(_, source) | Self::Table(_, source) => Some(&**source),
            Self::Read(source) | Self::Write(source) => Some(source.get()),
            _ => None,
        }
    }
}

/// An error of another type, shared so that what holds it can be cloned. Two are equal if their
/// messages are.
#[derive(Clone, Debug)]
pub struct Source(Arc<dyn StdError + Send + Sync>);

impl Source {
    /// The error, which can be downcast to its own type.
    pub fn get(&self) -> &(dyn StdError + 'static) {
        &*self.0
    }
}

impl<E: StdError + Send + Sync + 'static> From<E> for Source {
    fn from(error: E) -> Self {
        Self(Arc::new(error))
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for Source {}
