//! Rates over many trials, and their line in the table.

use std::fmt;

use xigua_metrics::Metric;

use super::Scenario;
use super::trial::{Claim, Trial};

/// The most false alarms, and the least coverage and share of the corrected t test's power, that
/// the verdict aims for.
const MOST_FALSE_ALARMS: f64 = 0.05;
const LEAST_COVERAGE: f64 = 0.93;
const LEAST_ROUGH_COVERAGE: f64 = 0.8;
const LEAST_POWER: f64 = 0.9;
/// The share of that power which the README promises, where the aim is out of reach.
const PROMISED_POWER: f64 = 0.75;
/// Intervals that claim 95%, or rough ones, are left out if they are no more than this share of all.
const FEW: f64 = 0.1;

/// The head of the Markdown table whose lines are [`Tally`]s.
pub(super) const HEADING: &str = "\
| Scenario | Metric | Trials | ± | False alarms (t) | Power (t) | Score | Gap | Winner | Rough | Best mean | Expected |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

/// How often something happened.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rate {
    /// The share of the trials.
    pub(super) share: f64,
    trials: usize,
}

impl Rate {
    fn of(events: impl Iterator<Item = bool>) -> Self {
        let (count, trials) =
            events.fold((0, 0), |sums, event| (sums.0 + usize::from(event), sums.1 + 1));
        Self { share: count as f64 / trials as f64, trials }
    }

    fn shortfall(self, aim: f64) -> f64 {
        aim - self.error(aim) - self.share
    }

    /// Two standard errors of a share whose true value is `aim`.
    fn error(self, aim: f64) -> f64 {
        2.0 * (aim * (1.0 - aim) / self.trials as f64).sqrt()
    }
}

/// How often one kind of interval held the truth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    /// The rate among those that claim 95%.
    pub(super) claimed: Rate,
    /// The rate among those that are labelled rough.
    pub(super) rough: Rate,
}

impl Coverage {
    fn of(claims: impl Iterator<Item = (Claim, f64)> + Clone) -> Self {
        let holds = |(claim, truth): (Claim, f64)| {
            claim.interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
        };
        let among =
            |rough| Rate::of(claims.clone().filter(|(claim, _)| claim.rough == rough).map(holds));
        Self { claimed: among(false), rough: among(true) }
    }

    pub(super) fn rough_share(self) -> f64 {
        self.rough.trials as f64 / (self.rough.trials + self.claimed.trials) as f64
    }

    /// The two rates, unless few intervals are of that kind, each with its aim.
    fn rates(self) -> [Option<(Rate, f64)>; 2] {
        [
            (self.rough_share() < 1.0 - FEW).then_some((self.claimed, LEAST_COVERAGE)),
            (self.rough_share() > FEW).then_some((self.rough, LEAST_ROUGH_COVERAGE)),
        ]
    }

    /// By how much more than simulation error the worse rate is under its aim.
    fn shortfall(self) -> f64 {
        self.rates()
            .into_iter()
            .flatten()
            .map(|(rate, aim)| rate.shortfall(aim))
            .fold(f64::MIN, f64::max)
    }

    pub(super) fn misses(self) -> bool {
        self.shortfall() > 0.0
    }
}

/// What the trials of one scenario showed on one metric.
#[derive(Clone, Debug)]
pub(super) struct Tally {
    name: String,
    metric: Metric,
    /// How often any two equal learners were told apart.
    pub(super) false_alarms: Rate,
    /// How often the better learner, if there is one, was shown to beat an equal one.
    pub(super) power: Option<Rate>,
    /// Those two rates for the corrected t test alone.
    pub(super) corrected: Option<[Rate; 2]>,
    /// The coverage of a score, a gap and the winner's expected score: of each, the lower of that
    /// among equals and that with the better learner.
    pub(super) coverage: [Coverage; 3],
    /// How much too good the best mean among equals is, on average.
    pub(super) bias_of_best: f64,
    /// How much too good the winner's expected score is.
    pub(super) bias_of_expected: f64,
}

