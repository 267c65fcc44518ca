use xigua_core::{Column, Dataset, Seed, Table, Truth};
use xigua_eval::{Caveat, RunNote, Untested};
use xigua_experiment::{Answer, Experiment, Findings, Lead, LearnerSpec, Outcome, Scoring};
use xigua_metrics::Metric;
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_split::Protocol;
use xigua_stats::{delong, mcnemar, wilson_interval};

use crate::{assert_close, classes, guess, in_order, noisy_line, numbers};

/// Five folds of one row, on which each learner's absolute error is as listed.
fn with_errors(learners: &[(&str, [f64; 5])]) -> Findings {
    let mut experiment = Experiment::new(&numbers(&[0.0; 5])).metrics([Metric::Mae]);
    for &(name, errors) in learners {
        let error = guess(move |train, _| {
            Ok(errors[(0..5).find(|row| !train.ids().contains(row)).unwrap_or(0) as usize])
        });
        experiment = experiment.custom(name, error);
    }
    experiment.protocol(in_order(5)).run().unwrap().findings
}

const RISING: [f64; 5] = [0.01, 0.02, 0.03, 0.04, 0.05];

#[test]
fn a_pair_is_never_judged_more_boldly_than_by_the_corrected_t_test() {
    let findings = with_errors(&[("rising", RISING), ("exact", [0.0; 5])]);
    let pair = findings.comparison("exact", "rising").unwrap();
    assert_close(pair.difference, -0.03, 1e-15);
    assert_close(pair.p.unwrap(), 0.047_421, 1e-6);
    assert_eq!((pair.outcome, findings.winner.lead), (Outcome::Better, Lead::Real));
    // 2.776445 is the 97.5% point of t with 4 degrees of freedom.
    let reach = 2.776_445 * (0.000_25f64 * (1.0 / 5.0 + 1.0 / 4.0)).sqrt();
    let [low, high] = pair.interval.unwrap();
    assert!(low <= -0.03 - reach && high == 0.0, "{pair:?}");
    assert_eq!(pair.rough, Some(Caveat::FewClusters));
}

#[test]
fn holm_adjusts_over_all_pairs() {
    let learners = [("exact", [0.0; 5]), ("rising", RISING), ("wild", [0.0, 0.0, 0.0, 0.0, 0.9])];
    let findings = with_errors(&learners);
    let pair = findings.comparison("exact", "rising").unwrap();
    assert_eq!(findings.comparisons.len(), 3);
    assert_close(pair.p_adjusted.unwrap(), 3.0 * 0.047_421, 1e-5);
    assert_eq!((pair.outcome, findings.winner.lead), (Outcome::Undecided, Lead::NotShown));
    assert_eq!(findings.winner.unbeaten, ["rising", "wild"]);
}

#[test]
fn scores_without_variance_are_judged_by_their_rows() {
    let shifted = RISING.map(|error| error + 0.1);
    let findings = with_errors(&[("first", RISING), ("twin", RISING), ("shifted", shifted)]);
    assert_eq!(findings.ranking, ["first", "twin", "shifted"]);
    let [twins, gap, _] = &findings.comparisons[..] else { panic!("{findings:?}") };
    assert_eq!((twins.p, twins.outcome), (None, Outcome::Undecided));
    assert_eq!(twins.reason, Some(Untested::Identical));
    // Five rows of five agree, as a fair coin does once in sixteen times.
    assert_eq!((gap.p, gap.interval), (Some(1.0 / 16.0), None));
}

fn line_against_baseline(data: &Dataset, protocol: Protocol) -> Findings {
    let experiment = Experiment::new(data).learner(Baseline::default());
    experiment.learner(LeastSquares::default()).protocol(protocol).run().unwrap().findings
}

const ONCE: Protocol = Protocol::HoldOut { test_fraction: 0.2, repeats: 1 };

