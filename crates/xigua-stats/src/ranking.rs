//! The whole comparison of named learners over several data sets, as one record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use crate::{Better, Friedman, Omnibus, Permutations, RankGap, friedman, holm};

/// More learners than this would make millions of pairs, and suggests a table on its side.
const MOST_LEARNERS: usize = 1000;

/// Learners in order of mean rank, and which of their gaps are real. Its JSON is what
/// `xigua rank --json` prints.
///
/// ```
/// use xigua_stats::{Better, Ranking};
///
/// let errors = [[0.1, 0.2, 0.3], [0.2, 0.4, 0.4], [0.1, 0.3, 0.5], [0.3, 0.4, 0.6]];
/// let ranking = Ranking::new(&["A", "B", "C"], &errors, Better::Lower, 0.05)?;
/// assert_eq!(ranking.ranks["B"], 2.125);
/// assert_eq!(ranking.cliques, [["A", "B"], ["B", "C"]]);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The number of data sets.
    pub data_sets: usize,
    /// Which scores earned rank 1.
    pub better: Better,
    /// The level of the tests.
    pub alpha: f64,
    /// The learners, best first; those that tie keep the table's order.
    pub order: Vec<String>,
    /// Each learner's mean rank.
    pub ranks: BTreeMap<String, f64>,
    /// Whether the learners differ at all.
    pub friedman: RankingTests,
    /// Nemenyi's critical difference, for any pair.
    pub critical_difference: f64,
    /// The Bonferroni-Dunn critical difference, against a control that was chosen beforehand.
    pub control_difference: f64,
    /// Each pair once, in the order of `order`.
    pub pairs: Vec<RankedPair>,
    /// The longest runs of two or more learners, in order, in which no pair differs: the bars of a
    /// critical difference diagram.
    pub cliques: Vec<Vec<String>>,
}

/// Friedman's test in a [`Ranking`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankingTests {
    /// The statistics that ignore ties. They are stored as this record's own keys.
    #[serde(flatten)]
    pub textbook: Omnibus,
    /// The statistics corrected for ties.
    pub tie_corrected: Omnibus,
    /// The F that is significant at the ranking's level.
    pub critical_f: f64,
    /// The p-value by [permutations](Friedman::permutations), unless the table is large.
    #[serde(default)]
    pub p_permutation: Option<f64>,
    /// Whether that is exact, and not sampled.
    #[serde(default)]
    pub is_exact: bool,
    /// Whether it is under that level or, without it, the [textbook's](Omnibus::p) is.
    pub significant: bool,
}

/// Two learners in a [`Ranking`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedPair {
    /// The one that ranks higher.
    pub a: String,
    /// The other.
    pub b: String,
    /// The gap between them. It is stored as this record's own keys.
    #[serde(flatten)]
    pub gap: RankGap,
    /// The gap's p-value after Holm's adjustment over all pairs.
    pub p_holm: f64,
    /// Nemenyi's p-value by [permutations](Friedman::permutations), unless the table is large.
    #[serde(default)]
    pub p_permutation: Option<f64>,
    /// Whether Friedman's test is significant, the gap exceeds the critical difference, and any
    /// `p_permutation` agrees.
    pub differs: bool,
}

impl Ranking {
    /// Ranks the named `learners` (columns) over data sets (rows), and tests at level `alpha`.
    ///
    /// # Errors
    /// As [`friedman()`]; or unless each column has a name of its own, there are at most 1,000, and
    /// `alpha` is between 0 and 1.
    pub fn new(
        learners: &[impl AsRef<str>],
        scores: &[impl AsRef<[f64]>],
        better: Better,
        alpha: f64,
    ) -> Result<Self> {
        let names: Vec<&str> = learners.iter().map(AsRef::as_ref).collect();
        Self::of(&names, &friedman(scores, better)?, scores.len(), better, alpha)
    }

