//! Scores for predicted classes.

use std::collections::BTreeMap;

use crate::average::mean_score;
use crate::undefined::{finite, ratio, require};
use crate::weights::Weights;
use crate::{Average, Scope, Score, Undefined};

/// The fraction of rows whose class is predicted.
///
/// ```
/// assert_eq!(xigua_metrics::accuracy(&[0, 1, 2, 2], &[0, 1, 2, 0], None), Ok(0.75));
/// ```
#[doc(alias = "accuracy_score")]
pub fn accuracy(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| f64::from(truth[row] == predicted[row]))
}

/// The fraction of rows whose class is missed.
///
/// ```
/// assert_eq!(xigua_metrics::error_rate(&[0, 1, 2, 2], &[0, 1, 2, 0], None), Ok(0.25));
/// ```
#[doc(alias = "zero_one_loss")]
pub fn error_rate(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| f64::from(truth[row] != predicted[row]))
}

/// The mean [`recall`] of the classes that occur in `truth`.
///
/// ```
/// assert_eq!(xigua_metrics::balanced_accuracy(&[0, 0, 0, 1], &[0, 0, 0, 0], None), Ok(0.5));
/// ```
#[doc(alias = "balanced_accuracy_score")]
pub fn balanced_accuracy(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    let by_class = class_counts(truth, predicted, weights)?.into_values();
    mean_score(by_class.map(|counts| (counts, f64::from(counts.actual() > 0.0))), Counts::recall)
}

/// Of the rows predicted to be of a class, the fraction that are.
///
/// Here and in [`recall`] and [`f_score`], averages are over the classes in either slice.
///
/// ```
/// use xigua_metrics::{Average, Scope, precision};
///
/// let (truth, predicted) = ([0, 0, 1], [0, 1, 1]);
/// assert_eq!(precision(&truth, &predicted, Scope::Class(1), None), Ok(0.5));
/// assert_eq!(precision(&truth, &predicted, Average::Macro.into(), None), Ok(0.75));
/// ```
#[doc(alias = "precision_score")]
pub fn precision(truth: &[u32], predicted: &[u32], scope: Scope, weights: Option<&[f64]>) -> Score {
    over(&class_counts(truth, predicted, weights)?, scope, Counts::precision)
}

/// Of the rows of a class, the fraction predicted to be.
///
/// ```
/// use xigua_metrics::{Scope, recall};
///
/// assert_eq!(recall(&[0, 0, 1], &[0, 1, 1], Scope::Class(0), None), Ok(0.5));
/// ```
#[doc(alias = "recall_score")]
pub fn recall(truth: &[u32], predicted: &[u32], scope: Scope, weights: Option<&[f64]>) -> Score {
    over(&class_counts(truth, predicted, weights)?, scope, Counts::recall)
}

/// The harmonic mean of [`precision`] and [`recall`], with recall `beta` times as important.
///
/// It is 0 for a class that occurs but is never predicted. The macro average is the mean of the
/// classes' F scores, not the F score of the macro precision and recall.
///
/// ```
/// use xigua_metrics::{Scope, f_score};
///
/// assert_eq!(f_score(&[1, 1, 1], &[1, 0, 0], 1.0, Scope::Class(1), None), Ok(0.5));
/// ```
#[doc(alias("f1_score", "fbeta_score"))]
pub fn f_score(
    truth: &[u32],
    predicted: &[u32],
    beta: f64,
    scope: Scope,
    weights: Option<&[f64]>,
) -> Score {
    require(beta > 0.0 && beta.is_finite(), Undefined::InvalidParameter)?;
    over(&class_counts(truth, predicted, weights)?, scope, |counts| counts.f_score(beta))
}

