//! Reads a column of text as numbers or dates, if nearly all of it is.

use std::collections::BTreeMap;

use xigua_core::Column;

use super::{Sheet, StoredCells, Typed, Wanted};
use crate::cells::date::Written;
use crate::cells::spelling::plain_form;
use crate::cells::{is_quantity, missing, number};
use crate::formats::Declared;
use crate::grid::Words;
use crate::{Decimal, Error, Result};
use xigua_core::text::{count, quoted};

/// Past this share of numbers, any other cell is a mistake and not a category.
const NEARLY_ALL: f64 = 0.95;

/// A column's distinct cells that are not missing.
pub(super) struct Present<'a> {
    words: &'a Words,
    /// Code, text and number of rows.
    pub(super) cells: Vec<(usize, &'a str, usize)>,
    missing_as: BTreeMap<String, usize>,
}

/// The value of each present cell by one convention.
pub(super) struct Reading<C> {
    pub(super) convention: C,
    pub(super) values: Vec<Option<f64>>,
    rows: usize,
}

impl Present<'_> {
    fn rows_where(&self, holds: impl Fn(usize, &str) -> bool) -> usize {
        let cells = self.cells.iter().enumerate();
        cells.filter(|(at, cell)| holds(*at, cell.1)).map(|(_, cell)| cell.2).sum()
    }

    /// The readings that fit the most rows, without those that give the same values as the first.
    pub(super) fn best<C: Copy>(
        &self,
        conventions: &[C],
        read: impl Fn(usize, C) -> Option<f64>,
    ) -> Vec<Reading<C>> {
        let mut best: Vec<Reading<C>> = Vec::new();
        for &convention in conventions {
            let values: Vec<_> = (0..self.cells.len()).map(|at| read(at, convention)).collect();
            let rows = self.rows_where(|at, _| values[at].is_some());
            best.retain(|other| other.rows >= rows);
            if best.first().is_none_or(|other| other.rows == rows && other.values != values) {
                best.push(Reading { convention, values, rows });
            }
        }
        best
    }

    /// The unit that the numbers are in; `""` if most have none.
    fn unit(&self) -> &'static str {
        let mut rows = BTreeMap::<&str, usize>::new();
        for &(_, cell, count) in &self.cells {
            let read = |mark| number::written(cell, mark);
            if let Some((_, unit)) = read(Decimal::Point).or_else(|| read(Decimal::Comma)) {
                *rows.entry(unit).or_default() += count;
            }
        }
        // People leave the sign off some prices.
        let currency =
            rows.iter().filter(|(unit, _)| number::is_currency(unit)).max_by_key(|unit| unit.1);
        currency.or_else(|| rows.iter().max_by_key(|unit| unit.1)).map_or("", |unit| unit.0)
    }

    fn as_numbers(&self, marks: &[Decimal], unit: &str) -> Vec<Reading<Decimal>> {
        self.best(marks, |at, mark| {
            let (value, written) = number::written(self.cells[at].1, mark)?;
            (written == unit || (written.is_empty() && number::is_currency(unit))).then_some(value)
        })
    }
}

/// The rows of a column that are not missing, and those of them with a number and with a date.
#[derive(Clone, Copy, Default)]
struct Tally {
    rows: usize,
    numbers: usize,
    dates: usize,
    /// The distinct dates and fractions, which are measured and never codes.
    measured: usize,
}

impl Tally {
    /// Whether any cell that is no number or date must be a mistake. In a small table, one
    /// mistake is a large share.
    fn is_quantities(&self) -> bool {
        let share = self.numbers.max(self.dates) as f64 / self.rows as f64;
        share > NEARLY_ALL || (share >= 0.8 && self.measured >= 8 && 2 * self.measured > self.rows)
    }
}

impl Sheet {
    fn is_absent(&self, cell: &str) -> bool {
        missing::among_numbers(cell).is_some() || self.is_declared_missing(cell)
    }

    /// Stops early once most of the column is known to be text.
    fn tally(&self, words: &Words) -> Tally {
        let mut tally = Tally::default();
        for (cell, rows) in
            words.distinct().zip(words.counts()).filter(|(cell, _)| !self.is_absent(cell))
        {
            tally.rows += rows;
            if let Some(number) = number::any(cell) {
                tally.numbers += rows;
                tally.measured += usize::from(number.fract() != 0.0);
            } else if Written::parse(&plain_form(cell)).is_some() {
                tally.dates += rows;
                tally.measured += 1;
            } else if 2 * (tally.rows - tally.numbers - tally.dates) > self.rows {
                break;
            }
        }
        tally
    }

