//! `xigua._native`, the module behind xigua's Python package. It converts values and hands the work
//! to the other crates. `python/xigua/_native.pyi` describes it for Python.

#![cfg(feature = "module")]

mod errors;
mod fit;
mod job;
mod model;
mod outcome;
mod row;
mod source;
mod threads;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{fit::fit, job::Job, model::Model, outcome::Outcome};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The keys of a plan's `[data.read]`.
    #[pyfunction]
    fn reading_keys() -> Vec<String> {
        // These two are written only if they are set.
        let (escape, percent) = (Some(xigua_io::Escape::Double), Some(xigua_io::Percent::Points));
        let all =
            serde_json::json!(xigua_io::ReadOptions { escape, percent, ..Default::default() });
        all.as_object().into_iter().flat_map(|options| options.keys().cloned()).collect()
    }

    /// Runs the `xigua` command, and gives its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, program: Option<PathBuf>, args: Vec<OsString>) -> u8 {
        py.detach(|| xigua_cli::run_as(program, args))
    }
}
