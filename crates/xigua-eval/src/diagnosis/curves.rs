//! Training and test scores as the training set grows, or as one setting changes.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use xigua_core::{Learner, Result, View};
use xigua_split::inner_hold_out;

use super::examiner::{Examiner, Fit, erased, mean};
use crate::fit::workers::run_all;
use crate::tuning::trials::best;

/// The fractions of each training set that a learning curve fits on.
const FRACTIONS: [f64; 6] = [0.0625, 0.125, 0.25, 0.5, 0.75, 1.0];
/// The place in [`FRACTIONS`] of one half.
const HALF: usize = 3;
/// Doubling the rows must close this fraction of the gap to a perfect score, to count as a help.
const WORTHWHILE: f64 = 0.02;

/// The mean scores of one learner, with one setting and one size of training set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The mean number of training rows.
    pub rows: usize,
    /// The mean score on those rows, if each fold has one.
    pub training: Option<f64>,
    /// The mean score on the test rows, or why there is none.
    pub test: Result<f64, String>,
    /// Each fold's score on its test rows, or nothing if one lacks it.
    pub per_fold: Vec<f64>,
}

/// Whether more data would help.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LearningCurve {
    /// The scores, from a sixteenth of each training set to all of it.
    pub points: Vec<CurvePoint>,
    /// What the last doubling of the rows did, if both sizes have a score.
    pub trend: Option<Trend>,
}

/// What going from half of the training rows to all of them did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// How much better the mean test score got, whichever way the metric runs.
    pub gain: f64,
    /// The number of folds on which it got better.
    pub improved: usize,
    /// The number of folds.
    pub folds: usize,
    /// Whether four folds in five got better, and the gain closed 2% of the gap to perfection.
    pub still_rising: bool,
}

/// What one setting does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ValidationCurve {
    /// The setting's name.
    pub setting: String,
    /// Each of its values, in the order given, with the scores.
    pub points: Vec<(String, CurvePoint)>,
    /// The first point with the best test score.
    pub best: Option<usize>,
}

/// One fold's part of a point.
struct FoldScores {
    rows: usize,
    training: Option<f64>,
    test: f64,
}

impl Examiner<'_> {
    /// Fits `learner` on growing fractions of each training set. With times, a fraction is the latest
    /// rows.
    pub fn learning_curve(&self, learner: &impl Learner) -> LearningCurve {
        let fit = erased(learner);
        let points = self.points(&FRACTIONS.map(|fraction| (&*fit, fraction)));
        LearningCurve { trend: self.trend(&points[HALF], &points[FRACTIONS.len() - 1]), points }
    }

    /// Fits `candidates`, which differ in `setting` and are labelled with its values.
    pub fn validation_curve(
        &self,
        setting: &str,
        candidates: &[(String, impl Learner)],
    ) -> ValidationCurve {
        let fits: Vec<_> = candidates.iter().map(|(_, learner)| erased(learner)).collect();
        let points = self.points(&fits.iter().map(|fit| (&**fit, 1.0)).collect::<Vec<_>>());
        let scores: Vec<_> = points.iter().map(|point| point.test.clone().ok()).collect();
        ValidationCurve {
            setting: setting.to_owned(),
            points: candidates.iter().map(|(label, _)| label.clone()).zip(points).collect(),
            best: best(&scores, self.metric),
        }
    }

    fn points(&self, cases: &[(&Fit<'_>, f64)]) -> Vec<CurvePoint> {
        let folds = self.folds.len();
        let tasks: Vec<usize> = (0..cases.len() * folds).collect();
        let Ok(trials) = run_all(&tasks, |task| {
            let (fit, fraction) = cases[task / folds];
            let trial = self.trial(fit, fraction, task % folds);
            Ok::<_, Infallible>(trial.map_err(|cause| cause.to_string()))
        });
        trials.chunks(folds).map(point).collect()
    }

    fn trial(&self, fit: &Fit<'_>, fraction: f64, fold: usize) -> Result<FoldScores> {
        let ((whole, test), seed) = (&self.folds[fold], self.seed.nth(fold));
        let train: View<'_> = match fraction < 1.0 {
            true => whole.select(&inner_hold_out(whole, fraction, seed.named("share"))?.test)?,
            false => whole.clone(),
        };
        let model = fit(&train, seed)?;
        let training = self.score(&model, &train.rows(), &train).ok();
        Ok(FoldScores {
            rows: train.len(),
            training,
            test: self.score(&model, &test.rows(), test)?,
        })
    }

    fn trend(&self, half: &CurvePoint, all: &CurvePoint) -> Option<Trend> {
        let sign = self.metric.direction().sign();
        let (before, after) = (*half.test.as_ref().ok()?, *all.test.as_ref().ok()?);
        let gains = all.per_fold.iter().zip(&half.per_fold).map(|(all, half)| sign * (all - half));
        let (improved, folds) = (gains.filter(|&gain| gain > 0.0).count(), self.folds.len());
        let (low, high) = self.metric.range(self.view.task());
        let gap = if sign > 0.0 { high - before } else { before - low.max(0.0) };
        let gain = sign * (after - before);
        let still_rising = 5 * improved >= 4 * folds && gain > WORTHWHILE * gap;
        Some(Trend { gain, improved, folds, still_rising })
    }
}

fn point(trials: &[Result<FoldScores, String>]) -> CurvePoint {
    match trials.iter().map(Result::as_ref).collect::<Result<Vec<_>, _>>() {
        Ok(trials) => {
            let training: Option<Vec<f64>> = trials.iter().map(|fold| fold.training).collect();
            CurvePoint {
                rows: mean(trials.iter().map(|fold| fold.rows as f64)).round() as usize,
                training: training.map(|scores| mean(scores.into_iter())),
                test: Ok(mean(trials.iter().map(|fold| fold.test))),
                per_fold: trials.iter().map(|fold| fold.test).collect(),
            }
        }
        Err(reason) => {
            CurvePoint { rows: 0, training: None, test: Err(reason.clone()), per_fold: Vec::new() }
        }
    }
}
