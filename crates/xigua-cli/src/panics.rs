//! Keeping a panic that is turned into an error from being printed as well.
//!
//! The readers of Parquet and xlsx panic on some damaged files, and xigua catches that.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};

use xigua_core::Error;

use crate::output::Outcome;

/// Runs `command`. A panic is reported only if nothing inside catches it.
pub(crate) fn reported_last(command: impl FnOnce() -> Outcome) -> Outcome {
    let latest = Arc::new(Mutex::new(String::new()));
    let (noted, usual_hook) = (Arc::clone(&latest), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        let trace =
            Some(Backtrace::capture()).filter(|trace| trace.status() == BacktraceStatus::Captured);
        let trace = trace.map_or(String::new(), |trace| format!("\n{trace}"));
        *noted.lock().unwrap_or_else(PoisonError::into_inner) = format!("{panic}{trace}");
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(command));
    panic::set_hook(usual_hook);
    outcome.unwrap_or_else(|_| {
        let panic = latest.lock().unwrap_or_else(PoisonError::into_inner);
        Err(Error::Failed(format!("this is a fault in xigua, which {panic}")).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Failure;

    #[test]
    fn an_uncaught_panic_is_an_error_with_its_place() {
        let Err(Failure::Error(error)) = reported_last(|| panic!("rotten")) else { unreachable!() };
        let text = error.to_string();
        assert!(text.contains("panics.rs") && text.contains("rotten") && !error.is_bad_input());
    }
}
