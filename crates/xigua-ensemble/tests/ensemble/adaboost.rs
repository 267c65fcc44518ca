//! AdaBoost.

use xigua_conformance::Suite;
use xigua_core::{FitNote, Learner, Model, Seed, Table, Trained};
use xigua_ensemble::{AdaBoost, AdaBoostModel, RegressionLoss, Staged};
use xigua_metrics::Metric;
use xigua_models::Logistic;
use xigua_trees::{DecisionTree, DecisionTreeModel};

use crate::*;

fn stumps(rounds: usize) -> AdaBoost {
    AdaBoost { rounds, ..Default::default() }
}

fn assert_close(ours: &[f64], expected: &[f64]) {
    assert_eq!(ours.len(), expected.len());
    assert!(
        ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{ours:?} against {expected:?}"
    );
}

#[test]
fn it_conforms() {
    Suite::saved(&stumps(10)).large_rows(3000).assert();
    Suite::saved(&AdaBoost { rounds: 3, ..AdaBoost::new(Logistic::default()) })
        .classification_only()
        .assert();
}

#[test]
fn stages_are_shorter_fits() {
    assert_stages_are_smaller_fits(stumps);
}

/// Example 8.1 of Li Hang's *Statistical Learning Methods*, in exact fractions.
#[test]
fn li_hangs_example() {
    let data = labelled(numbers(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), "1110001110");
    let model = fitted(&stumps(3), &data);
    let each = |of: fn(&xigua_ensemble::AdaBoostRound<DecisionTreeModel>) -> f64| {
        model.rounds().iter().map(of).collect::<Vec<_>>()
    };
    assert_close(&each(|round| round.error), &[3.0 / 10.0, 3.0 / 14.0, 2.0 / 11.0]);
    assert_close(&each(|round| round.weight), &[0.423_649, 0.649_641, 0.752_039]);
    for (round, threshold) in model.rounds().iter().zip(["2.5", "8.5", "5.5"]) {
        assert!(
            round.model.rules(&data.schema()).unwrap()[0].starts_with(&format!("x <= {threshold}"))
        );
    }

    let expected = [
        [0.1; 3],
        [1.0 / 14.0, 1.0 / 14.0, 1.0 / 6.0],
        [1.0 / 22.0, 1.0 / 6.0, 7.0 / 66.0],
        [1.0 / 8.0, 11.0 / 108.0, 7.0 / 108.0],
    ];
    for (ours, [a, b, c]) in model.row_weights(&data.view()).unwrap().iter().zip(expected) {
        assert_close(ours, &[a, a, a, b, b, b, c, c, c, a]);
    }
    let truth = data.view().target_labels().unwrap().0;
    let stages = model.predict_stages(&data.features().rows(), &[1, 2, 3]).unwrap();
    let errors = stages
        .iter()
        .map(|stage| stage.labels().iter().zip(&truth).filter(|(a, b)| a != b).count());
    assert_eq!(errors.collect::<Vec<_>>(), [3, 3, 0]);
}

#[test]
fn a_perfect_stump_ends_it_with_a_finite_weight_that_saves() {
    let data = labelled(numbers(&[1.0, 2.0, 3.0, 4.0]), "aabb");
    let saved =
        serde_json::to_string(&stumps(50).train(&data.view(), Seed::new(0)).unwrap()).unwrap();
    let loaded: Trained<AdaBoostModel<DecisionTreeModel>> = serde_json::from_str(&saved).unwrap();
    assert_eq!(loaded.model().stages(), 1);
    assert_eq!(loaded.predict(data.features()).unwrap().labels(), [0, 0, 1, 1]);
}

#[test]
fn stumps_on_xor_give_the_prior_and_a_note() {
    let data = labelled(
        Table::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]).unwrap(),
        "abba",
    );
    let model = fitted(&stumps(50), &data);
    assert_eq!(answers(&model, data.features()), [0.5; 8]);
    assert_eq!(model.notes()[0], FitNote::FirstMemberAtChance);
}

#[test]
fn the_missed_row_gets_half_the_weight_and_a_wild_rate_is_refused() {
    let data = labelled(numbers(&[1.0, 2.0, 3.0, 4.0]), "abaa");
    let model = fitted(&stumps(1), &data);
    assert_close(&[model.rounds()[0].weight], &[0.549_306]);
    assert_close(
        &model.row_weights(&data.view()).unwrap()[1],
        &[1.0 / 6.0, 0.5, 1.0 / 6.0, 1.0 / 6.0],
    );
    let wild = AdaBoost { learning_rate: 1000.0, ..stumps(1) }.fit(&data.view(), Seed::new(0));
    assert!(wild.unwrap_err().to_string().contains("learning_rate"));
}

#[test]
fn a_round_of_r2_follows_druckers_formulas() {
    // The stump predicts 1, 1, 1, 10, 10: errors of 1, 0, 1, 0, 0.
    let data = regression((numbers(&[1.0, 2.0, 3.0, 4.0, 5.0]), vec![0.0, 1.0, 2.0, 10.0, 10.0]));
    for (loss, worst) in
        [(RegressionLoss::Linear, 1.0), (RegressionLoss::Exponential, 1.0 - (-1f64).exp())]
    {
        let model = fitted(&AdaBoost { loss, ..stumps(1) }, &data);
        let beta = 0.4 * worst / (1.0 - 0.4 * worst);
        assert_close(
            &[model.rounds()[0].error, model.rounds()[0].weight],
            &[0.4 * worst, -beta.ln()],
        );
        let weights = [worst, 0.0, worst, 0.0, 0.0].map(|loss| beta.powf(1.0 - loss));
        assert_close(
            &model.row_weights(&data.view()).unwrap()[1],
            &weights.map(|weight| weight / weights.iter().sum::<f64>()),
        );
    }
}

#[test]
fn r2_improves_on_its_base() {
    let (data, (new, truth)) =
        (regression(generated(1000, 2, noisy_sum)), generated(1000, 3, noisy_sum));
    let base = DecisionTree { max_depth: Some(3), ..Default::default() };
    let alone = mean_squared_error(&answers(&fitted(&base, &data), &new), &truth);
    assert!(
        mean_squared_error(&answers(&fitted(&AdaBoost::new(base), &data), &new), &truth)
            < 0.7 * alone
    );
}

#[test]
fn its_probabilities_are_nearly_as_good_as_the_true_models() {
    let two_classes = |x: &[f64; 4], rng: &mut Rng| f64::from(noisy_sum(x, rng) > 0.0);
    for target in [two_classes, three_classes] {
        let (data, new) = (
            classification(generated(3000, 4, target)),
            classification(generated(3000, 5, target)),
        );
        let log_loss = |predictions| {
            Metric::LogLoss
                .score(new.task(), new.target().truth(), &predictions, None, None)
                .unwrap()
        };
        let rows = new.features().rows();
        let boosted = log_loss(fitted(&stumps(100), &data).predict(&rows).unwrap());
        let logistic = log_loss(fitted(&Logistic::default(), &data).predict(&rows).unwrap());
        assert!(boosted < 1.5 * logistic, "{boosted} against {logistic}");
    }
}
