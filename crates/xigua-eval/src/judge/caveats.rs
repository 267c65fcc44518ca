//! The settings in which an interval or a test cannot be trusted to keep its level.

use xigua_metrics::{Form, Metric};

use super::constants::{MIN_CLUSTERS, MIN_DF, MIN_TEST_CLUSTERS};
use super::standard_error::{SampleSize, StandardError};
use crate::findings::notes::Caveat;
use crate::resampling::Resampling;

/// Why these splits give only rough results for a `metric` of this `size`.
pub(super) fn of_splits(
    resampling: &Resampling,
    metric: Metric,
    size: SampleSize,
) -> Option<Caveat> {
    let splits = resampling.splits();
    let test_fraction = match splits.folds() {
        1 => splits.test(0).len() as f64 / splits.rows() as f64,
        folds => 1.0 / folds as f64,
    };
    let is_biased = match metric.definition().form {
        Form::RowMean | Form::PairMean | Form::ClassMean => false,
        Form::RootMean(_) | Form::ExplainedVariance | Form::Ratio => {
            size.clusters * test_fraction < MIN_TEST_CLUSTERS
        }
        Form::Binned => true,
    };
    if splits.len() == 1 {
        Some(Caveat::OneSplit)
    } else if resampling.rows().times().is_some() && !splits.is_ordered() {
        Some(Caveat::TimesIgnored)
    } else if size.clusters < MIN_CLUSTERS || size.df < MIN_DF {
        Some(Caveat::FewClusters)
    } else {
        is_biased.then_some(Caveat::BiasedMetric)
    }
}

/// Whether a few of so many `clusters` dominate a loss whose `range` is open at one end.
///
/// That is so if `effective_n` is under `MIN_CLUSTERS`, and the squared coefficient of variation
/// of the clusters' losses is three standard errors over that of squared normal errors:
///
/// ```text
/// clusters · (over_clusters / distance from perfect)² > 2 + 3 √(24 / clusters)
/// ```
pub(super) fn of_loss(
    error: &StandardError,
    form: Form,
    range: (f64, f64),
    clusters: f64,
) -> Option<Caveat> {
    let distance = match range {
        (best, f64::INFINITY) if best.is_finite() => error.mean - best,
        (f64::NEG_INFINITY, best) if best.is_finite() => best - error.mean,
        _ => return None,
    };
    // A root's relative error is half that of its square.
    let distance = if matches!(form, Form::RootMean(_)) { distance / 2.0 } else { distance };
    let normal = 2.0 + 3.0 * (24.0 / clusters).sqrt();
    let is_heavy = clusters * (error.over_clusters / distance).powi(2) > normal;
    (is_heavy && error.effective_n < MIN_CLUSTERS).then_some(Caveat::HeavyTail)
}
