//! `xigua rank`.

use std::path::PathBuf;

use xigua_io::Sheet;
use xigua_report::terminal;

use super::Reading;
use crate::output::{self, Outcome};

/// Rank learners over data sets, and test which gaps are real
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  xigua rank accuracies.csv
  xigua rank errors.csv --lower-is-better --json")]
pub(crate) struct Args {
    /// A table with a column for each learner and a row for each data set, named in the first column
    scores: PathBuf,
    /// The scores are errors or ranks
    #[arg(long)]
    lower_is_better: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let sheet = Sheet::open(&self.scores, &self.reading.options())?;
        output::notes(sheet.notes());
        let ranking = xigua_runs::read_score_table(&sheet)?.rank(self.lower_is_better)?;
        output::print_either(self.json, &ranking, &terminal::ranking(&ranking))
    }
}
