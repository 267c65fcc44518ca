//! The one solver of logistic regression and generalised linear models: Newton's method.
//!
//! Where the optimum lies depends on the gradient alone, which is always exact. So a Hessian may
//! be old, or partial if the whole one is too large, and quasi-Newton updates make up for that.
//!
//! Each step is shortened until it is finite and lowers the objective.
//!
//! | Table | What changes |
//! |---|---|
//! | many rows | the first steps use a share of the rows |
//! | many columns or classes, with a penalty | the fit starts with the Hessian's diagonal or blocks, and takes a fuller one once that would have paid for itself |
//! | over 2,048 coefficients | the whole Hessian is never formed, and the fit may take hundreds of cheap steps |
//! | more columns than rows | up to 1,023 rows (2,047 without a penalty) are solved in the space that they span |
//! | many columns that are mostly one value | only their other cells are stored |
//!
//! A fit ends when the standardised coefficients are an estimated 1e-8 from the optimum, or 1e-11
//! if it gives standard errors.

mod design;
mod dual;
mod factored;
mod lbfgs;
mod objective;
mod shape;
mod solver;
mod start;

use serde::{Deserialize, Serialize};
use xigua_core::{FitNote, Result, View};
use xigua_linalg::{Panel, Triangular};

use self::design::DesignMatrix;
use self::dual::Dual;
use self::objective::Objective;
use self::solver::{FINE_TOLERANCE, ROUGH_TOLERANCE, TOLERANCE, minimise};
use crate::encoder::Encoder;
use crate::linear::Linear;

/// Why a fit stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// It reached the optimum.
    Converged,
    /// There is no optimum: some rows are fitted ever better as coefficients grow without bound.
    Separated,
    /// No step improved the fit, although it was not at an optimum.
    Stalled,
    /// It ran out of steps.
    StepLimit,
}

/// How an iterative fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Convergence {
    /// Why it stopped.
    pub stop: Stop,
    /// The steps that it took.
    pub steps: usize,
}

impl Convergence {
    pub(crate) fn note(self) -> Option<FitNote> {
        match self.stop {
            Stop::Converged => None,
            Stop::Separated => Some(FitNote::Separated),
            Stop::Stalled => Some(FitNote::Stalled),
            Stop::StepLimit => Some(FitNote::StepLimit),
        }
    }
}

/// A sum over the training rows that depends on each through its scores.
pub(crate) trait Loss: Sync {
    /// The rows that it is about.
    fn observed(&self) -> &Observed;

    /// The scores of each row. Several must be those of a softmax.
    fn outputs(&self) -> usize;

    /// The intercepts to start from.
    fn start(&self) -> Vec<f64>;

    /// Whether each row's target alone tells about what its one score will be.
    fn can_guess(&self) -> bool {
        false
    }

    /// Writes those scores, for the rows from position `first` on.
    fn guess(&self, first: usize, scores: &mut [f64]) {
        let _ = (first, scores);
    }

    /// A large change of a score, against which small ones are judged.
    fn unit(&self) -> f64 {
        1.0
    }

    /// Whether the loss can keep falling as a score goes to infinity.
    fn can_separate(&self) -> bool;

    /// The loss of the rows from position `first` on, given their scores. It writes the
    /// derivatives, and turns a softmax's scores into probabilities.
    fn evaluate(&self, first: usize, rows: &mut Scored) -> f64;
}

/// A tile's scores, and the weighted first and (expected) second derivatives of the loss by each.
#[derive(Debug, Default)]
pub(crate) struct Scored {
    pub(crate) scores: Panel,
    pub(crate) gradients: Panel,
    pub(crate) curvatures: Panel,
    /// The rows' weights, which only a softmax has to give.
    pub(crate) weights: Vec<f64>,
}

/// The training rows' targets and weights, padded as panels are.
#[derive(Debug)]
pub(crate) struct Observed {
    pub(crate) targets: Vec<f64>,
    pub(crate) weights: Vec<f64>,
    /// The sum of the weights.
    pub(crate) weight: f64,
}

impl Observed {
    pub(crate) fn new(train: &View<'_>, mut targets: Vec<f64>) -> Self {
        let mut weights = train.weights_or_ones().into_owned();
        targets.resize(Panel::padded(train.len()), targets[0]);
        weights.resize(targets.len(), 0.0);
        Self { targets, weight: weights.iter().sum(), weights }
    }

    /// The padded targets and weights of `rows` rows from position `first` on.
    pub(crate) fn tile(&self, first: usize, rows: usize) -> (&[f64], &[f64]) {
        let range = first..first + Panel::padded(rows);
        (&self.targets[range.clone()], &self.weights[range])
    }

    /// The weighted sum of a function of the targets.
    pub(crate) fn sum(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.targets.iter().zip(&self.weights).map(|(&target, weight)| weight * of(target)).sum()
    }
}

/// What the solver found.
#[derive(Debug)]
pub(crate) struct Fit {
    pub(crate) linear: Linear,
    pub(crate) convergence: Convergence,
    /// The factor of the Hessian at the optimum, if there is one, no penalty, and room for it.
    pub(crate) information: Option<Triangular>,
}

/// What a fit is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A model to keep and to read.
    Model,
    /// Predictions alone, which need fewer digits and no standard errors.
    Predictions,
    /// One of many models that are averaged, whose own errors dwarf those of an early stop.
    Member,
}

/// Minimises `loss` plus `l2`/2 times the squared slopes.
pub(crate) fn fit(
    train: &View<'_>,
    intercept: bool,
    loss: &dyn Loss,
    l2: f64,
    purpose: Purpose,
) -> Result<Fit> {
    let (encoder, sparse) = Encoder::learn_sparse(train, intercept)?;
    let dual = Dual::new(train, &encoder, l2)?;
    let design = match &dual {
        Some(dual) => dual.design(encoder.centred),
        None => DesignMatrix::new(train, &encoder, sparse)?,
    };
    let objective = Objective::new(&design, loss, l2);
    let for_inference = purpose == Purpose::Model && l2 == 0.0;
    let tolerance = match purpose {
        Purpose::Member => ROUGH_TOLERANCE,
        _ if for_inference => FINE_TOLERANCE,
        _ => TOLERANCE,
    };
    let found = minimise(&objective, tolerance)?;
    let determined = for_inference && dual.is_none() && found.rank.is_some();
    let information = (determined && found.convergence.stop == Stop::Converged)
        .then(|| objective.information(&found.weights))
        .flatten();
    let weights = match dual {
        Some(dual) => dual.restore(&found.weights),
        None => found.weights,
    };
    let mut linear = Linear::new(encoder, weights)?;
    linear.rank = found.rank;
    Ok(Fit { linear, convergence: found.convergence, information })
}
