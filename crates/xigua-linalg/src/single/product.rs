//! Products and distances of blocks, from one kernel that keeps a tile of sums in registers.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{Block, Line, load};
use crate::gather::prefetch_lines;
use crate::lanes::is_wide;

/// What happens to a product before it is stored.
#[derive(Clone, Copy, Debug)]
pub enum Finish<'a> {
    /// It is stored as it is.
    Nothing,
    /// This block's one row is added to each row.
    Add(&'a Block),
    /// As [`Add`](Self::Add), and then negative values become 0.
    AddAndRectify(&'a Block),
    /// It becomes 0 wherever this block, of its shape, is not positive.
    Gate(&'a Block),
}

impl Block {
    /// Becomes `left` times `right`.
    pub fn set_product(&mut self, left: &Self, right: &Self, finish: Finish<'_>) {
        assert_eq!(left.columns, right.rows);
        match finish {
            Finish::Add(bias) if right.columns == 1 => self.set_dots(left, right, bias.row(0)[0]),
            _ => self.set_sums::<6, false>(Left::plain(left), right, right, finish),
        }
    }

    /// Becomes the transpose of `left` times `right`.
    pub fn set_transposed_product(&mut self, left: &Self, right: &Self) {
        assert_eq!(left.rows, right.rows);
        if right.columns != 1 {
            return self.set_sums::<6, false>(
                Left::transposed(left),
                right,
                right,
                Finish::Nothing,
            );
        }
        // The other way round, the lanes run along `left` and none is idle.
        let mut row = Self::default();
        row.set_sums::<1, false>(Left::transposed(right), left, left, Finish::Nothing);
        self.set_transposed(&row);
    }

    /// Becomes one row: the sum of the rows of `other`.
    pub fn set_row_sum(&mut self, other: &Self) {
        let ones = Left { cells: &[1.0], rows: 1, down: 0, across: 0 };
        self.set_sums::<1, false>(ones, other, other, Finish::Nothing);
    }

    /// Becomes the squared distance of each row of `left` from each column of `right`.
    ///
    /// It squares differences, so equal points are exactly 0 apart and close ones lose no digits.
    /// Meanwhile it fetches `next`, a block like `right` that is to follow, into the cache.
    pub fn set_squared_distances(&mut self, left: &Self, right: &Self, next: &Self) {
        assert_eq!(left.columns, right.rows);
        self.set_sums::<4, true>(Left::plain(left), right, next, Finish::Nothing);
    }

    fn set_dots(&mut self, left: &Self, column: &Self, bias: f32) {
        let mut factors = Self::default();
        factors.set_transposed(column);
        self.reshape(left.rows, 1);
        dispatch!(Level::new(), simd => {
            for (row, dot) in self.all_mut().iter_mut().enumerate() {
                let mut sum = f32x16::splat(simd, 0.0);
                for (line, factor) in left.lines(row).iter().zip(factors.all()) {
                    sum = load(simd, line).mul_add(load(simd, factor), sum);
                }
                dot[0] = sum.reduce_sum() + bias;
            }
        });
    }

    /// Sums products, or else squared `GAPS`, for `ROWS` rows at a time. Only gaps fetch `next`.
    fn set_sums<const ROWS: usize, const GAPS: bool>(
        &mut self,
        left: Left<'_>,
        right: &Self,
        next: &Self,
        finish: Finish<'_>,
    ) {
        self.reshape(left.rows, right.columns);
        dispatch!(Level::new(), simd => {
            let mut first = 0;
            while first < right.width() {
                let band = Band::<ROWS, GAPS> { left, right, next: next.all(), finish, first };
                first += match right.width() - first {
                    _ if !is_wide(simd) => band.write::<_, 1>(simd, self),
                    1 => band.write::<_, 1>(simd, self),
                    2 => band.write::<_, 2>(simd, self),
                    3 | 5 | 6 => band.write::<_, 3>(simd, self),
                    _ => band.write::<_, 4>(simd, self),
                };
            }
        });
    }
}

/// A left operand. It is read one cell at a time, so any strides will do.
#[derive(Clone, Copy)]
struct Left<'a> {
    cells: &'a [f32],
    rows: usize,
    down: usize,
    across: usize,
}

impl<'a> Left<'a> {
    fn plain(block: &'a Block) -> Self {
        let cells = block.all().as_flattened();
        Self { cells, rows: block.rows, down: block.stride(), across: 1 }
    }

    fn transposed(block: &'a Block) -> Self {
        Self { rows: block.columns, down: 1, across: block.stride(), ..Self::plain(block) }
    }
}

/// The columns of a result from line `first` on.
struct Band<'a, const ROWS: usize, const GAPS: bool> {
    left: Left<'a>,
    right: &'a Block,
    next: &'a [Line],
    finish: Finish<'a>,
    first: usize,
}

