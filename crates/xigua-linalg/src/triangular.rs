//! The factor that Cholesky's method and QR both end in.

use fearless_simd::{Level, dispatch};

use crate::Matrix;
use crate::vector::{add_scaled_with, dot_with};

/// Rows that are factored one by one before a matrix product updates all the others.
const BLOCK: usize = 64;

/// An upper triangular R for which R'R is a given symmetric matrix, such as the Gram matrix X'X.
///
/// It reveals rank: a column of X that the earlier ones explain is *dependent*, and its row of R
/// is zero. Solutions are zero there. Columns keep their order, so put first those to be kept.
///
/// ```
/// // The Gram matrix of a column and its double.
/// let factor = xigua_linalg::Triangular::cholesky(vec![1.0, 2.0, 2.0, 4.0], 2, 1e-12);
/// assert_eq!(factor.rank(), 1);
/// assert_eq!(factor.null_vectors().collect::<Vec<_>>(), [(1, vec![-2.0, 1.0])]);
/// ```
#[derive(Clone, Debug)]
pub struct Triangular {
    /// Row after row. What lies below the diagonal is never read.
    pub(crate) cells: Vec<f64>,
    pub(crate) size: usize,
}

impl Triangular {
    /// Factors a positive semi-definite matrix with `size` rows, from its upper triangle.
    ///
    /// A column is dependent if at most `tolerance` of its diagonal entry is left to it.
    pub fn cholesky(mut cells: Vec<f64>, size: usize, tolerance: f64) -> Self {
        assert_eq!(cells.len(), size * size);
        let floors: Vec<f64> =
            cells.iter().step_by(size + 1).map(|diagonal| diagonal * tolerance).collect();
        for first in (0..size).step_by(BLOCK) {
            let end = size.min(first + BLOCK);
            let (block, rest) = cells[first * size..].split_at_mut((end - first) * size);
            factor_block(block, size, first, &floors);
            if end < size {
                let done = Matrix::strided(&block[end..], end - first, size - end, size);
                done.add_gram(-1.0, &mut rest[end..], size);
            }
        }
        Self { cells, size }
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The number of columns that are not dependent.
    pub fn rank(&self) -> usize {
        (0..self.size).filter(|&row| self.row(row)[0] != 0.0).count()
    }

    /// A row of R, from the diagonal on.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][row..self.size]
    }

    /// Replaces b by an x for which R'R x = b.
    pub fn solve(&self, values: &mut [f64]) {
        self.solve_transposed(values);
        self.solve_upper(values);
    }

    /// Replaces b by an x for which R'x = b.
    fn solve_transposed(&self, values: &mut [f64]) {
        dispatch!(Level::new(), simd => for index in 0..self.size {
            let row = self.row(index);
            let value = if row[0] == 0.0 { 0.0 } else { values[index] / row[0] };
            values[index] = value;
            add_scaled_with(simd, &mut values[index + 1..], -value, &row[1..]);
        });
    }

    /// Replaces b by an x for which Rx = b. Zeros at the end of b may be left off.
    pub fn solve_upper(&self, values: &mut [f64]) {
        dispatch!(Level::new(), simd => for index in (0..values.len()).rev() {
            let row = &self.row(index)[..values.len() - index];
            let rest = values[index] - dot_with(simd, &row[1..], &values[index + 1..]);
            values[index] = if row[0] == 0.0 { 0.0 } else { rest / row[0] };
        });
    }

    /// Each dependent column, with the v that is 1 there and for which Rv = 0.
    pub fn null_vectors(&self) -> impl Iterator<Item = (usize, Vec<f64>)> {
        (0..self.size).filter(|&column| self.row(column)[0] == 0.0).map(|column| {
            let mut vector: Vec<f64> =
                (0..column).map(|row| -self.row(row)[column - row]).collect();
            self.solve_upper(&mut vector);
            vector.push(1.0);
            vector.resize(self.size, 0.0);
            (column, vector)
        })
    }

    /// The columns of R's inverse. Their outer products add up to an inverse of R'R.
    pub fn inverse_columns(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.size).map(|column| {
            let mut vector = vec![0.0; self.size];
            vector[column] = 1.0;
            self.solve_upper(&mut vector[..=column]);
            vector
        })
    }
}

/// Factors whole rows, from row `first` on, which all earlier blocks have already updated.
fn factor_block(block: &mut [f64], size: usize, first: usize, floors: &[f64]) {
    dispatch!(Level::new(), simd => for index in first..first + block.len() / size {
        let (done, rest) = block.split_at_mut((index - first) * size);
        let row = &mut rest[index..size];
        for earlier in done.chunks_exact(size) {
            add_scaled_with(simd, row, -earlier[index], &earlier[index..]);
        }
        if row[0] > floors[index].max(0.0) {
            let scale = row[0].sqrt().recip();
            row.iter_mut().for_each(|cell| *cell *= scale);
        } else {
            row.fill(0.0);
        }
    });
}
