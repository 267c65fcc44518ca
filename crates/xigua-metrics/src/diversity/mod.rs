//! Whether members are accurate and different: section 8.5 of Zhou's book.

mod ambiguity;
mod classes;

use serde::Serialize;
use xigua_core::{Predictions, Truth};

pub use self::ambiguity::Ambiguity;
pub use self::classes::{Agreement, ClassDiversity, KappaError, Pair};
use crate::Undefined;
use crate::undefined::require;

/// How some members' predictions of the same rows differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Diversity {
    /// Of their labels.
    Classes(ClassDiversity),
    /// Of their numbers.
    Numbers(Ambiguity),
}

impl Diversity {
    /// [`ClassDiversity::new`] or [`Ambiguity::new`], whichever suits `truth`. Only the second
    /// reads `member_weights`.
    pub fn new(
        truth: &Truth,
        members: &[&Predictions],
        member_weights: Option<&[f64]>,
        row_weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        let of_classes = matches!(truth, Truth::Labels(_));
        if members.iter().any(|member| member.classes().is_some() != of_classes) {
            return Err(Undefined::WrongTask);
        }
        match truth {
            Truth::Labels(truth) => {
                let labels: Vec<_> = members.iter().map(|member| member.labels()).collect();
                ClassDiversity::new(truth, &labels, row_weights).map(Self::Classes)
            }
            Truth::Numbers(truth) => {
                let values: Vec<_> = members.iter().map(|member| member.values()).collect();
                Ambiguity::new(truth, &values, member_weights, row_weights).map(Self::Numbers)
            }
        }
    }
}

/// `count` weights scaled to sum to 1, which are equal if none are given.
fn normalised_weights(weights: Option<&[f64]>, count: usize) -> Result<Vec<f64>, Undefined> {
    match weights {
        _ if count == 0 => Err(Undefined::NoRows),
        None => Ok(vec![1.0 / count as f64; count]),
        Some(weights) if weights.len() != count => Err(Undefined::LengthMismatch),
        Some(weights) => {
            let total: f64 = weights.iter().sum();
            let valid = total > 0.0 && total.is_finite() && weights.iter().all(|&w| w >= 0.0);
            require(valid, Undefined::InvalidWeight)?;
            Ok(weights.iter().map(|weight| weight / total).collect())
        }
    }
}
