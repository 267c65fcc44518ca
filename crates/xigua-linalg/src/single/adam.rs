//! Adam's update of a block of weights.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{Block, load};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// Anything smaller becomes 0. An idle unit's numbers would decay to subnormal ones, which are slow.
const NEGLIGIBLE: f32 = 1e-15;

/// The running means of a block's gradients and of their squares, with the decay rates and the
/// epsilon of Kingma and Ba (2015).
///
/// ```
/// use xigua_linalg::{Adam, Block};
///
/// // The first step moves each weight by the learning rate, whatever the size of its gradient.
/// let (mut weights, mut gradients) = (Block::zeros(1, 2), Block::new(&[0.5, -40.0], 1, 2));
/// Adam::new(&weights).step(&mut weights, &mut gradients, Adam::rate(0.1, 1), [(0, 0.0)]);
/// assert!((weights.row(0)[0] + 0.1).abs() < 1e-6 && (weights.row(0)[1] - 0.1).abs() < 1e-6);
/// ```
#[derive(Debug)]
pub struct Adam {
    means: Block,
    squares: Block,
}

impl Adam {
    /// The state before the first step on `weights`.
    pub fn new(weights: &Block) -> Self {
        let zeros = || Block::zeros(weights.rows, weights.columns);
        Self { means: zeros(), squares: zeros() }
    }

    /// The `learning_rate` at a `step`, from 1, corrected for means that started at 0.
    pub fn rate(learning_rate: f64, step: usize) -> f32 {
        let filled = |decay: f32| 1.0 - f64::from(decay).powf(step as f64);
        (learning_rate * filled(SQUARE_DECAY).sqrt() / filled(MEAN_DECAY)) as f32
    }

    /// Moves some `rows` of `weights` against their `gradients`, which it then clears. Each row
    /// comes with a penalty: its weights times that are added to its gradients first.
    pub fn step(
        &mut self,
        weights: &mut Block,
        gradients: &mut Block,
        rate: f32,
        rows: impl IntoIterator<Item = (usize, f32)>,
    ) {
        dispatch!(Level::new(), simd => {
            for (row, penalty) in rows {
                let state = self.means.lines_mut(row).iter_mut().zip(self.squares.lines_mut(row));
                let lines = weights.lines_mut(row).iter_mut().zip(gradients.lines_mut(row));
                for ((weight, gradient), (mean, square)) in lines.zip(state) {
                    let current = load(simd, weight);
                    let whole = flushed(current.mul_add(penalty, load(simd, gradient)));
                    let first = load(simd, mean).mul_add(MEAN_DECAY, whole * (1.0 - MEAN_DECAY));
                    let second = load(simd, square)
                        .mul_add(SQUARE_DECAY, whole * whole * (1.0 - SQUARE_DECAY))
                        .max(NEGLIGIBLE * NEGLIGIBLE);
                    *weight = *flushed((first / (second.sqrt() + EPSILON)).mul_add(-rate, current));
                    (*gradient, *mean, *square) = ([0.0; _], *flushed(first), *second);
                }
            }
        });
    }
}

#[inline(always)]
fn flushed<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    values.abs().simd_lt(NEGLIGIBLE).select(f32x16::splat(values.simd, 0.0), values)
}
