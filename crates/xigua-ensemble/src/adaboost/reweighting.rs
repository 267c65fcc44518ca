//! How a member's errors set its weight and the rows' next weights.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Model, Result, Rows, Truth, View};
use xigua_linalg::{dot, exp};

use super::odds_per_weight;
use crate::present::PresentClasses;

/// No row's weight falls under this fraction of the total, from where it could never recover.
const LEAST_FRACTION: f64 = 1e-50;

/// How AdaBoost.R2 turns a row's error, as a fraction of the largest, into a loss from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RegressionLoss {
    /// The fraction itself.
    #[default]
    Linear,
    /// Its square.
    Square,
    /// One minus e to its negative.
    Exponential,
}

/// The weights of the training rows between rounds.
pub(super) struct Reweighting {
    truth: Truth,
    /// The number of classes that could be guessed, less one; 1 for numbers.
    rivals: f64,
    odds_per_weight: f64,
    loss: RegressionLoss,
    /// They keep the sum that they began with, so that a member's penalty keeps its meaning.
    weights: Vec<f64>,
    total: f64,
    /// Each row's loss under the last member evaluated.
    losses: Vec<f64>,
}

impl Reweighting {
    pub(super) fn new(
        train: &View<'_>,
        classes: Option<&PresentClasses>,
        loss: RegressionLoss,
    ) -> Self {
        let weights = train.weights_or_ones().into_owned();
        Self {
            truth: train.truth(),
            rivals: classes.map_or(1.0, |classes| classes.count() as f64 - 1.0),
            odds_per_weight: odds_per_weight(classes),
            loss,
            total: weights.iter().sum(),
            losses: vec![0.0; weights.len()],
            weights,
        }
    }

    pub(super) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each row's fraction of the weight.
    pub(super) fn distribution(&self) -> Vec<f64> {
        self.weights.iter().map(|weight| weight / self.total).collect()
    }

    /// The weighted mean loss of a member on the training `rows`, and the classes that it names.
    pub(super) fn evaluate(
        &mut self,
        member: &impl Model,
        rows: &Rows<'_>,
    ) -> Result<(f64, Vec<u32>)> {
        let check = |answers: usize| {
            Error::check_model(answers == rows.len(), "a member does not answer for every row")
        };
        let mut named = Vec::new();
        match &self.truth {
            Truth::Labels(labels) => {
                named = member.classify(rows)?;
                check(named.len())?;
                for (loss, (named, label)) in self.losses.iter_mut().zip(named.iter().zip(labels)) {
                    // As a conversion, this becomes a branch that is wrong half of the time.
                    *loss = f64::from_bits(u64::from(named != label) * 1f64.to_bits());
                }
            }
            Truth::Numbers(values) => {
                let answers = member.predict(rows)?;
                check(answers.len())?;
                // Halved, so that no difference overflows.
                let errors = || {
                    answers
                        .values()
                        .iter()
                        .zip(values)
                        .map(|(answer, value)| (answer / 2.0 - value / 2.0).abs())
                };
                let largest = errors().fold(f64::MIN_POSITIVE, f64::max);
                for (loss, relative) in
                    self.losses.iter_mut().zip(errors().map(|error| error / largest))
                {
                    *loss = match self.loss {
                        RegressionLoss::Linear => relative,
                        RegressionLoss::Square => relative * relative,
                        RegressionLoss::Exponential => -(-relative).exp_m1(),
                    };
                }
            }
        }
        Ok((dot(&self.weights, &self.losses) / self.total, named))
    }

    /// The weight of a member with this error; `None` if it is no better than chance.
    pub(super) fn member_weight(&self, error: f64) -> Option<f64> {
        // A perfect member is weighed as if it had missed half a row.
        let error = if error == 0.0 {
            0.5 / (self.total.max(self.weights.len() as f64) + 1.0)
        } else {
            error
        };
        let log_odds = ((1.0 - error) / error * self.rivals).ln();
        (log_odds > 1e-9).then_some(log_odds / self.odds_per_weight)
    }

    /// Moves weight to the rows that the last member evaluated, of this weight, got wrong.
    pub(super) fn advance(&mut self, member_weight: f64) {
        // Shrinking the rows that were right, instead of growing the others, cannot overflow.
        let (log_odds, factors) = (member_weight * self.odds_per_weight, &mut self.losses);
        if let Truth::Labels(_) = self.truth {
            let right = (-log_odds).exp();
            factors.iter_mut().for_each(|loss| *loss = if *loss > 0.0 { 1.0 } else { right });
        } else {
            factors.iter_mut().for_each(|loss| *loss = log_odds * (*loss - 1.0));
            exp(factors);
        }
        let (scale, least) =
            (self.total / dot(&self.weights, factors), self.total * LEAST_FRACTION);
        for (weight, factor) in self.weights.iter_mut().zip(factors) {
            let next = *weight * *factor * scale;
            *weight = if next > least { next } else { least };
        }
    }
}
