//! A loss bound to training rows: its best constant, its derivatives and its value.

use rayon::prelude::*;
use xigua_core::{Error, Result, Truth, View};
use xigua_linalg::{exp, ln, vectorised};

use super::{GradientBoosting, Loss};
use crate::present::PresentClasses;
use crate::quantile::weighted_quantile;

/// XGBoost's guard for Poisson steps: the Hessian is multiplied by e to this, and no step is longer.
pub(super) const POISSON_STEP: f64 = 0.7;
/// By default, Huber's loss treats this fraction of the errors as small (Friedman, 2001).
const HUBER_QUANTILE: f64 = 0.9;
const HUBER_PASSES: usize = 4;
/// Rows whose derivatives are worked out together, in cache.
const BLOCK: usize = 1024;
/// The fewest blocks that are worth handing to another thread.
const PARALLEL_BLOCKS: usize = 8;

/// The targets of some rows. Scores for them are held output after output.
pub(super) struct Objective {
    pub(super) loss: Loss,
    /// Numbers, or each row's index into the classes that are boosted.
    targets: Vec<f64>,
    weights: Option<Vec<f64>>,
    pub(super) outputs: usize,
    huber_delta: Option<f64>,
    quantile: f64,
}

impl Objective {
    pub(super) fn new(
        view: &View<'_>,
        settings: &GradientBoosting,
        classes: Option<&PresentClasses>,
    ) -> Result<Self> {
        let loss = match (settings.loss, classes.map(PresentClasses::count)) {
            (loss, None) => loss.unwrap_or(Loss::Squared),
            (None | Some(Loss::Logistic), Some(2)) => Loss::Logistic,
            _ => Loss::Softmax,
        };
        let index = |label| classes.and_then(|classes| classes.index(label)).unwrap_or(0) as f64;
        let targets: Vec<f64> = match view.truth() {
            Truth::Numbers(values) => values,
            Truth::Labels(labels) => labels.into_iter().map(index).collect(),
        };
        if let (Loss::Poisson, Some(value)) = (loss, targets.iter().find(|&&value| value < 0.0)) {
            let problem =
                format!("has the value {value}, but the Poisson loss needs counts, 0 or more");
            return Err(Error::column(view.dataset().target().name(), problem));
        }
        let weights = view.weights_or_ones();
        let bound = targets.iter().zip(weights.iter()).map(|(y, w)| (y.abs() + 1.0) * w);
        if bound.sum::<f64>() > 1e300 {
            let problem =
                "overflows when it is weighted and summed: give it or the weights a larger unit";
            return Err(Error::column(view.dataset().target().name(), problem));
        }
        let outputs = classes.filter(|_| loss == Loss::Softmax).map_or(1, PresentClasses::count);
        Ok(Self {
            loss,
            targets,
            weights: view.weights().map(<[f64]>::to_vec),
            outputs,
            huber_delta: settings.huber_delta,
            quantile: settings.quantile.unwrap_or(0.5),
        })
    }

    /// The same loss on the rows at these `positions`.
    pub(super) fn of(&self, positions: &[u32]) -> Self {
        let take = |values: &Vec<f64>| positions.iter().map(|&row| values[row as usize]).collect();
        Self { targets: take(&self.targets), weights: self.weights.as_ref().map(take), ..*self }
    }

