//! What a model keeps of how its table was read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xigua_core::{ColumnType, Field};

use crate::cells::spelling::Names;
use crate::cells::{number, text_of};
use crate::sheet::{Conventions, DateStyle, Learned, Typed};
use crate::{Decimal, Sheet};

/// What a [`Schema`](xigua_core::Schema) does not say of the file that a model was fitted on: the
/// order of its dates, what counted as missing, and how its columns were told apart.
///
/// Save [`Loaded::parse_settings`](crate::Loaded::parse_settings) with the model. The default suits
/// a model of a dataset that was built in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParseSettings {
    dates: BTreeMap<String, DateStyle>,
    pub(super) missing: Vec<String>,
    /// The columns in which a cell that was no number counted as missing.
    lenient: BTreeSet<String>,
    pub(super) headerless: Option<Places>,
    /// The decimal mark, if an option gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    decimal: Option<Decimal>,
    /// The names that differed from another column's only in case or padding.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) twins: BTreeSet<String>,
    /// The names that several columns had.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) repeated: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Places {
    pub(super) columns: usize,
    /// From 0.
    pub(super) target: usize,
}

impl ParseSettings {
    /// A `value` of `field` as a date or a time, such as `2024-05-31`; `None` for plain numbers.
    pub fn spell(&self, field: &Field, value: f64) -> Option<String> {
        let column_type = self.column_type(field);
        (column_type == ColumnType::DateTime || column_type.is_seconds())
            .then(|| text_of(value, column_type))
    }

    /// Whether a number or a word of the user's choice stands for a missing cell.
    pub fn has_missing_markers(&self) -> bool {
        !self.missing.is_empty()
    }

    /// A model of format 1 stored no types, but listed its dates here.
    fn column_type(&self, field: &Field) -> ColumnType {
        let listed = || self.dates.contains_key(&field.name).then_some(ColumnType::DateTime);
        field.column_type.or_else(listed).unwrap_or_default()
    }

    pub(super) fn learned(&self, field: &Field) -> Learned {
        let lenient = self.lenient.contains(&field.name);
        let dates = self.dates.get(&field.name).copied().unwrap_or_default();
        Learned {
            column_type: self.column_type(field),
            unit: field.unit.as_deref().and_then(number::unit),
            decimal: self.decimal,
            dates,
            lenient,
            // Where any word was missing in training, so is `true`.
            takes_booleans: field.takes_booleans() && !lenient,
            // One odd date must not turn the others round. Models of format 1 let it, with a note.
            settled: Conventions { decimal: None, order: field.column_type.and(dates.order) },
        }
    }

    pub(crate) fn of(sheet: &Sheet, features: &[Typed], target: Option<usize>) -> Self {
        let dates =
            features.iter().filter_map(|typed| Some((typed.column.name().into(), typed.dates?)));
        let lenient = sheet.options.numbers.iter().filter_map(|name| sheet.position(name).ok());
        let places = |target| Places {
            columns: sheet.place(sheet.names().len() - 1) + 1,
            target: sheet.place(target),
        };
        let names = Names::new(sheet.names());
        Self {
            dates: dates.collect(),
            missing: sheet.options.missing.clone(),
            lenient: lenient.map(|index| sheet.names()[index].clone()).collect(),
            headerless: target.filter(|_| !sheet.form.header).map(places),
            decimal: sheet.options.decimal,
            twins: sheet.names().iter().filter(|name| names.has_twin(name)).cloned().collect(),
            repeated: sheet.repeats().map(|(_, name)| name.to_owned()).collect(),
        }
    }
}
