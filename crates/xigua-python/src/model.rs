//! A saved model, and its predictions as arrays.

use std::path::PathBuf;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use xigua_core::explain::Scale;
use xigua_core::{DetailedPredictions, Model as _, Predictions, Result, Uncertainty};
use xigua_experiment::{BuiltInModel, Details, Flags, SavedModel};
use xigua_io::DataNote;
use xigua_models::Term;

use crate::errors::{keys, raised, sentences};
use crate::row::plain_row;
use crate::source::{Data, Rows};
use crate::threads;

#[pyclass(frozen, module = "xigua._native")]
pub(crate) struct Model(pub(crate) SavedModel);

/// A row of values for each row, and for classes each row's label.
#[derive(IntoPyObject)]
pub(crate) struct Answers<'py>(Bound<'py, PyArray2<f64>>, Option<Bound<'py, PyArray1<u32>>>);

impl<'py> Answers<'py> {
    pub(crate) fn new(py: Python<'py>, predictions: Predictions) -> Self {
        let labels = predictions.classes().map(|_| predictions.labels().into_pyarray(py));
        let shape = (predictions.len(), predictions.width());
        Self(matrix(py, shape, predictions.into_values()), labels)
    }
}

fn matrix(py: Python<'_>, shape: (usize, usize), cells: Vec<f64>) -> Bound<'_, PyArray2<f64>> {
    Array2::from_shape_vec(shape, cells).expect("the cells fill their rows").into_pyarray(py)
}

#[derive(IntoPyObject)]
struct Predicted<'py> {
    answers: Answers<'py>,
    intervals: Option<Bound<'py, PyArray2<f64>>>,
    sets: Option<Vec<Vec<u32>>>,
    explanation: Option<Explained<'py>>,
    notes: Vec<String>,
}

#[derive(IntoPyObject)]
struct Explained<'py> {
    features: Vec<String>,
    base: Bound<'py, PyArray1<f64>>,
    effects: Bound<'py, PyArray2<f64>>,
    in_log_odds: bool,
    is_exact: bool,
}

impl<'py> Predicted<'py> {
    fn new(py: Python<'py>, found: DetailedPredictions, notes: Vec<String>) -> Self {
        let rows = found.predictions.len();
        let (intervals, sets) = match found.uncertainty {
            Some(Uncertainty::Intervals(ends)) => {
                (Some(matrix(py, (rows, 2), ends.into_flattened())), None)
            }
            Some(Uncertainty::Sets(sets)) => (None, Some(sets)),
            None => (None, None),
        };
        let explanation = found.explanation.map(|found| Explained {
            effects: matrix(py, (rows, found.features.len()), found.effects),
            features: found.features,
            base: found.base.into_pyarray(py),
            in_log_odds: found.scale == Scale::LogOdds,
            is_exact: found.is_exact,
        });
        Self { answers: Answers::new(py, found.predictions), intervals, sets, explanation, notes }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(py: Python<'_>, json: &[u8]) -> PyResult<Self> {
        threads::pooled(py, 0, || SavedModel::from_json(json)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        threads::pooled(py, 0, || SavedModel::load(path)).map(Self)
    }

    /// What pickle gives to the constructor.
    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        threads::pooled(py, 0, || Ok((self.0.to_json()?,)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        threads::pooled(py, 0, || self.0.save(path))
    }

    #[getter]
    fn learner(&self) -> &str {
        self.0.learner.name()
    }

    #[getter]
    fn target(&self) -> &str {
        &self.0.trained.schema().target
    }

    #[getter]
    fn features(&self) -> Vec<&str> {
        self.0.trained.schema().features.iter().map(|field| field.name.as_str()).collect()
    }

    #[getter]
    fn classes(&self) -> Option<&[String]> {
        self.0.trained.schema().task.classes().map(|classes| classes.names())
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        let text = || xigua_report::terminal::model(&self.0.describe().summary).to_string();
        threads::pooled(py, 0, || Ok(text()))
    }

    fn importance(&self, py: Python<'_>) -> PyResult<Option<Vec<f64>>> {
        let (trained, features) = (&self.0.trained, self.0.trained.schema().features.len());
        let importance = threads::here(py, || Ok(trained.model().importance()))?;
        Ok(importance.map(|shares| (0..features).map(|column| shares.share(column)).collect()))
    }

    /// A linear model's class, feature and estimate for each term; `None` if it has categories.
    fn coefficients(&self) -> PyResult<Option<Vec<Slope>>> {
        let schema = self.0.trained.schema();
        let lines = match self.0.trained.model() {
            BuiltInModel::LeastSquares(model) => model.coefficients(schema),
            BuiltInModel::Logistic(model) => model.coefficients(schema),
            BuiltInModel::Glm(model) => model.coefficients(schema),
            _ => return Ok(None),
        };
        let slopes = lines.map_err(raised)?.into_iter().map(|line| match line.term {
            Term::Intercept => Some((line.class, None, line.estimate)),
            Term::Number { column } => Some((line.class, Some(column), line.estimate)),
            Term::Level { .. } => None,
        });
        Ok(slopes.collect())
    }

    #[pyo3(signature = (data, *, flags, interval, explain, blanks_expected, threads))]
    fn predict<'py>(
        &self,
        data: Data<'py>,
        flags: Bound<'py, pyo3::types::PyString>,
        interval: Option<f64>,
        explain: bool,
        blanks_expected: bool,
        threads: usize,
    ) -> PyResult<Predicted<'py>> {
        let (py, flags) = (flags.py(), flags.to_str()?);
        let details = Details { interval, explain };
        let (found, notes) =
            data.with(|rows| threads::pooled(py, threads, || self.answer(rows, flags, details)))?;
        Ok(Predicted::new(py, found, sentences(&notes, blanks_expected)))
    }

    /// The answer for one `row`, or `None` if that takes [`predict`](Self::predict).
    fn predict_row<'py>(
        &self,
        row: &Bound<'py, PyAny>,
        blanks_expected: bool,
    ) -> PyResult<Option<Answers<'py>>> {
        let Some(table) = plain_row(&self.0, row, blanks_expected) else { return Ok(None) };
        let predictions = threads::here(row.py(), || self.0.trained.predict(&table))?;
        Ok(Some(Answers::new(row.py(), predictions)))
    }
}

type Slope = (Option<String>, Option<String>, f64);

impl Model {
    fn answer(
        &self,
        rows: Rows<'_>,
        flags: &str,
        details: Details,
    ) -> Result<(DetailedPredictions, Vec<DataNote>)> {
        let Self(model) = self;
        let (table, notes) = match rows {
            Rows::Matrix(matrix) => (matrix.table()?, Vec::new()),
            Rows::Input(input) => {
                let (schema, options) =
                    (model.trained.schema(), Flags::from_keys(&keys(flags)?)?.read);
                let read =
                    xigua_io::read_for(input, schema, &model.parse_settings, &options, None)?;
                (read.table, read.notes)
            }
        };
        Ok((model.predict_with(&table, details)?, notes))
    }
}
