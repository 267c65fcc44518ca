//! The project's own commands. The alias `cargo xtask` builds them optimised.

mod peers;
mod quality;
mod results;

use std::ffi::OsString;
use std::process::ExitCode;

type Outcome<T = ExitCode> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask COMMAND [ARGS]

  experiment  Run `xigua experiment`; without arguments, on the bundled table
  xigua       Run any other command of xigua
  calibrate   Measure the verdict's false alarms, power and coverage by simulation
  peers       Time xigua beside other libraries, and compare their quality
  quality     Measure the shipped model beside CatBoost and AutoGluon
  results     Run those three, and write the tables of docs/results

Each takes --help.";

fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let rest = args.get(1..).unwrap_or_default();
    let outcome = match args.first().and_then(|command| command.to_str()) {
        // The jobs of `experiment --slurm` call `merge` on the program that submitted them.
        Some("experiment" | "merge") => Ok(xigua(&args)),
        Some("xigua") => Ok(xigua(rest)),
        Some("calibrate") => xtask::calibrate::run(&args),
        Some("peers") => peers::run(rest),
        Some("quality") => quality::run(rest),
        Some("results") => results::run(&args),
        // Only the scripts of `peers` and `quality` call these.
        Some("time-fit") => quality::time_fit(rest),
        Some("time-prediction") => peers::time_prediction(rest),
        Some("time-k-means") => peers::time_k_means(rest),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn xigua(args: &[OsString]) -> ExitCode {
    xigua_cli::run([OsString::from("xigua")].iter().chain(args))
}
