//! Ranking scores for any number of classes.

use crate::average::mean_score;
use crate::undefined::require;
use crate::weights::Weights;
use crate::{Average, Scope, Score, Undefined, auc};

/// Applies a two-class `metric`, such as [`auc`], to each class against all the others.
///
/// `scores` holds row after row of `classes` values. The macro average needs a row of every class.
///
/// ```
/// use xigua_metrics::{Average, auc, one_vs_rest};
///
/// let probabilities = [0.6, 0.3, 0.1, 0.2, 0.5, 0.3, 0.1, 0.1, 0.8];
/// let area = one_vs_rest(auc, &[0, 1, 2], &probabilities, 3, Average::Macro.into(), None);
/// assert_eq!(area, Ok(1.0));
/// ```
#[doc(alias = "ovr")]
pub fn one_vs_rest(
    metric: impl Fn(&[bool], &[f64], Option<&[f64]>) -> Score,
    truth: &[u32],
    scores: &[f64],
    classes: usize,
    scope: Scope,
    weights: Option<&[f64]>,
) -> Score {
    let weights = Weights::of_matrix(weights, truth, scores, classes)?;
    let of_class = |class: u32| {
        require((class as usize) < classes, Undefined::UnknownLabel)?;
        let (is_class, column) = against_rest(truth, scores, classes, class);
        metric(&is_class, &column, weights.values())
    };
    let labels = 0..classes as u32;
    match scope {
        Scope::Class(class) => of_class(class),
        Scope::Average(Average::Macro) => mean_score(labels.map(|class| (class, 1.0)), of_class),
        Scope::Average(Average::Weighted) => {
            mean_score(labels.zip(class_sizes(truth, classes, &weights)), of_class)
        }
        Scope::Average(Average::Micro) => {
            let is_true = |&label: &u32| labels.clone().map(move |class| class == label);
            let cells: Vec<bool> = truth.iter().flat_map(is_true).collect();
            let repeated = |all: &[f64]| -> Vec<f64> {
                all.iter().flat_map(|&weight| std::iter::repeat_n(weight, classes)).collect()
            };
            metric(&cells, scores, weights.values().map(repeated).as_deref())
        }
    }
}

/// Hand and Till's AUC: the mean, over ordered pairs of classes, of the first one's [`auc`] on
/// the rows of the two. Unlike [`one_vs_rest`], it does not depend on the classes' sizes.
///
/// ```
/// let probabilities = [0.6, 0.3, 0.1, 0.2, 0.5, 0.3, 0.1, 0.1, 0.8];
/// assert_eq!(xigua_metrics::auc_one_vs_one(&[0, 1, 2], &probabilities, 3, None), Ok(1.0));
/// ```
#[doc(alias = "ovo")]
pub fn auc_one_vs_one(
    truth: &[u32],
    scores: &[f64],
    classes: usize,
    weights: Option<&[f64]>,
) -> Score {
    let weights = Weights::of_matrix(weights, truth, scores, classes)?;
    let sizes = class_sizes(truth, classes, &weights);
    require(!sizes.contains(&0.0), Undefined::AbsentClass)?;
    // Once the classes weigh the same, a class's AUC against the rest is its mean against each.
    let mut balanced = vec![0.0; truth.len()];
    weights.present().for_each(|(row, weight)| balanced[row] = weight / sizes[truth[row] as usize]);
    one_vs_rest(auc, truth, scores, classes, Average::Macro.into(), Some(&balanced))
}

/// Whether each row is of `class`, and its score for that class.
pub(crate) fn against_rest(
    truth: &[u32],
    scores: &[f64],
    classes: usize,
    class: u32,
) -> (Vec<bool>, Vec<f64>) {
    let is_class = truth.iter().map(|&label| label == class).collect();
    (is_class, scores.chunks_exact(classes).map(|row| row[class as usize]).collect())
}

fn class_sizes(truth: &[u32], classes: usize, weights: &Weights<'_>) -> Vec<f64> {
    let mut sizes = vec![0.0; classes];
    weights.present().for_each(|(row, weight)| sizes[truth[row] as usize] += weight);
    sizes
}
