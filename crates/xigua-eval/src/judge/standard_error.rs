//! The uncertainty of a mean score, or of the gap between two.

use xigua_stats::{TTest, corrected_t, paired_corrected_t};

use super::constants::{
    ALPHA, DF_PER_EFFECTIVE_CLUSTER, INTERVAL_INFLATION, MIN_INTERVAL_DF, RANKING_NOISE_DF,
    ROUNDING, SELECTION_INFLATION, TEST_INFLATION,
};

/// One learner's scores on one metric, by split and by cluster.
pub(super) struct Observed {
    pub(super) mean: f64,
    pub(super) per_split: Vec<Option<f64>>,
    pub(super) influence: Vec<f64>,
}

/// What the splits and the table allow, whatever the learner.
#[derive(Clone, Copy)]
pub(super) struct SampleSize {
    pub(super) test_train_ratio: f64,
    /// The number of clusters that the metric rests on.
    pub(super) clusters: f64,
    pub(super) df: f64,
    /// Whether the metric orders rows.
    pub(super) is_ranking: bool,
    /// For a loss on blocks of time, which may differ in scale: its perfect score.
    pub(super) compares_ratios_from: Option<f64>,
}

/// A mean with two estimates of its error, of which the more cautious counts.
///
/// With J splits whose scores have variance s², and each cluster's influence uᵢ:
///
/// ```text
/// over_splits²   = s² (1/J + test_train_ratio)
/// over_clusters² = (1 + 1/ν) Σ uᵢ²,   ν = min(SampleSize::df, number of uᵢ − 1)
/// 1 / df         = 1/ν + dependence² / RANKING_NOISE_DF   (the last for ranking metrics only)
/// effective_n    = (Σ uᵢ²)² / Σ uᵢ⁴
/// ```
pub(super) struct StandardError {
    pub(super) mean: f64,
    /// The corrected resampled t test, if there are several splits.
    over_splits: Option<TTest>,
    /// What stands in for it in a p-value: the same test of `(a − b) / (a + b)`.
    over_ratios: Option<TTest>,
    /// The standard error that the clusters would give if they were independent.
    pub(super) over_clusters: f64,
    df: f64,
    /// How many clusters carry most of that error.
    pub(super) effective_n: f64,
    /// The most that one cluster moves the mean.
    pub(super) largest_influence: f64,
    dependence: f64,
}

impl StandardError {
    /// That of `a`'s mean, less `b`'s if there is one.
    pub(super) fn new(
        a: &Observed,
        b: Option<&Observed>,
        size: SampleSize,
        dependence: f64,
    ) -> Self {
        let scores = a.per_split.iter().enumerate();
        let (of_a, of_b): (Vec<f64>, Vec<f64>) = scores
            .filter_map(|(split, score)| score.zip(b.map_or(Some(0.0), |b| b.per_split[split])))
            .unzip();
        let influences = || {
            (0..a.influence.len()).map(|at| a.influence[at] - b.map_or(0.0, |b| b.influence[at]))
        };
        // Dividing by the largest keeps fourth powers from overflowing.
        let largest = influences().fold(f64::MIN_POSITIVE, |largest, u| u.abs().max(largest));
        let squares = influences().map(|u| (u / largest).powi(2));
        let (second, fourth) =
            squares.fold((0.0, 0.0), |sums, square| (sums.0 + square, sums.1 + square * square));
        let nu = size.df.min(a.influence.len() as f64 - 1.0).max(1.0);
        let heaviness = if size.is_ranking { dependence.powi(2) / RANKING_NOISE_DF } else { 0.0 };
        let mean_of_b = b.map_or(0.0, |b| b.mean);
        let rounding = ROUNDING * a.mean.abs().max(mean_of_b.abs());
        let beyond_rounding = |value: f64| if value.abs() > rounding { value } else { 0.0 };
        let over_ratios = size.compares_ratios_from.filter(|_| b.is_some()).and_then(|perfect| {
            let relative = |(a, b): (&f64, &f64)| {
                (a - b) / (a + b - 2.0 * perfect).abs().max(f64::MIN_POSITIVE)
            };
            corrected_t(
                &of_a.iter().zip(&of_b).map(relative).collect::<Vec<_>>(),
                size.test_train_ratio,
            )
            .ok()
        });
        Self {
            over_ratios: over_ratios.filter(|test| test.mean * (a.mean - mean_of_b) > 0.0),
            largest_influence: largest,
            mean: beyond_rounding(a.mean - mean_of_b),
            over_splits: paired_corrected_t(&of_a, &of_b, size.test_train_ratio).ok(),
            over_clusters: beyond_rounding(largest * (second * (1.0 + 1.0 / nu)).sqrt()),
            df: (1.0 / nu + heaviness).recip().max(1.0),
            effective_n: second * second / fourth,
            dependence,
        }
    }

    /// The larger p-value of the two [tests](Self::tests) of a true mean of 0; `None` if neither
    /// splits nor clusters vary.
    pub(super) fn p(&self) -> Option<f64> {
        self.tests(self.over_ratios.or(self.over_splits))
            .filter_map(|test| test.p())
            .reduce(f64::max)
    }

    /// The larger one-sided p-value of the same tests, of a true mean under `bound`.
    pub(super) fn chance_under(&self, bound: f64) -> Option<f64> {
        let one_sided = |test: TTest| {
            let tail = TTest::new(test.mean - bound, test.standard_error, test.degrees_of_freedom)
                .p()?
                / 2.0;
            Some(if test.mean > bound { tail } else { 1.0 - tail })
        };
        self.tests(self.over_splits).filter_map(one_sided).reduce(f64::max)
    }

    /// How far the confidence interval reaches to each side; 0 if nothing varies. That is as far
    /// as either test's own interval, or as one with
    ///
    /// ```text
    /// se² = max(over_splits, over_clusters)² + INTERVAL_INFLATION · dependence · over_clusters²
    /// degrees = min(df, max(MIN_INTERVAL_DF, DF_PER_EFFECTIVE_CLUSTER · effective_n))
    /// ```
    ///
    /// A test need only hold where there is no gap, while a real gap also varies with how well
    /// each training set reveals it.
    pub(super) fn half_width(&self) -> f64 {
        let over_splits = self.over_splits.map_or(0.0, |test| test.standard_error);
        let shared = self.over_clusters * (INTERVAL_INFLATION * self.dependence).sqrt();
        let df = (DF_PER_EFFECTIVE_CLUSTER * self.effective_n).max(MIN_INTERVAL_DF).min(self.df);
        let wide = TTest::new(self.mean, over_splits.max(self.over_clusters).hypot(shared), df);
        let around_zero = |test: TTest| TTest { mean: 0.0, ..test }.interval(1.0 - ALPHA);
        let intervals = self.tests(self.over_splits).chain([wide]).filter_map(around_zero);
        intervals.fold(0.0, |widest, interval| interval.high.max(widest))
    }

    /// The true standard error over `over_clusters`, without any caution:
    /// `√(1 + SELECTION_INFLATION · dependence)`.
    pub(super) fn inflation(&self) -> f64 {
        (1.0 + SELECTION_INFLATION * self.dependence).sqrt()
    }

    /// The t test over the splits, and one with `df` degrees and
    /// `se² = over_clusters² (1 + TEST_INFLATION · dependence²)`.
    fn tests(&self, over_splits: Option<TTest>) -> impl Iterator<Item = TTest> {
        let error = self.over_clusters * (1.0 + TEST_INFLATION * self.dependence.powi(2)).sqrt();
        over_splits.into_iter().chain([TTest::new(self.mean, error, self.df)])
    }
}
