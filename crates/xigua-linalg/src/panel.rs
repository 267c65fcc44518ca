//! A few hundred rows of a table, and the products that learners need of them.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::lanes::{LANES, Lanes, is_wide, load};

/// Columns that stay in the second-level cache while all the others pass by.
const BAND: usize = 144;

/// A matrix that is small enough for the cache, stored by columns that are aligned and padded
/// with zeros for whole vectors.
///
/// General matrix products spend most of their time repacking such thin shapes; these read them
/// in place. Each entry of a result is summed in one order, whatever its neighbours, so adding a
/// column or a row never changes a bit of the entries that do not involve it.
///
/// Results go to flat matrices, row after row, whose rows start `stride` apart.
#[derive(Debug, Default)]
pub struct Panel {
    buffer: Vec<f64>,
    /// Where in the buffer the first cache line starts.
    start: usize,
    rows: usize,
    columns: usize,
}

impl Panel {
    /// A good number of rows: enough to outweigh each call's overhead, and an odd number of cache
    /// lines, so that columns do not evict each other.
    pub const ROWS: usize = 31 * LANES;

    /// The length of a column of `rows` rows with its padding.
    pub fn padded(rows: usize) -> usize {
        rows.next_multiple_of(LANES)
    }

    /// A copy of these columns, which have one length.
    pub fn from_columns(columns: &[&[f64]]) -> Self {
        let mut panel = Self::default();
        panel.reshape(columns.first().map_or(0, |column| column.len()), columns.len());
        for (index, column) in columns.iter().enumerate() {
            panel.column_mut(index).copy_from_slice(column);
        }
        panel
    }

    /// Changes the shape, keeping the memory. The cells are arbitrary until they are written.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        let needed = Self::padded(rows) * columns + LANES;
        if self.buffer.len() < needed {
            self.buffer = vec![0.0; needed];
            self.start = self.buffer.as_ptr().align_offset(size_of::<Lanes>()).min(LANES);
        }
        (self.rows, self.columns) = (rows, columns);
        if !rows.is_multiple_of(LANES) {
            (0..columns).for_each(|column| self.lanes_mut(column)[rows / LANES] = [0.0; LANES]);
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The cells that it has memory for.
    pub fn room(&self) -> usize {
        self.buffer.len()
    }

    /// One column's cells.
    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.lanes(column).as_flattened()[..self.rows]
    }

    /// One column's cells, to write.
    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        let rows = self.rows;
        &mut self.lanes_mut(column).as_flattened_mut()[..rows]
    }

    /// One row's cells.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        let cells = self.buffer[self.start + row..].iter().step_by(Self::padded(self.rows));
        cells.take(self.columns).copied()
    }

    /// All the cells, for a general product.
    pub fn matrix(&self) -> crate::Matrix<'_> {
        let stride = Self::padded(self.rows);
        crate::Matrix::strided(&self.buffer[self.start..], self.columns, self.rows, stride)
            .transposed()
    }

    #[inline(always)]
    pub(crate) fn lanes(&self, column: usize) -> &[Lanes] {
        let count = self.rows.div_ceil(LANES);
        &self.buffer[self.start + column * count * LANES..].as_chunks().0[..count]
    }

    #[inline(always)]
    pub(crate) fn lanes_mut(&mut self, column: usize) -> &mut [Lanes] {
        let count = self.rows.div_ceil(LANES);
        &mut self.buffer[self.start + column * count * LANES..].as_chunks_mut().0[..count]
    }

    /// A [`block`] of columns. A loop, as `array::map` would not be inlined.
    #[inline(always)]
    fn columns_from<const N: usize>(&self, first: usize) -> [&[Lanes]; N] {
        let mut columns = [self.lanes(first); N];
        for (column, index) in columns.iter_mut().zip(block::<N>(first, self.columns)) {
            *column = self.lanes(index);
        }
        columns
    }

    /// Becomes the first `columns` of `other`, with each row times the root of its weight, so that
    /// products of two columns are weighted.
    pub fn set_weighted(&mut self, other: &Self, columns: usize, weights: &[f64]) {
        // The roots wait in a further column.
        self.reshape(other.rows, columns + 1);
        self.column_mut(columns).copy_from_slice(weights);
        self.columns = columns;
        let count = self.rows.div_ceil(LANES);
        let (cells, roots) =
            self.buffer[self.start..].as_chunks_mut().0.split_at_mut(columns * count);
        dispatch!(Level::new(), simd => {
            for root in &mut roots[..count] {
                *root = *load(simd, root).sqrt();
            }
            for (column, scaled) in cells.chunks_exact_mut(count.max(1)).enumerate() {
                let cells = scaled.iter_mut().zip(other.lanes(column));
                for ((scaled, cell), root) in cells.zip(&*roots) {
                    *scaled = *(load(simd, cell) * load(simd, root));
                }
            }
        });
    }

    /// Becomes `other` times the transpose of `weights`, which has `outputs` rows: column k is the
    /// sum of `other`'s columns, each times its entry in row k.
    pub fn set_combined(&mut self, other: &Self, weights: &[f64], stride: usize, outputs: usize) {
        self.reshape(other.rows, outputs);
        dispatch!(Level::new(), simd => match (is_wide(simd), outputs) {
            (true, 1) => combine::<_, 8, 1>(simd, other, weights, stride, self),
            (true, _) => combine::<_, 4, 4>(simd, other, weights, stride, self),
            (false, 1) => combine::<_, 4, 1>(simd, other, weights, stride, self),
            (false, _) => combine::<_, 2, 3>(simd, other, weights, stride, self),
        });
    }

    /// Adds the dot product of `other`'s column k and this panel's column j to entry (k, j).
    pub fn add_dots(&self, other: &Self, sums: &mut [f64], stride: usize) {
        assert_eq!(self.rows, other.rows);
        dispatch!(Level::new(), simd => match (is_wide(simd), other.columns) {
            (true, 1) => dots::<_, 1, 6, false>(simd, other, self, sums, stride),
            (true, _) => dots::<_, 4, 4, false>(simd, other, self, sums, stride),
            (false, 1) => dots::<_, 1, 4, false>(simd, other, self, sums, stride),
            (false, _) => dots::<_, 3, 2, false>(simd, other, self, sums, stride),
        });
    }

    /// Adds the dot product of columns i and j to entry (i, j), for j up to i.
    pub fn add_gram(&self, sums: &mut [f64], stride: usize) {
        dispatch!(Level::new(), simd => match is_wide(simd) {
            true => dots::<_, 4, 4, true>(simd, self, self, sums, stride),
            false => dots::<_, 3, 2, true>(simd, self, self, sums, stride),
        });
    }
}

