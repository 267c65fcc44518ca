//! A separate test file, on which only the saved model is scored.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use xigua_audit::{DataNote, Omission};
use xigua_core::{Cells, Dataset, Error, Field, MISSING, Result, Table, Target};
use xigua_eval::{Scoring, TestScores};
use xigua_experiment::{SavedModel, files};
use xigua_io::{Input, Loaded};
use xigua_metrics::Metric;

/// The rows of a test file that have a target.
#[derive(Debug)]
pub(super) struct TestFile {
    data: Dataset,
    notes: Vec<DataNote>,
}

impl TestFile {
    /// Reads the file as `training`'s was read. It is read first so that a mistake shows at once.
    pub(super) fn read(input: Input, training: &Loaded, needs_calendar: bool) -> Result<Self> {
        let path = PathBuf::from(input.name());
        let mut schema = training.dataset.schema();
        // A file's calendar column is the last of its features.
        schema.features.pop_if(|_| !needs_calendar && training.dataset.calendar_column().is_some());
        let target = schema.features.len();
        // The target and the weights are read as features are, which keeps their rows in step.
        let classes = schema.task.classes().cloned();
        schema.features.push(training.target_field.clone());
        let weight = training.settings.weight.as_ref();
        let is_unread = |field: &Field| training.dataset.features().position(&field.name).is_none();
        schema.features.extend(training.weight_field.clone().filter(is_unread));

        let (parse_settings, options) = (&training.parse_settings, &training.settings.read);
        let read = xigua_io::read_for(input, &schema, parse_settings, options, None)?;
        let in_file = |cause: Error| files::invalid(&path, cause);
        if let Some((name, cells)) = read.unseen.iter().find(|(name, _)| *name == schema.target) {
            let problem =
                format!("has a class that the training table lacks, in {cells} of its rows");
            return Err(in_file(Error::column(name, problem)));
        }
        let data = labelled(&read.table, target, classes, weight).map_err(in_file)?;
        let (rows, reason) = (read.table.len() - data.len(), Omission::NoTarget);
        let mut notes = read.notes;
        // The training table's blanks are named already, and those of the target are counted here.
        notes.retain(|note| !matches!(note, DataNote::Blanks { .. }));
        notes.extend((rows > 0).then_some(DataNote::RowsLeftOut { rows, reason }));
        let known: HashSet<u64> = digests(training.dataset.features(), target).collect();
        let copies = digests(data.features(), target).filter(|row| known.contains(row)).count();
        notes.extend((copies > 0).then(|| DataNote::CopiesOfTraining { copies, rows: data.len() }));
        Ok(Self { data, notes })
    }

    pub(super) fn score(self, model: &SavedModel, scoring: &Scoring) -> Result<TestScores> {
        let Self { data, notes } = self;
        let predictions = model.trained.predict(data.features())?;
        let (truth, costs) = (data.target().truth(), scoring.costs.as_ref());
        let score = |&metric: &Metric| {
            (metric, metric.score(data.task(), truth, &predictions, data.weights(), costs))
        };
        let (learner, values) =
            (model.learner.name().to_owned(), scoring.metrics.iter().map(score).collect());
        Ok(TestScores { learner, rows: data.len(), values, notes })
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
) -> Result<Dataset> {
    let name = table.columns()[target].name();
    let present: Vec<bool> = match classes {
        Some(_) => table.codes(target)?.iter().map(|&code| code != MISSING).collect(),
        None => table.numbers(target)?.iter().map(|value| !value.is_nan()).collect(),
    };
    let kept: Vec<u32> = (0..).zip(present).filter_map(|(row, is)| is.then_some(row)).collect();
    if kept.is_empty() {
        return Err(Error::column(name, "is empty: a test file needs the true values"));
    }
    let table = table.take(&kept);
    let target = match classes {
        Some(classes) => Target::labels(name, classes, table.codes(target)?.to_vec())?,
        None => Target::numbers(name, table.numbers(target)?.to_vec())?,
    };
    let data = Dataset::new(table.clone(), target)?;
    match weight.and_then(|name| table.position(name)) {
        Some(column) => data.with_weights(table.numbers(column)?.to_vec()),
        None => Ok(data),
    }
}
