//! The map from a model's probability of one class to a better one.

use serde::{Deserialize, Serialize};
use xigua_core::Result;

use super::{BinaryScores, Isotonic, Platt};

/// Keeps the log odds of a certain answer finite.
const NEAREST_TO_CERTAIN: f64 = 1e-9;

/// How [`Calibrated`](crate::Calibrated) maps answers to probabilities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Calibration {
    /// A [sigmoid](Platt) of the answers or of their log odds, whichever fits better. The first
    /// suits vote fractions, and the second can leave good probabilities as they are.
    #[default]
    Platt,
    /// Any [rising map](Isotonic). It needs more rows: about a thousand.
    Isotonic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Map {
    Platt(Platt),
    PlattOfLogOdds(Platt),
    Isotonic(Isotonic),
}

impl Map {
    pub(super) fn fit(method: Calibration, rows: BinaryScores) -> Result<Self> {
        if method == Calibration::Isotonic {
            return Isotonic::fit(&rows.truth, &rows.scores, Some(&rows.weights))
                .map(Self::Isotonic);
        }
        let (plain, plain_loss) = Platt::with_loss(&rows);
        let (of_odds, loss) =
            Platt::with_loss(&BinaryScores { scores: log_odds(rows.scores), ..rows });
        // With two distinct answers both fit equally, and rounding must not choose.
        Ok(if loss < plain_loss - 1e-9 {
            Self::PlattOfLogOdds(of_odds)
        } else {
            Self::Platt(plain)
        })
    }

    pub(super) fn apply(&self, answers: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Platt(platt) => platt.probabilities(answers),
            Self::PlattOfLogOdds(platt) => platt.probabilities(log_odds(answers)),
            Self::Isotonic(isotonic) => isotonic.probabilities(answers),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Platt(platt) | Self::PlattOfLogOdds(platt) => platt.validate(),
            Self::Isotonic(isotonic) => isotonic.validate(),
        }
    }
}

fn log_odds(probabilities: Vec<f64>) -> Vec<f64> {
    let of = |p: f64| {
        ((p + NEAREST_TO_CERTAIN) / (1.0 - p + NEAREST_TO_CERTAIN).max(NEAREST_TO_CERTAIN)).ln()
    };
    probabilities.into_iter().map(of).collect()
}
