//! Two learners over several data sets, judged by the ranks of their differences.

use serde::{Deserialize, Serialize};
use xigua_core::Result;

use crate::distribution::normal_tail;
use crate::sample::{Differences, mean_ranks};
use crate::{Outcome, Ties, check};

/// The exact distribution costs the cube of the pairs; past this, the normal one is close.
const MOST_EXACT_PAIRS: usize = 200;

/// The result of [`wilcoxon`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wilcoxon {
    /// The number of pairs that were ranked.
    pub pairs: usize,
    /// R+, the sum of the ranks where the first score is the larger.
    pub above: f64,
    /// R-, the sum of the ranks where the first score is the smaller.
    pub below: f64,
    /// The test to prefer. Its statistic is T, the smaller sum. Up to 200 pairs its p-value is
    /// exact, with ties too; beyond that it is that of `tie_corrected`.
    pub outcome: Outcome,
    /// The normal approximation as Demšar (2006) gives it, with no correction.
    pub textbook: Outcome,
    /// The normal approximation whose variance allows for tied ranks, as SciPy's does.
    pub tie_corrected: Outcome,
}

/// Wilcoxon's signed-rank test of whether paired scores differ.
///
/// ```
/// use xigua_stats::{Ties, wilcoxon};
///
/// let a = [0.91, 0.82, 0.73, 0.64, 0.55, 0.46];
/// let test = wilcoxon(&a, &[0.9, 0.8, 0.7, 0.6, 0.5, 0.4], Ties::Split)?;
/// assert_eq!((test.above, test.below, test.outcome.p()), (21.0, 0.0, Some(2.0 / 64.0)));
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless there are some pairs, all finite.
pub fn wilcoxon(a: &[f64], b: &[f64], ties: Ties) -> Result<Wilcoxon> {
    let Differences { values, slack } = Differences::between(a, b)?;
    check::at_least(1, "scores", values.len())?;
    let kept = values.into_iter().zip(slack).filter(|&(gap, _)| ties == Ties::Split || gap != 0.0);
    let (gaps, slack): (Vec<f64>, Vec<f64>) = kept.unzip();
    let sizes = Differences { values: gaps.iter().map(|gap| gap.abs()).collect(), slack };
    let ranks = mean_ranks(&sizes.values, |i, j| sizes.agree(i, j));

    let signed = || ranks.iter().zip(&gaps).filter(|(_, gap)| **gap != 0.0);
    let lead = signed().map(|(rank, gap)| rank.copysign(*gap)).sum::<f64>() / 2.0;
    let (pairs, n) = (gaps.len(), gaps.len() as f64);
    let (above, below) = (n * (n + 1.0) / 4.0 + lead, n * (n + 1.0) / 4.0 - lead);
    let free_ranks: Vec<f64> = signed().map(|(&rank, _)| rank).collect();

    let normal = |squares: f64| match free_ranks.len() {
        0 => Outcome::Identical,
        _ => Outcome::two_sided(2.0 * lead / squares.sqrt(), normal_tail),
    };
    let textbook = normal(n * (n + 1.0) * (2.0 * n + 1.0) / 6.0);
    let tie_corrected = normal(ranks.iter().map(|rank| rank * rank).sum());
    let outcome = tie_corrected.p().map_or(Outcome::Identical, |approximate| {
        let p = if pairs <= MOST_EXACT_PAIRS { exact_p(&free_ranks, lead) } else { approximate };
        Outcome::Tested { statistic: above.min(below), p }
    });
    Ok(Wilcoxon { pairs, above, below, outcome, textbook, tie_corrected })
}

/// The fraction of all ways to sign these `ranks` in which a side leads by as much as `lead`.
fn exact_p(ranks: &[f64], lead: f64) -> f64 {
    // Doubled, every rank is a whole number.
    let smaller_sum = (ranks.iter().sum::<f64>() - 2.0 * lead.abs()) as usize;
    let mut ways = vec![0.0; smaller_sum + 1];
    ways[0] = 1.0;
    for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        (rank..=smaller_sum).rev().for_each(|sum| ways[sum] += ways[sum - rank]);
    }
    (2.0 * ways.iter().sum::<f64>() / 2f64.powi(ranks.len() as i32)).min(1.0)
}
