//! A separate test file, on which only the saved model is scored.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xigua_core::{Cells, Column, Dataset, Error as Cause, Field, Kind, MISSING, Table, Target};
use xigua_io::Loaded;

use crate::outside::by_name;
use crate::{Error, Result, SavedModel, Scoring};

/// How the saved model did on rows that had no part in choosing or fitting it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestScores {
    /// The learner that made the model.
    pub learner: String,
    /// The number of rows scored.
    pub rows: usize,
    /// Each metric's value, by its name.
    pub metrics: BTreeMap<String, Option<f64>>,
    /// Why each metric that has no value has none.
    pub undefined: BTreeMap<String, String>,
    /// What was left out or unknown when the file was read.
    pub notes: Vec<String>,
}

/// The rows of a test file that have a target.
#[derive(Debug)]
pub(super) struct TestFile {
    data: Dataset,
    notes: Vec<String>,
}

impl TestFile {
    /// Reads the file as `training`'s was read. It is read first so that a mistake shows at once.
    pub(super) fn read(path: &Path, training: &Loaded) -> Result<Self> {
        let mut schema = training.dataset.schema();
        // The target and the weights are read as features are, which keeps their rows in step.
        let classes = schema.task.classes().cloned();
        let kind = classes
            .as_ref()
            .map_or(Kind::Number, |own| Kind::Category { levels: own.names().into() });
        schema.features.push(Field { name: schema.target.clone(), kind });
        let weight = training.settings.weight.as_ref();
        let unread = weight.filter(|name| training.dataset.features().position(name).is_none());
        schema.features.extend(unread.map(|name| Field { name: name.clone(), kind: Kind::Number }));

        let (notation, options) = (&training.notation, &training.settings.read);
        let read = xigua_io::read_for(path, &schema, notation, options, None)?;
        let in_file = |cause: Cause| Error::file(path, cause);
        if let Some((name, cells)) = read.unseen.iter().find(|(name, _)| *name == schema.target) {
            let problem =
                format!("has a class that the training table lacks, in {cells} of its rows");
            return Err(in_file(Cause::column(name, problem)));
        }
        let target = training.dataset.features().columns().len();
        let data = labelled(&read.table, target, classes, weight).map_err(in_file)?;
        let (unlabelled, mut notes) = (read.table.len() - data.len(), read.notes);
        notes.extend(
            (unlabelled > 0).then(|| format!("Rows left out for want of a target: {unlabelled}.")),
        );
        let known: HashSet<u64> = digests(training.dataset.features(), target).collect();
        let copies = digests(data.features(), target).filter(|row| known.contains(row)).count();
        notes.extend((copies > 0).then(|| {
            format!(
                "{copies} of its {} rows have the features of a training row, and may be copies.",
                data.len()
            )
        }));
        Ok(Self { data, notes })
    }

    pub(super) fn score(self, model: &SavedModel, scoring: &Scoring) -> Result<TestScores> {
        let Self { data, notes } = self;
        let predictions = model.trained.predict(data.features())?;
        let (truth, costs) = (data.target().truth(), scoring.costs.as_ref());
        let (metrics, undefined) = by_name(scoring.metrics.iter().map(|metric| {
            (metric, metric.score(data.task(), truth, &predictions, data.weights(), costs))
        }));
        let learner = model.learner.name().to_owned();
        Ok(TestScores { learner, rows: data.len(), metrics, undefined, notes })
    }
}

/// A hash of the first `columns` cells of each row.
fn digests(table: &Table, columns: usize) -> impl Iterator<Item = u64> {
    (0..table.len()).map(move |row| {
        let mut hasher = DefaultHasher::new();
        for column in &table.columns()[..columns] {
            match column.cells() {
                Cells::Numbers(values) => hasher.write_u64(values[row].to_bits()),
                Cells::Categories { codes, .. } => hasher.write_u32(codes[row]),
            }
        }
        hasher.finish()
    })
}

/// The rows of `table` that have a value in the column at `target`.
fn labelled(
    table: &Table,
    target: usize,
    classes: Option<xigua_core::Classes>,
    weight: Option<&String>,
) -> Result<Dataset, Cause> {
    let (all, name) = (table.rows(), Column::name(&table.columns()[target]));
    let present: Vec<bool> = match classes {
        Some(_) => all.table().codes(target)?.iter().map(|&code| code != MISSING).collect(),
        None => all.table().numbers(target)?.iter().map(|value| !value.is_nan()).collect(),
    };
    let kept: Vec<u32> = (0..).zip(present).filter_map(|(row, is)| is.then_some(row)).collect();
    if kept.is_empty() {
        return Err(Cause::column(name, "is empty: a test file needs the true values"));
    }
    let table = table.take(&kept);
    let rows = table.rows();
    let target = match classes {
        Some(classes) => Target::labels(name, classes, rows.table().codes(target)?.to_vec())?,
        None => Target::numbers(name, rows.table().numbers(target)?.to_vec())?,
    };
    let data = Dataset::new(table.clone(), target)?;
    match weight.and_then(|name| table.position(name)) {
        Some(column) => data.with_weights(rows.table().numbers(column)?.to_vec()),
        None => Ok(data),
    }
}
