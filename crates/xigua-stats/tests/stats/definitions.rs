//! Fast formulas against the definitions that they stand for.

use xigua_core::{Rng, Seed};
use xigua_stats::*;

use crate::{assert_near, assert_prints};

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// DeLong's mean and variance of a `kernel` over every pair of a positive row and a negative one.
fn over_pairs(positive: &[bool], kernel: impl Fn(usize, usize) -> f64) -> (f64, f64) {
    let (ups, downs): (Vec<usize>, Vec<usize>) = (0..positive.len()).partition(|&r| positive[r]);
    let of_ups: Vec<f64> = ups.iter().map(|&u| mean(downs.iter().map(|&d| kernel(u, d)))).collect();
    let of_downs = downs.iter().map(|&d| mean(ups.iter().map(|&u| kernel(u, d)))).collect();
    let overall = mean(of_ups.clone());
    let variance =
        |of: Vec<f64>| mean(of.iter().map(|x| (x - overall).powi(2))) / (of.len() - 1) as f64;
    (overall, variance(of_ups) + variance(of_downs))
}

#[test]
fn delong_equals_its_sum_over_pairs() {
    for seed in 0..20 {
        let mut rng = Seed::new(seed).rng();
        let positive: Vec<bool> = (0..30 + seed).map(|row| row % 3 == 0).collect();
        let [a, b] = [2.0, 1.0].map(|skill| {
            let score = |&up: &bool| (2.0 * rng.normal() + skill * f64::from(up)).round();
            positive.iter().map(score).collect::<Vec<_>>()
        });
        let win = |of: &[f64], up: usize, down: usize| {
            f64::from(of[up] > of[down]) + 0.5 * f64::from(of[up] == of[down])
        };
        let test = delong(&positive, &a, &b).unwrap();
        let (gap, variance) = over_pairs(&positive, |u, d| win(&a, u, d) - win(&b, u, d));
        assert_near(test.outcome.statistic(), gap / variance.sqrt());
        assert_near(test.interval(0.95).unwrap().high, gap + 1.959_963_984_54 * variance.sqrt());

        let (auc, variance) = over_pairs(&positive, |u, d| win(&a, u, d));
        let logit = |auc: f64| (auc / (1.0 - auc)).ln();
        let reach = logit(auc) - logit(auc_interval(&positive, &a, 0.95).unwrap().low);
        assert_near(test.auc_a, auc);
        assert_near(reach, 1.959_963_984_54 * variance.sqrt() / (auc * (1.0 - auc)));
    }
}

#[test]
fn no_information_losses_equal_their_sums_over_pairs() {
    let mut rng = Seed::new(1).rng();
    let draw = |rng: &mut Rng, below| (0..25).map(|_| rng.below(below)).collect::<Vec<_>>();
    let [truth, predicted, copies] = [3, 5, 4].map(|below| draw(&mut rng, below));
    let copied = || (0..25).flat_map(|row| std::iter::repeat_n(row, copies[row] as usize));
    let gaps = || {
        let pairs = copied().flat_map(|i| copied().map(move |j| (i, j)));
        pairs.map(|(i, j)| f64::from(truth[i].abs_diff(predicted[j])))
    };
    let numbers =
        |of: &[u32], offset| of.iter().map(|&n| f64::from(n) + offset).collect::<Vec<_>>();
    let weights = numbers(&copies, 0.0);

    let error = no_information_error(&truth, &predicted, Some(&weights)).unwrap();
    assert_near(error, mean(gaps().map(|gap| gap.min(1.0))));
    let [truth, predicted] = [&truth, &predicted].map(|of| numbers(of, 2f64.powi(40)));
    let mse = no_information_mse(&truth, &predicted, Some(&weights)).unwrap();
    assert_near(mse, mean(gaps().map(|gap| gap * gap)));
}

#[test]
fn the_no_information_error_of_many_rows_comes_from_counts() {
    let labels = |tenths| (0..100_000).map(|row| u32::from(row % 10 >= tenths)).collect::<Vec<_>>();
    assert_near(no_information_error(&labels(7), &labels(6), None).unwrap(), 0.46);
}

#[test]
fn the_632_plus_weight_grows_with_overfitting() {
    let weight = 0.632 / (1.0 - 0.368 * (0.3 - 0.1) / (0.5 - 0.1));
    assert_near(point_632_plus(0.1, 0.3, 0.5).unwrap(), (1.0 - weight) * 0.1 + weight * 0.3);
    assert_near(point_632_plus(0.0, 0.6, 0.5).unwrap(), 0.632 * 0.6 + 0.368 * 0.5);
    assert_eq!(point_632_plus(0.3, 0.2, 0.5), point_632(0.3, 0.2));
    assert_eq!(point_632_plus(0.5, 0.6, 0.5), point_632(0.5, 0.6));
}

