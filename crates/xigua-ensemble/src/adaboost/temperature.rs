//! Turning votes into probabilities that can be believed.
//!
//! In theory the summed votes are log odds (Friedman, Hastie and Tibshirani, 2000). In practice they
//! keep growing once the training rows are fitted. So they are multiplied by a *sharpness*, an
//! inverse temperature that minimises training log loss against Platt's (1999) smoothed targets.

use xigua_core::{Result, View};

use super::odds_per_weight;
use crate::gradient::softmax;
use crate::present::PresentClasses;

/// Enough rows to settle one number.
const MOST_ROWS: usize = 2048;

/// The votes so far for some evenly spaced training rows, and the sharpness that suits them.
pub(super) struct TemperatureScaling<'a> {
    classes: &'a PresentClasses,
    /// The position, class and weight of each of those rows.
    rows: Vec<(usize, usize, f64)>,
    /// The weight of each present class among all the rows.
    class_weights: Vec<f64>,
    /// What each class gets of a row's target, whatever the row's own class.
    smoothing: f64,
    votes: Vec<f64>,
    sharpness: f64,
}

impl<'a> TemperatureScaling<'a> {
    pub(super) fn new(train: &View<'_>, classes: &'a PresentClasses) -> Result<Self> {
        let (labels, weights) = (train.target_labels()?.0, train.weights_or_ones());
        let row = |position: usize| {
            (position, classes.index(labels[position]).unwrap_or(0), weights[position])
        };
        let mut class_weights = train.class_weights()?;
        class_weights.retain(|&weight| weight > 0.0);
        let rows: Vec<_> =
            (0..train.len()).step_by(train.len().div_ceil(MOST_ROWS)).map(row).collect();
        let copies = rows.iter().map(|row| row.2).sum::<f64>().max(rows.len() as f64);
        // For two classes of n/2 rows each, this is Platt's 1/(n/2 + 2).
        let smoothing = 2.0 / classes.count() as f64 / (copies / 2.0 + 2.0);
        Ok(Self {
            classes,
            votes: vec![0.0; rows.len() * classes.count()],
            rows,
            class_weights,
            smoothing,
            sharpness: 1.0,
        })
    }

    /// Each class's fraction of the training weight.
    pub(super) fn prior(&self) -> Vec<f64> {
        let total: f64 = self.class_weights.iter().sum();
        self.class_weights.iter().map(|weight| weight / total).collect()
    }

    /// Adds the vote of a member that names these `labels`, and returns the new sharpness.
    ///
    /// It changes little from round to round, so one Newton step in each keeps up with it.
    pub(super) fn after(&mut self, labels: &[u32], member_weight: f64) -> f64 {
        let count = self.classes.count();
        let vote = member_weight * odds_per_weight(Some(self.classes));
        for (votes, row) in self.votes.chunks_exact_mut(count).zip(&self.rows) {
            self.classes.index(labels[row.0]).into_iter().for_each(|class| votes[class] += vote);
        }
        let mut probabilities: Vec<f64> =
            self.votes.iter().map(|vote| vote * self.sharpness).collect();
        softmax(&mut probabilities, count);

        let (mut slope, mut curvature) = (0.0, 0.0);
        let each_row = self.votes.chunks_exact(count).zip(probabilities.chunks_exact(count));
        for ((votes, probabilities), &(_, class, weight)) in each_row.zip(&self.rows) {
            // Measured from the row's own class, the sums do not cancel when it is certain.
            let (mut mean, mut square, mut sum) = (0.0, 0.0, 0.0);
            for (vote, p) in votes.iter().map(|vote| vote - votes[class]).zip(probabilities) {
                (mean, square, sum) = (mean + p * vote, square + p * vote * vote, sum + vote);
            }
            slope += weight * (mean - self.smoothing * sum);
            curvature += weight * (square - mean * mean);
        }
        let next = self.sharpness - slope / curvature.max(f64::MIN_POSITIVE);
        if !next.is_nan() {
            self.sharpness =
                next.clamp(self.sharpness / 1.5, self.sharpness * 1.5).clamp(1e-9, 100.0);
        }
        self.sharpness
    }
}
