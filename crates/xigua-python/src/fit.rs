//! One fit of one learner, for the scikit-learn estimators.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use xigua_core::{CancellationToken, Classes, Dataset, Learner, Result, Seed, Target, WeightKind};
use xigua_experiment::{BuiltIn, Plan, SavedModel};
use xigua_io::{DataNote, Sheet};

use crate::errors::{keys, raised, sentences};
use crate::model::Model;
use crate::source::{Data, Rows};
use crate::threads;

/// The target: numbers, or each row's index into the classes' names.
#[derive(FromPyObject)]
pub(crate) enum Truth<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Labels(PyReadonlyArray1<'py, u32>, Vec<String>),
}

impl Truth<'_> {
    fn target(self) -> Result<Target> {
        match self {
            Self::Numbers(values) => Target::numbers("y", values.as_array().to_vec()),
            Self::Labels(labels, names) => {
                let classes = Classes::sorted(&names)?;
                let position = |name: &String| classes.position(name).unwrap_or_default() as u32;
                let sorted: Vec<u32> = names.iter().map(position).collect();
                let labels =
                    labels.as_array().iter().map(|&label| sorted[label as usize]).collect();
                Target::labels("y", classes, labels)
            }
        }
    }
}

/// Fits the one learner of a `plan`, and gives the model and the notes on the data and the fit.
#[pyfunction]
pub(crate) fn fit<'py>(
    py: Python<'py>,
    plan: &str,
    data: Data<'py>,
    truth: Truth<'py>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    threads: usize,
) -> PyResult<(Model, Vec<String>)> {
    let plan = keys(plan).and_then(|keys| Plan::from_keys(&keys)).map_err(raised)?;
    let (target, token) = (truth.target().map_err(raised)?, CancellationToken::default());
    let weights = weights.map(|weights| weights.as_array().to_vec());
    data.with(|rows| {
        let work = || fitted(plan, rows, target, weights, &token);
        threads::watched(py, threads, &token, |_| Ok(()), work)
    })
}

fn fitted(
    mut plan: Plan,
    rows: Rows<'_>,
    target: Target,
    weights: Option<Vec<f64>>,
    token: &CancellationToken,
) -> Result<(Model, Vec<String>)> {
    let (learner, seed): (_, Seed) = (plan.learners.remove(0), plan.seed);
    let (table, parse_settings, notes): (_, _, Vec<DataNote>) = match rows {
        Rows::Matrix(matrix) => (matrix.table()?, Default::default(), Vec::new()),
        Rows::Input(input) => {
            let settings = &plan.data.settings;
            let read = Sheet::open(input, &settings.read)?.load_features(settings)?;
            (read.table, read.parse_settings, read.notes)
        }
    };
    let names: Vec<String> = table.columns().iter().map(|column| column.name().into()).collect();
    let mut data = Dataset::new(table, target)?;
    if let Some(weights) = weights {
        data = data.with_weights(weights)?.with_weight_kind(WeightKind::Unscaled);
    }
    // Its weights come from held-out rows, which must have no copies among the others.
    if matches!(learner.kind, BuiltIn::Blend(_)) {
        data = xigua_audit::audit(&data.keeping(names))?.dataset;
    }
    let train = data.view().cancel_on(token);
    let trained = learner.train(&train, seed)?;
    let mut model = SavedModel::new(learner, trained);
    model.parse_settings = parse_settings;
    model.learn_background(&data.take(&background_rows(&data, seed))?.view());
    let mut notes = sentences(&notes, true);
    notes.extend(
        xigua_core::Model::notes(model.trained.model()).iter().map(crate::errors::sentence),
    );
    Ok((Model(model), notes))
}

/// Some random rows. Sorting all for the background would take several times as long as a linear fit.
fn background_rows(data: &Dataset, seed: Seed) -> Vec<u32> {
    const ROWS: usize = 2048;
    let mut rows = data.view().ids().to_vec();
    let count = ROWS.min(rows.len());
    let mut chosen = seed.named("background").rng().choose(&mut rows, count).to_vec();
    chosen.sort_unstable();
    chosen
}
