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
pub fn accuracy(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| f64::from(truth[row] == predicted[row]))
}

/// The fraction of rows whose class is missed.
///
/// ```
/// assert_eq!(xigua_metrics::error_rate(&[0, 1, 2, 2], &[0, 1, 2, 0], None), Ok(0.25));
/// ```
pub fn error_rate(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    Weights::new(weights, truth.len(), predicted.len())?
        .mean(|row| f64::from(truth[row] != predicted[row]))
}

/// The mean [`recall`] of the classes that occur in `truth`.
///
/// ```
/// assert_eq!(xigua_metrics::balanced_accuracy(&[0, 0, 0, 1], &[0, 0, 0, 0], None), Ok(0.5));
/// ```
pub fn balanced_accuracy(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    let tallies = tallies(truth, predicted, weights)?.into_values();
    mean_score(tallies.map(|tally| (tally, f64::from(tally.actual() > 0.0))), Tally::recall)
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
pub fn precision(truth: &[u32], predicted: &[u32], scope: Scope, weights: Option<&[f64]>) -> Score {
    over(&tallies(truth, predicted, weights)?, scope, Tally::precision)
}

/// Of the rows of a class, the fraction predicted to be.
///
/// ```
/// use xigua_metrics::{Scope, recall};
///
/// assert_eq!(recall(&[0, 0, 1], &[0, 1, 1], Scope::Class(0), None), Ok(0.5));
/// ```
pub fn recall(truth: &[u32], predicted: &[u32], scope: Scope, weights: Option<&[f64]>) -> Score {
    over(&tallies(truth, predicted, weights)?, scope, Tally::recall)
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
pub fn f_score(
    truth: &[u32],
    predicted: &[u32],
    beta: f64,
    scope: Scope,
    weights: Option<&[f64]>,
) -> Score {
    require(beta > 0.0 && beta.is_finite(), Undefined::InvalidParameter)?;
    over(&tallies(truth, predicted, weights)?, scope, |tally| tally.f_score(beta))
}

/// Matthews's correlation between the true and the predicted classes, for any number of classes.
///
/// ```
/// assert_eq!(xigua_metrics::mcc(&[0, 0, 1, 1], &[1, 1, 0, 0], None), Ok(-1.0));
/// ```
pub fn mcc(truth: &[u32], predicted: &[u32], weights: Option<&[f64]>) -> Score {
    let tallies = tallies(truth, predicted, weights)?;
    let all = pooled(&tallies);
    let sum = |term: &dyn Fn(Tally) -> f64| tallies.values().copied().map(term).sum::<f64>();
    // The weight of the pairs that differ, with no subtraction: exactly 0 for a single class.
    let variance = |size: fn(Tally) -> f64| {
        let add = |(pairs, seen), size| (pairs + 2.0 * size * seen, seen + size);
        tallies.values().copied().map(size).fold((0.0, 0.0), add).0
    };
    let (true_variance, predicted_variance) = (variance(Tally::actual), variance(Tally::predicted));
    require(true_variance > 0.0, Undefined::OneClass)?;
    require(predicted_variance > 0.0, Undefined::ConstantPrediction)?;
    let covariance = all.hits * all.actual() - sum(&|tally| tally.actual() * tally.predicted());
    finite(covariance / (true_variance * predicted_variance).sqrt()).map(|mcc| mcc.clamp(-1.0, 1.0))
}

/// One class against the rest.
#[derive(Clone, Copy, Default)]
struct Tally {
    hits: f64,
    misses: f64,
    false_alarms: f64,
}

impl Tally {
    fn actual(self) -> f64 {
        self.hits + self.misses
    }

    fn predicted(self) -> f64 {
        self.hits + self.false_alarms
    }

    fn precision(self) -> Score {
        ratio(self.hits, self.predicted(), Undefined::NeverPredicted)
    }

    fn recall(self) -> Score {
        ratio(self.hits, self.actual(), Undefined::AbsentClass)
    }

    fn f_score(self, beta: f64) -> Score {
        let precision_weight = 1.0 / (1.0 + beta * beta);
        let faults = precision_weight * self.false_alarms + (1.0 - precision_weight) * self.misses;
        ratio(self.hits, self.hits + faults, Undefined::AbsentClass)
    }
}

/// The tally of each label that occurs in either slice.
fn tallies(
    truth: &[u32],
    predicted: &[u32],
    weights: Option<&[f64]>,
) -> Result<BTreeMap<u32, Tally>, Undefined> {
    /// Labels below this are counted in an array; any others need no memory for the gaps.
    const DENSE: u32 = 64;
    let mut dense = [Tally::default(); DENSE as usize];
    let mut tallies = BTreeMap::<u32, Tally>::new();
    for (row, weight) in Weights::new(weights, truth.len(), predicted.len())?.present() {
        let hit = weight * f64::from(truth[row] == predicted[row]);
        let actual = dense.get_mut(truth[row] as usize);
        let actual = actual.unwrap_or_else(|| tallies.entry(truth[row]).or_default());
        actual.hits += hit;
        actual.misses += weight - hit;
        let guess = dense.get_mut(predicted[row] as usize);
        guess.unwrap_or_else(|| tallies.entry(predicted[row]).or_default()).false_alarms +=
            weight - hit;
    }
    tallies.extend((0..DENSE).zip(dense).filter(|(_, t)| t.actual() + t.false_alarms > 0.0));
    Ok(tallies)
}

fn pooled(tallies: &BTreeMap<u32, Tally>) -> Tally {
    tallies.values().fold(Tally::default(), |all, tally| Tally {
        hits: all.hits + tally.hits,
        misses: all.misses + tally.misses,
        false_alarms: all.false_alarms + tally.false_alarms,
    })
}

fn over(tallies: &BTreeMap<u32, Tally>, scope: Scope, score: impl Fn(Tally) -> Score) -> Score {
    let each = tallies.values().copied();
    match scope {
        Scope::Class(label) => score(tallies.get(&label).copied().unwrap_or_default()),
        Scope::Average(Average::Micro) => score(pooled(tallies)),
        Scope::Average(Average::Macro) => mean_score(each.map(|tally| (tally, 1.0)), score),
        Scope::Average(Average::Weighted) => {
            mean_score(each.map(|tally| (tally, tally.actual())), score)
        }
    }
}
