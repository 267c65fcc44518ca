//! Text with a delimiter between the cells.
//!
//! The first rows decide the layout, and which columns are parsed straight into numbers. Such a
//! column that turns out to hold anything else is read once more, as text.

mod cursor;
mod dialect;
mod footer;
mod header;
mod rows;

use cursor::{Cursor, Record};
use header::Top;

use super::{Content, HEAD_LINES, Heading};
use crate::bytes::{Blocks, Source, lines};
use crate::cells::number;
use crate::grid::{Grid, Numbers, Raw, Words};
use crate::{Decimal, Delimiter, Error, FileFormat, Format, ReadOptions, Result};

/// What a model expects of the file that it is to predict.
#[derive(Default)]
pub(crate) struct Expected<'a> {
    pub(crate) names: &'a [String],
    /// Whether the model's own table had no header.
    pub(crate) headerless: bool,
    /// Whether a row of empty cells is still a row.
    pub(crate) every_row: bool,
}

/// A delimited file and its layout.
#[derive(Clone, Debug)]
pub(crate) struct Delimited {
    source: Source,
    encoding: Option<String>,
    delimiter: Delimiter,
    /// The offset of the first row of data, and the number of lines before it.
    start: (usize, u64),
    /// The header as written, to know it if it comes again.
    header: Option<String>,
    width: usize,
    /// The cells that a row must have. The others come of a trailing delimiter.
    required: usize,
    totals_row: Option<bool>,
    keeps_empty_rows: bool,
}

pub(super) fn read(
    source: Source,
    blocks: &mut Blocks,
    options: &ReadOptions,
    expected: &Expected,
) -> Result<Content> {
    let head = blocks.peek(HEAD_LINES + options.skip.unwrap_or(0).min(1 << 30) as u64)?;
    let (mut cursor, delimiter) = open(head, options)?;
    let records = dialect::sample(cursor.clone(), 500)?;
    let rows: Vec<&Record> = records.iter().filter(|record| !record.is_blank()).collect();
    if rows.is_empty() {
        while cursor.record()?.is_some() {}
        return Err(Error::malformed("has no table in it"));
    }
    let top = Top { rows: &rows, width: dialect::usual_width(rows.iter().copied()), expected };
    let first = if options.skip.is_some() { 0 } else { top.start() };
    let header = options.header.unwrap_or_else(|| top.is_header(first)).then_some(rows[first]);
    let mut body = first + usize::from(header.is_some());
    let mut skipped: Vec<_> = rows[..first].iter().map(|row| (row.line, "a title")).collect();
    if body < rows.len()
        && options.units_row.unwrap_or_else(|| header.is_some() && top.is_units(body))
    {
        skipped.push((rows[body].line, "units"));
        body += 1;
    }
    // The data starts right after the last row that is not data, as it may start with empty cells.
    while body > 0 && cursor.at <= rows[body - 1].start && cursor.record()?.is_some() {}

    let data: Vec<&Record> = rows[body..].to_vec();
    let headings = headings(header, &data);
    let used = data.iter().chain(&header).map(|row| row.extent()).max().unwrap_or(0);
    let file = Delimited {
        source,
        encoding: options.encoding.clone(),
        delimiter,
        start: (cursor.at, cursor.lines),
        header: header.map(|header| header.text.to_owned()),
        width: headings.len(),
        required: used.min(headings.len()),
        totals_row: options.totals_row,
        keeps_empty_rows: expected.every_row,
    };
    let decimal = options.decimal.unwrap_or_else(|| dialect::decimal(&data));
    let columns = (0..file.width).map(|position| first_guess(&data, position, decimal)).collect();
    let mut grid = file.scan(blocks, columns)?;
    grid.skipped.splice(..0, skipped);

    let form = FileFormat {
        delimiter: Some(delimiter),
        header: file.header.is_some(),
        ..FileFormat::of(Format::Delimited)
    };
    let settled = options.decimal.is_some() || form.usual_decimal() == Some(decimal);
    file.read_doubtful_again(&mut grid, settled)?;
    Ok(Content { form, text: Some(file), ..Content::new(Format::Delimited, headings, grid) })
}

