//! LPBoost against HiGHS on the whole programme, and its cases.

use serde::Deserialize;
use xigua_conformance::Suite;
use xigua_core::{Dataset, FitNote, Model, Table};
use xigua_ensemble::{LpBoost, LpBoostModel, Staged};
use xigua_metrics::Metric;
use xigua_models::{Baseline, Logistic};
use xigua_trees::DecisionTree;

use crate::{answers, assert_close, classification, fitted, generated, labelled, numbers};
use crate::{rare_class, refusal, score, three_classes};

#[derive(Deserialize)]
struct Reference {
    x: Vec<Vec<f64>>,
    labels: Vec<f64>,
    weights: Vec<f64>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    nu: f64,
    weighted: bool,
    objectives: Vec<f64>,
}

pub(crate) fn stumps(nu: Option<f64>, rounds: usize) -> LpBoost {
    LpBoost { nu, rounds, balance: Some(false), ..LpBoost::default() }
}

pub(crate) fn objectives<M: Model>(model: &LpBoostModel<M>) -> Vec<f64> {
    assert!(model.votes().iter().all(|vote| vote.converged));
    model.votes().iter().map(|vote| vote.rounds.last().unwrap().objective).collect()
}

#[test]
fn it_conforms() {
    Suite::saved(&LpBoost { balance: None, ..stumps(None, 6) }).classification_only().assert();
    let linear = LpBoost { nu: Some(0.6), rounds: 2, ..LpBoost::new(Logistic::default()) };
    Suite::new(&linear).classification_only().assert();
}

#[test]
fn the_objective_is_that_of_highs_on_the_whole_programme() {
    let reference: Reference =
        serde_json::from_str(include_str!("../reference/lpboost.json")).unwrap();
    let plain = classification((Table::from_rows(&reference.x).unwrap(), reference.labels));
    let weighted = plain.clone().with_weights(reference.weights).unwrap();
    for case in reference.cases {
        let model =
            fitted(&stumps(Some(case.nu), 2000), if case.weighted { &weighted } else { &plain });
        assert_close(&objectives(&model), &case.objectives, 1e-6);
    }
}

#[test]
fn at_most_nu_of_the_rows_are_under_the_reported_margin() {
    let data = classification(generated(400, 3, rare_class));
    let model = fitted(&stumps(Some(0.25), 500), &data);
    let (vote, labels) = (&model.votes()[0], data.view().target_labels().unwrap().0);
    let scores = vote.scores(&data.features().rows(), usize::MAX).unwrap();
    let margins =
        scores.iter().zip(labels).map(|(score, label)| score * (2.0 * f64::from(label) - 1.0));
    let under = |bound: f64| margins.clone().filter(|&margin| margin < bound).count();
    let margin = vote.rounds.last().unwrap().margin;
    assert!(margin > 0.0 && under(margin - 1e-9) <= 100 && under(margin + 1e-9) >= 100);
}

#[test]
fn stages_are_shorter_fits() {
    let data = classification(generated(150, 1, three_classes));
    let (stages, rows) = ([7, 1, 12, 3], data.features().rows());
    for nu in [None, Some(0.4)] {
        let staged = fitted(&stumps(nu, 12), &data).predict_stages(&rows, &stages).unwrap();
        for (stage, staged) in stages.into_iter().zip(staged) {
            assert_eq!(staged, fitted(&stumps(nu, stage), &data).predict(&rows).unwrap());
        }
    }
}

#[test]
fn the_cap_follows_the_size_of_the_training_set() {
    let data = labelled(numbers(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]), "aaaabbbb");
    for nu in [1e-320, 0.1, 1.0] {
        assert_close(&objectives(&fitted(&stumps(Some(nu), 50), &data)), &[1.0], 1e-9);
    }
    for nu in [0.0, 1.5, f64::NAN] {
        assert!(refusal(&stumps(Some(nu), 50), &data).starts_with("setting `nu` must be"));
    }
}

#[test]
fn without_a_margin_it_gives_the_class_frequencies_and_says_so() {
    let features = Table::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]).unwrap();
    let xor = labelled(features, "abba");
    let model = fitted(&stumps(Some(0.5), 50), &xor);
    assert_close(&answers(&model, xor.features()), &[0.5; 8], 1e-9);
    assert_eq!(model.notes()[0], FitNote::NoPositiveMargin);

    let deeper = LpBoost::new(DecisionTree::default());
    assert_eq!(score(Metric::Accuracy, &fitted(&deeper, &xor), &xor), 1.0);
}

#[test]
fn the_default_nu_suits_noisy_and_lopsided_classes() {
    let noisy: fn(&[f64; 4], &mut xigua_core::Rng) -> f64 =
        |x, rng| f64::from(x[0] + rng.normal() > 0.0);
    for target in [noisy, rare_class, three_classes] {
        let [train, test]: [Dataset; 2] =
            [1, 2].map(|seed| classification(generated(600, seed, target)));
        let model = fitted(&<LpBoost>::default(), &train);
        assert_eq!(model.notes(), []);
        let blind = score(Metric::LogLoss, &fitted(&Baseline::default(), &train), &test);
        assert!(score(Metric::LogLoss, &model, &test) < 0.9 * blind);
    }
}

#[test]
fn by_default_a_very_rare_class_is_ranked_and_keeps_its_frequency() {
    let very_rare = |x: &[f64; 4], rng: &mut xigua_core::Rng| f64::from(x[0] + rng.normal() > 3.0);
    let [train, test] = [1, 2].map(|seed| classification(generated(2000, seed, very_rare)));
    let model = fitted(&<LpBoost>::default(), &train);
    assert!(score(Metric::AUC, &model, &test) > 0.8);
    assert!(score(Metric::CalibrationError, &model, &test) < 0.02);
}

#[test]
fn an_open_gap_is_reported() {
    let model = fitted(&stumps(Some(0.25), 3), &classification(generated(400, 3, rare_class)));
    assert!(!model.votes()[0].converged && model.votes()[0].rounds[2].gap > 0.01);
    assert_eq!(model.notes()[0], FitNote::DualityGapOpen);
}
