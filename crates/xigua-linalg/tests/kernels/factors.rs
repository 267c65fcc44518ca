//! Cholesky's method and QR.

use xigua_linalg::{Qr, Triangular};

use crate::{assert_near, noise, panel, plain_dot, products};

/// Features of which the third depends on the first two, and then a target.
fn problem(features: usize) -> Vec<Vec<f64>> {
    let mut columns = noise(300, features + 1);
    columns[2] = columns[0].iter().zip(&columns[1]).map(|(a, b)| a - 2.0 * b).collect();
    columns
}

fn check(factor: &Triangular, weights: &[f64], columns: &[Vec<f64>]) -> f64 {
    let (target, features) = columns.split_last().unwrap();
    assert_eq!((factor.rank(), weights[2]), (features.len() - 1, 0.0));
    let (column, vector) = factor.null_vectors().next().unwrap();
    assert_eq!(column, 2);
    assert_near(&vector[..3], &[-1.0, 2.0, 1.0], 1e-12);
    let fitted = |row: usize| features.iter().zip(weights).map(|(x, w)| x[row] * w).sum::<f64>();
    let errors: Vec<f64> = target.iter().enumerate().map(|(row, y)| y - fitted(row)).collect();
    assert_near(
        &products(features, std::slice::from_ref(&errors)),
        &vec![0.0; weights.len()],
        1e-10,
    );
    plain_dot(&errors, &errors)
}

#[test]
fn cholesky_solves_singular_normal_equations() {
    for size in [3, 64, 150] {
        let columns = problem(size);
        let (features, target) = columns.split_at(size);
        let factor = Triangular::cholesky(products(features, features), size, 1e-12);
        let right = products(features, target);
        let mut weights = right.clone();
        factor.solve(&mut weights);
        check(&factor, &weights, &columns);
        let mut by_inverse = vec![0.0; size];
        for column in factor.inverse_columns() {
            xigua_linalg::add_scaled(&mut by_inverse, plain_dot(&column, &right), &column);
        }
        assert_near(&by_inverse, &weights, 1e-12);
    }
}

#[test]
fn qr_solves_singular_least_squares_from_rows_in_pieces() {
    for size in [3, 40] {
        let (columns, mut qr) = (problem(size), Qr::new(size));
        for rows in [0..1, 1..101, 101..300] {
            let piece: Vec<_> =
                columns.iter().map(|column| column[rows.clone()].to_vec()).collect();
            qr.absorb(&mut panel(&piece));
        }
        let (factor, weights, squared_error) = qr.solve(1e-12);
        assert_near(&[squared_error], &[check(&factor, &weights, &columns)], 1e-10);
    }
}
