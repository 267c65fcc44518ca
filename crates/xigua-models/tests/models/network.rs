//! The neural network.

use xigua_conformance::Suite;
use xigua_core::{Dataset, Error, FitNote, Learner, Model, Seed, Target, Truth};
use xigua_models::{Baseline, Ending, NeuralNetwork, Training};

use crate::support::{SEED, Shape, assert_close, coded, dataset, regression, train};

fn small() -> NeuralNetwork {
    NeuralNetwork { hidden: vec![8], epochs: 40, learning_rate: 0.02, ..Default::default() }
}

fn predictions(learner: &impl Learner, data: &Dataset) -> Vec<f64> {
    train(learner, data).predict(data.features()).unwrap().into_values()
}

/// The fraction of the variance of the target that the predictions leave.
fn unexplained(learner: &NeuralNetwork, data: &Dataset) -> f64 {
    let targets = data.view().target_numbers().unwrap();
    let squares = |made: Vec<f64>| made.iter().zip(&targets).map(|(a, b)| (a - b).powi(2)).sum();
    let (residual, total): (f64, f64) =
        (squares(predictions(learner, data)), squares(predictions(&Baseline {}, data)));
    residual / total
}

#[test]
fn conforms() {
    let learner = NeuralNetwork { hidden: vec![6, 4], epochs: 12, batch_size: 32, ..small() };
    Suite::saved(&learner).randomised().assert();
}

#[test]
fn in_one_batch_a_weight_is_so_many_copies() {
    let learner = NeuralNetwork { batch_size: 1000, epochs: 8, early_stopping: 0, ..small() };
    let data = Shape { rows: 30, numbers: 3, levels: &[3], ..Shape::default() }.generate();
    let copies: Vec<u32> = (0..30).flat_map(|row| vec![row; 1 + row as usize % 4]).collect();
    let weighted = data.clone().with_weights((0..30).map(|row| f64::from(1 + row % 4)).collect());
    let expected = train(&learner, &data.take(&copies).unwrap()).predict(data.features()).unwrap();
    assert_close(&predictions(&learner, &weighted.unwrap()), expected.values(), 1e-4);
}

#[test]
fn learns_a_curve_in_any_units_of_the_target() {
    let x: Vec<f64> = (0..200).map(|row| f64::from(row) / 100.0 - 1.0).collect();
    let learner = NeuralNetwork { hidden: vec![32], epochs: 150, ..small() };
    for (origin, unit) in [(0.0, 1.0), (1e9, 1e3), (0.0, 1e-200)] {
        let y: Vec<f64> = x.iter().map(|x| origin + unit * x * x).collect();
        let made = predictions(&learner, &regression(&[&x], &y));
        let scaled: Vec<f64> = made.iter().map(|value| (value - origin) / unit).collect();
        assert_close(&scaled, &x.iter().map(|x| x * x).collect::<Vec<_>>(), 0.06);
    }
}

#[test]
fn learns_from_many_levels_and_from_mostly_constant_numbers() {
    let learner = NeuralNetwork { early_stopping: 0, epochs: 20, ..small() };
    let codes = || (0..20_000).map(|row| row % 10_000);
    let levels = coded("level", codes().collect());
    let target = Target::numbers("y", codes().map(|code| f64::from(code).sin()).collect());
    assert!(unexplained(&learner, &dataset(vec![levels], target.unwrap())) < 0.05);

    let columns: Vec<Vec<f64>> = (0..60)
        .map(|column| (0..600).map(|row| if row % 60 == column { 7.0 } else { 2.0 }).collect())
        .collect();
    let columns: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
    let target: Vec<f64> = (0..600).map(|row| f64::from(row % 60).sin()).collect();
    assert!(unexplained(&learner, &regression(&columns, &target)) < 0.05);
}

#[test]
fn rare_noise_does_not_drown_a_signal() {
    let mut rng = Seed::new(4).rng();
    let signal: Vec<f64> = (0..1000).map(|_| rng.normal()).collect();
    let mut rare = || (0..1000).map(|_| f64::from(rng.below(100) == 0)).collect::<Vec<_>>();
    let noise: Vec<Vec<f64>> = (0..300).map(|_| rare()).collect();
    let columns: Vec<&[f64]> = noise.iter().chain([&signal]).map(Vec::as_slice).collect();
    let data = regression(&columns, &signal);
    let halves = [0..500, 500..1000].map(|rows| data.take(&rows.collect::<Vec<_>>()).unwrap());
    let learner = NeuralNetwork { epochs: 60, ..NeuralNetwork::default() };
    let made = train(&learner, &halves[0]).predict(halves[1].features()).unwrap();
    let error = xigua_metrics::mse(&signal[500..], made.values(), None).unwrap();
    assert!(error < 0.1, "{error}");
}