impl Tally {
    pub(super) fn new(scenario: &Scenario, metric: Metric, trials: &[&Trial]) -> Self {
        let trials = || trials.iter().copied();
        let [equal, better] = [0, 1].map(|at| mean(trials().filter_map(|trial| trial.truth[at])));
        let lower = |claims: &dyn Fn(&Trial) -> [(Claim, f64); 2]| {
            let [a, b] = [0, 1].map(|at| Coverage::of(trials().map(|trial| claims(trial)[at])));
            if a.shortfall() >= b.shortfall() { a } else { b }
        };
        let of_winner = |trial: &Trial| if trial.unequal.last_is_winner { better } else { equal };
        let bias = |score: fn(&Trial) -> f64| {
            metric.direction().sign() * (mean(trials().map(score)) - equal)
        };
        let corrected: Option<Vec<_>> =
            trials().map(|trial| trial.equal.corrected.zip(trial.unequal.corrected)).collect();
        Self {
            name: scenario.name(),
            metric,
            false_alarms: Rate::of(trials().map(|trial| trial.equal.calls.any)),
            power: (scenario.has_better())
                .then(|| Rate::of(trials().map(|trial| trial.unequal.calls.last_wins))),
            corrected: corrected.map(|calls| {
                let false_alarms = Rate::of(calls.iter().map(|(equal, _)| equal.any));
                [false_alarms, Rate::of(calls.iter().map(|(_, unequal)| unequal.last_wins))]
            }),
            coverage: [
                lower(&|trial| [(trial.equal.score, equal), (trial.unequal.score, better)]),
                lower(&|trial| [(trial.equal.gap, 0.0), (trial.unequal.gap, better - equal)]),
                lower(&|trial| {
                    [
                        (trial.equal.winner, trial.equal.shipped.unwrap_or(equal)),
                        (trial.unequal.winner, trial.unequal.shipped.unwrap_or(of_winner(trial))),
                    ]
                }),
            ],
            bias_of_best: bias(|trial| trial.equal.best_mean),
            bias_of_expected: bias(|trial| trial.equal.expected),
        }
    }

    /// Whether false alarms are over 5% by more than simulation error.
    pub(super) fn misses_level(&self) -> bool {
        self.false_alarms.share > MOST_FALSE_ALARMS + self.false_alarms.error(MOST_FALSE_ALARMS)
    }

    /// Whether the corrected t test keeps its level and has more power than that, and the
    /// verdict has under this `share` of its power.
    fn has_less_power_than(&self, share: f64) -> bool {
        self.power.zip(self.corrected).is_some_and(|(ours, [false_alarms, power])| {
            let competes =
                false_alarms.share <= MOST_FALSE_ALARMS && power.share > MOST_FALSE_ALARMS;
            competes && ours.share < share * power.share
        })
    }

    /// Whether `--check` fails on it.
    pub(super) fn breaks_a_promise(&self) -> bool {
        self.misses_level()
            || self.coverage.iter().any(|coverage| coverage.misses())
            || self.has_less_power_than(PROMISED_POWER)
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// A line of the table. A miss is bold, and the coverage of rough intervals is in brackets.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f64, digits: usize, misses: bool| {
            let mark = if misses { "**" } else { "" };
            format!("{mark}{:.digits$}{mark}", 100.0 * share)
        };
        let beside = |at: usize, digits| {
            let text = |rates: [Rate; 2]| format!(" ({})", percent(rates[at].share, digits, false));
            self.corrected.map(text).unwrap_or_default()
        };
        let [score, gap, winner] = self.coverage.map(|coverage| {
            let text = |(rate, aim): (Rate, f64)| percent(rate.share, 0, rate.shortfall(aim) > 0.0);
            let [claimed, rough] = coverage.rates().map(|rate| rate.map(text));
            claimed
                .into_iter()
                .chain(rough.map(|rate| format!("[{rate}]")))
                .collect::<Vec<_>>()
                .join(" ")
        });
        let power = |rate: Rate| {
            percent(rate.share, 0, self.has_less_power_than(LEAST_POWER)) + &beside(1, 0)
        };
        let cells = [
            self.name.clone(),
            self.metric.to_string(),
            self.false_alarms.trials.to_string(),
            percent(self.false_alarms.error(MOST_FALSE_ALARMS), 1, false),
            percent(self.false_alarms.share, 1, self.misses_level()) + &beside(0, 1),
            self.power.map(power).unwrap_or_default(),
            score,
            gap,
            winner,
            percent(self.coverage[0].rough_share(), 0, false),
            format!("{:+.3}", self.bias_of_best),
            format!("{:+.3}", self.bias_of_expected),
        ];
        write!(f, "| {} |", cells.join(" | "))
    }
}
