//! Apache Parquet, read column by column.

use std::fmt::Display;

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{self as types, DataType};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rayon::prelude::*;

use super::{Content, Heading};
use crate::cells::date::SECONDS_IN_DAY;
use crate::cells::spelling::trim;
use crate::grid::{Grid, Raw, Words};
use crate::{Error, Format, Result, limits};
use xigua_core::text::{list, quoted};

fn damaged(error: impl Display) -> Error {
    Error::malformed(format!(
        "cannot be read as Parquet ({error}): write it again, with snappy or zstd"
    ))
}

pub(super) fn read(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Content> {
    let file = SerializedFileReader::new(Bytes::from_owner(bytes)).map_err(damaged)?;
    let (groups, schema) =
        (file.metadata().row_groups(), file.metadata().file_metadata().schema_descr());
    let total = |sizes: &mut dyn Iterator<Item = i64>| {
        sizes.map(|size| usize::try_from(size).unwrap_or(usize::MAX)).fold(0, usize::saturating_add)
    };
    let rows = total(&mut groups.iter().map(|group| group.num_rows()));
    limits::check_columns(schema.num_columns())?;
    limits::check_rows(rows, 8 * schema.num_columns())?;
    let unpacked = total(&mut groups.iter().map(|group| group.total_byte_size()));
    limits::check_memory(unpacked as u64, "the decompressed file")?;

    let columns = schema.columns().iter().enumerate();
    let (flat, others): (Vec<_>, Vec<_>) = columns.partition(|(_, column)| is_flat(column));
    let read = |&(index, column): &(usize, &ColumnDescPtr)| {
        Chunks { file: &file, index, column, rows }.read()
    };
    let columns: Vec<Result<_>> = flat.par_iter().map(read).collect();
    let (headings, columns) = columns.into_iter().collect::<Result<_>>()?;
    let mut content =
        Content::new(Format::Parquet, headings, Grid { rows, ..Grid::new(columns, 0) });
    if !others.is_empty() {
        let names = list(others.iter().map(|(_, column)| quoted(&column.path().string())), 5);
        content.notes.push(format!("Left out, as they are nested or of an unknown type: {names}."));
    }
    Ok(content)
}

fn is_flat(column: &ColumnDescriptor) -> bool {
    let is_half = column.logical_type_ref() == Some(&LogicalType::Float16);
    column.path().parts().len() == 1 && column.max_rep_level() == 0 && !is_half
}

/// One column's part of each row group.
struct Chunks<'a> {
    file: &'a SerializedFileReader<Bytes>,
    index: usize,
    column: &'a ColumnDescriptor,
    rows: usize,
}

