//! A few hundred encoded rows, and their products.
//!
//! An encoded row has a *slot* for a constant, one for each number, and one for each level.

use xigua_linalg::{Panel, add_scaled};

/// A slot that is zero in most rows, and its value in one of the others.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) slot: usize,
    pub(crate) value: f64,
}

/// Encoded rows. Sums and weights for them are flat, with `width` slots for each output.
#[derive(Debug, Default)]
pub(crate) struct Tile {
    /// The first slots, which are written out: the constant and the dense numbers.
    pub(crate) numbers: Panel,
    /// The other slots, row after row and ascending: sparse numbers, then one for each category.
    pub(super) entries: Vec<Entry>,
    /// Where each row's entries start, and where the last row's end. Empty if no slot is sparse.
    pub(super) starts: Vec<usize>,
}

impl From<Panel> for Tile {
    fn from(numbers: Panel) -> Self {
        Self { numbers, ..Self::default() }
    }
}

impl Tile {
    pub(crate) fn rows(&self) -> usize {
        self.numbers.rows()
    }

    /// The words of memory that it holds.
    pub(crate) fn room(&self) -> usize {
        self.numbers.room() + 2 * self.entries.capacity() + self.starts.capacity()
    }

    /// Each row's entries; nothing at all if no slot is sparse.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &[Entry]> {
        self.starts.array_windows().map(|&[start, end]| &self.entries[start..end])
    }

    /// Gives `scores` a column for each output: the rows times that output's weights.
    pub(crate) fn score(&self, weights: &[f64], width: usize, scores: &mut Panel) {
        scores.set_combined(&self.numbers, weights, width, weights.len() / width);
        for (output, weights) in weights.chunks_exact(width).enumerate() {
            for (entries, score) in self.entries().zip(scores.column_mut(output)) {
                *score +=
                    entries.iter().map(|entry| entry.value * weights[entry.slot]).sum::<f64>();
            }
        }
    }

    /// Adds up the rows, each times its entry in an output's column of `factors`.
    pub(crate) fn add_rows(&self, factors: &Panel, sums: &mut [f64], width: usize) {
        self.numbers.add_dots(factors, sums, width);
        for (output, sums) in sums.chunks_exact_mut(width).enumerate() {
            for (entries, factor) in self.entries().zip(factors.column(output)) {
                entries.iter().for_each(|entry| sums[entry.slot] += factor * entry.value);
            }
        }
    }

    /// Adds the weighted squares of the sparse slots.
    pub(crate) fn add_sparse_squares(&self, weights: &[f64], sums: &mut [f64]) {
        for (entries, weight) in self.entries().zip(weights) {
            entries.iter().for_each(|entry| sums[entry.slot] += weight * entry.value * entry.value);
        }
    }

    /// Adds to a lower triangle the weighted products of each sparse slot with those up to it.
    /// For categories these are cross-tables, whose cost does not grow with the levels.
    pub(crate) fn add_sparse_products(&self, weights: &[f64], sums: &mut [f64], stride: usize) {
        let mut numbers =
            vec![0.0; if self.entries.is_empty() { 0 } else { self.numbers.columns() }];
        for (row, (entries, weight)) in self.entries().zip(weights).enumerate() {
            numbers.iter_mut().zip(self.numbers.row(row)).for_each(|(number, cell)| *number = cell);
            for (index, entry) in entries.iter().enumerate() {
                let (sums, factor) = (&mut sums[entry.slot * stride..], weight * entry.value);
                match numbers.len() {
                    ..16 => sums.iter_mut().zip(&numbers).for_each(|(sum, x)| *sum += factor * x),
                    count => add_scaled(&mut sums[..count], factor, &numbers),
                }
                entries[..=index].iter().for_each(|other| sums[other.slot] += factor * other.value);
            }
        }
    }

    /// Writes the rows out in full, to the first `width` columns of `panel`.
    pub(crate) fn expand(&self, width: usize, panel: &mut Panel) {
        for column in 0..self.numbers.columns() {
            panel.column_mut(column).copy_from_slice(self.numbers.column(column));
        }
        (self.numbers.columns()..width).for_each(|column| panel.column_mut(column).fill(0.0));
        for (row, entries) in self.entries().enumerate() {
            entries.iter().for_each(|entry| panel.column_mut(entry.slot)[row] += entry.value);
        }
    }
}
