//! Named columns of one length.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::{Cells, Column, Error, Result, Rows};

/// Columns with distinct names and the same number of rows. Clones share the cells.
///
/// ```
/// use xigua_core::{Column, Table};
///
/// let melons = Table::new(vec![
///     Column::numbers("density", vec![0.697, 0.243])?,
///     Column::categories("sound", ["dull", "crisp"]),
/// ])?;
/// assert_eq!((melons.len(), melons.position(" Sound")), (2, Some(1)));
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    rows: usize,
    columns: Vec<Column>,
    /// Whether its columns were numbered for want of names.
    is_positional: bool,
}

/// How a flat matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixOrder {
    /// Row after row, as in C and NumPy.
    RowMajor,
    /// Column after column, as in Fortran and R.
    ColumnMajor,
}

impl Table {
    /// A table of these columns.
    ///
    /// # Errors
    /// If two columns share a name or differ in length.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        Self::with_len(columns.first().map_or(0, Column::len), columns)
    }

    /// A table of `rows` rows, which it has even if there are no columns.
    ///
    /// # Errors
    /// If two columns share a name, one has another length, or there are 2^31 rows or more.
    pub fn with_len(rows: usize, columns: Vec<Column>) -> Result<Self> {
        if rows > i32::MAX as usize {
            return Err(Error::Data(format!("a table can have at most {} rows", i32::MAX)));
        }
        let mut names = BTreeSet::new();
        for column in &columns {
            if column.len() != rows {
                let problem = format!("has {} rows, but the table has {rows}", column.len());
                return Err(Error::column(column.name(), problem));
            }
            if !names.insert(column.name()) {
                return Err(Error::column(column.name(), "occurs twice: rename one"));
            }
        }
        Ok(Self { rows, columns, is_positional: false })
    }

    /// A table of numbers from one slice for each row. The columns are named `1`, `2`, ...
    ///
    /// # Errors
    /// If the rows differ in length, or a value is infinite.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let width = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(row) = rows.iter().position(|row| row.as_ref().len() != width) {
            return Err(Error::Data(format!(
                "row {row} does not have {width} values, as row 0 has"
            )));
        }
        Self::positional(rows.len(), width, |row, column| rows[row].as_ref()[column])
    }

    /// A table of numbers from a flat matrix of `f64` or `f32` with so many `columns`, in which NaN
    /// marks a missing cell. The columns are `1`, `2`, ... until they are [named](Self::with_names).
    ///
    /// ```
    /// use xigua_core::{MatrixOrder, Table};
    ///
    /// let cells: [f32; 6] = [0.5, 4.0, 0.25, 5.0, 0.75, 6.0];
    /// let melons = Table::from_matrix(&cells, 2, MatrixOrder::RowMajor)?.with_names(["sugar", "kg"])?;
    /// assert_eq!(melons.numbers(melons.position("kg").unwrap())?, [4.0, 5.0, 6.0]);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the cells do not fill whole rows, or one is infinite.
    pub fn from_matrix<T: Copy + Into<f64>>(
        cells: &[T],
        columns: usize,
        order: MatrixOrder,
    ) -> Result<Self> {
        if columns == 0 || !cells.len().is_multiple_of(columns) {
            let cells = cells.len();
            return Err(Error::Data(format!(
                "{cells} cells do not fill rows of {columns} columns"
            )));
        }
        let rows = cells.len() / columns;
        let (down, across) = if order == MatrixOrder::RowMajor { (columns, 1) } else { (1, rows) };
        Self::positional(rows, columns, |row, column| cells[row * down + column * across].into())
    }

    fn positional(rows: usize, width: usize, cell: impl Fn(usize, usize) -> f64) -> Result<Self> {
        // A block of rows stays in the cache while each column takes its part.
        const BLOCK: usize = 256;
        let mut columns: Vec<Vec<f64>> = (0..width).map(|_| Vec::with_capacity(rows)).collect();
        for start in (0..rows).step_by(BLOCK) {
            for (index, values) in columns.iter_mut().enumerate() {
                values.extend((start..rows.min(start + BLOCK)).map(|row| cell(row, index)));
            }
        }
        let named = |(number, values): (usize, _)| Column::numbers(number.to_string(), values);
        let columns = (1..).zip(columns).map(named).collect::<Result<_>>()?;
        Ok(Self { is_positional: true, ..Self::with_len(rows, columns)? })
    }

    /// The same columns under these names, by which a model will find them.
    ///
    /// # Errors
    /// Unless there is one name for each column, and they differ.
    pub fn with_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if names.len() != self.columns.len() {
            let (names, columns) = (names.len(), self.columns.len());
            return Err(Error::Data(format!("there are {names} names for {columns} columns")));
        }
        let renamed =
            self.columns.into_iter().zip(names).map(|(column, name)| column.renamed(name));
        Self::with_len(self.rows, renamed.collect())
    }

    pub(crate) fn is_positional(&self) -> bool {
        self.is_positional
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the column called `name`, or else of the only one whose name differs from it
    /// just in case and padding.
    pub fn position(&self, name: &str) -> Option<usize> {
        let names = || self.columns.iter().map(Column::name);
        names().position(|column| column == name).or_else(|| {
            let folded = name.trim().to_lowercase();
            let mut alike =
                names().enumerate().filter(|(_, column)| column.trim().to_lowercase() == folded);
            alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
        })
    }

    /// The whole column of numbers at this index. [`Rows::numbers`] gives some rows of it.
    ///
    /// # Errors
    /// If there is no such column, or it holds unordered categories.
    pub fn numbers(&self, column: usize) -> Result<&[f64]> {
        match self.columns.get(column).map(Column::cells) {
            Some(Cells::Numbers(values)) => Ok(values),
            _ => Err(mismatch(column, "numbers")),
        }
    }

    /// The whole column of category codes at this index. [`Rows::codes`] gives some rows of it.
    ///
    /// # Errors
    /// If there is no such column, or it does not hold unordered categories.
    pub fn codes(&self, column: usize) -> Result<&[u32]> {
        match self.columns.get(column).map(Column::cells) {
            Some(Cells::Categories { codes, .. }) => Ok(codes),
            _ => Err(mismatch(column, "categories")),
        }
    }

    /// Every row, to predict.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(self, Cow::Owned((0..self.rows as u32).collect()))
    }

    /// A copy of these rows.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        Self { rows: rows.len(), columns, ..*self }
    }
}

fn mismatch(column: usize, expected: &str) -> Error {
    Error::Data(format!("the model expects {expected} in the feature column at index {column}"))
}
