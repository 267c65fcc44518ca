//! How much a node's gradients scatter, and so what a split can gain from chance alone.
//!
//! Sorting levels by their own targets gains something even from noise, so every tree charges for
//! that. When a category competes for a node, each of its levels there past the fourth costs it
//! 2/π times what a random split would gain, which is what a level of pure noise gains on average.
//! So it wins only by more than chance explains.

use std::ops::Sub;

use super::Derivatives;
use super::packed::{self, Packed, Scale};

/// Sums over a node's rows of the products of gradients and Hessians, in the units of its scale.
/// A row of weight k counts as k copies.
#[derive(Clone, Copy, Default)]
pub(super) struct GradientMoments {
    gradients: f64,
    mixed: f64,
    hessians: f64,
}

impl GradientMoments {
    pub(super) fn of(
        rows: &[u32],
        derivatives: Derivatives<'_>,
        weights: Option<&[f64]>,
        scale: Scale,
    ) -> Self {
        rows.iter().map(|&row| row as usize).fold(Self::default(), |sums, row| {
            let gradient = derivatives.gradients[row] * scale.gradient;
            let hessian = derivatives.hessians[row] * scale.hessian;
            let of_a_copy = |value: f64| weights.map_or(value, |weights| value / weights[row]);
            Self {
                gradients: sums.gradients + gradient * of_a_copy(gradient),
                mixed: sums.mixed + gradient * of_a_copy(hessian),
                hessians: sums.hessians + hessian * of_a_copy(hessian),
            }
        })
    }

    /// The mean gain of dividing the node, whose sums are `total`, at random.
    pub(super) fn chance_gain(self, total: Packed) -> f64 {
        let step = packed::gradient(total) / packed::hessian(total);
        let scatter = self.gradients - step * (2.0 * self.mixed - step * self.hessians);
        (scatter / packed::hessian(total)).max(0.0)
    }
}

impl Sub for GradientMoments {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            gradients: self.gradients - part.gradients,
            mixed: self.mixed - part.mixed,
            hessians: self.hessians - part.hessians,
        }
    }
}
