//! Functions of single values, losses, and reading cells.

use xigua_core::Seed;
use xigua_linalg::{Affine, Panel, Picks, PowerSums, exp, for_each_nonzero, ln, sigmoid};
use xigua_linalg::{logistic_loss, softmax, softmax_loss};

use crate::{assert_near, noise, panel};

#[track_caller]
fn assert_faithful(kernel: fn(&mut [f64]), exact: fn(f64) -> f64, inputs: &[f64]) {
    let mut outputs = inputs.to_vec();
    kernel(&mut outputs);
    for (&input, found) in inputs.iter().zip(outputs) {
        let expected = exact(input);
        let last_places = found.to_bits().abs_diff(expected.to_bits());
        assert!(last_places <= 4 || (found.is_nan() && expected.is_nan()), "{input} gives {found}");
    }
}

#[test]
fn functions_are_right_to_the_last_few_places_everywhere() {
    let mut inputs = vec![0.0, -0.0, 1.0, 5e-324, 709.78, 709.79, -745.0, f64::MAX, f64::MIN];
    inputs.extend([f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
    let mut rng = Seed::new(1).rng();
    for _ in 0..20_000 {
        let wide = 1500.0 * rng.unit() - 750.0;
        inputs.extend([wide, wide.exp(), rng.normal(), 1.0 + 1e-6 * rng.normal()]);
    }
    assert_faithful(exp, f64::exp, &inputs);
    assert_faithful(ln, f64::ln, &inputs);
    assert_faithful(sigmoid, |x| 1.0 / (1.0 + (-x).exp()), &inputs);
}

#[test]
fn the_logistic_loss_keeps_its_digits_in_both_tails() {
    let (mut slopes, mut curvatures) = (Panel::default(), Panel::default());
    let weights = [3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for score in [-200.0, -30.0, -0.7, 0.0, 1e-3, 2.0, 45.0f64] {
        for (target, sign) in [(0.0, 1.0), (1.0, -1.0)] {
            let scores = Panel::from_columns(&[&[score]]);
            let loss = logistic_loss(&scores, &[target; 8], &weights, &mut slopes, &mut curvatures);
            let odds = (sign * score).exp();
            let ratios = [
                loss / odds.ln_1p(),
                slopes.column(0)[0] / (sign * odds / (1.0 + odds)),
                curvatures.column(0)[0] / (odds / (1.0 + odds).powi(2)),
            ];
            assert_near(&ratios, &[3.0; 3], 1e-14);
        }
    }
}

#[test]
fn the_softmax_and_its_loss_follow_their_definitions() {
    let (columns, mut slopes, mut curvatures) = (noise(11, 3), Panel::default(), Panel::default());
    let labels: Vec<f64> = (0..16).map(|row| f64::from(row % 3)).collect();
    let weights: Vec<f64> = (0..16).map(|row| if row < 11 { 2.0 } else { 0.0 }).collect();
    let huge: Vec<Vec<f64>> =
        columns.iter().map(|column| column.iter().map(|x| x + 1e3).collect()).collect();
    let mut chances = panel(&huge);
    softmax(&mut chances);
    let mut loss = softmax_loss(&mut panel(&huge), &labels, &weights, &mut slopes, &mut curvatures);
    for (row, class) in (0..11).flat_map(|row| (0..3).map(move |class| (row, class))) {
        let p =
            columns[class][row].exp() / columns.iter().map(|column| column[row].exp()).sum::<f64>();
        let truth = f64::from(row % 3 == class);
        let found = [&chances, &slopes, &curvatures].map(|panel| panel.column(class)[row]);
        assert_near(&found, &[p, 2.0 * (p - truth), 2.0 * p * (1.0 - p)], 1e-12);
        loss += 2.0 * truth * p.ln();
    }
    assert_near(&[loss], &[0.0], 1e-10);
}

#[test]
fn any_rows_are_gathered_summed_and_searched() {
    let cell = |row: u32| if row % 7 == 3 { f64::NAN } else { f64::from(row % 5) };
    let cells: Vec<f64> = (0..300).map(cell).collect();
    let affine = Affine { origin: 1.0, factor: 2.0, shift: -4.0, blank: 9.0 };
    let mut rng = Seed::new(2).rng();
    for trial in 0..400 {
        let mut rows: Vec<u32> =
            (rng.below(301)..300).filter(|_| rng.below(8) <= trial % 8).collect();
        if trial % 5 == 0 {
            rng.shuffle(&mut rows);
        }
        let mut found = vec![0.0; rows.len()];
        affine.gather(&cells, &Picks::new(&rows), &mut found);
        let picked: Vec<f64> = rows.iter().map(|&row| cell(row)).collect();
        let image = |x: &f64| if x.is_nan() { 9.0 } else { 2.0 * x - 6.0 };
        assert_eq!(found, picked.iter().map(image).collect::<Vec<_>>());

        let mut nonzero = Vec::new();
        for_each_nonzero(&found, |at, value| nonzero.push((at, value)));
        assert!(found.into_iter().enumerate().filter(|(_, x)| *x != 0.0).eq(nonzero));

        let mut sums = PowerSums::default();
        sums.add(&picked, &vec![2.0; picked.len()]);
        let present = || picked.iter().copied().filter(|x| !x.is_nan());
        let power = |n| present().map(|x| 2.0 * x.powi(n)).sum::<f64>();
        assert_eq!([sums.weight, sums.sum, sums.squares], [0, 1, 2].map(power));
        assert_eq!(sums.largest, present().fold(0.0, f64::max));
        assert_eq!(sums.nonzero as usize, picked.iter().filter(|x| **x != 0.0).count());
    }
}
