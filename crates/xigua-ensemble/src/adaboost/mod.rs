//! AdaBoost over any learner.

mod model;
mod reweighting;
mod temperature;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Learner, Result, Sample, Seed, View};
use xigua_trees::DecisionTree;

use self::model::Ending;
pub use self::model::{AdaBoostModel, AdaBoostRound};
pub use self::reweighting::RegressionLoss;
use self::reweighting::Reweighting;
use self::temperature::TemperatureScaling;
use crate::checks::{check_members, check_positive};
use crate::present::PresentClasses;

/// Fits each member with more weight on the rows that the earlier ones got wrong.
///
/// It is Freund and Schapire's discrete AdaBoost for two classes, SAMME (Zhu and others, 2009) for
/// more, and AdaBoost.R2 (Drucker, 1997) for numbers. Rows are reweighted, never resampled.
///
/// ```
/// use xigua_core::{Dataset, Learner, Seed, Table, Target};
/// use xigua_ensemble::AdaBoost;
/// use xigua_trees::DecisionTree;
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0], [4.0]])?;
/// let data = Dataset::new(features, Target::classes("y", ["a", "b", "a", "a"])?)?;
/// let model = AdaBoost::new(DecisionTree::stump()).fit(&data.view(), Seed::new(0))?;
///
/// let first = &model.rounds()[0];
/// assert_eq!(first.error, 0.25);
/// assert!((first.weight - 3f64.ln() / 2.0).abs() < 1e-12);
/// assert!((model.row_weights(&data.view())?[1][1] - 0.5).abs() < 1e-12);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    bound(deserialize = "L: Deserialize<'de> + From<DecisionTree>")
)]
#[doc(alias("AdaBoostClassifier", "AdaBoostRegressor"))]
pub struct AdaBoost<L = DecisionTree> {
    /// The most members. Boosting ends sooner at one that is perfect or no better than chance.
    #[doc(alias = "n_estimators")]
    pub rounds: usize,
    /// What each member's weight is multiplied by. Past 2, a round would raise the loss.
    pub learning_rate: f64,
    /// For numbers, how a row's error becomes a loss.
    pub loss: RegressionLoss,
    /// The learner of every member; by default, a stump.
    #[doc(alias = "estimator")]
    pub base: L,
}

impl<L> AdaBoost<L> {
    /// A hundred rounds of `base`.
    pub fn new(base: L) -> Self {
        Self { rounds: 100, learning_rate: 1.0, loss: RegressionLoss::default(), base }
    }
}

impl<L: From<DecisionTree>> Default for AdaBoost<L> {
    fn default() -> Self {
        Self::new(DecisionTree::stump().into())
    }
}

impl<L: Learner> Learner for AdaBoost<L> {
    type Model = AdaBoostModel<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        check_members("rounds", self.rounds)?;
        check_positive("learning_rate", self.learning_rate, 2.0)?;
        if self.loss != RegressionLoss::default() && train.task().classes().is_some() {
            return Err(Error::setting("loss", "has no effect on classes: remove it"));
        }
        let base = self.base.prepare(train)?;
        let classes = PresentClasses::of(train);
        let mut reweighting = Reweighting::new(train, classes.as_ref(), self.loss);
        let mut temperature =
            classes.as_ref().map(|classes| TemperatureScaling::new(train, classes)).transpose()?;
        let prior = temperature.as_ref().map_or_else(Vec::new, TemperatureScaling::prior);

        let (mut rounds, mut ending) = (Vec::new(), Ending::AllRounds);
        for round in 0..if prior.len() == 1 { 0 } else { self.rounds } {
            train.check_cancelled()?;
            let model = base
                .fit(Sample { weights: reweighting.weights(), columns: None }, seed.nth(round))?;
            let (error, labels) = reweighting.evaluate(&model, &train.rows())?;
            let weight = match reweighting.member_weight(error) {
                Some(weight) => self.learning_rate * weight,
                None => {
                    ending = Ending::NoBetterThanChance;
                    // A median needs one member at least, however poor.
                    rounds.extend((classes.is_none() && round == 0).then_some(AdaBoostRound {
                        error,
                        weight: 1.0,
                        sharpness: 1.0,
                        model,
                    }));
                    break;
                }
            };
            let sharpness =
                temperature.as_mut().map_or(1.0, |temperature| temperature.after(&labels, weight));
            rounds.push(AdaBoostRound { error, weight, sharpness, model });
            if error == 0.0 {
                ending = Ending::Perfect;
                break;
            }
            reweighting.advance(weight);
        }
        Ok(AdaBoostModel { classes, prior, loss: self.loss, ending, rounds })
    }
}

/// What a member's weight is multiplied by to give log odds. The textbook weight of two classes is
/// half of them.
fn odds_per_weight(classes: Option<&PresentClasses>) -> f64 {
    if classes.is_some_and(|classes| classes.count() == 2) { 2.0 } else { 1.0 }
}
