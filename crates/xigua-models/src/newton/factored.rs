//! Dividing by as much of the Hessian as was found.

use xigua_linalg::{Triangular, mirror};

use super::shape::{Hessian, HessianShape};

/// A column depends on others if they explain all but this fraction of its sum of squares.
pub(super) const DEPENDENT: f64 = 1e-12;

/// A factored [`Hessian`].
#[derive(Debug)]
pub(super) struct FactoredHessian {
    pub(super) shape: HessianShape,
    blocks: Vec<Triangular>,
    diagonal: Vec<f64>,
}

impl FactoredHessian {
    /// Adds the penalty, and factors.
    pub(super) fn new(hessian: Hessian, l2: f64, intercept: bool) -> Self {
        let Hessian { shape, blocks, mut diagonal } = hessian;
        let size = shape.blocks().1;
        diagonal.iter_mut().for_each(|entry| *entry += l2);
        let factor = |mut block: Vec<f64>| {
            for index in (0..size).filter(|index| index % shape.width != 0) {
                block[index * (size + 1)] += l2;
            }
            if !intercept {
                // Slot 0 is all zeros, and any diagonal holds its weight at 0.
                block[0] = 1.0;
            }
            if size > shape.width {
                couple(&mut block, shape, l2);
            }
            mirror(&mut block, size);
            Triangular::cholesky(block, size, DEPENDENT)
        };
        Self { shape, blocks: blocks.into_iter().map(factor).collect(), diagonal }
    }

    pub(super) fn solve(&self, vector: &mut [f64]) {
        let length = vector.len() / self.blocks.len();
        let parts = vector.chunks_exact_mut(length).zip(self.diagonal.chunks_exact(length));
        for (block, (part, diagonal)) in self.blocks.iter().zip(parts) {
            block.solve(&mut part[..block.size()]);
            for (value, &diagonal) in part.iter_mut().zip(diagonal).skip(block.size()) {
                *value = if diagonal > 0.0 { *value / diagonal } else { 0.0 };
            }
        }
    }

    /// The factor that starts with all the first output's slots, if there is one.
    pub(super) fn first(&self) -> Option<&Triangular> {
        self.blocks.first().filter(|_| self.shape.factored == self.shape.width)
    }

    pub(super) fn rank(&self) -> usize {
        self.blocks.iter().map(Triangular::rank).sum()
    }

    pub(super) fn into_first(mut self) -> Triangular {
        self.blocks.swap_remove(0)
    }
}

/// Completes the lower triangle of a softmax's whole Hessian.
fn couple(block: &mut [f64], HessianShape { width, outputs, .. }: HessianShape, l2: f64) {
    let size = outputs * width;
    for row in width..size {
        let (corner, slot) = (row - row % width, row % width);
        for other in (0..corner).step_by(width) {
            for earlier in 0..=slot {
                let entry = -block[row * size + other + earlier];
                block[row * size + other + earlier] = entry;
                block[(corner + earlier) * size + other + slot] = entry;
            }
        }
    }
    // All classes can move together at no cost, unless a penalty holds them. Holding the last
    // class instead changes a step only by such a move.
    let held = if l2 == 0.0 { width } else { 1 };
    (size - width..).take(held).for_each(|index| block[index * (size + 1)] *= 2.0);
}
