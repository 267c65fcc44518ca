//! How a table was read.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use rayon::prelude::*;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;
use xigua_core::Cells;

use super::{Sheet, Typed};
use crate::load::identifiers;
use crate::{Decimal, Delimiter, Format, Result};
use xigua_core::text::printable;
use xigua_core::text::{column_name, count, grouped, list, quoted};

/// Each decision in reading a table. It serialises for scripts and displays for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReadReport {
    /// The number of rows of data.
    pub rows: usize,
    /// How the file is written.
    #[serde(flatten)]
    pub form: FileFormat,
    /// The lines that were not read as data.
    pub notes: Vec<String>,
    /// The columns, in order.
    pub columns: Vec<ColumnReport>,
}

/// How a file is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileFormat {
    /// The format.
    pub format: Format,
    /// Whether it is compressed with gzip.
    pub gzip: bool,
    /// The encoding, if it is text.
    pub encoding: Option<String>,
    /// The worksheet, if it is a workbook.
    pub sheet: Option<String>,
    /// The delimiter, if it is delimited text.
    pub delimiter: Option<Delimiter>,
    /// Whether it names its columns.
    pub header: bool,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnKind {
    /// Numbers, which may have been dates.
    Number,
    /// Categories.
    Category,
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnReport {
    /// The column's name.
    pub name: String,
    /// What it holds.
    pub kind: ColumnKind,
    /// The number of missing cells.
    pub missing: usize,
    /// The number of missing cells in each spelling.
    pub missing_as: BTreeMap<String, usize>,
    /// The smallest and the largest number.
    pub range: Option<[f64; 2]>,
    /// The mean of the numbers.
    pub mean: Option<f64>,
    /// The number of categories.
    pub categories: usize,
    /// Up to twenty of the most common categories, with their numbers of rows.
    pub common: Vec<(String, usize)>,
    /// Whether it only names the rows, and so is no feature unless it is kept.
    pub identifier: bool,
    /// What else was decided. Each completes a sentence that starts with the column's name.
    pub notes: Vec<String>,
}

impl FileFormat {
    pub(crate) fn of(format: Format) -> Self {
        Self { format, gzip: false, encoding: None, sheet: None, delimiter: None, header: true }
    }

    /// The mark in `1.234`. Where decimal commas are the custom, spreadsheets write semicolons
    /// or tabs, so only those files leave it open.
    pub(crate) fn usual_decimal(&self) -> Option<Decimal> {
        let open = matches!(self.delimiter, Some(Delimiter::Semicolon | Delimiter::Tab));
        (!open).then_some(Decimal::Point)
    }
}

impl Sheet {
    /// Types every column, and tells what was decided.
    ///
    /// # Errors
    /// As for [`Sheet::table`].
    pub fn report(&self) -> Result<ReadReport> {
        let typed = self.all_typed()?;
        let columns: Vec<_> = typed.iter().map(|typed| &typed.column).enumerate().collect();
        let identifiers = identifiers(self, &columns)?;
        let describe = |(index, typed)| ColumnReport::of(typed, identifiers.contains(&index));
        let columns = typed.into_par_iter().enumerate().map(describe).collect();
        Ok(ReadReport {
            rows: self.rows,
            form: self.form.clone(),
            notes: self.notes.clone(),
            columns,
        })
    }
}

impl ColumnReport {
    fn of(Typed { column, missing_as, notes, .. }: Typed, identifier: bool) -> Self {
        let levels = column.kind().levels();
        let mut report = Self {
            name: column.name().to_owned(),
            kind: ColumnKind::Number,
            missing: 0,
            missing_as,
            range: None,
            mean: None,
            categories: levels.len(),
            common: Vec::new(),
            identifier,
            notes,
        };
        report.missing = if column.is_complete() { 0 } else { column.missing() };
        match column.cells() {
            Cells::Numbers(values) if report.missing < values.len() => {
                let share = 1.0 / (values.len() - report.missing) as f64;
                let (mut low, mut high, mut mean) = (f64::MAX, f64::MIN, 0.0);
                for &value in values.iter().filter(|value| !value.is_nan()) {
                    low = if value < low { value } else { low };
                    high = if value > high { value } else { high };
                    mean += value * share;
                }
                (report.range, report.mean) = (Some([low, high]), Some(mean.clamp(low, high)));
            }
            Cells::Numbers(_) => {}
            Cells::Categories { codes, .. } => {
                let mut counts: Vec<(&String, usize)> =
                    levels.iter().map(|level| (level, 0)).collect();
                for &code in codes {
                    counts.get_mut(code as usize).into_iter().for_each(|level| level.1 += 1);
                }
                counts.sort_by_key(|level| std::cmp::Reverse(level.1));
                report.kind = ColumnKind::Category;
                report.common =
                    counts.iter().take(20).map(|&(level, n)| (level.clone(), n)).collect();
            }
        }
        report
    }

    fn cells(&self) -> [String; 4] {
        let counted =
            |(cell, rows): (&String, &usize)| format!("{} {}", quoted(cell), grouped(*rows));
        let (kind, mut content) = match (self.kind, self.range) {
            (ColumnKind::Number, Some([low, high])) => ("number", format!("{low:?} to {high:?}")),
            (ColumnKind::Number, None) => ("number", "nothing".to_owned()),
            (ColumnKind::Category, _) => {
                let common = self.common.iter().take(4).map(|(cell, rows)| counted((cell, rows)));
                let more = if self.categories > 4 { ", ..." } else { "" };
                (
                    "category",
                    format!("{}: {}{more}", count(self.categories, "value"), list(common, 4)),
                )
            }
        };
        if !self.missing_as.is_empty() {
            content += &format!("; missing: {}", list(self.missing_as.iter().map(counted), 4));
        }
        [printable(&self.name), kind.to_owned(), grouped(self.missing), printable(&content)]
    }
}

impl Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            Some(
                self.delimiter.map_or(self.format.to_string(), |mark| format!("{mark}-delimited")),
            ),
            self.gzip.then(|| "gzip".to_owned()),
            self.encoding.clone(),
            self.sheet.as_ref().map(|sheet| format!("sheet {}", printable(&quoted(sheet)))),
            (!self.header).then(|| "no header".to_owned()),
        ];
        f.write_str(&list(parts.into_iter().flatten(), 5))
    }
}

impl Display for ReadReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (rows, columns) = (count(self.rows, "row"), count(self.columns.len(), "column"));
        writeln!(f, "{rows}, {columns} ({})\n", self.form)?;
        let heading = ["column", "kind", "missing", "holds"].map(str::to_owned);
        let lines: Vec<_> =
            [heading].into_iter().chain(self.columns.iter().map(ColumnReport::cells)).collect();
        let width = lines.iter().map(|line| line[0].width()).max().unwrap_or(0).min(60);
        for [name, kind, missing, content] in &lines {
            let padding = width.saturating_sub(name.width());
            writeln!(f, "{name}{:padding$}  {kind:8}  {missing:>7}  {content}", "")?;
        }
        let mut notes = self.notes.clone();
        for column in &self.columns {
            let identifier =
                column.identifier.then_some("is an identifier: no feature (see `keep=`)");
            let remarks = column.notes.iter().map(String::as_str).chain(identifier);
            notes.extend(remarks.map(|note| format!("{} {note}.", column_name(&column.name))));
        }
        let gap = if notes.is_empty() { "" } else { "\n" };
        f.write_str(gap)?;
        notes.iter().try_for_each(|note| writeln!(f, "{}", printable(note)))
    }
}
