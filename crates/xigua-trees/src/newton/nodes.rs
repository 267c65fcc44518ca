//! What becomes of one node: its sums, its best split and its children.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::dispatch;
use xigua_core::{Rng, Seed};

use super::Derivatives;
use super::gain::NewtonGain;
use super::grower::Context;
use super::leaves::GrownNode;
use super::noise::GradientMoments;
use super::packed::{self, Packed, Scale};
use super::partition::partition;
use super::pool::NodeHistogram;
use super::scan::{Scanner, Split};
use super::sums::Sums;

/// What the nodes of one tree share, on whichever thread they grow.
pub(super) struct Growth<'g> {
    pub(super) context: &'g Context<'g>,
    pub(super) derivatives: Derivatives<'g>,
    /// By position. A node may round its own rows afresh while other threads read theirs.
    pub(super) packed: &'g [AtomicU64],
    /// The features that the tree may use, as indices of their locations.
    pub(super) allowed: Arc<[u32]>,
}

pub(super) struct OpenNode<'r> {
    pub(super) rows: &'r mut [u32],
    /// The rows outside the sample, which are sent down the tree but do not shape it.
    pub(super) unsampled: &'r mut [u32],
    depth: usize,
    total: Packed,
    /// Zero unless levels have costs.
    moments: GradientMoments,
    scale: Scale,
    /// The locations of the features that may have a split; `None` if the node must be a leaf.
    pub(super) locations: Option<Arc<[u32]>>,
    /// `None` if the node is a leaf, or is [summed as it is searched](Sums::Rows).
    histogram: Option<NodeHistogram>,
}

/// A node's best split, and what it gains.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    split: Split,
    pub(super) gain: f64,
}

/// The working memory and the random numbers of a run of nodes on one thread.
pub(super) struct Searcher {
    scanner: Box<Scanner>,
    rng: Rng,
    /// The locations that the current node has drawn.
    drawn: Vec<u32>,
}

