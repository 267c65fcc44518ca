//! The learner under test, and the ways to get predictions from it.

use xigua_core::{AnyModel, CrossPredictions, Dataset, Folds, Learner, Model, Predictions};
use xigua_core::{Result, Rows, Sample, Seed, Trained, View};

use crate::compare::{Fault, Outcome, ensure};
use crate::data::{fold_of, is_test, rows_where, training};

const SEED: Seed = Seed::new(7);

/// A borrowed learner without its type, so that the checks are compiled once.
pub(crate) trait Subject: Sync {
    fn fit(&self, train: &View<'_>) -> Result<AnyModel>;
    fn fit_prepared(&self, train: &View<'_>, sample: Sample<'_>) -> Result<AnyModel>;
    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions>;
}

impl<L: Learner> Subject for L {
    fn fit(&self, train: &View<'_>) -> Result<AnyModel> {
        Learner::fit(self, train, SEED).map(AnyModel::new)
    }

    fn fit_prepared(&self, train: &View<'_>, sample: Sample<'_>) -> Result<AnyModel> {
        self.prepare(train)?.fit(sample, SEED).map(AnyModel::new)
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        Learner::cross_predict(self, folds)
    }
}

/// A way from a dataset to predictions that have not seen the test rows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Route {
    Fit,
    Prepare,
    CrossPredict,
}

impl Route {
    pub(crate) const ALL: [Self; 3] = [Self::Fit, Self::Prepare, Self::CrossPredict];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fit => "fit",
            Self::Prepare => "prepare",
            Self::CrossPredict => "cross_predict",
        }
    }
}

impl dyn Subject + '_ {
    /// A validated model with its schema.
    pub(crate) fn train(&self, train: &View<'_>) -> Outcome<Trained<AnyModel>> {
        Trained::new(train.dataset().schema(), self.fit(train)?).map_err(Fault::broken)
    }

    /// Fits on `train`, and predicts every row of its dataset.
    pub(crate) fn predict_all(&self, train: &View<'_>) -> Outcome<Predictions> {
        predict(self.train(train)?.model(), train.dataset(), &train.table().rows())
    }

    /// Predicts the rows of `data` that are `wanted`, from these `columns` or all of them.
    /// `cross_predict` answers for test rows only, and gives `None` if it has no shortcut.
    pub(crate) fn predict_by(
        &self,
        route: Route,
        data: &Dataset,
        columns: Option<&[usize]>,
        wanted: fn(u32) -> bool,
    ) -> Outcome<Option<Predictions>> {
        let train = training(data)?;
        let columns_or_all = columns.unwrap_or(train.columns());
        let model = match route {
            Route::Fit => self.fit(&train.with_columns(columns_or_all))?,
            Route::Prepare => {
                let counts = [1.0, 0.0, 2.0, 1.0, 3.0].into_iter().cycle();
                let row_weights = train.weights_or_ones();
                let weights: Vec<f64> =
                    row_weights.iter().zip(counts).map(|(w, count)| w * count).collect();
                self.fit_prepared(&train, Sample { weights: &weights, columns })?
            }
            Route::CrossPredict => {
                let of_row: Vec<u32> = (0..data.len() as u32).map(fold_of).collect();
                let folds = Folds::new(data.view().with_columns(columns_or_all), &of_row)?;
                let rows = rows_where(data, |row| is_test(row) && wanted(row));
                let answer = self.checked_cross_predict(&folds)?;
                let answer = answer.filter(|answer| !answer.declined.contains(&0));
                return Ok(answer.map(|answer| answer.predictions.take(&rows)));
            }
        };
        predict(&model, data, &Rows::of(data.features(), &rows_where(data, wanted))?).map(Some)
    }

    /// The learner's shortcut, with valid predictions for each fold that it did not decline.
    pub(crate) fn checked_cross_predict(
        &self,
        folds: &Folds<'_>,
    ) -> Outcome<Option<CrossPredictions>> {
        let Some(answer) = self.cross_predict(folds) else {
            return Ok(None);
        };
        ensure(answer.predictions.len() == folds.view().len(), "rows are missing")?;
        let data = folds.view().dataset();
        let declined =
            |row: u32| answer.declined.contains(&(folds.of_row()[row as usize] as usize));
        let kept = rows_where(data, |row| !declined(row));
        answer.predictions.take(&kept).check(data.task(), kept.len()).map_err(Fault::broken)?;
        Ok(Some(answer))
    }
}

/// Predictions that are valid for `data`'s task.
pub(crate) fn predict(model: &AnyModel, data: &Dataset, rows: &Rows<'_>) -> Outcome<Predictions> {
    let predictions = model.predict(rows)?;
    predictions.check(data.task(), rows.len()).map_err(Fault::broken)?;
    Ok(predictions)
}
