//! Making, subtracting and reusing the histograms of whole nodes.

use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use rayon::prelude::*;

use super::NewtonTable;
use super::histogram::{Histogram, add_rows};
use super::layout::{load, store};

/// The fewest additions that are worth handing to another thread.
const PARALLEL_ADDITIONS: usize = 1 << 17;
/// With fewer rows, merging a thread's histograms costs about as much as making them.
const PARALLEL_ROWS: usize = 2048;

/// With fewer rows, leaving some bytes out saves less than moving their histograms costs.
const PICKED_ROWS: usize = 1024;

/// A histogram for each byte of a row.
pub(super) type NodeHistogram = Vec<Histogram>;

/// Working memory that some thread has finished with.
pub(super) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    pub(super) fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    pub(super) fn put(&self, spare: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(spare);
    }
}

/// Makes histograms, and keeps those that are finished with to be used again.
pub(super) struct HistogramPool<'a> {
    table: &'a NewtonTable,
    level: Level,
    spare: Spares<NodeHistogram>,
    /// Each panel's bytes.
    all: Vec<Vec<u8>>,
    /// Those that the current tree reads; nothing if that is nearly all.
    wanted: Vec<Vec<u8>>,
}

impl<'a> HistogramPool<'a> {
    pub(super) fn new(table: &'a NewtonTable, level: Level) -> Self {
        let panels = table.lines.chunks(table.panel_width);
        let all = panels.map(|bytes| (0..bytes.len() as u8).collect()).collect();
        Self { table, level, spare: Spares::default(), all, wanted: Vec::new() }
    }

    /// From now on, only the sums at these `locations` and of the first byte need be right.
    pub(super) fn limit_to(&mut self, locations: &[u32]) {
        self.wanted.clear();
        if 5 * locations.len() <= 4 * self.table.locations.len() {
            self.wanted.resize(self.table.panels(), Vec::new());
            for location in
                [0].iter().chain(locations).map(|&at| &self.table.locations[at as usize])
            {
                self.wanted[location.panel].push(location.byte as u8);
            }
            self.wanted.iter_mut().for_each(Vec::dedup);
        }
    }

    /// The histogram of `rows`, whose values are in `packed` by position.
    pub(super) fn of(&self, rows: &[u32], packed: &[AtomicU64]) -> NodeHistogram {
        let (table, level, all, wanted) = (self.table, self.level, &self.all, &self.wanted);
        let fill = |rows: &[u32]| {
            let mut sums =
                self.spare.take().unwrap_or_else(|| vec![Histogram::ZERO; table.width()]);
            let is_picked = !wanted.is_empty() && rows.len() >= PICKED_ROWS;
            let wanted = if is_picked { wanted } else { all };
            let panels =
                sums.chunks_mut(table.panel_width).zip(table.lines.chunks(table.panel_width));
            dispatch!(level, simd => for ((sums, lines), wanted) in panels.zip(wanted) {
                for (histogram, &byte) in sums.iter_mut().zip(wanted) {
                    histogram.clear(simd, lines[usize::from(byte)]);
                }
            });
            add_rows(&mut sums, table, wanted, rows, packed);
            if is_picked {
                for (sums, wanted) in sums.chunks_mut(table.panel_width).zip(wanted) {
                    wanted
                        .iter()
                        .enumerate()
                        .rev()
                        .for_each(|(at, &byte)| sums.swap(at, byte.into()));
                }
            }
            sums
        };
        let worthwhile =
            (rows.len() * table.width() / PARALLEL_ADDITIONS).min(rows.len() / PARALLEL_ROWS);
        if worthwhile < 2 {
            return fill(rows);
        }
        let share = rows.len().div_ceil(worthwhile.min(rayon::current_num_threads()));
        let mut parts: Vec<_> = rows.par_chunks(share).map(fill).collect();
        let mut whole = parts.swap_remove(0);
        for part in parts {
            dispatch!(level, simd => {
                self.combine(simd, &mut whole, &part, #[inline(always)] |a, b| a + b);
            });
            self.spare.put(part);
        }
        whole
    }

    /// Takes the sums of `part` out of `whole`.
    pub(super) fn subtract(&self, whole: &mut NodeHistogram, part: &NodeHistogram) {
        dispatch!(self.level, simd => {
            self.combine(simd, whole, part, #[inline(always)] |a, b| a - b);
        });
    }

    pub(super) fn recycle(&self, histogram: Option<NodeHistogram>) {
        histogram.into_iter().for_each(|histogram| self.spare.put(histogram));
    }

    #[inline(always)]
    fn combine<S: Simd>(
        &self,
        simd: S,
        whole: &mut [Histogram],
        part: &[Histogram],
        join: impl Fn(u64x8<S>, u64x8<S>) -> u64x8<S>,
    ) {
        for ((whole, part), &lines) in whole.iter_mut().zip(part).zip(&self.table.lines) {
            for (line, part) in whole.lines_mut(lines).iter_mut().zip(part.lines(lines)) {
                let ([low, high], [low_part, high_part]) = (load(simd, line), load(simd, part));
                store(line, [join(low, low_part), join(high, high_part)]);
            }
        }
    }
}
