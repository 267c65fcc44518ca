//! A table as it stands in its file, with a type for each column on demand.

mod categories;
mod dates;
mod quantities;
mod report;
mod target;
mod typing;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use xigua_core::{Cells, Column, Table};

pub use report::{ColumnKind, ColumnReport, FileFormat, ReadReport};
pub(crate) use typing::{DateStyle, Typed, Wanted};

use crate::bytes::Source;
use crate::cells::spelling::Names;
use crate::formats::{self, Content, Declared, Delimited, Expected};
use crate::grid::{Numbers, Raw, RowLines, Words};
use crate::{Decimal, Error, ReadOptions, Result};
use xigua_core::text::{list, quoted};

/// A table that has been read. A column gets its type when it is asked for, so a fault in one
/// column does not get in the way of the others.
///
/// Columns are found by name, whatever its case and padding. Those without one are `1`, `2`, ...
///
/// ```
/// use xigua_io::{ReadOptions, Sheet};
///
/// let sheet = Sheet::from_bytes("bids", "Lot\tBid\n007\t$1,200.50\n008\t\n", &ReadOptions::default())?;
/// assert_eq!(sheet.text("lot")?, ["007", "008"]);
/// assert_eq!(sheet.numbers("bid")?[0], 1200.5);
/// assert_eq!(sheet.report()?.columns[1].missing, 1);
/// # Ok::<(), xigua_io::Error>(())
/// ```
#[derive(Debug)]
pub struct Sheet {
    pub(crate) file: String,
    pub(crate) options: ReadOptions,
    pub(crate) form: FileFormat,
    /// The column that the format sets apart as the target.
    pub(crate) default_target: Option<usize>,
    names: Vec<String>,
    columns: Vec<Stored>,
    rows: usize,
    row_lines: RowLines,
    notes: Vec<String>,
    text: Option<Delimited>,
    /// The decimal mark of the columns that show theirs, if they agree.
    decimal: OnceLock<Option<Decimal>>,
}

#[derive(Debug)]
struct Stored {
    /// The place in the file, which may have had empty columns too.
    position: usize,
    is_named: bool,
    declared: Declared,
    /// Set by [`ReadOptions::numbers`].
    lenient: bool,
    cells: StoredCells,
}

#[derive(Debug)]
enum StoredCells {
    /// The column, and how its cells were spelled.
    Numbers(Column, Numbers),
    Words(Words),
}

