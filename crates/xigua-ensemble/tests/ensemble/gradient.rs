//! Gradient boosting.

use xigua_conformance::Suite;
use xigua_core::{Column, Dataset, FitNote, Learner, Model, Seed, Table};
use xigua_ensemble::{GradientBoosting, Loss, Staged};

use crate::*;

fn short() -> GradientBoosting {
    GradientBoosting { rounds: 8, max_depth: 3, learning_rate: 0.5, ..Default::default() }
}

fn with_loss(loss: Loss) -> GradientBoosting {
    GradientBoosting { loss: Some(loss), max_depth: 3, ..Default::default() }
}

#[test]
fn it_conforms() {
    Suite::saved(&short()).large_rows(3000).assert();
    for loss in [Loss::Absolute, Loss::Huber] {
        Suite::saved(&GradientBoosting { loss: Some(loss), ..short() }).regression_only().assert();
    }
    let random = GradientBoosting {
        row_fraction: 0.7,
        column_fraction: 0.6,
        early_stopping: Some(2),
        ..short()
    };
    Suite::saved(&random).randomised().assert();
}

#[test]
fn stages_are_shorter_fits() {
    assert_stages_are_smaller_fits(|rounds| GradientBoosting {
        rounds,
        row_fraction: 0.8,
        ..short()
    });
}

#[test]
fn a_fit_that_is_shared_among_threads_keeps_its_bits() {
    let data = regression(generated(140_000, 1, noisy_sum));
    let plain = GradientBoosting { rounds: 2, ..short() };
    let random = GradientBoosting {
        row_fraction: 0.9,
        node_column_fraction: Some(0.7),
        random_thresholds: true,
        ..plain.clone()
    };
    for booster in [plain, random] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| serde_json::to_string(&fitted(&booster, &data)).unwrap())
        };
        assert_eq!(on(1), on(3));
    }
}

#[test]
fn an_absent_class_gets_probability_zero_and_a_note() {
    let data = labelled(numbers(&[1.0, 2.0, 3.0, 4.0, 5.0]), "aaccb");
    let train = data.view().select(&[0, 1, 2, 3]).unwrap();
    let model = GradientBoosting { min_child_weight: 0.0, ..Default::default() }
        .fit(&train, Seed::new(0))
        .unwrap();
    let predictions = model.predict(&train.rows()).unwrap();
    assert_eq!(predictions.labels(), [0, 0, 2, 2]);
    assert!((0..4).all(|row| predictions.row(row)[1] == 0.0));
    assert_eq!(model.notes()[0], FitNote::AbsentClasses);
}

#[test]
fn a_lone_positive_gets_a_finite_leaf() {
    let x: Vec<f64> = (0..1000).map(|row| f64::from(row == 999)).collect();
    let data = classification((numbers(&x), x.clone()));
    let booster = |l2, rounds| GradientBoosting {
        l2,
        rounds,
        learning_rate: 1.0,
        min_child_weight: 0.0,
        ..Default::default()
    };
    let p = answers(&fitted(&booster(1.0, 1), &data), &numbers(&[1.0]))[1];
    assert!(((p / (1.0 - p)).ln() - (1.0f64 / 999.0).ln() - 0.998_003).abs() < 1e-6);

    let unpenalised = booster(0.0, 20).train(&data.view(), Seed::new(0)).unwrap();
    assert_eq!(unpenalised.predict(&numbers(&[0.0, 1.0])).unwrap().labels(), [0, 1]);
}

#[test]
fn robust_losses_shrug_off_outliers() {
    let spoiled = |x: &[f64; 4], rng: &mut Rng| {
        noisy_sum(x, rng) + if rng.unit() < 0.03 { 300.0 } else { 0.0 }
    };
    let (data, (new, truth)) =
        (regression(generated(2000, 2, spoiled)), generated(2000, 3, noisy_sum));
    let error = |loss| mean_squared_error(&answers(&fitted(&with_loss(loss), &data), &new), &truth);
    assert!(error(Loss::Squared) > 50.0);
    assert!(error(Loss::Absolute) < 0.6, "{}", error(Loss::Absolute));
    assert!(error(Loss::Huber) < 1.0, "{}", error(Loss::Huber));
}

