//! A dual simplex method for the dual of the soft-margin programme:
//!
//! ```text
//! minimise β  such that  Σ d = 1,  0 ≤ d ≤ caps,  and  Σ d·u ≤ β for each member
//! ```
//!
//! Here d weighs the rows, and u is 1 where the member is right and -1 where it is wrong. There
//! are far more rows than members and the matrix is dense, which suits no general sparse solver.
//! So the basis spans only the members that matter at present, and one step carries any number of
//! rows from one bound to the other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use xigua_core::{Error, Result, Seed};
use xigua_linalg::dot;

use super::inverse::BasisInverse;
use super::margin_matrix::MarginMatrix;

/// How far a weight or an edge may be past its bound.
pub(super) const FEASIBLE: f64 = 1e-11;
/// Many rows have equal margins. Each gets a different cost under this, so that no step is empty.
const PERTURBATION: f64 = 1e-8;
/// Anything smaller may be a rounded 0.
const LEAST_PIVOT: f64 = 1e-7;
/// A member leaves the basis after so many solutions without a vote.
const MOST_IDLE: usize = 2;
/// Steps between inversions, which clear the rounding errors.
const FRESH_STEPS: usize = 1000;
const MOST_STEPS: usize = 1_000_000;

/// Where a variable stands, as the direction in which it can move.
const AT_ZERO: f64 = 1.0;
const AT_CAP: f64 = -1.0;
const BASIC: f64 = 0.0;

/// An optimum over the members so far.
pub(super) struct Optimum {
    /// The weight of each row.
    pub(super) weights: Vec<f64>,
    /// Each member's edge under those weights.
    pub(super) edges: Vec<f64>,
    /// The members that have a vote, with their weights: the solution of the primal.
    pub(super) votes: Vec<(usize, f64)>,
}

/// A row of the programme: line 0 of the matrix for Σ d = 1, or else a member's line.
struct Equation {
    line: usize,
    idle: usize,
}

/// The programme and its last basis. Its variables are the rows' weights, then β, and then a slack
/// for each equation.
pub(super) struct Simplex {
    matrix: MarginMatrix,
    equations: Vec<Equation>,
    /// The variable of each row of the inverse. The first is always β.
    basis: Vec<usize>,
    values: Vec<f64>,
    inverse: BasisInverse,
    steps: usize,
    costs: Vec<f64>,
    caps: Vec<f64>,
    sides: Vec<f64>,
    reduced_costs: Vec<f64>,
}

impl Simplex {
    /// The programme of one member, which is `right` on some rows.
    pub(super) fn new(right: Vec<i8>) -> Self {
        let rows = right.len();
        let mut rng = Seed::new(0).rng();
        let mut sides = vec![AT_ZERO; rows];
        sides.extend([BASIC, BASIC, AT_ZERO]);
        Self {
            matrix: MarginMatrix::new(vec![vec![1; rows], right]),
            equations: vec![Equation { line: 0, idle: 0 }, Equation { line: 1, idle: 0 }],
            basis: vec![rows, rows + 1],
            values: Vec::new(),
            inverse: BasisInverse::from_rows(vec![vec![0.0, -1.0], vec![1.0, 0.0]]),
            steps: 0,
            costs: (0..rows).map(|_| PERTURBATION * rng.unit()).chain([1.0]).collect(),
            caps: Vec::new(),
            sides,
            reduced_costs: Vec::new(),
        }
    }

    /// Adds a member for the next solution.
    pub(super) fn add(&mut self, right: Vec<i8>) {
        let line = self.matrix.push(right);
        self.add_equation(line);
    }

    /// Each row's margin under these votes.
    pub(super) fn margins(&self, votes: &[(usize, f64)]) -> Vec<f64> {
        self.matrix.combination(votes.iter().map(|&(member, weight)| (member + 1, weight)))
    }

    /// Solves for these `caps`, which sum to 1 or more, from the last basis.
    pub(super) fn solve(&mut self, caps: &[f64]) -> Result<Optimum> {
        self.drop_idle_equations();
        for _ in 0..MOST_STEPS / FRESH_STEPS {
            if self.steps >= FRESH_STEPS {
                let columns = self.basis.iter().map(|&variable| self.column(variable)).collect();
                (self.inverse, self.steps) =
                    (BasisInverse::of_columns(columns).ok_or_else(stuck)?, 0);
            }
            self.restart(caps);
            if !self.step_until_feasible()? {
                continue;
            }
            let optimum = self.optimum();
            let is_left_out = |line| self.equations.iter().all(|equation| equation.line != line);
            let violated: Vec<usize> = (1..=optimum.edges.len())
                .filter(|&line| optimum.edges[line - 1] > self.values[0] + FEASIBLE)
                .filter(|&line| is_left_out(line))
                .collect();
            if violated.is_empty() {
                return Ok(optimum);
            }
            violated.into_iter().for_each(|line| self.add_equation(line));
        }
        Err(stuck())
    }