    pub(super) fn rows(&self) -> usize {
        self.targets.len()
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    fn mean(&self, of: impl Fn(usize) -> f64) -> f64 {
        let total: f64 = (0..self.rows()).map(|row| self.weight(row)).sum();
        (0..self.rows()).map(|row| self.weight(row) * of(row)).sum::<f64>() / total
    }

    fn quantile(
        &self,
        rows: impl Iterator<Item = usize>,
        fraction: f64,
        of: impl Fn(usize) -> f64,
    ) -> f64 {
        weighted_quantile(
            &mut rows.map(|row| (of(row), self.weight(row))).collect::<Vec<_>>(),
            fraction,
        )
    }

    /// The score of each output before any tree.
    pub(super) fn start(&self) -> Vec<f64> {
        let target = |row: usize| self.targets[row];
        let log_prior = |class: usize| {
            self.mean(|row| f64::from(target(row) == class as f64)).max(f64::MIN_POSITIVE).ln()
        };
        match self.loss {
            Loss::Squared => vec![self.mean(target)],
            Loss::Absolute | Loss::Huber | Loss::Quantile => {
                vec![self.quantile(0..self.rows(), self.quantile, target)]
            }
            Loss::Poisson => vec![self.mean(target).max(f64::MIN_POSITIVE).ln()],
            Loss::Logistic => vec![log_prior(1) - log_prior(0)],
            Loss::Softmax => (0..self.outputs).map(log_prior).collect(),
        }
    }

    /// The best step for a leaf of these rows under the absolute loss, the quantile loss or Huber's
    /// with `delta`, which have too little curvature for Newton's; `None` under the others.
    pub(super) fn robust_step<'r>(
        &self,
        scores: &[f64],
        rows: impl Iterator<Item = &'r u32> + Clone,
        delta: f64,
    ) -> Option<f64> {
        let (rows, error) =
            (rows.map(|&row| row as usize), |row: usize| self.targets[row] - scores[row]);
        let median = || self.quantile(rows.clone(), self.quantile, error);
        if self.loss != Loss::Huber {
            return matches!(self.loss, Loss::Absolute | Loss::Quantile).then(median);
        }
        // From the median, each pass of reweighted least squares lowers Huber's loss.
        let closer = |step: f64, _| {
            let (mut pull, mut total) = (0.0, f64::MIN_POSITIVE);
            for row in rows.clone() {
                let weight = self.weight(row) * (delta / (error(row) - step).abs().max(delta));
                (pull, total) = (pull + weight * (error(row) - step), total + weight);
            }
            step + pull / total
        };
        // A leaf of one or two outliers must not chase them, while a whole region may move freely.
        let longest = delta * rows.clone().map(|row| self.weight(row)).sum::<f64>().powi(2);
        Some((0..HUBER_PASSES).fold(median(), closer).clamp(-longest, longest))
    }

    /// Under softmax, writes each output's probabilities: for a block of rows, and then the next.
    pub(super) fn write_probabilities(&self, scores: &[f64], probabilities: &mut Vec<f64>) {
        if self.loss != Loss::Softmax {
            return;
        }
        probabilities.resize(scores.len(), 0.0);
        let blocks = probabilities.par_chunks_mut(BLOCK * self.outputs).enumerate();
        blocks.with_min_len(PARALLEL_BLOCKS / 2).for_each(|(block, odds)| {
            let rows = odds.len() / self.outputs;
            let outputs = || scores.chunks_exact(self.rows()).map(|all| &all[block * BLOCK..]);
            let (most, sums) = (&mut [f64::MIN; BLOCK][..rows], &mut [0.0; BLOCK][..rows]);
            vectorised(
                #[inline(always)]
                || {
                    for output in outputs() {
                        for (most, &score) in most.iter_mut().zip(output) {
                            *most = if score > *most { score } else { *most };
                        }
                    }
                    for (odds, output) in odds.chunks_exact_mut(rows).zip(outputs()) {
                        for (odds, (score, most)) in odds.iter_mut().zip(output.iter().zip(&*most))
                        {
                            *odds = score - most;
                        }
                        exp(odds);
                        sums.iter_mut().zip(&*odds).for_each(|(sum, odds)| *sum += odds);
                    }
                    sums.iter_mut().for_each(|sum| *sum = sum.recip());
                    for odds in odds.chunks_exact_mut(rows) {
                        odds.iter_mut().zip(&*sums).for_each(|(odds, factor)| *odds *= factor);
                    }
                },
            );
        });
    }