/// A cursor past the lines to skip and any `sep=` line, and its delimiter.
fn open<'a>(head: &'a str, options: &ReadOptions) -> Result<(Cursor<'a>, Delimiter)> {
    let first = lines(head).next().map_or("", |(_, line)| line.trim_end_matches(['\r', '\n']));
    let declared = first.trim_matches('"').strip_prefix("sep=").and_then(|rest| rest.get(..1));
    let declared = declared.and_then(|mark| mark.parse().ok());
    let skip = options.skip.unwrap_or(0).max(usize::from(declared.is_some()));
    let above = lines(head).take(skip);
    let (passed, at) = above.fold((0, 0), |(_, at), (number, line)| (number, at + line.len()));
    let delimiter =
        options.delimiter.or(declared).map_or_else(|| dialect::delimiter(&head[at..]), Ok)?;
    let mut cursor = Cursor::new(head, delimiter);
    (cursor.at, cursor.lines) = (at, passed);
    Ok((cursor, delimiter))
}

fn headings(header: Option<&Record>, data: &[&Record]) -> Vec<Heading> {
    let width = dialect::usual_width(data.iter().copied());
    let Some(header) = header else { return vec![Heading::default(); width] };
    let names = header.cells.iter().take(width.max(header.extent()));
    let mut headings: Vec<Heading> = names.map(|name| Heading::named(name.as_ref())).collect();
    if width == headings.len() + 1 && has_row_names(data, width) {
        headings.insert(0, Heading::default());
    }
    headings
}

/// R writes each row's name or number first, and leaves that column out of the header.
fn has_row_names(data: &[&Record], width: usize) -> bool {
    let names: Words = data.iter().map(|row| row.cell(0)).collect();
    let is_name = |(row, count): (&&Record, u32)| {
        row.text.starts_with('"') || number::any(row.cell(0)).is_none_or(|n| n == f64::from(count))
    };
    data.iter().any(|row| row.extent() == width)
        && data.len() > 1
        && names.distinct().len() == data.len()
        && data.iter().zip(1..).all(is_name)
}

fn first_guess(data: &[&Record], position: usize, decimal: Decimal) -> Raw {
    // The last rows may be a footer.
    let cells = || data.iter().take(data.len().div_ceil(2).min(20)).map(|row| row.cell(position));
    let suits = |empty: &Numbers| {
        let mut trial = empty.clone();
        cells().all(|cell| trial.push(cell))
    };
    let candidates = [false, true].map(|dates| Numbers { dates, ..Numbers::new(decimal) });
    candidates.into_iter().find(suits).map_or_else(Raw::words, Raw::Numbers)
}

impl Delimited {
    /// Reads the columns at these positions again, as text.
    pub(crate) fn words(&self, positions: &[usize], rows: usize) -> Result<Vec<Words>> {
        let mut columns = vec![Raw::Unread; self.width];
        positions.iter().for_each(|&position| columns[position] = Raw::words());
        let mut blocks = Blocks::open(&self.source, self.encoding.as_deref())?;
        let mut grid = self.scan(&mut blocks, columns)?;
        let take =
            |&position: &usize| match std::mem::replace(&mut grid.columns[position], Raw::Unread) {
                Raw::Words(words) if grid.rows == rows => Ok(words),
                _ => Err(Error::malformed("changed while it was being read: try again")),
            };
        positions.iter().map(take).collect()
    }

    /// Unless the decimal mark is `settled`, a column whose marks might all separate thousands is
    /// read again too, to be judged with the other columns.
    fn read_doubtful_again(&self, grid: &mut Grid, settled: bool) -> Result<()> {
        let is_doubtful = |&position: &usize| match &grid.columns[position] {
            Raw::Numbers(numbers) => numbers.doubtful && !numbers.certain && !settled,
            Raw::Words(_) => false,
            Raw::Unread => true,
        };
        let positions: Vec<usize> = (0..self.width).filter(is_doubtful).collect();
        if !positions.is_empty() {
            for (&position, words) in positions.iter().zip(self.words(&positions, grid.rows)?) {
                grid.columns[position] = Raw::Words(words);
            }
        }
        Ok(())
    }

    fn scan(&self, blocks: &mut Blocks, columns: Vec<Raw>) -> Result<Grid> {
        blocks.skip(self.start.0)?;
        Grid::new(columns, self.start.1).fill(
            blocks,
            &|bytes| cursor::last_row_end(bytes, self.delimiter),
            &|block, grid| self.parse(block, grid),
        )
    }
}
