//! A built-in model with all that using it needs: `model.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xigua_core::{Model, Predictions, Trained};
use xigua_io::{Notation, ReadOptions};

use super::describe::Columns;
use super::{BuiltInModel, Description, LearnerSpec};
use crate::folder::files::{self, FORMAT};
use crate::{Answer, Error, Result};

/// A model that can be saved, loaded bit for bit, and given new files.
///
/// ```
/// use xigua_experiment::{Experiment, SavedModel};
///
/// let data = xigua_io::bundled::watermelons();
/// let model = Experiment::new(&data).run()?.saved_model().expect("a built-in learner won");
///
/// let folder = tempfile::tempdir()?;
/// model.save(folder.path().join("model.json"))?;
/// let loaded = SavedModel::load(folder.path().join("model.json"))?;
/// assert_eq!(loaded.trained.predict(data.features())?, model.trained.predict(data.features())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedModel {
    format: u32,
    /// The learner that made it.
    pub learner: LearnerSpec,
    /// How its training file wrote numbers and missing cells.
    pub notation: Notation,
    /// The model and its schema.
    pub trained: Trained<BuiltInModel>,
}

/// What [`SavedModel::predict_file`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Predicted {
    /// A prediction for each of the file's data rows.
    pub predictions: Predictions,
    /// The name and the cells of the column that was to be carried along.
    pub carried: Option<(String, Vec<String>)>,
    /// What a user should know about how the file was read.
    pub notes: Vec<String>,
}

impl SavedModel {
    /// The model that `learner` [trained](xigua_core::Learner::train).
    pub fn new(learner: LearnerSpec, trained: Trained<BuiltInModel>) -> Self {
        Self { format: FORMAT, learner, notation: Notation::default(), trained }
    }

    /// Reads a `model.json`, or the one in a run folder, and validates it.
    ///
    /// # Errors
    /// If the file is absent, damaged, or of another format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = if path.is_dir() { &path.join(crate::folder::MODEL) } else { path };
        files::read_json(file, "a xigua model")
    }

    /// Whether `path` is a run folder or a JSON file, and so is meant as a model and not a table.
    pub fn is_meant_by(path: &Path) -> bool {
        path.is_dir() || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"))
    }

    /// Writes the model, whole or not at all, in place of any file at `path`.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), &self.to_json()?)
    }

    pub(crate) fn to_json(&self) -> Result<Vec<u8>> {
        let mut json = serde_json::to_vec(self)
            .map_err(|cause| Error::Failed(format!("the model cannot be saved: {cause}")))?;
        json.push(b'\n');
        Ok(json)
    }

    /// Predicts every data row of a file, and keeps the cells of its `carry` column.
    ///
    /// # Errors
    /// If the file cannot be read, or lacks a feature of the model.
    pub fn predict_file(
        &self,
        path: impl AsRef<Path>,
        options: &ReadOptions,
        carry: Option<&str>,
    ) -> Result<Predicted> {
        let schema = self.trained.schema();
        let rows = xigua_io::read_for(path.as_ref(), schema, &self.notation, options, carry)?;
        let predictions = self.trained.predict(&rows.table)?;
        Ok(Predicted { predictions, carried: rows.carried, notes: rows.notes })
    }

    /// What the model is, and what it has learned.
    pub fn describe(&self) -> Description {
        let (schema, model) = (self.trained.schema(), self.trained.model());
        Description {
            learner: self.learner.clone(),
            schema: schema.clone(),
            notes: model.notes().iter().map(ToString::to_string).collect(),
            figures: model.figures(Columns { schema, notation: &self.notation }),
        }
    }
}

impl Answer {
    /// The winner in the form that can be saved; `None` if it is a learner of your own.
    pub fn saved_model(&self) -> Option<SavedModel> {
        self.model_of(&self.findings.winner.name)
    }

    /// Its model, as that of the learner called `name`.
    pub(crate) fn model_of(&self, name: &str) -> Option<SavedModel> {
        let fits = self.run.learners.iter().find(|fits| fits.name == name)?;
        let model = self.model.model().downcast::<BuiltInModel>()?.clone();
        let trained = Trained::new(self.model.schema().clone(), model).ok()?;
        Some(SavedModel::new(fits.settings.clone()?, trained))
    }
}