/// `N` indices from `first`. Past the end they repeat the last, which spares a kernel for edges.
#[inline(always)]
fn block<const N: usize>(first: usize, end: usize) -> [usize; N] {
    from_fn(|offset| (first + offset).min(end - 1))
}

#[inline(always)]
fn combine<S: Simd, const ROWS: usize, const OUTPUTS: usize>(
    simd: S,
    panel: &Panel,
    weights: &[f64],
    stride: usize,
    combined: &mut Panel,
) {
    let count = panel.rows.div_ceil(LANES);
    let cells: &[Lanes] = panel.buffer[panel.start..].as_chunks().0;
    for first_output in (0..combined.columns).step_by(OUTPUTS) {
        let outputs = block::<OUTPUTS>(first_output, combined.columns);
        let mut coefficients = [&weights[..0]; OUTPUTS];
        for output in 0..OUTPUTS {
            coefficients[output] = &weights[outputs[output] * stride..][..panel.columns];
        }
        for first_row in (0..count).step_by(ROWS) {
            let rows = block::<ROWS>(first_row, count);
            let mut sums = [[f64x8::splat(simd, 0.0); ROWS]; OUTPUTS];
            for (index, column) in (0..panel.columns).zip(cells.chunks_exact(count)) {
                for row in 0..ROWS {
                    let cell = load(simd, &column[rows[row]]);
                    for output in 0..OUTPUTS {
                        sums[output][row] =
                            cell.mul_add(coefficients[output][index], sums[output][row]);
                    }
                }
            }
            for output in 0..OUTPUTS {
                for row in 0..ROWS {
                    combined.lanes_mut(outputs[output])[rows[row]] = *sums[output][row];
                }
            }
        }
    }
}

#[inline(always)]
fn dots<S: Simd, const LEFT: usize, const RIGHT: usize, const LOWER: bool>(
    simd: S,
    left: &Panel,
    right: &Panel,
    sums: &mut [f64],
    stride: usize,
) {
    let count = left.rows.div_ceil(LANES);
    for band in (0..right.columns).step_by(BAND) {
        let band_end = right.columns.min(band + BAND);
        for first_left in (if LOWER { band } else { 0 }..left.columns).step_by(LEFT) {
            let lefts = left.columns_from::<LEFT>(first_left);
            let end = if LOWER { band_end.min(first_left + LEFT) } else { band_end };
            for first_right in (band..end).step_by(RIGHT) {
                let products =
                    block_dots(simd, lefts, right.columns_from::<RIGHT>(first_right), count);
                for (i, products) in (first_left..left.columns).zip(products) {
                    let end = if LOWER { end.min(i + 1).max(first_right) } else { end };
                    let sums = &mut sums[i * stride..][first_right..end];
                    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
                }
            }
        }
    }
}

#[inline(always)]
fn block_dots<S: Simd, const LEFT: usize, const RIGHT: usize>(
    simd: S,
    lefts: [&[Lanes]; LEFT],
    rights: [&[Lanes]; RIGHT],
    count: usize,
) -> [[f64; RIGHT]; LEFT] {
    let mut sums = [[f64x8::splat(simd, 0.0); RIGHT]; LEFT];
    for at in 0..count {
        for j in 0..RIGHT {
            let right = load(simd, &rights[j][at]);
            for i in 0..LEFT {
                sums[i][j] = load(simd, &lefts[i][at]).mul_add(right, sums[i][j]);
            }
        }
    }
    let mut totals = [[0.0; RIGHT]; LEFT];
    for (sums, totals) in
        sums.as_flattened().chunks(LANES).zip(totals.as_flattened_mut().chunks_mut(LANES))
    {
        totals.copy_from_slice(&totals_of(sums)[..sums.len()]);
    }
    totals
}

/// The total of each of up to eight vectors, in half the steps that they would take one by one.
#[inline(always)]
fn totals_of<S: Simd>(vectors: &[f64x8<S>]) -> Lanes {
    let mut sums = [vectors[0]; LANES];
    sums[..vectors.len()].copy_from_slice(vectors);
    for pairs in [4, 2, 1] {
        for pair in 0..pairs {
            let (even, odd) = sums[2 * pair].deinterleave(sums[2 * pair + 1]);
            sums[pair] = even + odd;
        }
    }
    *sums[0]
}
