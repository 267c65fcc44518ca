//! `xigua experiment`.

use std::path::PathBuf;

use serde::de::{DeserializeOwned, IntoDeserializer};
use xigua_core::{Error, WeightKind};
use xigua_eval::{PairTest, Shard};
use xigua_experiment::diagnosis::{DiagnosisKind, Vary};
use xigua_experiment::{BuiltIn, Effort, Flags, Plan, Sample};
use xigua_metrics::{Costs, Metric};
use xigua_report::terminal;
use xigua_runs::{Slurm, Study};
use xigua_split::{ProtocolKind, ProtocolSettings};

use super::running::{self, Threads};
use super::{Reading, TaskArgs};
use crate::messages;
use crate::output::{self, Outcome};

/// Compare learners on a table, and save the best
#[derive(clap::Args)]
#[command(after_help = "\
Flags take the place of a plan's settings, and lists take commas.

Examples:
  xigua experiment
  xigua experiment churn.csv --target Churn
  xigua experiment visits.csv --target cured --group patient --metrics auc,f1
  xigua experiment churn.csv --target Churn --dry-run > plan.toml
  xigua experiment plan.toml --repeats 1
  xigua experiment plan.toml --slurm 100 -- --partition=short --time=30")]
pub(crate) struct Args {
    /// A table, or a plan that ends in .toml [default: a bundled example]
    #[arg(value_name = "TABLE|PLAN")]
    input: Option<PathBuf>,
    /// The run folder [default: under runs/, named for the table and its fingerprint]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Check everything and write nothing: print the full plan and its cost, or the Slurm script
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    comparison: ComparisonArgs,
    #[command(flatten)]
    diagnosis: DiagnosisArgs,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
struct DataArgs {
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    #[command(flatten)]
    task: TaskArgs,
    /// Columns to leave out
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    drop: Option<Vec<String>>,
    /// Columns to use as features although they would be left out, such as identifiers
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    keep: Option<Vec<String>>,
    /// The column whose equal values stay on one side of every split
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// What the weights mean: counts, relative or unscaled [default: told from their values]
    #[arg(long, value_name = "KIND", value_parser = as_in_a_plan::<WeightKind>)]
    weight_kind: Option<WeightKind>,
    /// The column of times, which makes forward the default protocol
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column of fold numbers that gives the splits; a row with -1 is never tested
    #[arg(long, value_name = "COLUMN")]
    fold_column: Option<String>,
    /// Score the saved learner for each value of these columns
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    by: Option<Vec<String>>,
    /// A table of other rows, on which only the saved model is scored
    #[arg(long, value_name = "TABLE")]
    test: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
struct ComparisonArgs {
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(help = format!("Names from the plan, or kinds: {}", BuiltIn::NAMES.join(", ")))]
    learners: Option<Vec<String>>,
    /// How much work the default learners get: quick, standard or best [default: standard]
    #[arg(long, value_name = "LEVEL", value_parser = as_in_a_plan::<Effort>)]
    effort: Option<Effort>,
    /// Compare on so many random rows, or all; the winner is fitted on all [default: by the effort]
    #[arg(long, value_name = "ROWS")]
    sample: Option<Sample>,
    /// Save this learner and give its expected score, whatever its rank [default: the best]
    #[arg(long, value_name = "NAME")]
    ship: Option<String>,
    /// The metrics, of which the first ranks [default first: auc, accuracy or mse]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    metrics: Option<Vec<Metric>>,
    /// k-fold, hold-out, ordered-hold-out, leave-one-out, bootstrap or forward [default: k-fold]
    #[arg(long, value_name = "KIND")]
    protocol: Option<ProtocolKind>,
    /// The number of folds [default: 10, or fewer for a rare class or a large table]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// The number of repeats [default: by the effort; with --learners 10; 100 of hold-out or bootstrap]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// The share of rows that a hold-out tests on [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    test_fraction: Option<f64>,
    /// End training this long before each forward test block, in days or the time column's units
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    gap: Option<f64>,
    /// What an error on a row of each class costs, as in bad=10,good=1, or TRUE:PREDICTED=COST
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    costs: Option<Costs>,
    /// The test of each pair: cautious, or corrected-t for that textbook test alone [default: cautious]
    #[arg(long, value_name = "TEST", value_parser = as_in_a_plan::<PairTest>)]
    pair_test: Option<PairTest>,
    /// Whether to measure the winner on later dates and new groups too [default: true]
    #[arg(long, value_name = "BOOL")]
    scenarios: Option<bool>,
    /// Call two learners equivalent if they are shown to differ by less, on the first metric
    #[arg(long, value_name = "GAP", allow_negative_numbers = true)]
    margin: Option<f64>,
    /// The seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Diagnosis, for the report and at the cost of more fits")]
struct DiagnosisArgs {
    /// all, or some of learning-curve, validation-curve, bias-variance, importance and members
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    diagnose: Option<Vec<DiagnosisKind>>,
    /// Draw a validation curve for each learner that has the setting, as in max_depth=2,4,8
    #[arg(long, value_name = "SETTING=LIST")]
    vary: Option<Vary>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Clusters")]
struct ClusterArgs {
    /// Make only share I of N of the fits, for `xigua merge` to join
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,
    /// Submit N shards and their merge to Slurm, or those that are missing
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    slurm: Option<u32>,
    /// Options for sbatch, such as --partition=short
    #[arg(last = true, value_name = "SBATCH OPTIONS", requires = "slurm")]
    sbatch: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, program: Option<PathBuf>) -> Outcome {
        let Self { input, out, threads, dry_run, cluster, data, comparison, diagnosis, reading } =
            self;
        let flags = flags(data, comparison, diagnosis, reading);
        let plan = Plan::for_input(input.as_deref())?.with_flags(flags)?;
        threads.install(|| {
            let study = Study::new(&plan, out.as_deref())?;
            match (cluster.slurm, cluster.shard) {
                (Some(shards), _) => {
                    let program = program.map_or_else(own_program, Ok)?;
                    let (shards, options) = (shards as usize, cluster.sbatch);
                    let slurm = Slurm { shards, program, threads: threads.count(), options };
                    match dry_run {
                        true => output::print(&slurm.script(&study)?),
                        false => output::print(&messages::submitted(&slurm.submit(&study)?)),
                    }
                }
                _ if dry_run => rehearse(&study, &plan),
                (None, Some(shard)) => run_shard(&study, shard),
                (None, None) => running::carry_out(study),
            }
        })
    }
}

fn as_in_a_plan<T: DeserializeOwned>(word: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(word.into_deserializer())
}

fn flags(
    data: DataArgs,
    comparison: ComparisonArgs,
    diagnosis: DiagnosisArgs,
    reading: Reading,
) -> Flags {
    let ComparisonArgs { protocol: kind, folds, repeats, test_fraction, gap, .. } = comparison;
    Flags {
        target: data.target,
        task: data.task.task,
        positive: data.task.positive,
        drop: data.drop,
        keep: data.keep,
        group: data.group,
        weight: data.weight,
        weight_kind: data.weight_kind,
        time: data.time,
        fold_column: data.fold_column,
        by: data.by,
        test: data.test,
        read: reading.options(),
        learners: comparison.learners,
        effort: comparison.effort,
        sample: comparison.sample,
        ship: comparison.ship,
        metrics: comparison.metrics,
        margin: comparison.margin,
        costs: comparison.costs,
        pair_test: comparison.pair_test,
        scenarios: comparison.scenarios,
        diagnose: diagnosis.diagnose,
        vary: diagnosis.vary,
        protocol: ProtocolSettings { kind, folds, repeats, test_fraction, shuffle: None, gap },
        seed: comparison.seed,
    }
}

fn own_program() -> Result<PathBuf, Error> {
    std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find xigua itself: {cause}")))
}

fn rehearse(study: &Study, plan: &Plan) -> Outcome {
    let mut estimates = Vec::new();
    for job in study.jobs() {
        let estimate = job.estimate()?;
        output::print(&messages::dry_run(job, &estimate))?;
        estimates.push(estimate);
    }
    if estimates.len() > 1 {
        output::print(&messages::dry_run_total(&estimates))?;
    }
    // Standard input cannot be read again.
    if plan.learners.is_empty() && plan.data.is_lasting() {
        let seconds = |effort| match effort == plan.effort {
            true => Ok(estimates.iter().map(|estimate| estimate.seconds).sum()),
            false => {
                let other = Study::new(&Plan { effort, ..plan.clone() }, None)?;
                other
                    .jobs()
                    .iter()
                    .map(|job| Ok(job.estimate()?.seconds))
                    .sum::<Result<f64, Error>>()
            }
        };
        let times = Effort::ALL.into_iter().map(|effort| Ok((effort, seconds(effort)?)));
        output::print(&messages::dry_run_efforts(&times.collect::<Result<Vec<_>, Error>>()?))?;
    }
    output::print(&format_args!("\n{}", study.plan().to_toml()?))
}

fn run_shard(study: &Study, shard: Shard) -> Outcome {
    let bar = running::Bar::new();
    study.run_shard(shard, &|progress| bar.show(progress))?;
    drop(bar);
    let folder = study.folder().path().display();
    let done =
        format_args!("Shard {shard} is stored in {folder}. `xigua merge` joins the shards.\n");
    output::print(&terminal::message(&done))
}
