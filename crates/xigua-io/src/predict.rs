//! Reads new rows through a model's schema.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xigua_core::{Column, Field, Kind, Schema, Table};

use crate::cells::date;
use crate::cells::spelling::Names;
use crate::formats::Expected;
use crate::sheet::{DateStyle, Typed, Wanted};
use crate::{Error, ReadOptions, Result, Sheet};
use xigua_core::text::count;
use xigua_core::text::printable;

/// What a [`Schema`] does not say of the file that a model was fitted on: which numbers were
/// dates, what counted as missing, and where the columns stood if they had no names.
///
/// Save [`Loaded::parse_settings`](crate::Loaded::parse_settings) with the model. The default suits a model
/// of a dataset that was built in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParseSettings {
    dates: BTreeMap<String, DateStyle>,
    missing: Vec<String>,
    /// The columns in which a cell that was no number counted as missing.
    lenient: BTreeSet<String>,
    headerless: Option<Places>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Places {
    columns: usize,
    /// From 0.
    target: usize,
}

impl ParseSettings {
    /// A `value` of `column` as a date, such as `2024-05-31`; `None` unless the column held dates.
    pub fn date(&self, column: &str, value: f64) -> Option<String> {
        self.dates.get(column).and_then(|_| date::text_of(value))
    }

    pub(crate) fn of(sheet: &Sheet, features: &[Typed], target: usize) -> Self {
        let dates =
            features.iter().filter_map(|typed| Some((typed.column.name().into(), typed.dates?)));
        let lenient = sheet.options.numbers.iter().filter_map(|name| sheet.position(name).ok());
        let places = || Places {
            columns: sheet.place(sheet.names().len() - 1) + 1,
            target: sheet.place(target),
        };
        Self {
            dates: dates.collect(),
            missing: sheet.options.missing.clone(),
            lenient: lenient.map(|index| sheet.names()[index].clone()).collect(),
            headerless: (!sheet.form.header).then(places),
        }
    }
}

/// Rows to predict, from [`read_for`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewRows {
    /// The schema's features, with one row for each row of the file.
    pub table: Table,
    /// Each feature with categories that the schema lacks, and the number of such cells.
    pub unseen: Vec<(String, usize)>,
    /// The name of the column that was to be carried, and its cells as the file spells them.
    pub carried: Option<(String, Vec<String>)>,
    /// Short sentences on lines that were left out, and on the unseen categories.
    pub notes: Vec<String>,
}

/// Reads the table at `path` for a model: by name, in any order and any format. Each column gets
/// the type that `schema` has for it, and other columns are ignored but for the one to `carry`.
///
/// ```
/// use xigua_io::bundled::Bundled;
///
/// let training = Bundled::Penguins.load(&Default::default())?;
/// let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/penguins.csv");
/// let schema = training.dataset.schema();
/// let new = xigua_io::read_for(path, &schema, &training.parse_settings, &Default::default(), None)?;
/// assert_eq!((new.table.len(), new.unseen.len()), (344, 0));
/// # Ok::<(), xigua_io::Error>(())
/// ```
///
/// # Errors
/// If the file cannot be [read](Sheet::open), lacks a feature, or has text among its numbers.
pub fn read_for(
    path: impl AsRef<Path>,
    schema: &Schema,
    parse_settings: &ParseSettings,
    options: &ReadOptions,
    carry: Option<&str>,
) -> Result<NewRows> {
    let names: Vec<String> = schema.features.iter().map(|field| field.name.clone()).collect();
    let expected = Expected {
        names: &names,
        headerless: parse_settings.headerless.is_some(),
        every_row: true,
    };
    let mut options = options.clone();
    options.missing.extend_from_slice(&parse_settings.missing);
    let sheet = Sheet::open_expecting(path.as_ref(), &options, &expected)?;

    let indices = locate(&sheet, schema, &names, parse_settings.headerless)?;
    let read = |(field, index)| read_field(&sheet, index, field, parse_settings);
    let columns: Vec<_> = schema.features.par_iter().zip(indices).map(read).collect();
    let (columns, notes): (Vec<Column>, Vec<Vec<String>>) =
        columns.into_iter().collect::<Result<_>>()?;
    let aligned = schema.align(&Table::with_len(sheet.len(), columns)?)?;

    let unseen = aligned.unseen.iter().map(|(name, cells)| {
        format!("{name} has {} in categories unseen in training.", count(*cells, "cell"))
    });
    let notes = sheet.notes().iter().cloned().chain(notes.concat()).chain(unseen);
    let notes = notes.map(|note| printable(&note)).collect();
    let carried =
        |name| Ok::<_, Error>((sheet.names()[sheet.position(name)?].clone(), sheet.text(name)?));
    Ok(NewRows {
        table: aligned.table,
        unseen: aligned.unseen,
        carried: carry.map(carried).transpose()?,
        notes,
    })
}

/// The index in `sheet` of each feature.
fn locate(
    sheet: &Sheet,
    schema: &Schema,
    features: &[String],
    headerless: Option<Places>,
) -> Result<Vec<usize>> {
    let names = Names::new(sheet.names());
    let by_name = || {
        features
            .iter()
            .map(|name| names.column(name).ok_or_else(|| sheet.no_column(name)))
            .collect()
    };
    let Some(Places { columns, target }) = headerless else {
        if !sheet.form.header {
            let width = schema.check_unnamed_width(sheet.names().len());
            width.map_err(|cause| Error::from(cause).in_file(&sheet.file))?;
        }
        return by_name();
    };
    if let (true, Ok(indices)) = (sheet.form.header, by_name()) {
        return Ok(indices);
    }
    let width = sheet.names().len();
    let place = |(position, name): (usize, &String)| {
        let place = name.parse::<usize>().ok()?.checked_sub(1)?;
        let index = match width {
            _ if width == columns => place,
            // A test file is asked for its target too, and the next column must not stand in.
            _ if width + 1 == columns && place == target => return None,
            _ if width + 1 == columns => place - usize::from(place > target),
            _ if width == features.len() => position,
            _ if width - 1 == columns && sheet.is_blank(columns) => place,
            _ => return None,
        };
        (index < width).then_some(index)
    };
    features.iter().enumerate().map(place).collect::<Option<_>>().ok_or_else(|| {
        let problem = format!(
            "has {}, but the model knows its features by their places among {columns}: \
             give the same columns in the same order, with or without the target",
            count(width, "column")
        );
        Error::settings(problem).in_file(&sheet.file)
    })
}

/// A column under the name of its `field`, and notes on it.
fn read_field(
    sheet: &Sheet,
    index: usize,
    field: &Field,
    parse_settings: &ParseSettings,
) -> Result<(Column, Vec<String>)> {
    let name = field.name.as_str();
    if field.kind != Kind::Number {
        return Ok((sheet.among(index, field.kind.levels())?.renamed(name), Vec::new()));
    }
    let wanted = Wanted::AsBefore {
        dates: parse_settings.dates.get(name).copied(),
        lenient: parse_settings.lenient.contains(name),
    };
    let typed = sheet.typed(index, wanted)?;
    let notes = typed.sentences().collect();
    Ok((typed.column.renamed(name), notes))
}