impl Growth<'_> {
    /// Lends `work` a searcher that draws from `seed`.
    pub(super) fn searching<T>(&self, seed: Seed, work: impl FnOnce(&mut Searcher) -> T) -> T {
        let scanner = self.context.scanners.take().unwrap_or_else(|| Box::new(Scanner::new()));
        let mut searcher = Searcher { scanner, rng: seed.rng(), drawn: Vec::new() };
        let result = work(&mut searcher);
        self.context.scanners.put(searcher.scanner);
        result
    }

    pub(super) fn root<'r>(
        &self,
        (rows, unsampled): (&'r mut [u32], &'r mut [u32]),
        scale: Scale,
    ) -> OpenNode<'r> {
        let mut root = OpenNode::new((rows, unsampled), 0, 0, scale);
        if self.context.settings.max_depth > 0 && !self.allowed.is_empty() {
            self.sum_afresh(&mut root);
        }
        root
    }

    /// Gives the node its total, every allowed feature and, if it needs one, its histogram.
    fn sum_afresh(&self, node: &mut OpenNode<'_>) {
        let Context { table, pool, .. } = self.context;
        pool.recycle(node.histogram.take());
        node.histogram = self.needs_histogram(node).then(|| pool.of(node.rows, self.packed));
        let of_row = |&row: &u32| self.packed[row as usize].load(Relaxed);
        node.total = match &node.histogram {
            Some(histograms) => histograms[0].total(table.lines[0]),
            None => node.rows.iter().map(of_row).fold(0, u64::wrapping_add),
        };
        node.moments = self.moments_of(node);
        node.locations = Some(self.allowed.clone());
    }

    fn moments_of(&self, node: &OpenNode<'_>) -> GradientMoments {
        let rows = if self.context.has_level_costs { &*node.rows } else { &[] };
        let weights = self.context.table.weights.as_deref();
        GradientMoments::of(rows, self.derivatives, weights, node.scale)
    }

    fn needs_histogram(&self, node: &OpenNode<'_>) -> bool {
        node.rows.len() > self.context.most_without_histogram
    }

    /// The node's best split; `None` if it is a leaf.
    pub(super) fn choose(
        &self,
        node: &mut OpenNode<'_>,
        searcher: &mut Searcher,
    ) -> Option<Choice> {
        let (settings, mut split) = (&self.context.settings, self.best_split(node, searcher));
        if node.needs_finer_scale(split) && self.rescale(node) {
            split = self.best_split(node, searcher);
        }
        let (split, live) = (split?, &searcher.scanner.live[..]);
        let gain = NewtonGain::new(settings, node.scale).of_split(split.left, node.total)?;
        // A feature without a cut here has none further down, unless it was not asked, or the
        // least Hessian of a leaf can fall.
        let is_final = settings.node_fraction.is_none() && settings.min_leaf == 0.0;
        if is_final && node.locations.as_ref().is_some_and(|all| live.len() < all.len()) {
            node.locations = Some(live.into());
        }
        (gain >= settings.min_gain).then_some(Choice { split, gain })
    }

    /// Makes the node a leaf.
    pub(super) fn close<'r>(&self, node: OpenNode<'r>) -> GrownNode<'r> {
        self.context.pool.recycle(node.histogram);
        GrownNode::Leaf([node.rows, node.unsampled])
    }

    /// Moves the node's rows to its children. `spare` has room for all of them.
    pub(super) fn split<'r>(
        &self,
        node: OpenNode<'r>,
        Choice { split, gain }: Choice,
        spare: &mut [u32],
    ) -> (GrownNode<'r>, [OpenNode<'r>; 2]) {
        let Context { table, settings, level, .. } = self.context;
        let feature = &table.features[split.feature];
        let [rows, unsampled] = [node.rows, node.unsampled].map(|rows| {
            let on_left = partition(*level, rows, spare, &feature.codes, split.bin_split);
            rows.split_at_mut(on_left)
        });
        let lightest_child = NewtonGain::new(settings, node.scale).lightest_child;
        let child = |rows, total| {
            let child = OpenNode::new(rows, node.depth + 1, total, node.scale);
            let may_split = child.depth < settings.max_depth
                && child.rows.len() > 1
                && packed::hessian(total) >= 2.0 * lightest_child
                && self.copies_in(&child) >= 2.0 * settings.min_leaf;
            OpenNode { locations: node.locations.as_ref().filter(|_| may_split).cloned(), ..child }
        };
        let mut left = child((rows.0, unsampled.0), split.left);
        let mut right = child((rows.1, unsampled.1), node.total.wrapping_sub(split.left));
        let mut children = [&mut left, &mut right];
        children.sort_by_key(|child| child.rows.len());
        self.derive_child_sums((node.moments, node.histogram), children);
        (GrownNode::Split { test: feature.test(&split.bin_split), gain }, [left, right])
    }

    /// The node's rows, where one of weight k is k copies.
    fn copies_in(&self, node: &OpenNode<'_>) -> f64 {
        let Context { table, settings, .. } = self.context;
        match table.weights.as_ref().filter(|_| settings.min_leaf > 0.0) {
            Some(weights) => node.rows.iter().map(|&row| weights[row as usize]).sum(),
            None => node.rows.len() as f64,
        }
    }

    fn best_split(&self, node: &OpenNode<'_>, searcher: &mut Searcher) -> Option<Split> {
        let Context { table, settings, level, .. } = self.context;
        let (mut locations, rows) = (node.locations.as_deref()?, &*node.rows);
        let mut measure = NewtonGain::new(settings, node.scale);
        measure.chance_gain = node.moments.chance_gain(node.total);
        // Half a row less, as a leaf of exactly so many must not be lost to rounding.
        let guard = (settings.min_leaf - 0.5) / self.copies_in(node) * packed::hessian(node.total);
        measure.lightest_child = measure.lightest_child.max(guard.ceil());
        let Searcher { rng, drawn, scanner } = searcher;
        if let Some(fraction) = settings.node_fraction {
            draw_in_order(locations, fraction, rng, drawn);
            locations = drawn;
        }
        let sums = node.histogram.as_deref().map_or(Sums::Rows(rows, self.packed), Sums::Kept);
        let draw =
            settings.random_thresholds.then_some(|| rows[rng.below(rows.len() as u32) as usize]);
        dispatch!(*level, simd => {
            scanner.best_split(simd, &measure, (table, locations), (sums, node.total), draw)
        })
    }

    /// Gives the children the sums that they need. Only the smaller one's rows are added up: the
    /// larger one's sums are what is left of their parent's.
    fn derive_child_sums(
        &self,
        (moments, histogram): (GradientMoments, Option<NodeHistogram>),
        [small, large]: [&mut OpenNode<'_>; 2],
    ) {
        if small.locations.is_some() || large.locations.is_some() {
            small.moments = self.moments_of(small);
            large.moments = moments - small.moments;
        }
        let (Some(mut parent), pool) = (histogram, &self.context.pool) else { return };
        let needs_one = |child: &OpenNode| child.locations.is_some() && self.needs_histogram(child);
        if !needs_one(small) && !needs_one(large) {
            return pool.recycle(Some(parent));
        }
        let of_small = pool.of(small.rows, self.packed);
        pool.subtract(&mut parent, &of_small);
        for (child, histogram) in [(small, of_small), (large, parent)] {
            match child.locations {
                Some(_) => child.histogram = Some(histogram),
                None => pool.recycle(Some(histogram)),
            }
        }
    }

    /// Rounds the node's rows afresh, if a scale of their own is much finer. Returns whether it did.
    fn rescale(&self, node: &mut OpenNode<'_>) -> bool {
        let [gradients, hessians] = [self.derivatives.gradients, self.derivatives.hessians]
            .map(|all| node.rows.iter().map(|&row| all[row as usize]).collect::<Vec<_>>());
        let own = Derivatives { gradients: &gradients, hessians: &hessians };
        let scale = Scale::of(self.context.level, own);
        if (scale.gradient / node.scale.gradient).max(scale.hessian / node.scale.hessian) < 64.0 {
            return false;
        }
        for ((&row, gradient), hessian) in node.rows.iter().zip(gradients).zip(hessians) {
            self.packed[row as usize].store(scale.pack(gradient, hessian), Relaxed);
        }
        node.scale = scale;
        self.sum_afresh(node);
        true
    }
}