    fn present<'a>(&self, words: &'a Words) -> Present<'a> {
        let mut present = Present { words, cells: Vec::new(), missing_as: BTreeMap::new() };
        for (code, (cell, rows)) in words.distinct().zip(words.counts()).enumerate() {
            if self.is_absent(cell) {
                present.missing_as.insert(cell.to_owned(), rows);
            } else {
                present.cells.push((code, cell, rows));
            }
        }
        present
    }

    pub(super) fn interpret(&self, index: usize, words: &Words, wanted: Wanted) -> Result<Typed> {
        let stored = &self.columns[index];
        let tally @ Tally { rows, numbers, dates, .. } = self.tally(words);
        let (is_dates, style, lenient) = match wanted {
            Wanted::AsBefore { dates, lenient } => (dates.is_some(), dates, lenient),
            _ => (dates > numbers || matches!(stored.declared, Declared::Dates(_)), None, false),
        };
        let is_free =
            wanted == Wanted::Anything && !stored.lenient && stored.declared == Declared::Nothing;
        let has_names = words.distinct().any(|cell| !missing::among_text(cell) && cell != "NA");
        if is_free && has_names && !tally.is_quantities() {
            let mut typed = self.categories(index, words)?;
            let is_other = |&(_, cell): &(usize, &str)| !self.is_absent(cell) && !is_quantity(cell);
            if 2 * dates.max(numbers) > rows
                && let Some((code, cell)) = words.distinct().enumerate().find(is_other)
            {
                let (cell, line) = (quoted(cell), self.line(words.first_row(code)));
                let kind = if is_dates { "dates" } else { "numbers" };
                typed.notes.push(format!(
                    "is mostly {kind}, but has {cell} on line {line}: read as categories (see `numbers=`)"
                ));
            }
            return Ok(typed);
        }
        let (present, lenient) = (self.present(words), lenient || stored.lenient);
        if is_dates {
            self.dates(index, &present, style.unwrap_or_default(), lenient)
        } else {
            self.written_numbers(index, &present, lenient)
        }
    }

    fn marks(&self) -> &[Decimal] {
        self.options
            .decimal
            .as_ref()
            .map_or(&[Decimal::Point, Decimal::Comma], std::slice::from_ref)
    }

    fn written_numbers(&self, index: usize, present: &Present, lenient: bool) -> Result<Typed> {
        let unit = present.unit();
        let mut readings = present.as_numbers(self.marks(), unit);
        if readings.len() > 1 {
            let (code, cell) = first_difference(present, &readings);
            let usual = self.form.usual_decimal().filter(|_| !cell.contains(','));
            let Some(mark) = self.shown_decimal().or(usual) else {
                let problem = format!(
                    "has {}, in which the mark may be a decimal mark or separate thousands: \
                     give `decimal=point` or `decimal=comma`",
                    quoted(cell)
                );
                return Err(self.refuse_cell(index, present, code, Error::ambiguous, &problem));
            };
            readings.retain(|reading| reading.convention == mark);
        }
        let mut typed = self.finish(index, present, &readings[0].values, "number", lenient)?;
        if !unit.is_empty() {
            typed.notes.push(format!("is in {unit}"));
        }
        Ok(typed)
    }

    /// The decimal mark of the columns that leave no doubt, if there are some and they agree.
    fn shown_decimal(&self) -> Option<Decimal> {
        let shown_by = |cells: &StoredCells| match cells {
            StoredCells::Numbers(_, spelled) => spelled.certain.then_some(spelled.decimal),
            StoredCells::Words(words) => {
                let present = self.present(words);
                let (rows, unit) = (present.rows_where(|_, _| true), present.unit());
                let reads = |mark| present.as_numbers(&[mark], unit)[0].rows == rows;
                let (point, comma) = (reads(Decimal::Point), reads(Decimal::Comma));
                (point != comma).then_some(if point { Decimal::Point } else { Decimal::Comma })
            }
        };
        *self.decimal.get_or_init(|| {
            let mut shown = self.columns.iter().filter_map(|stored| shown_by(&stored.cells));
            shown.next().filter(|&first| shown.all(|mark| mark == first))
        })
    }

    /// The column of these values. A cell without one is an error, unless `lenient`.
    pub(super) fn finish(
        &self,
        index: usize,
        present: &Present,
        values: &[Option<f64>],
        kind: &str,
        lenient: bool,
    ) -> Result<Typed> {
        let mut by_code = vec![f64::NAN; present.words.distinct().len()];
        let mut strays = Vec::new();
        for (cell, value) in present.cells.iter().zip(values) {
            match value {
                Some(value) => by_code[cell.0] = *value,
                None => strays.push(cell),
            }
        }
        let mut typed =
            Typed::new(Column::numbers(&self.names[index], present.words.spread(&by_code))?);
        typed.missing_as.clone_from(&present.missing_as);
        if let Some(&&(code, cell, _)) = strays.first() {
            let cell = quoted(cell);
            if !lenient {
                let problem = format!(
                    "needs a {kind}, not {cell}: correct the cell, call it missing \
                     with `missing=`, or name the column in `numbers=` or `categories=`"
                );
                return Err(self.refuse_cell(index, present, code, Error::malformed, &problem));
            }
            let cells = count(strays.iter().map(|stray| stray.2).sum(), "cell");
            typed.notes.push(format!("has {cells} like {cell} with no {kind}: read as missing"));
        }
        Ok(typed)
    }

    pub(super) fn refuse_cell(
        &self,
        index: usize,
        present: &Present,
        code: usize,
        make: fn(String) -> Error,
        problem: &str,
    ) -> Error {
        self.refuse(index, make, problem).at(self.line(present.words.first_row(code)))
    }
}

/// The code and text of the first cell on which two readings disagree.
pub(super) fn first_difference<'a, C>(
    present: &Present<'a>,
    readings: &[Reading<C>],
) -> (usize, &'a str) {
    let at = readings[0].values.iter().zip(&readings[1].values).position(|(a, b)| a != b);
    let (code, cell, _) = present.cells[at.unwrap_or_default()];
    (code, cell)
}
