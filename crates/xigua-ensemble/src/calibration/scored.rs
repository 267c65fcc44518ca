//! Scores of one class against the rest, with the truth.

use xigua_core::{Error, Predictions, Result, View};

use crate::weights::as_copies;

/// One or more rows, with finite scores and positive weights that count as copies.
pub(super) struct BinaryScores {
    pub(super) truth: Vec<bool>,
    pub(super) scores: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl BinaryScores {
    pub(super) fn new(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Self> {
        let rows = truth.len();
        let complete =
            rows > 0 && scores.len() == rows && weights.is_none_or(|all| all.len() == rows);
        if !complete || !scores.iter().all(|score| score.is_finite()) {
            let needs =
                "calibration needs some rows, each with its truth, a finite score and any weight";
            return Err(Error::Data(needs.to_owned()));
        }
        let weights = weights.map_or_else(|| Ok(vec![1.0; rows]), as_copies)?;
        let present = truth.iter().zip(scores).zip(weights).filter(|(_, weight)| *weight > 0.0);
        let ((truth, scores), weights) =
            present.map(|((&y, &score), weight)| ((y, score), weight)).collect();
        Ok(Self { truth, scores, weights })
    }

    /// The probabilities of one `class` in `predictions` of these `rows`.
    pub(super) fn of_class(rows: &View<'_>, predictions: &Predictions, class: u32) -> Result<Self> {
        let truth: Vec<bool> =
            rows.target_labels()?.0.iter().map(|&label| label == class).collect();
        Self::new(&truth, &of_class(predictions, class), rows.weights())
    }

    /// Each distinct score, ascending, with the weight of its other and of its positive rows.
    pub(super) fn by_score(&self) -> Vec<(f64, [f64; 2])> {
        let mut order: Vec<usize> = (0..self.scores.len()).collect();
        order.sort_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b]));
        let totals = |rows: &[usize]| {
            let mut weights = [0.0; 2];
            rows.iter().for_each(|&row| weights[usize::from(self.truth[row])] += self.weights[row]);
            (self.scores[rows[0]], weights)
        };
        order.chunk_by(|&a, &b| self.scores[a] == self.scores[b]).map(totals).collect()
    }
}

/// Each row's probability of one class.
pub(crate) fn of_class(predictions: &Predictions, class: u32) -> Vec<f64> {
    predictions.values().iter().skip(class as usize).step_by(predictions.width()).copied().collect()
}
