//! Decisions for a metric or for costs.

use xigua_conformance::Suite;
use xigua_core::{Dataset, FitNote, Learner, Model, Predictions, Result, Rows, Seed, View};
use xigua_ensemble::{Calibrated, Decision, Thresholded};
use xigua_metrics::{Costs, Metric};
use xigua_models::{Baseline, Logistic};
use xigua_trees::DecisionTree;

use crate::{classification, fitted, generated, labelled, numbers, rare_class, refusal, score};

/// Gives the first feature as the second class's probability, whatever it was fitted on.
struct Echo;

impl Learner for Echo {
    type Model = Self;

    fn fit(&self, _: &View<'_>, _: Seed) -> Result<Self> {
        Ok(Self)
    }
}

impl Model for Echo {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        let x = rows.numbers(0)?;
        let both = |&id: &u32| [1.0 - x[id as usize], x[id as usize]];
        Ok(Predictions::probabilities(2, rows.ids().iter().flat_map(both).collect()))
    }
}

fn costs<const N: usize>(rows: [[f64; N]; N]) -> Option<Costs> {
    Some(Costs::new(rows.map(Vec::from).into()).unwrap())
}

#[test]
fn it_conforms() {
    Suite::saved(&Thresholded::new(DecisionTree::stump())).two_classes_only().randomised().assert();
}

#[test]
fn no_other_threshold_scores_better() {
    for seed in 0..20 {
        let mut rng = Seed::new(seed).rng();
        let x: Vec<f64> = (0..60).map(|_| f64::from(rng.below(17)) / 16.0).collect();
        let labels: String = x.iter().map(|x| if rng.unit() < x * x { 'b' } else { 'a' }).collect();
        let data = labelled(numbers(&x), &labels);
        let positive = ["a", "b"][seed as usize % 2];
        let data =
            data.with_target(data.target().clone().with_positive(positive).unwrap()).unwrap();
        let data = data.with_weights((0..60).map(|_| 0.5 + 3.0 * rng.unit()).collect()).unwrap();
        let plain = Echo.predict(&data.features().rows()).unwrap();

        for name in ["f1", "macro-f2", "mcc", "balanced-accuracy", "error", "cost"] {
            let metric: Metric = name.parse().unwrap();
            let costs = costs([[0.0, 1.0], [4.0, -1.0]]).filter(|_| metric == Metric::Cost);
            let merit = |predictions: &Predictions| {
                let score = metric.score(
                    data.task(),
                    data.target().truth(),
                    predictions,
                    data.weights(),
                    costs.as_ref(),
                );
                score.map_or(f64::MIN, |score| score * metric.direction().sign())
            };
            let cut =
                |at: i32| x.iter().map(|x| u32::from(x * 16.0 > f64::from(at))).collect::<Vec<_>>();
            let best = (-1..=16)
                .map(|at| merit(&plain.clone().deciding(cut(at))))
                .fold(f64::MIN, f64::max);

            let learner = Thresholded {
                metric: Some(metric),
                costs: costs.clone(),
                ..Thresholded::new(Echo)
            };
            let chosen = fitted(&learner, &data).predict(&data.features().rows()).unwrap();
            assert_eq!(chosen.values(), plain.values());
            assert!((merit(&chosen) - best).abs() < 1e-12, "{name} with seed {seed}");
        }
    }
}

#[test]
fn a_threshold_helps_a_rare_class_on_new_rows_and_survives_calibration() {
    let [train, test]: [Dataset; 2] =
        [1, 2].map(|seed| classification(generated(1000, seed, rare_class)));
    let (plain, learner) = (Logistic::default(), Thresholded::new(Logistic::default()));
    let chosen = score(Metric::BalancedAccuracy, &fitted(&learner, &train), &test);
    assert!(chosen > score(Metric::BalancedAccuracy, &fitted(&plain, &train), &test) + 0.05);
    assert_eq!(
        score(Metric::BalancedAccuracy, &fitted(&Calibrated::new(learner), &train), &test),
        chosen
    );
}

#[test]
fn more_classes_get_the_least_expected_cost() {
    // At frequencies 0.5, 0.3 and 0.2, the expected costs are 2.3, 0.7 and 0.8.
    let data = labelled(numbers(&[0.0; 10]), "aaaaabbbcc");
    let costs = costs([[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [10.0, 1.0, 0.0]]);
    let model = fitted(&Thresholded { costs, ..Thresholded::new(Baseline::default()) }, &data);
    let answer = model.predict(&numbers(&[0.0]).rows()).unwrap();
    assert_eq!((answer.labels(), answer.most_probable()), (vec![1], vec![0]));
}

#[test]
fn without_inner_folds_it_says_how_it_decides() {
    let data = labelled(numbers(&[0.2, 0.7]), "ab").with_groups(vec![0, 0]).unwrap();
    let model = fitted(&Thresholded::new(Echo), &data);
    assert_eq!(model.decision(), &Decision::MostProbable);
    assert_eq!(model.notes()[0], FitNote::NoThreshold { by_cost: false });
}

#[test]
fn settings_that_cannot_choose_are_refused() {
    let [two, three] = ["abab", "abcc"].map(|labels| labelled(numbers(&[0.0; 4]), labels));
    let with = |metric, costs| Thresholded { metric, costs, ..Thresholded::new(Echo) };
    let square = || costs([[0.0, 1.0], [1.0, 0.0]]);
    assert!(refusal(&with(Some(Metric::AUC), None), &two).contains("a threshold changes"));
    assert!(refusal(&with(Some(Metric::Cost), None), &two).contains("`costs` must be given"));
    assert!(refusal(&with(Some(Metric::F1), square()), &two).contains("has no effect on f1"));
    assert!(refusal(&with(None, square()), &three).contains("a row and a column for each of"));
}