#[test]
fn every_protocol_gives_a_verdict_and_says_what_it_rests_on() {
    let (forward, bootstrap) =
        (Protocol::Forward { folds: Some(8), gap: 0.0 }, Protocol::Bootstrap { repeats: 9 });
    let repeated = Protocol::HoldOut { test_fraction: 0.2, repeats: 20 };
    for protocol in [ONCE, repeated, forward, bootstrap, Protocol::LeaveOneOut] {
        let findings = line_against_baseline(&noisy_line(200, 0.02), protocol);
        let (winner, score) = (&findings.winner, &findings.learners[1].metrics["mse"]);
        let [low, high] = winner.interval.unwrap();
        assert!(low < 1.0 && 1.0 < high && high < 2.0, "{protocol}: {winner:?}");
        assert_eq!(winner.rough.is_some(), protocol == ONCE, "{protocol}");
        assert!(winner.lead == Lead::Real || protocol == forward, "{protocol}: {winner:?}");
        assert_eq!(score.per_split.len(), findings.splits.count);
        let accompanied = protocol == bootstrap || protocol == Protocol::LeaveOneOut;
        assert_eq!(findings.method.companion.as_deref(), accompanied.then_some("5 x 10 folds"));
        assert_eq!(
            findings.notes.iter().any(|note| matches!(note, RunNote::Companion { .. })),
            accompanied
        );
    }
}

#[test]
fn a_learner_without_companion_fits_keeps_its_mean_and_is_not_tested() {
    let experiment = Experiment::new(&noisy_line(40, 1.0)).protocol(Protocol::LeaveOneOut);
    let experiment = experiment.learner(Baseline::default()).learner(LeastSquares::default());
    let mut run = experiment.run().unwrap().run;
    run.learners[1].companion.clear();
    let findings = run.score(&Scoring::default()).unwrap().judge().unwrap();
    assert_eq!((findings.winner.lead, findings.winner.interval), (Lead::Untested, None));
    assert!(matches!(findings.comparisons[0].reason, Some(Untested::NoCompanionScore { .. })));
    assert!(findings.learners[0].metrics["mse"].interval.is_some());
}

/// Two classes, and features `a` and `b` that show them through this much noise.
fn two_clues(rows: usize, noise: [f64; 2]) -> Dataset {
    let mut rng = Seed::new(2).rng();
    let column = |(name, noise): (&str, f64)| {
        let clue = |row: usize| (row % 2) as f64 + noise * rng.normal();
        Column::numbers(name, (0..rows).map(clue).collect()).unwrap()
    };
    let features = Table::new(["a", "b"].into_iter().zip(noise).map(column).collect()).unwrap();
    classes(&"ny".repeat(rows / 2)).with_features(features).unwrap()
}

fn on_each_clue(data: &Dataset) -> Experiment {
    let on = |name: &str| LearnerSpec::from(Logistic::default()).named(name).on_columns([name]);
    Experiment::new(data).learner(on("a")).learner(on("b"))
}

#[test]
fn a_perfect_learner_beats_the_baseline_and_no_interval_is_a_point() {
    let data = two_clues(60, [0.0, 0.0]);
    for metric in [Metric::AUC, Metric::Accuracy, Metric::F1, Metric::BalancedAccuracy] {
        for protocol in
            [Protocol::k_fold(10, 2), Protocol::HoldOut { test_fraction: 0.5, repeats: 1 }]
        {
            let experiment = Experiment::new(&data).metrics([metric]).protocol(protocol);
            let experiment = experiment.learner(Baseline::default()).learner(Logistic::default());
            let findings = experiment.run().unwrap().findings;
            assert_eq!((findings.winner.expected, findings.winner.lead), (1.0, Lead::Real));
            let scores = findings.learners.iter().map(|own| own.score(&metric).unwrap().interval);
            for interval in
                scores.chain([findings.winner.interval, findings.comparisons[0].interval])
            {
                let [low, high] = interval.unwrap();
                assert!(high - low > 0.05, "{metric}, {protocol}: {low} to {high}");
            }
        }
    }
}

#[test]
fn one_hold_out_gets_the_textbook_tests() {
    let data = two_clues(400, [0.5, 1.0]);
    let answer = |metric| on_each_clue(&data).protocol(ONCE).metrics([metric]).run().unwrap();
    let Answer { findings, run, .. } = answer(Metric::Accuracy);
    let truth: Vec<bool> = run.resampling.test_rows(0..1).iter().map(|row| row % 2 == 1).collect();
    let [a, b] = [0, 1].map(|at| {
        let predictions = run.learners[at].tests[0].outcome.as_ref().unwrap();
        predictions.values().chunks(2).map(|row| row[1]).collect::<Vec<_>>()
    });
    let rights = |scores: &[f64]| -> Vec<bool> {
        scores.iter().zip(&truth).map(|(&score, &truth)| (score > 0.5) == truth).collect()
    };
    assert_eq!(findings.comparisons[0].p, Some(mcnemar(&rights(&a), &rights(&b)).unwrap().p));
    let count = rights(&a).iter().filter(|&&right| right).count() as u64;
    let wilson = wilson_interval(count, 80, 0.95).unwrap();
    assert_eq!(findings.learners[0].metrics["accuracy"].interval, Some(wilson.into()));
    let p = answer(Metric::AUC).findings.comparisons[0].p;
    assert_eq!(p, delong(&truth, &a, &b).unwrap().outcome.p());
}

