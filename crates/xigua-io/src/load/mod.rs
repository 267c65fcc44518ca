//! From a sheet to a dataset.

mod features;
mod identifiers;
mod roles;
mod settings;

use rayon::prelude::*;
use xigua_audit::{Audited, Context, DataNote, Omission, Segmentation};
use xigua_core::{Column, ColumnType, Dataset, Field, Table};

pub use features::Features;
pub(crate) use identifiers::identifiers;
use identifiers::identifiers_by_cells;
use roles::Roles;
pub use settings::DataSettings;

use crate::formats::Declared;
use crate::sheet::{Typed, Wanted};
use crate::{Error, Input, ParseSettings, Result, Sheet, TaskKind, limits};
use xigua_core::text::{column_name, grouped};

/// A dataset, and how it came from its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The rows that have a target and a weight above 0, as the [audit](Audited::dataset) leaves them.
    pub dataset: Dataset,
    /// Each row's position among the file's rows of data, from 0.
    pub source_rows: Vec<u32>,
    /// The number of the file's rows of data, those left out included.
    pub file_rows: usize,
    /// Each row's group before copies joined any, if the settings name a column of them.
    pub given_groups: Option<Vec<u32>>,
    /// Each row's fold, if the settings name a column of them.
    pub folds: Option<Vec<i64>>,
    /// What was left out or decided, and the findings of the audit.
    pub notes: Vec<DataNote>,
    /// What else the file says of the rows.
    pub context: Context,
    /// The settings, with the target, the task and the positive class filled in.
    pub settings: DataSettings,
    /// What to keep with a model, for [`read_for`](crate::read_for).
    pub parse_settings: ParseSettings,
    /// The target's type and unit, by which to read that of a test file.
    pub target_field: Field,
    /// The same for the weights.
    pub weight_field: Option<Field>,
}

impl From<Loaded> for Audited {
    fn from(Loaded { dataset, given_groups, source_rows, notes, context, .. }: Loaded) -> Self {
        Self { dataset, given_groups, source_rows, notes, context }
    }
}

/// Reads the table at a path, or any other [`Input`], and makes a dataset of it.
///
/// ```
/// let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/penguins.csv");
/// let loaded = xigua_io::load(path, &xigua_io::DataSettings::for_target("body_mass_g"))?;
/// assert_eq!((loaded.file_rows, loaded.dataset.len()), (344, 342));
/// assert_eq!(loaded.notes[0].to_string(), "Left out: 2 rows without a target.");
/// # Ok::<(), xigua_io::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be [read](Sheet::open), or does not [suit](Sheet::load) the settings.
pub fn load(input: impl Into<Input>, settings: &DataSettings) -> Result<Loaded> {
    Sheet::open(input, &settings.read)?.load(settings)
}

impl Sheet {
    /// Makes a dataset of this table. [`DataSettings::read`] plays no part, as it is read already.
    ///
    /// # Errors
    /// If the settings name no target or a column that is not there, a column does not suit its
    /// part, or the task is left open.
    pub fn load(&self, settings: &DataSettings) -> Result<Loaded> {
        self.assemble(settings).map_err(|error| error.in_file(&self.file))
    }

    /// The rows' segments by each of the columns with these `names`.
    ///
    /// # Errors
    /// If there is no such column, or it cannot be read.
    pub fn segmentations(&self, names: &[String]) -> Result<Vec<Segmentation>> {
        let (mut positions, mut seen) = (self.positions(names)?, std::collections::HashSet::new());
        positions.retain(|&index| seen.insert(index));
        positions.into_iter().map(|index| self.segmentation(index, Segmentation::RANGES)).collect()
    }

    fn segmentation(&self, index: usize, ranges: usize) -> Result<Segmentation> {
        let column = self.typed(index, Wanted::Anything)?.column;
        let field = Field::of(&column);
        Ok(Segmentation::new(&column, ranges, |value| {
            ParseSettings::default().spell(&field, value)
        }))
    }

