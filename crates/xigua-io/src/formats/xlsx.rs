//! Excel workbooks. A worksheet has titles and totals as any export has, so it is rewritten as
//! comma-separated text with one line for each row, and read as that.

use std::fmt::{Display, Write};
use std::io::{Cursor, Read, Seek};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Content, Expected};
use crate::cells::spelling::Names;
use crate::{Delimiter, Error, FileFormat, Format, ReadOptions, Result, limits};
use xigua_core::text::{list, quoted};

fn damaged(error: impl Display) -> Error {
    Error::malformed(format!(
        "is not a readable xlsx workbook ({error}): unpack it, or save it as CSV"
    ))
}

pub(super) fn read(
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
    expected: &Expected,
) -> Result<Content> {
    let bytes = bytes.as_ref();
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?.decompressed_size();
    let unpacked = u64::try_from(unpacked.unwrap_or(0)).unwrap_or(u64::MAX);
    limits::check_unpacked(bytes.len() as u64, unpacked)?;
    limits::check_memory(unpacked, "the workbook")?;

    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (worksheet, others) = choose(&mut workbook, options.sheet.as_deref())?;
    let as_text = ReadOptions {
        format: Some(Format::Delimited),
        encoding: Some("utf-8".to_owned()),
        delimiter: Some(Delimiter::Comma),
        ..options.clone()
    };
    let mut content = super::read_text(worksheet.csv()?.into_bytes().into(), &as_text, expected)?;
    if others {
        let name = quoted(&worksheet.name);
        content.notes.push(format!("Only the sheet {name} was read (see `sheet=`)."));
    }
    let (sheet, header) = (Some(worksheet.name), content.form.header);
    Ok(Content { form: FileFormat { sheet, header, ..FileFormat::of(Format::Xlsx) }, ..content })
}

/// The sheet to read, and whether others were passed over. Unless one is `wanted`, it is the first
/// that holds a table, provided that none is larger.
fn choose<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    wanted: Option<&str>,
) -> Result<(Worksheet, bool)> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet
            && (wanted.is_some() || sheet.visible == SheetVisible::Visible)
    });
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    let remedy =
        format!("give `sheet=` with one of {}", list(names.iter().map(|name| quoted(name)), 20));
    if let Some(wanted) = wanted {
        let absent = || Error::settings(format!("has no sheet {}: {remedy}", quoted(wanted)));
        let index = Names::new(&names).column(wanted).ok_or_else(absent)?;
        return Ok((Worksheet::read(workbook, &names[index])?, false));
    }
    let mut chosen: Option<Worksheet> = None;
    let mut filled = 0;
    for name in &names {
        let sheet = Worksheet::read(workbook, name)?;
        filled += usize::from(sheet.cells > 0);
        match &chosen {
            Some(first) if sheet.cells <= first.cells => {}
            Some(first) if first.is_table() => {
                return Err(Error::ambiguous(format!("has tables on several sheets: {remedy}")));
            }
            _ => chosen = Some(sheet),
        }
    }
    Ok((chosen.ok_or_else(|| damaged("it has no worksheet"))?, filled > 1))
}

#[derive(Default)]
struct Worksheet {
    name: String,
    /// Each row that is not empty: its index, its text, and the index of its last cell.
    rows: Vec<(usize, String, usize)>,
    cells: usize,
}

impl Worksheet {
    fn read<R: Read + Seek>(workbook: &mut Xlsx<R>, name: &str) -> Result<Self> {
        let mut sheet = Self { name: name.to_owned(), ..Self::default() };
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut bytes, mut allowed) = (0, 0);
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            if *cell.get_value() != DataRef::Empty {
                bytes += sheet.add(row as usize, column as usize, cell.get_value())?;
            }
            // A long shared string may stand in any number of cells.
            if bytes > allowed {
                allowed = 2 * bytes;
                limits::check_memory(2 * allowed as u64, "the worksheet")?;
            }
        }
        Ok(sheet)
    }

    /// Returns the bytes that the cell added.
    fn add(&mut self, row: usize, column: usize, value: &DataRef) -> Result<usize> {
        limits::check_columns(column)?;
        match self.rows.last() {
            Some(last) if (last.0, last.2) >= (row, column) => {
                return Err(damaged("cells are out of order"));
            }
            Some(last) if last.0 == row => {}
            _ => self.rows.push((row, String::new(), 0)),
        }
        let last = self.rows.len() - 1;
        let (_, text, previous) = &mut self.rows[last];
        let before = text.len();
        text.extend(std::iter::repeat_n(',', column - *previous));
        *previous = column;
        write_cell(text, value).map_err(damaged)?;
        self.cells += 1;
        Ok(text.len() - before)
    }

    /// A cover or a page of notes has few rows with more than one cell.
    fn is_table(&self) -> bool {
        self.cells >= self.rows.len() + 4
    }

    fn csv(&self) -> Result<String> {
        let last_column = self.rows.iter().map(|row| row.2).max().unwrap_or(0);
        let height = self.rows.last().map_or(0, |row| row.0 + 1);
        limits::check_rows(height, 8 * (last_column + 1))?;
        let (mut csv, mut rows) = (String::new(), self.rows.iter().peekable());
        for index in 0..height {
            let (text, last) =
                rows.next_if(|row| row.0 == index).map_or(("", 0), |row| (&row.1, row.2));
            csv.push_str(text);
            csv.extend(std::iter::repeat_n(',', last_column - last).chain(['\n']));
        }
        Ok(csv)
    }
}

fn write_cell(out: &mut String, value: &DataRef) -> std::fmt::Result {
    let text: &str = match value {
        DataRef::Int(number) => return write!(out, "{number}"),
        DataRef::Float(number) => return write!(out, "{number}"),
        DataRef::Bool(truth) => return write!(out, "{truth}"),
        DataRef::Error(error) => return write!(out, "{error}"),
        // A time of day or a duration is a number of days.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            return write!(out, "{}", time.as_f64());
        }
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, milli) = date.to_ymd_hms_milli();
            write!(out, "{year:04}-{month:02}-{day:02}")?;
            if date.as_f64().fract() == 0.0 {
                return Ok(());
            }
            return write!(out, "T{hour:02}:{minute:02}:{second:02}.{milli:03}");
        }
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        DataRef::SharedString(text) => text,
        DataRef::Empty => "",
    };
    write!(out, "\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "))
}
