//! How rows become sums, and sums the gain of a split, for numbers and for classes.

use std::hint::{black_box, select_unpredictable};

use super::Row;
use crate::cut::Gain;
use crate::{Criterion, lanes};

/// A [`Gain`] whose sums are made from rows with targets of type `T`.
pub(super) trait Measure<T, const L: usize>: Gain<L> {
    /// One set of sums. An array, where it can be, stays in registers.
    type Sums: AsRef<[[f64; L]]> + AsMut<[[f64; L]]> + Clone;

    /// The sums of no rows.
    fn zero(&self) -> Self::Sums;

    /// What a row adds to a set of sums.
    type Term: Copy;

    fn term(&self, row: &Row<T>) -> Self::Term;

    /// Adds `term` to the set of sums that begins at `start`.
    fn add_at(sums: &mut [f64], start: usize, term: Self::Term);

    /// Adds a row to sums that are about to be read.
    #[inline(always)]
    fn add(&self, sums: &mut Self::Sums, row: &Row<T>) {
        Self::add_at(sums.as_mut().as_flattened_mut(), 0, self.term(row));
    }
}

/// `gain`, or a negative number if either side is too light.
#[inline(always)]
fn if_allowed(gain: f64, left: f64, right: f64, lightest_leaf: f64) -> f64 {
    select_unpredictable((left >= lightest_leaf) & (right >= lightest_leaf), gain, -1.0)
}

/// The weight of some rows, and their sum of weight times value.
type Pair = [f64; 2];

/// A measure of each row's `value`: its number, or an indicator of one of two classes. `fall`
/// gives a split's gain from the sums on its left and in its whole node.
#[derive(Clone, Copy)]
pub(super) struct Values<V, F> {
    pub(super) value: V,
    pub(super) fall: F,
    pub(super) lightest_leaf: f64,
}

/// The fall in the squared error.
#[inline(always)]
pub(super) fn fall_in_variance([left_weight, left_sum]: Pair, [weight, sum]: Pair) -> f64 {
    let excess = left_sum * weight - sum * left_weight;
    excess * excess / (left_weight * (weight - left_weight) * weight)
}

/// Gini's impurity of two classes is twice the variance of an indicator.
#[inline(always)]
pub(super) fn fall_in_gini(left: Pair, all: Pair) -> f64 {
    2.0 * fall_in_variance(left, all)
}

/// The fall in the weight outside the heavier of two classes.
#[inline(always)]
pub(super) fn fall_in_errors(left: Pair, all: Pair) -> f64 {
    let errors = |[weight, sum]: Pair| select_unpredictable(sum < weight - sum, sum, weight - sum);
    let fall = errors(all) - errors(left) - errors([all[0] - left[0], all[1] - left[1]]);
    // A difference this small is what rounding leaves of no gain.
    select_unpredictable(fall > 1e-14 * all[0], fall, 0.0)
}

impl<V: Copy, F: Fn(Pair, Pair) -> f64 + Copy> Gain<2> for Values<V, F> {
    #[inline(always)]
    fn blocks(&self) -> usize {
        1
    }

    #[inline(always)]
    fn weight(&self, sums: &[[f64; 2]]) -> f64 {
        sums[0][0]
    }

    #[inline(always)]
    fn gain(&self, left: &[[f64; 2]], all: &[[f64; 2]], weight: f64) -> f64 {
        let gain = (self.fall)(left[0], [weight, all[0][1]]);
        if_allowed(gain, left[0][0], weight - left[0][0], self.lightest_leaf)
    }

    fn place(&self, sums: &[[f64; 2]], _: usize) -> f64 {
        sums[0][1] / sums[0][0]
    }
}

impl<T: Copy, V, F> Measure<T, 2> for Values<V, F>
where
    V: Fn(T) -> f64 + Copy,
    F: Fn(Pair, Pair) -> f64 + Copy,
{
    type Sums = [[f64; 2]; 1];
    type Term = [f64; 2];

    #[inline(always)]
    fn zero(&self) -> Self::Sums {
        [[0.0; 2]]
    }

    #[inline(always)]
    fn term(&self, row: &Row<T>) -> Self::Term {
        [row.weight, row.weight * (self.value)(row.target)]
    }

    #[inline(always)]
    fn add_at(sums: &mut [f64], start: usize, term: Self::Term) {
        let sums = &mut sums.as_chunks_mut().0[start / 2];
        *sums = lanes::add(*sums, term);
    }
}

