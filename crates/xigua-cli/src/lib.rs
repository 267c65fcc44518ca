//! The `xigua` command: its arguments, progress and exit codes. The work is done by other crates.

mod commands;
mod messages;
mod output;
mod panics;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::{
    add, cluster, completions, experiment, export, inspect, merge, predict, rank, report, score,
};
use output::{Failure, Outcome};

/// Which learner should I ship, how good will it be on new data, and is its lead real?
#[derive(Parser)]
#[command(
    name = "xigua",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  xigua experiment                              compare learners on a bundled table
  xigua experiment churn.csv --target Churn     compare learners on your own
  xigua predict runs/churn-3fa9c2d1 new.csv     use the winner

The exit code is 0 on success, 2 for bad input or usage, and 1 for any other failure."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Experiment(Box<experiment::Args>),
    Predict(predict::Args),
    Inspect(inspect::Args),
    Score(score::Args),
    Report(report::Args),
    Export(export::Args),
    Add(add::Args),
    Rank(rank::Args),
    Merge(merge::Args),
    Cluster(cluster::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, program: Option<PathBuf>) -> Outcome {
        match self {
            Self::Experiment(args) => args.run(program),
            Self::Predict(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Score(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Add(args) => args.run(),
            Self::Rank(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Cluster(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// Runs a command line, whose first item is the program's name.
///
/// ```
/// use std::process::ExitCode;
///
/// assert_eq!(xigua_cli::run(["xigua", "--version"]), ExitCode::SUCCESS);
/// assert_eq!(xigua_cli::run(["xigua", "inspect", "no-such-file.csv"]), ExitCode::from(2));
/// ```
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_as(None, args.into_iter().map(Into::into).collect()).into()
}

/// As [`run`], for a host such as an interpreter, and gives the exit code as a number. Slurm's jobs
/// start the `program`, which by default is this process's own.
///
/// ```
/// assert_eq!(xigua_cli::run_as(Some("/opt/xigua".into()), vec!["xigua".into(), "cook".into()]), 2);
/// ```
pub fn run_as(program: Option<PathBuf>, args: Vec<OsString>) -> u8 {
    let cli = Cli::try_parse_from(args).map_err(Failure::Usage);
    let outcome = cli.and_then(|cli| panics::reported_last(|| cli.command.run(program)));
    outcome.map_or_else(Failure::report, |()| 0)
}
