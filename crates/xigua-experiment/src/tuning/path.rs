//! Learners that fit many penalties for about the price of one.

use xigua_core::{CrossPredictions, Folds, Model, Predictions, Rows, View};
use xigua_models::LeastSquares;

pub(crate) trait PenaltyPath {
    fn penalty(&mut self) -> &mut f64;

    fn predict_each(
        &self,
        train: &View<'_>,
        test: &Rows<'_>,
        penalties: &[f64],
    ) -> Option<Vec<Predictions>>;

    fn cross_predict_each(
        &self,
        folds: &Folds<'_>,
        penalties: &[f64],
    ) -> Option<Vec<CrossPredictions>>;
}

impl PenaltyPath for LeastSquares {
    fn penalty(&mut self) -> &mut f64 {
        &mut self.l2
    }

    fn predict_each(
        &self,
        train: &View<'_>,
        test: &Rows<'_>,
        penalties: &[f64],
    ) -> Option<Vec<Predictions>> {
        self.fit_path(train, penalties).ok()?.iter().map(|model| model.predict(test).ok()).collect()
    }

    fn cross_predict_each(
        &self,
        folds: &Folds<'_>,
        penalties: &[f64],
    ) -> Option<Vec<CrossPredictions>> {
        self.cross_predict_path(folds, penalties)
    }
}
