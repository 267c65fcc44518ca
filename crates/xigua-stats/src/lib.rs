//! Intervals and hypothesis tests for comparing learners, on plain slices.
//!
//! | Evidence | One learner | Two or more |
//! |---|---|---|
//! | one test set, right or wrong | [`wilson_interval`], [`binomial_test`], [`hoeffding_margin`] | [`mcnemar`] |
//! | one test set, scores | [`auc_interval`] | [`delong`] |
//! | k folds or repeated hold-outs | [`corrected_t`] | [`paired_corrected_t`], [`TTest::posterior`] |
//! | five times two folds | | [`five_by_two`] |
//! | bootstrap samples | [`point_632`], [`point_632_plus`] | |
//! | independent values | [`one_sample_t`] | [`paired_t`] |
//! | several data sets | | [`wilcoxon`], [`sign_test`], [`friedman`], [`Ranking`] |
//!
//! [`Resampled`] takes the splits with the scores, and refuses a test that does not fit them.
//! [`holm`] adjusts the p-values of several tests, and [`selection_optimism`] the score of the
//! best of several learners.
//!
//! A p-value is two-sided unless its name says otherwise. Where scores do not vary, a test gives
//! a named [`Outcome`] in place of a number, and differences that are only rounding count as none.
//!
//! ```
//! use xigua_stats::{Outcome, paired_corrected_t};
//!
//! let forest = [0.81, 0.84, 0.80, 0.83, 0.82];
//! let logistic = [0.80, 0.82, 0.77, 0.79, 0.77];
//! let lead = paired_corrected_t(&forest, &logistic, 1.0 / 4.0)?;
//! assert!(lead.p().unwrap() < 0.05 && lead.interval(0.95).unwrap().low > 0.0);
//!
//! assert_eq!(paired_corrected_t(&forest, &forest, 1.0 / 4.0)?.outcome, Outcome::Identical);
//! # Ok::<(), xigua_stats::Error>(())
//! ```

mod binomial;
mod check;
mod delong;
mod distribution;
mod five_by_two;
mod friedman;
mod hoeffding;
mod holm;
mod mcnemar;
mod outcome;
mod permutation;
mod point_632;
mod ranking;
mod resampled;
mod sample;
mod selection;
mod sign;
mod step_down;
mod t_test;
mod wilcoxon;

pub use binomial::{BinomialTest, binomial_test, wilson_interval};
pub use delong::{DeLong, auc_interval, delong, placements};
pub use five_by_two::{FiveByTwo, five_by_two};
pub use friedman::{Better, Friedman, Omnibus, RankGap, Undefined, friedman};
pub use hoeffding::{hoeffding_margin, hoeffding_test_size};
pub use holm::holm;
pub use mcnemar::{McNemar, mcnemar, mcnemar_counts};
pub use outcome::{Interval, Outcome};
pub use permutation::Permutations;
pub use point_632::{no_information_error, no_information_mse, point_632, point_632_plus};
pub use ranking::{RankedPair, Ranking, RankingTests};
pub use resampled::Resampled;
pub use selection::{Rival, selection_optimism};
pub use sign::{SignTest, Ties, sign_test};
pub use step_down::step_down;
pub use t_test::{Posterior, TTest, corrected_t, one_sample_t, paired_corrected_t, paired_t};
pub use wilcoxon::{Wilcoxon, wilcoxon};
pub use xigua_core::{Error, Result};
