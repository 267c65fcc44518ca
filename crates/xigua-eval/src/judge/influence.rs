//! How much each row or group moves a learner's mean score. Scores are always taken within splits.
//!
//! Influence is exact for means over rows, DeLong's component for AUC (as in LeDell, Petersen and
//! van der Laan), the derivative for RMSE and R², and a jackknife of up to 32 blocks for the rest.

use xigua_core::{Predictions, Truth};
use xigua_metrics::{Average, Form, Metric};
use xigua_stats::placements;

use super::clusters::{Clusters, TestSet};
use super::constants::JACKKNIFE_BLOCKS;
use super::standard_error::Observed;
use crate::findings::scores::Score;
use crate::predictions::OutOfFoldPredictions;
use crate::score::scorer::Scorer;

/// A learner's `score` by split and by cluster, unless it has no mean.
///
/// The sum of the squares of the clusters' influence is the variance that the mean would have if
/// the models stayed as they are and the clusters were drawn again.
///
/// A row of normalised weight w adds, in each split that tests it, over the number of splits:
///
/// ```text
/// RowMean            w (its own score − mean)
/// RootMean           w ((its loss / score + score) / 2 − mean)
/// ExplainedVariance  w (score − (its error² − (1 − score) its deviation²) / variance − mean)
/// PairMean           DeLong's component
/// any other          (1 − w) (score − score without it) + w (score − mean), the jackknife
/// ```
///
/// Under the jackknife, the list may be of blocks of clusters. These are the same for every learner.
///
/// For a pooled metric, read "repeat" for "split" above. A split's score is then its pseudo-value:
/// the mean, plus the number of folds times what its rows add.
pub(super) fn observe(
    clusters: &Clusters<'_>,
    learner: &OutOfFoldPredictions,
    metric: Metric,
    score: &Score,
) -> Option<Observed> {
    let (overall, is_pooled) = (score.mean?, !score.per_repeat.is_empty());
    let (tests, scores) = match is_pooled {
        true => (&clusters.repeats, &score.per_repeat),
        false => (&clusters.tests, &score.per_split),
    };
    let scored = || tests.iter().zip(scores).filter_map(|(test, score)| Some((test, (*score)?)));
    let count = scored().count().max(1) as f64;
    let mean = scored().map(|(_, score)| score).sum::<f64>() / count;
    let has_formula = match metric.definition().form {
        Form::RowMean | Form::RootMean(_) | Form::ExplainedVariance => true,
        Form::PairMean => matches!(metric.average(), None | Some(Average::Macro)),
        Form::ClassMean | Form::Ratio | Form::Binned => false,
    };
    let is_large = |test: &TestSet<'_>| test.clusters.len() > JACKKNIFE_BLOCKS;
    let in_blocks = !has_formula && tests.iter().any(is_large);
    let mut influence = vec![0.0; if in_blocks { JACKKNIFE_BLOCKS } else { clusters.count() }];
    let mut per_split = if is_pooled { vec![None; clusters.tests.len()] } else { scores.clone() };
    for (test, score) in scored() {
        let predictions = &*test.predictions(learner)?;
        let split = Scored { scorer: &test.scorer, predictions, metric, score, mean };
        let rows = has_formula.then(|| split.rows());
        if is_pooled {
            let folds = &clusters.tests[test.splits.clone()];
            let parts = split.by_fold(folds, rows.as_deref()).into_iter();
            let pseudo_values = parts.map(|part| Some(mean + folds.len() as f64 * part));
            per_split.splice(test.splits.clone(), pseudo_values);
        }
        let add = |(cluster, value): (u32, f64)| influence[cluster as usize] += value;
        match (rows, in_blocks) {
            (Some(rows), _) => {
                test.clusters.iter().copied().zip(test.by_cluster(rows)).for_each(add)
            }
            (_, true) => split.jackknife(|row| block_of(test.cluster_of(row))).for_each(add),
            (_, false) => split.jackknife(|row| test.cluster_of(row)).for_each(add),
        }
    }
    influence.iter_mut().for_each(|total| *total /= count);
    Some(Observed { mean: overall, per_split, influence })
}

