//! How far the rows' errors hang together because each row helps to predict the others.
//!
//! If two rows move each other's errors, both errors leave their usual values whenever the two
//! share a test set. So repeats of cross-validation show the covariance between rows, without any
//! further fit. It is measured on squared error, which is far less noisy than a count or a rank.

use xigua_core::Truth;

use super::clusters::{Clusters, TestSet};
use super::constants::{MAX_DEPENDENCE, SMOOTH_PRIOR, STEPPED_PRIOR, WITHOUT_REPEATS};
use super::influence::{squared_errors, squared_miss};
use crate::predictions::OutOfFoldPredictions;

/// Each cluster's squared errors, taken apart into their usual size and each split's departure.
pub(super) struct SquaredErrors {
    /// Each cluster's influence on the mean.
    pub(super) influence: Vec<f64>,
    /// For each split's clusters in turn, the error less that cluster's mean in the other splits.
    departures: Vec<f64>,
    /// For each split, the sum of its departures.
    departed: Vec<f64>,
    /// For each split, the sum of those means.
    usual: Vec<f64>,
}

impl SquaredErrors {
    /// The errors of a learner that did not fail.
    pub(super) fn of(clusters: &Clusters<'_>, fits: &OutOfFoldPredictions) -> Self {
        Self::new(clusters, |test| {
            let errors =
                test.predictions(fits).map(|made| squared_errors(&test.scorer.truth, &made));
            errors.unwrap_or_else(|| vec![0.0; test.scorer.truth.len()])
        })
    }

    /// The errors of always guessing the `frequencies`.
    pub(super) fn of_guessing(clusters: &Clusters<'_>, frequencies: &[f64]) -> Self {
        let miss = |label| squared_miss(label as u32, frequencies);
        let misses: Vec<f64> = (0..frequencies.len()).map(miss).collect();
        Self::new(clusters, |test| match &test.scorer.truth {
            Truth::Labels(labels) => labels.iter().map(|&label| misses[label as usize]).collect(),
            Truth::Numbers(values) => vec![0.0; values.len()],
        })
    }

    /// Any other errors of each test set's rows.
    pub(super) fn new(
        clusters: &Clusters<'_>,
        errors_in: impl Fn(&TestSet<'_>) -> Vec<f64>,
    ) -> Self {
        let splits = clusters.tests.len() as f64;
        let errors: Vec<_> = clusters.tests.iter().map(|test| (test, errors_in(test))).collect();
        let sum = |(test, errors): &(&TestSet<'_>, Vec<f64>)| -> f64 {
            test.scorer.normalised_weights().zip(errors).map(|(weight, error)| weight * error).sum()
        };
        let mean = errors.iter().map(sum).sum::<f64>() / splits;
        let (mut totals, mut departures) = (vec![0.0; clusters.count()], Vec::new());
        for (test, mut parts) in errors {
            let weighted = parts.iter_mut().zip(test.scorer.normalised_weights());
            weighted.for_each(|(part, weight)| *part = weight * (*part - mean));
            let parts = test.by_cluster(parts);
            test.clusters
                .iter()
                .zip(&parts)
                .for_each(|(&cluster, part)| totals[cluster as usize] += part);
            departures.extend(parts);
        }
        let mut parts = departures.iter_mut();
        let depart = |test: &TestSet<'_>| {
            let (mut departed, mut usual) = (0.0, 0.0);
            for (&cluster, part) in test.clusters.iter().zip(&mut parts) {
                let elsewhere = match clusters.counts[cluster as usize] {
                    1 => *part,
                    count => (totals[cluster as usize] - *part) / f64::from(count - 1),
                };
                *part -= elsewhere;
                (departed, usual) = (departed + *part, usual + elsewhere);
            }
            (departed, usual)
        };
        let (departed, usual) = clusters.tests.iter().map(depart).unzip();
        totals.iter_mut().for_each(|total| *total /= splits);
        Self { influence: totals, departures, departed, usual }
    }

    /// The covariance between clusters of these errors less the `other`'s, as a fraction of the
    /// clusters' own variance: 0 for models that no row moves, about 1 for models of pure noise.
    ///
    /// With J splits, each cluster tested `tests` times, and `⟨a, b⟩ = Σ a·b / (J Σ influence²)`:
    ///
    /// ```text
    /// alone = ⟨departures, departures⟩              together = ⟨departed, departed⟩
    /// stepped:  seen = together − alone             noise = 2 together² / J
    /// smooth:   seen = −⟨departed, usual⟩ − alone / tests
    ///                                               noise = together ⟨usual, usual⟩ / J
    /// dependence = (seen + noise · prior) / (1 + noise), from 0 to MAX_DEPENDENCE
    /// ```
    pub(super) fn dependence(
        &self,
        other: Option<&Self>,
        clusters: &Clusters<'_>,
        is_smooth: bool,
    ) -> f64 {
        type Part = fn(&SquaredErrors) -> &[f64];
        let product = |left: Part, right: Part| -> f64 {
            let pairs = left(self).iter().zip(right(self));
            let Some(other) = other else { return pairs.map(|(a, b)| a * b).sum() };
            let others = left(other).iter().zip(right(other));
            pairs.zip(others).map(|((a, b), (c, d))| (a - c) * (b - d)).sum()
        };
        let (splits, tests) = (clusters.tests.len() as f64, clusters.tests_per_cluster());
        let variance = product(|errors| &errors.influence, |errors| &errors.influence);
        let scaled = |left: Part, right: Part| product(left, right) / variance / splits;
        let (departed, usual): (Part, Part) = (|errors| &errors.departed, |errors| &errors.usual);
        let alone = scaled(|errors| &errors.departures, |errors| &errors.departures);
        let together = scaled(departed, departed);
        let (seen, noise) = match is_smooth {
            false => (together - alone, 2.0 * together * together / splits),
            // This adds how a row's own error goes with what training on it does for the others.
            true => {
                (-scaled(departed, usual) - alone / tests, together * scaled(usual, usual) / splits)
            }
        };
        let prior = if is_smooth { SMOOTH_PRIOR } else { STEPPED_PRIOR };
        let estimate = (seen + noise * prior) / (1.0 + noise);
        match tests >= 2.0 && estimate.is_finite() {
            true => estimate.clamp(0.0, MAX_DEPENDENCE),
            false => WITHOUT_REPEATS * prior,
        }
    }
}