    fn assemble(&self, settings: &DataSettings) -> Result<Loaded> {
        if self.is_empty() {
            return Err(Error::malformed("has no rows of data"));
        }
        let roles = Roles::new(self, settings, self.default_target)?;
        let target_column = roles.required_target(self)?;
        let mut notes: Vec<DataNote> = self.notes().iter().cloned().map(Into::into).collect();
        let weights = roles.weight.map(|index| self.weights(index)).transpose()?;
        let mut rows: Vec<u32> = (0..self.len() as u32).collect();
        rows.retain(|&row| weights.as_ref().is_none_or(|weights| weights[row as usize] != 0.0));
        let weighted = rows.len();
        let (target, target_field, target_notes) = self.target_among(
            target_column,
            settings.task,
            settings.positive.as_deref(),
            &mut rows,
        )?;
        let left_out = [
            (self.len() - weighted, Omission::ZeroWeight),
            (weighted - rows.len(), Omission::NoTarget),
        ];
        let left_out = left_out.into_iter().filter(|&(rows, _)| rows > 0);
        notes.extend(left_out.map(|(rows, reason)| DataNote::RowsLeftOut { rows, reason }));
        notes.extend(target_notes.into_iter().map(Into::into));

        let mut features = self.features(&roles, &mut notes)?;
        let time =
            roles.time.filter(|time| !roles.keep.contains(time) && !roles.drop.contains(time));
        let time = time.map(|index| self.typed(index, Wanted::Numbers)).transpose()?;
        let dates = time.filter(|time| time.column.column_type() == ColumnType::DateTime);
        let calendar_column = dates.as_ref().map(|dates| dates.column.name().to_owned());
        features.extend(dates);
        let parse_settings = ParseSettings::of(self, &features, Some(target_column));
        let dropped = self.dropped(&roles);
        let keep_rows = |Typed { column, .. }| {
            if rows.len() == self.len() { column } else { column.take(&rows) }
        };
        let table = Table::with_len(rows.len(), features.into_par_iter().map(keep_rows).collect())?;
        // A later audit must not take for an identifier what this one let stand.
        let kept: Vec<String> = table.columns().iter().map(|column| column.name().into()).collect();
        let mut dataset = Dataset::new(table, target)?
            .with_duplicates(settings.duplicates)
            .with_weight_kind(settings.weight_kind)
            .keeping(kept);
        if let Some(name) = calendar_column {
            dataset = dataset.with_calendar_column(&name);
        }
        if let (Some(index), Some(weights)) = (roles.weight, weights) {
            dataset = dataset.with_weights(self.complete(index, &weights, &rows, "weight")?)?;
        }
        if let Some(index) = roles.time {
            let times = self.numbers(&self.names()[index])?;
            dataset = dataset.with_times(self.complete(index, &times, &rows, "time")?)?;
        }
        if let Some(index) = roles.group {
            dataset = dataset.with_groups(self.groups(index, &rows, &mut notes)?)?;
        }
        let name = |index: usize| self.names()[index].clone();
        let dropped = dropped.into_iter().map(keep_rows).collect();
        let special = [roles.group, roles.weight, roles.time, roles.fold].into_iter().flatten();
        let set_aside = special.chain(roles.drop.iter().copied()).map(name).collect();
        let segments = self.segmentations(&settings.by)?;
        let periods =
            roles.time.map(|index| self.segmentation(index, Segmentation::PERIODS)).transpose()?;
        let context =
            Context { group: roles.group.map(name), set_aside, dropped, segments, periods };
        let Audited { dataset, given_groups, source_rows, notes, context } =
            xigua_audit::audit_rows(&dataset, context, notes)?;
        let source_rows: Vec<u32> = source_rows.iter().map(|&row| rows[row as usize]).collect();
        let field =
            |index| self.typed(index, Wanted::Numbers).map(|typed| Field::of(&typed.column));
        Ok(Loaded {
            settings: DataSettings {
                group: settings.group.clone().or_else(|| roles.group.map(name)),
                ..filled_in(settings, &dataset)
            },
            folds: roles.fold.map(|index| self.folds(index, &source_rows)).transpose()?,
            dataset,
            source_rows,
            file_rows: self.len(),
            given_groups,
            notes,
            context,
            parse_settings,
            target_field,
            weight_field: roles.weight.map(field).transpose()?,
        })
    }

