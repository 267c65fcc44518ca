//! `xigua inspect`.

use std::path::PathBuf;

use xigua_experiment::SavedModel;
use xigua_io::Sheet;
use xigua_report::terminal;

use super::Reading;
use crate::output::{self, Outcome};

/// Show how a table is read, or what a saved model has learned
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  xigua inspect churn.csv
  xigua inspect runs/churn-3fa9c2d1/model.json --json")]
pub(crate) struct Args {
    /// A table, a model.json or a run folder
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        if SavedModel::is_meant_by(&self.file) {
            let model = SavedModel::load(self.file)?.describe();
            return output::print_either(self.json, &model, &terminal::model(&model.summary));
        }
        let report = Sheet::open(&self.file, &self.reading.options())?.report()?;
        output::print_either(self.json, &report, &terminal::message(&report))
    }
}
