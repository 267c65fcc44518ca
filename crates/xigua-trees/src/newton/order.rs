//! The order in which a tree's nodes are split. Either way, they are listed left before right.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use xigua_core::Seed;

use super::leaves::GrownNode;
use super::nodes::{Choice, Growth, OpenNode};
use crate::cut::Score;

/// The fewest cells under a node whose subtree is worth handing to another thread.
const PARALLEL_CELLS: usize = 1 << 15;

enum Slot<'r> {
    Open(OpenNode<'r>, Option<Choice>),
    /// With its left child's slot, which the right one's follows.
    Split(GrownNode<'r>, usize),
}

impl Growth<'_> {
    /// Splits every node that can be. Large subtrees grow side by side, each with its own random
    /// numbers. Which those are depends on their rows, and not on the threads.
    pub(super) fn depth_first<'r>(
        &self,
        root: OpenNode<'r>,
        spare: &mut [u32],
        seed: Seed,
    ) -> Vec<GrownNode<'r>> {
        let is_large = |node: &OpenNode| {
            node.locations.is_some() && node.rows.len() * self.allowed.len() >= PARALLEL_CELLS
        };
        let (mut nodes, mut pending) = (Vec::with_capacity(64), Vec::with_capacity(16));
        pending.push(root);
        self.searching(seed, |searcher| {
            while let Some(mut node) = pending.pop() {
                let Some(choice) = self.choose(&mut node, searcher) else {
                    nodes.push(self.close(node));
                    continue;
                };
                let (split, [left, right]) = self.split(node, choice, spare);
                nodes.push(split);
                if !(is_large(&left) && is_large(&right)) {
                    pending.extend([right, left]);
                    continue;
                }
                let seed = seed.nth(nodes.len());
                let (for_left, for_right) =
                    spare.split_at_mut(left.rows.len() + left.unsampled.len());
                let (left, right) = rayon::join(
                    || self.depth_first(left, for_left, seed.nth(0)),
                    || self.depth_first(right, for_right, seed.nth(1)),
                );
                nodes.extend(left.into_iter().chain(right));
            }
        });
        nodes
    }

    /// Splits the leaf that gains most, until there are `most`.
    pub(super) fn best_first<'r>(
        &self,
        root: OpenNode<'r>,
        most: usize,
        spare: &mut [u32],
        seed: Seed,
    ) -> Vec<GrownNode<'r>> {
        let (mut slots, mut queue, mut new) = (Vec::new(), BinaryHeap::new(), vec![root]);
        self.searching(seed, |searcher| {
            for leaves in 1..=most {
                for mut node in new.drain(..) {
                    let choice =
                        (leaves < most).then(|| self.choose(&mut node, searcher)).flatten();
                    queue.extend(
                        choice.map(|choice| (Score::of(choice.gain), Reverse(slots.len()))),
                    );
                    slots.push(Some(Slot::Open(node, choice)));
                }
                let Some((_, Reverse(best))) = queue.pop().filter(|_| leaves < most) else { break };
                if let Some(Slot::Open(node, Some(choice))) = slots[best].take() {
                    let (split, children) = self.split(node, choice, spare);
                    slots[best] = Some(Slot::Split(split, slots.len()));
                    new.extend(children);
                }
            }
        });
        let (mut nodes, mut pending) = (Vec::new(), vec![0]);
        while let Some(slot) = pending.pop().and_then(|at| slots[at].take()) {
            match slot {
                Slot::Open(node, _) => nodes.push(self.close(node)),
                Slot::Split(split, left) => {
                    nodes.push(split);
                    pending.extend([left + 1, left]);
                }
            }
        }
        nodes
    }
}
