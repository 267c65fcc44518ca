//! One row, straight from Python's values. Whatever needs converting, or a note, is left to the
//! reader of tables, which gives the same table for the rest.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString};
use xigua_core::{Column, ColumnType, Field, Kind, MISSING, Table};
use xigua_experiment::SavedModel;

/// The table of `row`: a dictionary, or a list with a cell for each of the model's features.
pub(crate) fn plain_row(
    model: &SavedModel,
    row: &Bound<'_, PyAny>,
    blanks_expected: bool,
) -> Option<Table> {
    let fields = &model.trained.schema().features;
    if model.parse_settings.has_missing_markers() {
        return None;
    }
    let list = row.cast::<PyList>().ok().filter(|list| list.len() == fields.len());
    let cell = |index: usize, field: &Field| match list {
        Some(list) => list.get_item(index).ok(),
        None => row.cast::<PyDict>().ok()?.get_item(&field.name).ok()?,
    };
    let column = |(index, field): (usize, &Field)| match field.is_unused {
        true => Some(field.stand_in(1)),
        false => plain_cell(field, &cell(index, field)?)
            .filter(|column| blanks_expected || column.is_complete()),
    };
    Table::with_len(1, fields.iter().enumerate().map(column).collect::<Option<_>>()?).ok()
}

fn plain_cell(field: &Field, cell: &Bound<'_, PyAny>) -> Option<Column> {
    let number = match cell.cast::<PyFloat>() {
        Ok(float) => Some(float.value()),
        Err(_) if cell.is_none() => Some(f64::NAN),
        Err(_) => cell
            .cast_exact::<PyInt>()
            .ok()
            .and_then(|whole| whole.extract::<i32>().ok())
            .map(f64::from),
    };
    if field.kind == Kind::Number {
        let is_plain =
            field.column_type == Some(ColumnType::Number) && field.unit.as_deref() != Some("%");
        let column = Column::numbers(&field.name, vec![number.filter(|_| is_plain)?]).ok()?;
        return (field.far_cells(&column) == 0).then_some(column);
    }
    let code = match number {
        Some(number) => number.is_nan().then_some(MISSING)?,
        None => {
            let text = cell.cast::<PyString>().ok()?.to_str().ok()?;
            field.kind.levels().iter().position(|level| level == text)? as u32
        }
    };
    field.column_of_codes(vec![code]).ok()
}
