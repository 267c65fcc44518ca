//! Counting the thresholds under each cell of a column.

use fearless_simd::{f64x8, prelude::*};

use crate::cache::prefetch;

/// Equal steps from near the least threshold to near the greatest. Most hold few thresholds.
const BUCKETS: usize = 1024;
/// The thresholds that are compared with a cell at once.
const LANES: usize = 8;

/// At most 255 thresholds of one column.
#[derive(Clone, Debug)]
pub(crate) struct Thresholds {
    /// Ascending, and padded with infinity.
    sorted: [f64; 256 + LANES],
    origin: f64,
    scale: f64,
    /// For each bucket, the number of thresholds in earlier ones.
    before: [u8; BUCKETS],
}

impl Thresholds {
    /// `None` if there are none, or too many distinct ones.
    pub(crate) fn new(mut all: Vec<f64>) -> Option<Self> {
        all.sort_unstable_by(f64::total_cmp);
        all.dedup();
        let mut sorted = [f64::INFINITY; _];
        sorted[..255].get_mut(..all.len())?.copy_from_slice(&all);
        // The outermost few may be far out, and would squeeze the others into one bucket.
        let spared = (all.len() / 4).min(LANES - 2);
        let (origin, last) = (*all.get(spared)?, all[all.len() - 1 - spared]);
        let scale = ((BUCKETS - 1) as f64 / (last - origin)).min(f64::MAX);

        let mut table = Self { sorted, origin, scale, before: [0; _] };
        let mut counts = [0; BUCKETS];
        all.iter().for_each(|&threshold| counts[table.bucket(threshold)] += 1);
        (1..BUCKETS).for_each(|bucket| {
            table.before[bucket] = table.before[bucket - 1] + counts[bucket - 1]
        });
        Some(table)
    }

    pub(super) fn count_under(&self, value: f64) -> u8 {
        self.sorted.partition_point(|&threshold| threshold < value) as u8
    }

    /// Writes the count for each cell at `ids` twice: with missing cells least, and greatest.
    /// Meanwhile it fetches the cells of the next column.
    #[inline(always)]
    pub(crate) fn encode<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        [cells, next_cells]: [&[f64]; 2],
        ids: &[u32],
        [least, greatest]: [&mut [u8; ROWS]; 2],
    ) {
        // In loops of their own, the reads overlap and the arithmetic goes by vectors.
        let (mut values, mut buckets) = ([0.0; ROWS], [0; ROWS]);
        let rows = ids.len().min(ROWS);
        let (values, buckets) = (&mut values[..rows], &mut buckets[..rows]);
        values.iter_mut().zip(ids).for_each(|(value, &id)| *value = cells[id as usize]);
        for (bucket, &value) in buckets.iter_mut().zip(&*values) {
            *bucket = self.bucket(value) as u16;
        }
        for (row, count) in least[..rows].iter_mut().enumerate() {
            prefetch(&next_cells[ids[row] as usize]);
            *count = self.before[usize::from(buckets[row]) % BUCKETS];
            loop {
                let next = f64x8::from_slice(simd, &self.sorted[usize::from(*count)..][..LANES]);
                let under = next.simd_lt(values[row]).to_bitmask().count_ones() as u8;
                *count += under;
                if usize::from(under) < LANES {
                    break;
                }
            }
        }
        for ((greatest, least), value) in greatest.iter_mut().zip(&*least).zip(&*values) {
            *greatest = if value.is_nan() { u8::MAX } else { *least };
        }
    }

    /// It never falls as the value grows, and is 0 for a missing one.
    #[inline(always)]
    fn bucket(&self, value: f64) -> usize {
        // Adding this leaves the nearest whole number in the low bits, on any vector unit.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        const LAST: f64 = (BUCKETS - 1) as f64;
        let place = (value - self.origin) * self.scale;
        let place = if place > 0.0 { place } else { 0.0 };
        (if place < LAST { place } else { LAST } + ROUNDER).to_bits() as usize % BUCKETS
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use xigua_core::{Rng, Seed};

    use super::*;

    #[test]
    fn a_cell_counts_exactly_the_thresholds_under_it() {
        let draws: [fn(&mut Rng) -> f64; 4] = [
            Rng::normal,
            |rng| (9.0 * rng.normal()).exp(),
            |rng| (2.0 * rng.unit() - 1.0) * f64::MAX,
            |rng| f64::from(rng.below(300)) * 5e-324,
        ];
        let mut rng = Seed::new(1).rng();
        for (draw, count) in draws.iter().flat_map(|draw| [1, 9, 255].map(|count| (draw, count))) {
            let mut all: Vec<f64> = (0..count).map(|_| draw(&mut rng)).collect();
            let thresholds = Thresholds::new(all.clone()).unwrap();
            all.sort_by(f64::total_cmp);
            all.dedup();
            let mut cells = vec![f64::NAN, f64::MIN, f64::MAX];
            cells.extend(all.iter().flat_map(|t| [t.next_down(), *t, t.next_up()]));
            let (ids, mut least, mut greatest) =
                (Vec::from_iter(0..cells.len() as u32), [0; 800], [0; 800]);
            dispatch!(Level::new(), simd => {
                thresholds.encode(simd, [&cells; 2], &ids, [&mut least, &mut greatest]);
            });
            for (cell, &found) in cells.iter().zip(&least) {
                assert_eq!(usize::from(found), all.iter().filter(|&t| t < cell).count());
            }
            assert_eq!((greatest[0], &greatest[1..cells.len()]), (u8::MAX, &least[1..cells.len()]));
        }
    }
}
