//! The diversity of predicted classes.

use rayon::prelude::*;
use serde::Serialize;

use super::normalised_weights;
use crate::{Confusion, Score, Undefined, error_rate};

/// How far two lists of labels agree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The fraction of rows on which they differ.
    pub disagreement: f64,
    /// Cohen's kappa: 1 if they always agree, and 0 if they agree as often as by chance.
    pub kappa: Score,
    /// Their correlation, which for more than two classes is Matthews'.
    pub correlation: Score,
    /// Yule's Q, for two classes. It has the correlation's sign, and at least its size.
    pub q_statistic: Score,
}

impl Agreement {
    fn of(Confusion { rows }: &Confusion) -> Self {
        let classes = || 0..rows.len();
        let first: Vec<f64> = rows.iter().map(|row| row.iter().sum()).collect();
        let second: Vec<f64> =
            classes().map(|class| rows.iter().map(|row| row[class]).sum()).collect();
        // Sums off the diagonal, which unlike 1 less the rest are exactly 0 for a constant member.
        let apart = |cell: &dyn Fn(usize, usize) -> f64| -> f64 {
            classes()
                .flat_map(|a| classes().filter(move |&b| a != b).map(move |b| cell(a, b)))
                .sum()
        };
        let by_chance = |left: &[f64], right: &[f64]| apart(&|a, b| left[a] * right[b]);
        let (disagreement, expected) = (apart(&|a, b| rows[a][b]), by_chance(&first, &second));
        let ratio = |part: f64, whole: f64| match whole > 0.0 {
            true => Ok((part / whole).clamp(-1.0, 1.0)),
            false => Err(Undefined::ConstantPrediction),
        };
        let deviations = (by_chance(&first, &first) * by_chance(&second, &second)).sqrt();
        let q_statistic = match &rows[..] {
            [no, yes] => ratio(no[0] * yes[1] - no[1] * yes[0], no[0] * yes[1] + no[1] * yes[0]),
            _ => Err(Undefined::WrongTask),
        };
        let kappa = ratio(expected - disagreement, expected);
        Self {
            disagreement,
            kappa,
            correlation: ratio(expected - disagreement, deviations),
            q_statistic,
        }
    }
}

/// Two members side by side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// Their indices, ascending.
    pub members: [usize; 2],
    /// The mean of their error rates.
    pub mean_error: f64,
    /// The fraction of rows that both get wrong.
    pub double_fault: f64,
    /// Their agreement on the class, as Zhou measures it.
    pub labels: Agreement,
    /// Their agreement on which rows to get wrong, as Kuncheva and Whitaker (2003) measure it.
    pub errors: Agreement,
}

/// A point of the kappa-error diagram (Margineantu and Dietterich, 1997). Low and left is best.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct KappaError {
    /// The indices of two members.
    pub members: [usize; 2],
    /// The kappa of their labels, drawn across.
    pub kappa: f64,
    /// The mean of their error rates, drawn up.
    pub error: f64,
}

/// The diversity of members that predict classes.
///
/// ```
/// use xigua_metrics::ClassDiversity;
///
/// let diversity = ClassDiversity::new(&[0, 0, 1, 1], &[[0, 0, 1, 1], [0, 1, 0, 1]], None)?;
/// assert_eq!(diversity.pairs[0].labels.disagreement, 0.5);
/// let point = diversity.kappa_error()[0];
/// assert_eq!((point.kappa, point.error), (0.0, 0.25));
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassDiversity {
    /// Each member's error rate.
    pub errors: Vec<f64>,
    /// Every pair of members.
    pub pairs: Vec<Pair>,
    /// The entropy in bits of the members' votes on a row, averaged over the rows.
    pub entropy: f64,
    /// The Kohavi-Wolpert variance: half the Gini impurity of those votes, averaged likewise.
    pub kohavi_wolpert: f64,
}

impl ClassDiversity {
    /// Measures one or more `members`, each with a label for each row. The rows may have `weights`.
    pub fn new(
        truth: &[u32],
        members: &[impl AsRef<[u32]>],
        weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        Self::of_slices(truth, &members.iter().map(AsRef::as_ref).collect::<Vec<_>>(), weights)
    }

    fn of_slices(
        truth: &[u32],
        members: &[&[u32]],
        weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        let highest = members.iter().copied().flatten().max().ok_or(Undefined::NoRows)?;
        let classes = (*highest as usize).saturating_add(1).max(2);
        let normalised = normalised_weights(weights, truth.len())?;
        let errors: Vec<f64> = members
            .iter()
            .map(|labels| error_rate(truth, labels, weights))
            .collect::<Result<_, _>>()?;
        let misses =
            |labels: &&[u32]| labels.iter().zip(truth).map(|(a, b)| u32::from(a != b)).collect();
        let misses: Vec<Vec<u32>> = members.iter().map(misses).collect();

        let pair = |&[a, b]: &[usize; 2]| {
            let of_labels = Confusion::new(members[a], members[b], classes, Some(&normalised))?;
            let of_errors = Confusion::new(&misses[a], &misses[b], 2, Some(&normalised))?;
            Ok(Pair {
                members: [a, b],
                mean_error: errors[a].midpoint(errors[b]),
                double_fault: of_errors.rows[1][1],
                labels: Agreement::of(&of_labels),
                errors: Agreement::of(&of_errors),
            })
        };
        let indices: Vec<_> =
            (0..members.len()).flat_map(|a| (a + 1..members.len()).map(move |b| [a, b])).collect();
        let pairs = indices.par_iter().map(pair).collect::<Result<_, Undefined>>()?;
        let (entropy, kohavi_wolpert) = vote_impurities(members, &normalised);
        Ok(Self { errors, pairs, entropy, kohavi_wolpert })
    }

    /// A point for each pair that has a kappa. Two members that always name one class have none.
    pub fn kappa_error(&self) -> Vec<KappaError> {
        let point = |pair: &Pair| {
            Some(KappaError {
                members: pair.members,
                kappa: pair.labels.kappa.ok()?,
                error: pair.mean_error,
            })
        };
        self.pairs.iter().filter_map(point).collect()
    }
}

/// The mean entropy, and half the mean Gini impurity, of the votes on a row.
fn vote_impurities(members: &[&[u32]], weights: &[f64]) -> (f64, f64) {
    let (mut entropy, mut variance, mut votes) = (0.0, 0.0, Vec::new());
    for (row, weight) in weights.iter().enumerate() {
        votes.clear();
        votes.extend(members.iter().map(|member| member[row]));
        votes.sort_unstable();
        for alike in votes.chunk_by(|a, b| a == b) {
            let part = alike.len() as f64 / members.len() as f64;
            entropy -= weight * part * part.log2();
            variance += weight * part * (1.0 - part) / 2.0;
        }
    }
    (entropy, variance)
}