    /// One output's part of one block of those `probabilities`.
    fn part_of<'p>(&self, probabilities: &'p [f64], block: usize, output: usize) -> &'p [f64] {
        let rows = BLOCK.min(self.rows() - block * BLOCK);
        &probabilities[block * BLOCK * self.outputs + output * rows..][..rows]
    }

    /// Writes the derivatives of each row's weighted loss by one output, whose scores these are.
    pub(super) fn derive(
        &self,
        output: usize,
        scores: &[f64],
        probabilities: &[f64],
        delta: f64,
        [gradients, hessians]: [&mut [f64]; 2],
    ) {
        let blocks = gradients.par_chunks_mut(BLOCK).zip(hessians.par_chunks_mut(BLOCK));
        blocks.enumerate().with_min_len(PARALLEL_BLOCKS).for_each(
            |(block, (gradients, hessians))| {
                let rows = block * BLOCK..block * BLOCK + gradients.len();
                // The gradients' place first holds the predictions.
                if self.loss == Loss::Softmax {
                    gradients.copy_from_slice(self.part_of(probabilities, block, output));
                } else {
                    gradients.copy_from_slice(&scores[rows.clone()]);
                    self.loss.inverse_link(gradients, 1);
                }
                let (targets, class, guard) =
                    (&self.targets[rows.clone()], output as f64, POISSON_STEP.exp());
                let block = (&mut *gradients, &mut *hessians, targets);
                match self.loss {
                    Loss::Squared => fill(block, |mean, target| (mean - target, 1.0)),
                    Loss::Absolute => fill(block, |median, target| {
                        (f64::from(median > target) - f64::from(median < target), 1.0)
                    }),
                    Loss::Quantile => {
                        fill(block, |cut, target| (f64::from(cut >= target) - self.quantile, 1.0))
                    }
                    Loss::Huber => {
                        fill(block, |mean, target| ((mean - target).clamp(-delta, delta), 1.0))
                    }
                    Loss::Poisson => fill(block, |mean, target| (mean - target, mean * guard)),
                    Loss::Logistic => fill(block, |p, target| (p - target, p * (1.0 - p))),
                    // Twice the diagonal bounds the full Hessian, as every class steps at once.
                    Loss::Softmax => fill(block, |p, target| {
                        (p - f64::from(target == class), 2.0 * p * (1.0 - p))
                    }),
                }
                if let Some(weights) = &self.weights {
                    for ((gradient, hessian), weight) in
                        gradients.iter_mut().zip(hessians).zip(&weights[rows])
                    {
                        (*gradient, *hessian) = (*gradient * weight, *hessian * weight);
                    }
                }
            },
        );
    }

    /// The error at which Huber's loss turns from squared to absolute.
    pub(super) fn delta(&self, scores: &[f64]) -> f64 {
        if self.loss != Loss::Huber {
            return 0.0;
        }
        let error = |row: usize| (self.targets[row] - scores[row]).abs();
        self.huber_delta.unwrap_or_else(|| {
            // Rows that are fitted exactly would make it 0, and stop all learning.
            let wrong = (0..self.rows()).filter(|&row| error(row) > 0.0);
            self.quantile(wrong, HUBER_QUANTILE, error).max(f64::MIN_POSITIVE)
        })
    }

    /// Fixes Huber's threshold at its value for these scores, so that later values are comparable.
    pub(super) fn with_delta_at(self, scores: &[f64]) -> Self {
        Self { huber_delta: Some(self.delta(scores)), ..self }
    }

    /// The mean loss, up to a constant.
    pub(super) fn value(&self, scores: &[f64]) -> f64 {
        // The part of each row's loss that is a logarithm.
        let (delta, mut logs) = (self.delta(scores), Vec::new());
        if self.loss == Loss::Logistic {
            logs.extend(scores.iter().map(|score| -score.abs()));
            exp(&mut logs);
            logs.iter_mut().for_each(|odds| *odds += 1.0);
        } else if self.loss == Loss::Softmax {
            let mut all = Vec::new();
            self.write_probabilities(scores, &mut all);
            logs.extend(self.targets.iter().enumerate().map(|(row, &target)| {
                self.part_of(&all, row / BLOCK, target as usize)[row % BLOCK].max(f64::MIN_POSITIVE)
            }));
        }
        ln(&mut logs);
        self.mean(|row| {
            let (score, target) = (scores[row], self.targets[row]);
            let error = (score - target).abs();
            match self.loss {
                Loss::Squared => error * error,
                Loss::Absolute => error,
                Loss::Quantile => (score - target) * (f64::from(score >= target) - self.quantile),
                Loss::Huber => error.min(delta) * (error - error.min(delta) / 2.0),
                Loss::Poisson => score.exp() - target * score,
                Loss::Logistic => score.max(0.0) + logs[row] - target * score,
                Loss::Softmax => -logs[row],
            }
        })
    }
}

/// Replaces each prediction by its gradient, and writes its Hessian.
#[inline]
fn fill(
    (gradients, hessians, targets): (&mut [f64], &mut [f64], &[f64]),
    derive: impl Fn(f64, f64) -> (f64, f64),
) {
    vectorised(
        #[inline(always)]
        || {
            for ((gradient, hessian), &target) in gradients.iter_mut().zip(hessians).zip(targets) {
                (*gradient, *hessian) = derive(*gradient, target);
            }
        },
    );
}
