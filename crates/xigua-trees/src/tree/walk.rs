//! Walking down one tree.
//!
//! A single walk is a chain of dependent loads and unpredictable branches. Here [`LANES`] rows walk
//! in step without branches, so that their loads overlap.

use std::hint::select_unpredictable;

use xigua_core::MISSING;

use super::{LARGE_SET, MISSING_RIGHT, Node, SMALL_SET, Tree};

pub(super) const LANES: usize = 16;

/// One column's cells for rows that walk together. A category's code is held as the number's bits,
/// and every missing cell is NaN.
type Lanes = [f64; LANES];

pub(super) enum Source<'a> {
    Numbers(&'a [f64]),
    Codes(&'a [u32]),
}

impl Source<'_> {
    #[inline(always)]
    pub(super) fn cell(&self, id: u32) -> f64 {
        match self {
            Self::Numbers(values) => values[id as usize],
            Self::Codes(codes) if codes[id as usize] == MISSING => f64::NAN,
            Self::Codes(codes) => f64::from_bits(codes[id as usize].into()),
        }
    }
}

/// The leaves that one row reaches in up to [`LANES`] `trees`, which walk in step. Its `cells` are
/// the leaves' slot, and then each input.
pub(super) fn walk_together(trees: &[&Tree], cells: &[f64], has_missing: bool) -> [u32; LANES] {
    let mut at = [0; LANES];
    for _ in 0..trees.iter().map(|tree| tree.depth).max().unwrap_or(0) {
        for (index, tree) in at.iter_mut().zip(trees) {
            let node = tree.nodes[*index as usize];
            let cell = cells[node.slot as usize];
            // The flags are a second read from memory.
            let goes_right = match has_missing || tree.has_categories {
                true => tree.goes_right(tree.flags[*index as usize], node, cell),
                false => cell > node.value,
            };
            *index = node.left + u32::from(goes_right);
        }
    }
    at
}

/// A block of rows, as groups of [`LANES`]: for each group, the leaves' slot and then each input.
pub(super) struct Tile {
    cells: Vec<Lanes>,
    slots: usize,
    pub(super) has_missing: bool,
}

impl Tile {
    pub(super) fn gather(sources: &[Source<'_>], ids: &[u32]) -> Self {
        let slots = sources.len() + 1;
        let mut cells = vec![[f64::NEG_INFINITY; LANES]; slots * ids.len().div_ceil(LANES)];
        let mut has_missing = false;
        for (slot, source) in (1..).zip(sources) {
            for (group, ids) in cells.chunks_exact_mut(slots).zip(ids.chunks(LANES)) {
                for (cell, &id) in group[slot].iter_mut().zip(ids) {
                    *cell = source.cell(id);
                    has_missing |= cell.is_nan();
                }
            }
        }
        Self { cells, slots, has_missing }
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &[Lanes]> {
        self.cells.chunks_exact(self.slots)
    }
}

impl Tree {
    /// The leaf that each row of a group reaches.
    #[inline]
    pub(super) fn walk(&self, cells: &[Lanes], has_missing: bool) -> [u32; LANES] {
        if has_missing || self.has_categories {
            self.walk_by(cells, |index, node, cell| self.goes_right(self.flags[index], node, cell))
        } else {
            self.walk_by(cells, |_, node, cell| cell > node.value)
        }
    }

    #[inline(always)]
    fn walk_by(&self, cells: &[Lanes], right: impl Fn(usize, Node, f64) -> bool) -> [u32; LANES] {
        let mut at = [0; LANES];
        for _ in 0..self.depth {
            let mut slots_read = 0;
            for (lane, index) in at.iter_mut().enumerate() {
                // SAFETY: `Tree::build` makes every child an index of `nodes`, and a leaf's cell of
                // minus infinity keeps it from leading to the node after it. `Trees::new` numbers
                // every slot within its inputs, and a tile has cells for each of those.
                #[expect(unsafe_code, reason = "the checks take a third of the time")]
                let (node, cell) = unsafe {
                    let node = *self.nodes.get_unchecked(*index as usize);
                    (node, cells.get_unchecked(node.slot as usize)[lane])
                };
                *index = node.left + u32::from(right(*index as usize, node, cell));
                slots_read |= node.slot;
            }
            if slots_read == 0 {
                break;
            }
        }
        at
    }

    #[inline(always)]
    pub(super) fn goes_right(&self, flags: u8, node: Node, cell: f64) -> bool {
        let (set, code) = (node.value.to_bits(), cell.to_bits());
        let present = if flags & LARGE_SET != 0 {
            self.sets[set as usize].contains(code as u32)
        } else {
            let is_among = set >> code.min(63) & 1 == 1;
            select_unpredictable(flags & SMALL_SET != 0, is_among, cell > node.value)
        };
        select_unpredictable(cell.is_nan(), flags & MISSING_RIGHT != 0, present)
    }

    #[inline]
    pub(super) fn add_leaves(
        &self,
        leaves: &[u32],
        scale: f64,
        sums: &mut [f64],
        (width, output): (usize, usize),
    ) {
        let values = leaves.iter().map(|&leaf| self.nodes[leaf as usize].value);
        if !self.probabilities.is_empty() {
            for (value, sums) in values.zip(sums.chunks_exact_mut(width)) {
                for entry in self.probabilities_from(value) {
                    sums[entry.class as usize] += entry.probability * scale;
                }
            }
        } else if width == 1 {
            values.zip(sums).for_each(|(value, sum)| *sum += value * scale);
        } else {
            values
                .zip(sums[output..].iter_mut().step_by(width))
                .for_each(|(value, sum)| *sum += value * scale);
        }
    }
}