impl Chunks<'_> {
    fn read(&self) -> Result<(Heading, Raw)> {
        let unsigned =
            matches!(self.column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let mut raw = match self.column.physical_type() {
            Type::BOOLEAN => self.text::<types::BoolType>(bool::to_string),
            Type::FLOAT => self.numbers::<types::FloatType>(|&value| value.into()),
            Type::DOUBLE => self.numbers::<types::DoubleType>(|&value| value),
            Type::INT32 if unsigned => {
                self.integers::<types::Int32Type>(|&n| n.cast_unsigned().into())
            }
            Type::INT32 => self.integers::<types::Int32Type>(|&n| n.into()),
            Type::INT64 if unsigned => {
                self.integers::<types::Int64Type>(|&n| n.cast_unsigned().into())
            }
            Type::INT64 => self.integers::<types::Int64Type>(|&n| n.into()),
            Type::INT96 => self.integers::<types::Int96Type>(|time| time.to_micros().into()),
            Type::BYTE_ARRAY => self.bytes::<types::ByteArrayType>(|bytes| bytes.data()),
            Type::FIXED_LEN_BYTE_ARRAY => {
                self.bytes::<types::FixedLenByteArrayType>(|bytes| bytes.data())
            }
        }?;
        // pandas stores an index that has no name under this one.
        let name = Some(trim(self.column.name())).filter(|&name| name != "__index_level_0__");
        if let Raw::Numbers(numbers) = &mut raw {
            numbers.dates = self.ticks_in_second().is_some() || self.is_date();
        }
        Ok((Heading::named(name.unwrap_or_default()), raw))
    }

    fn is_date(&self) -> bool {
        self.column.converted_type() == ConvertedType::DATE
    }

    fn is_decimal(&self) -> bool {
        self.column.converted_type() == ConvertedType::DECIMAL
    }

    /// `None` unless the column holds timestamps.
    fn ticks_in_second(&self) -> Option<f64> {
        match (self.column.logical_type_ref(), self.column.converted_type()) {
            (Some(LogicalType::Timestamp(stamp)), _) if stamp.unit == TimeUnit::NANOS => Some(1e9),
            (Some(LogicalType::Timestamp(stamp)), _) if stamp.unit == TimeUnit::MILLIS => Some(1e3),
            (Some(LogicalType::Timestamp(_)), _) | (_, ConvertedType::TIMESTAMP_MICROS) => {
                Some(1e6)
            }
            (_, ConvertedType::TIMESTAMP_MILLIS) => Some(1e3),
            _ => (self.column.physical_type() == Type::INT96).then_some(1e6),
        }
    }

    fn integers<T: DataType>(&self, widen: impl Fn(&T::T) -> i128) -> Result<Raw> {
        if let Some(ticks) = self.ticks_in_second() {
            return self.numbers::<T>(|cell| widen(cell) as f64 / ticks / SECONDS_IN_DAY);
        } else if self.is_decimal() {
            let scale = 10_f64.powi(self.column.type_scale());
            return self.numbers::<T>(|cell| widen(cell) as f64 / scale);
        }
        match self.numbers::<T>(|cell| widen(cell) as f64)? {
            // Long identifiers would round together.
            Raw::Numbers(numbers) if numbers.values.iter().any(|value| value.abs() >= 1e15) => {
                self.text::<T>(|cell| widen(cell).to_string())
            }
            raw => Ok(raw),
        }
    }

    fn bytes<T: DataType>(&self, data: impl Fn(&T::T) -> &[u8]) -> Result<Raw> {
        if self.is_decimal() {
            return self.integers::<T>(|cell| {
                let sign = -i128::from(data(cell).first().is_some_and(|&byte| byte >= 0x80));
                data(cell).iter().fold(sign, |value, &byte| value << 8 | i128::from(byte))
            });
        }
        let mut words = Words::default();
        self.each::<T>(&mut |cell| {
            let bytes = cell.map_or(&[][..], &data);
            match str::from_utf8(bytes) {
                Ok(text) => words.push(trim(text)),
                Err(_) => words.push(&bytes.escape_ascii().to_string()),
            }
        })?;
        Ok(Raw::Words(words))
    }

    fn numbers<T: DataType>(&self, convert: impl Fn(&T::T) -> f64) -> Result<Raw> {
        let mut values = Vec::with_capacity(self.rows);
        self.each::<T>(&mut |cell| values.push(cell.map_or(f64::NAN, &convert)))?;
        // As text, an infinity is reported with its row, and only if the column is used.
        let is_finite = !values.iter().any(|value| value.is_infinite());
        Ok(if is_finite { values.into() } else { Raw::Words(Words::printed(&values)) })
    }

    fn text<T: DataType>(&self, convert: impl Fn(&T::T) -> String) -> Result<Raw> {
        let mut words = Words::default();
        self.each::<T>(&mut |cell| words.push(&cell.map(&convert).unwrap_or_default()))?;
        Ok(Raw::Words(words))
    }

    /// Visits the cell of each row; `None` is null.
    fn each<T: DataType>(&self, visit: &mut dyn FnMut(Option<&T::T>)) -> Result<()> {
        let (mut levels, mut values, mut seen) = (Vec::new(), Vec::new(), 0);
        for group in 0..self.file.num_row_groups() {
            let group = self.file.get_row_group(group).map_err(damaged)?;
            let mut reader =
                get_typed_column_reader::<T>(group.get_column_reader(self.index).map_err(damaged)?);
            while seen <= self.rows {
                levels.clear();
                values.clear();
                let (rows, ..) = reader
                    .read_records(8192, Some(&mut levels), None, &mut values)
                    .map_err(damaged)?;
                if rows == 0 {
                    break;
                }
                // A column that cannot be null has no levels.
                levels.resize(rows, 1);
                let mut present = values.iter();
                levels
                    .iter()
                    .for_each(|&level| visit(if level > 0 { present.next() } else { None }));
                seen += rows;
            }
        }
        if seen == self.rows { Ok(()) } else { Err(damaged("its columns differ in length")) }
    }
}
