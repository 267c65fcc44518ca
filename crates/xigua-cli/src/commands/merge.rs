//! `xigua merge`.

use std::path::PathBuf;

use xigua_runs::Study;

use super::running::{self, Threads};
use crate::output::Outcome;

/// Join the shards of `experiment --shard`, and finish the run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  xigua merge part1 part2 part3 --out whole
  xigua merge shared --out shared")]
pub(crate) struct Args {
    /// The folders that the shards wrote
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The folder of the finished run, which may be one of them
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        self.threads.install(|| running::carry_out(Study::merge(&self.runs, &self.out)?))
    }
}