    fn rows(&self) -> usize {
        self.matrix.rows()
    }

    fn slack(&self, equation: usize) -> usize {
        self.rows() + 1 + equation
    }

    fn coefficient(&self, line: usize, variable: usize) -> f64 {
        match variable.checked_sub(self.rows()) {
            None => f64::from(self.matrix.line(line)[variable]),
            Some(0) => -f64::from(line > 0),
            Some(slack) => f64::from(self.equations[slack - 1].line == line),
        }
    }

    fn column(&self, variable: usize) -> Vec<f64> {
        self.equations.iter().map(|equation| self.coefficient(equation.line, variable)).collect()
    }

    /// The sum of the equations' coefficients times `factors`, for every variable.
    fn combination(&self, factors: &[f64]) -> Vec<f64> {
        let lines = self.equations.iter().map(|equation| equation.line);
        let mut sums = self.matrix.combination(lines.zip(factors.iter().copied()));
        sums.push(-factors[1..].iter().sum::<f64>());
        sums.extend(factors);
        sums
    }

    /// Its slack becomes basic, which changes no reduced cost.
    fn add_equation(&mut self, line: usize) {
        let basic: Vec<f64> = self.basis.iter().map(|&var| self.coefficient(line, var)).collect();
        self.inverse.grow(&basic);
        self.basis.push(self.slack(self.equations.len()));
        self.sides.push(BASIC);
        self.equations.push(Equation { line, idle: 0 });
    }

    fn drop_idle_equations(&mut self) {
        for equation in (1..self.equations.len()).rev() {
            let (slack, last) = (self.slack(equation), self.sides.len() - 1);
            let place = self.basis.iter().position(|&variable| variable == slack);
            let idle = &mut self.equations[equation].idle;
            *idle = place.map_or(0, |_| *idle + 1);
            if let Some(place) = place.filter(|_| *idle > MOST_IDLE) {
                self.inverse.swap_remove(place, equation);
                self.basis.swap_remove(place);
                self.equations.swap_remove(equation);
                self.sides.swap_remove(slack);
                self.basis.iter_mut().filter(|var| **var == last).for_each(|var| *var = slack);
            }
        }
    }

    /// Works out the reduced costs and the basic values afresh.
    fn restart(&mut self, caps: &[f64]) {
        self.caps = [caps, &[f64::INFINITY, 0.0]].concat();
        self.caps.resize(self.sides.len(), f64::INFINITY);
        self.costs.resize(self.sides.len(), 0.0);

        let basic_costs: Vec<f64> = self.basis.iter().map(|&var| self.costs[var]).collect();
        let prices = self.combination(&self.inverse.premultiplied(&basic_costs));
        self.reduced_costs =
            self.costs.iter().zip(prices).map(|(cost, price)| cost - price).collect();
        for (side, reduced_cost) in self.sides[..caps.len()].iter_mut().zip(&self.reduced_costs) {
            if *side * reduced_cost < -FEASIBLE {
                *side = -*side;
            }
        }

        let capped = self.capped_weights();
        let rest = |&Equation { line, .. }: &Equation| {
            f64::from(line == 0) - MarginMatrix::edge(self.matrix.line(line), &capped)
        };
        self.values = self.inverse.times(&self.equations.iter().map(rest).collect::<Vec<_>>());
    }

    /// The rows' weights, with 0 for the basic ones.
    fn capped_weights(&self) -> Vec<f64> {
        let rows = self.sides[..self.rows()].iter().zip(&self.caps);
        rows.map(|(&side, &cap)| if side == AT_CAP { cap } else { 0.0 }).collect()
    }

    /// Whether it got there before the inverse was due for renewal.
    fn step_until_feasible(&mut self) -> Result<bool> {
        while self.steps < FRESH_STEPS {
            let Some((place, excess)) = self.leaving() else { return Ok(true) };
            self.step(place, excess)?;
            self.steps += 1;
        }
        Ok(false)
    }

