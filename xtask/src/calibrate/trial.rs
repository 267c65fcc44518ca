//! One table drawn, fitted once and judged in several ways.

use std::ops::Range;

use xigua_core::{Learner, Result, Seed};
use xigua_eval::{Caveat, Findings, FitOptions, Outcome, Resampling, Run, Scoring};
use xigua_experiment::Experiment;
use xigua_metrics::Metric;
use xigua_stats::{holm, paired_corrected_t};

use super::Scenario;

/// The true score is measured on at least this many new rows in each trial.
const FEWEST_NEW_ROWS: usize = 1000;

/// What one table gave on one metric.
pub(super) struct Trial {
    /// The verdict among the equal learners.
    pub(super) equal: Verdict,
    /// The verdict with the better learner in place of one of them.
    pub(super) unequal: Verdict,
    /// The scores of an equal learner and of the better one, trained and tested on new rows.
    pub(super) truth: [Option<f64>; 2],
}

/// An interval as the findings give it.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub(super) interval: Option<[f64; 2]>,
    pub(super) rough: bool,
}

/// Whether any pair was told apart, and whether the last learner was found to beat the first.
#[derive(Clone, Copy)]
pub(super) struct Calls {
    pub(super) any: bool,
    pub(super) last_wins: bool,
}

/// The parts of some findings that are checked.
pub(super) struct Verdict {
    pub(super) calls: Calls,
    /// What the corrected t test alone says, where the splits allow it.
    pub(super) corrected: Option<Calls>,
    /// The last learner's score.
    pub(super) score: Claim,
    /// The last learner's score less the first one's.
    pub(super) gap: Claim,
    pub(super) winner: Claim,
    pub(super) last_is_winner: bool,
    pub(super) best_mean: f64,
    pub(super) expected: f64,
}

/// A trial for each of the scenario's metrics.
pub(super) fn run(scenario: &Scenario, seed: Seed) -> Result<Vec<Trial>> {
    let equals = scenario.world.equals;
    let data = scenario.world.draw(scenario.rows, &mut seed.named("table").rng())?;
    let scoring =
        |metric| Scoring { metrics: vec![metric], training_scores: false, ..Default::default() };
    let experiment = Experiment::new(&data).protocol(scenario.protocol).seed(seed);
    let experiment = experiment.scoring(scoring(scenario.metrics[0]));
    let evaluation = (0..=equals)
        .map(|at| scenario.learner(at))
        .fold(experiment, Experiment::learner)
        .prepare()?;
    let mut run = evaluation.empty_run();
    evaluation.fit(&mut run, FitOptions::default())?;

    let among = |learners: Range<usize>| Run {
        resampling: run.resampling.clone(),
        learners: run.learners[learners].to_vec(),
    };
    let (equal, unequal) = (among(0..equals), among(1..equals + 1));
    let judged = |run: &Run, metric| -> Result<Verdict> {
        Ok(Verdict::of(&run.score(&scoring(metric))?.judge()?, &run.resampling))
    };
    let truths = truths(scenario, &run.resampling, seed.named("truth"))?;
    let trial = |(&metric, truth)| {
        Ok(Trial { equal: judged(&equal, metric)?, unequal: judged(&unequal, metric)?, truth })
    };
    scenario.metrics.iter().zip(truths).map(trial).collect()
}

/// For each metric, the scores on new rows after training on as many as one split does.
fn truths(
    scenario: &Scenario,
    resampling: &Resampling,
    seed: Seed,
) -> Result<Vec<[Option<f64>; 2]>> {
    let (mut rng, companion) = (seed.rng(), resampling.companion());
    let splits = companion.as_ref().unwrap_or(resampling).splits();
    let size = splits.get(rng.below(splits.len() as u32) as usize).train.len();
    let train = scenario.world.draw(size, &mut rng)?;
    let test = scenario.world.draw(scenario.rows.max(FEWEST_NEW_ROWS), &mut rng)?;
    let predict = |at| scenario.learner(at).train(&train.view(), seed)?.predict(test.features());
    let predictions = [predict(0)?, predict(scenario.world.equals)?];
    let scores = |metric: &Metric| {
        let score = |made| metric.score(test.task(), test.target().truth(), made, None, None).ok();
        predictions.each_ref().map(score)
    };
    Ok(scenario.metrics.iter().map(scores).collect())
}

impl Verdict {
    fn of(findings: &Findings, resampling: &Resampling) -> Self {
        let (first, last) =
            (&findings.learners[0], &findings.learners[findings.learners.len() - 1]);
        let ahead = findings.comparison(&last.name, &first.name);
        let behind = findings.comparison(&first.name, &last.name);
        let claim = |interval, rough: Option<&Caveat>| Claim { interval, rough: rough.is_some() };
        let turned = behind.and_then(|pair| pair.interval).map(|[low, high]| [-high, -low]);
        let score = last.score(&findings.metrics[0]);
        let winner = &findings.winner;
        let sign = findings.metrics[0].direction().sign();
        Self {
            calls: Calls {
                any: findings.comparisons.iter().any(|pair| pair.outcome != Outcome::Undecided),
                last_wins: ahead.is_some_and(|pair| pair.outcome == Outcome::Better)
                    || behind.is_some_and(|pair| pair.outcome == Outcome::Worse),
            },
            corrected: corrected_calls(findings, resampling, [&last.name, &first.name]),
            score: claim(
                score.and_then(|score| score.interval),
                score.and_then(|score| score.rough.as_ref()),
            ),
            gap: claim(
                ahead.and_then(|pair| pair.interval).or(turned),
                ahead.or(behind).and_then(|pair| pair.rough.as_ref()),
            ),
            winner: claim(winner.interval, winner.rough.as_ref()),
            last_is_winner: winner.name == last.name,
            best_mean: winner.expected + sign * winner.optimism,
            expected: winner.expected,
        }
    }
}

fn corrected_calls(
    findings: &Findings,
    resampling: &Resampling,
    watched: [&str; 2],
) -> Option<Calls> {
    if findings.method.companion.is_some() || findings.splits.count == 1 {
        return None;
    }
    let scores = |name: &str| -> Option<Vec<f64>> {
        let score = findings.learner(name)?.score(&findings.metrics[0])?;
        Some(score.per_split.iter().flatten().copied().collect())
    };
    let ratio = resampling.splits().test_train_ratio();
    let p = |a, b| paired_corrected_t(&scores(a)?, &scores(b)?, ratio).ok()?.p();
    let pairs = &findings.comparisons;
    let raw: Vec<f64> = pairs.iter().map(|pair| p(&pair.a, &pair.b).unwrap_or(1.0)).collect();
    let told_apart = pairs.iter().zip(holm(&raw).ok()?).filter(|&(_, p)| p < 0.05);
    let told_apart: Vec<[&str; 2]> = told_apart.map(|(pair, _)| [&*pair.a, &*pair.b]).collect();
    Some(Calls { any: !told_apart.is_empty(), last_wins: told_apart.contains(&watched) })
}
