//! The errors of a learner that predicts numbers.

use super::sample::evenly;

/// About this many rows are drawn as dots.
const DOTS: usize = 500;
const BARS: usize = 25;
/// The fraction of the rows at each end that the histogram leaves out.
const TAIL: f64 = 0.005;

/// True values less their predictions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residuals {
    /// The prediction and the residual of some rows.
    pub dots: Vec<[f64; 2]>,
    /// The mean residual.
    pub mean: f64,
    /// The 5th and the 95th percentile.
    pub middle: [f64; 2],
    /// The ends of the histogram, which hold the middle 99% of the rows.
    pub ends: [f64; 2],
    /// The fraction of the rows in each of its equally wide bars.
    pub bars: Vec<f64>,
}

impl Residuals {
    pub(super) fn new(truth: &[f64], predicted: &[f64], weights: &[f64]) -> Option<Self> {
        let total: f64 = weights.iter().sum();
        let residuals = || truth.iter().zip(predicted).map(|(truth, guess)| truth - guess);
        let mut weighted: Vec<_> =
            residuals().zip(weights.iter().map(|weight| weight / total)).collect();
        weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let quantile = |fraction: f64| {
            let mut below = 0.0;
            let reaches = |(_, weight): &&(f64, f64)| {
                below += weight;
                below >= fraction
            };
            Some(weighted.iter().find(reaches)?.0)
        };
        let ends @ [low, high] = [quantile(TAIL)?, quantile(1.0 - TAIL)?];
        let mut bars = vec![0.0; BARS.min(truth.len().isqrt() + 1)];
        let count = bars.len();
        for (residual, fraction) in
            weighted.iter().filter(|(residual, _)| (low..=high).contains(residual))
        {
            bars[(((residual - low) / (high - low) * count as f64) as usize).min(count - 1)] +=
                fraction;
        }
        let mut picks = evenly(DOTS, truth.len());
        let dots = predicted.iter().zip(residuals()).filter(|_| picks());
        Some(Self {
            dots: dots.map(|(&predicted, residual)| [predicted, residual]).collect(),
            mean: weighted.iter().map(|(residual, fraction)| residual * fraction).sum(),
            middle: [quantile(0.05)?, quantile(0.95)?],
            ends,
            bars,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_counts_as_copies() {
        let found = Residuals::new(&[1.0, 5.0, 9.0], &[2.0, 5.0, 5.0], &[1.0, 28.0, 3.0]).unwrap();
        assert_eq!(found.dots, [[2.0, -1.0], [5.0, 0.0], [5.0, 4.0]]);
        assert_eq!((found.mean, found.middle, found.ends), (11.0 / 32.0, [0.0, 4.0], [-1.0, 4.0]));
        assert_eq!(found.bars, [29.0 / 32.0, 3.0 / 32.0]);
    }
}
