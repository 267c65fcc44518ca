//! Adding rows to the histogram of each of their bytes: where a booster spends its time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{prelude::*, u64x8};

use super::NewtonTable;
use super::layout::{self, Line};
use super::packed::Packed;
use super::table::PANEL;
use crate::cache::prefetch;

/// Rows that stay in cache while each panel takes its turn on them.
const BLOCK: usize = 1024;
/// The rows of a table with more bytes than this are fetched a block ahead of the additions.
const CACHED_BYTES: usize = 1 << 20;

/// The sums under each value of one byte. The padding keeps the same value of different bytes in
/// different cache sets.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Histogram([Packed; 256 + 8]);

impl Histogram {
    pub(super) const ZERO: Self = Self([0; _]);

    #[inline(always)]
    pub(super) fn get(&self, slot: u8) -> Packed {
        self.0[usize::from(slot)]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: u8, sum: Packed) {
        self.0[usize::from(slot)] = sum;
    }

    #[inline(always)]
    fn add(&mut self, slot: u8, value: Packed) {
        self.set(slot, self.get(slot).wrapping_add(value));
    }

    /// The first so many lines.
    #[inline(always)]
    pub(super) fn lines(&self, count: usize) -> &[Line] {
        &self.0.as_chunks().0[..count]
    }

    #[inline(always)]
    pub(super) fn lines_mut(&mut self, count: usize) -> &mut [Line] {
        &mut self.0.as_chunks_mut().0[..count]
    }

    /// The sum of the first so many lines.
    pub(super) fn total(&self, lines: usize) -> Packed {
        self.lines(lines).as_flattened().iter().copied().fold(0, u64::wrapping_add)
    }

    /// Zeroes the first so many lines.
    #[inline(always)]
    pub(super) fn clear<S: Simd>(&mut self, simd: S, lines: usize) {
        match self.lines_mut(lines) {
            // Two stores, where any other count becomes a call.
            [line] => layout::store(line, [u64x8::splat(simd, 0); 2]),
            lines => lines.fill(Line::default()),
        }
    }
}

/// Adds `rows`, whose values are in `packed` by position, to the histograms of the `wanted` bytes
/// of each panel, which ascend. Those of a panel lie side by side from its first.
pub(super) fn add_rows(
    histograms: &mut [Histogram],
    table: &NewtonTable,
    wanted: &[Vec<u8>],
    rows: &[u32],
    packed: &[AtomicU64],
) {
    let is_far = table.bytes().len() * PANEL > CACHED_BYTES;
    for (block, block_rows) in rows.chunks(BLOCK).enumerate() {
        let next = rows.get((block + 1) * BLOCK..).filter(|_| is_far).unwrap_or(&[]);
        let mut chunks = next[..next.len().min(BLOCK)].chunks(BLOCK.div_ceil(table.panels()));
        for (panel, histograms) in histograms.chunks_mut(table.panel_width).enumerate() {
            let rows = PanelRows::new(table, panel, block_rows, packed);
            rows.fetching(chunks.next().unwrap_or(&[])).add_to(histograms, &wanted[panel]);
        }
    }
}

/// One panel of some rows.
pub(super) struct PanelRows<'a> {
    bytes: &'a [[u8; PANEL]],
    panel: usize,
    panels: usize,
    rows: &'a [u32],
    packed: &'a [AtomicU64],
    /// Rows whose every panel is fetched meanwhile.
    ahead: &'a [u32],
}

type Kernel = fn(&PanelRows<'_>, &mut [Histogram], &[u8]);

/// By the number of bytes, less one: a loop of known length is unrolled.
#[rustfmt::skip]
const KERNELS: [Kernel; PANEL] = [
    add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>,
    add::<9>, add::<10>, add::<11>, add::<12>, add::<13>, add::<14>, add::<15>, add::<16>,
];

impl<'a> PanelRows<'a> {
    pub(super) fn new(
        table: &'a NewtonTable,
        panel: usize,
        rows: &'a [u32],
        packed: &'a [AtomicU64],
    ) -> Self {
        Self { bytes: table.bytes(), panel, panels: table.panels(), rows, packed, ahead: &[] }
    }

    fn fetching(self, ahead: &'a [u32]) -> Self {
        Self { ahead, ..self }
    }

    /// Adds the `wanted` bytes, which ascend, to the first so many `histograms`.
    pub(super) fn add_to(&self, histograms: &mut [Histogram], wanted: &[u8]) {
        if let Some(last) = wanted.len().checked_sub(1) {
            KERNELS[last](self, histograms, wanted);
        }
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(&[u8; PANEL], Packed)) {
        let Self { bytes, panel, panels, rows, packed, ahead } = *self;
        let of_panel = &bytes[panel..];
        let (paced, rest) = rows.split_at(rows.len().min(ahead.len() * panels));
        for (rows, &later) in paced.chunks(panels).zip(ahead) {
            prefetch(&packed[later as usize]);
            bytes[later as usize * panels..][..panels].iter().step_by(4).for_each(prefetch);
            prefetch(&bytes[later as usize * panels + panels - 1]);
            for &row in rows {
                visit(&of_panel[row as usize * panels], packed[row as usize].load(Relaxed));
            }
        }
        for &row in rest {
            visit(&of_panel[row as usize * panels], packed[row as usize].load(Relaxed));
        }
    }
}

fn add<const WIDTH: usize>(rows: &PanelRows<'_>, histograms: &mut [Histogram], wanted: &[u8]) {
    let histograms = &mut histograms[..WIDTH];
    let wanted: [usize; WIDTH] = std::array::from_fn(|at| usize::from(wanted[at]) % PANEL);
    if wanted[WIDTH - 1] >= WIDTH {
        return rows.for_each(
            #[inline(always)]
            |bytes, value| {
                for (histogram, &byte) in histograms.iter_mut().zip(&wanted) {
                    histogram.add(bytes[byte], value);
                }
            },
        );
    }
    rows.for_each(
        #[inline(always)]
        |bytes, value| {
            // Read as words, the bytes are all in registers before the additions evict their line.
            let words: [u32; 4] =
                std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
            for (byte, histogram) in histograms.iter_mut().enumerate() {
                histogram.add((words[byte / 4] >> (byte % 4 * 8)) as u8, value);
            }
        },
    );
}
