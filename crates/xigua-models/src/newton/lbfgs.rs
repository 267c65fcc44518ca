//! Limited-memory BFGS: correcting a Hessian by how the gradient changed over the last steps.

use std::collections::VecDeque;

use xigua_linalg::{add_scaled, dot};

use super::objective::Iterate;

const REMEMBERED: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Lbfgs {
    /// The latest first.
    steps: VecDeque<CorrectionPair>,
}

#[derive(Debug)]
struct CorrectionPair {
    moved: Vec<f64>,
    /// The change of the gradient.
    turned: Vec<f64>,
    product: f64,
}

impl Lbfgs {
    pub(super) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn record(&mut self, from: &Iterate, to: &Iterate) {
        let change = |from: &[f64], to: &[f64]| to.iter().zip(from).map(|(a, b)| a - b).collect();
        let moved: Vec<f64> = change(&from.weights, &to.weights);
        let turned: Vec<f64> = change(&from.gradient, &to.gradient);
        let product = dot(&moved, &turned);
        if product.is_normal() && product > 0.0 {
            self.steps.truncate(REMEMBERED - 1);
            self.steps.push_front(CorrectionPair { moved, turned, product });
        }
    }

    /// The step down `gradient`. `solve` divides by the Hessian that is being corrected, and
    /// `rescale` says that even its size is in doubt.
    pub(super) fn step(
        &self,
        gradient: &[f64],
        solve: impl Fn(&mut [f64]),
        rescale: bool,
    ) -> Vec<f64> {
        let mut step: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut alphas = Vec::with_capacity(self.steps.len());
        for past in &self.steps {
            let alpha = dot(&past.moved, &step) / past.product;
            add_scaled(&mut step, -alpha, &past.turned);
            alphas.push(alpha);
        }
        solve(&mut step);
        if let Some(last) = self.steps.front().filter(|_| rescale) {
            let mut expected = last.turned.clone();
            solve(&mut expected);
            let factor = last.product / dot(&last.turned, &expected);
            step.iter_mut().for_each(|value| *value *= factor);
        }
        for (past, alpha) in self.steps.iter().zip(alphas).rev() {
            let beta = dot(&past.turned, &step) / past.product;
            add_scaled(&mut step, alpha - beta, &past.moved);
        }
        step
    }
}
