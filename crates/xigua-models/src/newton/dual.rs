//! Fewer rows than columns.
//!
//! The best slopes are then a combination of the rows. Coordinates in the space that the rows
//! span keep all lengths, and so the penalty, but are no more than the rows. They are the Cholesky
//! factor of the rows' products with each other.

use xigua_core::{Result, View};
use xigua_linalg::{Panel, Triangular};

use super::design::DesignMatrix;
use super::factored::DEPENDENT;
use crate::encoder::{Encoder, Reader, Tile};
use crate::linear::{MOST_FACTORED, is_wide};

#[derive(Debug)]
pub(super) struct Dual {
    /// All the rows, with 0 for the constant.
    rows: Tile,
    width: usize,
    factor: Triangular,
    /// The rows that the earlier ones do not span. Each adds a coordinate.
    independent: Vec<usize>,
}

impl Dual {
    /// `None` unless the rows are few.
    pub(super) fn new(train: &View<'_>, encoder: &Encoder, l2: f64) -> Result<Option<Self>> {
        let (size, width) = (train.len(), 1 + encoder.width());
        // Without a penalty, the rank and the smallest slopes are worth more rows.
        let most = if l2 == 0.0 { MOST_FACTORED } else { MOST_FACTORED / 2 };
        if !is_wide(width, size) || size >= most {
            return Ok(None);
        }
        let rows = Reader { constant: 0.0, ..encoder.reader(&train.rows())? }.tile(train.ids());
        let mut products = vec![0.0; size * size];
        rows.numbers.matrix().transposed().add_gram(1.0, &mut products, size);
        for category in 0..encoder.categories.len() {
            let slots: &Vec<usize> =
                &rows.entries().map(|entries| entries[category].slot).collect();
            for (products, row_slot) in products.chunks_exact_mut(size).zip(slots) {
                products
                    .iter_mut()
                    .zip(slots)
                    .for_each(|(sum, slot)| *sum += f64::from(slot == row_slot));
            }
        }
        let factor = Triangular::cholesky(products, size, DEPENDENT);
        let independent = (0..size).filter(|&row| factor.row(row)[0] != 0.0).collect();
        Ok(Some(Self { rows, width, factor, independent }))
    }

    /// The rows in the new coordinates.
    pub(super) fn design(&self, intercept: bool) -> DesignMatrix<'static> {
        let (size, width) = (self.factor.size(), 1 + self.independent.len());
        let tile = |first: usize| {
            let mut panel = Panel::default();
            panel.reshape(Panel::ROWS.min(size - first), width);
            panel.column_mut(0).fill(f64::from(intercept));
            for (slot, &start) in (1..).zip(&self.independent) {
                for (cell, row) in panel.column_mut(slot).iter_mut().zip(first..) {
                    *cell = row.checked_sub(start).map_or(0.0, |at| self.factor.row(start)[at]);
                }
            }
            Tile::from(panel)
        };
        DesignMatrix::of_numbers(
            (0..size).step_by(Panel::ROWS).map(tile).collect(),
            width,
            intercept,
        )
    }

    /// The weights of the encoded columns, from those of the new coordinates.
    pub(super) fn restore(&self, reduced: &[f64]) -> Vec<f64> {
        let reduced = reduced.chunks_exact(1 + self.independent.len());
        let mut weights = vec![0.0; reduced.len() * self.width];
        let mut multipliers = Panel::default();
        multipliers.reshape(self.factor.size(), reduced.len());
        for (output, reduced) in reduced.enumerate() {
            let multipliers = multipliers.column_mut(output);
            multipliers.fill(0.0);
            self.independent
                .iter()
                .zip(&reduced[1..])
                .for_each(|(&row, &weight)| multipliers[row] = weight);
            self.factor.solve_upper(multipliers);
            weights[output * self.width] = reduced[0];
        }
        self.rows.add_rows(&multipliers, &mut weights, self.width);
        weights
    }
}
