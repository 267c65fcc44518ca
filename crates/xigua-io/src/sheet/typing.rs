//! Gives a column its type, from all of its cells.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;
use xigua_core::Column;

use super::{Sheet, StoredCells, values};
use crate::cells::number;
use crate::formats::Declared;
use crate::grid::{Numbers, Words};
use crate::{DateOrder, Result};
use xigua_core::text::column_name;

/// What the caller needs a column to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Anything,
    /// Numbers or dates.
    Numbers,
    /// What a model was fitted on: dates or else numbers, with other cells missing if `lenient`.
    AsBefore {
        dates: Option<DateStyle>,
        lenient: bool,
    },
}

/// How a column's dates were read, where their text left a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct DateStyle {
    pub(crate) order: Option<DateOrder>,
    pub(crate) first_year: Option<u16>,
}

/// A column, and what was decided on the way.
pub(crate) struct Typed {
    pub(crate) column: Column,
    pub(crate) dates: Option<DateStyle>,
    /// The number of missing cells in each spelling.
    pub(crate) missing_as: BTreeMap<String, usize>,
    /// Each completes a sentence that starts with the column's name.
    pub(crate) notes: Vec<String>,
}

impl Typed {
    pub(crate) fn new(column: Column) -> Self {
        Self { column, dates: None, missing_as: BTreeMap::new(), notes: Vec::new() }
    }

    pub(super) fn set_dates(&mut self, style: DateStyle) {
        let manner = style.order.map(|order| format!(" in {order} order")).unwrap_or_default();
        self.notes.push(format!("has dates{manner}: read as days since 1970"));
        self.dates = Some(style);
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|note| format!("{} {note}.", column_name(self.column.name())))
    }
}

impl Sheet {
    /// Types the columns side by side. Of several errors, the first column's is returned.
    pub(crate) fn all_typed(&self) -> Result<Vec<Typed>> {
        let typed =
            (0..self.names.len()).into_par_iter().map(|index| self.typed(index, Wanted::Anything));
        typed.collect::<Vec<_>>().into_iter().collect()
    }

    pub(crate) fn typed(&self, index: usize, wanted: Wanted) -> Result<Typed> {
        let stored = &self.columns[index];
        if stored.declared == Declared::Categories && wanted == Wanted::Anything {
            return self.exact_categories(index, &*self.words(index)?);
        }
        let suits = |spelled: &Numbers| match wanted {
            Wanted::AsBefore { dates, .. } => dates.is_some() == spelled.dates,
            _ => true,
        };
        match &stored.cells {
            StoredCells::Numbers(column, spelled) if suits(spelled) => self.parsed(column, spelled),
            _ => self.interpret(index, &*self.words(index)?, wanted),
        }
    }

    fn parsed(&self, column: &Column, spelled: &Numbers) -> Result<Typed> {
        let mut typed = Typed::new(column.clone());
        if spelled.dates {
            typed.set_dates(DateStyle::default());
        }
        typed.missing_as.extend(spelled.missing_as.iter().map(|(&text, &n)| (text.to_owned(), n)));
        for spelling in &self.options.missing {
            let Some(code) = number::plain(spelling, spelled.decimal) else { continue };
            let cells = values(&typed.column);
            let count = cells.iter().filter(|&&value| value == code).count();
            if count > 0 {
                let blanked =
                    cells.iter().map(|&value| if value == code { f64::NAN } else { value });
                typed.column = Column::numbers(column.name(), blanked.collect())?;
                typed.missing_as.insert(spelling.clone(), count);
            }
        }
        Ok(typed)
    }

    /// A column as the file spells it. Numbers are read again unless printing gives the same.
    pub(crate) fn words(&self, index: usize) -> Result<Cow<'_, Words>> {
        let stored = &self.columns[index];
        let (column, spelled) = match &stored.cells {
            StoredCells::Words(words) => return Ok(Cow::Borrowed(words)),
            StoredCells::Numbers(column, spelled) => (column, spelled),
        };
        if let Some(text) = &self.text
            && (spelled.respelled || spelled.missing_as.keys().any(|text| !text.is_empty()))
        {
            let words = text.words(&[stored.position], self.rows);
            return Ok(Cow::Owned(words.map_err(|error| error.in_file(&self.file))?.remove(0)));
        }
        Ok(Cow::Owned(Words::printed(values(column))))
    }

    pub(crate) fn is_declared_missing(&self, cell: &str) -> bool {
        self.options.missing.iter().any(|spelling| spelling == cell)
    }
}
