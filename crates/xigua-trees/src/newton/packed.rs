//! A gradient and a Hessian as two whole numbers in one word.
//!
//! One integer addition then updates a bin, subtracting a histogram from its parent's is exact, and
//! the order of the additions cannot change a result.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Derivatives;
use crate::lanes::{normalising_factor, sum_by};

/// Rows that one thread sums or packs at a time. Sums depend on this number, and not on the threads.
const CHUNK: usize = 8192;

/// A signed gradient in the high half, and a Hessian in the low half.
pub(super) type Packed = u64;

pub(super) fn gradient(packed: Packed) -> f64 {
    f64::from((packed >> 32) as i32)
}

pub(super) fn hessian(packed: Packed) -> f64 {
    f64::from(packed as u32)
}

/// What gradients and Hessians are multiplied by before they are rounded.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) gradient: f64,
    pub(super) hessian: f64,
}

impl Scale {
    /// The finest scale at which no sum over these rows can overflow its half of the word.
    pub(super) fn of(level: Level, rows: Derivatives<'_>) -> Self {
        let factor = |values: &[f64]| {
            let sum = |values| dispatch!(level, _ => sum_by(values, f64::abs));
            let sums: Vec<f64> = values.par_chunks(CHUNK).with_min_len(2).map(sum).collect();
            normalising_factor(sums.iter().sum()) * f64::from(1 << 29)
        };
        Self { gradient: factor(rows.gradients), hessian: factor(rows.hessians) }
    }

    /// A Hessian is at least 1, so that a bin with rows never looks empty.
    #[inline(always)]
    pub(super) fn pack(self, gradient: f64, hessian: f64) -> Packed {
        // Adding this leaves the nearest whole number in the low bits, on any vector unit.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        let hessian = hessian * self.hessian;
        let hessian = if hessian > 1.0 { hessian } else { 1.0 };
        (gradient * self.gradient + ROUNDER).to_bits() << 32
            | u64::from((hessian + ROUNDER).to_bits() as u32)
    }
}

/// Packs every row at the finest scale, and returns it.
pub(super) fn pack_all(level: Level, rows: Derivatives<'_>, packed: &mut [Packed]) -> Scale {
    let (scale, count) = (Scale::of(level, rows), packed.len());
    let chunks =
        rows.gradients[..count].par_chunks(CHUNK).zip(rows.hessians[..count].par_chunks(CHUNK));
    let chunks = packed.par_chunks_mut(CHUNK).zip(chunks).with_min_len(2);
    chunks.for_each(|(packed, (gradients, hessians))| {
        dispatch!(level, _ => {
            for (packed, (&g, &h)) in packed.iter_mut().zip(gradients.iter().zip(hessians)) {
                *packed = scale.pack(g, h);
            }
        });
    });
    scale
}
