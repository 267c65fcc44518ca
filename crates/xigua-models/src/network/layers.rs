//! The weights, and the passes forward and backward through them.

use xigua_core::Seed;
use xigua_linalg::{Block, Finish};

use super::inputs::{Batch, Encoding};

/// A row of weights for each input, and one of biases. Each unit has a column.
#[derive(Debug)]
pub(super) struct Layer {
    pub(super) weights: Block,
    pub(super) biases: Block,
}

/// A network's weights, or the gradients of a loss by them.
#[derive(Debug)]
pub(super) struct Network {
    /// The first layer's weights for the sparse columns.
    pub(super) sparse: Block,
    /// The hidden layers, and then the output layer.
    pub(super) layers: Vec<Layer>,
}

/// A batch on its way through a network.
#[derive(Debug, Default)]
pub(super) struct Pass {
    pub(super) batch: Batch,
    /// What each layer gave.
    values: Vec<Block>,
    /// The gradients of the loss by the scores.
    pub(super) errors: Block,
    /// Its gradients by the sums of each hidden layer.
    hidden_errors: Vec<Block>,
    transposed: Vec<Block>,
}

impl Network {
    /// Weights that are uniform within the bounds of Glorot and Bengio (2010), under these `biases`
    /// of the outputs.
    pub(super) fn random(encoding: &Encoding, units: &[usize], biases: &[f32], seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut draw = |rows: usize, inputs: usize, units: usize| {
            let bound = (6.0 / (inputs + units) as f64).sqrt();
            let weights = (0..rows * units).map(|_| (bound * (2.0 * rng.unit() - 1.0)) as f32);
            Block::new(&weights.collect::<Vec<_>>(), rows, units)
        };
        let (mut rows, mut inputs) = (encoding.dense, encoding.width());
        let mut network =
            Self { sparse: draw(inputs - rows, inputs, units[0]), layers: Vec::new() };
        for &units in units {
            let (weights, biases) = (draw(rows, inputs, units), draw(1, inputs, units));
            network.layers.push(Layer { weights, biases });
            (rows, inputs) = (units, units);
        }
        network.layers[units.len() - 1].biases = Block::new(biases, 1, biases.len());
        network
    }

    /// A network of this shape, with every weight 0.
    pub(super) fn zeros(&self) -> Self {
        let zeros = |block: &Block| Block::zeros(block.rows(), block.columns());
        let layer =
            |layer: &Layer| Layer { weights: zeros(&layer.weights), biases: zeros(&layer.biases) };
        Self { sparse: zeros(&self.sparse), layers: self.layers.iter().map(layer).collect() }
    }

    /// A network of this shape that gives every row the biases of these outputs.
    pub(super) fn constant(&self) -> Self {
        let (mut constant, last) = (self.zeros(), self.layers.len() - 1);
        constant.layers[last].biases.set_copy(&self.layers[last].biases);
        constant
    }

    pub(super) fn set_copy(&mut self, other: &Self) {
        self.sparse.set_copy(&other.sparse);
        for (layer, other) in self.layers.iter_mut().zip(&other.layers) {
            layer.weights.set_copy(&other.weights);
            layer.biases.set_copy(&other.biases);
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        let blocks = self.layers.iter().flat_map(|layer| [&layer.weights, &layer.biases]);
        blocks.chain([&self.sparse]).all(|block| {
            let finite =
                |row| block.row(row).iter().fold(true, |all, weight| all & weight.is_finite());
            (0..block.rows()).all(finite)
        })
    }

    /// The scores of the batch in `pass`.
    pub(super) fn forward<'a>(&self, pass: &'a mut Pass) -> &'a Block {
        let Pass { batch, values, .. } = pass;
        values.resize_with(self.layers.len(), Block::default);
        let mut inputs = &batch.numbers;
        for (index, (layer, values)) in self.layers.iter().zip(values).enumerate() {
            let is_hidden = index + 1 < self.layers.len();
            let has_entries = index == 0 && self.sparse.rows() > 0;
            let finish =
                if is_hidden && !has_entries { Finish::AddAndRectify } else { Finish::Add };
            values.set_product(inputs, &layer.weights, finish(&layer.biases));
            if has_entries {
                values.add_rows(&self.sparse, batch.entries.iter().copied());
                if is_hidden {
                    values.rectify();
                }
            }
            inputs = values;
        }
        inputs
    }

    /// Takes the errors of a [forward](Self::forward) `pass` back, and writes the `gradients` by
    /// each weight. Those of the sparse columns are added to, and only where the batch has entries.
    pub(super) fn backward(&self, pass: &mut Pass, gradients: &mut Self) {
        let Pass { batch, values, errors, hidden_errors, transposed } = pass;
        hidden_errors.resize_with(self.layers.len() - 1, Block::default);
        transposed.resize_with(self.layers.len() - 1, Block::default);
        let mut errors = &*errors;
        for (below, (earlier, transposed)) in
            hidden_errors.iter_mut().zip(transposed).enumerate().rev()
        {
            gradients.layers[below + 1].set_gradients(&values[below], errors);
            transposed.set_transposed(&self.layers[below + 1].weights);
            earlier.set_product(errors, transposed, Finish::Gate(&values[below]));
            errors = earlier;
        }
        gradients.layers[0].set_gradients(&batch.numbers, errors);
        let entries = batch.entries.iter().map(|&(row, column, value)| (column, row, value));
        gradients.sparse.add_rows(errors, entries);
    }
}

impl Layer {
    fn set_gradients(&mut self, inputs: &Block, errors: &Block) {
        self.weights.set_transposed_product(inputs, errors);
        self.biases.set_row_sum(errors);
    }
}
