//! Rows in an order that lets one walk down the table serve every fold.

use std::ops::Range;

use xigua_core::{Folds, View};

/// Some rows and their weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Batch<'a> {
    pub(super) ids: &'a [u32],
    pub(super) weights: Option<&'a [f64]>,
}

impl<'a> Batch<'a> {
    pub(super) fn of(view: &'a View<'_>) -> Self {
        Self { ids: view.ids(), weights: view.weights() }
    }

    /// The batch's `index`th run of `rows` rows.
    pub(super) fn chunk(self, index: usize, rows: usize) -> Self {
        self.slice(index * rows..self.ids.len().min((index + 1) * rows))
    }

    fn slice(self, range: Range<usize>) -> Self {
        Self { ids: &self.ids[range.clone()], weights: self.weights.map(|all| &all[range]) }
    }
}

/// A view's rows, cut into stretches and sorted by fold within each.
///
/// The table is stored by columns, so gathering one fold at a time would fetch most of it from
/// memory for every fold. A stretch stays in the cache while its folds take turns.
#[derive(Debug)]
pub(super) struct FoldAssignment {
    pub(super) folds: usize,
    /// The rows in a stretch.
    stretch: usize,
    /// Where each fold of each stretch starts, and where the last one ends.
    starts: Vec<usize>,
    positions: Vec<u32>,
    ids: Vec<u32>,
    /// The rows of the table that each stretch covers, if it has most of them and is not the only one.
    spans: Vec<Range<usize>>,
    weights: Option<Vec<f64>>,
}

impl FoldAssignment {
    pub(super) fn new(folds: &Folds<'_>, stretch: usize) -> Self {
        let (view, count) = (folds.view(), folds.count());
        let (mut starts, mut positions) = (vec![0], vec![0; view.len()]);
        for (index, of_row) in folds.of_row().chunks(stretch).enumerate() {
            let (mut next, mut start) = (vec![0; count], index * stretch);
            of_row.iter().for_each(|&fold| next[fold as usize] += 1);
            for next in &mut next {
                (*next, start) = (start, start + *next);
                starts.push(start);
            }
            for (&fold, position) in of_row.iter().zip((index * stretch) as u32..) {
                positions[next[fold as usize]] = position;
                next[fold as usize] += 1;
            }
        }
        let ids = positions.iter().map(|&at| view.ids()[at as usize]).collect();
        let weights =
            view.weights().map(|all| positions.iter().map(|&at| all[at as usize]).collect());
        let span = |ids: &[u32]| {
            let span = ids[0] as usize..ids[ids.len() - 1] as usize;
            if span.len() < 4 * stretch && stretch < view.len() { span } else { 0..0 }
        };
        let spans = view.ids().chunks(stretch).map(span).collect();
        Self { folds: count, stretch, spans, starts, positions, ids, weights }
    }

    pub(super) fn stretches(&self) -> usize {
        self.ids.len().div_ceil(self.stretch)
    }

    /// The rows of the table that are worth fetching before a stretch is read.
    pub(super) fn span(&self, stretch: usize) -> Range<usize> {
        self.spans[stretch].clone()
    }

    /// The rows of some `folds` in one stretch.
    pub(super) fn batch(&self, stretch: usize, folds: Range<usize>) -> Batch<'_> {
        Batch { ids: &self.ids, weights: self.weights.as_deref() }.slice(self.range(stretch, folds))
    }

    /// The positions in the view of one fold's rows in one stretch.
    pub(super) fn positions(&self, stretch: usize, fold: usize) -> &[u32] {
        &self.positions[self.range(stretch, fold..fold + 1)]
    }

    fn range(&self, stretch: usize, folds: Range<usize>) -> Range<usize> {
        let starts = &self.starts[stretch * self.folds..];
        starts[folds.start]..starts[folds.end]
    }
}
