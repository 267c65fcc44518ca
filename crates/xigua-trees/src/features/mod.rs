//! A training set's columns in the form that the search for splits reads: a byte for each cell.

mod categories;
mod edges;
mod numbers;
mod sampled;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use rayon::prelude::*;
use xigua_core::{Cells, View};

pub(crate) use numbers::{NEW_VALUE, SortedFeature};

use crate::cut::BinSplit;
use crate::tree::{SplitRule, Test};

/// The bin of a missing cell. The others count from 0.
pub(crate) const MISSING_BIN: u8 = 255;
const MOST_BINS: usize = MISSING_BIN as usize;
/// With fewer cells than this, handing columns to other threads costs more than it saves.
const PARALLEL_CELLS: usize = 50_000;

/// What a feature's bins stand for.
pub(crate) enum BinKind {
    /// The least and the greatest value of each bin, among those that placed the edges.
    Ranges(Vec<[f64; 2]>),
    /// The category code of each bin. If the column has other levels too, one further bin holds
    /// all the rest.
    Levels(Vec<u32>),
}

/// A column, or some levels of one, with each training row in a bin.
pub(crate) struct Feature {
    pub(crate) column: usize,
    pub(crate) kind: BinKind,
    /// The number of bins, not counting [`MISSING_BIN`].
    pub(crate) bins: usize,
    pub(crate) has_missing: bool,
    /// The bin of each row of the view.
    pub(crate) codes: Vec<u8>,
}

impl Feature {
    /// The test that divides any row of the table as `bin_split` divides this feature's bins.
    pub(crate) fn test(&self, bin_split: &BinSplit) -> Test {
        let rule = match (&self.kind, bin_split) {
            (BinKind::Levels(levels), _) => {
                let right = (0..).zip(levels).filter(|&(bin, _)| bin_split.sends_right(bin));
                SplitRule::Among(right.map(|(_, &code)| code).collect())
            }
            (BinKind::Ranges(ranges), &BinSplit::After { last_left, first_right, .. }) => {
                let above = ranges.get(usize::from(first_right)).map_or(f64::NAN, |range| range[0]);
                SplitRule::Above(threshold_between(ranges[usize::from(last_left)][1], above))
            }
            (BinKind::Ranges(_), BinSplit::Among(_)) => unreachable!("numbers are cut in order"),
        };
        Test { column: self.column, rule, missing_right: bin_split.sends_right(MISSING_BIN) }
    }

    pub(crate) fn bins_with_missing(&self) -> usize {
        self.bins + usize::from(self.has_missing)
    }

    /// Judged from some rows, since only speed depends on it.
    pub(crate) fn commonest_bin(&self) -> u8 {
        let mut counts = [0u8; 256];
        let some = self.codes.iter().copied().step_by(self.codes.len().div_ceil(64));
        some.clone().for_each(|bin| counts[usize::from(bin)] += 1);
        some.max_by_key(|&bin| counts[usize::from(bin)]).unwrap_or(0)
    }

    /// The number of rows that are not in `bin`.
    pub(crate) fn rows_outside(&self, bin: u8) -> usize {
        // Counts that fit a byte are added many at a time.
        let count =
            |some: &[u8]| some.iter().fold(0u8, |count, &code| count + u8::from(code != bin));
        self.codes.chunks(192).map(|some| usize::from(count(some))).sum()
    }

    /// Calls `visit` with the position and the bin of each row that is not in `bin`, in order.
    #[inline]
    pub(crate) fn for_each_outside(&self, bin: u8, mut visit: impl FnMut(usize, u8)) {
        let (groups, rest) = self.codes.as_chunks::<64>();
        dispatch!(Level::new(), simd => for (first, bins) in (0..).step_by(64).zip(groups) {
            let mut others = !u8x64::from_slice(simd, bins).simd_eq(bin).to_bitmask();
            while others != 0 {
                let lane = others.trailing_zeros() as usize;
                visit(first + lane, bins[lane]);
                others &= others - 1;
            }
        });
        let rest = (64 * groups.len()..).zip(rest.iter().copied());
        rest.filter(|&(_, code)| code != bin).for_each(|(row, code)| visit(row, code));
    }
}

/// A threshold t with `below <= t < above`, or the one that no number exceeds if `above` is missing.
pub(crate) fn threshold_between(below: f64, above: f64) -> f64 {
    let middle = below.midpoint(above);
    match above {
        _ if above.is_nan() => f64::MAX,
        _ if middle < above => middle,
        _ => below,
    }
}

/// What becomes of a column of numbers that has more distinct values than there are bins.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resolution {
    /// Neighbouring values share a bin.
    Binned,
    /// The rows are sorted by it instead.
    Exact,
}

/// The columns of a view that vary in it, learned from its rows alone.
#[derive(Default)]
pub(crate) struct Features {
    pub(crate) binned: Vec<Feature>,
    pub(crate) sorted: Vec<SortedFeature>,
}

impl Features {
    pub(crate) fn of(view: &View<'_>, resolution: Resolution) -> Self {
        let encode = |&column: &usize| match view.table().columns()[column].cells() {
            Cells::Numbers(values) => numbers::encode(view, column, values, resolution),
            Cells::Categories { codes, levels } => {
                Self { binned: categories::encode(view, column, codes, levels), sorted: Vec::new() }
            }
        };
        // Fits that run side by side start at different columns, so that each column is sorted by
        // one of them while the others do not wait.
        let thread = rayon::current_thread_index().unwrap_or(0);
        let shift = view.columns().len() * thread / rayon::current_num_threads();
        let mut columns = view.columns().to_vec();
        columns.rotate_left(shift);
        let fewest_columns = PARALLEL_CELLS.div_ceil(view.len());
        let mut parts: Vec<Self> =
            columns.par_iter().with_min_len(fewest_columns).map(encode).collect();
        parts.rotate_right(shift);

        let mut features = Self::default();
        for part in parts {
            features
                .binned
                .extend(part.binned.into_iter().filter(|feature| feature.bins_with_missing() > 1));
            features.sorted.extend(part.sorted);
        }
        features
    }
}

/// The weight of a view's rows under each of `keys` keys, and whether any row has no key.
fn weight_by_key(view: &View<'_>, key_of_row: &[u32], keys: usize) -> (Vec<f64>, bool) {
    let key = |&id: &u32| (key_of_row[id as usize] as usize).min(keys);
    let mut sums = if let Some(weights) = view.weights() {
        let mut sums = vec![0.0; keys + 1];
        view.ids().iter().zip(weights).for_each(|(id, weight)| sums[key(id)] += weight);
        sums
    } else {
        // Whole numbers add several times faster where one key keeps recurring.
        let mut counts = vec![0u64; keys + 1];
        view.ids().iter().for_each(|id| counts[key(id)] += 1);
        counts.into_iter().map(|count| f64::from(count as u32)).collect()
    };
    let has_missing = sums.pop() != Some(0.0);
    (sums, has_missing)
}

/// The bin of each of a view's rows, from the bin of each key.
fn bins_of_rows(view: &View<'_>, key_of_row: &[u32], bin_of_key: &[u8]) -> Vec<u8> {
    let bin = |&id: &u32| *bin_of_key.get(key_of_row[id as usize] as usize).unwrap_or(&MISSING_BIN);
    view.ids().iter().map(bin).collect()
}
