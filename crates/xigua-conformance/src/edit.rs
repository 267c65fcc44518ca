//! Changed copies of a dataset.

use xigua_core::{Cells, Column, Dataset, Kind, Result, Table, Target, Truth};

/// Gives the `chosen` rows another class, or a number far from all the others.
pub(crate) fn change_targets(data: &Dataset, chosen: impl Fn(u32) -> bool) -> Result<Dataset> {
    let name = data.target().name();
    data.with_target(match (data.target().truth(), data.task().classes()) {
        (Truth::Labels(labels), Some(classes)) => {
            let next = |(&label, row)| (label + u32::from(chosen(row))) % classes.count() as u32;
            Target::labels(name, classes.clone(), labels.iter().zip(0..).map(next).collect())?
        }
        _ => {
            let far = |(y, row): (f64, u32)| if chosen(row) { 1e4 - 7.7 * y } else { y };
            Target::numbers(
                name,
                data.view().target_numbers()?.into_iter().zip(0..).map(far).collect(),
            )?
        }
    })
}

/// Gives the `chosen` cells, by row and column, new extremes, values in between, gaps and new
/// categories, which shift the old ones' codes.
pub(crate) fn change_cells(data: &Dataset, chosen: impl Fn(u32, usize) -> bool) -> Result<Dataset> {
    map_columns(data, |index, column| {
        let variant =
            |row: usize| chosen(row as u32, index).then_some((row / 2 + row / 8 + index) % 4);
        match column.kind() {
            Kind::Number => map_numbers(column, |row, value| {
                variant(row).map_or(value, |variant| [1e6, -3e4, f64::NAN, value * 0.937][variant])
            }),
            Kind::Category { .. } => map_text(column, |row, text| {
                let others = [Some("amber"), Some("ivory"), None, Some("yellow")];
                variant(row).map_or(text, |variant| others[variant])
            }),
            Kind::Ordinal { levels } => map_text(column, |row, text| {
                variant(row).map_or(text, |variant| levels.get(variant).map(String::as_str))
            }),
        }
    })
}

/// Passes the numbers of one column through `change`.
pub(crate) fn convert(data: &Dataset, only: usize, change: fn(f64) -> f64) -> Result<Dataset> {
    map_columns(data, |index, column| {
        if index == only {
            map_numbers(column, |_, value| change(value))
        } else {
            Ok(column.clone())
        }
    })
}

/// Sets each cell of numbers from its row and its value, and each of categories to `text`.
pub(crate) fn overwrite(
    data: &Dataset,
    number: fn(usize, f64) -> f64,
    text: Option<&str>,
) -> Result<Dataset> {
    map_columns(data, |_, column| match column.kind() {
        Kind::Number => map_numbers(column, number),
        Kind::Category { .. } => map_text(column, |_, _| text),
        Kind::Ordinal { levels } => map_text(column, |_, _| text.and(Some(levels[0].as_str()))),
    })
}

pub(crate) fn map_columns(
    data: &Dataset,
    change: impl Fn(usize, &Column) -> Result<Column>,
) -> Result<Dataset> {
    let columns = data.features().columns().iter().enumerate();
    let changed = columns.map(|(index, column)| change(index, column));
    data.with_features(Table::new(changed.collect::<Result<_>>()?)?)
}

fn map_numbers(column: &Column, change: impl Fn(usize, f64) -> f64) -> Result<Column> {
    let Cells::Numbers(values) = column.cells() else {
        return Ok(column.clone());
    };
    let changed = values.iter().enumerate().map(|(row, &value)| change(row, value));
    Column::numbers(column.name(), changed.collect())
}

/// Rebuilds a column of categories from its text, so that it has only the levels that occur.
fn map_text<'a>(
    column: &'a Column,
    change: impl Fn(usize, Option<&'a str>) -> Option<&'a str>,
) -> Result<Column> {
    let levels = column.kind().levels();
    let level = |row| column.text(row).and_then(|text| levels.iter().find(|name| **name == text));
    let cells = (0..column.len()).map(|row| change(row, level(row).map(String::as_str)));
    let changed = Column::categories(column.name(), cells);
    match column.kind() {
        Kind::Ordinal { levels } => changed.ordered(levels),
        _ => Ok(changed),
    }
}
