//! Upper tails of the distributions, accurate where they are tiny, and their inverses.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::beta::beta_reg;
use statrs::function::erf::{erfc, erfc_inv};
use statrs::function::gamma::checked_gamma_ur;

/// Beyond this, the incomplete beta function loses more digits than Hill's expansion does.
const MANY_DEGREES: f64 = 1e4;

/// The chance that a standard normal exceeds `z`.
pub(crate) fn normal_tail(z: f64) -> f64 {
    0.5 * erfc(z / SQRT_2)
}

/// The value that a standard normal exceeds in size with this `chance`.
pub(crate) fn normal_critical(chance: f64) -> f64 {
    SQRT_2 * erfc_inv(chance)
}

/// The chance that chi-square exceeds `x`.
pub(crate) fn chi_square_tail(x: f64, degrees: f64) -> f64 {
    // The only finite statistic that the gamma function refuses is 0.
    checked_gamma_ur(degrees / 2.0, x / 2.0).unwrap_or(1.0)
}

/// The chance that the range of `count` standard normals exceeds `range`: the studentized range
/// with infinite degrees of freedom.
pub(crate) fn range_tail(range: f64, count: usize) -> f64 {
    // The trapezoid rule converges geometrically on a smooth function that dies out both ways.
    const STEP: f64 = 1.0 / 16.0;
    const REACH: f64 = 9.0;
    if range <= 0.0 || normal_tail(range / SQRT_2) == 0.0 {
        return f64::from(range <= 0.0);
    }
    let others = (count - 1) as f64;
    // The density of the largest value being z, times the chance that another is far below it.
    let density = |z: f64| {
        let under = normal_tail(-z);
        let far_under = (normal_tail(range - z) / under).min(1.0);
        let some_far_under = -(others * (-far_under).ln_1p()).exp_m1();
        (-z * z / 2.0).exp() * under.powf(others) * some_far_under
    };
    let steps = (2.0 * REACH / STEP) as u32;
    let sum: f64 = (0..=steps).map(|at| density(range / 2.0 - REACH + f64::from(at) * STEP)).sum();
    (count as f64 * sum * STEP / TAU.sqrt()).min(1.0)
}

/// The chance that Student's t exceeds `t`.
pub(crate) fn t_tail(t: f64, degrees: f64) -> f64 {
    let beyond = if degrees > MANY_DEGREES {
        // Hill (1970), Algorithm 395: a normal deviate with the same tail.
        let shifted = degrees - 0.5;
        let z = (shifted * (t * t / degrees).ln_1p()).sqrt();
        normal_tail(z * (1.0 + (z * z + 3.0) / (48.0 * shifted * shifted)))
    } else {
        0.5 * f_tail(t * t, 1.0, degrees)
    };
    if t < 0.0 { 1.0 - beyond } else { beyond }
}

/// The chance that Fisher's F exceeds `f`.
pub(crate) fn f_tail(f: f64, numerator: f64, denominator: f64) -> f64 {
    let odds = numerator * f / denominator;
    // The fraction that is near 0 keeps its digits, and the one near 1 does not.
    if odds < 1e-8 {
        return 1.0 - beta_reg(numerator / 2.0, denominator / 2.0, odds / (1.0 + odds));
    }
    beta_reg(denominator / 2.0, numerator / 2.0, 1.0 / (1.0 + odds))
}

/// The positive value at which a falling `tail` reaches `chance`, by bisection.
pub(crate) fn critical_value(chance: f64, tail: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high < f64::MAX / 2.0 && tail(high) > chance {
        (low, high) = (high, 2.0 * high);
    }
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = f64::midpoint(low, high);
        (low, high) = if tail(middle) > chance { (middle, high) } else { (low, middle) };
    }
    high
}
