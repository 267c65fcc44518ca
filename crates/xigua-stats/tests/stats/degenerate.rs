//! Inputs on which a careless test divides by zero, believes rounding, or panics.

use xigua_split::{Population, Protocol};
use xigua_stats::*;

use crate::{assert_near, assert_prints};

const GAPS: [f64; 5] = [0.01, 0.02, 0.03, 0.04, 0.05];

#[track_caller]
fn assert_tested(outcome: Outcome, statistic: &str, p: &str) {
    assert_prints(outcome.statistic(), statistic);
    assert_prints(outcome.p(), p);
}

#[test]
fn repeats_do_not_shrink_the_correction() {
    let corrected = |repeats| {
        let splits = Protocol::k_fold(5, repeats).splits(&Population::new(23), 0.into()).unwrap();
        let (gaps, zeros) = (GAPS.repeat(repeats), vec![0.0; 5 * repeats]);
        Resampled::new(&splits, &gaps, &zeros).unwrap().corrected_t().unwrap().outcome
    };
    assert_tested(one_sample_t(&GAPS, 0.0).unwrap().outcome, "4.2426", "0.013236");
    assert_tested(corrected(1), "2.8284", "0.047421");
    assert_tested(corrected(2), "3.4017", "0.007852");
    assert_prints(one_sample_t(&GAPS.repeat(2), 0.0).unwrap().p(), "0.000131");
}

#[test]
fn a_test_refuses_splits_that_it_does_not_fit() {
    let fits = |protocol: Protocol| {
        let splits = protocol.splits(&Population::new(10), 0.into()).unwrap();
        let gaps = GAPS.repeat(2);
        let scores = Resampled::new(&splits, &gaps[..splits.len()], &[0.0; 10][..splits.len()]);
        assert!(Resampled::new(&splits, &[0.0; 11], &[0.0; 11]).is_err());
        let scores = scores.unwrap();
        (scores.corrected_t().is_ok(), scores.five_by_two().is_ok())
    };
    assert_eq!(fits(Protocol::k_fold(2, 5)), (true, true));
    assert_eq!(fits(Protocol::k_fold(5, 2)), (true, false));
    assert_eq!(fits(Protocol::HoldOut { test_fraction: 0.5, repeats: 10 }), (true, false));
    assert_eq!(fits(Protocol::HoldOut { test_fraction: 0.5, repeats: 1 }), (false, false));
    assert_eq!(fits(Protocol::LeaveOneOut), (false, false));
    assert_eq!(fits(Protocol::Bootstrap { repeats: 10 }), (false, false));
    assert_eq!(fits(Protocol::Forward { folds: Some(4), gap: 0.0 }), (false, false));
}

#[test]
fn rounding_is_not_variance() {
    let a = [0.8, 0.9, 0.7, 0.6, 0.3].repeat(2);
    let b = [0.7, 0.8, 0.6, 0.5, 0.2].repeat(2);
    let a_by_sums: Vec<f64> = b.iter().map(|score| score + 0.1).collect();
    assert_ne!(a, a_by_sums);
    for (other, expected) in [(&b, Outcome::ConstantGap), (&a_by_sums, Outcome::Identical)] {
        let test = paired_corrected_t(&a, other, 0.25).unwrap();
        assert_eq!(
            (test.outcome, test.interval(0.95), test.posterior(0.01)),
            (expected, None, None)
        );
        let both = five_by_two(&a, other).unwrap();
        assert_eq!((both.t, both.f), (expected, expected));
    }
    assert_near(paired_t(&a, &b).unwrap().mean, 0.1);
    for ties in [Ties::Split, Ties::Drop] {
        assert_eq!(wilcoxon(&a, &a_by_sums, ties).unwrap().outcome, Outcome::Identical);
        assert_eq!(sign_test(&a, &a_by_sums, ties).unwrap().p, 1.0);
    }
}

#[test]
fn units_do_not_matter() {
    for (scale, offset) in [(1e-300, 0.0), (1e300, 0.0), (100.0, 2f64.powi(40))] {
        let test = paired_t(&GAPS.map(|gap| gap * scale + offset), &[offset; 5]).unwrap();
        assert_tested(test.outcome, "4.2426", "0.013236");
    }
}

#[test]
fn few_or_equal_disagreements() {
    let test = |a, b| mcnemar_counts(a, b).unwrap();
    assert_eq!((test(2, 2).p, test(2, 2).chi_square.p()), (1.0, Some(1.0)));
    assert_near(test(1, 9).p, 22.0 / 1024.0);
    assert_tested(test(1, 9).chi_square, "4.9", "0.026857");
    assert_eq!((test(0, 0).p, test(0, 0).chi_square), (1.0, Outcome::Identical));
}

