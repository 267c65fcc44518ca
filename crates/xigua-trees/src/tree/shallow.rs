//! A faster way through many small trees, such as a booster's.
//!
//! Each number becomes one byte: its rank among the thresholds that any tree has for its column. A
//! category becomes a bit for each test of it. One instruction then puts a node's test to 64 rows.
//! That is done for every node, but with few nodes it costs far less than walking. Answers are added
//! in the same order, so the bits are the same.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::memberships::{BitAllocator, Memberships};
use super::thresholds::Thresholds;
use super::walk::Source;
use super::{Leaf, SplitRule, Step, Trees};

/// Rows that go through a tree together.
const ROWS: usize = 512;
/// Trees whose answers are added to a row's sum before it is stored again.
const TREES: usize = 8;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bytes([u8; ROWS]);

/// Moves the rows that have reached `leaf` so far, and whose byte is `above` this under the `mask`,
/// to a new leaf.
#[derive(Clone, Copy, Debug)]
struct Move {
    /// Twice the input's index, plus 1 if missing cells go right. The memberships follow those.
    bytes: u32,
    mask: u8,
    above: u8,
    leaf: u8,
    new_leaf: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Shallow {
    /// By input; `None` for a category.
    thresholds: Vec<Option<Box<Thresholds>>>,
    memberships: Vec<Memberships>,
    moves: Vec<Move>,
    /// Each tree's moves, which are the last one's if it has the same splits, and its first value.
    trees: Vec<(Range<usize>, usize)>,
    /// The leaves' values, tree after tree, and padding so that any byte can index a tree's.
    values: Vec<f64>,
}

impl Shallow {
    /// `None` unless the trees answer with a number, and are small enough for bytes.
    pub(super) fn of(trees: &Trees) -> Option<Self> {
        let mut thresholds = vec![Vec::new(); trees.inputs.len()];
        for (tree, _) in trees.members.iter().zip(&trees.repeats).filter(|(_, repeats)| !**repeats)
        {
            if tree.leaves() > 256 || !tree.probabilities.is_empty() {
                return None;
            }
            for (node, input) in tree.nodes.iter().zip(tree.columns()) {
                if let Some(input) = input.filter(|&input| !trees.inputs[input].is_category) {
                    thresholds[input].push(node.value + 0.0);
                }
            }
        }
        let of_input = |all: Vec<f64>| match all.is_empty() {
            true => Some(None),
            false => Thresholds::new(all).map(|table| Some(Box::new(table))),
        };
        let thresholds: Vec<_> = thresholds.into_iter().map(of_input).collect::<Option<_>>()?;
        let mut allocator = BitAllocator::default();
        let (mut moves, mut ranges, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (mut first_move, mut leaf_of_node) = (0, Vec::new());
        for (tree, &repeats) in trees.members.iter().zip(&trees.repeats) {
            let first_value = values.len();
            values.resize(first_value + tree.leaves(), 0.0);
            if !repeats {
                (first_move, leaf_of_node) = (moves.len(), vec![0; tree.node_count()]);
            }
            for node in
                (0..tree.node_count()).filter(|&node| !repeats || tree.nodes[node].slot == 0)
            {
                // A left child keeps its parent's number.
                let leaf = leaf_of_node[node];
                match tree.step(node) {
                    Step::Leaf(Leaf::Value(value)) => {
                        values[first_value + usize::from(leaf)] = value
                    }
                    Step::Leaf(_) => return None,
                    Step::Split { test, left, right } => {
                        let (bytes, mask, above) = match test.rule {
                            SplitRule::Above(threshold) => {
                                let above =
                                    thresholds[test.column].as_ref()?.count_under(threshold);
                                (2 * test.column + usize::from(test.missing_right), u8::MAX, above)
                            }
                            SplitRule::Among(codes) => {
                                let (table, bit) =
                                    allocator.allocate(test.column, codes, test.missing_right)?;
                                (2 * thresholds.len() + table, bit, 0)
                            }
                        };
                        let new_leaf = (moves.len() - first_move + 1) as u8;
                        (leaf_of_node[left], leaf_of_node[right]) = (leaf, new_leaf);
                        moves.push(Move { bytes: bytes as u32, mask, above, leaf, new_leaf });
                    }
                }
            }
            ranges.push((first_move..moves.len(), first_value));
        }
        values.extend([0.0; 256]);
        Some(Self { thresholds, memberships: allocator.tables, moves, trees: ranges, values })
    }

    /// Adds the answers of `members` to `sums`, for the rows with these `ids`.
    pub(super) fn add_to(
        &self,
        sums: &mut [f64],
        sources: &[Source<'_>],
        ids: &[u32],
        members: Range<usize>,
    ) {
        let width = sums.len() / ids.len();
        let mut bytes = vec![Bytes([0; ROWS]); 2 * sources.len() + self.memberships.len()];
        let mut leaves = [Bytes([0; ROWS]); TREES];
        dispatch!(Level::new(), simd => {
            for (ids, sums) in ids.chunks(ROWS).zip(sums.chunks_mut(ROWS * width)) {
                self.encode(simd, sources, ids, &mut bytes);
                for batch in members.clone().step_by(width * TREES) {
                    for first in (batch..members.end).take(width) {
                        // Minus zero pads the last batch, as adding it changes no sum.
                        let mut values = [&[-0.0; 256]; TREES];
                        for (slot, tree) in (0..TREES).zip((first..members.end).step_by(width)) {
                            let (moves, first_value) = &self.trees[tree];
                            values[slot] = &self.values[*first_value..].as_chunks().0[0];
                            // The slot still holds the leaves of the tree before.
                            if first > batch && *moves == self.trees[tree - 1].0 {
                                continue;
                            }
                            let (moves, leaves) = (&self.moves[moves.clone()], &mut leaves[slot]);
                            match self.memberships.is_empty() {
                                true => route::<_, false>(simd, moves, &bytes, leaves),
                                false => route::<_, true>(simd, moves, &bytes, leaves),
                            }
                        }
                        add_values(&mut sums[first % width..], width, &leaves, values);
                    }
                }
            }
        });
    }

    /// Turns the cells at `ids` into bytes.
    #[inline(always)]
    fn encode<S: Simd>(&self, simd: S, sources: &[Source<'_>], ids: &[u32], bytes: &mut [Bytes]) {
        let (of_numbers, of_categories) = bytes.split_at_mut(2 * sources.len());
        for (input, [least, greatest]) in of_numbers.as_chunks_mut().0.iter_mut().enumerate() {
            if let (Some(thresholds), &Source::Numbers(cells)) =
                (&self.thresholds[input], &sources[input])
            {
                let next = if let Some(Source::Numbers(next)) = sources.get(input + 1) {
                    next
                } else {
                    cells
                };
                thresholds.encode(simd, [cells, next], ids, [&mut least.0, &mut greatest.0]);
            }
        }
        for (tests, bits) in self.memberships.iter().zip(of_categories) {
            if let Source::Codes(codes) = sources[tests.input] {
                tests.encode(codes, ids, &mut bits.0);
            }
        }
    }
}

/// Writes the leaf that each row reaches by one tree's `moves`.
#[inline(always)]
fn route<S: Simd, const MASKED: bool>(
    simd: S,
    moves: &[Move],
    bytes: &[Bytes],
    leaves: &mut Bytes,
) {
    let mut reached = [u8x64::splat(simd, 0); ROWS / 64];
    for step in moves {
        let new_leaf = u8x64::splat(simd, step.new_leaf);
        for (reached, bytes) in
            reached.iter_mut().zip(bytes[step.bytes as usize].0.as_chunks::<64>().0)
        {
            let bytes = u8x64::from_slice(simd, bytes);
            let bytes = if MASKED { bytes & step.mask } else { bytes };
            let moves = reached.simd_eq(step.leaf) & bytes.simd_gt(step.above);
            *reached = moves.select(new_leaf, *reached);
        }
    }
    for (reached, leaves) in reached.iter().zip(leaves.0.as_chunks_mut().0) {
        reached.store_array(leaves);
    }
}

/// Adds the value of each row's leaf in each tree to every `width`th sum.
#[inline(always)]
fn add_values(
    sums: &mut [f64],
    width: usize,
    leaves: &[Bytes; TREES],
    values: [&[f64; 256]; TREES],
) {
    for (row, sum) in (0..ROWS).zip(sums.iter_mut().step_by(width)) {
        *sum =
            (0..TREES).fold(*sum, |sum, tree| sum + values[tree][usize::from(leaves[tree].0[row])]);
    }
}