#[test]
fn hubers_loss_settles_where_the_clipped_errors_cancel() {
    // With threshold 1, three errors of -1/3 balance the outlier's clipped 1.
    let data = regression((numbers(&[0.0; 4]), vec![0.0, 0.0, 0.0, 100.0]));
    let booster =
        GradientBoosting { huber_delta: Some(1.0), rounds: 400, ..with_loss(Loss::Huber) };
    assert!((answers(&fitted(&booster, &data), data.features())[0] - 1.0 / 3.0).abs() < 1e-9);
}

#[test]
fn early_stopping_ends_before_the_noise_is_fitted() {
    let noisier = |x: &[f64; 4], rng: &mut Rng| x[0] + 2.0 * rng.normal();
    let (data, (new, truth)) =
        (regression(generated(1500, 4, noisier)), generated(3000, 5, noisier));
    let long = GradientBoosting { rounds: 300, ..Default::default() };
    let stopped = fitted(&GradientBoosting { early_stopping: Some(10), ..long.clone() }, &data);
    assert!((3..60).contains(&stopped.stages()) && stopped.notes()[0] == FitNote::StoppedEarly);
    let error = |model| mean_squared_error(&answers(model, &new), &truth);
    assert!(error(&stopped) < 0.9 * error(&fitted(&long, &data)));
    assert_eq!(stopped.importance().unwrap().ranked()[0].0, 0);
}

#[test]
fn one_split_gathers_categories_that_are_far_apart_in_name() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let features = Table::new(vec![Column::categories("c", names.repeat(20))]).unwrap();
    let values = [0.0, 6.0].repeat(60);
    let booster = GradientBoosting {
        rounds: 1,
        max_depth: 1,
        learning_rate: 1.0,
        l2: 0.0,
        ..Default::default()
    };
    assert_eq!(
        answers(&fitted(&booster, &regression((features.clone(), values.clone()))), &features),
        values
    );
}

#[test]
fn settings_that_do_not_suit_the_data_are_named() {
    let refusal = |booster: GradientBoosting, data: &Dataset| {
        booster.fit(&data.view(), Seed::new(0)).unwrap_err().to_string()
    };
    let (classes, negative) =
        (labelled(numbers(&[1.0, 2.0, 3.0]), "abc"), regression((numbers(&[1.0]), vec![-2.0])));
    assert!(refusal(with_loss(Loss::Logistic), &classes).contains("softmax"));
    assert!(refusal(with_loss(Loss::Softmax), &negative).contains("for numbers"));
    assert!(refusal(with_loss(Loss::Poisson), &negative).contains("the value -2"));
    assert!(
        refusal(GradientBoosting { learning_rate: f64::NAN, ..short() }, &classes)
            .contains("learning_rate")
    );
}

#[test]
fn hubers_loss_learns_a_region_whose_errors_are_all_large() {
    let step = |x: &[f64; 4], rng: &mut Rng| rng.normal() + if x[0] > 1.6 { 1000.0 } else { 0.0 };
    let model = fitted(&with_loss(Loss::Huber), &regression(generated(1000, 6, step)));
    let far = answers(&model, &Table::from_rows(&[[2.0, 0.0, 0.0, 0.0]]).unwrap())[0];
    assert!((far - 1000.0).abs() < 5.0, "{far}");
}

#[test]
fn weights_that_sum_to_one_give_the_model_of_equal_rows() {
    let data = regression(generated(256, 7, noisy_sum));
    let normalised = data.clone().with_weights(vec![1.0 / 256.0; 256]).unwrap();
    let [plain, weighted] =
        [&data, &normalised].map(|data| answers(&fitted(&short(), data), data.features()));
    assert_eq!(plain, weighted);
    let forest = xigua_ensemble::RandomForest { trees: 5, ..Default::default() };
    let [plain, weighted] =
        [&data, &normalised].map(|data| answers(&fitted(&forest, data), data.features()));
    assert_eq!(plain, weighted);
}