#[test]
fn unanimous_data_sets() {
    let ranking =
        Ranking::new(&["a", "b", "c"], &[[1.0, 2.0, 3.0]; 20], Better::Lower, 0.05).unwrap();
    let test = ranking.friedman.textbook;
    assert_eq!((test.chi2, test.f, test.reason), (Some(40.0), None, Some(Undefined::Unanimous)));
    assert_near(test.p(), (-20f64).exp());
    assert_prints(ranking.pairs[0].gap.p_nemenyi, "0.0044635");
    assert_prints(ranking.pairs[1].gap.p_nemenyi, "7.617e-10");
    assert_prints(ranking.critical_difference, "0.7411");
    assert!(ranking.pairs.iter().all(|pair| pair.differs) && ranking.cliques.is_empty());
}

#[test]
fn a_table_of_ties() {
    let ranking = Ranking::new(&["a", "b", "c"], &[[0.5; 3]; 20], Better::Higher, 0.05).unwrap();
    for test in [ranking.friedman.textbook, ranking.friedman.tie_corrected] {
        assert_eq!((test.chi2, test.p(), test.reason), (None, None, Some(Undefined::Identical)));
    }
    assert!(!ranking.friedman.significant);
    assert_eq!(ranking.cliques, [["a", "b", "c"]]);
}

#[test]
fn five_equal_repeats() {
    let test = five_by_two(&[0.03, 0.01].repeat(5), &[0.0; 10]).unwrap();
    assert_tested(test.t, "2.1213", "0.087359");
    assert_tested(test.f, "2.5", "0.161835");
}

#[test]
fn aucs_without_variance() {
    let positive = [false, false, true, true];
    let (perfect, flat) = ([1.0, 2.0, 3.0, f64::INFINITY], [0.0, -0.0, -0.0, 0.0]);
    assert_eq!(delong(&positive, &perfect, &perfect).unwrap().outcome, Outcome::Identical);
    let test = delong(&positive, &perfect, &flat).unwrap();
    assert_eq!((test.auc_b, test.outcome, test.interval(0.95)), (0.5, Outcome::ConstantGap, None));

    let interval = |scores: &[f64], copies| {
        auc_interval(&positive.repeat(copies), &scores.repeat(copies), 0.95).unwrap()
    };
    assert!((0.9..0.99).contains(&interval(&perfect, 25).low));
    assert!(interval(&perfect, 1).low < interval(&perfect, 25).low);
    assert!((0.35..0.45).contains(&interval(&flat, 25).low));
    assert_near(interval(&flat, 25).high, 1.0 - interval(&flat, 25).low);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let rank = |names: &[&str], alpha| Ranking::new(names, &[[1.0, 2.0]; 2], Better::Lower, alpha);
    let refusals = [
        (paired_t(&[1.0], &[2.0]).err(), "at least 2"),
        (paired_t(&GAPS, &[2.0]).err(), "do not pair"),
        (paired_t(&[1.0, f64::NAN], &[2.0, 1.0]).err(), "score 1 is NaN"),
        (paired_t(&[f64::MAX, 0.0], &[f64::MIN, 1.0]).err(), "difference 0 is inf"),
        (corrected_t(&GAPS, f64::NAN).err(), "test_train_ratio"),
        (five_by_two(&GAPS, &GAPS).err(), "5 repeats of 2 folds"),
        (holm(&[0.5, f64::NAN]).err(), "not a p-value"),
        (binomial_test(3, 2, 0.5).err(), "at most the 2 trials"),
        (wilson_interval(0, 0, 0.95).err(), "trials"),
        (wilson_interval(1, 2, 95.0).err(), "`level` must be between 0 and 1"),
        (mcnemar_counts(u64::MAX, u64::MAX).err(), "2^40"),
        (wilcoxon(&[], &[], Ties::Drop).err(), "at least 1"),
        (delong(&[true; 5], &GAPS, &GAPS).err(), "rows of one class"),
        (friedman(&[&GAPS[..], &GAPS[1..]], Better::Lower).err(), "data set 1"),
        (friedman(&[GAPS], Better::Lower).err(), "too few data sets"),
        (rank(&["a", "a"], 0.05).err(), "occurs twice"),
        (rank(&["a"], 0.05).err(), "1 names for 2"),
        (rank(&["a", "b"], 0.0).err(), "alpha"),
        (hoeffding_test_size(1e-12, 0.05).err(), "epsilon"),
        (no_information_error(&[0], &[0], Some(&[0.0])).err(), "weights"),
    ];
    for (error, cause) in refusals {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
