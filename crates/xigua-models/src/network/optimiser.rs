//! Adam's steps on a whole network.

use xigua_linalg::{Adam, Block};

use super::layers::{Network, Pass};

/// What Adam remembers about each block of a network.
#[derive(Debug)]
pub(super) struct Optimiser {
    learning_rate: f64,
    /// The penalty on the squared weights, beside a mean loss.
    penalty: f32,
    steps: usize,
    gradients: Network,
    /// For each layer's weights and biases.
    layers: Vec<[Adam; 2]>,
    sparse: Adam,
    /// The step at which each sparse column last had an entry.
    last_seen: Vec<usize>,
    seen: Vec<(usize, f32)>,
}

impl Optimiser {
    pub(super) fn new(network: &Network, learning_rate: f64, penalty: f64) -> Self {
        let layers =
            network.layers.iter().map(|layer| [&layer.weights, &layer.biases].map(Adam::new));
        Self {
            learning_rate,
            // Beyond this the penalty alone decides each step, and its square would overflow.
            penalty: penalty.min(1e9) as f32,
            steps: 0,
            gradients: network.zeros(),
            layers: layers.collect(),
            sparse: Adam::new(&network.sparse),
            last_seen: vec![0; network.sparse.rows()],
            seen: Vec::new(),
        }
    }

    /// Takes one step against the errors in `pass`.
    pub(super) fn step(&mut self, network: &mut Network, pass: &mut Pass) {
        network.backward(pass, &mut self.gradients);
        self.steps += 1;
        let rate = Adam::rate(self.learning_rate, self.steps);
        let step_all =
            |adam: &mut Adam, weights: &mut Block, gradients: &mut Block, penalty: f32| {
                let rows = (0..weights.rows()).map(|row| (row, penalty));
                adam.step(weights, gradients, rate, rows);
            };
        let layers = network.layers.iter_mut().zip(&mut self.gradients.layers);
        for ((layer, gradients), [weights, biases]) in layers.zip(&mut self.layers) {
            step_all(weights, &mut layer.weights, &mut gradients.weights, self.penalty);
            step_all(biases, &mut layer.biases, &mut gradients.biases, 0.0);
        }

        // A sparse column moves only when a batch has it, so that a step's cost does not grow with
        // the levels. It then owes the penalty of every step since its last.
        for &(_, column, _) in &pass.batch.entries {
            let owed = self.steps - std::mem::replace(&mut self.last_seen[column], self.steps);
            if owed > 0 {
                self.seen.push((column, self.penalty * owed as f32));
            }
        }
        self.sparse.step(
            &mut network.sparse,
            &mut self.gradients.sparse,
            rate,
            self.seen.drain(..),
        );
    }
}
