//! Half the deviance: the negative log likelihood, less that of a perfect fit.

use xigua_core::View;
use xigua_linalg::{Panel, dot, ln, logistic_loss, vectorised};

use super::{Family, Link};
use crate::newton::{Loss, Observed, Scored};

/// Keeps a mean that underflows from making 0/0 of a row that it fits perfectly.
const TINY: f64 = 1e-150;

/// Counts of this size are near their means, as a ratio.
const LARGE_COUNT: f64 = 20.0;

/// The [`Loss`] of a generalised linear model.
#[derive(Debug)]
pub(crate) struct Deviance {
    family: Family,
    link: Link,
    observed: Observed,
    /// What is added to each row's score; empty if nothing is.
    offsets: Vec<f64>,
    /// The mean to start from, which is within the link's domain.
    typical: f64,
    unit: f64,
}

/// How well some scores fit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GoodnessOfFit {
    pub(super) deviance: f64,
    /// The summed squared residuals, each over its variance.
    pub(super) pearson: f64,
}

impl Deviance {
    pub(super) fn new(
        train: &View<'_>,
        family: Family,
        link: Link,
        targets: Vec<f64>,
        offsets: Vec<f64>,
    ) -> Self {
        let observed = Observed::new(train, targets);
        let total = observed.weight;
        let mean = observed.sum(|target| target) / total;
        let size = Some(observed.sum(f64::abs) / total).filter(|size| *size > 0.0).unwrap_or(1.0);
        let typical = match (family, link) {
            (Family::Gaussian, Link::Identity) => mean,
            (Family::Gaussian, Link::Inverse) if mean < 0.0 => mean,
            (Family::Binomial, _) => mean.clamp(1e-9, 1.0 - 1e-9),
            _ => {
                if mean > 0.0 {
                    mean
                } else {
                    size
                }
            }
        };
        let unit = match link {
            Link::Identity => (observed.sum(|y| (y - mean).abs()) / total).max(1e-6 * size),
            Link::Inverse => typical.abs().recip(),
            Link::Log | Link::Logit | Link::Probit => 1.0,
        };
        Self { family, link, observed, offsets, typical, unit }
    }

    /// Half the squared error.
    pub(crate) fn squared_error(train: &View<'_>, targets: Vec<f64>) -> Self {
        Self::new(train, Family::Gaussian, Link::Identity, targets, Vec::new())
    }

    /// The fit of the training rows' `scores`, to which the offsets are still to be added.
    pub(super) fn goodness_of_fit(&self, scores: &[f64]) -> GoodnessOfFit {
        let (mut goodness, mut rows) = (GoodnessOfFit::default(), Scored::default());
        for (index, scores) in scores.chunks(Panel::ROWS).enumerate() {
            rows.scores.reshape(scores.len(), 1);
            rows.scores.column_mut(0).copy_from_slice(scores);
            goodness.deviance += 2.0 * self.evaluate(index * Panel::ROWS, &mut rows);
            let derivatives = rows.gradients.column(0).iter().zip(rows.curvatures.column(0));
            let informative = derivatives.filter(|(_, curvature)| **curvature > 0.0);
            goodness.pearson += informative
                .map(|(gradient, curvature)| gradient / curvature * gradient)
                .sum::<f64>();
        }
        goodness
    }

    /// The loss of any family and link, by way of the means.
    #[inline(always)]
    fn by_means(&self, targets: &[f64], weights: &[f64], rows: &mut Scored) -> f64 {
        let (scores, count) = (rows.scores.column_mut(0), targets.len());
        let mut buffers = [[0.0; Panel::ROWS]; 4];
        let [means, rests, halves, spare] = buffers.each_mut().map(|buffer| &mut buffer[..count]);
        means.copy_from_slice(scores);
        self.link.to_means(means);
        if self.link == Link::Probit {
            // By symmetry, which keeps the digits of a rest near 0.
            rests.iter_mut().zip(&*scores).for_each(|(rest, score)| *rest = -score);
            self.link.to_means(rests);
        } else {
            rests.iter_mut().zip(&*means).for_each(|(rest, mean)| *rest = 1.0 - mean);
        }
        match self.family {
            Family::Gaussian => {
                fill(halves, targets, means, |y, mean| 0.5 * (y - mean) * (y - mean))
            }
            Family::Poisson => count_deviance(targets, means, halves),
            Family::Binomial => {
                let mut others = [0.0; Panel::ROWS];
                fill(&mut others[..count], targets, means, |y, _| 1.0 - y);
                count_deviance(targets, means, halves);
                count_deviance(&others[..count], rests, spare);
                halves.iter_mut().zip(&*spare).for_each(|(half, other)| *half += other);
            }
            Family::Gamma => {
                fill(spare, targets, means, |y, mean| y / mean);
                halves.copy_from_slice(spare);
                ln(halves);
                halves
                    .iter_mut()
                    .zip(&*spare)
                    .for_each(|(half, ratio)| *half = ratio - 1.0 - *half);
            }
        }
        self.link.to_rates(scores, means);
        let (gradients, curvatures) = (rows.gradients.column_mut(0), rows.curvatures.column_mut(0));
        fill(spare, means, rests, |mean, rest| self.family.variance(mean, rest).max(TINY));
        for row in 0..count {
            let pull = weights[row] * scores[row] / spare[row];
            (gradients[row], curvatures[row]) =
                (pull * (means[row] - targets[row]), pull * scores[row]);
        }
        dot(halves, weights)
    }
}

