//! A multi-layer perceptron, for classes and numbers.
//!
//! If the kept weights do not beat the baseline, on the held-back rows or else on the training
//! rows, the model predicts as the baseline does, with a note.
//!
//! One fit uses one thread, in single precision.

mod inputs;
mod layers;
mod model;
mod optimiser;
mod output;
#[cfg(test)]
mod tests;
mod training;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Learner, Result, Seed, View};
use xigua_split::inner_hold_out;

use self::inputs::Encoding;

use self::layers::Network;
pub use self::model::NeuralNetworkModel;
use self::output::Output;
use self::training::Examples;
pub use self::training::{Ending, Training};
use crate::linear::check_l2;

/// With fewer rows held back than this, their loss is too noisy to stop by.
const FEWEST_HELD_BACK: usize = 30;

/// A fit holds five numbers for each weight, and a batch two for each unit of each row.
const MOST_CELLS: usize = 50_000_000;

/// Layers of rectified linear units on the [encoded](crate::Encoder) columns, trained by Adam.
///
/// It minimises the summed loss plus `l2`/2 times the squared weights. The loss is the negative
/// log likelihood of classes, or half the squared error of a standardised target.
///
/// ```
/// use xigua_core::{Dataset, Learner, Model, Seed, Table, Target};
/// use xigua_models::NeuralNetwork;
///
/// // Exclusive or, which no linear model can learn.
/// let features = Table::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])?;
/// let data = Dataset::new(features, Target::classes("differ", ["no", "yes", "yes", "no"])?)?;
/// let network = NeuralNetwork { hidden: vec![32], ..NeuralNetwork::default() };
/// let model = network.fit(&data.view(), Seed::new(0))?;
/// assert_eq!(model.predict(&data.features().rows())?.labels(), [0, 1, 1, 0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias("MLPClassifier", "MLPRegressor"))]
pub struct NeuralNetwork {
    /// The units of each hidden layer. The default is one layer of 100.
    #[doc(alias = "hidden_layer_sizes")]
    pub hidden: Vec<usize>,
    /// The most passes over the training rows. The default is 200.
    #[doc(alias = "max_iter")]
    pub epochs: usize,
    /// The most rows that one step learns from. The default is 200.
    pub batch_size: usize,
    /// About how far one step moves a weight. The default is 0.001.
    #[doc(alias = "learning_rate_init")]
    pub learning_rate: f64,
    /// The strength of the penalty, 0 or more. The default is 0.1.
    #[doc(alias = "alpha")]
    pub l2: f64,
    /// Holds some training rows back, stops after this many epochs in which their loss has not
    /// fallen, and keeps the best epoch. The default is 20. With 0, or if fewer than 30 rows would
    /// be held back, every row is trained on for every epoch.
    #[doc(alias = "n_iter_no_change")]
    pub early_stopping: usize,
    /// The fraction of the rows that early stopping holds back. The default is 0.1.
    pub validation_fraction: f64,
}

impl Default for NeuralNetwork {
    fn default() -> Self {
        Self {
            hidden: vec![100],
            epochs: 200,
            batch_size: 200,
            learning_rate: 0.001,
            l2: 0.1,
            early_stopping: 20,
            validation_fraction: 0.1,
        }
    }
}

impl Learner for NeuralNetwork {
    type Model = NeuralNetworkModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<NeuralNetworkModel> {
        self.check()?;
        let (fitted, held_back) = self.divide(train, seed.named("stop"))?;
        let (encoding, output) = (Encoding::learn(&fitted)?, Output::learn(train)?);
        let units = [&self.hidden[..], &[output.units()]].concat();
        check_size(encoding.width(), &units, self.batch_size.min(fitted.len()))?;

        let examples = |view: &View<'_>| Examples::new(view, &encoding, &output);
        let (fitted, held_back) = (examples(&fitted)?, held_back.as_ref().map(examples));
        let start = Network::random(&encoding, &units, &output.start(train), seed.named("start"));
        let (network, training) = self.optimise(
            start,
            &fitted,
            held_back.transpose()?.as_ref(),
            seed.named("order"),
            train,
        )?;
        Ok(NeuralNetworkModel::new(encoding, &network, output, training))
    }
}

impl NeuralNetwork {
    fn check(&self) -> Result<()> {
        let Self { hidden, learning_rate: rate, validation_fraction: fraction, .. } = self;
        let listed = format_args!("{hidden:?}");
        Error::check_setting("hidden", listed, !hidden.contains(&0), "layers of 1 unit or more")?;
        // Far more than help any network; a typing slip past it would never end.
        Error::check_setting(
            "epochs",
            self.epochs,
            (1..=100_000).contains(&self.epochs),
            "from 1 to 100000",
        )?;
        Error::check_setting("batch_size", self.batch_size, self.batch_size > 0, "1 or more")?;
        let valid = *rate > 0.0 && rate.is_finite();
        Error::check_setting("learning_rate", rate, valid, "a finite number above 0")?;
        let valid = *fraction > 0.0 && *fraction < 1.0;
        Error::check_setting("validation_fraction", fraction, valid, "between 0 and 1")?;
        if self.early_stopping == 0 && *fraction != Self::default().validation_fraction {
            return Err(Error::setting("validation_fraction", "needs `early_stopping` above 0"));
        }
        check_l2(self.l2)
    }

    /// The rows to fit, and any to stop by.
    fn divide<'a>(&self, train: &View<'a>, seed: Seed) -> Result<(View<'a>, Option<View<'a>>)> {
        let wanted = self.early_stopping > 0;
        match wanted.then(|| inner_hold_out(train, self.validation_fraction, seed)) {
            Some(Ok(split)) if split.test.len() >= FEWEST_HELD_BACK => {
                split.views(train).map(|(fitted, held_back)| (fitted, Some(held_back)))
            }
            _ => Ok((train.clone(), None)),
        }
    }
}

/// Refuses layers of so many `units` that their weights or a batch would exhaust memory.
fn check_size(inputs: usize, units: &[usize], batch: usize) -> Result<()> {
    let layers = [&inputs].into_iter().chain(units).zip(units);
    let rows = batch.max(inputs::ROWS) as f64;
    let cells: f64 = layers.map(|(&inputs, &units)| (inputs as f64 + rows) * units as f64).sum();
    if cells <= MOST_CELLS as f64 {
        return Ok(());
    }
    let problem = format!(
        "needs {cells:.0} weights and activations for {inputs} encoded columns, over the limit of \
         {MOST_CELLS}: take fewer units, fewer columns or a smaller batch_size"
    );
    Err(Error::setting("hidden", problem))
}
