//! One table drawn, fitted once and judged in several ways.

use std::ops::Range;

use xigua_core::{Dataset, Learner, Predictions, Result, Seed};
use xigua_eval::{Caveat, Findings, FitOptions, Outcome, Resampling, Run, Scoring};
use xigua_experiment::Experiment;
use xigua_metrics::Metric;
use xigua_split::Split;
use xigua_stats::{holm, paired_corrected_t};

use super::Scenario;
use super::real::divide;
use super::wild::Wild;
use super::world::Rows;

/// The true score is measured on at least this many new rows in each trial.
const FEWEST_NEW_ROWS: usize = 1000;
const WILD: &str = "wild";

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
    /// The score of the winner's model on the rest of a real table.
    pub(super) shipped: Option<f64>,
    pub(super) last_is_winner: bool,
    pub(super) best_mean: f64,
    pub(super) expected: f64,
}

/// A trial for each of the scenario's metrics, on a sample of its real `table` if it has one.
pub(super) fn run(scenario: &Scenario, table: Option<&Dataset>, seed: Seed) -> Result<Vec<Trial>> {
    let (equals, rng) = (scenario.world.equals, &mut seed.named("table").rng());
    let (data, rest) = match table {
        Some(table) => divide(table, scenario.rows, rng).map(|(data, rest)| (data, Some(rest)))?,
        None => (scenario.world.draw(scenario.rows, rng)?, None),
    };
    let scoring =
        |metric| Scoring { metrics: vec![metric], training_scores: false, ..Default::default() };
    let experiment = Experiment::new(&data).protocol(scenario.protocol).seed(seed);
    let experiment = experiment.scoring(scoring(scenario.metrics[0]));
    let mut experiment =
        (0..=equals).map(|at| scenario.learner(at)).fold(experiment, Experiment::learner);
    if scenario.has_wild_rival {
        experiment = experiment.custom(WILD, Wild(scenario.learner(0)));
    }
    let evaluation = experiment.prepare()?;
    let mut run = evaluation.empty_run();
    evaluation.fit(&mut run, FitOptions::default())?;

    let among = |learners: Range<usize>| Run {
        resampling: run.resampling.clone(),
        learners: [&run.learners[learners], &run.learners[equals + 1..]].concat(),
    };
    let (equal, unequal) = (among(0..equals), among(1..equals + 1));
    let judged = |run: &Run, metric| -> Result<Verdict> {
        let findings = run.score(&scoring(metric))?.judge()?;
        let shipped = |rest: &Dataset| -> Result<_> {
            Ok(score(
                metric,
                rest,
                &evaluation.refit(&findings.winner.name)?.predict(rest.features())?,
                None,
            ))
        };
        let shipped = rest.as_ref().map(shipped).transpose()?.flatten();
        Ok(Verdict::of(&findings, &run.resampling, equals, shipped))
    };
    let truths = truths(scenario, table, &run.resampling, seed.named("truth"))?;
    let trial = |(&metric, truth)| {
        Ok(Trial { equal: judged(&equal, metric)?, unequal: judged(&unequal, metric)?, truth })
    };
    scenario.metrics.iter().zip(truths).map(trial).collect()
}

fn score(
    metric: Metric,
    test: &Dataset,
    made: &Predictions,
    weights: Option<&[f64]>,
) -> Option<f64> {
    metric.score(test.task(), test.target().truth(), made, weights, None).ok()
}

/// For each metric, the scores on new rows after training on as many as one split does.
fn truths(
    scenario: &Scenario,
    table: Option<&Dataset>,
    resampling: &Resampling,
    seed: Seed,
) -> Result<Vec<[Option<f64>; 2]>> {
    let (mut rng, companion, world) = (seed.rng(), resampling.companion(), scenario.world);
    let splits = companion.as_ref().unwrap_or(resampling).splits();
    let size = splits.get(rng.below(splits.len() as u32) as usize).train.len();
    let pairs = match (table, world.rows) {
        (Some(table), _) => vec![divide(table, size, &mut rng)?],
        // Each block of time has a truth of its own.
        (_, Rows::Drifting) => {
            let new = world.draw(scenario.rows, &mut rng)?;
            let divide = |split: Split| Ok((new.take(&split.train)?, new.take(&split.test)?));
            splits.iter().map(divide).collect::<Result<_>>()?
        }
        _ => vec![(
            world.draw(size, &mut rng)?,
            world.draw(scenario.rows.max(FEWEST_NEW_ROWS), &mut rng)?,
        )],
    };
    let mut scores = vec![[Vec::new(), Vec::new()]; scenario.metrics.len()];
    for (train, test) in &pairs {
        // As in an experiment, relative weights lose their scale.
        let train = xigua_audit::audit(train)?.dataset;
        let counts = test.weights().filter(|_| world.rows == Rows::Counted);
        for (side, learner) in [0, world.equals].into_iter().enumerate() {
            let made =
                scenario.learner(learner).train(&train.view(), seed)?.predict(test.features())?;
            for (&metric, scores) in scenario.metrics.iter().zip(&mut scores) {
                scores[side].extend(score(metric, test, &made, counts));
            }
        }
    }
    let mean =
        |all: Vec<f64>| (!all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64);
    Ok(scores.into_iter().map(|sides| sides.map(mean)).collect())
}

impl Verdict {
    fn of(
        findings: &Findings,
        resampling: &Resampling,
        learners: usize,
        shipped: Option<f64>,
    ) -> Self {
        let (first, last) = (&findings.learners[0], &findings.learners[learners - 1]);
        let ahead = findings.comparison(&last.name, &first.name);
        let behind = findings.comparison(&first.name, &last.name);
        let claim = |interval, rough: Option<&Caveat>| Claim { interval, rough: rough.is_some() };
        let turned = behind.and_then(|pair| pair.interval).map(|[low, high]| [-high, -low]);
        let score = last.score(&findings.metrics[0]);
        let winner = &findings.winner;
        let sign = findings.metrics[0].direction().sign();
        Self {
            calls: Calls {
                any: findings.comparisons.iter().any(|pair| {
                    pair.outcome != Outcome::Undecided && ![&*pair.a, &*pair.b].contains(&WILD)
                }),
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
            shipped,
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
    let pairs: Vec<_> =
        findings.comparisons.iter().filter(|pair| pair.a != WILD && pair.b != WILD).collect();
    let raw: Vec<f64> = pairs.iter().map(|pair| p(&pair.a, &pair.b).unwrap_or(1.0)).collect();
    let told_apart = pairs.iter().zip(holm(&raw).ok()?).filter(|&(_, p)| p < 0.05);
    let told_apart: Vec<[&str; 2]> = told_apart.map(|(pair, _)| [&*pair.a, &*pair.b]).collect();
    Some(Calls { any: !told_apart.is_empty(), last_wins: told_apart.contains(&watched) })
}
