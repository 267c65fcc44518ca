//! A built-in model with all that using it needs: `model.json`.

mod details;

use std::path::Path;

use serde::{Deserialize, Serialize};
use xigua_core::explain::Background;
use xigua_core::{AnyModel, DetailedPredictions, Error, Model, Predictions, Result, Trained};
use xigua_ensemble::Conformal;
use xigua_eval::{LearnerInfo, ModelSummary};
use xigua_io::{DataNote, Input, ParseSettings, ReadOptions};

use crate::catalogue::{BuiltInModel, LearnerSpec};
use crate::summary::Columns;
use crate::{files, summary};

/// The most cells, of features and of answers, that are predicted at once.
const SLICE_CELLS: usize = 1 << 20;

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
#[serde(try_from = "Unchecked")]
pub struct SavedModel {
    format: u32,
    /// The learner that made it.
    pub learner: LearnerSpec,
    /// How its training file wrote numbers and missing cells.
    #[serde(rename = "notation")]
    pub parse_settings: ParseSettings,
    /// The model and its schema.
    pub trained: Trained<BuiltInModel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    background: Option<Background>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<Conformal>,
}

#[derive(Deserialize)]
struct Unchecked {
    format: u32,
    learner: LearnerSpec,
    notation: ParseSettings,
    trained: Trained<BuiltInModel>,
    background: Option<Background>,
    errors: Option<Conformal>,
}

impl TryFrom<Unchecked> for SavedModel {
    type Error = Error;

    fn try_from(
        Unchecked { format, learner, notation, trained, background, errors }: Unchecked,
    ) -> Result<Self> {
        background
            .iter()
            .try_for_each(|background| background.table(trained.schema()).map(drop))?;
        errors.iter().try_for_each(|errors| errors.validate(trained.schema()))?;
        Ok(Self { format, learner, parse_settings: notation, trained, background, errors })
    }
}

/// What [`SavedModel::predict_file`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Predicted {
    /// A prediction for each of the file's data rows.
    pub predictions: Predictions,
    /// The name and the cells of each column that was to be carried along.
    pub carried: Vec<(String, Vec<String>)>,
    /// What a user should know about how the file was read.
    pub notes: Vec<DataNote>,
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

/// What to give beside each prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Details {
    /// The level, such as 0.9, of a [conformal](Conformal) interval or set.
    pub interval: Option<f64>,
    /// Whether to give each feature's [effect](xigua_core::explain).
    pub explain: bool,
}

impl SavedModel {
    /// The version of `model.json`. It changes only when models do, and never with a run folder.
    pub const FORMAT: u32 = 2;
    /// The name of a run folder's model.
    pub const FILE: &str = "model.json";

    /// The model that `learner` [trained](xigua_core::Learner::train).
    pub fn new(learner: LearnerSpec, trained: Trained<BuiltInModel>) -> Self {
        Self {
            format: Self::FORMAT,
            learner,
            parse_settings: ParseSettings::default(),
            trained,
            background: None,
            errors: None,
        }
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
        Self::parse(file, &files::read(file)?)
    }

    /// Reads what [`to_json`](Self::to_json) gave.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn from_json(json: &[u8]) -> Result<Self> {
        Self::parse(Path::new(Self::FILE), json)
    }

    fn parse(file: &Path, json: &[u8]) -> Result<Self> {
        files::parse_json(file, json, "a xigua model", Self::FORMAT)
    }

    /// Whether `path` is a run folder or a model's JSON, and so is not meant as a table.
    pub fn is_meant_by(path: &Path) -> bool {
        if path.is_dir() {
            return [Self::FILE, "result.json", "ranking.json", "plan.toml"]
                .iter()
                .any(|name| path.join(name).exists());
        }
        // JSON Lines go by the same extension, but have more than one value.
        let is_json_lines = || {
            let file = std::io::BufReader::new(std::fs::File::open(path).ok()?);
            let values =
                serde_json::Deserializer::from_reader(file).into_iter::<serde::de::IgnoredAny>();
            values.map_while(Result::ok).nth(1)
        };
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"))
            && is_json_lines().is_none()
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

    /// Predicts every data row of a file, and keeps the cells of the columns to `carry`.
    ///
    /// # Errors
    /// If the file cannot be [read](xigua_io::read_for) for this model.
    pub fn predict_file<'a>(
        &'a self,
        input: impl Into<Input>,
        options: &ReadOptions,
        carry: impl IntoIterator<Item = &'a str>,
    ) -> Result<Predicted> {
        let rows =
            xigua_io::read_for(input, self.trained.schema(), &self.parse_settings, options, carry)?;
        let predictions = self.trained.predict(&rows.table)?;
        Ok(Predicted { predictions, carried: rows.carried, notes: rows.notes })
    }

    /// As [`predict_file`](Self::predict_file), in constant memory. It gives `each` the predictions
    /// of some rows with these `details`, and their carried cells, at least once, and returns the notes on the file.
    ///
    /// ```
    /// use xigua_io::{Input, bundled::Bundled};
    ///
    /// let data = xigua_io::bundled::watermelons();
    /// let model = xigua_experiment::Experiment::new(&data).run()?.saved_model().unwrap();
    /// let (new, mut rows) = (Input::bytes("new", Bundled::Watermelons.csv()), 0);
    /// model.predict_batches(new, &Default::default(), None, Default::default(), |batch, _| {
    ///     rows += batch.predictions.len();
    ///     Ok::<_, xigua_core::Error>(())
    /// })?;
    /// assert_eq!(rows, 17);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`predict_file`](Self::predict_file), once the faulty row is reached, or what `each` returns.
    pub fn predict_batches<'a, E: From<Error>>(
        &'a self,
        input: impl Into<Input>,
        options: &ReadOptions,
        carry: impl IntoIterator<Item = &'a str>,
        details: Details,
        mut each: impl FnMut(&DetailedPredictions, &[(&str, &[String])]) -> Result<(), E>,
    ) -> Result<Vec<DataNote>, E> {
        self.check(details)?;
        let schema = self.trained.schema();
        let mut batches =
            xigua_io::read_batches_for(input, schema, &self.parse_settings, options, carry)
                .map_err(Error::from)?;
        let slice_rows =
            SLICE_CELLS.div_ceil(schema.features.len() + schema.task.class_count().unwrap_or(1));
        let mut rows_before = 0;
        for batch in &mut batches {
            let xigua_io::RowBatch { table, carried, .. } = batch.map_err(Error::from)?;
            let slices = table.len().div_ceil(slice_rows).max(1);
            for slice in 0..slices {
                let rows = table.len() * slice / slices..table.len() * (slice + 1) / slices;
                let ids: Vec<u32> = (rows.start as u32..rows.end as u32).collect();
                let part = if slices == 1 { table.clone() } else { table.take(&ids) };
                let predictions =
                    self.predict_with(&part, details).map_err(|error| match rows_before {
                        0 => error,
                        _ => Error::data(format!("{error}, counting from row {rows_before}")),
                    })?;
                let cells =
                    carried.iter().map(|(name, cells)| (name.as_str(), &cells[rows.clone()]));
                each(&predictions, &cells.collect::<Vec<_>>())?;
                rows_before += rows.len();
            }
        }
        Ok(batches.notes())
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