/// On one test set the influence of the rows alone decides, so a metric's own formula must agree
/// with the jackknife of a metric that equals it.
#[test]
fn formulas_of_influence_agree_with_the_jackknife() {
    let weights = (0..150).map(|row| f64::from(1 + row % 3)).collect();
    let data = two_clues(150, [0.5, 1.5]).with_weights(weights).unwrap();
    for twins in [["auc", "weighted-auc"], ["accuracy", "micro-f1"]] {
        let [formula, jackknife] = twins.map(|name| {
            let experiment = on_each_clue(&data).protocol(ONCE).metrics([name.parse().unwrap()]);
            experiment.run().unwrap().findings.comparisons[0].p.unwrap().ln()
        });
        assert_close(formula / jackknife, 1.0, 0.15);
    }
}

#[test]
fn weights_are_not_rows_and_copies_in_a_group_count_once() {
    let data = two_clues(40, [0.6, 1.2]);
    let width = |data: &Dataset| {
        let findings = on_each_clue(data).metrics([Metric::Accuracy]).run().unwrap().findings;
        let [low, high] = findings.learners[0].metrics["accuracy"].interval.unwrap();
        high - low
    };
    let copies: Vec<u32> = (0..400).map(|row| row / 10).collect();
    let copied = data.take(&copies).unwrap();
    let plain = width(&data);
    assert_close(width(&data.with_weights(vec![1000.0; 40]).unwrap()) / plain, 1.0, 0.2);
    assert_close(width(&copied.clone().with_groups(copies).unwrap()) / plain, 1.0, 0.2);
    assert_close(width(&copied) / plain, 1.0, 0.2);
    assert!(width(&copied.with_duplicates(xigua_core::Duplicates::Independent)) < 0.5 * plain);
}

#[test]
fn a_margin_makes_close_learners_equivalent_only_with_enough_rows() {
    let findings = |rows, margin| {
        let ridge = LearnerSpec::from(Logistic { l2: 2.0 }).named("ridge");
        let experiment = Experiment::new(&two_clues(rows, [0.5, 0.5])).metrics([Metric::Accuracy]);
        let experiment = experiment.learner(Logistic::default()).learner(ridge);
        experiment.protocol(Protocol::k_fold(5, 2)).margin(margin).run().map(|own| own.findings)
    };
    let many = findings(1000, 0.01).unwrap();
    assert_eq!(
        (many.comparisons[0].outcome, many.winner.lead),
        (Outcome::Equivalent, Lead::Equivalent)
    );
    assert_eq!(findings(50, 0.01).unwrap().comparisons[0].outcome, Outcome::Undecided);
    for margin in [0.0, -0.1, f64::NAN] {
        assert!(findings(50, margin).unwrap_err().to_string().contains("margin"));
    }
}

#[test]
fn only_a_close_race_costs_the_winner_part_of_its_score() {
    let winner = |noise| on_each_clue(&two_clues(200, noise)).run().unwrap().findings;
    let (close, clear) = (winner([1.0, 1.0]), winner([0.3, 9.0]));
    let mean = |own: &Findings| own.learner(&own.winner.name).unwrap().metrics["auc"].mean.unwrap();
    assert!(
        close.winner.optimism > 0.003 && close.winner.expected < mean(&close),
        "{:?}",
        close.winner
    );
    assert_eq!(clear.winner.expected, mean(&clear));
}

#[test]
fn the_verdict_does_not_depend_on_the_targets_units() {
    let Truth::Numbers(y) = noisy_line(60, 0.02).target().truth().clone() else { unreachable!() };
    let [small, usual, large] = [1e-30, 1.0, 1e60].map(|unit| {
        let data = numbers(&y.iter().map(|value| value * unit).collect::<Vec<_>>());
        let findings = line_against_baseline(&data, Protocol::k_fold(5, 4));
        (findings.comparisons[0].p.unwrap(), findings.winner.interval.unwrap()[1] / (unit * unit))
    });
    for other in [small, large] {
        assert_close(other.0, usual.0, 1e-9);
        assert_close(other.1, usual.1, 1e-9);
    }
}