    /// The dropped columns and a frame's index, but for those that differ in every row or cannot be
    /// read, which may be why they were dropped.
    fn dropped(&self, roles: &Roles) -> Vec<Typed> {
        let read = |index: usize| {
            let typed = self.typed(index, Wanted::Anything).ok()?;
            identifiers_by_cells(self, &[(index, &typed.column)]).ok()?.is_empty().then_some(typed)
        };
        let is_index = |index: &usize| self.heading(*index).is_index && !roles.keep.contains(index);
        let frame_index = roles.features.par_iter().copied().filter(is_index);
        roles.drop.par_iter().copied().chain(frame_index).filter_map(read).collect()
    }

    /// The features of all rows, without identifiers.
    fn features(&self, roles: &Roles, notes: &mut Vec<DataNote>) -> Result<Vec<Typed>> {
        let typed =
            |&index: &usize| match (roles.ordinal.get(&index), &self.heading(index).declared) {
                (Some(levels), _) => self.ordinal(index, levels),
                (None, Declared::Ordered(levels)) => {
                    let is_level = |level: &&String| !self.is_declared_missing(level);
                    self.ordinal(
                        index,
                        &levels.iter().filter(is_level).cloned().collect::<Vec<_>>(),
                    )
                }
                (None, _) => self.typed(index, Wanted::Anything),
            };
        let typed: Vec<Result<Typed>> = roles.features.par_iter().map(typed).collect();
        let typed: Vec<Typed> = typed.into_iter().collect::<Result<_>>()?;
        let columns: Vec<(usize, &Column)> =
            roles.features.iter().copied().zip(typed.iter().map(|typed| &typed.column)).collect();
        let mut identifiers = identifiers(self, &columns)?;
        identifiers.retain(|index| !roles.keep.contains(index));
        let left_out = columns.iter().filter(|(index, _)| identifiers.contains(index));
        notes.extend(DataNote::on_identifiers(left_out.map(|(_, column)| *column)));

        let mut features = Vec::new();
        for (&index, typed) in roles.features.iter().zip(typed) {
            let categories = typed.column.kind().levels().len();
            if identifiers.contains(&index) {
                // It may be unique only because a stray word made text of its numbers.
                let sentence = |note| format!("{} {note}.", column_name(typed.column.name()));
                notes.extend(typed.notes.iter().map(sentence).map(Into::into));
                continue;
            } else if categories > limits::CATEGORIES {
                let (found, limit) = (grouped(categories), grouped(limits::CATEGORIES));
                let problem = format!(
                    "has {found} categories, over the limit of {limit}: name it in `drop=` or `group=`"
                );
                return Err(self.refuse(index, Error::limit, &problem));
            }
            features.push(typed);
        }
        let mut decisions = features.iter().flat_map(Typed::sentences);
        notes.extend(decisions.by_ref().take(8).map(Into::into));
        if decisions.next().is_some() {
            notes.push("`xigua inspect` shows more such decisions.".to_owned().into());
        }
        drop(decisions);
        Ok(features)
    }
}

fn filled_in(settings: &DataSettings, dataset: &Dataset) -> DataSettings {
    let classes = dataset.task().classes();
    DataSettings {
        target: Some(dataset.target().name().to_owned()),
        task: Some(if classes.is_some() { TaskKind::Classification } else { TaskKind::Regression }),
        positive: classes.map(|classes| classes.names()[classes.positive()].clone()),
        ..settings.clone()
    }
}