#[test]
fn hoeffdings_size_is_the_least_that_meets_the_bound() {
    for (epsilon, delta) in [(0.1, 0.05), (0.013, 1e-6), (0.5, 0.5)] {
        let rows = hoeffding_test_size(epsilon, delta).unwrap();
        let bound = |rows: u64| 2.0 * (-2.0 * rows as f64 * epsilon * epsilon).exp();
        assert!(bound(rows) <= delta && bound(rows - 1) > delta);
        let margin = |rows| hoeffding_margin(rows, delta).unwrap();
        assert!(margin(rows) <= epsilon && margin(rows - 1) > epsilon);
    }
}

#[test]
fn the_posterior_is_students_t_around_the_mean() {
    // With one degree of freedom it is Cauchy's distribution, here with centre 2 and scale 2.
    let posterior = corrected_t(&[1.0, 3.0], 1.5).unwrap().posterior(4.0).unwrap();
    assert_near(posterior.above, 0.25);
    assert_near(posterior.below, 0.5 - 3f64.atan() / std::f64::consts::PI);
    assert_prints(posterior.within, "0.647584");
}

#[test]
fn an_interval_between_two_bounds_is_wilsons() {
    for (count, trials) in [(1, 10), (7, 20), (95, 100)] {
        let rate = count as f64 / trials as f64;
        let reach = 1.959_963_984_540_054 * (rate * (1.0 - rate) / trials as f64).sqrt();
        let wilson = xigua_stats::wilson_interval(count, trials, 0.95).unwrap();
        let stretched = xigua_stats::Interval::within((1.0, 3.0), 1.0 + 2.0 * rate, 2.0 * reach);
        crate::assert_near(stretched.low, 1.0 + 2.0 * wilson.low);
        crate::assert_near(stretched.high, 1.0 + 2.0 * wilson.high);
    }
}

#[test]
fn placements_weigh_every_pair() {
    let mut rng = xigua_core::Seed::new(3).rng();
    let positive: Vec<bool> = (0..40).map(|_| rng.below(3) == 0).collect();
    let [scores, weights] =
        [6, 4].map(|n| (0..40).map(|_| f64::from(rng.below(n))).collect::<Vec<_>>());
    let wins = xigua_stats::placements(&positive, &scores, Some(&weights)).unwrap();
    for row in 0..40 {
        let sign = if positive[row] { 0.5 } else { -0.5 };
        let won = |other: usize| {
            weights[other] * (0.5 + sign * (scores[row] - scores[other]).clamp(-1.0, 1.0))
        };
        let others = (0..40).filter(|&other| positive[other] != positive[row]);
        assert_eq!(wins[row], others.map(won).sum::<f64>());
    }
}

#[test]
fn optimism_is_all_that_the_best_of_equal_means_is_above_them() {
    const ROWS: usize = 60;
    let (mut rng, trials) = (xigua_core::Seed::new(8).rng(), 150);
    let (mut best, mut expected) = (0.0, 0.0);
    for trial in 0..trials {
        let mut learner = || (0..ROWS).map(|_| rng.normal() / ROWS as f64).collect::<Vec<_>>();
        let mut learners: Vec<Vec<f64>> = (0..10).map(|_| learner()).collect();
        let mean = |rows: &[f64]| rows.iter().sum::<f64>();
        learners.sort_by(|a, b| mean(b).total_cmp(&mean(a)));
        let rival = |rows: &Vec<f64>| xigua_stats::Rival {
            gap: mean(&learners[0]) - mean(rows),
            winners_share: 0.5,
            influence: learners[0].iter().zip(rows).map(|(winner, rival)| winner - rival).collect(),
        };
        let rivals: Vec<_> = learners[1..].iter().map(rival).collect();
        let optimism = xigua_stats::selection_optimism(&rivals, trial.into()).unwrap();
        best += mean(&learners[0]) / trials as f64;
        expected += (mean(&learners[0]) - optimism) / trials as f64;
    }
    // The largest of ten normals is 1.54 standard errors, here 0.2, above their mean of 0.
    assert!((best - 0.2).abs() < 0.03 && expected.abs() < 0.03, "{best}, {expected}");
}
