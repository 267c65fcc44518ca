//! Splits that follow time or the order of the rows.

use xigua_core::Seed;
use xigua_split::{Population, Protocol, Splits};

use crate::{Drawn, splits, tests};

const FORWARD: Protocol = Protocol::Forward { folds: None, gap: 0.0 };

fn sizes(splits: &Splits) -> Vec<(usize, usize)> {
    splits.iter().map(|split| (split.train.len(), split.test.len())).collect()
}

/// The sizes are those of scikit-learn's `KFold(4)` and `TimeSeriesSplit(3)`.
#[test]
fn rows_that_are_over_go_first() {
    let rows = Population::new(10);
    let in_order = splits(Protocol::KFold { folds: Some(4), repeats: 1, shuffle: false }, &rows);
    assert_eq!(in_order.partition(0).unwrap(), [0, 0, 0, 1, 1, 1, 2, 2, 3, 3]);
    let forward = splits(Protocol::Forward { folds: Some(3), gap: 0.0 }, &rows);
    assert_eq!(sizes(&forward), [(4, 2), (6, 2), (8, 2)]);
    assert_eq!(forward.untested(), [0, 1, 2, 3]);
    assert_eq!(
        tests(&splits(Protocol::OrderedHoldOut { test_fraction: 0.3, gap: 0.0 }, &rows)),
        [[7, 8, 9]]
    );
}

#[test]
fn training_rows_are_all_the_strictly_earlier_ones() {
    for drawn in (0..300).map(Drawn::new) {
        let time = |row: &u32| drawn.times[*row as usize];
        for population in [drawn.grouped(), drawn.stratified().with_times(&drawn.times)] {
            for protocol in [FORWARD, Protocol::OrderedHoldOut { test_fraction: 0.4, gap: 0.0 }] {
                for split in splits(protocol, &population).iter() {
                    let first = split.test.iter().map(time).fold(f64::INFINITY, f64::min);
                    let earlier = (0..drawn.times.len() as u32).filter(|row| time(row) < first);
                    assert_eq!(split.train, earlier.collect::<Vec<_>>());
                }
            }
        }
    }
}

#[test]
fn equal_times_stay_together() {
    let times = [2.0, 0.0, -0.0, 1.0, 1.0, 1.0, 0.0];
    let population = Population::new(7).with_times(&times);
    assert_eq!(tests(&splits(FORWARD, &population)), [vec![3, 4, 5], vec![0]]);
    let refusal = Protocol::Forward { folds: Some(3), gap: 0.0 }.splits(&population, Seed::new(0));
    assert!(refusal.unwrap_err().to_string().contains("at most 2"));
}

#[test]
fn a_group_is_tested_where_it_begins_and_trained_on_only_in_the_past() {
    let population = Population::new(6).with_groups(&[0, 0, 1, 1, 2, 0]);
    let made: Vec<_> = splits(FORWARD, &population).iter().map(|it| (it.train, it.test)).collect();
    assert_eq!(made, [(vec![0, 1], vec![2, 3]), (vec![0, 1, 2, 3], vec![4])]);
}

#[test]
fn rows_with_no_later_part_are_refused() {
    let refusal = |population| FORWARD.splits(&population, Seed::new(0)).unwrap_err().to_string();
    assert!(refusal(Population::new(3).with_times(&[5.0; 3])).contains("every row has the same"));
    let panel = Population::new(4).with_groups(&[0, 1, 0, 1]).with_times(&[1.0, 1.0, 2.0, 2.0]);
    assert!(refusal(panel).contains("every group begins at the same time"));
}

#[test]
fn default_blocks_are_long_enough_to_hold_both_classes() {
    let folds = |is_rare: fn(u32) -> bool| {
        let strata: Vec<u32> = (0..120).map(|row| is_rare(row).into()).collect();
        let splits = splits(FORWARD, &Population::new(120).with_strata(&strata));
        (splits.len(), splits.shortfalls(&strata).len())
    };
    assert_eq!(folds(|row| row % 2 == 0), (10, 0));
    assert_eq!(folds(|row| row % 20 < 2), (5, 0));
    assert_eq!(folds(|row| row < 12), (10, 1));
}
