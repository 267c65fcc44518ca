//! Candidates that one fit can answer for.

use xigua_core::{AnyLearner, CrossPredictions, Folds, Learner, Predictions, Rows, Seed, View};

/// A learner that can be a candidate of [`Tuned`](crate::Tuned).
///
/// `impl Tunable for Mine {}` is enough, and so is wrapping it in an [`AnyLearner`]. The methods
/// only save time, and their answers equal those of one fit for each candidate.
pub trait Tunable: Learner {
    /// Divides the positions of `candidates` into families, each of which can share its work.
    fn families(candidates: &[&Self]) -> Vec<Vec<usize>> {
        (0..candidates.len()).map(|alone| vec![alone]).collect()
    }

    /// What each of one `family` predicts for `test` after a fit on `train`. With `None`, the
    /// caller fits them one by one.
    fn predict_family(
        family: &[&Self],
        train: &View<'_>,
        test: &Rows<'_>,
        seed: Seed,
    ) -> Option<Vec<Predictions>> {
        let _ = (family, train, test, seed);
        None
    }

    /// [`cross_predict`](Learner::cross_predict) for each of one `family`.
    fn cross_predict_family(family: &[&Self], folds: &Folds<'_>) -> Option<Vec<CrossPredictions>> {
        family.iter().map(|learner| learner.cross_predict(folds)).collect()
    }
}

impl Tunable for AnyLearner {}
