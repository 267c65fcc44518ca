//! Column generation for one class against the rest.

use xigua_core::{Learner, Model, Result, Seed, View};

use super::LpBoost;
use super::margin::Margins;
use super::margin_matrix::MarginMatrix;
use super::model::{LpBoostRound, LpBoostVote};
use super::simplex::{FEASIBLE, Optimum, Simplex};
use crate::calibration::Platt;
use crate::members::answer;
use crate::weights::{as_copies, weight_of_sides};

/// The programme's row weights swing wildly from round to round. A member is fitted to a blend with
/// the best weights so far (Wentges, 1997), and in each retry to less of those.
const BLENDS: [f64; 4] = [0.85, 0.6, 0.3, 0.0];
/// An automatic `nu` keeps `nu` times the objective at this over the root of the number of rows.
/// That is the hinge loss with an L1 penalty of this size.
const PENALTY: f64 = 0.25;
/// An automatic `nu` falls by this factor at least, so that it settles.
const LEAST_FALL: f64 = 0.98;
/// Scores that span less than this are rounding errors around a constant.
const LEAST_RANGE: f64 = 1e-6;

/// The row weights with the lowest best edge so far. That edge bounds the objective from above.
struct StabilityCentre {
    weights: Vec<f64>,
    /// The edge of each member.
    edges: Vec<f64>,
    bound: f64,
}

pub(super) struct ColumnGeneration<'a, L: Learner> {
    settings: &'a LpBoost<L>,
    /// Its labels are 1 for the class and 0 for the rest.
    train: &'a View<'a>,
    is_positive: Vec<bool>,
    copies: Vec<f64>,
    total: f64,
    base_weights: Vec<f64>,
    /// What an automatic `nu` times the objective comes down to.
    goal: f64,
    nu: f64,
}

impl<'a, L: Learner> ColumnGeneration<'a, L> {
    pub(super) fn new(settings: &'a LpBoost<L>, train: &'a View<'a>) -> Result<Self> {
        let copies = as_copies(&train.weights_or_ones())?;
        let is_positive: Vec<bool> =
            train.target_labels()?.0.iter().map(|&label| label == 1).collect();
        let sides = weight_of_sides(&is_positive, &copies);
        let total = sides[0] + sides[1];
        // Each side's weight is divided by this.
        let wholes = match settings.balance.unwrap_or(settings.nu.is_none()) {
            true => sides.map(|side| 2.0 * side),
            false => [total; 2],
        };
        let normalised =
            |(copies, &is_positive): (&f64, &bool)| copies / wholes[usize::from(is_positive)];
        let base_weights = copies.iter().zip(&is_positive).map(normalised).collect();
        // Chance moves a weighted mean by the root of its copies' squared weights.
        let goal = PENALTY
            * (0..2).map(|side| sides[side] / wholes[side] / wholes[side]).sum::<f64>().sqrt();
        Ok(Self {
            settings,
            train,
            is_positive,
            copies,
            total,
            base_weights,
            goal,
            nu: settings.nu.unwrap_or(1.0),
        })
    }

    pub(super) fn run(mut self, seed: Seed) -> Result<LpBoostVote<L::Model>> {
        let (first, right) = self.member(&self.base_weights, seed.nth(0))?;
        let bound = MarginMatrix::edge(&right, &self.base_weights);
        let mut centre =
            StabilityCentre { weights: self.base_weights.clone(), edges: vec![bound], bound };
        let mut simplex = Simplex::new(right);
        let (mut rounds, mut next) = (Vec::new(), Some(first));
        while let Some(model) = next.take() {
            self.train.check_cancelled()?;
            let (optimum, margins, sorted) = self.solve(&mut simplex)?;
            let (margin, objective) = sorted.at(self.nu);
            let found =
                self.improvement(&optimum, objective, &mut centre, seed.nth(rounds.len() + 1))?;
            let (link, gap) = (self.link(margins)?, (centre.bound - objective).max(0.0));
            let votes = optimum.votes;
            rounds.push(LpBoostRound { nu: self.nu, margin, objective, gap, votes, link, model });
            if let Some((model, right)) = found.filter(|_| rounds.len() < self.settings.rounds) {
                simplex.add(right);
                next = Some(model);
            }
        }
        let converged = rounds.last().is_some_and(|last| last.gap <= self.settings.tolerance);
        Ok(LpBoostVote { converged, rounds })
    }

