//! The settings in which an interval or a test cannot be trusted to keep its level.

use xigua_metrics::{Form, Metric};

use super::constants::{MAX_SKEWNESS, MIN_CLUSTERS, MIN_DF, MIN_TEST_CLUSTERS};
use super::standard_error::{SampleSize, StandardError};
use crate::findings::notes::Caveat;
use crate::resampling::Resampling;

/// Why these splits give only rough results for a `metric` of this `size`.
pub(super) fn of_splits(
    resampling: &Resampling,
    metric: Metric,
    size: SampleSize,
    is_pooled: bool,
) -> Option<Caveat> {
    let splits = resampling.splits();
    let test_fraction = match splits.folds() {
        1 => splits.test(0).len() as f64 / splits.rows() as f64,
        _ if is_pooled => 1.0,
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

/// Whether their skewness is over `MAX_SKEWNESS`, and over three standard errors, `3 √(6 / rows)`.
pub(super) fn is_skewed(values: &[f64]) -> bool {
    let rows = values.len() as f64;
    let mean = values.iter().sum::<f64>() / rows;
    let moment = |order| values.iter().map(|value| (value - mean).powi(order)).sum::<f64>() / rows;
    (moment(3) / moment(2).powf(1.5)).abs() > MAX_SKEWNESS.max(3.0 * (6.0 / rows).sqrt())
}

/// Whether a loss, which is this `distance` from perfect, has a heavy tail: the table is skewed,
/// or the clusters' losses vary by three standard errors more than squared normal errors do,
///
/// ```text
/// clusters · (over_clusters / distance)² > 2 + 3 √(24 / clusters)
/// ```
///
/// and `effective_n` is under `MIN_CLUSTERS`, so that the table says little of that tail.
pub(super) fn is_heavy_tailed(
    error: &StandardError,
    form: Form,
    distance: f64,
    clusters: f64,
    is_skewed: bool,
) -> bool {
    // A root's relative error is half that of its square.
    let distance = if matches!(form, Form::RootMean(_)) { distance / 2.0 } else { distance };
    let normal = 2.0 + 3.0 * (24.0 / clusters).sqrt();
    let varies = clusters * (error.over_clusters / distance).powi(2) > normal;
    (varies || is_skewed) && error.effective_n < MIN_CLUSTERS
}
