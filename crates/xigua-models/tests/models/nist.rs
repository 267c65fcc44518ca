//! NIST's Statistical Reference Datasets for linear least squares.

use std::collections::BTreeMap;

use xigua_models::LeastSquares;

use crate::nist_problems::{PROBLEMS, Problem};
use crate::support::{regression, train};

#[test]
fn coefficients_are_within_a_digit_of_statsmodels_qr() {
    let digits: BTreeMap<String, f64> =
        serde_json::from_str(include_str!("../reference/nist_digits.json")).unwrap();
    let mut short = Vec::new();
    for problem in &PROBLEMS {
        let (name, ours, theirs) = (problem.name, correct_digits(problem), digits[problem.name]);
        println!("{name}: {ours:.2} digits, against {theirs}");
        short.extend((ours < theirs - 1.0).then_some(name));
    }
    assert_eq!(short, [""; 0]);
}

/// The fewest correct digits of any coefficient.
fn correct_digits(&Problem { certified, intercept, y, x, .. }: &Problem) -> f64 {
    let mut columns: Vec<Vec<f64>> = x.iter().map(|column| column.to_vec()).collect();
    while columns.len() + usize::from(intercept) < certified.len() {
        columns.push(columns[0].iter().map(|x| x.powf(columns.len() as f64 + 1.0)).collect());
    }
    let data = regression(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), y);
    let trained = train(&LeastSquares { intercept, ..Default::default() }, &data);
    assert_eq!(trained.model().rank(), Some(columns.len()));
    let table = trained.model().coefficients(trained.schema()).unwrap();
    let errors = (table.iter().zip(certified))
        .map(|(line, certified)| (line.estimate / certified - 1.0).abs());
    -errors.fold(1e-15, f64::max).log10()
}
