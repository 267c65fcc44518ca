//! The epochs, and when they end.

use serde::{Deserialize, Serialize};
use xigua_core::{FitNote, Result, Seed, View};
use xigua_linalg::Panel;

use super::NeuralNetwork;
use super::inputs::{Encoding, Inputs, ROWS};
use super::layers::{Network, Pass};
use super::optimiser::Optimiser;
use super::output::{Output, Scores};
use crate::encoder::Tile;

/// Why a network's training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The loss of the held-back rows stopped falling.
    StoppedEarly,
    /// The epochs ran out while the loss of the held-back rows could still have fallen.
    EpochLimit,
    /// It ran all its epochs, with no rows held back to judge them by.
    AllEpochs,
    /// The loss or a weight left the range of numbers.
    Diverged,
    /// All the training rows have one target, so there was nothing to learn.
    OneTarget,
}

/// How a network's training went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Training {
    /// Why it ended.
    pub ending: Ending,
    /// The epochs that it ran.
    pub epochs: usize,
    /// The epoch whose weights the model has. With 0, none beat the mean or the frequencies of the
    /// classes, and the model predicts those.
    pub kept: usize,
}

impl Training {
    pub(super) fn note(self) -> Option<FitNote> {
        match self.ending {
            Ending::OneTarget => Some(FitNote::ConstantTarget),
            Ending::Diverged => Some(FitNote::Diverged),
            _ if self.kept == 0 => Some(FitNote::NoEpochImproved),
            Ending::EpochLimit => Some(FitNote::EpochLimit),
            Ending::StoppedEarly | Ending::AllEpochs => None,
        }
    }
}

/// Encoded rows with their targets.
#[derive(Debug)]
pub(super) struct Examples<'a> {
    inputs: Inputs,
    output: &'a Output,
    targets: Vec<f64>,
    /// Scaled to a mean of 1.
    weights: Vec<f64>,
    /// The sum of the weights before that.
    weight: f64,
}

/// The memory that scoring a batch needs.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub(super) pass: Pass,
    pub(super) scores: Scores,
    targets: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Examples<'a> {
    pub(super) fn new(view: &View<'_>, encoding: &Encoding, output: &'a Output) -> Result<Self> {
        let inputs =
            Inputs::read(&encoding.reader(&view.rows())?, view.ids(), &mut Tile::default());
        let mut weights = view.weights_or_ones().into_owned();
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let sum: f64 = weights.iter().map(|weight| weight / largest).sum();
        weights.iter_mut().for_each(|weight| *weight = *weight / largest * view.len() as f64 / sum);
        Ok(Self { inputs, output, targets: output.targets(view)?, weights, weight: sum * largest })
    }

    fn positions(&self) -> Vec<u32> {
        (0..self.targets.len() as u32).collect()
    }

    /// The summed loss of the rows at these `positions`, whose pass is left in `scratch`.
    pub(super) fn score(&self, network: &Network, positions: &[u32], scratch: &mut Scratch) -> f64 {
        let Scratch { pass, scores, targets, weights } = scratch;
        self.inputs.draw(positions, &mut pass.batch);
        for (drawn, all) in [(&mut *targets, &self.targets), (&mut *weights, &self.weights)] {
            drawn.clear();
            drawn.extend(positions.iter().map(|&at| all[at as usize]));
            drawn.resize(Panel::padded(positions.len()), 0.0);
        }
        scores.read(network.forward(pass));
        self.output.loss(scores, targets, weights)
    }

    fn loss(&self, network: &Network, scratch: &mut Scratch) -> f64 {
        self.positions().chunks(ROWS).map(|batch| self.score(network, batch, scratch)).sum()
    }
}

impl NeuralNetwork {
    /// Trains `network` on the `fitted` rows. The result is never worse than a constant, on the
    /// rows `held_back` or else on the fitted ones.
    pub(super) fn optimise(
        &self,
        network: Network,
        fitted: &Examples<'_>,
        held_back: Option<&Examples<'_>>,
        seed: Seed,
        train: &View<'_>,
    ) -> Result<(Network, Training)> {
        let (constant, scratch) = (network.constant(), &mut Scratch::default());
        if fitted.output.is_certain() {
            return Ok((constant, Training { ending: Ending::OneTarget, epochs: 0, kept: 0 }));
        }
        let (kept, training) = self.run_epochs(network, fitted, held_back, seed, train, scratch)?;
        let judge = held_back.unwrap_or(fitted);
        if training.kept > 0 && judge.loss(&kept, scratch) < judge.loss(&constant, scratch) {
            return Ok((kept, training));
        }
        Ok((constant, Training { kept: 0, ..training }))
    }

    fn run_epochs(
        &self,
        mut network: Network,
        fitted: &Examples<'_>,
        held_back: Option<&Examples<'_>>,
        seed: Seed,
        train: &View<'_>,
        scratch: &mut Scratch,
    ) -> Result<(Network, Training)> {
        let mut optimiser = Optimiser::new(&network, self.learning_rate, self.l2 / fitted.weight);
        let (mut order, mut rng) = (fitted.positions(), seed.rng());
        let (mut best, mut least, mut kept) = (network.zeros(), f64::INFINITY, 0);
        for epochs in 1..=self.epochs {
            train.check_cancelled()?;
            rng.shuffle(&mut order);
            let mut loss = 0.0;
            for batch in even_batches(&order, self.batch_size) {
                loss += fitted.score(&network, batch, scratch);
                scratch.scores.write_errors(1.0 / batch.len() as f64, &mut scratch.pass.errors);
                optimiser.step(&mut network, &mut scratch.pass);
            }
            if !(loss.is_finite() && network.is_finite()) {
                return Ok((best, Training { ending: Ending::Diverged, epochs, kept }));
            }
            let checked = held_back.map(|rows| rows.loss(&network, scratch));
            if checked.is_none_or(|loss| loss < least) {
                best.set_copy(&network);
                (least, kept) = (checked.unwrap_or(least), epochs);
            } else if epochs - kept >= self.early_stopping {
                return Ok((best, Training { ending: Ending::StoppedEarly, epochs, kept }));
            }
        }
        let ending = if held_back.is_some() { Ending::EpochLimit } else { Ending::AllEpochs };
        Ok((best, Training { ending, epochs: self.epochs, kept }))
    }
}

/// As few batches as `size` allows, and as equal, so that no epoch ends on a step by a few rows.
fn even_batches(order: &[u32], size: usize) -> impl Iterator<Item = &[u32]> {
    let count = order.len().div_ceil(size);
    let (small, larger) = (order.len() / count, order.len() % count);
    let (first, rest) = order.split_at(larger * (small + 1));
    first.chunks(small + 1).chain(rest.chunks(small))
}