    fn of(
        names: &[&str],
        test: &Friedman,
        data_sets: usize,
        better: Better,
        alpha: f64,
    ) -> Result<Self> {
        let ranks = named_ranks(names, test.mean_ranks())?;
        let mut columns: Vec<usize> = (0..names.len()).collect();
        columns.sort_by(|&a, &b| test.mean_ranks()[a].total_cmp(&test.mean_ranks()[b]));
        let order: Vec<String> = columns.iter().map(|&column| names[column].to_owned()).collect();

        let textbook = test.textbook();
        let permutations = test.permutations();
        let p_permutation = permutations.as_ref().map(Permutations::p);
        let significant = p_permutation.or(textbook.p()).is_some_and(|p| p < alpha);
        let critical_f = test.critical_f(alpha)?;
        let critical_difference = test.nemenyi_difference(alpha)?;
        let p_of_gap = |gap: f64| Some(permutations.as_ref()?.p_of_gap(gap));
        let differ = |gap: f64| {
            significant && gap > critical_difference && p_of_gap(gap).is_none_or(|p| p < alpha)
        };
        Ok(Self {
            data_sets,
            better,
            alpha,
            friedman: RankingTests {
                textbook,
                tie_corrected: test.tie_corrected(),
                critical_f,
                p_permutation,
                is_exact: permutations.as_ref().is_some_and(|all| all.is_exact),
                significant,
            },
            critical_difference,
            control_difference: test.bonferroni_dunn_difference(alpha)?,
            pairs: pairs(names, &columns, test, |gap| (p_of_gap(gap), differ(gap)))?,
            cliques: cliques(&order, |a, b| differ(ranks[b] - ranks[a])),
            order,
            ranks,
        })
    }
}

fn named_ranks(names: &[&str], mean_ranks: &[f64]) -> Result<BTreeMap<String, f64>> {
    let (count, columns) = (names.len(), mean_ranks.len());
    if count != columns {
        return Err(Error::Data(format!("there are {count} names for {columns} learners")));
    }
    if count > MOST_LEARNERS {
        let problem =
            format!("{count} learners are too many to rank: give at most {MOST_LEARNERS}");
        return Err(Error::Data(problem));
    }
    let mut ranks = BTreeMap::new();
    for (&name, &rank) in names.iter().zip(mean_ranks) {
        if ranks.insert(name.to_owned(), rank).is_some() {
            return Err(Error::column(name, "occurs twice: give each learner a name of its own"));
        }
    }
    Ok(ranks)
}

fn pairs(
    names: &[&str],
    columns: &[usize],
    test: &Friedman,
    judge: impl Fn(f64) -> (Option<f64>, bool),
) -> Result<Vec<RankedPair>> {
    let rivals = |(place, &a)| columns[place + 1..].iter().map(move |&b| (a, b, test.gap(a, b)));
    let gaps: Vec<(usize, usize, RankGap)> = columns.iter().enumerate().flat_map(rivals).collect();
    let adjusted = holm(&gaps.iter().map(|(_, _, gap)| gap.p).collect::<Vec<_>>())?;
    let pair = |((a, b, gap), p_holm): ((usize, usize, RankGap), f64)| {
        let (a, b) = (names[a].to_owned(), names[b].to_owned());
        let (p_permutation, differs) = judge(gap.difference);
        RankedPair { a, b, gap, p_holm, p_permutation, differs }
    };
    Ok(gaps.into_iter().zip(adjusted).map(pair).collect())
}

fn cliques(order: &[String], differ: impl Fn(&str, &str) -> bool) -> Vec<Vec<String>> {
    let mut cliques = Vec::new();
    let mut covered = 0;
    for (start, first) in order.iter().enumerate() {
        let end = order.partition_point(|other| !differ(first, other));
        if end > covered.max(start + 1) {
            cliques.push(order[start..end].to_vec());
            covered = end;
        }
    }
    cliques
}
