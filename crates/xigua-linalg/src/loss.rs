//! The negative log likelihoods of classes, with their derivatives.
//!
//! In both, `scores` has a column for each score of a row. The first derivatives go to `gradients`
//! and the second to `curvatures`, in the same shape and times the row's weight.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::Panel;
use crate::elementary::{decay, ln_lanes, ln_ratio};
use crate::lanes::load;

/// The summed loss of log odds `scores` for `targets` from 0 to 1.
///
/// `targets` and `weights` are as long as a [padded](Panel::padded) column, with weight 0 there.
pub fn logistic_loss(
    scores: &Panel,
    targets: &[f64],
    weights: &[f64],
    gradients: &mut Panel,
    curvatures: &mut Panel,
) -> f64 {
    gradients.reshape(scores.rows(), 1);
    curvatures.reshape(scores.rows(), 1);
    let inputs = scores.lanes(0).iter().zip(targets.as_chunks().0).zip(weights.as_chunks().0);
    let outputs = gradients.lanes_mut(0).iter_mut().zip(curvatures.lanes_mut(0));
    dispatch!(Level::new(), simd => {
        let mut loss = f64x8::splat(simd, 0.0);
        for (((score, target), weight), (gradient, curvature)) in inputs.zip(outputs) {
            let (score, target) = (load(simd, score), load(simd, target));
            let weight = load(simd, weight);
            // Working with the less likely class keeps tiny probabilities exact.
            let positive = score.simd_gt(0.0);
            let odds = decay(-score.abs());
            let reciprocal = ((odds + 1.0) * (odds + 2.0)).recip();
            let likely = reciprocal * (odds + 2.0);
            let unlikely = odds * likely;
            let against = positive.select(-target + 1.0, target);
            *gradient = *(positive.select(against - unlikely, unlikely - against) * weight);
            *curvature = *(likely * unlikely * weight);
            let ln_sum = ln_ratio::<_, 16>(odds * reciprocal * (odds + 1.0));
            loss = against.mul_add(score.abs(), ln_sum).mul_add(weight, loss);
        }
        loss.reduce_sum()
    })
}

/// Replaces each row's scores, one column for each class, by its probabilities.
pub fn softmax(scores: &mut Panel) {
    dispatch!(Level::new(), simd => {
        let sums = exponentiate(simd, scores).1;
        for class in 0..scores.columns() {
            for (odds, sum) in scores.lanes_mut(class).iter_mut().zip(&sums) {
                *odds = *(load(simd, odds) / *sum);
            }
        }
    });
}

/// The summed loss of `scores` for the classes in `labels`. The scores become probabilities.
///
/// `labels` and `weights` are as long as a [padded](Panel::padded) column, with weight 0 there.
pub fn softmax_loss(
    scores: &mut Panel,
    labels: &[f64],
    weights: &[f64],
    gradients: &mut Panel,
    curvatures: &mut Panel,
) -> f64 {
    let classes = scores.columns();
    gradients.reshape(scores.rows(), classes);
    curvatures.reshape(scores.rows(), classes);
    let label_score = |(row, &label): (usize, &f64)| scores.column(label as usize)[row];
    let mut label_scores: Vec<f64> =
        labels[..scores.rows()].iter().enumerate().map(label_score).collect();
    label_scores.resize(labels.len(), 0.0);
    let (labels, weights) = (labels.as_chunks().0, weights.as_chunks().0);
    dispatch!(Level::new(), simd => {
        let (largest, mut sums) = exponentiate(simd, scores);
        let mut loss = f64x8::splat(simd, 0.0);
        for (at, (score, sum)) in label_scores.as_chunks().0.iter().zip(&mut sums).enumerate() {
            let row_loss = largest[at] - load(simd, score) + ln_lanes(*sum);
            loss = row_loss.mul_add(load(simd, &weights[at]), loss);
            *sum = sum.recip();
        }
        for class in 0..classes {
            let inputs = scores.lanes_mut(class).iter_mut().zip(&sums);
            let inputs = inputs.zip(labels.iter().zip(weights));
            let outputs = gradients.lanes_mut(class).iter_mut().zip(curvatures.lanes_mut(class));
            for (((odds, sum), (label, weight)), (gradient, curvature)) in inputs.zip(outputs) {
                let (chance, weight) = (load(simd, odds) * *sum, load(simd, weight));
                let error = load(simd, label).simd_eq(class as f64).select(chance - 1.0, chance);
                (*odds, *gradient) = (*chance, *(error * weight));
                *curvature = *(chance * (-chance + 1.0) * weight);
            }
        }
        loss.reduce_sum()
    })
}

/// Replaces each score by its odds against the row's largest. Gives the largest scores, and the
/// sums of the odds.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &mut Panel) -> (Vec<f64x8<S>>, Vec<f64x8<S>>) {
    let mut largest = vec![f64x8::splat(simd, f64::MIN); scores.lanes(0).len()];
    let mut sums = vec![f64x8::splat(simd, 0.0); largest.len()];
    for class in 0..scores.columns() {
        for (largest, score) in largest.iter_mut().zip(scores.lanes(class)) {
            *largest = largest.max(load(simd, score));
        }
    }
    for class in 0..scores.columns() {
        for ((score, largest), sum) in
            scores.lanes_mut(class).iter_mut().zip(&largest).zip(&mut sums)
        {
            let odds = decay(load(simd, score) - *largest);
            (*score, *sum) = (*odds, *sum + odds);
        }
    }
    (largest, sums)
}
