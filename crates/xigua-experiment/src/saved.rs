//! A built-in model with all that using it needs: `model.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xigua_core::{AnyModel, Error, Model, Predictions, Result, Trained};
use xigua_eval::{LearnerInfo, ModelSummary};
use xigua_io::{ParseSettings, ReadOptions};

use crate::catalogue::{BuiltInModel, LearnerSpec};
use crate::summary::Columns;
use crate::{files, summary};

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
    #[serde(rename = "notation")]
    pub parse_settings: ParseSettings,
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

/// A [`SavedModel`] for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The learner that made it.
    pub learner: LearnerSpec,
    /// What it reads, and what it has learned.
    #[serde(flatten)]
    pub summary: ModelSummary,
}

impl SavedModel {
    /// The version of `model.json`. It changes only when models do, and never with a run folder.
    pub const FORMAT: u32 = 1;
    /// The name of a run folder's model.
    pub const FILE: &str = "model.json";

    /// The model that `learner` [trained](xigua_core::Learner::train).
    pub fn new(learner: LearnerSpec, trained: Trained<BuiltInModel>) -> Self {
        Self { format: Self::FORMAT, learner, parse_settings: ParseSettings::default(), trained }
    }

    /// The `model` that a `learner` was [refitted](xigua_eval::Evaluation::refit) to; `None` unless
    /// that is built in.
    pub fn of(learner: &LearnerInfo, model: &Trained<AnyModel>) -> Option<Self> {
        let built_in = model.model().downcast::<BuiltInModel>()?.clone();
        let trained = Trained::new(model.schema().clone(), built_in).ok()?;
        Some(Self::new(LearnerSpec::of(learner)?.clone(), trained))
    }

    /// Reads a `model.json`, or the one in a run folder, and validates it.
    ///
    /// # Errors
    /// If the file is absent, damaged, or of another format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = if path.is_dir() { &path.join(Self::FILE) } else { path };
        files::read_json(file, "a xigua model", Self::FORMAT)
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

    /// The content of its file.
    ///
    /// # Errors
    /// None for a valid model.
    pub fn to_json(&self) -> Result<Vec<u8>> {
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
        let rows = xigua_io::read_for(path.as_ref(), schema, &self.parse_settings, options, carry)?;
        let predictions = self.trained.predict(&rows.table)?;
        Ok(Predicted { predictions, carried: rows.carried, notes: rows.notes })
    }

    /// What the model is, and what it has learned.
    pub fn describe(&self) -> Description {
        let (schema, model) = (self.trained.schema(), self.trained.model());
        let mut tables = model.summary(Columns { schema, parse_settings: &self.parse_settings });
        tables.extend(
            model.importance().and_then(|importance| summary::importance(&importance, schema)),
        );
        let (learner, settings) = (self.learner.name().to_owned(), self.learner.to_string());
        let summary = ModelSummary {
            learner,
            settings,
            schema: schema.clone(),
            notes: model.notes(),
            tables,
        };
        Description { learner: self.learner.clone(), summary }
    }
}
