//! Growing one tree, node by node.

use std::ops::Range;
use std::rc::Rc;

use fearless_simd::{Level, dispatch};
use xigua_core::{Rng, Seed};

use super::gain::NewtonGain;
use super::leaves::{LeafRanges, NewtonTree};
use super::noise::GradientMoments;
use super::packed::{self, Packed, Scale};
use super::partition::partition;
use super::pool::{HistogramPool, NodeHistogram};
use super::scan::{Scanner, Split};
use super::sums::{Sums, most_without_histogram};
use super::{Derivatives, NewtonSettings, NewtonTable};
use crate::cut::{BinSplit, has_level_costs};
use crate::tree::{Leaf, Step, Tree};

/// Grows one tree after another on a [`NewtonTable`], and keeps its working memory between them.
///
/// ```
/// use xigua_core::{Dataset, Table, Target};
/// use xigua_trees::engine::{Derivatives, NewtonGrower, NewtonSettings, NewtonTable};
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0]])?;
/// let data = Dataset::new(features, Target::numbers("y", vec![3.0, 3.0, -8.0])?)?;
/// let table = NewtonTable::new(&data.view());
/// let settings = NewtonSettings { max_depth: 6, l2: 1.0, ..Default::default() };
///
/// // Of half the squared error, where every prediction is 0.
/// let derivatives = Derivatives { gradients: &[-3.0, -3.0, 8.0], hessians: &[1.0; 3] };
/// let mut grower = NewtonGrower::new(&table, settings);
/// assert_eq!(grower.grow(derivatives, None, None).steps(), [2.0, -4.0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
pub struct NewtonGrower<'a> {
    table: &'a NewtonTable,
    settings: NewtonSettings,
    /// Whether any category has levels that cost it something.
    has_level_costs: bool,
    most_without_histogram: usize,
    level: Level,
    /// Every position; each node has a range of them.
    rows: Vec<u32>,
    spare: Vec<u32>,
    packed: Vec<Packed>,
    /// The features that the current tree may use, as indices of their locations.
    allowed: Vec<u32>,
    pool: HistogramPool<'a>,
    scanner: Scanner,
    rng: Rng,
    /// The locations that the current node has drawn.
    drawn: Vec<u32>,
    /// The column and the gain of each split of the current tree.
    gains: Vec<(usize, f64)>,
}

pub(super) struct OpenNode {
    rows: Range<usize>,
    /// The rows outside the sample, which are sent down the tree but do not shape it.
    unsampled: Range<usize>,
    depth: usize,
    total: Packed,
    /// Zero unless levels have costs.
    moments: GradientMoments,
    scale: Scale,
    /// The locations of the features that may have a split; `None` if the node must be a leaf.
    locations: Option<Rc<[u32]>>,
    /// `None` if the node is a leaf, or is [summed as it is searched](Sums::Rows).
    histogram: Option<NodeHistogram>,
}

/// A node's best split, and what it gains.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    split: Split,
    pub(super) gain: f64,
}

impl<'a> NewtonGrower<'a> {
    /// A grower of trees with these settings.
    pub fn new(table: &'a NewtonTable, settings: NewtonSettings) -> Self {
        Self {
            table,
            has_level_costs: settings.charges_for_levels && has_level_costs(&table.features),
            most_without_histogram: most_without_histogram(table, settings.node_fraction),
            settings,
            level: Level::new(),
            rows: vec![0; table.rows],
            spare: vec![0; table.rows],
            packed: vec![0; table.rows],
            allowed: Vec::new(),
            pool: HistogramPool::new(table, Level::new()),
            scanner: Scanner::new(),
            rng: Seed::new(0).rng(),
            drawn: Vec::new(),
            gains: Vec::new(),
        }
    }

    /// Starts the stream from which nodes draw their columns and thresholds.
    pub fn reseed(&mut self, seed: Seed) {
        self.rng = seed.rng();
    }

