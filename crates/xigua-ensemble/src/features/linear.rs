//! The linear model that suits a target, and its scores as features.

use serde::{Deserialize, Serialize};
use xigua_core::explain::{Effects, Query};
use xigua_core::{
    Column, CrossPredictions, Folds, Learner, Model, Predictions, Result, Rows, Schema, Seed, Task,
    View,
};
use xigua_models::{LeastSquares, LeastSquaresModel, Logistic, LogisticModel};

/// No probability counts as less than this, so that a certain mistake has a finite loss.
pub(crate) const LEAST_PROBABILITY: f64 = 1e-6;

/// Ridge regression for numbers, and logistic regression for classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    pub(crate) l2: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LinearModel {
    LeastSquares(LeastSquaresModel),
    Logistic(LogisticModel),
}

impl Learner for Linear {
    type Model = LinearModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<LinearModel> {
        let l2 = self.l2 * train.weight_of_a_row();
        match train.task() {
            Task::Regression => LeastSquares { l2, ..LeastSquares::default() }
                .fit(train, seed)
                .map(LinearModel::LeastSquares),
            Task::Classification(_) => {
                Logistic { l2 }.fit_roughly(train).map(LinearModel::Logistic)
            }
        }
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        let ridge = LeastSquares {
            l2: self.l2 * folds.view().weight_of_a_row(),
            ..LeastSquares::default()
        };
        ridge.cross_predict(folds)
    }
}

impl LinearModel {
    fn as_model(&self) -> &dyn Model {
        match self {
            Self::LeastSquares(model) => model,
            Self::Logistic(model) => model,
        }
    }
}

impl Model for LinearModel {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        self.as_model().predict(rows)
    }

    fn effects(&self, query: &Query<'_>) -> Result<Option<Effects>> {
        self.as_model().effects(query)
    }

    fn mark_inputs(&self, is_read: &mut [bool]) {
        self.as_model().mark_inputs(is_read);
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        self.as_model().validate(schema)
    }
}

/// The number of columns of [`scores`].
pub(crate) fn outputs(task: &Task) -> usize {
    task.class_count().filter(|&classes| classes > 2).unwrap_or(1)
}

/// The predicted numbers, or the log odds of the last of two classes or of each of more.
pub(crate) fn scores(predictions: &Predictions) -> Result<Vec<Column>> {
    let (width, values) = (predictions.width(), predictions.values());
    let column = |output: usize| {
        let mut cells: Vec<f64> = values.iter().skip(output).step_by(width).copied().collect();
        if predictions.classes().is_some() {
            cells
                .iter_mut()
                .for_each(|p| *p = (*p + LEAST_PROBABILITY) / (1.0 - *p + LEAST_PROBABILITY));
            xigua_linalg::ln(&mut cells);
        }
        Column::numbers("", cells)
    };
    (usize::from(width == 2)..width).map(column).collect()
}
