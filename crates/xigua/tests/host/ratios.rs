//! A ratio is that of all test rows of a repeat.

use xigua::eval::{Caveat, Scoring};
use xigua::prelude::*;
use xigua::split::PredefinedSplits;

use crate::{classes, numbers};

#[test]
fn a_ratio_is_scored_on_each_repeat_s_predictions_together() {
    let timed = numbers(44, 2.0, 0).with_times((0..44).map(f64::from).collect()).unwrap();
    let cases = [
        (numbers(20, 2.0, 0), Protocol::k_fold(10, 3), Metric::R2),
        (timed, Protocol::FORWARD, Metric::Rmse),
        (classes(40, 0.5, 0), Protocol::k_fold(10, 3), Metric::Precision(None)),
    ];
    for (data, protocol, metric) in cases {
        let kind = if metric.is_for_numbers() { "least-squares" } else { "logistic" };
        let experiment = Experiment::new(&data).learner(LearnerSpec::of_kind(kind).unwrap());
        let answer = experiment.protocol(protocol).metrics([metric]).run().unwrap();
        let splits = answer.run.resampling.splits();
        let by_repeat = answer.run.learners[0].tests.chunks(splits.folds()).map(|repeat| {
            let rows: Vec<u32> =
                repeat.iter().flat_map(|test| splits.test(test.splits.start)).collect();
            let made: Vec<_> = repeat.iter().map(|test| test.outcome.as_ref().unwrap()).collect();
            let truth = data.target().truth().take(&rows);
            metric.score(data.task(), &truth, &Predictions::concat(&made), None, None).unwrap()
        });
        let mean = by_repeat.sum::<f64>() / splits.repeats() as f64;
        let score = answer.findings.learners[0].score(&metric).unwrap();
        assert!((score.mean.unwrap() - mean).abs() < 1e-12 && mean > 0.3, "{metric}");
        assert_eq!(
            (score.per_repeat.len(), score.per_split.len()),
            (splits.repeats(), splits.len())
        );
    }
}

#[test]
fn pooling_can_be_turned_off() {
    let experiment = Experiment::new(&numbers(20, 2.0, 0)).learner(LeastSquares::default());
    let scoring = Scoring { metrics: vec![Metric::R2], pool_ratios: false, ..Scoring::default() };
    assert!(experiment.scoring(scoring).run().unwrap().findings.winner.expected < 0.0);
}

#[test]
fn folds_of_one_row_give_the_rmse_of_leave_one_out() {
    let experiment = Experiment::new(&numbers(80, 2.0, 0))
        .learner(LeastSquares::default())
        .metrics([Metric::Rmse]);
    let folds = experiment.clone().splits(PredefinedSplits::Folds((0..80).collect()));
    let [folds, left_out] = [folds, experiment.protocol(Protocol::LeaveOneOut)]
        .map(|it| it.run().unwrap().findings.winner);
    assert!(
        (folds.expected - left_out.expected).abs() < 1e-9
            && folds.rough != Some(Caveat::BiasedMetric)
    );
}

#[test]
fn the_interval_of_a_skewed_target_is_rough_and_mostly_holds_the_model_s_true_error() {
    let skewed = |rows, seed| {
        let (x, y) = crate::draw(rows, 0.5, seed);
        let y = Target::numbers("y", y.iter().map(|y| (1.2 * y).exp()).collect()).unwrap();
        Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap()
    };
    let new = skewed(200_000, 999);
    let holds = |&seed: &u64| {
        let experiment = Experiment::new(&skewed(150, seed)).protocol(Protocol::k_fold(10, 2));
        let answer = experiment.learner(LeastSquares::default()).run().unwrap();
        let made = answer.model.predict(new.features()).unwrap();
        let truth = Metric::Mse.score(new.task(), new.target().truth(), &made, None, None).unwrap();
        assert_eq!(answer.findings.winner.rough, Some(Caveat::HeavyTail));
        answer.findings.winner.interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
    };
    let held = (0..100).filter(holds).count();
    assert!(held >= 80, "{held}");
}
