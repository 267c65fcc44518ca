//! Choosing among weights that give the training rows the same predictions.
//!
//! The choice is always the one with the smallest slopes, which a vanishing penalty would make.
//! It treats all columns, levels and classes alike, so their names and order do not matter.

use std::ops::Range;

use xigua_linalg::{Triangular, add_scaled, dot};

use crate::encoder::Encoder;

/// Removes the freedom that every model has: a category's levels can trade a constant with the
/// intercept, and all classes' scores can move together.
#[derive(Clone, Debug)]
pub(crate) struct SumToZeroConstraint {
    /// The slots of each output.
    pub(crate) width: usize,
    /// The slots of each category that can trade.
    pub(crate) groups: Vec<Range<usize>>,
}

impl SumToZeroConstraint {
    pub(crate) fn of(encoder: &Encoder) -> Self {
        let groups = if encoder.centred { encoder.groups() } else { Vec::new() };
        Self { width: 1 + encoder.width(), groups }
    }

    /// Makes the weights sum to zero over each category's levels, and over the classes.
    pub(crate) fn apply(&self, weights: &mut [f64]) {
        for weights in weights.chunks_exact_mut(self.width) {
            for group in &self.groups {
                let mean = weights[group.clone()].iter().sum::<f64>() / group.len() as f64;
                weights[group.clone()].iter_mut().for_each(|weight| *weight -= mean);
                weights[0] += mean;
            }
        }
        let outputs = weights.len() / self.width;
        if outputs > 1 {
            let mut sums = vec![0.0; self.width];
            weights.chunks_exact(self.width).for_each(|output| add_scaled(&mut sums, 1.0, output));
            let factor = -1.0 / outputs as f64;
            weights
                .chunks_exact_mut(self.width)
                .for_each(|output| add_scaled(output, factor, &sums));
        }
    }
}

/// The freedom that particular rows leave, through columns that depend on each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct NullSpace {
    /// Changes of one output's weights, whose slopes are orthonormal.
    basis: Vec<Vec<f64>>,
}

impl NullSpace {
    /// From the factor of a matrix that starts with the products of the `width` slots.
    pub(crate) fn of(factor: &Triangular, width: usize) -> Self {
        let mut space = Self::default();
        for (_, mut vector) in factor.null_vectors().take_while(|(slot, _)| *slot < width) {
            vector.truncate(width);
            space.remove_from(&mut vector);
            let length = dot(&vector[1..], &vector[1..]).sqrt();
            if length > 0.0 {
                space.basis.push(vector.iter().map(|value| value / length).collect());
            }
        }
        space
    }

    pub(crate) fn dimension(&self) -> usize {
        self.basis.len()
    }

    /// Gives each output its smallest slopes.
    pub(crate) fn remove_from(&self, weights: &mut [f64]) {
        for vector in &self.basis {
            for weights in weights.chunks_exact_mut(vector.len()) {
                add_scaled(weights, -dot(&weights[1..], &vector[1..]), vector);
            }
        }
    }
}
