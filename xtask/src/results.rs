//! `cargo xtask results`: measures today's code, and writes the tables of `docs/results`.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use clap::Parser;

use crate::Outcome;

/// A file, and the commands of xtask whose output it holds.
struct Page {
    name: &'static str,
    title: &'static str,
    /// The page of the manual that says how to read it.
    method: &'static str,
    commands: &'static [&'static str],
}

const PAGES: [Page; 7] = [
    Page {
        name: "error-rates",
        title: "The verdict's error rates",
        method: "statistics.md#measured-error-rates",
        commands: &["calibrate --seed 7"],
    },
    Page {
        name: "shipped-model",
        title: "The shipped model, on tables that it was not tuned on",
        method: "performance.md#the-shipped-model",
        commands: &["quality --tables held-back --entrants quick,standard,best,blend"],
    },
    Page {
        name: "large-tables",
        title: "A quick run on large tables",
        method: "performance.md#large-tables",
        commands: &["quality --tables large --entrants quick --peers catboost"],
    },
    Page {
        name: "serving",
        title: "Predicting with a blend",
        method: "performance.md#serving",
        commands: &["quality --serving --tables adult,abalone,satimage --peers autogluon"],
    },
    Page {
        name: "intervals",
        title: "The coverage of 90% intervals and sets",
        method: "performance.md#intervals",
        commands: &["quality --intervals"],
    },
    Page {
        name: "learners",
        title: "Each learner beside its peers",
        method: "performance.md#each-learner",
        commands: &[
            "peers --jobs folds,explain --tables wdbc,magic,diamonds,houses,mothers \
             --learners least-squares,logistic,tree,random-forest,gradient-boosting,adaboost \
             --peers cvmatrix,oneDAL,scikit-learn,scikit-learn-newton,LightGBM,hessboost --repeats 3",
            "peers --jobs folds --tables large,large-numbers \
             --learners least-squares,logistic,random-forest,gradient-boosting \
             --peers cvmatrix,oneDAL,LightGBM,hessboost --repeats 3",
            "peers --jobs folds --tables magic,houses,diamonds,large \
             --learners sampled-gradient-boosting --peers LightGBM,hessboost --repeats 1",
        ],
    },
    Page {
        name: "scaling",
        title: "One fit of 500,000 rows, and one of 5,000,000",
        method: "performance.md#each-learner",
        commands: &["peers --only xigua --jobs fit --tables tenth-of-tall,tall \
             --learners logistic,tree,gradient-boosting --repeats 1"],
    },
];

/// Measure today's code, and write the tables of docs/results. All of them take an hour or two
#[derive(Parser)]
#[command(name = "results", bin_name = "cargo xtask results")]
struct Args {
    /// The tables to write [default: all]
    #[arg(value_parser = PAGES.map(|page| page.name))]
    names: Vec<String>,
}

/// Runs the command. The first of `args` is its name.
pub(crate) fn run(args: &[OsString]) -> Outcome {
    let Args { names } = Args::parse_from(args);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/results");
    fs::create_dir_all(&folder)?;
    for page in
        PAGES.iter().filter(|page| names.is_empty() || names.iter().any(|name| name == page.name))
    {
        eprintln!("Measuring {}", page.name);
        fs::write(folder.join(page.name).with_extension("md"), page.measure()?)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Page {
    fn measure(&self) -> Outcome<String> {
        let Self { name, title, method, commands } = self;
        let (cores, version) = (thread::available_parallelism()?, env!("CARGO_PKG_VERSION"));
        let mut text = format!(
            "# {title}\n\n`cargo xtask results {name}` wrote this with xigua {version} on {cores} cores. \
             [How to read it](../{method}).\n"
        );
        for command in *commands {
            let mut xtask = Command::new(env::current_exe()?);
            let output = xtask.args(command.split(' ')).stderr(Stdio::inherit()).output()?;
            if !output.status.success() {
                return Err(format!("`cargo xtask {command}` failed").into());
            }
            write!(text, "\n`cargo xtask {command}`\n\n{}", String::from_utf8(output.stdout)?)?;
        }
        Ok(text)
    }
}