#[test]
fn the_penalty_shrinks_the_fit() {
    let data = Shape { rows: 200, numbers: 5, levels: &[4], ..Shape::default() }.generate();
    let left = [0.0, 50.0, 1e300].map(|l2| unexplained(&NeuralNetwork { l2, ..small() }, &data));
    assert!(left[0] < left[1] && left[1] < left[2] && left[2] > 0.95, "{left:?}");
}

#[test]
fn early_stopping_keeps_the_best_epoch() {
    let data = Shape { rows: 400, numbers: 30, classes: 2, ..Shape::default() }.generate();
    let learner = NeuralNetwork { epochs: 500, early_stopping: 5, ..small() };
    let Training { ending, epochs, kept } = train(&learner, &data).model().training();
    assert!(ending == Ending::StoppedEarly && kept > 0 && epochs == kept + 5);

    let shorter = NeuralNetwork { epochs: kept, ..learner.clone() };
    assert_eq!(predictions(&shorter, &data), predictions(&learner, &data));
    assert_eq!(train(&shorter, &data).model().notes()[0], FitNote::EpochLimit);
}

#[test]
fn early_stopping_holds_whole_groups_back() {
    // Each group is ten copies of a row with a random label, which can only be memorised.
    let rows: Vec<u32> = (0..1000).map(|row| row / 10).collect();
    let mut rng = Seed::new(3).rng();
    let labels = Target::classes("y", (0..100).map(|_| rng.below(2))).unwrap();
    let data = Shape { rows: 100, numbers: 40, ..Shape::default() }.generate();
    let data = data.with_target(labels).unwrap().take(&rows).unwrap();
    let learner = NeuralNetwork { early_stopping: 5, ..small() };
    assert!(train(&learner, &data).model().training().kept > 30);
    assert!(train(&learner, &data.with_groups(rows).unwrap()).model().training().kept < 10);
}

#[test]
fn steps_that_run_away_leave_the_baseline_and_a_note() {
    for (classes, learning_rate, word) in [(0, 1e30, "diverged"), (3, 1e4, "constant")] {
        let data = Shape { rows: 60, numbers: 3, classes, ..Shape::default() }.generate();
        let learner = NeuralNetwork { learning_rate, epochs: 5, ..small() };
        assert_close(&predictions(&learner, &data), &predictions(&Baseline {}, &data), 1e-6);
        assert!(train(&learner, &data).model().notes()[0].to_string().contains(word));
    }
}

#[test]
fn an_absent_class_gets_probability_zero() {
    let data = Shape { rows: 60, numbers: 2, classes: 3, ..Shape::default() }.generate();
    let Truth::Labels(labels) = data.view().truth() else { unreachable!() };
    for present in [&[0, 2][..], &[1]] {
        let rows: Vec<u32> = (0..60).filter(|&at| present.contains(&labels[at as usize])).collect();
        let model = small().fit(&data.view().select(&rows).unwrap(), SEED).unwrap();
        let made = model.predict(&data.features().rows()).unwrap();
        assert!(
            (0..3).all(|class| (made.row(0)[class as usize] > 0.0) == present.contains(&class))
        );
        assert_eq!(model.notes().len(), 1);
    }
}

#[test]
fn bad_settings_are_named() {
    let data = regression(&[&[1.0, 2.0]], &[1.0, 2.0]);
    for (name, learner) in [
        ("hidden", NeuralNetwork { hidden: vec![4, 0], ..small() }),
        ("hidden", NeuralNetwork { hidden: vec![usize::MAX; 2], ..small() }),
        ("epochs", NeuralNetwork { epochs: 0, ..small() }),
        ("batch_size", NeuralNetwork { batch_size: 0, ..small() }),
        ("learning_rate", NeuralNetwork { learning_rate: f64::NAN, ..small() }),
        ("l2", NeuralNetwork { l2: -1.0, ..small() }),
        ("validation_fraction", NeuralNetwork { validation_fraction: 1.0, ..small() }),
        (
            "validation_fraction",
            NeuralNetwork { validation_fraction: 0.3, early_stopping: 0, ..small() },
        ),
    ] {
        let refusal = learner.fit(&data.view(), SEED);
        assert!(matches!(refusal, Err(Error::Setting { setting, .. }) if setting == name));
    }
}
