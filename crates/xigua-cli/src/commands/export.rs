//! `xigua export`.

use std::path::PathBuf;

use xigua_report::csv;
use xigua_runs::RunFolder;

use crate::output::{self, Outcome};

/// Print the splits or the test predictions of a run as CSV
#[derive(clap::Args)]
#[command(after_help = "\
`split` and `row` count from 0, and `row` is the position among the file's data rows.

Examples:
  xigua export runs/churn-3fa9c2d1 splits > splits.csv
  xigua export runs/churn-3fa9c2d1 predictions | head")]
pub(crate) struct Args {
    /// The run folder
    run: PathBuf,
    /// What to print
    what: What,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    /// split,row,role
    Splits,
    /// learner,split,row,truth,prediction and a probability for each class
    Predictions,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let folder = RunFolder::open(self.run)?;
        match self.what {
            What::Splits => {
                let resampling = folder.resampling()?;
                output::stream(|out| csv::splits(out, &resampling))
            }
            What::Predictions => {
                let (run, _) = folder.run()?;
                output::notes(&run.failures());
                output::stream(|out| csv::test_predictions(out, &run))
            }
        }
    }
}
