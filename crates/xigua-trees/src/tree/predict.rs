//! Sending batches of rows down trees.

use std::ops::Range;

use rayon::prelude::*;
use xigua_core::{Error, Result, Rows};

use super::memberships::BitAllocator;
use super::shallow::Shallow;
use super::trees::Input;
use super::walk::{LANES, Source, Tile, walk_together};
use super::{SplitRule, Step, Tree, Trees};

/// The cells copied out for one block of rows: from a quarter of a second-level cache, to several.
const BLOCK_CELLS: [usize; 2] = [1 << 15, 1 << 19];

/// So few rows would leave most lanes idle, so trees walk in step in their place.
const FEW_ROWS: usize = 6;

/// With fewer rows, or fewer nodes in a tree, putting the rows in order gains less than it costs.
const ORDERED_FROM: usize = 4096;

impl Trees {
    /// Adds the answers of the trees in `members` to `sums`, which has the same number of values
    /// for each of the `rows`.
    ///
    /// With k values for a row, tree t adds its leaf's number to value t mod k, and a leaf of
    /// classes adds each probability to the value of its class.
    ///
    /// # Errors
    /// If the table lacks a column that a tree reads, or there are no such trees.
    ///
    /// # Panics
    /// If a leaf has a class that `sums` has no value for.
    pub fn add_to(&self, sums: &mut [f64], rows: &Rows<'_>, members: Range<usize>) -> Result<()> {
        self.add_scaled(sums, 1.0, rows, members)
    }

    /// [`add_to`](Self::add_to), with each answer multiplied by `scale`.
    pub(super) fn add_scaled(
        &self,
        sums: &mut [f64],
        scale: f64,
        rows: &Rows<'_>,
        members: Range<usize>,
    ) -> Result<()> {
        let width = sums.len() / rows.len().max(1);
        let valid = self.members.get(members.clone()).is_some() && sums.len() == width * rows.len();
        Error::check_model(valid, "the sums do not match the trees and rows")?;
        if sums.is_empty() {
            return Ok(());
        }
        if rows.len() <= FEW_ROWS {
            return self.add_row_by_row(sums, scale, rows, members);
        }
        if scale == 1.0
            && members.len() >= 8
            && rows.len() >= 128
            && let Some(shallow) = self.shallow.get_or_init(|| Shallow::of(self))
        {
            let sources = self.sources(rows)?;
            in_blocks(rows, sums, 1024, |ids, sums| {
                shallow.add_to(sums, &sources, ids, members.clone())
            });
            return Ok(());
        }
        let nodes = self.members[members.clone()].first().map_or(0, Tree::node_count);
        if members.len() < 8 || nodes.min(rows.len()) < ORDERED_FROM {
            return self.add_by_walking(sums, scale, rows, members);
        }
        // Rows that end near each other in one tree take much the same paths through the others.
        let leaves = self.leaves_reached(rows)?;
        let mut order: Vec<(u32, u32)> = leaves.into_iter().zip(0..).collect();
        order.par_sort_unstable();
        let ids: Vec<u32> = order.iter().map(|&(_, at)| rows.ids()[at as usize]).collect();
        let places = || order.iter().map(|&(_, at)| at as usize * width..(at as usize + 1) * width);
        let mut ordered: Vec<f64> = places().flat_map(|place| &sums[place]).copied().collect();
        self.add_by_walking(&mut ordered, scale, &Rows::of(rows.table(), &ids)?, members)?;
        places()
            .zip(ordered.chunks_exact(width))
            .for_each(|(place, new)| sums[place].copy_from_slice(new));
        Ok(())
    }

    fn add_row_by_row(
        &self,
        sums: &mut [f64],
        scale: f64,
        rows: &Rows<'_>,
        members: Range<usize>,
    ) -> Result<()> {
        let (sources, width) = (self.sources(rows)?, sums.len() / rows.len());
        let is_walked = |member: usize| member == members.start || !self.repeats[member];
        let walked = members.clone().filter(|&member| is_walked(member));
        let walked: Vec<&Tree> = walked.map(|member| &self.members[member]).collect();
        for (&id, sums) in rows.ids().iter().zip(sums.chunks_exact_mut(width)) {
            let cells = sources.iter().map(|source| source.cell(id));
            let cells = Vec::from_iter([f64::NEG_INFINITY].into_iter().chain(cells));
            let has_missing = cells.iter().any(|cell| cell.is_nan());
            let mut leaves =
                walked.chunks(LANES).flat_map(|trees| walk_together(trees, &cells, has_missing));
            let (outputs, mut leaf) = ((0..width).cycle().skip(members.start % width), 0);
            for (member, output) in members.clone().zip(outputs) {
                if is_walked(member) {
                    leaf = leaves.next().unwrap_or_default();
                }
                self.members[member].add_leaves(&[leaf], scale, sums, (width, output));
            }
        }
        Ok(())
    }

