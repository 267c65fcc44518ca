//! Knowing when to stop boosting.

use xigua_core::{Result, View};
use xigua_trees::engine::{Tree, Trees};

use super::booster::repeated;
use super::objective::Objective;

/// Watches the loss on rows that the trees are not grown on.
pub(super) struct EarlyStopping<'a> {
    view: View<'a>,
    objective: Objective,
    scores: Vec<f64>,
    least_loss: f64,
    rounds: usize,
    pub(super) best_round: usize,
}

impl<'a> EarlyStopping<'a> {
    pub(super) fn new(view: View<'a>, objective: Objective, start: &[f64]) -> Self {
        let scores = repeated(start, view.len());
        let objective = objective.with_delta_at(&scores);
        Self {
            least_loss: objective.value(&scores),
            view,
            objective,
            scores,
            rounds: 0,
            best_round: 0,
        }
    }

    /// Adds one round's trees. Returns the number of rounds since the loss last fell.
    pub(super) fn add<'t>(&mut self, trees: impl Iterator<Item = &'t Tree>) -> Result<usize> {
        for (tree, scores) in trees.zip(self.scores.chunks_exact_mut(self.view.len())) {
            Trees::new(vec![tree.clone()]).add_to(scores, &self.view.rows(), 0..1)?;
        }
        self.rounds += 1;
        let loss = self.objective.value(&self.scores);
        if loss < self.least_loss {
            (self.least_loss, self.best_round) = (loss, self.rounds);
        }
        Ok(self.rounds - self.best_round)
    }
}
