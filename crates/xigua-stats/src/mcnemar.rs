//! Two classifiers on one test set, judged by the rows on which they disagree.

use serde::{Deserialize, Serialize};
use xigua_core::Result;

use crate::binomial::fair_coin_p;
use crate::distribution::chi_square_tail;
use crate::{Outcome, check};

/// McNemar's test of whether two classifiers have the same error rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct McNemar {
    /// The rows that only the first got right.
    pub only_a: u64,
    /// The rows that only the second got right.
    pub only_b: u64,
    /// The exact p-value, which is the one to prefer.
    pub p: f64,
    /// The chi-square test with a continuity correction, which stops at 0 for equal counts.
    pub chi_square: Outcome,
}

/// McNemar's test, from whether each classifier got each of some independent rows right.
///
/// ```
/// let test = xigua_stats::mcnemar(&[true, true, false, true], &[true, false, false, false])?;
/// assert_eq!((test.only_a, test.only_b, test.p), (2, 0, 0.5));
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If the lists differ in length.
pub fn mcnemar(a_is_right: &[bool], b_is_right: &[bool]) -> Result<McNemar> {
    check::paired(a_is_right.len(), b_is_right.len())?;
    let only = |right: &[bool], other: &[bool]| {
        right.iter().zip(other).map(|(&right, &other)| u64::from(right & !other)).sum()
    };
    mcnemar_counts(only(a_is_right, b_is_right), only(b_is_right, a_is_right))
}

/// McNemar's test, from the counts of rows that only one of the classifiers got right.
///
/// ```
/// let test = xigua_stats::mcnemar_counts(1, 9)?;
/// assert_eq!(test.chi_square.statistic(), Some(4.9));
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// If the counts sum to over 2^40.
pub fn mcnemar_counts(only_a: u64, only_b: u64) -> Result<McNemar> {
    let p = fair_coin_p(only_a, only_b)?;
    let chi_square = match only_a + only_b {
        0 => Outcome::Identical,
        disagreements => {
            let gap = only_a.abs_diff(only_b).saturating_sub(1) as f64;
            let statistic = gap * gap / disagreements as f64;
            Outcome::Tested { statistic, p: chi_square_tail(statistic, 1.0) }
        }
    };
    Ok(McNemar { only_a, only_b, p, chi_square })
}
