//! `xigua add`.

use std::path::PathBuf;

use xigua_io::Sheet;
use xigua_report::terminal;
use xigua_runs::RunFolder;

use super::{Reading, running};
use crate::messages;
use crate::output::{self, Outcome};

/// Judge a model that was fitted elsewhere on a run's splits
#[derive(clap::Args)]
#[command(after_help = "\
The file has split,row,prediction for each test line of `xigua export RUN splits`, and may have
p_<class> for each class.

Example:
  xigua add runs/churn-3fa9c2d1 --name svm --predictions svm.csv")]
pub(crate) struct Args {
    /// The run folder
    run: PathBuf,
    /// What results call the model
    #[arg(long)]
    name: String,
    /// Its predictions; - is standard input
    #[arg(long, value_name = "FILE")]
    predictions: PathBuf,
    /// Take the place of predictions that were added under this name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let folder = RunFolder::open(&self.run)?.reporting(xigua_report::html);
        let sheet = Sheet::open(&self.predictions, &self.reading.options())?;
        output::notes(sheet.notes());
        running::announce_wait(&folder);
        let findings = folder.add(&self.name, &sheet, self.replace)?;
        let answer = terminal::answer(&self.run.to_string_lossy(), &findings).to_string();
        output::print(&format_args!(
            "{answer}\n{}",
            messages::written(&folder, &["report.html", "result.json"])
        ))
    }
}
