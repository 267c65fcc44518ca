//! Results as [`terminal`] text, as a [`Report`] in HTML, Markdown or LaTeX, and as [`csv`]. This
//! crate does not know how they were found.
//!
//! Names from a user's table stay text: no terminal, browser or spreadsheet obeys them.
//!
//! ```
//! use xigua_experiment::Experiment;
//! use xigua_report::terminal;
//!
//! let answer = Experiment::new(&xigua_io::bundled::watermelons()).run()?;
//! let text = terminal::answer("melons", &answer.findings).to_string();
//! assert!(text.starts_with("melons: 17 rows"));
//! # Ok::<(), xigua_core::Error>(())
//! ```

mod chart;
pub mod csv;
mod document;
mod grid;
mod headline;
mod report;
mod sections;
mod segments;
mod standings;
pub mod terminal;
mod text;
mod wording;

pub use headline::warnings;
pub use report::{Report, html};
pub use standings::{Standing, standings};