pub(super) const CLASS_LANES: usize = 8;
type Classes = [f64; CLASS_LANES];

/// The fall in impurity. The sums have a lane for each class that the node has.
#[derive(Clone, Copy)]
pub(super) struct Impurity<'a> {
    pub(super) criterion: Criterion,
    pub(super) lane_of_class: &'a [u32],
    pub(super) classes: usize,
    pub(super) lightest_leaf: f64,
}

impl Impurity<'_> {
    #[inline(never)]
    fn gain_by_definition(&self, left: &[f64], all: &[f64], weights: [f64; 3]) -> f64 {
        let (left, all) = (left[..self.classes].iter().copied(), all.iter().copied());
        let right = left.clone().zip(all.clone()).map(|(left, all)| all - left);
        let after =
            self.criterion.weighted(left, weights[0]) + self.criterion.weighted(right, weights[1]);
        let before = self.criterion.weighted(all, weights[2]);
        // A difference this small is what rounding leaves of no gain.
        if before - after > 1e-13 * before { before - after } else { 0.0 }
    }
}

impl Gain<CLASS_LANES> for Impurity<'_> {
    #[inline(always)]
    fn blocks(&self) -> usize {
        self.classes.div_ceil(CLASS_LANES)
    }

    #[inline(always)]
    fn weight(&self, sums: &[Classes]) -> f64 {
        lanes::total(sums.iter().fold([0.0; CLASS_LANES], |sum, &block| lanes::add(sum, block)))
    }

    #[inline(always)]
    fn gain(&self, left: &[Classes], all: &[Classes], weight: f64) -> f64 {
        let left_weight = self.weight(left);
        let right_weight = weight - left_weight;
        let gain = if self.criterion == Criterion::Gini {
            // The sum, over the classes, of the fall in each indicator's squared error.
            let mut squares = [0.0; CLASS_LANES];
            for (left, all) in left.iter().zip(all) {
                for lane in 0..CLASS_LANES {
                    let excess = left[lane] * weight - all[lane] * left_weight;
                    squares[lane] += excess * excess;
                }
            }
            // Having to store them whole keeps the compiler from dividing the vector above.
            lanes::total(black_box(squares)) / (left_weight * right_weight * weight)
        } else {
            let weights = [left_weight, right_weight, weight];
            self.gain_by_definition(left.as_flattened(), all.as_flattened(), weights)
        };
        if_allowed(gain, left_weight, right_weight, self.lightest_leaf)
    }

    fn orders(&self) -> usize {
        if self.classes == 2 { 1 } else { self.classes.min(CLASS_LANES) }
    }

    fn place(&self, sums: &[Classes], order: usize) -> f64 {
        sums[0][order] / self.weight(sums)
    }
}

impl Measure<u32, CLASS_LANES> for Impurity<'_> {
    type Sums = Vec<Classes>;
    /// A lane and a weight.
    type Term = (usize, f64);

    fn zero(&self) -> Self::Sums {
        vec![[0.0; CLASS_LANES]; self.blocks()]
    }

    #[inline(always)]
    fn term(&self, row: &Row<u32>) -> Self::Term {
        (self.lane_of_class[row.target as usize] as usize, row.weight)
    }

    #[inline(always)]
    fn add_at(sums: &mut [f64], start: usize, (lane, weight): Self::Term) {
        sums[start + lane] += weight;
    }

    /// Writes a whole block, since reading one just after a single lane was written stalls.
    #[inline(always)]
    fn add(&self, sums: &mut Self::Sums, row: &Row<u32>) {
        let (class_lane, weight) = self.term(row);
        let block = &mut sums[class_lane / CLASS_LANES];
        *block = lanes::add(
            *block,
            std::array::from_fn(|lane| if lane == class_lane % CLASS_LANES { weight } else { 0.0 }),
        );
    }
}
