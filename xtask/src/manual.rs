//! The Rust in the manual. The test `manual` of xigua-cli runs its commands and plans, and fails
//! if a page with Rust in it is missing here.

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Rust;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(test)]
mod tests {
    /// Imports each item from `xigua`, which shows that it exists, and lists its module and name.
    macro_rules! imported {
        ($($($module:ident::)+{$($name:ident),+};)+) => {{
            $(#[expect(unused_imports)] use xigua::$($module::)+{$($name as _),+};)+
            [$((concat!($(stringify!($module), "::"),+), &[$(stringify!($name)),+][..])),+]
        }};
    }

    #[test]
    fn each_name_in_the_map_of_the_book_exists() {
        let known = imported! {
            ensemble::{Thresholded, AdaBoost, GradientBoosting, LpBoost, Bagging, Blend, RandomForest,
                Voting, Stacking, Calibrated, Diversity, Ambiguity, RandomSubspace, Conformal};
            experiment::{Tuned};
            experiment::diagnosis::{Fitting, Examiner};
            metrics::{error_rate, accuracy, mse, Confusion, PrCurve, break_even, RocCurve, auc,
                cost, CostCurve, davies_bouldin};
            models::{LeastSquares, Glm, Logistic, NeuralNetwork, KMeans};
            split::{three_way};
            split::Protocol::{HoldOut, KFold, LeaveOneOut, Bootstrap};
            stats::{point_632, binomial_test, one_sample_t, paired_t, five_by_two, corrected_t,
                mcnemar, friedman, Ranking, hoeffding_test_size};
            trees::{Criterion, Pruning, DecisionTree};
        };
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/book.md"));
        let page = page.unwrap();
        let cells = page.lines().filter_map(|line| line.split('|').nth(3));
        let (mut module, mut found) = ("", 0);
        for path in cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)) {
            let (prefix, name) = path.split_at(path.rfind(':').map_or(0, |at| at + 1));
            module = if prefix.is_empty() { module } else { prefix };
            let is_known =
                known.iter().any(|(listed, names)| *listed == module && names.contains(&name));
            assert!(is_known, "import {module}{name} above");
            found += 1;
        }
        assert_eq!(found, known.iter().map(|(_, names)| names.len()).sum::<usize>());
    }
}