    /// Grows a tree on the rows that are in the `sample` and on these `columns`, which ascend; by
    /// default on all.
    ///
    /// # Panics
    /// Unless `derivatives` and `sample` have a value for each row.
    pub fn grow<'b>(
        &'b mut self,
        derivatives: Derivatives<'b>,
        sample: Option<&[bool]>,
        columns: Option<&[usize]>,
    ) -> NewtonTree<'b> {
        let NewtonTable { features, locations, .. } = self.table;
        let is_allowed = |&location: &u32| {
            let column = features[locations[location as usize].feature].column;
            columns.is_none_or(|columns| columns.binary_search(&column).is_ok())
        };
        self.allowed.clear();
        self.allowed.extend((0..locations.len() as u32).filter(is_allowed));
        if !self.allowed.is_empty() {
            self.pool.limit_to(&self.allowed);
        }

        let (root, mut leaves) = (self.root(derivatives, sample), Vec::new());
        let mut leaf = |node, (sampled, unsampled)| {
            leaves.push(LeafRanges { node, sampled, unsampled });
            Leaf::Value(0.0)
        };
        let tree = match self.settings.max_leaves {
            Some(most) => self.grow_best_first(root, most, derivatives, leaf),
            None => Tree::build(root, |index, mut node: OpenNode| {
                match self.choose(&mut node, derivatives) {
                    Some(choice) => self.split(node, choice, derivatives),
                    None => Step::Leaf(leaf(index, self.close(node))),
                }
            }),
        };
        let gains = std::mem::take(&mut self.gains);
        NewtonTree { tree, gains, leaves, rows: &self.rows, settings: &self.settings, derivatives }
    }

    fn root(&mut self, derivatives: Derivatives<'_>, sample: Option<&[bool]>) -> OpenNode {
        let count = self.table.rows;
        (0..).zip(&mut self.rows).for_each(|(position, row)| *row = position);
        let sampled = sample.map_or(count, |sample| {
            let is_out: Vec<u8> = sample.iter().map(|&is_in| u8::from(!is_in)).collect();
            let bin_split = BinSplit::After { last_left: 0, first_right: 1, missing_right: true };
            partition(self.level, &mut self.rows, &mut self.spare, &is_out, bin_split)
        });
        let scale = packed::pack_all(self.level, derivatives, &mut self.packed);
        let mut root = OpenNode {
            rows: 0..sampled,
            unsampled: sampled..count,
            depth: 0,
            total: 0,
            moments: GradientMoments::default(),
            scale,
            locations: None,
            histogram: None,
        };
        if self.settings.max_depth > 0 && !self.allowed.is_empty() {
            self.sum_afresh(&mut root, derivatives);
        }
        root
    }

    /// Gives the node its total, every allowed feature and, if it needs one, its histogram.
    fn sum_afresh(&mut self, node: &mut OpenNode, derivatives: Derivatives<'_>) {
        let rows = &self.rows[node.rows.clone()];
        self.pool.recycle(node.histogram.take());
        node.histogram = self.needs_histogram(node).then(|| self.pool.of(rows, &self.packed));
        node.total = match &node.histogram {
            Some(histograms) => histograms[0].total(self.table.lines[0]),
            None => rows.iter().map(|&row| self.packed[row as usize]).fold(0, u64::wrapping_add),
        };
        node.moments = self.moments_of(node, derivatives);
        node.locations = Some(self.allowed[..].into());
    }

    fn moments_of(&self, node: &OpenNode, derivatives: Derivatives<'_>) -> GradientMoments {
        let rows = if self.has_level_costs { &self.rows[node.rows.clone()] } else { &[] };
        GradientMoments::of(rows, derivatives, self.table.weights.as_deref(), node.scale)
    }

    fn needs_histogram(&self, node: &OpenNode) -> bool {
        node.rows.len() > self.most_without_histogram
    }

    /// The node's best split; `None` if it is a leaf.
    pub(super) fn choose(
        &mut self,
        node: &mut OpenNode,
        derivatives: Derivatives<'_>,
    ) -> Option<Choice> {
        let mut split = self.best_split(node);
        if node.needs_finer_scale(split) && self.rescale(node, derivatives) {
            split = self.best_split(node);
        }
        let (split, live) = (split?, &self.scanner.live[..]);
        let gain = NewtonGain::new(&self.settings, node.scale).of_split(split.left, node.total)?;
        // A feature without a cut here has none further down, unless it was not asked, or the
        // least Hessian of a leaf can fall.
        let is_final = self.settings.node_fraction.is_none() && self.settings.min_leaf == 0.0;
        if is_final && node.locations.as_ref().is_some_and(|all| live.len() < all.len()) {
            node.locations = Some(live.into());
        }
        (gain >= self.settings.min_gain).then_some(Choice { split, gain })
    }

    /// Makes the node a leaf, and returns its sampled rows and its others.
    pub(super) fn close(&mut self, node: OpenNode) -> (Range<usize>, Range<usize>) {
        self.pool.recycle(node.histogram);
        (node.rows, node.unsampled)
    }

    pub(super) fn split(
        &mut self,
        node: OpenNode,
        Choice { split, gain }: Choice,
        derivatives: Derivatives<'_>,
    ) -> Step<OpenNode> {
        let feature = &self.table.features[split.feature];
        self.gains.push((feature.column, gain));
        let lightest_child = NewtonGain::new(&self.settings, node.scale).lightest_child;
        let [mut left, mut right] = self.divide(&node, split);
        for child in [&mut left, &mut right] {
            let may_split = child.depth < self.settings.max_depth
                && child.rows.len() > 1
                && packed::hessian(child.total) >= 2.0 * lightest_child
                && self.copies_in(child) >= 2.0 * self.settings.min_leaf;
            child.locations = node.locations.clone().filter(|_| may_split);
        }
        let mut children = [&mut left, &mut right];
        children.sort_by_key(|child| child.rows.len());
        self.derive_child_sums(node, children, derivatives);
        Step::Split { test: feature.test(&split.bin_split), left, right }
    }

    /// The node's rows, where one of weight k is k copies.
    fn copies_in(&self, node: &OpenNode) -> f64 {
        match self.table.weights.as_ref().filter(|_| self.settings.min_leaf > 0.0) {
            Some(weights) => {
                self.rows[node.rows.clone()].iter().map(|&row| weights[row as usize]).sum()
            }
            None => node.rows.len() as f64,
        }
    }

    fn best_split(&mut self, node: &OpenNode) -> Option<Split> {
        let mut locations = node.locations.as_deref()?;
        let mut measure = NewtonGain::new(&self.settings, node.scale);
        measure.chance_gain = node.moments.chance_gain(node.total);
        // Half a row less, as a leaf of exactly so many must not be lost to rounding.
        let guard =
            (self.settings.min_leaf - 0.5) / self.copies_in(node) * packed::hessian(node.total);
        measure.lightest_child = measure.lightest_child.max(guard.ceil());
        let Self { rng, drawn, scanner, .. } = self;
        if let Some(fraction) = self.settings.node_fraction {
            let (wanted, mut count) = ((fraction * locations.len() as f64).round().max(1.0), 0);
            drawn.resize(locations.len(), 0);
            // Without a branch, which would be hard to predict.
            for (&location, remaining) in locations.iter().zip((1..locations.len() as u32 + 1).rev()) {
                drawn[count] = location;
                count += usize::from(rng.below(remaining) < wanted as u32 - count as u32);
            }
            drawn.truncate(count);
            locations = drawn;
        }
        let rows = &self.rows[node.rows.clone()];
        let sums = (
            node.histogram.as_deref().map_or(Sums::Rows(rows, &self.packed), Sums::Kept),
            node.total,
        );
        let draw = self
            .settings
            .random_thresholds
            .then_some(|| rows[rng.below(rows.len() as u32) as usize]);
        dispatch!(self.level, simd => scanner.best_split(simd, &measure, (self.table, locations), sums, draw))
    }

    /// Gives the children the sums that they need. Only the smaller one's rows are added up: the
    /// larger one's sums are what is left of their `parent`'s.
    fn derive_child_sums(
        &mut self,
        parent: OpenNode,
        [small, large]: [&mut OpenNode; 2],
        derivatives: Derivatives<'_>,
    ) {
        if small.locations.is_some() || large.locations.is_some() {
            small.moments = self.moments_of(small, derivatives);
            large.moments = parent.moments - small.moments;
        }
        let Some(mut parent) = parent.histogram else { return };
        let needs_one = |child: &OpenNode| child.locations.is_some() && self.needs_histogram(child);
        if !needs_one(small) && !needs_one(large) {
            return self.pool.recycle(Some(parent));
        }
        let of_small = self.pool.of(&self.rows[small.rows.clone()], &self.packed);
        self.pool.subtract(&mut parent, &of_small);
        for (child, histogram) in [(small, of_small), (large, parent)] {
            match child.locations {
                Some(_) => child.histogram = Some(histogram),
                None => self.pool.recycle(Some(histogram)),
            }
        }
    }

    /// Moves the node's rows to its children.
    fn divide(&mut self, node: &OpenNode, split: Split) -> [OpenNode; 2] {
        let codes = &self.table.features[split.feature].codes[..];
        let [rows, unsampled] = [&node.rows, &node.unsampled].map(|range| {
            let on_left = partition(
                self.level,
                &mut self.rows[range.clone()],
                &mut self.spare,
                codes,
                split.bin_split,
            );
            [range.start..range.start + on_left, range.start + on_left..range.end]
        });
        let totals = [split.left, node.total.wrapping_sub(split.left)];
        std::array::from_fn(|side| OpenNode {
            rows: rows[side].clone(),
            unsampled: unsampled[side].clone(),
            depth: node.depth + 1,
            total: totals[side],
            moments: GradientMoments::default(),
            scale: node.scale,
            locations: None,
            histogram: None,
        })
    }

    /// Rounds the node's rows afresh, if a scale of their own is much finer. Returns whether it did.
    fn rescale(&mut self, node: &mut OpenNode, derivatives: Derivatives<'_>) -> bool {
        let rows = &self.rows[node.rows.clone()];
        let [gradients, hessians] = [derivatives.gradients, derivatives.hessians]
            .map(|all| rows.iter().map(|&row| all[row as usize]).collect::<Vec<_>>());
        let scale =
            Scale::of(self.level, Derivatives { gradients: &gradients, hessians: &hessians });
        if (scale.gradient / node.scale.gradient).max(scale.hessian / node.scale.hessian) < 64.0 {
            return false;
        }
        for ((&row, gradient), hessian) in rows.iter().zip(gradients).zip(hessians) {
            self.packed[row as usize] = scale.pack(gradient, hessian);
        }
        node.scale = scale;
        self.sum_afresh(node, derivatives);
        true
    }
}

impl OpenNode {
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
