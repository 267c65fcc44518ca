//! Gradient boosting of trees.

mod booster;
mod early_stopping;
mod loss;
mod model;
mod objective;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Importance, Learner, Result, Seed, Task, View};
use xigua_split::inner_hold_out;
use xigua_trees::engine::{NewtonTable, Trees};

use self::booster::Booster;
use self::early_stopping::EarlyStopping;
pub use self::loss::Loss;
pub(crate) use self::loss::softmax;
use self::model::Ending;
pub use self::model::GradientBoostingModel;
use self::objective::Objective;
use crate::checks::{check_members, check_not_negative, check_positive};
use crate::present::PresentClasses;
use crate::weights::as_copies;

/// Trees that each take a shrunken Newton step on the loss, in the manner of XGBoost (Chen and
/// Guestrin, 2016). Each column is cut into at most 255 bins.
///
/// ```
/// use xigua_core::{Dataset, Learner, Seed, Table, Target};
/// use xigua_ensemble::{GradientBoosting, Loss};
///
/// let rows: Vec<[f64; 1]> = (0..40).map(|day| [f64::from(day)]).collect();
/// let sold = rows.iter().map(|[day]| if *day < 20.0 { 3.0 } else { 12.0 }).collect();
/// let data = Dataset::new(Table::from_rows(&rows)?, Target::numbers("sold", sold)?)?;
///
/// let booster = GradientBoosting { loss: Some(Loss::Poisson), rounds: 300, ..Default::default() };
/// let model = booster.train(&data.view(), Seed::new(0))?;
/// assert!((model.predict(&Table::from_rows(&[[30.0]])?)?.values()[0] - 12.0).abs() < 0.01);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias("XGBClassifier", "XGBRegressor"))]
#[doc(alias("HistGradientBoostingClassifier", "HistGradientBoostingRegressor"))]
pub struct GradientBoosting {
    /// The number of rounds.
    #[doc(alias("n_estimators", "num_boost_round"))]
    pub rounds: usize,
    /// The most tests on a path from a root to a leaf.
    pub max_depth: usize,
    /// The fraction of each Newton step that is taken.
    #[doc(alias = "eta")]
    pub learning_rate: f64,
    /// The penalty on a leaf's squared step.
    #[doc(alias("reg_lambda", "l2_regularization"))]
    pub l2: f64,
    /// The least sum of second derivatives in a leaf; under the squared loss, its rows.
    pub min_child_weight: f64,
    /// The least gain of a split: XGBoost's `gamma`.
    #[doc(alias("gamma", "min_split_loss"))]
    pub min_gain: f64,
    /// The fraction of the rows that each round draws, without replacement.
    #[doc(alias = "subsample")]
    pub row_fraction: f64,
    /// The fraction of the columns that each tree draws.
    #[doc(alias = "colsample_bytree")]
    pub column_fraction: f64,
    /// By default squared for numbers, logistic for two classes and softmax for more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias = "objective")]
    pub loss: Option<Loss>,
    /// The error at which Huber's loss turns absolute; by default each round's 90th percentile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub huber_delta: Option<f64>,
    /// Holds some training rows back, stops after this many rounds in which their loss has not
    /// fallen, and keeps the rounds up to the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("early_stopping_rounds", "n_iter_no_change"))]
    pub early_stopping: Option<usize>,
    /// The fraction of the rows that early stopping holds back.
    pub validation_fraction: f64,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self {
            rounds: 100,
            max_depth: 6,
            learning_rate: 0.1,
            l2: 1.0,
            min_child_weight: 1.0,
            min_gain: 0.0,
            row_fraction: 1.0,
            column_fraction: 1.0,
            loss: None,
            huber_delta: None,
            early_stopping: None,
            validation_fraction: 0.1,
        }
    }
}