/// Makes `drawn` a random `fraction` of `all`, and at least one.
fn draw_in_order(all: &[u32], fraction: f64, rng: &mut Rng, drawn: &mut Vec<u32>) {
    let (wanted, mut count) = ((fraction * all.len() as f64).round().max(1.0) as u32, 0);
    drawn.resize(all.len(), 0);
    // Without a branch, which would be hard to predict.
    for (&item, remaining) in all.iter().zip((1..all.len() as u32 + 1).rev()) {
        drawn[count as usize] = item;
        count += u32::from(rng.below(remaining) < wanted - count);
    }
    drawn.truncate(count as usize);
}

impl<'r> OpenNode<'r> {
    /// A node that must be a leaf until it is given its locations.
    fn new(
        (rows, unsampled): (&'r mut [u32], &'r mut [u32]),
        depth: usize,
        total: Packed,
        scale: Scale,
    ) -> Self {
        let (moments, locations, histogram) = Default::default();
        Self { rows, unsampled, depth, total, moments, scale, locations, histogram }
    }

    /// Whether rounding may have hidden its best split, as it does where other rows' gradients or
    /// weights dwarf its own. The rounding error of a sum grows with the root of its rows.
    fn needs_finer_scale(&self, best: Option<Split>) -> bool {
        let (rows, left) = (self.rows.len() as f64, best.map_or(0, |split| split.left));
        let signal =
            packed::gradient(left).abs() + packed::gradient(self.total.wrapping_sub(left)).abs();
        let is_coarse =
            signal * signal < 4096.0 * rows || packed::hessian(self.total) < 16.0 * rows;
        self.depth > 0 && self.locations.is_some() && is_coarse
    }
}
