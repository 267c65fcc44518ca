//! Every number of the verdict that theory does not fix.
//!
//! Those under "Fitted" were chosen by simulation. `cargo xtask calibrate --check` measures the
//! error rates that they give, so run it after changing one.

/// The chance that is allowed of any false verdict among all pairs, and of an interval's missing.
pub(crate) const ALPHA: f64 = 0.05;
/// The square of the normal deviate of [`ALPHA`].
pub(super) const Z_SQUARED: f64 = 3.841_458_820_694_124;
/// A difference this small beside the scores is only rounding.
pub(super) const ROUNDING: f64 = 1e-13;

// Fitted: the standard error.

/// The weight of the squared dependence in the variance of a test.
pub(super) const TEST_INFLATION: f64 = 2.0;
/// The weight of the dependence in the variance of an interval.
pub(super) const INTERVAL_INFLATION: f64 = 2.0;
/// The weight of the dependence in the variance behind the winner's optimism.
pub(super) const SELECTION_INFLATION: f64 = 1.5;
/// An interval's degrees of freedom for each cluster that carries its variance.
pub(super) const DF_PER_EFFECTIVE_CLUSTER: f64 = 2.0;
/// A few extreme rows cost an interval degrees of freedom, but no more than down to these.
pub(super) const MIN_INTERVAL_DF: f64 = 5.0;
/// Between learners that order rows by noise, the gap has tails as heavy as t with these degrees.
pub(super) const RANKING_NOISE_DF: f64 = 15.0;

// Fitted: the dependence between clusters.

/// What is assumed as far as the splits do not show it, for a metric that counts or ranks.
pub(super) const STEPPED_PRIOR: f64 = 0.5;
/// The same for a smooth loss, by which a model that follows noise also pays for doing so.
pub(super) const SMOOTH_PRIOR: f64 = 0.25;
/// Splits that cannot show the dependence at all are taken to have this many times the prior.
pub(super) const WITHOUT_REPEATS: f64 = 1.5;
/// Estimates above this are mostly noise.
pub(super) const MAX_DEPENDENCE: f64 = 1.25;

// Fitted: where results are called rough.

/// With fewer clusters, a score's standard error is itself too uncertain.
pub(super) const MIN_CLUSTERS: f64 = 30.0;
/// So it is with fewer degrees of freedom, which is about the size of a rare class.
pub(super) const MIN_DF: f64 = 12.0;
/// A ratio, such as R2 or F1, is biased on test sets of fewer clusters.
pub(super) const MIN_TEST_CLUSTERS: f64 = 50.0;

/// An interval of a loss with a heavy tail allows for this many more clusters like its worst.
pub(super) const UNSEEN_CLUSTERS: f64 = 6.0;
/// A target with more skewness than this, and than chance explains, has a tail that samples miss.
pub(super) const MAX_SKEWNESS: f64 = 0.5;

// Chosen for cost or by convention.

/// A p-value under this is not worth a search for a smaller one.
pub(super) const CLEAR_P: f64 = 1e-5;
/// At most one prediction in this many has its loss capped.
pub(super) const CAPPED_ONE_IN: usize = 16;
/// Repeats are examined row by row until they hold this many predictions of a learner.
pub(super) const ENOUGH_PREDICTIONS: usize = 500_000;
/// The jackknife leaves out each cluster or, if there are more, each of this many blocks of them.
pub(super) const JACKKNIFE_BLOCKS: usize = 32;
/// The fraction of the way from guessing to perfection that a learner may lose between its
/// training rows and new ones before it is said to overfit, or trail the winner by in training
/// before it is said to underfit.
pub(super) const OVERFIT_FRACTION: f64 = 0.1;
