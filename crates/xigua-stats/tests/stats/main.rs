//! The tests and intervals, against answers found another way.

mod definitions;
mod degenerate;
mod permutations;
mod published;
mod reference;

/// Checks a value against a figure as it is printed, to half a unit of its last digit.
#[track_caller]
fn assert_prints(value: impl Into<Option<f64>>, figure: &str) {
    let value = value.into().expect("a defined value");
    let (digits, exponent) = figure.split_once('e').unwrap_or((figure, "0"));
    let decimals = digits.split_once('.').map_or(9, |(_, decimals)| decimals.len() as i32);
    let unit = 10f64.powi(exponent.parse::<i32>().unwrap() - decimals);
    assert!(
        (value - figure.parse::<f64>().unwrap()).abs() <= 0.5 * unit,
        "{value} is not {figure}"
    );
}

#[track_caller]
fn assert_near(value: impl Into<Option<f64>>, expected: f64) {
    let value = value.into().expect("a defined value");
    assert!((value - expected).abs() <= 1e-8 * expected.abs(), "{value} is not {expected}");
}
