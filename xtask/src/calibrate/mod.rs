//! `cargo xtask calibrate`: how often the verdict is wrong, on tables whose truth is known.
//!
//! A learner's true score is its expected score on new rows, over training sets of the size that
//! the splits train on. Every trial is an ordinary experiment, judged by the product's own code.

mod real;
mod scenarios;
mod tally;
mod trial;
mod wild;
mod world;

use std::error::Error;
use std::ffi::OsString;
use std::num::NonZero;
use std::process::ExitCode;

use clap::Parser;
use xigua_core::Seed;

use scenarios::{Scenario, all as scenarios};
use tally::Tally;

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Measure the verdict's false alarms, power and coverage, and print them as a Markdown table
#[derive(Parser)]
#[command(name = "calibrate", bin_name = "cargo xtask calibrate")]
struct Args {
    /// Run only the scenarios whose name contains this text; may be given several times
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// The number of tables in each scenario [default: 100 to 1,000, by its cost]
    #[arg(long, value_name = "N")]
    trials: Option<NonZero<usize>>,
    /// The seed of all tables, splits and fits
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Fail if false alarms, coverage or power miss what the manual promises
    #[arg(long)]
    check: bool,
}

/// Runs the command. The first of `args` is its name.
///
/// # Errors
/// If no scenario matches, an experiment fails, or `--check` finds a miss.
pub fn run(args: &[OsString]) -> Result<ExitCode, Box<dyn Error>> {
    let Args { only, trials, seed, check } = Args::parse_from(args);
    let mut chosen = scenarios();
    chosen.retain(|scenario| {
        only.is_empty() || only.iter().any(|text| scenario.name().contains(text))
    });
    if chosen.is_empty() {
        let names: Vec<String> = scenarios().iter().map(Scenario::name).collect();
        return Err(format!("no scenario matches; they are:\n{}", names.join("\n")).into());
    }
    println!("{}", tally::HEADING);
    let mut misses = String::new();
    for mut scenario in chosen {
        scenario.trials = trials.map_or(scenario.trials, NonZero::get);
        let tallies = scenario
            .measure(seed.into())
            .map_err(|cause| format!("{}: {cause}", scenario.name()))?;
        tallies.iter().for_each(|tally| println!("{tally}"));
        let failed = tallies.iter().filter(|tally| check && tally.breaks_a_promise());
        misses.extend(failed.map(|tally| format!("\n{tally}")));
    }
    if !misses.is_empty() {
        return Err(format!("the verdict misses its error rates:{misses}").into());
    }
    Ok(ExitCode::SUCCESS)
}

impl Scenario {
    /// Runs the trials on all cores, and tallies each metric. The result depends only on `seed`.
    fn measure(&self, seed: Seed) -> Outcome<Vec<Tally>> {
        let seed = seed.named(&self.name()).named(&self.metrics[0].to_string());
        let table = self.table.map(real::RealTable::load).transpose()?;
        let workers = std::thread::available_parallelism().map_or(1, NonZero::get);
        // An experiment occupies a whole pool, so each worker has a pool of one thread.
        let work = |worker: usize| -> Outcome<Vec<_>> {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            let numbers = self.trials * worker / workers..self.trials * (worker + 1) / workers;
            pool.install(|| {
                numbers.map(|nth| Ok(trial::run(self, table.as_ref(), seed.nth(nth))?)).collect()
            })
        };
        let trials = std::thread::scope(|scope| {
            let running: Vec<_> = (0..workers).map(|nth| scope.spawn(move || work(nth))).collect();
            let finished =
                running.into_iter().map(|worker| worker.join().map_err(|_| "a trial panicked")?);
            finished.collect::<Outcome<Vec<_>>>()
        })?;
        let tally = |(at, &metric)| {
            let of_metric: Vec<_> =
                trials.iter().flatten().map(|trial: &Vec<_>| &trial[at]).collect();
            Tally::new(self, metric, &of_metric)
        };
        Ok(self.metrics.iter().enumerate().map(tally).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scenario of this name, on its first metric, which is AUC.
    fn measured(name: &str, trials: usize) -> Tally {
        let mut scenario =
            scenarios().into_iter().find(|scenario| scenario.name() == name).unwrap();
        (scenario.trials, scenario.metrics) = (trials, &scenario.metrics[..1]);
        scenario.measure(Seed::new(1)).unwrap().remove(0)
    }

    #[test]
    fn the_level_holds_where_the_corrected_t_test_fails() {
        let tally = measured("linear, 200 rows, noise, 3 x 5 folds", 300);
        let [corrected, _] = tally.corrected.unwrap();
        assert!(!tally.misses_level() && tally.false_alarms.share < corrected.share, "{tally}");
        assert!(tally.power.unwrap().share > 0.4, "{tally}");
        assert!(
            tally.coverage.iter().all(|kind| kind.rough_share() == 0.0 && !kind.misses()),
            "{tally}"
        );
    }

    #[test]
    fn the_check_fails_on_each_kind_of_miss() {
        let sound = measured("linear, 200 rows", 40);
        assert!(!sound.breaks_a_promise(), "{sound}");
        let faults: [fn(&mut Tally); 4] = [
            |tally| tally.false_alarms.share = 0.15,
            |tally| tally.coverage[2].claimed.share = 0.8,
            |tally| tally.coverage[0].rough = tally.false_alarms,
            |tally| {
                tally.corrected.as_mut().unwrap()[0].share = 0.0;
                tally.power.as_mut().unwrap().share = 0.3;
            },
        ];
        for fault in faults {
            let mut tally = sound.clone();
            fault(&mut tally);
            assert!(tally.breaks_a_promise(), "{tally}");
        }
    }

    #[test]
    fn many_classes_are_about_equally_common_and_weights_vary() {
        let drawn = |name: &str| {
            let scenario =
                scenarios().into_iter().find(|scenario| scenario.name().contains(name)).unwrap();
            scenario.world.draw(5000, &mut Seed::new(1).rng()).unwrap()
        };
        let (labels, classes) = drawn("5 classes").view().target_labels().unwrap();
        let size = |class| labels.iter().filter(|&&label| label == class).count();
        assert!(classes == 5 && (0..5).all(|class| (850..1150).contains(&size(class))));
        assert!(drawn("weighted").weights().unwrap().iter().any(|&weight| weight > 10.0));
    }

    #[test]
    fn on_noise_a_learner_is_seldom_told_from_the_baseline() {
        let tally = measured("linear, 50 rows, noise, with the baseline", 100);
        assert!(
            !tally.misses_level() && !tally.coverage.iter().any(|kind| kind.misses()),
            "{tally}"
        );
    }

    #[test]
    fn the_best_of_twenty_useless_learners_is_expected_to_score_at_chance() {
        let tally = measured("tree, 100 rows, noise, 20 learners", 12);
        assert!(tally.bias_of_best > 0.06 && tally.bias_of_expected.abs() < 0.03, "{tally}");
    }
}