    /// Fits a member to this distribution over the rows, and finds where it is right.
    fn member(&self, distribution: &[f64], seed: Seed) -> Result<(L::Model, Vec<i8>)> {
        // The weights keep their sum, so that a member's penalty keeps its meaning.
        let weights: Vec<f64> = distribution.iter().map(|weight| weight * self.total).collect();
        let model = self.settings.base.fit(&self.train.reweighted(&weights)?, seed)?;
        let labels = answer(&model as &dyn Model, &self.train.rows(), Some(2))?.labels();
        let sign =
            |(label, &is_positive): (u32, &bool)| if (label == 1) == is_positive { 1 } else { -1 };
        Ok((model, labels.into_iter().zip(&self.is_positive).map(sign).collect()))
    }

    /// Solves the programme, and again for each lower `nu` that its solution allows.
    fn solve(&mut self, simplex: &mut Simplex) -> Result<(Optimum, Vec<f64>, Margins)> {
        loop {
            // No weight exceeds 1 anyway, and so a tiny `nu` cannot overflow.
            let caps: Vec<f64> =
                self.base_weights.iter().map(|weight| (weight / self.nu).min(2.0)).collect();
            let optimum = simplex.solve(&caps)?;
            let margins = simplex.margins(&optimum.votes);
            let sorted = Margins::new(&margins, &self.base_weights);
            let lower = sorted.nu_reaching(self.goal);
            if self.settings.nu.is_some() || lower >= LEAST_FALL * self.nu {
                return Ok((optimum, margins, sorted));
            }
            self.nu = lower;
        }
    }

    /// A member that `optimum` does not satisfy, unless the gap closes in the search for one.
    fn improvement(
        &self,
        optimum: &Optimum,
        objective: f64,
        centre: &mut StabilityCentre,
        seed: Seed,
    ) -> Result<Option<(L::Model, Vec<i8>)>> {
        let largest = |edges: &[f64], other: f64| edges.iter().copied().fold(other, f64::max);
        for blend in BLENDS {
            if centre.bound - objective <= self.settings.tolerance {
                break;
            }
            let mix = |best: &[f64], latest: &[f64]| -> Vec<f64> {
                best.iter()
                    .zip(latest)
                    .map(|(best, latest)| blend * best + (1.0 - blend) * latest)
                    .collect()
            };
            let (weights, edges) =
                (mix(&centre.weights, &optimum.weights), mix(&centre.edges, &optimum.edges));
            let (model, right) = self.member(&weights, seed)?;
            // A base learner need not find the best member, so the known ones count too.
            let bound = largest(&edges, MarginMatrix::edge(&right, &weights));
            if bound < centre.bound {
                *centre = StabilityCentre { weights, edges, bound };
            }
            if MarginMatrix::edge(&right, &optimum.weights)
                > largest(&optimum.edges, -1.0) + 10.0 * FEASIBLE
            {
                centre.edges.push(MarginMatrix::edge(&right, &centre.weights));
                centre.bound = largest(&centre.edges, centre.bound);
                return Ok(
                    (centre.bound - objective > self.settings.tolerance).then_some((model, right))
                );
            }
        }
        Ok(None)
    }

    /// The map from a row's score to its probability.
    fn link(&self, mut margins: Vec<f64>) -> Result<Platt> {
        let scores = &mut margins;
        scores
            .iter_mut()
            .zip(&self.is_positive)
            .for_each(|(score, &is_positive)| *score *= if is_positive { 1.0 } else { -1.0 });
        if scores.iter().all(|score| (score - scores[0]).abs() < LEAST_RANGE) {
            scores.fill(0.0);
        }
        Platt::fit(&self.is_positive, scores, Some(&self.copies))
    }
}
