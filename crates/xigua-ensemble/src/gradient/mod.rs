//! Gradient boosting of trees.

mod booster;
mod early_stopping;
mod loss;
mod model;
mod objective;
mod sampling;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Learner, Result, Seed, Task, View};
use xigua_split::inner_hold_out;

pub(crate) use self::booster::BoostingTable;
pub(crate) use self::early_stopping::Stopped;
pub use self::loss::Loss;
pub(crate) use self::loss::softmax;
pub use self::model::GradientBoostingModel;
use crate::checks::{check_members, check_not_negative, check_positive};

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
    /// The most leaves of a tree. With such a budget, the leaf that would gain most is split next.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("num_leaves", "max_leaf_nodes"))]
    pub max_leaves: Option<usize>,
    /// The fraction of each Newton step that is taken.
    #[doc(alias = "eta")]
    pub learning_rate: f64,
    /// The penalty on a leaf's squared step.
    #[doc(alias("reg_lambda", "l2_regularization"))]
    pub l2: f64,
    /// The least sum of second derivatives in a leaf; under the squared loss, its rows.
    pub min_child_weight: f64,
    /// The fewest rows in a leaf. As in LightGBM, rows are counted by their second derivatives, so
    /// under a log loss those that are already well predicted count for less.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("min_child_samples", "min_data_in_leaf", "min_samples_leaf"))]
    pub min_leaf: Option<usize>,
    /// The least gain of a split: XGBoost's `gamma`.
    #[doc(alias("gamma", "min_split_loss"))]
    pub min_gain: f64,
    /// The fraction of the rows that each round draws, without replacement.
    #[doc(alias = "subsample")]
    pub row_fraction: f64,
    /// The fraction of the columns that each tree draws.
    #[doc(alias = "colsample_bytree")]
    pub column_fraction: f64,
    /// The fraction of its tree's columns that each node draws; by default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("colsample_bynode", "feature_fraction_bynode"))]
    pub node_column_fraction: Option<f64>,
    /// Whether a column of more than 16 values offers one random cut and not its best. The sum of
    /// many such trees is smoother.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[doc(alias = "extra_trees")]
    pub random_thresholds: bool,
    /// With more than two classes, whether the trees of a round have the same splits. Those are
    /// found once, for a sum of the classes' gradients with random signs (Iosipoi and Vakhrushev, 2022).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[doc(alias = "multi_strategy")]
    pub shared_trees: bool,
    /// By default squared for numbers, logistic for two classes and softmax for more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias = "objective")]
    pub loss: Option<Loss>,
    /// The error at which Huber's loss turns absolute; by default each round's 90th percentile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub huber_delta: Option<f64>,
    /// The quantile that the quantile loss predicts, between 0 and 1; by default, the median.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("alpha", "quantile_alpha"))]
    pub quantile: Option<f64>,
    /// Holds some training rows back, stops after this many rounds in which their loss has not
    /// fallen, and keeps the rounds up to the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(alias("early_stopping_rounds", "n_iter_no_change"))]
    pub early_stopping: Option<usize>,
    /// The fraction of the rows that early stopping holds back.
    pub validation_fraction: f64,
    /// Whether the leaves get their values from all rows, so that those held back are not lost.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refit_leaves: bool,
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
            refit_leaves: false,
            max_leaves: None,
            min_leaf: None,
            node_column_fraction: None,
            random_thresholds: false,
            quantile: None,
            shared_trees: false,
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
        if self.refit_leaves && self.early_stopping.is_none() {
            return Err(Error::setting("refit_leaves", "needs `early_stopping`"));
        }
        Error::check_setting(
            "max_leaves",
            self.max_leaves.unwrap_or(2),
            self.max_leaves.is_none_or(|leaves| leaves >= 2),
            "2 or more",
        )?;
        Error::check_setting("min_leaf", 0, self.min_leaf != Some(0), "1 or more")?;
        check_positive("node_column_fraction", self.node_column_fraction.unwrap_or(1.0), 1.0)?;
        if let Some(quantile) = self.quantile {
            Error::check_setting(
                "quantile",
                quantile,
                quantile > 0.0 && quantile < 1.0,
                "between 0 and 1",
            )?;
            if self.loss != Some(Loss::Quantile) {
                return Err(Error::setting("quantile", "needs loss = \"quantile\""));
            }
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
                "squared, absolute, huber, quantile or poisson for numbers"
            }
            _ => return Ok(()),
        };
        Err(Error::setting("loss", format!("must be {suits}")))
    }
}

impl Learner for GradientBoosting {
    type Model = GradientBoostingModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<GradientBoostingModel> {
        let table = BoostingTable::new(train)?;
        let stop_by = |_| inner_hold_out(train, self.validation_fraction, seed.named("stop")).ok();
        // From outside the pool, each of a round's parallel steps would wait for a thread to wake.
        rayon::scope(|_| match self.early_stopping.and_then(stop_by) {
            Some(split) => Ok(self.fit_and_stop(&table, &[split], seed)?.model),
            None => self.fit_all_rounds(&table, seed),
        })
    }
}
