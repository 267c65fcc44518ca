//! Whether predicted probabilities come true as often as they say.

use serde::{Deserialize, Serialize};

use xigua_core::Predictions;

use crate::multiclass::against_rest;
use crate::undefined::require;
use crate::weights::Weights;
use crate::{ClassRows, Scope, Score, Undefined};

/// The rows whose probabilities fall in one range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReliabilityBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The fraction of them that are positive.
    pub observed: f64,
    /// Their fraction of all the rows.
    pub share: f64,
}

/// Observed against predicted frequency, in equally wide ranges of probability.
///
/// ```
/// use xigua_metrics::ReliabilityCurve;
///
/// let overconfident = ReliabilityCurve::new(&[true, true, true, false], &[1.0; 4], 10, None)?;
/// assert_eq!(overconfident.calibration_error(), 0.25);
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "calibration_curve")]
pub struct ReliabilityCurve {
    /// The ranges that have rows, lowest first. A probability on an edge is in the lower range.
    pub bins: Vec<ReliabilityBin>,
}

impl ReliabilityCurve {
    /// The curve of each row's probability of being positive, in `bins` ranges.
    pub fn new(
        truth: &[bool],
        probabilities: &[f64],
        bins: u16,
        weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        require(bins > 0, Undefined::InvalidParameter)?;
        let weights = Weights::new(weights, truth.len(), probabilities.len())?;
        weights.check_probabilities(probabilities)?;
        let width = 1.0 / f64::from(bins);
        let edges: Vec<f64> = (1..bins).map(|edge| f64::from(edge) * width).collect();
        let mut sums = vec![ReliabilityBin::default(); bins.into()];
        for (row, weight) in weights.present() {
            let sum = &mut sums[edges.partition_point(|&edge| edge < probabilities[row])];
            sum.predicted += weight * probabilities[row];
            sum.observed += weight * f64::from(truth[row]);
            sum.share += weight;
        }
        let total: f64 = sums.iter().map(|sum| sum.share).sum();
        let mean = |sum: &ReliabilityBin| ReliabilityBin {
            predicted: sum.predicted / sum.share,
            observed: sum.observed / sum.share,
            share: sum.share / total,
        };
        Ok(Self { bins: sums.iter().filter(|sum| sum.share > 0.0).map(mean).collect() })
    }

    /// The expected calibration error: the mean gap between observed and predicted frequency.
    pub fn calibration_error(&self) -> f64 {
        self.bins.iter().map(|bin| bin.share * (bin.observed - bin.predicted).abs()).sum()
    }
}

pub(crate) fn calibration_error(rows: &ClassRows<'_, Predictions>) -> Score {
    const BINS: u16 = 10;
    let &ClassRows { truth, predicted: predictions, weights, scope, .. } = rows;
    let (values, classes) = (predictions.values(), predictions.width());
    Weights::of_matrix(weights, truth, values, classes)?.check_probabilities(values)?;
    let (came_true, probabilities) = match scope {
        Scope::Class(class) => against_rest(truth, values, classes, class),
        Scope::Average(_) => (predictions.most_probable().into_iter().enumerate())
            .map(|(row, label)| (label == truth[row], predictions.row(row)[label as usize]))
            .unzip(),
    };
    ReliabilityCurve::new(&came_true, &probabilities, BINS, weights)
        .map(|curve| curve.calibration_error())
}