impl<const ROWS: usize, const GAPS: bool> Band<'_, ROWS, GAPS> {
    /// Writes `LINES` lines of every row, and gives their number.
    #[inline(always)]
    fn write<S: Simd, const LINES: usize>(&self, simd: S, result: &mut Block) -> usize {
        let (width, lines) = (result.width(), result.all_mut());
        for top in (0..self.left.rows).step_by(ROWS) {
            let mut sums = [[f32x16::splat(simd, 0.0); LINES]; ROWS];
            if self.right.rows > 0 {
                self.add_tile(simd, top, &mut sums);
            }
            for (row, sums) in (top..self.left.rows).zip(sums) {
                let at = row * width + self.first;
                self.store(simd, at, sums, &mut lines[at..][..LINES]);
            }
        }
        LINES
    }

    #[inline(always)]
    fn add_tile<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        top: usize,
        sums: &mut [[f32x16<S>; LINES]; ROWS],
    ) {
        let (Left { cells, rows, down, across }, depth) = (self.left, self.right.rows);
        // With one length, the rows share a bounds check. Past the end, the last one repeats.
        let mut lefts = [cells; ROWS];
        for (row, left) in (top..).zip(&mut lefts) {
            *left = &cells[row.min(rows - 1) * down..][..(depth - 1) * across + 1];
        }
        let (rights, width) = (&self.right.all()[self.first..], self.right.width());
        // The first two tiles take turns to fetch, so that the memory works while both compute.
        let turns = usize::from(rows > ROWS);
        for step in 0..depth {
            if GAPS && step & turns == top / ROWS {
                let first = step * width + self.first;
                prefetch_lines(simd, self.next.get(first..first + LINES).unwrap_or_default());
            }
            let lines = &rights[step * width..step * width + LINES];
            for (sums, left) in sums.iter_mut().zip(lefts) {
                let cell = f32x16::splat(simd, left[step * across]);
                for (sum, line) in sums.iter_mut().zip(lines) {
                    let value = load(simd, line);
                    *sum = match GAPS {
                        true => (value - cell).mul_add(value - cell, *sum),
                        false => value.mul_add(cell, *sum),
                    };
                }
            }
        }
    }

    /// Finishes the `sums` that belong `at` a line of the result.
    #[inline(always)]
    fn store<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        at: usize,
        sums: [f32x16<S>; LINES],
        lines: &mut [Line],
    ) {
        let zero = f32x16::splat(simd, 0.0);
        let others = match self.finish {
            Finish::Nothing => &[[0.0; _]; LINES],
            Finish::Add(bias) | Finish::AddAndRectify(bias) => &bias.all()[self.first..][..LINES],
            Finish::Gate(gates) => &gates.all()[at..][..LINES],
        };
        for index in 0..LINES {
            let (sum, other) = (sums[index], load(simd, &others[index]));
            lines[index] = *match self.finish {
                Finish::Nothing => sum,
                Finish::Add(_) => sum + other,
                Finish::AddAndRectify(_) => (sum + other).max(zero),
                Finish::Gate(_) => other.simd_gt(zero).select(sum, zero),
            };
        }
    }
}
