//! Two learners over several data sets, judged by who wins more often.

use serde::{Deserialize, Serialize};
use xigua_core::Result;

use crate::binomial::fair_coin_p;
use crate::check;
use crate::sample::Differences;

/// What to do with pairs of equal scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ties {
    /// Share them between the two sides: they are evidence of no difference. Demšar (2006) drops
    /// one of an odd number, as [`sign_test`] does; [`wilcoxon`](crate::wilcoxon()) keeps all.
    #[default]
    Split,
    /// Leave them out, as SciPy and R do by default.
    Drop,
}

/// The result of [`sign_test`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignTest {
    /// The pairs in which the first score is the larger.
    pub above: u64,
    /// The pairs in which the first score is the smaller.
    pub below: u64,
    /// The pairs of equal scores.
    pub tied: u64,
    /// The exact p-value; 1 if every pair is tied.
    pub p: f64,
}

/// Tests whether either of two paired scores is the larger more often than chance allows.
/// If an odd number of ties is to be split, one is left out.
///
/// ```
/// use xigua_stats::{Ties, sign_test};
///
/// let test = sign_test(&[0.9, 0.8, 0.7, 0.6], &[0.8, 0.7, 0.7, 0.5], Ties::Drop)?;
/// assert_eq!((test.above, test.below, test.tied), (3, 0, 1));
/// assert!((test.p - 0.25).abs() < 1e-12);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless there are some pairs, all finite.
pub fn sign_test(a: &[f64], b: &[f64], ties: Ties) -> Result<SignTest> {
    let differences = Differences::between(a, b)?.values;
    check::at_least(1, "scores", differences.len())?;
    let count = |sign: f64| differences.iter().filter(|&&gap| gap * sign > 0.0).count() as u64;
    let (above, below) = (count(1.0), count(-1.0));
    let tied = differences.len() as u64 - above - below;
    let ties_each = if ties == Ties::Split { tied / 2 } else { 0 };
    Ok(SignTest { above, below, tied, p: fair_coin_p(above + ties_each, below + ties_each)? })
}
