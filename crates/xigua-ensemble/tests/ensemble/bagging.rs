//! Bagging, random subspaces and the random forest.

use xigua_conformance::Suite;
use xigua_core::{Dataset, Model, Table, Target};
use xigua_ensemble::{Bagging, RandomForest, RandomSubspace, Vote};
use xigua_models::Logistic;
use xigua_trees::DecisionTree;

use crate::*;

fn bagged_trees(members: usize) -> Bagging {
    Bagging { members, ..Default::default() }
}

#[test]
fn they_conform() {
    let forest = RandomForest { trees: 6, out_of_bag: true, ..Default::default() };
    Suite::saved(&forest).randomised().large_rows(3000).assert();
    Suite::saved(&Bagging { vote: Vote::Majority, out_of_bag: true, ..bagged_trees(5) })
        .randomised()
        .classification_only()
        .assert();
    Suite::saved(&Bagging { out_of_bag: true, ..bagged_trees(5) })
        .randomised()
        .regression_only()
        .assert();
    Suite::saved(&Bagging { members: 3, ..Bagging::new(Logistic::default()) })
        .randomised()
        .classification_only()
        .assert();
    Suite::saved(&RandomSubspace { members: 5, ..RandomSubspace::new(DecisionTree::default()) })
        .assert();
}

#[test]
fn stages_are_smaller_ensembles() {
    assert_stages_are_smaller_fits(bagged_trees);
    assert_stages_are_smaller_fits(|trees| RandomForest { trees, ..Default::default() });
}

#[test]
fn votes_are_the_members_mean_or_their_fractions() {
    let data = classification(generated(80, 2, three_classes));
    let (rows, base) = (data.features().rows(), DecisionTree::stump());
    for vote in [Vote::Probability, Vote::Majority] {
        let model = fitted(&Bagging { members: 8, vote, ..Bagging::new(base.clone()) }, &data);
        let members: Vec<_> =
            model.members().iter().map(|member| member.predict(&rows).unwrap()).collect();
        for (cell, &answer) in answers(&model, data.features()).iter().enumerate() {
            let says = |member: &xigua_core::Predictions| match vote {
                Vote::Probability => member.values()[cell],
                Vote::Majority => f64::from(member.labels()[cell / 3] as usize == cell % 3),
            };
            assert_eq!(answer, members.iter().map(says).sum::<f64>() / 8.0);
        }
    }
}

#[test]
fn averaging_beats_one_tree_and_the_out_of_bag_score_foretells_it() {
    let (data, (new, truth)) =
        (regression(generated(1500, 3, noisy_sum)), generated(3000, 4, noisy_sum));
    let tree = mean_squared_error(&answers(&fitted(&DecisionTree::default(), &data), &new), &truth);
    let forest =
        fitted(&RandomForest { features: Some(2), out_of_bag: true, ..Default::default() }, &data);
    let bagging = fitted(&Bagging { out_of_bag: true, ..bagged_trees(50) }, &data);
    for (answers, out_of_bag) in [
        (answers(&forest, &new), forest.out_of_bag()),
        (answers(&bagging, &new), bagging.out_of_bag()),
    ] {
        let (error, out_of_bag) = (mean_squared_error(&answers, &truth), out_of_bag.unwrap());
        assert!(error < 0.65 * tree, "{error} against {tree}");
        assert!((out_of_bag.score.unwrap() / error - 1.0).abs() < 0.15 && out_of_bag.rows == 1500);
    }
    for importance in [forest.importance().unwrap(), bagging.importance().unwrap()] {
        assert!(importance.share(0) > 0.7 && importance.share(1) > 0.15);
    }
}

#[test]
fn only_rows_that_were_left_out_are_scored() {
    let data = regression(generated(1000, 5, noisy_sum));
    let rows =
        fitted(&Bagging { out_of_bag: true, ..bagged_trees(1) }, &data).out_of_bag().unwrap().rows;
    assert!((330..410).contains(&rows), "a bootstrap misses 36.8% of the rows, not {rows}");

    let one_row = regression((numbers(&[1.0]), vec![1.0]));
    assert!(
        fitted(&Bagging { out_of_bag: true, ..bagged_trees(3) }, &one_row)
            .out_of_bag()
            .unwrap()
            .score
            .is_err()
    );
}

#[test]
fn a_copy_in_the_bag_does_not_count_as_out_of_it() {
    let twice: Vec<u32> = (0..600).map(|row| row / 2).collect();
    let coin_flips =
        classification(generated(300, 6, |_, rng| rng.below(2).into())).take(&twice).unwrap();
    let forest = RandomForest { out_of_bag: true, ..Default::default() };
    let score = |data: &Dataset| fitted(&forest, data).out_of_bag().unwrap().score.unwrap();
    assert!(score(&coin_flips) > 0.9);
    assert!(score(&coin_flips.with_groups(twice).unwrap()) < 0.6);
}

#[test]
fn rows_of_weight_zero_never_leave_a_bag_empty() {
    let data = regression((numbers(&[1.0, 2.0, 3.0]), vec![5.0, 7.0, 9.0]))
        .with_weights(vec![1.0, 0.0, 0.0])
        .unwrap();
    assert_eq!(answers(&fitted(&RandomForest::default(), &data), data.features()), [5.0; 3]);
}

#[test]
fn each_subspace_member_reads_only_its_columns() {
    let data = regression(generated(100, 7, noisy_sum));
    let model = fitted(&RandomSubspace::new(DecisionTree::default()), &data);
    assert!(model.members().iter().all(|member| member.importance().unwrap().ranked().len() == 2));
    assert_eq!(model.importance().unwrap().ranked().len(), 4);
}

#[test]
fn binning_keeps_rare_extreme_values_apart() {
    let skewed = |row: u32| {
        if row.is_multiple_of(1000) {
            1e4 + f64::from(row)
        } else {
            (f64::from(row) / 4000.0).exp()
        }
    };
    let rows: Vec<[f64; 1]> = (0..20_000).map(|row| [skewed(row)]).collect();
    let features = Table::from_rows(&rows).unwrap();
    let data =
        Dataset::new(features, Target::classes("y", rows.iter().map(|[x]| *x >= 1e4)).unwrap())
            .unwrap();
    let model = fitted(&RandomForest { trees: 10, ..Default::default() }, &data);
    assert_eq!(answers(&model, &numbers(&[148.0, 1e4])), [1.0, 0.0, 0.0, 1.0]);
}
