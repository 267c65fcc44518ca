//! Histograms of a few features at a time, for nodes that may be tiny.
//!
//! Most nodes of a full tree have a handful of rows, so only occupied bins are swept and cleared.

use fearless_simd::{prelude::*, u8x64};

use super::Row;
use super::measures::Measure;
use super::sparse::Entry;
use crate::cache::Aligned;
use crate::features::{Feature, MISSING_BIN};

/// Features filled in one pass over the rows. Their additions do not wait for each other, as those
/// to one bin of a column of mostly zeros do.
pub(super) const BATCH: usize = 8;
/// The slot after a batch's.
pub(super) const SPARSE: usize = BATCH;
const SLOTS: usize = BATCH + 1;
/// Bins and padding: histograms a power of two apart would compete for cache sets.
const STRIDE: usize = 256 + 4;

pub(super) struct Histograms {
    /// All zero between uses.
    sums: Aligned,
    seen: [[u8; 256]; SLOTS],
}

impl Histograms {
    pub(super) fn new() -> Self {
        Self { sums: Aligned::default(), seen: [[0; 256]; SLOTS] }
    }

    /// Makes one histogram from each of `codes`, which hold bins by [`Row::at`].
    #[inline(always)]
    pub(super) fn fill<T, const L: usize>(
        &mut self,
        measure: &impl Measure<T, L>,
        rows: &[Row<T>],
        codes: &[&[u8]],
    ) {
        match *codes {
            [a] => self.fill_exactly(measure, rows, [a]),
            [a, b] => self.fill_exactly(measure, rows, [a, b]),
            [a, b, c] => self.fill_exactly(measure, rows, [a, b, c]),
            [a, b, c, d] => self.fill_exactly(measure, rows, [a, b, c, d]),
            [a, b, c, d, e] => self.fill_exactly(measure, rows, [a, b, c, d, e]),
            [a, b, c, d, e, f] => self.fill_exactly(measure, rows, [a, b, c, d, e, f]),
            [a, b, c, d, e, f, g] => self.fill_exactly(measure, rows, [a, b, c, d, e, f, g]),
            [a, b, c, d, e, f, g, h] => self.fill_exactly(measure, rows, [a, b, c, d, e, f, g, h]),
            _ => {}
        }
    }

    #[inline(always)]
    fn fill_exactly<T, M: Measure<T, L>, const L: usize, const N: usize>(
        &mut self,
        measure: &M,
        rows: &[Row<T>],
        codes: [&[u8]; N],
    ) {
        // With equal lengths, one check of a row's bounds serves every feature.
        let length = codes[0].len();
        let codes: [&[u8]; N] = std::array::from_fn(|slot| &codes[slot][..length]);
        let (measure, blocks) = (*measure, measure.blocks());
        let (sums, seen) =
            (self.sums.first::<L>(SLOTS * STRIDE * blocks).as_flattened_mut(), &mut self.seen);
        for row in rows {
            let (term, at) = (measure.term(row), row.at as usize);
            for (slot, codes) in codes.iter().enumerate() {
                let bin = usize::from(codes[at]);
                M::add_at(sums, (slot * STRIDE + bin) * blocks * L, term);
                seen[slot][bin] = u8::MAX;
            }
        }
    }

    /// Makes the last histogram from a sparse feature's `entries`, in a node whose sums are `all`.
    #[inline(always)]
    pub(super) fn fill_sparse<T, M: Measure<T, L>, const L: usize>(
        &mut self,
        measure: &M,
        (rows, all): (&[Row<T>], &M::Sums),
        (usual, entries): (u8, &[Entry]),
    ) {
        let blocks = measure.blocks();
        let sums = &mut self.sums.first::<L>(SLOTS * STRIDE * blocks)[SPARSE * STRIDE * blocks..];
        let (mut others, seen) = (measure.zero(), &mut self.seen[SPARSE]);
        for entry in entries {
            let (row, bin) = (&rows[entry.index as usize], usize::from(entry.bin));
            M::add_at(sums.as_flattened_mut(), bin * blocks * L, measure.term(row));
            measure.add(&mut others, row);
            seen[bin] = u8::MAX;
        }
        if entries.len() < rows.len() {
            let parts = all.as_ref().iter().zip(others.as_ref());
            for (rest, (all, others)) in sums[usize::from(usual) * blocks..].iter_mut().zip(parts) {
                *rest = std::array::from_fn(|lane| all[lane] - others[lane]);
            }
            seen[usize::from(usual)] = u8::MAX;
        }
    }

    /// Lends the histogram in `slot` and its occupied bins to `search`, then clears it.
    #[inline(always)]
    pub(super) fn drain<S: Simd, const L: usize>(
        &mut self,
        simd: S,
        slot: usize,
        feature: &Feature,
        blocks: usize,
        search: impl FnOnce(&[[f64; L]], &mut [u8]) -> bool,
    ) -> bool {
        let mut occupied = [0; 256 + 64];
        let mut count = 0;
        let quarters =
            if feature.has_missing { usize::from(MISSING_BIN) } else { feature.bins }.div_ceil(64);
        let mut bins = u8x64::from_fn(simd, |lane| lane as u8);
        for seen in self.seen[slot].as_chunks_mut::<64>().0.iter_mut().take(quarters) {
            let is_seen = u8x64::from_slice(simd, seen).simd_gt(0);
            let (mut bits, places) = (is_seen.to_bitmask(), &mut occupied[count..][..64]);
            count += bits.count_ones() as usize;
            // Narrower vectors have no instruction to compress bytes.
            if S::u8s::LEN == 64 || bits.count_ones() > 4 {
                bins.compress(is_seen).store_slice(places);
            } else {
                for place in &mut places[..4] {
                    *place = bins[0].wrapping_add(bits.trailing_zeros() as u8);
                    bits &= bits.wrapping_sub(1);
                }
            }
            bins += 64;
            *seen = [0; 64];
        }
        let histogram = &mut self.sums.first::<L>(SLOTS * STRIDE * blocks)
            [slot * STRIDE * blocks..][..256 * blocks];
        let answer = search(histogram, &mut occupied[..count]);
        for block in 0..blocks {
            for &bin in &occupied[..count] {
                histogram[usize::from(bin) * blocks + block] = [0.0; L];
            }
        }
        answer
    }
}
