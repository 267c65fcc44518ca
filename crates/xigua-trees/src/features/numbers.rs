//! Numbers as bins, or as a sorted list of rows.

use xigua_core::{Ranks, View};

use super::{BinKind, Feature, Features, MISSING_BIN, MOST_BINS, Resolution};
use super::{bins_of_rows, edges, sampled, weight_by_key};

/// Marks an entry of a sorted list whose value differs from the one before it.
pub(crate) const NEW_VALUE: u32 = 1 << 31;

/// A column of numbers with too many distinct values for a bin each.
pub(crate) struct SortedFeature {
    pub(crate) column: usize,
    pub(crate) has_missing: bool,
    /// The view's positions by ascending value, missing cells last, marked with [`NEW_VALUE`].
    pub(crate) list: Vec<u32>,
}

pub(super) fn encode(
    view: &View<'_>,
    column: usize,
    cells: &[f64],
    resolution: Resolution,
) -> Features {
    let binned = |feature| Features { binned: vec![feature], sorted: Vec::new() };
    if resolution == Resolution::Binned
        && let Some(feature) = sampled::bin(view, column, cells)
    {
        return binned(feature);
    }
    let Some(ranks) = view.table().columns()[column].ranks() else { return Features::default() };
    if ranks.first_rows().len() <= MOST_BINS {
        return binned(bin_each_value(view, column, cells, ranks));
    }
    let (mut weights, has_missing) = weight_by_key(view, ranks.by_row(), ranks.first_rows().len());
    let mut bin_of_rank = vec![0; weights.len()];

    // Keeps the ranks that occur in the view, without a branch that would be hard to predict.
    let mut present = vec![0; weights.len()];
    let mut distinct = 0;
    for rank in 0..weights.len() {
        let weight = weights[rank];
        (present[distinct], weights[distinct]) = (rank as u32, weight);
        distinct += usize::from(weight > 0.0);
    }
    if distinct > MOST_BINS && resolution == Resolution::Exact {
        let list = sorted_list(view, ranks.by_row(), ranks.first_rows().len());
        return Features {
            binned: Vec::new(),
            sorted: vec![SortedFeature { column, has_missing, list }],
        };
    }

    let value = |&rank: &u32| cells[ranks.first_rows()[rank as usize] as usize];
    let values: Vec<f64> = present[..distinct].iter().map(value).collect();
    let ends = edges::bin_ends(&values, &weights[..distinct], view.weight_of_a_row());
    let mut start = 0;
    for (bin, &end) in ends.iter().enumerate() {
        bin_of_rank[present[start] as usize..=present[end - 1] as usize].fill(bin as u8);
        start = end;
    }
    let (codes, kind) = (
        bins_of_rows(view, ranks.by_row(), &bin_of_rank),
        BinKind::Ranges(edges::ranges(&values, &ends)),
    );
    binned(Feature { column, bins: ends.len(), has_missing, codes, kind })
}

/// The bins of a column whose ranks all fit a byte, which need no weights.
fn bin_each_value(view: &View<'_>, column: usize, cells: &[f64], ranks: &Ranks) -> Feature {
    let (mut occurs, rank_of_row) = ([false; 256], ranks.by_row());
    // The last byte of a missing cell's rank is the missing bin.
    let mut codes: Vec<u8> = view.ids().iter().map(|&id| rank_of_row[id as usize] as u8).collect();
    codes.iter().for_each(|&rank| occurs[usize::from(rank)] = true);

    let (mut bin_of_rank, mut ranges) = ([MISSING_BIN; 256], Vec::new());
    for (rank, &row) in ranks.first_rows().iter().enumerate().filter(|&(rank, _)| occurs[rank]) {
        bin_of_rank[rank] = ranges.len() as u8;
        ranges.push([cells[row as usize]; 2]);
    }
    if occurs[..ranges.len()].contains(&false) {
        codes.iter_mut().for_each(|code| *code = bin_of_rank[usize::from(*code)]);
    }
    let (bins, has_missing) = (ranges.len(), occurs[usize::from(MISSING_BIN)]);
    Feature { column, bins, has_missing, codes, kind: BinKind::Ranges(ranges) }
}

/// A counting sort of the view's positions by rank.
fn sorted_list(view: &View<'_>, rank_of_row: &[u32], ranks: usize) -> Vec<u32> {
    let rank = |&id: &u32| (rank_of_row[id as usize] as usize).min(ranks);
    let mut next = vec![0u32; ranks + 1];
    view.ids().iter().for_each(|id| next[rank(id)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start | NEW_VALUE));

    let mut list = vec![0; view.len()];
    for (position, id) in (0..).zip(view.ids()) {
        let next = &mut next[rank(id)];
        let place = *next & !NEW_VALUE;
        list[place as usize] = position | (*next & NEW_VALUE);
        *next = place + 1;
    }
    list
}