impl GradientBoosting {
    fn check(&self, task: &Task) -> Result<()> {
        check_members("rounds", self.rounds)?;
        check_members("early_stopping", self.early_stopping.unwrap_or(1))?;
        Error::check_setting(
            "max_depth",
            self.max_depth,
            (1..=64).contains(&self.max_depth),
            "from 1 to 64",
        )?;
        check_positive("learning_rate", self.learning_rate, 1.0)?;
        check_not_negative("l2", self.l2)?;
        check_not_negative("min_child_weight", self.min_child_weight)?;
        check_not_negative("min_gain", self.min_gain)?;
        check_positive("row_fraction", self.row_fraction, 1.0)?;
        check_positive("column_fraction", self.column_fraction, 1.0)?;
        check_positive("validation_fraction", self.validation_fraction, 0.5)?;
        if self.early_stopping.is_none()
            && self.validation_fraction != Self::default().validation_fraction
        {
            return Err(Error::setting("validation_fraction", "needs `early_stopping`"));
        }
        if let Some(delta) = self.huber_delta {
            Error::check_setting(
                "huber_delta",
                delta,
                delta > 0.0 && delta.is_finite(),
                "more than 0",
            )?;
            if self.loss != Some(Loss::Huber) {
                return Err(Error::setting("huber_delta", "needs loss = \"huber\""));
            }
        }
        let suits = match (self.loss, task.class_count()) {
            (Some(Loss::Logistic), Some(3..)) => "softmax for more than two classes",
            (Some(loss), Some(_)) if !loss.is_for_classes() => "logistic or softmax for classes",
            (Some(loss), None) if loss.is_for_classes() => {
                "squared, absolute, huber or poisson for numbers"
            }
            _ => return Ok(()),
        };
        Err(Error::setting("loss", format!("must be {suits}")))
    }

    /// The rows to grow trees on, and those to stop by.
    fn divide<'a>(&self, train: &View<'a>, seed: Seed) -> Result<(View<'a>, Option<View<'a>>)> {
        let split = self
            .early_stopping
            .and_then(|_| inner_hold_out(train, self.validation_fraction, seed.named("stop")).ok());
        match split {
            Some(split) => {
                split.views(train).map(|(growing, held_back)| (growing, Some(held_back)))
            }
            None => Ok((train.clone(), None)),
        }
    }
}

impl Learner for GradientBoosting {
    type Model = GradientBoostingModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<GradientBoostingModel> {
        self.check(train.task())?;
        // Weights that sum to 1 would otherwise leave no child heavy enough for a split.
        let copies =
            train.weights().map(|weights| train.reweighted(&as_copies(weights)?)).transpose()?;
        let (train, held_back) = self.divide(copies.as_ref().unwrap_or(train), seed)?;
        let classes = PresentClasses::of(&train);
        let class_count = classes.as_ref().map(PresentClasses::count);
        let loss = match (self.loss, class_count) {
            (loss, None) => loss.unwrap_or(Loss::Squared),
            (None | Some(Loss::Logistic), Some(2)) => Loss::Logistic,
            _ => Loss::Softmax,
        };
        let objective_on =
            |view: &View<'_>| Objective::new(view, loss, classes.as_ref(), self.huber_delta);
        let objective = objective_on(&train)?;
        let start = objective.start();
        let mut validation = held_back
            .map(|view| {
                Ok::<_, Error>(EarlyStopping::new(view.clone(), objective_on(&view)?, &start))
            })
            .transpose()?;

        let table = NewtonTable::new(&train);
        let mut booster = Booster::new(self, &train, &table, &objective, &start);
        let mut grown = Vec::new();
        let mut ending = if self.early_stopping.is_some() && validation.is_none() {
            Ending::TooFewRowsToStop
        } else {
            Ending::AllRounds
        };
        for round in 0..if class_count == Some(1) { 0 } else { self.rounds } {
            train.check_cancelled()?;
            let trees = booster.next(seed.nth(round));
            let idle = validation
                .as_mut()
                .map(|validation| validation.add(trees.iter().map(|(tree, _)| tree)))
                .transpose()?;
            grown.extend(trees);
            if idle.is_some() && idle >= self.early_stopping {
                ending = Ending::StoppedEarly;
                break;
            }
        }
        if let Some(validation) = validation {
            grown.truncate(validation.best_round * start.len());
        }

        let (trees, gains): (Vec<_>, Vec<_>) = grown.into_iter().unzip();
        let importance = Importance::of(gains.into_iter().flatten());
        Ok(GradientBoostingModel {
            loss,
            classes,
            start,
            ending,
            importance,
            trees: Trees::new(trees),
        })
    }
}