    fn add_by_walking(
        &self,
        sums: &mut [f64],
        scale: f64,
        rows: &Rows<'_>,
        members: Range<usize>,
    ) -> Result<()> {
        let (sources, width) = (self.sources(rows)?, sums.len() / rows.len());
        // A large tree must be walked by many rows before the next, to repay fetching it.
        let [fewest, most] = BLOCK_CELLS.map(|cells| cells / (sources.len() + width));
        let nodes = self.members[members.clone()].first().map_or(0, Tree::node_count);
        let per_task = rows.len().div_ceil(4 * rayon::current_num_threads());
        let block =
            nodes.min(per_task).clamp(fewest.min(2048), most).max(1).next_multiple_of(LANES);
        in_blocks(rows, sums, block, |ids, sums| {
            let tile = Tile::gather(&sources, ids);
            for member in members.clone() {
                let tree = &self.members[member];
                for (cells, sums) in tile.groups().zip(sums.chunks_mut(LANES * width)) {
                    tree.add_leaves(
                        &tree.walk(cells, tile.has_missing),
                        scale,
                        sums,
                        (width, member % width),
                    );
                }
            }
        });
        Ok(())
    }

    /// The index of the leaf of the first tree that each row reaches.
    pub(crate) fn leaves_reached(&self, rows: &Rows<'_>) -> Result<Vec<u32>> {
        let (sources, tree) = (self.sources(rows)?, &self.members[0]);
        if let Some(leaves) = tree.leaves_of_stump(&sources, rows.ids()) {
            return Ok(leaves);
        }
        let mut leaves = Vec::with_capacity(rows.len() + LANES);
        for ids in
            rows.ids().chunks((BLOCK_CELLS[0] / (sources.len() + 1) + 1).next_multiple_of(LANES))
        {
            let tile = Tile::gather(&sources, ids);
            leaves.extend(tile.groups().flat_map(|cells| tree.walk(cells, tile.has_missing)));
        }
        leaves.truncate(rows.len());
        Ok(leaves)
    }

    /// The most probable class of each row under the first tree; of equals, the first.
    pub(crate) fn classify(&self, rows: &Rows<'_>) -> Result<Vec<u32>> {
        let (mut answers, tree) = (self.leaves_reached(rows)?, &self.members[0]);
        let mut class_of_leaf = vec![None; tree.node_count()];
        for answer in &mut answers {
            let leaf = *answer as usize;
            *answer = *class_of_leaf[leaf].get_or_insert_with(|| tree.likeliest_class(leaf));
        }
        Ok(answers)
    }

    pub(super) fn sources<'a>(&self, rows: &Rows<'a>) -> Result<Vec<Source<'a>>> {
        let source = |input: &Input| match input.is_category {
            true => rows.table().codes(input.column).map(Source::Codes),
            false => rows.table().numbers(input.column).map(Source::Numbers),
        };
        self.inputs.iter().map(source).collect()
    }
}

impl Tree {
    /// A tree of one test reads its column in place, as AdaBoost asks it in every round.
    fn leaves_of_stump(&self, sources: &[Source<'_>], ids: &[u32]) -> Option<Vec<u32>> {
        let (1, Step::Split { test, left, .. }) = (self.depth, self.step(0)) else { return None };
        let leaf = |right: bool| left as u32 + u32::from(right);
        match (test.rule, &sources[test.column]) {
            (SplitRule::Above(threshold), Source::Numbers(cells)) => {
                let goes_right =
                    |cell: f64| (cell > threshold) | (test.missing_right & cell.is_nan());
                Some(ids.iter().map(|&id| leaf(goes_right(cells[id as usize]))).collect())
            }
            (SplitRule::Among(right), Source::Codes(codes)) => {
                let (mut allocator, mut sides) = (BitAllocator::default(), vec![0; ids.len()]);
                allocator.allocate(test.column, right, test.missing_right)?;
                allocator.tables[0].encode(codes, ids, &mut sides);
                Some(sides.into_iter().map(|side| leaf(side != 0)).collect())
            }
            _ => None,
        }
    }
}

/// Gives `add` the ids and the sums of each `block` of rows, in parallel if there are several.
fn in_blocks(
    rows: &Rows<'_>,
    sums: &mut [f64],
    block: usize,
    add: impl Fn(&[u32], &mut [f64]) + Sync,
) {
    if rows.len() <= block {
        return add(rows.ids(), sums);
    }
    let width = sums.len() / rows.len();
    rows.ids()
        .par_chunks(block)
        .zip(sums.par_chunks_mut(block * width))
        .for_each(|(ids, sums)| add(ids, sums));
}
