//! The rows as the first layer reads them.
//!
//! A level of a category, or one of many columns that are mostly one value, is read and updated
//! only in the batches where it occurs. So the time of an epoch hardly grows with the number of
//! levels. Such columns are scaled so that their other values are about 1, because standardising
//! would make rare values huge.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result, Rows, Schema, View};
use xigua_linalg::{Block, Panel};

use crate::Encoder;
use crate::encoder::{ColumnScanner, Reader, Tile, narrowed};

/// The rows that are encoded, or scored, at a time.
pub(super) const ROWS: usize = Panel::ROWS;

/// An encoder, and which of its columns are written out. The others, which are levels and mostly
/// constant numbers, cost nothing in the rows where they are 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Encoding {
    pub(super) encoder: Encoder,
    /// How many columns, from the first, are written out.
    pub(super) dense: usize,
}

impl Encoding {
    pub(super) fn learn(train: &View<'_>) -> Result<Self> {
        let (mut encoder, sparse) = Encoder::learn_sparse(train, true)?;
        let (dense, rows) = (encoder.number_count() - sparse.columns, train.rows());
        // Standardised, a rare value is huge, and a few steps would memorise its rows. This makes
        // it about 1, as a level is.
        let scanner = LazyCell::new(|| ColumnScanner::new(train));
        for number in &mut encoder.numbers[dense..] {
            let name = train.table().columns()[number.column].name();
            let shrink = scanner.stats(name, rows.table().numbers(number.column)?)?.1.sqrt();
            (number.factor, number.blank) = (number.factor * shrink, number.blank * shrink);
        }
        Ok(Self { encoder, dense })
    }

    pub(super) fn width(&self) -> usize {
        self.encoder.width()
    }

    pub(super) fn reader<'a>(&self, rows: &Rows<'a>) -> Result<Reader<'a>> {
        let mut reader = self.encoder.reader(rows)?;
        reader.sparse = reader.numbers.split_off(self.dense);
        Ok(reader)
    }

    pub(super) fn validate(&self, schema: &Schema) -> Result<()> {
        let fits = self.dense <= self.encoder.number_count();
        Error::check_model(fits, "it reads more columns of numbers than it encodes")?;
        self.encoder.validate(schema)
    }
}

/// Encoded rows, from which batches are drawn.
#[derive(Debug, Default)]
pub(super) struct Inputs {
    dense: usize,
    /// The dense columns, row after row.
    numbers: Vec<f32>,
    /// The sparse columns that are not 0, with their values, row after row.
    entries: Vec<(u32, f32)>,
    /// Where each row's entries start, and the last row's end. Empty if no column is sparse.
    starts: Vec<usize>,
}

impl Inputs {
    pub(super) fn read(reader: &Reader<'_>, ids: &[u32], tile: &mut Tile) -> Self {
        let dense = reader.numbers.len();
        let mut inputs = Self { dense, numbers: vec![0.0; ids.len() * dense], ..Self::default() };
        for (first, ids) in (0..).step_by(ROWS).zip(ids.chunks(ROWS)) {
            reader.read(ids, tile);
            for column in 0..dense {
                let rows = inputs.numbers[first * dense..].chunks_exact_mut(dense);
                let cells = rows.zip(tile.numbers.column(1 + column));
                cells.for_each(|(row, &cell)| row[column] = narrowed(cell));
            }
            for entries in tile.entries() {
                inputs.starts.push(inputs.entries.len());
                let nonzero = entries.iter().filter(|entry| entry.value != 0.0);
                inputs.entries.extend(
                    nonzero.map(|entry| ((entry.slot - 1 - dense) as u32, narrowed(entry.value))),
                );
            }
        }
        if !inputs.starts.is_empty() {
            inputs.starts.push(inputs.entries.len());
        }
        inputs
    }

    /// Makes a `batch` of the rows at these `positions`.
    pub(super) fn draw(&self, positions: &[u32], batch: &mut Batch) {
        batch.numbers.reshape(positions.len(), self.dense);
        batch.entries.clear();
        for (row, &at) in positions.iter().enumerate() {
            let at = at as usize;
            let numbers = &self.numbers[at * self.dense..][..self.dense];
            batch.numbers.row_mut(row).copy_from_slice(numbers);
            if let Some(&[start, end]) = self.starts.get(at..at + 2) {
                let entries = self.entries[start..end].iter();
                batch.entries.extend(entries.map(|&(column, value)| (row, column as usize, value)));
            }
        }
    }
}

/// Some rows that go through the network together.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub(super) numbers: Block,
    /// The row, the sparse column and the value of each cell that is not 0.
    pub(super) entries: Vec<(usize, usize, f32)>,
}