/// Matthews's correlation between the true and the predicted classes, for any number of classes.
///
/// ```
/// assert_eq!(xigua_metrics::mcc(&[0, 0, 1, 1], &[1, 1, 0, 0], None), Ok(-1.0));
/// ```
#[doc(alias = "matthews_corrcoef")]
pub fn mcc(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    let by_class = class_counts(truth, predicted, weights)?;
    let all = pooled(&by_class);
    let sum = |term: &dyn Fn(Counts) -> f64| by_class.values().copied().map(term).sum::<f64>();
    // The weight of the pairs that differ, with no subtraction: exactly 0 for a single class.
    let variance = |size: fn(Counts) -> f64| {
        let add = |(pairs, seen), size| (pairs + 2.0 * size * seen, seen + size);
        by_class.values().copied().map(size).fold((0.0, 0.0), add).0
    };
    let (true_variance, predicted_variance) =
        (variance(Counts::actual), variance(Counts::predicted));
    require(true_variance > 0.0, Undefined::OneClass)?;
    require(predicted_variance > 0.0, Undefined::ConstantPrediction)?;
    let covariance =
        all.true_positives * all.actual() - sum(&|counts| counts.actual() * counts.predicted());
    finite(covariance / (true_variance * predicted_variance).sqrt()).map(|mcc| mcc.clamp(-1.0, 1.0))
}

/// One class against the rest.
#[derive(Clone, Copy, Default)]
struct Counts {
    true_positives: f64,
    false_negatives: f64,
    false_positives: f64,
}

impl Counts {
    fn actual(self) -> f64 {
        self.true_positives + self.false_negatives
    }

    fn predicted(self) -> f64 {
        self.true_positives + self.false_positives
    }

    fn precision(self) -> Score {
        ratio(self.true_positives, self.predicted(), Undefined::NeverPredicted)
    }

    fn recall(self) -> Score {
        ratio(self.true_positives, self.actual(), Undefined::AbsentClass)
    }

    fn f_score(self, beta: f64) -> Score {
        let precision_weight = 1.0 / (1.0 + beta * beta);
        let faults = precision_weight * self.false_positives
            + (1.0 - precision_weight) * self.false_negatives;
        ratio(self.true_positives, self.true_positives + faults, Undefined::AbsentClass)
    }
}

/// The counts of each label that occurs in either slice.
fn class_counts(
    truth: &[u32],
    predicted: &[u32],
    weights: Option<&[f64]>,
) -> Result<BTreeMap<u32, Counts>, Undefined> {
    /// Labels below this are counted in an array; any others need no memory for the gaps.
    const DENSE: u32 = 64;
    let mut dense = [Counts::default(); DENSE as usize];
    let mut by_class = BTreeMap::<u32, Counts>::new();
    for (row, weight) in Weights::new(weights, truth.len(), predicted.len())?.present() {
        let hit = weight * f64::from(truth[row] == predicted[row]);
        let actual = dense.get_mut(truth[row] as usize);
        let actual = actual.unwrap_or_else(|| by_class.entry(truth[row]).or_default());
        actual.true_positives += hit;
        actual.false_negatives += weight - hit;
        let guess = dense.get_mut(predicted[row] as usize);
        guess.unwrap_or_else(|| by_class.entry(predicted[row]).or_default()).false_positives +=
            weight - hit;
    }
    by_class.extend((0..DENSE).zip(dense).filter(|(_, t)| t.actual() + t.false_positives > 0.0));
    Ok(by_class)
}

fn pooled(by_class: &BTreeMap<u32, Counts>) -> Counts {
    by_class.values().fold(Counts::default(), |all, counts| Counts {
        true_positives: all.true_positives + counts.true_positives,
        false_negatives: all.false_negatives + counts.false_negatives,
        false_positives: all.false_positives + counts.false_positives,
    })
}

fn over(by_class: &BTreeMap<u32, Counts>, scope: Scope, score: impl Fn(Counts) -> Score) -> Score {
    let each = by_class.values().copied();
    match scope {
        Scope::Class(label) => score(by_class.get(&label).copied().unwrap_or_default()),
        Scope::Average(Average::Micro) => score(pooled(by_class)),
        Scope::Average(Average::Macro) => mean_score(each.map(|counts| (counts, 1.0)), score),
        Scope::Average(Average::Weighted) => {
            mean_score(each.map(|counts| (counts, counts.actual())), score)
        }
    }
}
