//! How much of the Hessian is found, what that costs, and adding it up.

use xigua_linalg::{Panel, add_scaled, dot};

use super::Scored;
use super::design::DesignMatrix;
use crate::encoder::Tile;
use crate::linear::MOST_FACTORED;

/// Which entries of the Hessian are found: square blocks, and then the rest of the diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HessianShape {
    pub(super) width: usize,
    pub(super) outputs: usize,
    /// The slots of each output, from the first, that are in a block.
    pub(super) factored: usize,
    /// Whether one block holds everything. Otherwise each output has its own.
    pub(super) whole: bool,
    /// Roughly what finding and factoring it costs, in passes for the gradient.
    pub(super) cost: f64,
}

/// The sums for a [`HessianShape`].
#[derive(Debug)]
pub(super) struct Hessian {
    pub(super) shape: HessianShape,
    /// Lower triangles.
    pub(super) blocks: Vec<Vec<f64>>,
    /// A place for every weight, whether it is in a block or not.
    pub(super) diagonal: Vec<f64>,
}

impl HessianShape {
    /// The shapes that there is room for, from the diagonal to the fullest.
    pub(super) fn ladder(design: &DesignMatrix<'_>, outputs: usize) -> Vec<Self> {
        let width = design.width();
        let rungs = [(1, false), (design.dense, false), (width, outputs == 1), (width, true)];
        let shape =
            |(factored, whole)| Self { width, outputs, factored, whole, cost: 0.0 }.priced(design);
        let has_room = |shape: &Self| {
            shape.cells() <= MOST_FACTORED.pow(2) || shape.factored == 1 && !shape.whole
        };
        rungs.into_iter().map(shape).filter(has_room).collect()
    }

    /// Counts in the time of one product of a matrix kernel, as measured.
    fn priced(self, design: &DesignMatrix<'_>) -> Self {
        let (dense, entries) = (design.dense as f64, design.entries);
        let (outputs, (blocks, size)) = (self.outputs as f64, self.blocks());
        let pass = outputs * (10.0 * dense + 64.0 * entries + 100.0) + design.reading();
        let mut block = (dense + 4.0) * (0.5 * dense.min(self.factored as f64) + 12.0);
        if self.factored == self.width {
            block += entries * (8.0 * dense + 24.0 * entries + 100.0);
        }
        let pairs = if self.whole { outputs * (outputs + 1.0) / 2.0 } else { outputs };
        let factoring = (blocks * size * size) as f64 * (0.3 * size as f64 + 150.0);
        Self { cost: (pairs * block + factoring / design.rows as f64) / pass, ..self }
    }

    /// The number of blocks, and the rows of each.
    pub(super) fn blocks(self) -> (usize, usize) {
        if self.whole { (1, self.outputs * self.width) } else { (self.outputs, self.factored) }
    }

    /// The cells of all the blocks.
    pub(super) fn cells(self) -> usize {
        let (blocks, size) = self.blocks();
        blocks.saturating_mul(size).saturating_mul(size)
    }
}

impl Hessian {
    pub(super) fn new(shape: HessianShape) -> Self {
        let (blocks, size) = shape.blocks();
        let blocks = (0..blocks).map(|_| vec![0.0; size * size]).collect();
        Self { shape, blocks, diagonal: vec![0.0; shape.outputs * shape.width] }
    }

    pub(super) fn add(&mut self, other: &Self) {
        let blocks = self.blocks.iter_mut().zip(&other.blocks);
        blocks.for_each(|(block, other)| add_scaled(block, 1.0, other));
        add_scaled(&mut self.diagonal, 1.0, &other.diagonal);
    }

    pub(super) fn add_tile(&mut self, tile: &Tile, rows: &Scored, scaled: &mut Panel) {
        let HessianShape { width, outputs, factored, whole, .. } = self.shape;
        let (size, dense) = (self.shape.blocks().1, tile.numbers.columns());
        let add_block = |weights: &[f64], scaled: &mut Panel, sums: &mut [f64]| {
            scaled.set_weighted(&tile.numbers, dense.min(factored), weights);
            scaled.add_gram(sums, size);
            if factored == width {
                tile.add_sparse_products(weights, sums, size);
            }
        };
        for (output, diagonal) in self.diagonal.chunks_exact_mut(width).enumerate() {
            let weights = rows.curvatures.column(output);
            let (block, corner) =
                if whole { (0, output * width * (size + 1)) } else { (output, 0) };
            add_block(weights, scaled, &mut self.blocks[block][corner..]);
            if factored < width {
                tile.add_sparse_squares(weights, diagonal);
            }
            if factored < dense {
                scaled.set_weighted(&tile.numbers, dense, weights);
                for (slot, sum) in diagonal[..dense].iter_mut().enumerate() {
                    *sum += dot(scaled.column(slot), scaled.column(slot));
                }
            }
        }
        // Two classes' scores interact by minus the weight times both probabilities. The sign, and
        // the upper halves of these blocks, are left until all is added.
        for class in (1..outputs).filter(|_| whole) {
            for other in 0..class {
                let chances = rows.scores.column(class).iter().zip(rows.scores.column(other));
                let mut weights = [0.0; Panel::ROWS];
                for ((product, (p, q)), weight) in
                    weights.iter_mut().zip(chances).zip(&rows.weights)
                {
                    *product = p * q * weight;
                }
                let sums = &mut self.blocks[0][(class * size + other) * width..];
                add_block(&weights[..tile.rows()], scaled, sums);
            }
        }
    }
}
