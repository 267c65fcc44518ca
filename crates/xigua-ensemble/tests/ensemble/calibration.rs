//! Platt's and isotonic calibration.

use serde::Deserialize;
use xigua_conformance::Suite;
use xigua_core::{Dataset, FitNote, Model};
use xigua_ensemble::{Calibrated, Calibration, Isotonic, Platt};
use xigua_metrics::Metric;
use xigua_models::{Baseline, Logistic};
use xigua_trees::DecisionTree;

use crate::{answers, assert_close, classification, fitted, generated, labelled, numbers};
use crate::{rare_class, score, three_classes};

#[derive(Deserialize)]
struct Reference {
    scores: Vec<f64>,
    truth: Vec<bool>,
    asked: Vec<f64>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    weights: Option<Vec<f64>>,
    isotonic: Vec<f64>,
    platt: Platt,
}

const METHODS: [Calibration; 2] = [Calibration::Platt, Calibration::Isotonic];

#[test]
fn it_conforms() {
    let base = DecisionTree { max_depth: Some(2), ..DecisionTree::default() };
    for method in METHODS {
        Suite::saved(&Calibrated { method, folds: 3, base: base.clone() })
            .classification_only()
            .randomised()
            .assert();
    }
}

#[test]
fn both_maps_are_those_of_scikit_learn() {
    let Reference { scores, truth, asked, cases } =
        serde_json::from_str(include_str!("../reference/calibration.json")).unwrap();
    for Case { weights, isotonic, platt } in cases {
        let found = Isotonic::fit(&truth, &scores, weights.as_deref()).unwrap();
        assert_close(&found.probabilities(asked.clone()), &isotonic, 1e-12);
        let found = Platt::fit(&truth, &scores, weights.as_deref()).unwrap();
        assert_close(&[found.slope, found.intercept], &[platt.slope, platt.intercept], 1e-6);
    }
}

#[test]
fn platts_targets_are_met_at_any_scale() {
    for size in [1e9, 1e-9, f64::MAX] {
        let platt =
            Platt::fit(&[false, false, true, true], &[-size, -size, size, size], None).unwrap();
        assert_close(&[platt.slope * size, platt.intercept], &[3f64.ln(), 0.0], 1e-8);
    }
}

#[test]
fn scores_that_rank_backwards_are_not_turned_round() {
    let (truth, scores) = ([true, true, false, false], [0.1, 0.2, 0.3, 0.4]);
    assert_close(
        &Platt::fit(&truth, &scores, None).unwrap().probabilities(scores.into()),
        &[0.5; 4],
        1e-12,
    );
    assert_eq!(
        Isotonic::fit(&truth, &scores, None).unwrap().probabilities(scores.into()),
        [0.5; 4]
    );
}

#[test]
fn bad_rows_are_refused() {
    assert!(Platt::fit(&[], &[], None).is_err() && Platt::fit(&[true], &[f64::NAN], None).is_err());
    assert!(Isotonic::fit(&[true], &[1.0, 2.0], None).is_err());
    assert!(Isotonic::fit(&[true], &[1.0], Some(&[0.0])).is_err());
}

#[test]
fn an_overconfident_model_is_mended_and_a_good_one_is_kept() {
    for target in [rare_class, three_classes] {
        let [train, test]: [Dataset; 2] =
            [1, 2].map(|seed| classification(generated(1500, seed, target)));
        let tree = DecisionTree::default();
        let blind = score(Metric::LogLoss, &fitted(&Baseline::default(), &train), &test);
        assert!(score(Metric::LogLoss, &fitted(&tree, &train), &test) > 5.0 * blind);
        let [platt, isotonic] = METHODS.map(|method| {
            let model = fitted(&Calibrated { method, ..Calibrated::new(tree.clone()) }, &train);
            assert!(score(Metric::LogLoss, &model, &test) < 0.9 * blind);
            // With more classes, scaling the rows to sum to 1 undoes some of the calibration.
            let of_two = train.task().class_count() == Some(2);
            assert!(!of_two || score(Metric::CalibrationError, &model, &test) < 0.04);
            answers(&model, test.features())
        });
        // A full tree answers 0 or 1, and either map then gives the frequencies of those two.
        assert_close(&platt, &isotonic, 0.005);

        let uncalibrated = score(Metric::LogLoss, &fitted(&Logistic::default(), &train), &test);
        let calibrated = fitted(&Calibrated::new(Logistic::default()), &train);
        assert!(score(Metric::LogLoss, &calibrated, &test) < 1.02 * uncalibrated);
    }
}

#[test]
fn rows_that_cannot_be_split_are_left_uncalibrated_with_a_note() {
    let data = labelled(numbers(&[1.0, 2.0]), "ab").with_groups(vec![7, 7]).unwrap();
    let model = fitted(&Calibrated::new(DecisionTree::default()), &data);
    assert_eq!(answers(&model, data.features()), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(model.notes()[0], FitNote::Uncalibrated);
}