/// Each row's loss, if the metric is a mean of losses or rises and falls with one.
pub(super) fn row_losses(
    scorer: &Scorer<'_>,
    predictions: &Predictions,
    metric: Metric,
) -> Option<Vec<f64>> {
    match (metric.definition().form, &scorer.truth) {
        (Form::ExplainedVariance, truth) => Some(squared_errors(truth, predictions)),
        (Form::RootMean(loss), Truth::Numbers(truth)) => Some(
            truth.iter().zip(predictions.values()).map(|(&y, &guess)| loss(y, guess)).collect(),
        ),
        (Form::RowMean, truth) if metric == Metric::Mse => Some(squared_errors(truth, predictions)),
        (Form::RowMean, _) => scorer.score_rows(metric, predictions).map(Result::ok).collect(),
        _ => None,
    }
}

/// Multiplying by the golden ratio scatters clusters evenly, whatever period the table has.
fn block_of(cluster: u32) -> u32 {
    cluster.wrapping_mul(0x9e37_79b9) >> (u32::BITS - JACKKNIFE_BLOCKS.ilog2())
}

/// Each row's squared error, summed over the classes if there are any.
pub(super) fn squared_errors(truth: &Truth, predictions: &Predictions) -> Vec<f64> {
    match truth {
        Truth::Numbers(truth) => {
            truth.iter().zip(predictions.values()).map(|(y, guess)| (y - guess).powi(2)).collect()
        }
        Truth::Labels(labels) => {
            let rows = labels.iter().zip(predictions.values().chunks_exact(predictions.width()));
            rows.map(|(&label, row)| squared_miss(label, row)).collect()
        }
    }
}

/// The squared distance of `probabilities` from certainty in `label`.
pub(super) fn squared_miss(label: u32, probabilities: &[f64]) -> f64 {
    probabilities.iter().map(|p| p * p).sum::<f64>() + 1.0 - 2.0 * probabilities[label as usize]
}

/// One learner on one split, with its `score` there and its `mean` over the splits.
struct Scored<'a> {
    scorer: &'a Scorer<'a>,
    predictions: &'a Predictions,
    metric: Metric,
    score: f64,
    mean: f64,
}