#[inline(always)]
fn fill(values: &mut [f64], a: &[f64], b: &[f64], value: impl Fn(f64, f64) -> f64) {
    values.iter_mut().zip(a.iter().zip(b)).for_each(|(cell, (&a, &b))| *cell = value(a, b));
}

/// y ln(y / mean) - y + mean, and NaN if the mean is negative.
#[inline(always)]
fn count_deviance(targets: &[f64], means: &[f64], halves: &mut [f64]) {
    fill(halves, targets, means, |y, mean| if y > 0.0 { y / mean } else { 1f64.copysign(mean) });
    ln(halves);
    for (half, (y, mean)) in halves.iter_mut().zip(targets.iter().zip(means)) {
        *half = y * *half + (mean - y);
    }
}

impl Loss for Deviance {
    fn observed(&self) -> &Observed {
        &self.observed
    }

    fn outputs(&self) -> usize {
        1
    }

    fn start(&self) -> Vec<f64> {
        let weights = &self.observed.weights[..self.offsets.len()];
        let highest = self.offsets.iter().copied().reduce(f64::max);
        let lowest = self.offsets.iter().copied().reduce(f64::min);
        let allowance = match (self.family, self.link, lowest.zip(highest)) {
            (_, _, None) => 0.0,
            // Where not every score has a mean, all must start on the right side of the typical.
            (Family::Binomial, Link::Log, Some((_, highest))) => highest,
            (Family::Poisson | Family::Gamma, Link::Identity | Link::Inverse, Some((low, _))) => {
                low
            }
            (_, Link::Log, Some((_, highest))) => {
                let sizes = self
                    .offsets
                    .iter()
                    .zip(weights)
                    .map(|(offset, w)| w * (offset - highest).exp());
                highest + (sizes.sum::<f64>() / self.observed.weight).ln()
            }
            _ => dot(&self.offsets, weights) / self.observed.weight,
        };
        vec![self.link.start(self.typical) - allowance]
    }

    fn can_guess(&self) -> bool {
        match (self.link, self.family) {
            (Link::Log, Family::Poisson) => self.typical >= LARGE_COUNT,
            (Link::Log, Family::Gamma) => true,
            _ => false,
        }
    }

    fn guess(&self, first: usize, scores: &mut [f64]) {
        let targets = &self.observed.targets[first..];
        scores.iter_mut().zip(targets).for_each(|(score, y)| *score = y + 0.01 * self.typical);
        ln(scores);
        let offsets = self.offsets.get(first..).unwrap_or_default();
        scores.iter_mut().zip(offsets).for_each(|(score, offset)| *score -= offset);
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn can_separate(&self) -> bool {
        self.link != Link::Identity && self.family != Family::Gamma
    }

    fn evaluate(&self, first: usize, rows: &mut Scored) -> f64 {
        let count = rows.scores.rows();
        let (targets, weights) = self.observed.tile(first, count);
        let offsets = self.offsets.get(first..).unwrap_or_default();
        rows.scores
            .column_mut(0)
            .iter_mut()
            .zip(offsets)
            .for_each(|(score, offset)| *score += offset);
        if self.link == Link::Logit {
            let Scored { scores, gradients, curvatures, .. } = rows;
            let entropy = |y: f64| {
                if y > 0.0 && y < 1.0 { -y * y.ln() - (1.0 - y) * (-y).ln_1p() } else { 0.0 }
            };
            let perfect: f64 =
                targets.iter().zip(weights).map(|(&y, weight)| weight * entropy(y)).sum();
            return logistic_loss(scores, targets, weights, gradients, curvatures) - perfect;
        }
        rows.gradients.reshape(count, 1);
        rows.curvatures.reshape(count, 1);
        vectorised(
            #[inline(always)]
            || self.by_means(&targets[..count], &weights[..count], rows),
        )
    }
}
