//! What has to be known of a metric to score, rank and test by it.

use serde::{Deserialize, Serialize};
use xigua_core::{Classes, Predictions, Task};

use crate::{Costs, Scope, Score};

/// Every fact about one metric. [`Metric::custom`](crate::Metric::custom) takes one of your own.
#[derive(Clone, Copy)]
pub struct Definition {
    /// Its name in plans and results, in lower case.
    pub name: &'static str,
    /// Its name in a sentence or a heading.
    pub label: &'static str,
    /// Which way it improves.
    pub direction: Direction,
    /// Its lowest and its highest value, which may be infinite.
    pub range: fn(&Task) -> (f64, f64),
    /// What it reads, and how it is computed.
    pub score: ScoreFn,
    /// How it is made up of its rows.
    pub form: Form,
    /// What it gives a learner that has learned nothing.
    pub chance: Chance,
    /// Whether it follows the predictions smoothly, and does not count or order them.
    pub is_smooth: bool,
    /// How many times as much one row of a rare class can move it as it would a mean over rows.
    pub leverage: f64,
    /// Whether its size depends on the units of the target or of the costs.
    pub has_units: bool,
    /// Whether `xigua score` gives it unless other metrics are named.
    pub is_usual: bool,
}

impl Definition {
    /// A metric of which nothing else is known, and which therefore gets cautious statistics. Set
    /// its [`range`](Self::range) and [`form`](Self::form) for tighter ones.
    pub fn new(name: impl Into<String>, direction: Direction, score: ScoreFn) -> Self {
        let name = String::leak(name.into());
        Self {
            name,
            label: name,
            direction,
            range: |_| (f64::NEG_INFINITY, f64::INFINITY),
            score,
            form: Form::Ratio,
            chance: Chance::Unknown,
            is_smooth: false,
            leverage: if score.input() == Input::Numbers { 1.0 } else { 4.0 },
            has_units: true,
            is_usual: false,
        }
    }
}

/// Which way a metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// Higher is better.
    Higher,
    /// Lower is better.
    Lower,
}

impl Direction {
    /// 1 or -1, whichever turns a score into one for which higher is better.
    pub fn sign(self) -> f64 {
        match self {
            Self::Higher => 1.0,
            Self::Lower => -1.0,
        }
    }
}

/// What a metric needs of the predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// A number for each row.
    Numbers,
    /// A class for each row.
    Labels,
    /// A score for each class of each row, of which only the order counts.
    Ranking,
    /// A probability for each class of each row.
    Probabilities,
}

type OfNumbers = dyn Fn(&[f64], &[f64], Option<&[f64]>) -> Score + Sync;
type OfClasses<P> = dyn Fn(&ClassRows<'_, P>) -> Score + Sync;

/// A metric's function, under the [`Input`] that it takes.
///
/// It lives as long as the program, which lets a [`Metric`](crate::Metric) be `Copy`. Write
/// `&function`, or `Box::leak(Box::new(closure))` for a closure that captures something.
#[derive(Clone, Copy)]
pub enum ScoreFn {
    /// It takes the true numbers, the predicted ones and any weights.
    Numbers(&'static OfNumbers),
    /// See [`Input::Labels`].
    Labels(&'static OfClasses<[u32]>),
    /// See [`Input::Ranking`].
    Ranking(&'static OfClasses<Predictions>),
    /// See [`Input::Probabilities`].
    Probabilities(&'static OfClasses<Predictions>),
}

impl ScoreFn {
    /// What it needs of the predictions.
    pub fn input(self) -> Input {
        match self {
            Self::Numbers(_) => Input::Numbers,
            Self::Labels(_) => Input::Labels,
            Self::Ranking(_) => Input::Ranking,
            Self::Probabilities(_) => Input::Probabilities,
        }
    }
}

/// Rows of classes, as a [`ScoreFn`] gets them.
#[derive(Debug)]
#[non_exhaustive]
pub struct ClassRows<'a, P: ?Sized> {
    /// Each row's true class, as an index into `classes`.
    pub truth: &'a [u32],
    /// The predicted classes, or the scores of each class.
    pub predicted: &'a P,
    /// Each row's weight, which may be 0; `None` if all are 1.
    pub weights: Option<&'a [f64]>,
    /// The class list.
    pub classes: &'a Classes,
    /// The class to score, or how to average over all.
    pub scope: Scope,
    /// What each error costs, if that was given.
    pub costs: Option<&'a Costs>,
    pub(crate) beta: f64,
}

/// How a score is made up of its rows. That decides whether small test sets bias it, and how each
/// row's influence on it is found.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// The weighted mean of its values on single rows, as MSE is.
    RowMean,
    /// The root of the weighted mean of this loss of a true and a predicted number, as RMSE is.
    RootMean(fn(f64, f64) -> f64),
    /// One less the squared error over the target's variance: R².
    ExplainedVariance,
    /// A mean over the pairs of a row of a class and a row of the rest: AUC.
    PairMean,
    /// A mean of means within classes, as recall is.
    ClassMean,
    /// Any other function, such as F1, which small test sets bias.
    Ratio,
    /// A function of bins, such as calibration error, which test sets of any size bias.
    Binned,
}

/// What a metric gives predictions that say nothing of the rows, among K classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chance {
    /// It depends on what is predicted.
    Unknown,
    /// This score, whatever is predicted.
    Fixed(f64),
    /// 1/K, whatever is predicted.
    OneOverClasses,
    /// The share of the rows that are of the class in question.
    Prevalence,
    /// Always naming the commonest class is right for 1/K of the rows at least.
    Majority,
    /// That of balanced accuracy under the macro average, and of accuracy under the others.
    Recall,
}
