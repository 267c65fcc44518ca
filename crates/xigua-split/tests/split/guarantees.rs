//! What every protocol promises.

use xigua_core::Seed;
use xigua_split::{Population, Protocol, Shortfall, Split, Splits};

use crate::{Drawn, count, distinct, splits, tests};

const PROTOCOLS: [Protocol; 8] = [
    Protocol::KFold { folds: None, repeats: 12, shuffle: true },
    Protocol::KFold { folds: None, repeats: 1, shuffle: false },
    Protocol::HoldOut { test_fraction: 0.01, repeats: 3 },
    Protocol::HoldOut { test_fraction: 0.9, repeats: 3 },
    Protocol::OrderedHoldOut { test_fraction: 0.3, gap: 0.0 },
    Protocol::LeaveOneOut,
    Protocol::Bootstrap { repeats: 3 },
    Protocol::Forward { folds: None, gap: 0.0 },
];

fn for_all(check: impl Fn(&Drawn, &Population, &Splits)) {
    for drawn in (0..120).map(Drawn::new) {
        for population in [drawn.stratified(), drawn.grouped()] {
            for protocol in PROTOCOLS {
                check(&drawn, &population, &splits(protocol, &population));
            }
        }
    }
}

fn all(splits: &Splits) -> Vec<Split> {
    splits.iter().collect()
}

#[test]
fn sides_have_ascending_rows_and_share_no_group() {
    for_all(|_, population, splits| {
        let alone: Vec<u32> = (0..population.rows() as u32).collect();
        let groups = population.groups().unwrap_or(&alone);
        for Split { train, test, .. } in splits.iter() {
            assert!(!train.is_empty() && train.is_sorted_by(|a, b| a < b));
            assert!(!test.is_empty() && test.is_sorted_by(|a, b| a < b));
            assert!(distinct(groups, &train).is_disjoint(&distinct(groups, &test)));
        }
    });
}

#[test]
fn summaries_agree_with_the_splits() {
    for_all(|drawn, population, splits| {
        let made = all(splits);
        let rows: Vec<u32> = (0..population.rows() as u32).collect();
        let mut untested = rows.clone();
        untested.retain(|row| made.iter().all(|split| !split.test.contains(row)));
        assert_eq!(splits.untested(), untested);

        let total = |size: fn(&Split) -> usize| made.iter().map(size).sum::<usize>() as f64;
        let ratio = total(|split| split.test.len()) / total(|split| split.train.len());
        assert!((splits.test_train_ratio() - ratio).abs() < 1e-12);

        let shortfall = |stratum| {
            let lacks = |side: &[u32]| count(&drawn.strata, side, stratum) == 0;
            let untrained = made.iter().filter(|split| lacks(&split.train)).count();
            let untested = made.iter().filter(|split| lacks(&split.test)).count();
            (untrained + untested > 0).then_some(Shortfall { stratum, untrained, untested })
        };
        let expected = distinct(&drawn.strata, &rows).into_iter().filter_map(shortfall);
        assert_eq!(splits.shortfalls(&drawn.strata), expected.collect::<Vec<_>>());
    });
}

#[test]
fn a_partition_gives_the_fold_that_tests_each_row() {
    for_all(|_, _, splits| {
        let has_folds = matches!(splits.protocol(), Protocol::KFold { .. } | Protocol::LeaveOneOut);
        assert_eq!(splits.partition(splits.repeats()), None);
        for (index, split) in splits.iter().enumerate() {
            assert_eq!(splits.test(index), split.test);
            let partition = splits.partition(index / splits.folds());
            assert_eq!(partition.is_some(), has_folds);
            if let Some(folds) = partition {
                let fold = (index % splits.folds()) as u32;
                let (test, train) =
                    (0..folds.len() as u32).partition(|&r| folds[r as usize] == fold);
                assert_eq!(split, Split { train, counts: None, test });
            }
        }
    });
}

#[test]
fn names_of_groups_and_strata_and_the_order_of_asking_do_not_matter() {
    for_all(|drawn, population, made| {
        let rename = |of: &[u32]| of.iter().map(|n| !n.wrapping_mul(0x9e37_79b9)).collect();
        let (strata, groups): (Vec<u32>, Vec<u32>) = (rename(&drawn.strata), rename(&drawn.groups));
        let mut renamed = population.clone().with_strata(&strata);
        if population.groups().is_some() {
            renamed = renamed.with_groups(&groups);
        }
        let again = splits(made.protocol(), &renamed);
        let backwards: Vec<Split> = (0..again.len()).rev().map(|index| again.get(index)).collect();
        assert!(made.iter().eq(backwards.into_iter().rev()));
    });
}

#[test]
fn threads_see_the_same_splits() {
    let shared = splits(Protocol::k_fold(3, 40), &Population::new(50));
    let expected = all(&shared);
    std::thread::scope(|scope| {
        for stride in [1, 7, 31] {
            let (shared, expected) = (&shared, &expected);
            let indices = (0..120).map(move |step| step * stride % 120);
            scope.spawn(move || indices.for_each(|at| assert_eq!(shared.get(at), expected[at])));
        }
    });
}

/// Stored runs and exported splits depend on these lists.
#[test]
fn splits_never_change() {
    let (strata, groups) = ([0, 1, 0, 0, 1, 0, 1, 0, 0, 1], [0, 0, 1, 2, 3, 3, 3, 4, 5, 6]);
    let plain = Population::new(10);
    let stratified = plain.clone().with_strata(&strata);
    let grouped = stratified.clone().with_groups(&groups);
    let hold_out = Protocol::HoldOut { test_fraction: 0.3, repeats: 2 };
    let made = [
        (Protocol::k_fold(5, 1), &plain),
        (Protocol::k_fold(2, 2), &stratified),
        (Protocol::k_fold(3, 1), &grouped),
        (hold_out, &stratified),
        (hold_out, &grouped),
        (Protocol::Bootstrap { repeats: 2 }, &plain),
    ]
    .map(|(protocol, population)| format!("{:?}", tests(&splits(protocol, population))));
    let stored = [
        "[[7, 9], [0, 2], [1, 5], [3, 6], [4, 8]]",
        "[[1, 2, 7, 8, 9], [0, 3, 4, 5, 6], [3, 4, 5, 8, 9], [0, 1, 2, 6, 7]]",
        "[[2, 4, 5, 6], [0, 1, 8], [3, 7, 9]]",
        "[[2, 5, 6], [5, 6, 7]]",
        "[[2, 8, 9], [0, 1, 7]]",
        "[[2, 6], [1, 2, 7]]",
    ];
    assert_eq!(made, stored);
    let other_seed = Protocol::k_fold(5, 1).splits(&plain, Seed::new(2)).unwrap();
    assert_ne!(format!("{:?}", tests(&other_seed)), made[0]);
}
