//! One pass over the rows: scores, loss, gradient and Hessian while each tile is in the cache.

use xigua_linalg::{Panel, Triangular, add_scaled, dot};

use super::design::DesignMatrix;
use super::factored::FactoredHessian;
use super::shape::{Hessian, HessianShape};
use super::{Loss, Scored};
use crate::encoder::Tile;
use crate::parts::{in_parts, net_cells};

/// The loss plus the penalty.
#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub(super) design: &'a DesignMatrix<'a>,
    pub(super) loss: &'a dyn Loss,
    pub(super) l2: f64,
    /// No row's loss is negative, so a pass that gets above this stops, and its value is infinite.
    pub(super) ceiling: f64,

    /// Only one tile in this many is read, and stands for them all.
    pub(super) thinning: usize,
}

/// The objective at some weights.
#[derive(Debug)]
pub(super) struct Iterate {
    pub(super) weights: Vec<f64>,
    pub(super) value: f64,
    pub(super) gradient: Vec<f64>,
    hessian: Option<Hessian>,
}

impl Iterate {
    pub(super) fn is_finite(&self) -> bool {
        self.value.is_finite() && self.gradient.iter().all(|slope| slope.is_finite())
    }
}

impl<'a> Objective<'a> {
    pub(super) fn new(design: &'a DesignMatrix<'a>, loss: &'a dyn Loss, l2: f64) -> Self {
        Self { design, loss, l2, ceiling: f64::INFINITY, thinning: 1 }
    }

    /// The Hessians that there is room for, from the diagonal to the fullest.
    pub(super) fn ladder(&self) -> Vec<HessianShape> {
        HessianShape::ladder(self.design, self.loss.outputs())
    }

    /// The objective at `weights`, with its Hessian if a `shape` is given.
    pub(super) fn at(&self, weights: Vec<f64>, shape: Option<HessianShape>) -> Iterate {
        let (design, width) = (self.design, self.design.width());
        let cells = design.rows * (design.dense + design.entries as usize) * self.loss.outputs();

        let sums = weights.len() + shape.map_or(0, HessianShape::cells);
        let cells = net_cells(cells / self.thinning, sums);
        let parts = in_parts(design.tiles().div_ceil(self.thinning), cells, |part| {
            let (mut value, mut gradient) = (0.0, vec![0.0; weights.len()]);
            let mut hessian = shape.map(Hessian::new);
            let (mut scratch, mut rows, mut scaled) = <(Tile, Scored, Panel)>::default();
            for index in part.map(|index| index * self.thinning) {
                let tile = design.tile(index, &mut scratch);
                tile.score(&weights, width, &mut rows.scores);
                value += self.loss.evaluate(index * Panel::ROWS, &mut rows);
                if value > self.ceiling {
                    return (f64::INFINITY, gradient, None);
                }
                tile.add_rows(&rows.gradients, &mut gradient, width);
                hessian.iter_mut().for_each(|hessian| hessian.add_tile(tile, &rows, &mut scaled));
            }
            (value, gradient, hessian)
        });
        let total = parts.into_iter().reduce(|mut total, part| {
            add_scaled(&mut total.1, 1.0, &part.1);
            total.2.iter_mut().zip(&part.2).for_each(|(total, part)| total.add(part));
            (total.0 + part.0, total.1, total.2)
        });
        let (mut value, mut gradient, hessian) = total.unwrap_or_default();
        for (gradient, weights) in gradient.chunks_exact_mut(width).zip(weights.chunks_exact(width))
        {
            value += 0.5 * self.penalty() * dot(&weights[1..], &weights[1..]);
            add_scaled(&mut gradient[1..], self.penalty(), &weights[1..]);
        }
        Iterate { weights, value, gradient, hessian }
    }

    /// The weight of an average row.
    pub(super) fn row_weight(&self) -> f64 {
        self.loss.observed().weight / self.design.rows as f64
    }

    /// The penalty that goes with the fraction of the rows that is read.
    fn penalty(&self) -> f64 {
        self.l2 / self.thinning as f64
    }

    /// Takes and factors the Hessian of a point that has one.
    pub(super) fn curvature(&self, point: &mut Iterate) -> Option<FactoredHessian> {
        Some(FactoredHessian::new(point.hessian.take()?, self.penalty(), self.design.intercept))
    }

    /// The factor of the whole Hessian at these weights, if there is room for it.
    pub(super) fn information(&self, weights: &[f64]) -> Option<Triangular> {
        let whole = self.ladder().pop().filter(|shape| shape.whole)?;
        self.curvature(&mut self.at(weights.to_vec(), Some(whole))).map(FactoredHessian::into_first)
    }

    /// The most that a step changes any row's score.
    pub(super) fn max_score_change(&self, step: &[f64]) -> f64 {
        let (mut scratch, mut scores) = <(Tile, Panel)>::default();
        (0..self.design.tiles()).fold(0.0, |most, index| {
            self.design.tile(index, &mut scratch).score(step, self.design.width(), &mut scores);
            let changes = (0..scores.columns()).flat_map(|output| scores.column(output));
            changes.fold(most, |most, change| change.abs().max(most))
        })
    }
}
