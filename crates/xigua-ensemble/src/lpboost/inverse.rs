//! The inverse of a small, dense basis, kept up to date as the basis changes.

use xigua_linalg::{add_scaled, dot};

/// It has a row for each column of the basis, and a column for each equation.
pub(super) struct BasisInverse(Vec<Vec<f64>>);

impl BasisInverse {
    pub(super) fn from_rows(rows: Vec<Vec<f64>>) -> Self {
        Self(rows)
    }

    /// Gauss-Jordan elimination with partial pivoting; `None` if the basis is singular.
    pub(super) fn of_columns(columns: Vec<Vec<f64>>) -> Option<Self> {
        let size = columns.len();
        let unit = |row| (0..size).map(|column| f64::from(row == column)).collect();
        let mut inverse = Self((0..size).map(unit).collect());
        for (place, column) in columns.iter().enumerate() {
            let mut image = inverse.times(column);
            let largest = (place..size).max_by(|&a, &b| image[a].abs().total_cmp(&image[b].abs()));
            let largest = largest.filter(|&row| image[row].abs() > 1e-12)?;
            image.swap(place, largest);
            inverse.0.swap(place, largest);
            inverse.replace(place, &image);
        }
        Some(inverse)
    }

    pub(super) fn row(&self, place: usize) -> &[f64] {
        &self.0[place]
    }

    pub(super) fn times(&self, column: &[f64]) -> Vec<f64> {
        self.0.iter().map(|row| dot(row, column)).collect()
    }

    pub(super) fn premultiplied(&self, factors: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.0.len()];
        self.0.iter().zip(factors).for_each(|(row, &factor)| add_scaled(&mut sums, factor, row));
        sums
    }

    /// Puts another column at this `place` of the basis. `image` is the inverse times that column.
    pub(super) fn replace(&mut self, place: usize, image: &[f64]) {
        let pivot: Vec<f64> = self.0[place].iter().map(|value| value / image[place]).collect();
        self.0.iter_mut().zip(image).for_each(|(row, factor)| add_scaled(row, -factor, &pivot));
        self.0[place] = pivot;
    }

    /// Adds an equation with these `coefficients` in the basic columns, and a column for its slack.
    pub(super) fn grow(&mut self, coefficients: &[f64]) {
        let last = self.premultiplied(coefficients).iter().map(|sum| -sum).chain([1.0]).collect();
        self.0.iter_mut().for_each(|row| row.push(0.0));
        self.0.push(last);
    }

    /// Removes an `equation` whose slack is at this `place`. The last of each takes over its index.
    pub(super) fn swap_remove(&mut self, place: usize, equation: usize) {
        self.0.swap_remove(place);
        for row in &mut self.0 {
            row.swap_remove(equation);
        }
    }
}
