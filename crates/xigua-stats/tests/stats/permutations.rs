//! Tests of ranks and families of tests, against counting every case.

use xigua_core::Seed;
use xigua_stats::{Better, Ranking, friedman, step_down};

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Every table that reorders each of these rows.
fn reorderings<const N: usize>(rows: [[f64; 3]; N]) -> impl Iterator<Item = [[f64; 3]; N]> {
    let table = move |nth: usize| {
        std::array::from_fn(|row| ORDERS[nth / 6_usize.pow(row as u32) % 6].map(|at| rows[row][at]))
    };
    (0..6_usize.pow(N as u32)).map(table)
}

#[test]
fn exact_p_values_count_the_tables_that_are_as_extreme() {
    let rows = [[1.0, 2.0, 3.0], [1.0, 2.5, 2.5], [2.0, 1.0, 3.0], [1.0, 2.0, 3.0]];
    let statistics = |rows: [[f64; 3]; 4]| {
        let test = friedman(&rows, Better::Lower).unwrap();
        let widest = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| test.gap(a, b).difference.abs());
        [test.textbook().chi2.unwrap(), widest.into_iter().fold(0.0, f64::max)]
    };
    let (observed, exact) =
        (statistics(rows), friedman(&rows, Better::Lower).unwrap().permutations().unwrap());
    for (at, p) in [exact.p(), exact.p_of_gap(observed[1])].into_iter().enumerate() {
        let extreme =
            reorderings(rows).filter(|&table| statistics(table)[at] >= observed[at] - 1e-9);
        assert!((p - extreme.count() as f64 / 1296.0).abs() < 1e-12 && exact.is_exact);
    }
}

#[test]
fn three_like_learners_on_three_tables_differ_at_most_once_in_twenty() {
    let differ = |table: &[[f64; 3]; 3]| {
        Ranking::new(&["A", "B", "C"], table, Better::Lower, 0.05).unwrap().friedman.significant
    };
    assert_eq!(reorderings([[1.0, 2.0, 3.0]; 3]).filter(differ).count(), 6);
}

#[test]
fn sampled_p_values_agree_with_chi_square_where_that_is_good() {
    let mut rng = Seed::new(3).rng();
    let scores: Vec<[f64; 9]> = (0..60).map(|_| [(); 9].map(|()| rng.normal())).collect();
    let test = friedman(&scores, Better::Lower).unwrap();
    let sampled = test.permutations().unwrap();
    assert!(!sampled.is_exact && (sampled.p() - test.textbook().chi2_p.unwrap()).abs() < 0.02);
    assert!(friedman(&scores.repeat(4), Better::Lower).unwrap().permutations().is_none());
}

#[test]
fn a_clear_loser_leaves_every_other_adjusted_p_as_it_was() {
    let mut rng = Seed::new(1).rng();
    for _ in 0..200 {
        let p: Vec<Vec<f64>> =
            (1..5).rev().map(|below| (0..below).map(|_| rng.unit().powi(4)).collect()).collect();
        // It loses to the leader, whatever the others can show of it.
        let mut with_loser: Vec<Vec<f64>> =
            p.iter().map(|row| [&row[..], &[1.0]].concat()).collect();
        with_loser[0][4] = 0.0;
        with_loser.push(vec![1.0]);
        for (before, after) in
            step_down(&p, 0.05).unwrap().iter().zip(step_down(&with_loser, 0.05).unwrap())
        {
            assert_eq!(before[..], after[..before.len()]);
        }
    }
}