impl Sheet {
    /// Reads the file at `path`, or standard input if that is `-`.
    ///
    /// # Errors
    /// If it cannot be read, holds no table, breaks the rules of its format or is past a limit.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::open_expecting(path.as_ref(), options, &Expected::default())
    }

    /// Reads a file's content from memory. `name` stands for the file in messages.
    ///
    /// # Errors
    /// As for [`Sheet::open`].
    pub fn from_bytes(
        name: &str,
        bytes: impl Into<Vec<u8>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::read(name, Ok(bytes.into().into()), options, &Expected::default())
    }

    pub(crate) fn open_expecting(
        path: &Path,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<Self> {
        let name = path.to_string_lossy();
        let name = if name == "-" { "standard input" } else { &name };
        Self::read(name, Source::at(path), options, expected)
    }

    fn read(
        file: &str,
        source: Result<Source>,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<Self> {
        (source.and_then(|source| formats::read(source, options, expected)))
            .and_then(|content| Self::new(file, content, options, expected))
            .map_err(|error| error.in_file(file))
    }

    fn new(
        file: &str,
        content: Content,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<Self> {
        let Content { form, headings, grid, target, text, notes } = content;
        // Without a header, a model finds its columns by place, be they empty or not.
        let keeps_all = grid.rows == 0 || expected.headerless;
        let used = (headings.into_iter().zip(grid.columns).enumerate())
            .filter(|(_, (heading, raw))| keeps_all || !heading.name.is_empty() || !is_empty(raw));
        let store = |(position, (heading, raw)): (usize, (formats::Heading, Raw))| {
            let is_named = !heading.name.is_empty();
            let name = if is_named { heading.name } else { (position + 1).to_string() };
            let cells = StoredCells::new(&name, raw)?;
            Ok((
                name,
                Stored { position, is_named, declared: heading.declared, lenient: false, cells },
            ))
        };
        let (names, columns) =
            used.collect::<Vec<_>>().into_par_iter().map(store).collect::<Result<_>>()?;
        let mut sheet = Self {
            file: file.to_owned(),
            options: options.clone(),
            form,
            default_target: target,
            names,
            columns,
            rows: grid.rows,
            row_lines: grid.row_lines,
            notes: [notes, notes_on_lines(&grid.skipped)].concat(),
            text,
            decimal: OnceLock::new(),
        };
        sheet.settle_names()?;
        for index in sheet.positions(&options.numbers)? {
            sheet.columns[index].lenient = true;
        }
        for index in sheet.positions(&options.categories)? {
            sheet.columns[index].declared = Declared::Categories;
        }
        Ok(sheet)
    }

    fn settle_names(&mut self) -> Result<()> {
        let given = self.names.iter().zip(&self.columns).filter(|(_, stored)| stored.is_named);
        let mut seen = HashSet::new();
        if let Some((name, _)) = given.into_iter().find(|(name, _)| !seen.insert(*name)) {
            return Err(Error::malformed(format!(
                "has two columns named {}: rename one, or see `skip=` and `header=` if that row is not the header",
                quoted(name)
            )));
        }
        let clashes =
            |&index: &usize| !self.columns[index].is_named && seen.contains(&self.names[index]);
        for index in (0..self.names.len()).filter(clashes).collect::<Vec<_>>() {
            self.names[index].insert_str(0, "column ");
        }
        Ok(())
    }

    /// The number of rows of data.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows of data.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The columns' names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The line on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.row_lines.of(row)
    }

    /// A sentence for each sort of line that was not read as data, such as titles and totals.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The index of the column called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn position(&self, name: &str) -> Result<usize> {
        match self.names.iter().position(|column| column == name) {
            Some(index) => Ok(index),
            None => Names::new(&self.names).column(name).ok_or_else(|| self.no_column(name)),
        }
    }

    pub(crate) fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.position(name)).collect()
    }

    pub(crate) fn no_column(&self, name: &str) -> Error {
        let names = list(self.names.iter().map(|name| quoted(name)), 30);
        let hint = if self.form.header { "" } else { " (it has no header; see `header=`)" };
        Error::settings(format!("has no column {}, only {names}{hint}", quoted(name)))
            .in_file(&self.file)
    }

    /// Every column, as numbers or categories.
    ///
    /// # Errors
    /// If a column of numbers or dates has a stray cell, or can be read in two ways.
    pub fn table(&self) -> Result<Table> {
        let typed = self.all_typed()?;
        Ok(Table::with_len(self.rows, typed.into_iter().map(|typed| typed.column).collect())?)
    }

    /// A column's numbers, with NaN for a missing cell.
    ///
    /// # Errors
    /// If there is no such column, or a cell is no number.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(values(&self.typed(self.position(name)?, Wanted::Numbers)?.column).to_vec())
    }

    /// A column's cells as the file spells them, without quotes and padding.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn text(&self, name: &str) -> Result<Vec<String>> {
        let words = self.words(self.position(name)?)?;
        Ok(words.spread(&words.distinct().map(str::to_owned).collect::<Vec<_>>()))
    }

    pub(crate) fn is_named(&self, index: usize) -> bool {
        self.columns[index].is_named
    }

    /// A column's place in the file, from 0.
    pub(crate) fn place(&self, index: usize) -> usize {
        self.columns[index].position
    }

    pub(crate) fn is_blank(&self, index: usize) -> bool {
        self.words(index).is_ok_and(|words| words.distinct().all(str::is_empty))
    }

    /// An error about a column.
    pub(crate) fn refuse(&self, index: usize, make: fn(String) -> Error, problem: &str) -> Error {
        make(format!("column {} {problem}", quoted(&self.names[index]))).in_file(&self.file)
    }
}

impl StoredCells {
    fn new(name: &str, raw: Raw) -> Result<Self> {
        let mut numbers = match raw {
            Raw::Numbers(numbers) => numbers,
            Raw::Words(words) => return Ok(Self::Words(words.finished())),
            Raw::Unread => return Ok(Self::Words(Words::default())),
        };
        let mut values = std::mem::take(&mut numbers.values);
        values.shrink_to_fit();
        Ok(Self::Numbers(Column::numbers(name, values)?, numbers))
    }
}

/// The cells of a column of numbers; none for one of categories.
pub(crate) fn values(column: &Column) -> &[f64] {
    match column.cells() {
        Cells::Numbers(values) => values,
        Cells::Categories { .. } => &[],
    }
}

fn is_empty(raw: &Raw) -> bool {
    match raw {
        Raw::Numbers(numbers) => numbers.missing_as.get("") == Some(&numbers.values.len()),
        Raw::Words(words) => words.distinct().all(str::is_empty),
        Raw::Unread => true,
    }
}

fn notes_on_lines(skipped: &[(u64, &'static str)]) -> Vec<String> {
    let mut by_role = BTreeMap::<&str, Vec<u64>>::new();
    skipped.iter().for_each(|&(line, role)| by_role.entry(role).or_default().push(line));
    let mut roles: Vec<_> = by_role.into_iter().collect();
    roles.sort_by_key(|(_, lines)| lines[0]);
    let note = |(role, lines): (&str, Vec<u64>)| match lines[..] {
        [line] => format!("Line {line} is {role}: left out."),
        _ => format!("Lines {} are each {role}: left out.", list(&lines, 4)),
    };
    roles.into_iter().map(note).collect()
}
