//! Kernels in single precision, for learners whose answers carry more noise than its rounding.

mod adam;
mod columns;
mod product;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

pub use self::adam::Adam;
pub use self::product::Finish;

const LANES: usize = 16;

/// A cache line of values.
type Line = [f32; LANES];

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> f32x16<S> {
    f32x16::load_array_ref(simd, line)
}

/// A matrix of `f32`, stored by rows that are aligned and padded with zeros for whole vectors.
///
/// Its products read their operands in place, and sum each entry in one order, so that no row of a
/// result depends on the other rows. A result takes its shape from the operands.
///
/// ```
/// use xigua_linalg::{Block, Finish};
///
/// let (a, mut square) = (Block::new(&[1.0, 2.0, 3.0, 4.0], 2, 2), Block::default());
/// square.set_product(&a, &a, Finish::Nothing);
/// assert_eq!(square.to_vec(), [7.0, 10.0, 15.0, 22.0]);
/// ```
#[derive(Debug, Default)]
pub struct Block {
    buffer: Vec<f32>,
    /// Where in the buffer the first cache line starts.
    start: usize,
    rows: usize,
    columns: usize,
}

impl Block {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let buffer = vec![0.0; rows * columns.next_multiple_of(LANES) + LANES];
        let start = buffer.as_ptr().align_offset(size_of::<Line>()).min(LANES);
        Self { buffer, start, rows, columns }
    }

    /// The matrix whose `values` are given row after row.
    pub fn new(values: &[f32], rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        let mut block = Self::zeros(rows, columns);
        for row in 0..rows {
            block.row_mut(row).copy_from_slice(&values[row * columns..][..columns]);
        }
        block
    }

    /// The values, row after row.
    pub fn to_vec(&self) -> Vec<f32> {
        (0..self.rows).flat_map(|row| self.row(row)).copied().collect()
    }

    /// Changes the shape, keeping the memory if it can. The cells are arbitrary until written.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        if columns != self.columns || rows * self.stride() + LANES > self.buffer.len() {
            *self = Self::zeros(rows, columns);
        }
        self.rows = rows;
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row's cells.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.lines(row).as_flattened()[..self.columns]
    }

    /// One row's cells, to write.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let columns = self.columns;
        &mut self.lines_mut(row).as_flattened_mut()[..columns]
    }

    /// One column's cells.
    #[inline]
    pub fn column(&self, column: usize) -> impl Iterator<Item = f32> {
        self.all().as_flattened().chunks_exact(self.stride()).map(move |row| row[column])
    }

    /// One column's cells, to write.
    #[inline]
    pub fn column_mut(&mut self, column: usize) -> impl Iterator<Item = &mut f32> {
        let stride = self.stride();
        self.all_mut().as_flattened_mut().chunks_exact_mut(stride).map(move |row| &mut row[column])
    }

    /// Becomes a copy of `other`.
    pub fn set_copy(&mut self, other: &Self) {
        self.reshape(other.rows, other.columns);
        self.all_mut().copy_from_slice(other.all());
    }

    /// Becomes `other` with rows and columns exchanged.
    pub fn set_transposed(&mut self, other: &Self) {
        self.reshape(other.columns, other.rows);
        for row in 0..self.rows {
            self.row_mut(row).iter_mut().zip(other.column(row)).for_each(|(to, cell)| *to = cell);
        }
    }

    /// Replaces each negative value by 0.
    pub fn rectify(&mut self) {
        dispatch!(Level::new(), simd => {
            for line in self.all_mut() {
                *line = *load(simd, line).max(0.0);
            }
        });
    }

    /// For each of the `terms` `(to, from, factor)`, adds `factor` times row `from` of `source` to
    /// row `to`. That is the product of a sparse matrix and `source`.
    pub fn add_rows(&mut self, source: &Self, terms: impl Iterator<Item = (usize, usize, f32)>) {
        assert_eq!(self.columns, source.columns);
        dispatch!(Level::new(), simd => {
            for (to, from, factor) in terms {
                for (sum, line) in self.lines_mut(to).iter_mut().zip(source.lines(from)) {
                    *sum = *load(simd, line).mul_add(factor, load(simd, sum));
                }
            }
        });
    }

    /// The lines of a row.
    #[inline(always)]
    fn width(&self) -> usize {
        self.columns.div_ceil(LANES)
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.width() * LANES
    }

    #[inline(always)]
    fn all(&self) -> &[Line] {
        &self.buffer[self.start..].as_chunks().0[..self.rows * self.width()]
    }

    #[inline(always)]
    fn all_mut(&mut self) -> &mut [Line] {
        let count = self.rows * self.width();
        &mut self.buffer[self.start..].as_chunks_mut().0[..count]
    }

    #[inline(always)]
    fn lines(&self, row: usize) -> &[Line] {
        &self.all()[row * self.width()..][..self.width()]
    }

    #[inline(always)]
    fn lines_mut(&mut self, row: usize) -> &mut [Line] {
        let width = self.width();
        &mut self.all_mut()[row * width..][..width]
    }
}
