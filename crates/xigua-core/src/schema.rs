//! The columns that a model was fitted on, and how another table is read through them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Column, Dataset, Error, Kind, Result, Table, Task};

/// The name and kind of one feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// The column's name.
    pub name: String,
    /// What it holds.
    #[serde(flatten)]
    pub kind: Kind,
}

/// The features and the target of a dataset, without its rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    /// The features, in the order by which models refer to them.
    pub features: Vec<Field>,
    /// The target's name.
    pub target: String,
    /// Whether the target holds numbers or classes.
    pub task: Task,
}

/// A table in the column order and category codes of a schema, from [`Schema::align`].
#[derive(Clone, Debug)]
pub struct Aligned {
    /// The schema's features.
    pub table: Table,
    /// Each feature with categories that the schema lacks, and the number of such cells.
    pub unseen: Vec<(String, usize)>,
}

impl Schema {
    pub(crate) fn of(data: &Dataset) -> Self {
        let field =
            |column: &Column| Field { name: column.name().into(), kind: column.kind().clone() };
        Self {
            features: data.features().columns().iter().map(field).collect(),
            target: data.target().name().to_owned(),
            task: data.task().clone(),
        }
    }

    /// Refuses a table of so many `columns` without names, if the features had none either and
    /// were not as many. Nothing would tell which column is the odd one.
    ///
    /// # Errors
    /// [`Error::Data`].
    pub fn check_unnamed_width(&self, columns: usize) -> Result<()> {
        let is_numbered = |(field, number): (&Field, usize)| field.name == number.to_string();
        let features = self.features.len();
        if columns == features || !self.features.iter().zip(1..).all(is_numbered) {
            return Ok(());
        }
        Err(Error::Data(format!(
            "the table has {columns} unnamed columns, but the model was fitted on {features}: \
             give the same columns in the same order"
        )))
    }

    /// Finds each feature in `table` by name, and gives its categories this schema's codes.
    /// Other columns are ignored.
    ///
    /// # Errors
    /// If a feature is absent, or has text where the schema has numbers, or a table without names
    /// has [another width](Self::check_unnamed_width).
    pub fn align(&self, table: &Table) -> Result<Aligned> {
        if table.is_positional() {
            self.check_unnamed_width(table.columns().len())?;
        }
        // Spares a wide table one search for each feature.
        let by_name: HashMap<&str, usize> =
            table.columns().iter().map(Column::name).zip(0..).collect();
        let mut columns = Vec::with_capacity(self.features.len());
        let mut unseen = Vec::new();
        for field in &self.features {
            let name = field.name.as_str();
            let Some(index) = by_name.get(name).copied().or_else(|| table.position(name)) else {
                return Err(Error::column(name, "is a feature of the model, but not in the table"));
            };
            let (column, unseen_cells) = field.read(&table.columns()[index])?;
            columns.push(column);
            if unseen_cells > 0 {
                unseen.push((field.name.clone(), unseen_cells));
            }
        }
        Ok(Aligned { table: Table::with_len(table.len(), columns)?, unseen })
    }
}

impl Field {
    /// `column` as this field's kind, and the number of its cells in unknown categories.
    fn read(&self, column: &Column) -> Result<(Column, usize)> {
        let name = self.name.clone();
        if *column.kind() == self.kind {
            return Ok((column.clone(), 0));
        }
        let (Kind::Category { levels } | Kind::Ordinal { levels }) = &self.kind else {
            return match (0..column.len()).find_map(|row| column.text(row)) {
                Some(text) => {
                    Err(Error::column(&name, format!("needs numbers, not text like {text:?}")))
                }
                None => Ok((Column::numbers(name, vec![f64::NAN; column.len()])?, 0)),
            };
        };
        let codes = column.codes_among(levels);
        let unseen = codes.iter().filter(|&&code| code as usize == levels.len()).count();
        Ok(match self.kind {
            Kind::Ordinal { .. } => {
                (Column::ordinal_from_codes(name, levels.clone(), &codes), unseen)
            }
            _ => (Column::from_valid_codes(name, levels.clone(), codes), unseen),
        })
    }
}