#[test]
fn a_category_of_many_levels_is_used_for_its_signal_and_not_for_its_noise() {
    let table = |seed: u64, effect: f64| {
        let (numbers, mut y) = generated(3000, seed, noisy_sum);
        let mut rng = Seed::new(seed).named("shop").rng();
        let shops: Vec<u32> = (0..3000).map(|_| rng.below(150)).collect();
        y.iter_mut().zip(&shops).for_each(|(y, shop)| *y += effect * f64::from(shop % 2));
        let names = (0..150).map(|shop| format!("shop {shop}")).collect();
        let mut columns = numbers.columns().to_vec();
        columns.push(Column::from_codes("shop", names, shops).unwrap());
        (Table::new(columns).unwrap(), y)
    };
    let error = |effect: f64, columns: &[usize]| {
        let (train, (test, truth)) = (regression(table(1, effect)), table(2, effect));
        let model =
            GradientBoosting::default().fit(&train.view().with_columns(columns), Seed::new(0));
        mean_squared_error(&answers(&model.unwrap(), &test), &truth)
    };
    let without = error(0.0, &[0, 1, 2, 3]);
    let [noise, signal] = [0.0, 2.0].map(|effect| error(effect, &[0, 1, 2, 3, 4]));
    assert!(noise < 1.05 * without, "{noise} against {without}");
    // Ignoring the shop would add 1.
    assert!(signal < without + 0.1, "{signal} against {without}");
}

#[test]
fn its_random_and_refitted_forms_conform() {
    let booster = GradientBoosting {
        max_leaves: Some(5),
        min_leaf: Some(2),
        node_column_fraction: Some(0.5),
        random_thresholds: true,
        shared_trees: true,
        early_stopping: Some(2),
        refit_leaves: true,
        ..short()
    };
    Suite::saved(&booster).randomised().assert();
}

/// How many training rows get each of the answers of one whole step.
fn leaf_sizes(booster: GradientBoosting, data: &Dataset) -> Vec<usize> {
    let booster = GradientBoosting { rounds: 1, learning_rate: 1.0, l2: 0.0, ..booster };
    let mut values = answers(&fitted(&booster, data), data.features());
    values.sort_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).map(<[f64]>::len).collect()
}

#[test]
fn leaves_are_as_few_and_as_large_as_asked() {
    let (data, deep) =
        (regression(generated(300, 1, noisy_sum)), GradientBoosting { max_depth: 20, ..short() });
    assert_eq!(
        leaf_sizes(GradientBoosting { max_leaves: Some(7), ..deep.clone() }, &data).len(),
        7
    );
    let sizes = leaf_sizes(GradientBoosting { min_leaf: Some(25), ..deep }, &data);
    assert!(sizes.len() > 6 && sizes.iter().all(|&rows| rows >= 25), "{sizes:?}");

    // After the first split, the right half has the most to gain.
    let steps = regression((numbers(&[0.0, 1.0, 2.0, 3.0]), vec![0.0, 1.0, 100.0, 110.0]));
    assert_eq!(leaf_sizes(GradientBoosting { max_leaves: Some(3), ..short() }, &steps), [2, 1, 1]);
}

#[test]
fn refitted_leaves_are_the_means_of_all_their_rows() {
    let (features, targets) = generated(200, 1, noisy_sum);
    let booster = GradientBoosting {
        rounds: 1,
        learning_rate: 1.0,
        l2: 0.0,
        early_stopping: Some(1),
        refit_leaves: true,
        ..short()
    };
    let found =
        answers(&fitted(&booster, &regression((features.clone(), targets.clone()))), &features);
    let mean_of_leaf = |leaf: &f64| {
        let rows: Vec<f64> =
            found.iter().zip(&targets).filter(|row| row.0 == leaf).map(|row| *row.1).collect();
        rows.iter().sum::<f64>() / rows.len() as f64
    };
    assert_close(&found, &found.iter().map(mean_of_leaf).collect::<Vec<_>>(), 1e-9);
}

#[test]
fn the_quantile_loss_leaves_that_fraction_of_new_rows_below() {
    let (train, (features, targets)) =
        (regression(generated(3000, 1, noisy_sum)), generated(5000, 2, noisy_sum));
    for quantile in [0.1, 0.8] {
        let booster = GradientBoosting {
            quantile: Some(quantile),
            min_leaf: Some(50),
            ..with_loss(Loss::Quantile)
        };
        let found = answers(&fitted(&booster, &train), &features);
        let below = found.iter().zip(&targets).filter(|(found, target)| target < found).count();
        assert_close(&[below as f64 / 5000.0], &[quantile], 0.03);
    }
}

#[test]
fn shared_trees_learn_several_classes_as_well() {
    let [train, test] = [1, 2].map(|seed| classification(generated(1000, seed, three_classes)));
    let loss = |shared_trees| {
        let booster = GradientBoosting { shared_trees, max_depth: 3, ..Default::default() };
        score(Metric::LogLoss, &fitted(&booster, &train), &test)
    };
    assert!(loss(true) < 1.05 * loss(false) && loss(true) != loss(false));
}
