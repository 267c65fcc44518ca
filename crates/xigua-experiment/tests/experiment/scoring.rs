use xigua_experiment::{Experiment, Findings};
use xigua_metrics::Metric;
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_split::Protocol;

use crate::{assert_close, classes, guess, in_order, noisy_line, numbers};

fn baseline_left_out(data: &xigua_core::Dataset, metrics: &[Metric]) -> Findings {
    let experiment = Experiment::new(data).learner(Baseline::default()).metrics(metrics.to_vec());
    experiment.protocol(Protocol::LeaveOneOut).run().unwrap().findings
}

#[test]
fn leave_one_out_pools_what_is_not_a_mean_over_rows() {
    // The others' means are 4, 3.5 and 1.5, so the errors are 3, 1.5 and -4.5.
    let metrics = [Metric::Mse, Metric::Rmse, Metric::R2];
    let findings = baseline_left_out(&numbers(&[1.0, 2.0, 6.0]), &metrics);
    let scores = &findings.learners[0].metrics;
    for (actual, expected) in scores["mse"].per_split.iter().zip([9.0, 2.25, 20.25]) {
        assert_close(actual.unwrap(), expected, 1e-12);
    }
    assert_close(scores["mse"].mean.unwrap(), 10.5, 1e-12);
    assert_close(scores["rmse"].mean.unwrap(), 10.5f64.sqrt(), 1e-12);
    assert_close(scores["r2"].mean.unwrap(), 1.0 - 31.5 / 14.0, 1e-12);
    assert_eq!([scores["mse"].pooled, scores["rmse"].pooled], [false, true]);
    assert!(scores["mse"].interval.is_some() && scores["mse"].rough.is_some());
}

#[test]
fn leave_one_out_weighs_rows_and_keeps_groups() {
    let zero = || guess(|_, _| Ok(0.0));
    let mse = |data| {
        let experiment = Experiment::new(&data).custom("zero", zero());
        experiment.protocol(Protocol::LeaveOneOut).run().unwrap().findings.winner.expected
    };
    let data = numbers(&[1.0, 100.0, 2.0, 3.0]);
    assert_eq!(mse(data.clone().with_weights(vec![2.0, 0.0, 1.0, 1.0]).unwrap()), 15.0 / 4.0);
    assert_eq!(mse(data.with_groups(vec![5, 1, 5, 5]).unwrap()), 10_014.0 / 4.0);
}

#[test]
fn leave_one_out_ranks_by_accuracy_and_refuses_auc() {
    let findings = baseline_left_out(&classes("aabb"), &[]);
    assert_eq!(findings.metrics, [Metric::Accuracy]);
    assert_eq!(findings.learners[0].metrics["accuracy"].mean, Some(0.0));
    for metric in ["auc", "average-precision", "break-even"] {
        let experiment = Experiment::new(&classes("aabb")).metrics([metric.parse().unwrap()]);
        let error = experiment.protocol(Protocol::LeaveOneOut).run().unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains("leave-one-out"), "{error}");
    }
}

#[test]
fn a_class_that_training_lacks_keeps_its_column() {
    let experiment = Experiment::new(&classes("aabcc")).learner(Baseline::default());
    let answer = experiment.protocol(Protocol::LeaveOneOut).run().unwrap();
    assert_eq!(answer.run.learners[0].pooled().unwrap().row(2), [0.5, 0.0, 0.5]);
    let note = answer.findings.notes.last().unwrap().to_string();
    assert_eq!(note, "Class \"b\" has no training row in 1 of 5 splits.");
}

#[test]
fn a_split_that_no_learner_can_be_scored_on_is_left_out_aloud() {
    let experiment = Experiment::new(&classes("abababaaa")).learner(Baseline::default());
    let findings = experiment.protocol(in_order(3)).run().unwrap().findings;
    let auc = &findings.learners[0].metrics["auc"];
    assert_eq!((auc.mean, &auc.per_split[..]), (Some(0.5), &[Some(0.5), Some(0.5), None][..]));
    assert!(
        findings.notes.iter().any(|note| note.to_string().contains("auc leaves out 1 of 3 splits"))
    );
}

#[test]
fn a_learner_that_makes_its_own_score_undefined_is_not_ranked() {
    let data = classes(&("a".repeat(20) + &"b".repeat(10)));
    let experiment = Experiment::new(&data).metrics([Metric::Precision(None)]);
    let experiment = experiment.learner(Baseline::default()).protocol(Protocol::k_fold(2, 2));
    let findings = experiment.clone().learner(Logistic::default()).run().unwrap().findings;
    assert_eq!(findings.ranking, ["logistic"]);
    let never_positive = &findings.learners[0].metrics["precision"];
    assert_eq!((never_positive.mean, never_positive.undefined.as_ref().unwrap().splits), (None, 4));
    assert!(experiment.run().unwrap_err().is_bad_input());
}

#[test]
fn training_scores_count_bootstrap_copies() {
    let data = noisy_line(12, 1.0);
    let experiment = Experiment::new(&data).learner(Baseline::default());
    let answer = experiment.protocol(Protocol::Bootstrap { repeats: 1 }).run().unwrap();
    let split = answer.run.resampling.splits().get(0);
    let y = data.view().target_numbers().unwrap();
    let drawn = split.train.iter().zip(split.counts.unwrap());
    let sample: Vec<f64> =
        drawn.flat_map(|(&row, count)| vec![y[row as usize]; count as usize]).collect();
    let mean = sample.iter().sum::<f64>() / 12.0;
    let variance = sample.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / 12.0;
    assert_close(answer.findings.learners[0].metrics["mse"].training.unwrap(), variance, 1e-10);
}

#[test]
fn metrics_that_cannot_apply_are_bad_input() {
    let refusal = |data, metrics: &[Metric]| {
        Experiment::new(&data).metrics(metrics.to_vec()).prepare().unwrap_err().to_string()
    };
    assert!(refusal(noisy_line(20, 1.0), &[Metric::AUC]).contains("holds numbers"));
    assert!(refusal(classes("abab"), &[Metric::Cost]).contains("`costs="));
    assert!(refusal(classes("abab"), &[Metric::F1, Metric::F1]).contains("twice"));
    let twins = Experiment::new(&noisy_line(20, 1.0)).learner(LeastSquares::default());
    assert!(twins.learner(LeastSquares::default()).prepare().unwrap_err().is_bad_input());
}

#[test]
fn a_metric_that_one_true_value_leaves_undefined_is_refused_before_any_fit() {
    let prepared = |first: f64, metric: Metric| {
        let y: Vec<f64> = [first].into_iter().chain((1..40).map(f64::from)).collect();
        Experiment::new(&numbers(&y)).metrics([Metric::Mae, metric]).prepare()
    };
    assert!(prepared(0.0, Metric::Mape).unwrap_err().to_string().contains("one is 0"));
    assert!(prepared(-1.0, Metric::Rmsle).unwrap_err().to_string().contains("-1 or less"));
    assert!(prepared(-1.0, Metric::Mape).is_ok() && prepared(0.0, Metric::Rmsle).is_ok());
}
