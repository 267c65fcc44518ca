//! Whether learners go wrong on the same rows.

use xigua_core::Truth;
use xigua_metrics::ClassDiversity;

use super::sample::{Answers, Sample};

/// How alike some learners' errors are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ErrorCorrelation {
    /// The learners, best first.
    pub learners: Vec<String>,
    /// For each pair, its indices and the correlation of its errors: of being wrong for classes,
    /// and of residuals for numbers. There is none if one learner's errors do not vary.
    pub correlations: Vec<([usize; 2], Option<f64>)>,
    /// For classes, the kappa and the mean error rate of each pair that has a kappa.
    pub kappa_error: Vec<([usize; 2], [f64; 2])>,
}

impl ErrorCorrelation {
    pub(super) fn new(sample: &Sample<'_>, answers: &[Answers<'_>]) -> Option<Self> {
        if answers.len() < 2 {
            return None;
        }
        let learners = answers.iter().map(|answer| answer.learner.to_owned()).collect();
        let (correlations, kappa_error) = match &sample.truth {
            Truth::Labels(truth) => {
                let labels: Vec<_> =
                    answers.iter().map(|answer| answer.predictions.labels()).collect();
                let diversity = ClassDiversity::new(truth, &labels, Some(&sample.weights)).ok()?;
                let pairs =
                    diversity.pairs.iter().map(|pair| (pair.members, pair.errors.correlation.ok()));
                let points = diversity.kappa_error().into_iter();
                (
                    pairs.collect(),
                    points.map(|point| (point.members, [point.kappa, point.error])).collect(),
                )
            }
            Truth::Numbers(truth) => (of_residuals(truth, answers, &sample.weights), Vec::new()),
        };
        Some(Self { learners, correlations, kappa_error })
    }
}

fn of_residuals(
    truth: &[f64],
    answers: &[Answers<'_>],
    weights: &[f64],
) -> Vec<([usize; 2], Option<f64>)> {
    let dot = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).zip(weights).map(|((a, b), weight)| a * b * weight).sum()
    };
    let centred = |answer: &Answers<'_>| {
        let residuals = || truth.iter().zip(answer.predictions.values()).map(|(a, b)| a - b);
        let sum: f64 = residuals().zip(weights).map(|(residual, weight)| residual * weight).sum();
        let mean = sum / weights.iter().sum::<f64>();
        let centred: Vec<f64> = residuals().map(|residual| residual - mean).collect();
        (dot(&centred, &centred).sqrt(), centred)
    };
    let centred: Vec<_> = answers.iter().map(centred).collect();
    let pairs = (0..answers.len()).flat_map(|a| (a + 1..answers.len()).map(move |b| [a, b]));
    let correlation = |[a, b]: [usize; 2]| {
        let r = dot(&centred[a].1, &centred[b].1) / centred[a].0 / centred[b].0;
        ([a, b], r.is_finite().then(|| r.clamp(-1.0, 1.0)))
    };
    pairs.map(correlation).collect()
}
