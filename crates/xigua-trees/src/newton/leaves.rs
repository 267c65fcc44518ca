//! A grown tree whose leaves still need their values.

use rayon::prelude::*;

use super::{Derivatives, NewtonSettings};
use crate::tree::{Leaf, Step, Test, Tree};

/// The rows that one thread takes at a time, and that stay in cache. Sums depend on this number,
/// and not on the threads.
const STRETCH: usize = 1 << 14;

/// A node that needs no more work.
pub(super) enum GrownNode<'r> {
    /// The positions of its sampled rows and of its others. Each ascend.
    Leaf([&'r [u32]; 2]),
    Split {
        test: Test,
        gain: f64,
    },
}

/// What [`NewtonGrower::grow`](super::NewtonGrower::grow) gives: a tree's splits, and the training
/// rows that reach each leaf, from left to right.
pub struct NewtonTree<'a> {
    tree: Tree,
    gains: Vec<(usize, f64)>,
    /// Each leaf's index in the tree.
    nodes: Vec<usize>,
    /// Each leaf's sampled rows, and its others.
    parts: Vec<[&'a [u32]; 2]>,
    /// Where each row is among all those lists. With it, later passes read the rows in order.
    part_of_row: &'a [u32],
    settings: &'a NewtonSettings,
    derivatives: Derivatives<'a>,
}

/// Which of the rows that reach a leaf give it its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafRows {
    /// Those that shaped the tree.
    Sampled,
    /// The others too.
    All,
}

impl LeafRows {
    fn of<T>(self, parts: &[T; 2]) -> &[T] {
        &parts[..1 + usize::from(self == Self::All)]
    }
}

impl<'a> NewtonTree<'a> {
    /// The tree of these nodes, which come left before right. `part_of_row` is room for each row.
    pub(super) fn new(
        grown: Vec<GrownNode<'a>>,
        part_of_row: &'a mut [u32],
        settings: &'a NewtonSettings,
        derivatives: Derivatives<'a>,
    ) -> Self {
        let (leaves, mut gains) = (grown.len().div_ceil(2), Vec::with_capacity(grown.len() / 2));
        let (mut nodes, mut parts) = (Vec::with_capacity(leaves), Vec::with_capacity(leaves));
        let mut grown = grown.into_iter();
        let tree = Tree::build((), |index, ()| match grown.next().expect("a split has children") {
            GrownNode::Split { test, gain } => {
                gains.push((test.column, gain));
                Step::Split { test, left: (), right: () }
            }
            GrownNode::Leaf(rows) => {
                nodes.push(index);
                parts.push(rows);
                Step::Leaf(Leaf::Value(0.0))
            }
        });
        write_parts(parts.as_flattened(), part_of_row);
        Self { tree, gains, nodes, parts, part_of_row, settings, derivatives }
    }

    /// For each leaf, the positions of the sampled rows that reach it.
    pub fn leaves(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.parts.iter().map(|[sampled, _]| *sampled)
    }

    /// For each leaf, the positions of those `rows`.
    pub fn rows(&self, rows: LeafRows) -> impl Iterator<Item = impl Iterator<Item = &u32> + Clone> {
        self.parts.iter().map(move |parts| rows.of(parts).iter().copied().flatten())
    }

    /// Each leaf's Newton step, from the derivatives as they were before any rounding.
    pub fn steps(&self) -> Vec<f64> {
        self.steps_for(self.derivatives, LeafRows::Sampled)
    }

    /// The steps that other derivatives give the same leaves.
    pub fn steps_for(
        &self,
        Derivatives { gradients, hessians }: Derivatives<'_>,
        rows: LeafRows,
    ) -> Vec<f64> {
        let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let sums_in = |(stretch, part_of_row): (usize, &[u32])| {
            let mut sums = vec![[[0.0; 2]; 2]; self.parts.len()];
            let (by_part, first) = (sums.as_flattened_mut(), stretch * STRETCH);
            let derivatives = gradients[first..].iter().zip(&hessians[first..]);
            for (&part, (&gradient, &hessian)) in part_of_row.iter().zip(derivatives) {
                by_part[part as usize] = add(by_part[part as usize], [gradient, hessian]);
            }
            sums
        };
        let stretches: Vec<_> =
            self.part_of_row.par_chunks(STRETCH).enumerate().map(sums_in).collect();
        let step = |leaf: usize| {
            let parts = stretches.iter().flat_map(|sums| rows.of(&sums[leaf]));
            self.settings.step(parts.copied().fold([0.0; 2], add).into())
        };
        (0..self.parts.len()).map(step).collect()
    }

    /// Adds each leaf's value to the score of every training row that reaches it, sampled or not.
    ///
    /// # Panics
    /// Unless there is a score for each row, and a value for each leaf.
    pub fn add_to(&self, scores: &mut [f64], values: &[f64]) {
        let stretches = scores[..self.part_of_row.len()].par_chunks_mut(STRETCH);
        stretches.zip(self.part_of_row.par_chunks(STRETCH)).for_each(|(scores, parts)| {
            scores
                .iter_mut()
                .zip(parts)
                .for_each(|(score, &part)| *score += values[part as usize / 2]);
        });
    }

    /// The tree with these `values` in its leaves, and the column and gain of each split.
    pub fn finish(self, values: &[f64]) -> (Tree, Vec<(usize, f64)>) {
        (filled(self.tree, &self.nodes, values), self.gains)
    }

    /// A copy of the tree with these `values` in its leaves.
    pub fn with_values(&self, values: &[f64]) -> Tree {
        filled(self.tree.clone(), &self.nodes, values)
    }
}

fn filled(mut tree: Tree, leaves: &[usize], values: &[f64]) -> Tree {
    leaves.iter().zip(values).for_each(|(&leaf, &value)| tree.set_leaf(leaf, Leaf::Value(value)));
    tree
}

/// Writes each of the `parts`' index at each of its rows. Those are scattered, so all the parts take
/// turns on one stretch.
fn write_parts(parts: &[&[u32]], part_of_row: &mut [u32]) {
    let share = part_of_row.len().div_ceil(rayon::current_num_threads()).next_multiple_of(STRETCH);
    part_of_row.par_chunks_mut(share).enumerate().for_each(|(index, of_share)| {
        let first = index * share;
        let from_first = |rows: &&[u32]| rows.partition_point(|&row| (row as usize) < first);
        let mut starts: Vec<usize> =
            parts.iter().map(|rows| if first == 0 { 0 } else { from_first(rows) }).collect();
        for (first, stretch) in (first..).step_by(STRETCH).zip(of_share.chunks_mut(STRETCH)) {
            for ((part, rows), start) in (0..).zip(parts).zip(&mut starts) {
                let mut at = *start;
                while let Some(cell) =
                    rows.get(at).and_then(|&row| stretch.get_mut(row as usize - first))
                {
                    (*cell, at) = (part, at + 1);
                }
                *start = at;
            }
        }
    });
}
