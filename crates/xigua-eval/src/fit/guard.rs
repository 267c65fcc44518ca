//! Calling a learner's code, which may be a user's own, without trusting it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use xigua_core::{AnyModel, Error, Model, Predictions, Result, Rows, Task};

/// A model's predictions of `rows`, if they are valid answers to `task`.
pub(crate) fn predict(model: &AnyModel, rows: &Rows<'_>, task: &Task) -> Result<Predictions> {
    let predictions = guarded(|| model.predict(rows))?;
    predictions.check(task, rows.len())?;
    Ok(predictions)
}

/// Runs a learner's code, and turns a panic into a failed fit.
pub(crate) fn guarded<T>(learner_code: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(learner_code))
        .unwrap_or_else(|panic| Err(Error::Fit(format!("it panicked: {}", message(&*panic)))))
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let owned = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("no message")
}

/// Whether a fit failed for its settings, or for a learner that does not suit the data.
pub(crate) fn blames_learner(cause: &Error) -> bool {
    matches!(cause, Error::Setting { .. } | Error::Column { .. })
}

/// The error to stop with, if `cause` blames the learner of this `name`.
pub(super) fn refusal(name: &str, cause: &Error) -> Option<Error> {
    blames_learner(cause).then(|| Error::Learner(name.to_owned(), cause.clone().into()))
}
