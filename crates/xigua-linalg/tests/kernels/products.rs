//! Products of panels and matrices, at sizes on either side of each block's edge.

use xigua_linalg::{Panel, add_scaled, dot, mirror};

use crate::{assert_near, noise, panel, plain_dot, products};

fn sizes() -> impl Iterator<Item = (usize, usize)> {
    [1, 7, 8, 65, 248].into_iter().flat_map(|rows| [1, 3, 4, 7, 150].map(|columns| (rows, columns)))
}

#[test]
fn a_weighted_gram_matrix_holds_the_weighted_products() {
    let mut weighted = Panel::default();
    for (rows, size) in sizes() {
        let (columns, mut gram) = (noise(rows, size), vec![0.0; size * size]);
        let weights: Vec<f64> = (0..rows).map(|row| (row % 3) as f64).collect();
        weighted.set_weighted(&panel(&columns), size, &weights);
        weighted.add_gram(&mut gram, size);
        mirror(&mut gram, size);
        let times = |column: &Vec<f64>| column.iter().zip(&weights).map(|(x, w)| x * w).collect();
        let left: Vec<Vec<f64>> = columns.iter().map(times).collect();
        assert_near(&gram, &products(&left, &columns), 1e-11);
    }
}

#[test]
fn dots_are_added_to_what_is_there() {
    for ((rows, size), others) in sizes().zip([1, 2, 5].into_iter().cycle()) {
        let (columns, others) = (noise(rows, size), noise(rows, others));
        let mut sums = products(&others, &columns);
        sums.iter_mut().for_each(|sum| *sum = -*sum);
        panel(&columns).add_dots(&panel(&others), &mut sums, size);
        assert_near(&sums, &vec![0.0; sums.len()], 1e-11);
    }
}

#[test]
fn combining_columns_is_a_matrix_product() {
    for ((rows, size), outputs) in sizes().zip([1, 2, 5].into_iter().cycle()) {
        let (columns, weights) = (panel(&noise(rows, size)), noise(size, outputs));
        let by_row: Vec<Vec<f64>> = (0..rows).map(|row| columns.row(row).collect()).collect();
        let (expected, weights) = (products(&weights, &by_row), weights.concat());
        let mut combined = Panel::default();
        combined.set_combined(&columns, &weights, size, outputs);
        let found: Vec<f64> =
            (0..outputs).flat_map(|output| combined.column(output)).copied().collect();
        assert_near(&found, &expected, 1e-11);
    }
}

#[test]
fn a_transposed_panel_gives_the_products_of_its_rows() {
    let (columns, mut found) = (panel(&noise(7, 150)), vec![0.0; 49]);
    columns.matrix().transposed().add_gram(1.0, &mut found, 7);
    let by_row: Vec<Vec<f64>> = (0..7).map(|row| columns.row(row).collect()).collect();
    let mut upper = products(&by_row, &by_row);
    (0..7).for_each(|row| upper[7 * row..][..row].fill(0.0));
    assert_near(&found, &upper, 1e-11);
}

#[test]
fn slices_of_any_length_are_summed() {
    for length in 0..40 {
        let [mut a, b] = <[Vec<f64>; 2]>::try_from(noise(length, 2)).unwrap();
        assert_near(&[dot(&a, &b)], &[plain_dot(&a, &b)], 1e-13);
        let expected: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + 2.0 * b).collect();
        add_scaled(&mut a, 2.0, &b);
        assert_eq!(a, expected);
    }
}
