//! The exponential and the logarithm, eight values at a time, good to a few units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};

use crate::lanes::map;

/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds a small number to a whole one, and leaves it in the lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: u32 = 52;

/// Replaces each value by e to its power.
///
/// ```
/// let mut values = [0.0, 1.0, f64::NEG_INFINITY];
/// xigua_linalg::exp(&mut values);
/// assert!(values[0] == 1.0 && (values[1] - std::f64::consts::E).abs() < 1e-15 && values[2] == 0.0);
/// ```
#[expect(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
pub fn exp(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map(simd, values, #[inline(always)] |x| exp_lanes(x)));
}

/// Replaces each value by its natural logarithm.
#[expect(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]
pub fn ln(values: &mut [f64]) {
    dispatch!(Level::new(), simd => map(simd, values, #[inline(always)] |x| ln_lanes(x)));
}

/// Replaces each value x by 1 / (1 + e^-x).
pub fn sigmoid(values: &mut [f64]) {
    dispatch!(Level::new(), simd => {
        map(simd, values, #[inline(always)] |x| (exp_lanes(-x) + 1.0).recip());
    });
}

#[inline(always)]
fn exp_lanes<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Unlike `max` and `min`, this keeps NaN on every processor.
    let (least, most) = (f64x8::splat(x.simd, -746.0), f64x8::splat(x.simd, 710.0));
    let x = x.simd_lt(least).select(least, x);
    let (fraction, exponent) = exp_parts(x.simd_gt(most).select(most, x));
    // In two halves, because 2^exponent alone can be out of range when the result is not.
    let half = (exponent * 0.5).floor();
    fraction * power_of_two(half) * power_of_two(exponent - half)
}

/// e^x for x up to 0. It stops falling at 1e-130, where products of two results are still normal
/// numbers, as subnormal ones are slow.
#[inline(always)]
pub(crate) fn decay<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let (fraction, exponent) = exp_parts(x.max(-300.0));
    fraction * power_of_two(exponent)
}

/// The f near 1 and the whole n for which e^x = f 2^n.
#[inline(always)]
fn exp_parts<S: Simd>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut power) = ([1.0; 14], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let exponent = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
    let rest = exponent.mul_add(-LN_2_LOW, exponent.mul_add(-LN_2_HIGH, x));
    (polynomial(rest, &TAYLOR[1..]).mul_add(rest, 1.0), exponent)
}

#[inline(always)]
fn power_of_two<S: Simd>(exponent: f64x8<S>) -> f64x8<S> {
    let biased: u64x8<S> = (exponent + (ROUNDER + 1023.0)).bitcast();
    (biased << FRACTION_BITS).bitcast()
}

#[inline(always)]
pub(crate) fn ln_lanes<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let splat = |value| f64x8::splat(x.simd, value);
    let subnormal = x.simd_lt(f64::MIN_POSITIVE);
    let bits: u64x8<S> = subnormal.select(x * (1u64 << 54) as f64, x).bitcast();
    // Splits x into 2^exponent and a fraction between the roots of 1/2 and 2.
    let shifted = bits + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent: f64x8<S> = ((shifted >> FRACTION_BITS) + ROUNDER.to_bits()).bitcast();
    let exponent = exponent - subnormal.select(splat(ROUNDER + 1077.0), splat(ROUNDER + 1023.0));
    let fraction: f64x8<S> =
        ((shifted & ((1 << FRACTION_BITS) - 1)) + FRAC_1_SQRT_2.to_bits()).bitcast();
    let series = ln_ratio::<S, 10>((fraction - 1.0) / (fraction + 1.0));
    let ln = exponent.mul_add(LN_2_HIGH, exponent.mul_add(LN_2_LOW, series));
    let outside = x.simd_eq(0.0).select(splat(f64::NEG_INFINITY), splat(f64::NAN));
    x.simd_gt(0.0).select(x.simd_eq(f64::INFINITY).select(x, ln), outside)
}

/// ln((1 + s) / (1 - s)) for small s, by the first `TERMS` of its series.
#[inline(always)]
pub(crate) fn ln_ratio<S: Simd, const TERMS: usize>(s: f64x8<S>) -> f64x8<S> {
    let terms = const {
        let (mut terms, mut index) = ([0.0; TERMS], 0);
        while index < TERMS {
            terms[index] = 2.0 / (2 * index + 1) as f64;
            index += 1;
        }
        terms
    };
    polynomial(s * s, &terms) * s
}

/// Horner's rule on the even and the odd terms apart, which halves the wait for each result.
#[inline(always)]
fn polynomial<S: Simd>(x: f64x8<S>, terms: &[f64]) -> f64x8<S> {
    let square = x * x;
    let (pairs, last) = terms.as_chunks::<2>();
    let mut even = f64x8::splat(x.simd, *last.first().unwrap_or(&0.0));
    let mut odd = f64x8::splat(x.simd, 0.0);
    for pair in pairs.iter().rev() {
        (even, odd) = (even.mul_add(square, pair[0]), odd.mul_add(square, pair[1]));
    }
    odd.mul_add(x, even)
}
