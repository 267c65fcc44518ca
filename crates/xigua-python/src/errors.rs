//! xigua's errors and notes as Python's exceptions and warnings.

use std::error::Error as StdError;
use std::fmt::Display;
use std::{io, iter};

use pyo3::exceptions::{PyFileNotFoundError, PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use xigua_core::Error;
use xigua_core::text::with_keywords;
use xigua_io::DataNote;

pyo3::import_exception!(xigua._errors, InputError);

pub(crate) fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let mut causes = iter::successors(Some(&error as &dyn StdError), |&cause| cause.source());
    let is_absent = causes.any(|cause| {
        cause.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::NotFound)
    });
    let message = sentence(&error);
    match error {
        Error::Write(_) => PyOSError::new_err(message),
        _ if is_absent => PyFileNotFoundError::new_err(message),
        _ if error.is_bad_input() => InputError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// A message whose remedies are keyword arguments.
pub(crate) fn sentence(message: &impl Display) -> String {
    with_keywords(&message.to_string())
}

/// The sentences of the `notes` on a table. Blank cells need none where they are `expected`.
pub(crate) fn sentences(notes: &[DataNote], blanks_expected: bool) -> Vec<String> {
    let is_news = |note: &&DataNote| !(blanks_expected && matches!(note, DataNote::Blanks { .. }));
    notes.iter().filter(is_news).map(sentence).collect()
}

/// The settings that Python wrote as JSON.
pub(crate) fn keys(json: &str) -> Result<serde_json::Value, Error> {
    serde_json::from_str(json)
        .map_err(|_| Error::data("a setting is NaN or infinite: give a finite number"))
}
