//! Exact thresholds for columns with many distinct values, from lists that stay sorted in each node.

use std::hint::select_unpredictable;
use std::ops::Range;

use xigua_core::{Cells, View};

use super::Row;
use super::measures::Measure;
use super::partition::partition;
use crate::cut::{Boundary, Score};
use crate::features::{NEW_VALUE, SortedFeature, threshold_between};
use crate::tree::{SplitRule, Test};

/// A place in a node's part of a sorted list.
#[derive(Clone, Copy)]
pub(super) struct ListCut {
    /// The number of rows on the left that have a value.
    left: usize,
    /// The number of rows that have a value.
    present: usize,
    missing_right: bool,
}

/// The sorted features of a view. Each node owns the same range of every list, whose entries are
/// places among its own rows. So the deeper a node, the less memory it reads.
pub(super) struct SortedLists<'a> {
    pub(super) features: Vec<SortedFeature>,
    view: &'a View<'a>,
    /// For each row of the node being divided: its new place, marked if it goes [`RIGHT`].
    moves: Vec<u32>,
    spare: Vec<u32>,
}

/// The same bit as an entry's own mark, which a move can then mask.
const RIGHT: u32 = NEW_VALUE;

fn place(entry: u32) -> usize {
    (entry & !NEW_VALUE) as usize
}

impl<'a> SortedLists<'a> {
    /// If there are `features`, the root must have every row of the view, in order.
    pub(super) fn new(features: Vec<SortedFeature>, view: &'a View<'a>) -> Self {
        let rows = if features.is_empty() { 0 } else { view.len() };
        Self { features, view, moves: vec![0; rows], spare: vec![0; rows] }
    }

    /// Whether the node's rows all have one value of a feature.
    pub(super) fn is_constant(&self, feature: usize, node: Range<usize>) -> bool {
        self.features[feature].list[node].iter().skip(1).all(|entry| entry & NEW_VALUE == 0)
    }

    /// The best cut of a feature in a node whose sums are `all`, if it scores more than `to_beat`.
    #[inline(always)]
    pub(super) fn best_cut<T, M: Measure<T, L>, const L: usize>(
        &self,
        measure: &M,
        feature: usize,
        (node, rows): (Range<usize>, &[Row<T>]),
        all: &M::Sums,
        to_beat: Score,
    ) -> Option<(Score, ListCut)> {
        let list = &self.features[feature].list[node];
        let has_missing = self.features[feature].has_missing;
        let present =
            match has_missing && self.value(feature, &rows[place(list[list.len() - 1])]).is_nan() {
                true => list.iter().rposition(|entry| entry & NEW_VALUE != 0).unwrap_or(0),
                false => list.len(),
            };
        let mut best = Self::sweep(measure, (list, rows), measure.zero(), all);
        let mut missing_right = true;
        if (1..list.len()).contains(&present) {
            let mut missing = measure.zero();
            list[present..]
                .iter()
                .for_each(|&entry| measure.add(&mut missing, &rows[place(entry)]));
            let missing_left = Self::sweep(measure, (&list[..present], rows), missing, all);
            if missing_left.score > best.score {
                (best, missing_right) = (missing_left, false);
            }
        }
        (best.score > to_beat)
            .then_some((best.score, ListCut { left: best.left, present, missing_right }))
    }

    #[inline(always)]
    fn sweep<T, M: Measure<T, L>, const L: usize>(
        measure: &M,
        (list, rows): (&[u32], &[Row<T>]),
        mut left: M::Sums,
        all: &M::Sums,
    ) -> Boundary {
        let (measure, weight) = (*measure, measure.weight(all.as_ref()));
        let mut best = Boundary::NONE;
        for (count, pair) in (1..).zip(list.windows(2)) {
            measure.add(&mut left, &rows[place(pair[0])]);
            if pair[1] & NEW_VALUE != 0 {
                best.offer(measure.gain(left.as_ref(), all.as_ref(), weight), count);
            }
        }
        best
    }

    /// Copies the node's `rows` to its `children` by `cut`. Returns the test that does the same, and
    /// the number of rows on the left.
    pub(super) fn apply<T: Copy>(
        &mut self,
        feature: usize,
        node: Range<usize>,
        (rows, children): (&[Row<T>], &mut [Row<T>]),
        cut: ListCut,
    ) -> (Test, usize) {
        let &SortedFeature { column, ref list, .. } = &self.features[feature];
        let list = &list[node];
        let [below, above] =
            [cut.left - 1, cut.left].map(|index| self.value(feature, &rows[place(list[index])]));
        for (index, &entry) in list.iter().enumerate() {
            let right = if index < cut.present { index >= cut.left } else { cut.missing_right };
            self.moves[place(entry)] = u32::from(right);
        }
        let mut right_excess = 0.0;
        let on_left = self.partition(rows, children, |row, side| {
            right_excess += row.weight * (2.0 * f64::from(side) - 1.0);
            side == 1
        });
        let missing_right =
            if cut.present < rows.len() { cut.missing_right } else { right_excess > 0.0 };
        let rule = SplitRule::Above(threshold_between(below, above));
        (Test { column, rule, missing_right }, on_left)
    }

    /// A [`partition`] that records each row's move. `goes_right` is told what was recorded before.
    #[inline(always)]
    pub(super) fn partition<T: Copy>(
        &mut self,
        rows: &[Row<T>],
        children: &mut [Row<T>],
        mut goes_right: impl FnMut(&Row<T>, u32) -> bool,
    ) -> usize {
        let moves = &mut self.moves[..rows.len()];
        partition(rows, children, |index, row, [left, right]| {
            let is_right = goes_right(row, moves[index]);
            moves[index] = select_unpredictable(is_right, right as u32 | RIGHT, left as u32);
            is_right
        })
    }

    /// Follows that partition in one list, keeping the order on each side.
    pub(super) fn divide(&mut self, feature: usize, node: Range<usize>, on_left: usize) {
        let list = &mut self.features[feature].list[node];
        let (moves, spare) = (&self.moves[..list.len()], &mut self.spare[..list.len()]);
        // Whether the value has changed since each side last took a row.
        let (mut left, mut new_left, mut new_right) = (0, 0, 0);
        for index in 0..list.len() {
            let (moved, is_new) = (moves[place(list[index])], list[index] & NEW_VALUE);
            (new_left, new_right) = (new_left | is_new, new_right | is_new);
            list[left] = moved | new_left;
            spare[index - left] = moved.wrapping_sub(RIGHT + on_left as u32) | new_right;
            left += usize::from(moved < RIGHT);
            (new_left, new_right) = (new_left & moved, new_right & !moved);
        }
        list[on_left..].copy_from_slice(&spare[..moves.len() - on_left]);
    }

    fn value<T>(&self, feature: usize, row: &Row<T>) -> f64 {
        match self.view.table().columns()[self.features[feature].column].cells() {
            Cells::Numbers(values) => values[self.view.ids()[row.at as usize] as usize],
            Cells::Categories { .. } => unreachable!("only numbers are sorted"),
        }
    }
}