#[test]
fn fitting_noise_is_called_out() {
    let mut rng = Seed::new(9).rng();
    let noise =
        |name: u32| Column::numbers(name.to_string(), (0..40).map(|_| rng.normal()).collect());
    let features = Table::new((0..20).map(noise).collect::<Result<_, _>>().unwrap()).unwrap();
    let data = noisy_line(40, 0.0).with_features(features).unwrap();
    let overfits = |findings: &Findings| -> Vec<bool> {
        findings.learners.iter().map(|learner| learner.overfits).collect()
    };

    let findings = line_against_baseline(&data, Protocol::k_fold(10, 3));
    assert!(findings.notes[0].to_string().starts_with("No learner beats the baseline"));
    assert_eq!(overfits(&findings), [false, true]);
    let findings = line_against_baseline(&noisy_line(40, 1.0), Protocol::k_fold(10, 3));
    assert_eq!((overfits(&findings), findings.notes), (vec![false, false], vec![]));
}

#[test]
fn on_noise_the_baseline_has_no_real_lead_and_nothing_overfits() {
    let mut dips = 0;
    for seed in 0..40 {
        let mut rng = Seed::new(seed).rng();
        let noise: Vec<[f64; 1]> = (0..40).map(|_| [rng.unit()]).collect();
        let target = xigua_core::Target::classes("y", (0..40).map(|row| row % 2)).unwrap();
        let data = Dataset::new(Table::from_rows(&noise).unwrap(), target).unwrap();
        let experiment = Experiment::new(&data).learner(Baseline::default());
        let findings = experiment.learner(Logistic::default()).run().unwrap().findings;
        let (logistic, auc) = (&findings.learners[1], &findings.learners[1].metrics["auc"]);
        if auc.mean.unwrap() < 0.35 {
            dips += 1;
            assert_eq!(findings.winner.lead, Lead::NotShown, "seed {seed}");
            assert!(auc.interval.unwrap()[1] >= 0.5, "seed {seed}");
            let [low, high] = findings.comparisons[0].interval.unwrap();
            assert!(low <= 0.0 && 0.0 <= high, "seed {seed}");
            let alone = Experiment::new(&data).learner(Logistic::default()).run().unwrap();
            assert!(alone.findings.winner.interval.unwrap()[1] >= 0.5, "seed {seed}");
            assert!(!logistic.overfits || auc.training.unwrap() > 0.55, "seed {seed}");
        }
    }
    assert!(dips >= 3, "only {dips} tables show the dip");
}

#[test]
fn leave_one_out_does_not_promise_that_guessing_is_always_wrong() {
    let experiment = Experiment::new(&classes(&"ny".repeat(20))).protocol(Protocol::LeaveOneOut);
    let findings = experiment.learner(Baseline::default()).run().unwrap().findings;
    assert_eq!(findings.learners[0].metrics["accuracy"].mean, Some(0.0));
    let [low, high] = findings.winner.interval.unwrap();
    assert!(findings.winner.expected == 0.5 && 0.2 < low && high < 0.8, "{:?}", findings.winner);
    assert!(findings.notes[0].to_string().contains("the expected score"));

    let findings = line_against_baseline(&noisy_line(40, 1.0), Protocol::LeaveOneOut);
    assert_eq!(Some(findings.winner.expected), findings.learners[1].metrics["mse"].mean);
}

#[test]
fn even_classes_in_odd_folds_do_not_put_the_baseline_under_chance() {
    let experiment = Experiment::new(&classes(&"ny".repeat(25))).learner(Baseline::default());
    let findings = experiment.metrics([Metric::Accuracy, Metric::Error]).run().unwrap().findings;
    assert_close(findings.learners[0].metrics["accuracy"].mean.unwrap(), 0.4, 1e-12);
    let scores = findings.learners[0].metrics.values().map(|score| score.interval);
    for [low, high] in scores.chain([findings.winner.interval]).map(Option::unwrap) {
        assert!(low < 0.49 && 0.51 < high, "{low} to {high}");
    }
}
