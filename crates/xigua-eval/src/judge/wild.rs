//! Showing that a learner is worse although a few of its errors are wild.
//!
//! One huge loss raises a gap and its standard error alike, so a t test can never find it real.
//! So the gap is taken in two parts. With each prediction's excess loss capped, the rest G has a t
//! test. What the cap cuts off has a mean T, and cannot be negative: by Markov's inequality, its
//! true mean is under u T with a chance of u at most. Together,
//!
//! ```text
//! p = 2 ∫₀¹ P(true G < −u T) du
//! ```

use xigua_metrics::Metric;

use super::clusters::{Clusters, TestSet};
use super::constants::CAPPED_ONE_IN;
use super::dependence::SquaredErrors;
use super::influence::row_losses;
use super::standard_error::{Observed, SampleSize, StandardError};
use crate::predictions::OutOfFoldPredictions;

/// The points of that integral, each √2 times nearer to 0 than the last.
const STEPS: i32 = 48;

/// The least such p-value under the caps at the largest 1/16, 1/64, ... of the excess losses. A cap
/// lowers p only while a few rows make most of the variance, so trying several adds few false alarms.
pub(super) fn p_capped(
    clusters: &Clusters<'_>,
    [ahead, behind]: [&OutOfFoldPredictions; 2],
    metric: Metric,
    size: SampleSize,
) -> Option<f64> {
    let excess_in = |test: &TestSet<'_>| -> Option<Vec<f64>> {
        let losses = |learner| row_losses(&test.scorer, &*test.predictions(learner)?, metric);
        Some(losses(behind)?.into_iter().zip(losses(ahead)?).map(|(b, a)| b - a).collect())
    };
    let excess: Vec<Vec<f64>> = clusters.tests.iter().map(excess_in).collect::<Option<_>>()?;
    let by_split = |part: &dyn Fn(f64) -> f64| {
        let mean_in = |(test, excess): (&TestSet<'_>, &Vec<f64>)| {
            Some(
                excess
                    .iter()
                    .zip(test.scorer.normalised_weights())
                    .map(|(&loss, weight)| part(loss) * weight)
                    .sum(),
            )
        };
        let means: Vec<Option<f64>> = clusters.tests.iter().zip(&excess).map(mean_in).collect();
        (means.iter().flatten().sum::<f64>() / means.len() as f64, means)
    };
    let p_under = |cap: f64| {
        let ((mean, per_split), (cut_off, _)) =
            (by_split(&|loss| loss.min(cap)), by_split(&|loss| (loss - cap).max(0.0)));
        let errors = SquaredErrors::new(clusters, |test| {
            excess[test.splits.start].iter().map(|loss| loss.min(cap)).collect()
        });
        let dependence =
            if per_split.len() > 1 { errors.dependence(None, clusters, true) } else { 0.0 };
        let error = StandardError::new(
            &Observed { mean, per_split, influence: errors.influence },
            None,
            size,
            dependence,
        );
        let point = |step| {
            let u = if step == STEPS { 0.0 } else { std::f64::consts::FRAC_1_SQRT_2.powi(step) };
            Some((u, error.chance_under(-u * cut_off)?))
        };
        let points: Vec<(f64, f64)> = (0..=STEPS).map(point).collect::<Option<_>>()?;
        Some(points.array_windows().map(|[(u, p), (v, q)]| (u - v) * (p + q)).sum::<f64>())
    };
    let (mut all, mut caps) = (excess.concat(), Vec::new());
    let mut rank = all.len() / CAPPED_ONE_IN;
    while rank > 0 {
        caps.push(*all.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1);
        all.truncate(rank);
        rank /= 4;
    }
    caps.into_iter().filter_map(p_under).reduce(f64::min)
}