    /// The place in the basis with the steepest edge among those out of bounds, and by how much.
    fn leaving(&self) -> Option<(usize, f64)> {
        let excess = |place: usize| {
            let value = self.values[place];
            (place, value - value.clamp(0.0, self.caps[self.basis[place]]))
        };
        let steepness = |(place, excess): (usize, f64)| {
            let row = self.inverse.row(place);
            (excess * excess / dot(row, row), place, excess)
        };
        let outside =
            (1..self.basis.len()).map(excess).filter(|violation| violation.1.abs() > FEASIBLE);
        let steepest = outside.map(steepness).max_by(|a, b| a.0.total_cmp(&b.0));
        steepest.map(|(_, place, excess)| (place, excess))
    }

    /// The variable that takes over from one that is out of bounds by `excess`, and those that go
    /// to their other bound on the way.
    fn entering(&self, pivots: &[f64], excess: f64) -> Result<(usize, Vec<usize>)> {
        let (mut breaks, mut count) = (vec![Reverse((0, 0)); pivots.len()], 0);
        let variables = pivots.iter().zip(&self.sides).zip(&self.reduced_costs);
        for (variable, ((pivot, side), reduced_cost)) in variables.enumerate() {
            // Floats without a sign sort as their bits do. Half qualify, so a branch would be slow.
            let ratio = ((side * reduced_cost).max(0.0) / pivot).abs();
            breaks[count] = Reverse((ratio.to_bits(), variable));
            count += usize::from(excess.signum() * side * pivot > LEAST_PIVOT);
        }
        breaks.truncate(count);
        let (mut breaks, mut flipped, mut left) =
            (BinaryHeap::from(breaks), Vec::new(), excess.abs());
        while let Some(Reverse((_, variable))) = breaks.pop() {
            left -= pivots[variable].abs() * self.caps[variable];
            if left <= FEASIBLE {
                return Ok((variable, flipped));
            }
            flipped.push(variable);
        }
        Err(stuck())
    }

    fn step(&mut self, place: usize, excess: f64) -> Result<()> {
        let pivots = self.combination(self.inverse.row(place));
        let (entering, flipped) = self.entering(&pivots, excess)?;
        self.flip(&flipped);

        let leaving = self.basis[place];
        let (side, bound) =
            if excess > 0.0 { (AT_CAP, self.caps[leaving]) } else { (AT_ZERO, 0.0) };
        let column = self.inverse.times(&self.column(entering));
        let change = (self.values[place] - bound) / column[place];
        self.values.iter_mut().zip(&column).for_each(|(value, rate)| *value -= change * rate);
        let start = if self.sides[entering] == AT_CAP { self.caps[entering] } else { 0.0 };
        self.values[place] = start + change;

        let ratio = self.reduced_costs[entering] / pivots[entering];
        xigua_linalg::add_scaled(&mut self.reduced_costs, -ratio, &pivots);
        (self.sides[leaving], self.sides[entering], self.basis[place]) = (side, BASIC, entering);
        self.inverse.replace(place, &column);
        Ok(())
    }

    fn flip(&mut self, variables: &[usize]) {
        if variables.is_empty() {
            return;
        }
        let moved = |equation: &Equation| {
            let of = |&var: &usize| {
                self.sides[var] * self.caps[var] * self.coefficient(equation.line, var)
            };
            variables.iter().map(of).sum()
        };
        let changes = self.inverse.times(&self.equations.iter().map(moved).collect::<Vec<_>>());
        self.values.iter_mut().zip(changes).for_each(|(value, change)| *value -= change);
        variables.iter().for_each(|&variable| self.sides[variable] *= -1.0);
    }

    fn optimum(&self) -> Optimum {
        let mut weights = self.capped_weights();
        for (&variable, value) in self.basis.iter().zip(&self.values) {
            if let Some(weight) = weights.get_mut(variable) {
                *weight = value.clamp(0.0, self.caps[variable]);
            }
        }
        // The prices of the unperturbed programme are β's row of the inverse.
        let prices = self.equations.iter().zip(self.inverse.row(0)).skip(1);
        let mut votes: Vec<_> =
            prices.map(|(equation, price)| (equation.line - 1, -price)).collect();
        votes.retain(|&(_, weight)| weight > FEASIBLE);
        votes.sort_by_key(|&(member, _)| member);
        let total: f64 = votes.iter().map(|(_, weight)| weight).sum();
        votes.iter_mut().for_each(|(_, weight)| *weight /= total);
        let edges = self.matrix.lines()[1..]
            .iter()
            .map(|line| MarginMatrix::edge(line, &weights))
            .collect();
        Optimum { weights, edges, votes }
    }
}

fn stuck() -> Error {
    Error::Fit("rounding errors stopped LPBoost's linear programme: try another `nu`".to_owned())
}