impl Scored<'_> {
    /// Each row's part in how far the score is from the mean.
    fn rows(&self) -> Vec<f64> {
        let Self { scorer, predictions, metric, score, mean } = *self;
        // What the score would be, to first order, if all rows were like this one.
        let mut values: Vec<f64> = match (metric.definition().form, &scorer.truth) {
            (Form::PairMean, Truth::Labels(labels)) => return self.auc_rows(labels),
            (Form::RootMean(_), _) => {
                let losses = row_losses(scorer, predictions, metric).into_iter().flatten();
                losses
                    .map(|loss| if score == 0.0 { loss } else { (loss / score + score) / 2.0 })
                    .collect()
            }
            (Form::ExplainedVariance, _) => {
                let blind = squared_errors(&scorer.truth, &scorer.blind());
                let variance: f64 = scorer
                    .normalised_weights()
                    .zip(&blind)
                    .map(|(weight, error)| weight * error)
                    .sum();
                let value = |(error, blind)| score - (error - (1.0 - score) * blind) / variance;
                squared_errors(&scorer.truth, predictions)
                    .into_iter()
                    .zip(blind)
                    .map(value)
                    .collect()
            }
            _ => self.row_scores(),
        };
        values
            .iter_mut()
            .zip(scorer.normalised_weights())
            .for_each(|(value, weight)| *value = weight * (*value - mean));
        values
    }

    /// Each of the `folds`' part in how far the score is from the mean, given any of the `rows`.
    fn by_fold(&self, folds: &[TestSet<'_>], rows: Option<&[f64]>) -> Vec<f64> {
        let of_rows =
            |(fold, test): (u32, &TestSet<'_>)| std::iter::repeat_n(fold, test.scorer.truth.len());
        let fold_of_row: Vec<u32> = (0..).zip(folds).flat_map(of_rows).collect();
        let mut parts = vec![0.0; folds.len()];
        let add = |(fold, part): (u32, f64)| parts[fold as usize] += part;
        match rows {
            Some(rows) => fold_of_row.iter().copied().zip(rows.iter().copied()).for_each(add),
            None => self.jackknife(|row| fold_of_row[row]).for_each(add),
        }
        parts
    }

    /// The two commonest metrics are spared a call for each row.
    fn row_scores(&self) -> Vec<f64> {
        match (self.metric, &self.scorer.truth) {
            (Metric::Mse, truth) => squared_errors(truth, self.predictions),
            (Metric::Accuracy, Truth::Labels(truth)) => {
                let guesses = self.predictions.labels().into_iter();
                guesses.zip(truth).map(|(guess, &label)| f64::from(guess == label)).collect()
            }
            (metric, _) => {
                let scores = self.scorer.score_rows(metric, self.predictions);
                scores.map(|score| score.unwrap_or(self.score)).collect()
            }
        }
    }

    /// DeLong's components, averaged over each class against the rest.
    fn auc_rows(&self, labels: &[u32]) -> Vec<f64> {
        let (weights, width): (Vec<f64>, _) =
            (self.scorer.normalised_weights().collect(), self.predictions.width());
        let classes = usize::from(width == 2)..width;
        let mut parts = vec![0.0; labels.len()];
        for class in classes.clone() {
            let members: Vec<bool> = labels.iter().map(|&label| label as usize == class).collect();
            let scores = self.predictions.values()[class..].iter().step_by(width).copied();
            let wins = placements(&members, &scores.collect::<Vec<_>>(), Some(&weights));
            let wins = wins.unwrap_or_default();
            let rows =
                || members.iter().map(|&member| usize::from(member)).zip(&weights).zip(&wins);
            let (mut sizes, mut won) = ([0.0; 2], 0.0);
            for ((side, weight), wins) in rows() {
                sizes[side] += weight;
                won += weight * wins / 2.0;
            }
            let pairs = sizes[0] * sizes[1];
            let centre = won / pairs - (self.score - self.mean);
            for (part, ((side, weight), wins)) in parts.iter_mut().zip(rows()) {
                *part +=
                    weight * (wins - centre * sizes[1 - side]) / (pairs * classes.len() as f64);
            }
        }
        parts
    }

    /// Each block's part in how far the score is from the mean, by scoring without it.
    fn jackknife(&self, block_of_row: impl Fn(usize) -> u32) -> impl Iterator<Item = (u32, f64)> {
        let Self { scorer, predictions, metric, score, mean } = *self;
        let rows: Vec<(u32, f64)> = (0..)
            .map(block_of_row)
            .take(scorer.truth.len())
            .zip(scorer.normalised_weights())
            .collect();
        let mut blocks: Vec<u32> = rows.iter().map(|&(block, _)| block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks.into_iter().map(move |block| {
            let kept = |&(of_row, weight): &(u32, f64)| if of_row == block { 0.0 } else { weight };
            let weights: Vec<f64> = rows.iter().map(kept).collect();
            let rest: f64 = weights.iter().sum();
            let part = match metric.score(
                scorer.task,
                &scorer.truth,
                predictions,
                Some(&weights),
                scorer.costs,
            ) {
                Ok(without) => rest * (score - without) + (1.0 - rest) * (score - mean),
                // There is no score without this block, so all of it is the block's doing.
                Err(_) => score - mean,
            };
            (block, part)
        })
    }
}
