//! How models differ: those of one learner between training sets, and an ensemble's members.

use serde::{Deserialize, Serialize};
use xigua_core::{Learner, Predictions, Result, Rows, View};
use xigua_metrics::{Diversity, Metric};
use xigua_split::{Population, Protocol};

use super::examiner::{Examiner, Fit, at_most, erased, mean};
use crate::fit::guard::{guarded, predict};
use crate::fit::workers::run_all;

/// The number of training sets that bias and variance are measured over.
const SAMPLES: usize = 20;
/// The most members whose pairs are drawn.
const MEMBERS: usize = 25;
/// The most test rows that are predicted.
const ROWS: usize = 10_000;

/// A learner's squared error in two parts, which add up to it (Zhou, section 2.5).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BiasVariance {
    /// The error: MSE for numbers, and the Brier score for classes.
    pub metric: Metric,
    /// The error of the models' mean prediction: squared bias plus noise, which one table cannot
    /// tell apart.
    pub bias: f64,
    /// The mean squared distance of a model's prediction from that mean.
    pub variance: f64,
    /// The number of models.
    pub samples: usize,
}

/// How an ensemble's members differ on rows that it was not fitted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Members {
    /// The kappa and the mean error rate of each pair of up to 25 members, evenly spaced.
    KappaError(Vec<[f64; 2]>),
    /// The members' mean squared error, and their ambiguity: how much lower that of their mean is.
    Ambiguity([f64; 2]),
}

/// Each member's predictions of some rows, and each one's weight if they differ.
pub type MemberPredictions = (Vec<Predictions>, Option<Vec<f64>>);

impl<'a> Examiner<'a> {
    /// Fits `learner` on 20 bootstrap samples of one fold's training rows, and compares the
    /// models' predictions of its test rows.
    ///
    /// # Errors
    /// If a fit fails.
    pub fn bias_variance(&self, learner: &impl Learner) -> Result<BiasVariance> {
        self.bias_variance_by(&*erased(learner))
    }

    fn bias_variance_by(&self, fit: &Fit<'_>) -> Result<BiasVariance> {
        let (train, test) = self.last_fold()?;
        let (mut rows, groups) = (Population::new(train.len()), train.groups());
        if let Some(groups) = &groups {
            rows = rows.with_groups(groups);
        }
        let seed = self.seed.named("bootstrap");
        let samples = Protocol::Bootstrap { repeats: SAMPLES }.splits(&rows, seed)?;
        let all = run_all(&(0..SAMPLES).collect::<Vec<_>>(), |&nth| {
            let (sample, _) = samples.get(nth).views(train)?;
            predict(&fit(&sample, seed.nth(nth))?, &test.rows(), test.task())
        })?;

        let classes = train.task().class_count();
        let metric = if classes.is_some() { Metric::Brier } else { Metric::Mse };
        let average = |at| mean(all.iter().map(|predictions| predictions.values()[at]));
        let average = Predictions::new(classes, (0..all[0].values().len()).map(average).collect());
        let bias = self.score_by(metric, &average, &test)?;
        let errors = all.iter().map(|predictions| self.score_by(metric, predictions, &test));
        let error = mean(errors.collect::<Result<Vec<_>>>()?.into_iter());
        Ok(BiasVariance { metric, bias, variance: (error - bias).max(0.0), samples: SAMPLES })
    }

    /// Fits `learner` on one fold, and compares what `predict_members` gives for its model, unless
    /// that has no members.
    ///
    /// # Errors
    /// If the fit fails.
    pub fn members<L: Learner>(
        &self,
        learner: &L,
        predict_members: impl Fn(&L::Model, &Rows<'_>) -> Option<Result<MemberPredictions>>,
    ) -> Result<Option<Members>> {
        let (train, test) = self.last_fold()?;
        let model = guarded(|| learner.fit(train, self.seed))?;
        let Some((all, weights)) = predict_members(&model, &test.rows()).transpose()? else {
            return Ok(None);
        };
        let step = train.task().classes().map_or(1, |_| all.len().div_ceil(MEMBERS).max(1));
        let some: Vec<_> = all.iter().step_by(step).collect();
        let diversity = Diversity::new(&test.truth(), &some, weights.as_deref(), test.weights())?;
        Ok(Some(match diversity {
            Diversity::Classes(measures) => Members::KappaError(
                measures.kappa_error().iter().map(|pair| [pair.kappa, pair.error]).collect(),
            ),
            Diversity::Numbers(measures) => {
                Members::Ambiguity([measures.member_error, measures.ambiguity])
            }
        }))
    }

    /// The fold with the most training rows if the rows have times, and otherwise any.
    fn last_fold(&self) -> Result<(&View<'a>, View<'a>)> {
        let (train, test) = &self.folds[self.folds.len() - 1];
        Ok((train, at_most(ROWS, test, self.seed)?))
    }
}
