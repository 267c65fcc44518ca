//! Counts behave as the rows that they stand for, and other weights have no scale.

use xigua::WeightKind;
use xigua::audit::DataNote;
use xigua::prelude::*;

use crate::{classes, spec};

fn findings(data: &Dataset) -> Findings {
    let experiment = Experiment::new(data)
        .protocol(Protocol::k_fold(5, 2))
        .metrics([Metric::AUC, Metric::LogLoss]);
    let booster = spec("kind = 'gradient-boosting', rounds = 20");
    experiment.learner(Logistic::default()).learner(booster).run().unwrap().findings
}

/// Twelve cells of two features, each with a line for "ill" and one for "well", and their counts.
fn contingency_table() -> (Dataset, Vec<f64>) {
    let x: Vec<[f64; 2]> = (0..24).map(|line| [line / 2 % 3, line / 6].map(f64::from)).collect();
    let y = Target::classes("y", (0..24).map(|line| ["ill", "well"][line % 2])).unwrap();
    let count = |line: usize| {
        if line.is_multiple_of(2) { 4.0 + 9.0 * x[line][0] + x[line][1] } else { 40.0 }
    };
    (Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap(), (0..24).map(count).collect())
}

#[test]
fn a_table_of_counts_gets_the_answer_of_its_rows() {
    let (lines, counts) = contingency_table();
    let rows: Vec<u32> =
        (0..24).flat_map(|line| vec![line; counts[line as usize] as usize]).collect();
    let rows = lines.take(&rows).unwrap();
    let rows = rows.with_target(rows.target().clone().with_positive("ill").unwrap()).unwrap();
    let [counted, spelt_out] =
        [lines.with_weights(counts).unwrap(), rows].map(|data| findings(&data));
    assert_eq!(
        counted.data.notes[0],
        DataNote::Counts { lines: 24, records: 654, bundle: Some(1) }
    );
    assert_eq!(counted.data.positive.as_deref(), Some("ill"));
    assert_eq!((counted.winner, counted.learners), (spelt_out.winner, spelt_out.learners));
}

#[test]
fn a_count_on_two_lines_changes_nothing() {
    let (lines, mut counts) = contingency_table();
    let whole = findings(&lines.clone().with_weights(counts.clone()).unwrap());
    counts.splice(23.., [15.0, 25.0]);
    let halved = lines.take(&(0..24).chain([23]).collect::<Vec<_>>()).unwrap();
    assert_eq!(findings(&halved.with_weights(counts).unwrap()).learners, whole.learners);
}

#[test]
fn shares_of_a_table_of_counts_are_never_split_within_a_cell() {
    let (lines, counts) = contingency_table();
    let found =
        findings(&lines.with_weights(counts.iter().map(|count| count / 654.0).collect()).unwrap());
    assert!(found.data.notes.contains(&DataNote::ContingencyTable { cells: 12 }));
    assert!(
        found.winner.expected > 0.55
            && (found.data.class_share(0).unwrap() - 174.0 / 654.0).abs() < 1e-12
    );
}

#[test]
fn millions_of_records_are_split_in_bundles() {
    let (lines, counts) = contingency_table();
    let data = lines.with_weights(counts.iter().map(|count| count * 1e6).collect()).unwrap();
    let audited = xigua::audit::audit(&data).unwrap().dataset;
    let total: f64 = audited.weights().unwrap().iter().sum();
    assert!((250_000..250_030).contains(&audited.len()) && (total / 654e6 - 1.0).abs() < 1e-9);
}

#[test]
fn survey_weights_have_no_scale_unless_they_are_said_to() {
    let mut rng = Seed::new(5).rng();
    let weights: Vec<f64> =
        (0..300).map(|_| (1000.0 * (0.5 * rng.normal()).exp()).round()).collect();
    let log_loss = |scale: f64, kind: Option<WeightKind>| {
        let data = classes(300, 2.0, 0)
            .with_weights(weights.iter().map(|weight| weight * scale).collect());
        findings(&data.unwrap().with_weight_kind(kind)).learners[1].metrics["log-loss"]
            .mean
            .unwrap()
    };
    let usual = log_loss(1.0 / 1024.0, None);
    assert_eq!([log_loss(1.0, None), log_loss(1e-9f64.log2().round().exp2(), None)], [usual; 2]);
    assert!(log_loss(1.0, Some(WeightKind::Unscaled)) > 1.2 * usual);
}

#[test]
fn counts_of_rows_that_could_not_coincide_stay_whole_and_keep_their_scale() {
    let counts: Vec<f64> = (0..90).map(|row| f64::from(1 + row % 3)).collect();
    let data = classes(90, 1.0, 0).with_weights(counts.clone()).unwrap();
    let audited = xigua::audit::audit(&data).unwrap();
    assert_eq!(audited.dataset.weights(), Some(&counts[..]));
    assert_eq!(audited.notes, [DataNote::Counts { lines: 90, records: 180, bundle: None }]);
    let halves = data.with_weights(vec![0.5; 90]).unwrap().with_weight_kind(WeightKind::Counts);
    assert!(xigua::audit::audit(&halves).unwrap_err().to_string().contains("whole numbers"));
}

#[test]
fn the_trials_of_proportions_keep_their_scale() {
    let doses = Table::from_rows(&[[1.0], [1.0], [2.0], [2.0], [3.0], [3.0]]).unwrap();
    let killed = Target::numbers("killed", vec![0.1, 0.2, 0.45, 0.5, 0.9, 0.8]).unwrap();
    let data = Dataset::new(doses, killed).unwrap().with_weights(vec![40.0; 6]).unwrap();
    assert_eq!(xigua::audit::audit(&data).unwrap().dataset.weights(), data.weights());
}

#[test]
fn respondents_with_small_whole_weights_are_never_on_both_sides_of_a_split() {
    let mut rng = Seed::new(1).rng();
    let x: Vec<[f64; 3]> =
        (0..600).map(|_| [60, 2, 8].map(|values| rng.below(values).into())).collect();
    let weights: Vec<f64> = (0..600).map(|_| f64::from(1 + rng.below(5))).collect();
    let classes = Target::classes("y", (0..600).map(|_| rng.below(7)));
    let numbers = Target::numbers("y", (0..600).map(|_| rng.normal()).collect());
    for (y, metric, most) in [(classes, Metric::Accuracy, 0.22), (numbers, Metric::R2, 0.0)] {
        let data = Dataset::new(Table::from_rows(&x).unwrap(), y.unwrap()).unwrap();
        let experiment =
            Experiment::new(&data.with_weights(weights.clone()).unwrap()).metrics([metric]);
        let answer =
            experiment.protocol(Protocol::k_fold(5, 1)).learner(DecisionTree::default()).run();
        assert!(answer.unwrap().findings.winner.expected < most, "{metric}");
    }
}

#[test]
fn under_uneven_weights_the_rmse_is_still_the_root_of_the_mse() {
    let data =
        crate::numbers(60, 1.0, 0).with_weights((0..60).map(|row| 1.2f64.powi(row)).collect());
    let experiment = Experiment::new(&data.unwrap())
        .learner(LeastSquares::default())
        .protocol(Protocol::k_fold(10, 1));
    let scores = &experiment.metrics([Metric::Mse, Metric::Rmse]).run().unwrap().findings.learners
        [0]
    .metrics;
    assert!((scores["mse"].mean.unwrap().sqrt() - scores["rmse"].mean.unwrap()).abs() < 1e-12);
}
