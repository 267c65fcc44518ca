//! Growing one tree after another, in the same memory.

use std::sync::atomic::AtomicU64;

use fearless_simd::Level;
use xigua_core::Seed;

use super::leaves::NewtonTree;
use super::nodes::Growth;
use super::packed::{self, Packed};
use super::partition::partition;
use super::pool::{HistogramPool, Spares};
use super::scan::Scanner;
use super::sums::most_without_histogram;
use super::{Derivatives, NewtonSettings, NewtonTable};
use crate::cut::{BinSplit, has_level_costs};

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
    context: Context<'a>,
    /// Every position; each node has a range of them.
    rows: Vec<u32>,
    spare: Vec<u32>,
    packed: Vec<Packed>,
    seed: Seed,
}

/// What all nodes of all trees share.
pub(super) struct Context<'a> {
    pub(super) table: &'a NewtonTable,
    pub(super) settings: NewtonSettings,
    /// Whether any category has levels that cost it something.
    pub(super) has_level_costs: bool,
    pub(super) most_without_histogram: usize,
    pub(super) level: Level,
    pub(super) pool: HistogramPool<'a>,
    pub(super) scanners: Spares<Box<Scanner>>,
}

impl<'a> NewtonGrower<'a> {
    /// A grower of trees with these settings.
    pub fn new(table: &'a NewtonTable, settings: NewtonSettings) -> Self {
        let context = Context {
            table,
            has_level_costs: settings.charges_for_levels && has_level_costs(&table.features),
            most_without_histogram: most_without_histogram(table, settings.node_fraction),
            settings,
            level: Level::new(),
            pool: HistogramPool::new(table, Level::new()),
            scanners: Spares::default(),
        };
        let (rows, spare) = (vec![0; table.rows], vec![0; table.rows]);
        Self { context, rows, spare, packed: vec![0; table.rows], seed: Seed::new(0) }
    }

    /// Sets the seed from which the next tree's nodes draw their columns and thresholds.
    pub fn reseed(&mut self, seed: Seed) {
        self.seed = seed;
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
        let Self { context, rows, spare, packed, seed } = self;
        let NewtonTable { features, locations, .. } = context.table;
        let is_allowed = |&location: &u32| {
            let column = features[locations[location as usize].feature].column;
            columns.is_none_or(|columns| columns.binary_search(&column).is_ok())
        };
        let allowed: Vec<u32> = (0..locations.len() as u32).filter(is_allowed).collect();
        if !allowed.is_empty() {
            context.pool.limit_to(&allowed);
        }

        let order = || {
            (0..).zip(rows.iter_mut()).for_each(|(position, row)| *row = position);
            sample.map_or(rows.len(), |sample| {
                let is_out: Vec<u8> = sample.iter().map(|&is_in| u8::from(!is_in)).collect();
                let apart = BinSplit::After { last_left: 0, first_right: 1, missing_right: true };
                partition(context.level, rows, spare, &is_out, apart)
            })
        };
        let pack = || packed::pack_all(context.level, derivatives, packed);
        let (sampled, scale) = side_by_side(context.table.rows >= PARALLEL_ROWS, order, pack);

        let (packed, allowed) = (&*AtomicU64::from_mut_slice(packed), allowed.into());
        let growth = Growth { context, derivatives, packed, allowed };
        let root = growth.root(rows.split_at_mut(sampled), scale);
        let nodes = match context.settings.max_leaves {
            Some(most) => growth.best_first(root, most, spare, *seed),
            None => growth.depth_first(root, spare, *seed),
        };
        *seed = seed.nth(0);
        NewtonTree::new(nodes, spare, &context.settings, derivatives)
    }
}

/// The fewest rows whose ordering is worth handing to another thread.
const PARALLEL_ROWS: usize = 1 << 14;

fn side_by_side<A: Send, B: Send>(
    is_worthwhile: bool,
    mut first: impl FnMut() -> A + Send,
    mut second: impl FnMut() -> B + Send,
) -> (A, B) {
    if is_worthwhile { rayon::join(first, second) } else { (first(), second()) }
}
