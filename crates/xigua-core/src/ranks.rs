//! The order of a column of numbers.

use crate::MISSING;

/// Where each cell stands among its column's distinct values, from [`Column::ranks`].
///
/// A fit gets the order of its own rows from these without sorting. It must use ranks only to
/// compare its training rows, as their size depends on the other rows too.
///
/// ```
/// use xigua_core::{Column, MISSING};
///
/// let column = Column::numbers("x", vec![2.5, f64::NAN, -1.0, 2.5])?;
/// let ranks = column.ranks().unwrap();
/// assert_eq!(ranks.by_row(), [1, MISSING, 0, 1]);
/// assert_eq!(ranks.first_rows(), [2, 0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
///
/// [`Column::ranks`]: crate::Column::ranks
#[derive(Debug)]
pub struct Ranks {
    by_row: Vec<u32>,
    first_rows: Vec<u32>,
}

impl Ranks {
    /// Each row's rank: 0 for the smallest value, with no gaps; [`MISSING`] without a value.
    pub fn by_row(&self) -> &[u32] {
        &self.by_row
    }

    /// For each rank, the first row that has it.
    pub fn first_rows(&self) -> &[u32] {
        &self.first_rows
    }

    pub(crate) fn of(values: &[f64]) -> Self {
        Self::by_hashing(values).unwrap_or_else(|| Self::by_sorting(values))
    }

    /// Sorts only the distinct values. `None` as soon as they prove too many for that to pay.
    fn by_hashing(values: &[f64]) -> Option<Self> {
        // No number has either of these as its ordered bits.
        const FREE: u64 = 0;
        const NO_VALUE: u64 = u64::MAX;
        let most = (values.len() / 8).clamp(1, 2048).next_power_of_two();
        let mut keys = vec![FREE; 4 * most];
        let (mut distinct, mut by_row) = (Vec::new(), vec![0; values.len()]);
        for ((row, &value), of_row) in (0..).zip(values).zip(&mut by_row) {
            let key = if value.is_nan() { NO_VALUE } else { ordered_bits(value) };
            let hash = (key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mut slot = (hash >> (64 - keys.len().ilog2())) as usize;
            while keys[slot] != key {
                if keys[slot] != FREE {
                    slot = (slot + 1) & (keys.len() - 1);
                } else if distinct.len() < most {
                    keys[slot] = key;
                    distinct.push((key, row, slot));
                } else {
                    return None;
                }
            }
            *of_row = slot as u32;
        }
        distinct.retain(|&(key, ..)| key != NO_VALUE);
        distinct.sort_unstable();
        let mut rank_of_slot = vec![MISSING; keys.len()];
        (0..).zip(&distinct).for_each(|(rank, &(.., slot))| rank_of_slot[slot] = rank);
        by_row.iter_mut().for_each(|entry| *entry = rank_of_slot[*entry as usize]);
        Some(Self { by_row, first_rows: distinct.into_iter().map(|(_, row, _)| row).collect() })
    }

    fn by_sorting(values: &[f64]) -> Self {
        let mut entries = coarse_entries(values);
        let mut keys = radix_sort_by_high_half(&mut entries);
        // In a loop of its own, these scattered reads overlap.
        keys.clear();
        keys.extend(entries.iter().map(|&entry| ordered_bits(values[entry as u32 as usize])));
        finish_sort(&mut entries, &mut keys);

        let mut by_row = vec![MISSING; values.len()];
        let mut first_rows = vec![0; entries.len() + 1];
        let (mut distinct, mut previous) = (0, None);
        for (entry, key) in entries.into_iter().zip(keys) {
            first_rows[distinct] = entry as u32;
            distinct += usize::from(previous.replace(key) != Some(key));
            by_row[entry as u32 as usize] = distinct as u32 - 1;
        }
        first_rows.truncate(distinct);
        first_rows.shrink_to_fit();
        Self { by_row, first_rows }
    }
}

/// An integer that sorts as `value` does, with both zeros equal.
fn ordered_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ (((bits as i64 >> 63) as u64) | 1 << 63)
}

/// For each present value, the 32 leading bits of its distance from the smallest, then its row.
fn coarse_entries(values: &[f64]) -> Vec<u64> {
    let present = || values.iter().zip(0u64..).filter(|(value, _)| !value.is_nan());
    let (low, high) = present().fold((u64::MAX, 0), |(low, high), (&value, _)| {
        (low.min(ordered_bits(value)), high.max(ordered_bits(value)))
    });
    let dropped = 32u32.saturating_sub(high.saturating_sub(low).leading_zeros());
    let mut entries = Vec::with_capacity(values.len());
    entries
        .extend(present().map(|(&value, row)| (ordered_bits(value) - low) >> dropped << 32 | row));
    entries
}

/// Sorts each run of entries whose leading bits tie by their whole `keys`.
fn finish_sort(entries: &mut [u64], keys: &mut [u64]) {
    let (mut next, mut run) = (1, Vec::new());
    while let Some(ahead) =
        keys.get(next - 1..).and_then(|rest| rest.windows(2).position(|pair| pair[0] > pair[1]))
    {
        let at = next + ahead;
        let differs = |entry: &u64| entry >> 32 != entries[at] >> 32;
        let start = entries[..at].iter().rposition(differs).map_or(0, |before| before + 1);
        next = entries[at..].iter().position(differs).map_or(entries.len(), |length| at + length);
        run.extend((start..next).map(|index| (keys[index], entries[index])));
        run.sort_unstable();
        (start..).zip(run.drain(..)).for_each(|(index, pair)| (keys[index], entries[index]) = pair);
    }
}

/// Returns the spare memory that it used.
fn radix_sort_by_high_half(entries: &mut Vec<u64>) -> Vec<u64> {
    const DIGIT_BITS: usize = 11;
    const DIGITS: usize = 1 << DIGIT_BITS;
    // Below this, clearing the counters costs more than comparing.
    if entries.len() < 512 {
        entries.sort_unstable();
        return Vec::new();
    }
    let digit = |entry: u64, pass: usize| (entry >> (32 + pass * DIGIT_BITS)) as usize % DIGITS;
    let mut counts = [[0u32; DIGITS]; 3];
    for &entry in entries.iter() {
        for (pass, counts) in counts.iter_mut().enumerate() {
            counts[digit(entry, pass)] += 1;
        }
    }
    let mut sorted = vec![0; entries.len()];
    for (pass, next) in counts.iter_mut().enumerate() {
        if next[digit(entries[0], pass)] as usize == entries.len() {
            continue;
        }
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &entry in entries.iter() {
            let place = &mut next[digit(entry, pass)];
            sorted[*place as usize] = entry;
            *place += 1;
        }
        std::mem::swap(entries, &mut sorted);
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rng, Seed};

    #[test]
    fn a_rank_counts_the_smaller_distinct_values() {
        let draws: [fn(&mut Rng) -> f64; 4] = [
            Rng::normal,
            |rng| [0.0, -0.0, f64::NAN, f64::MAX, f64::MIN, 5e-324][rng.below(6) as usize],
            |rng| f64::from(rng.below(40)) + 2f64.powi(40),
            |rng| [1.0, -1e9][rng.below(2) as usize] + f64::from(rng.below(90)) * f64::EPSILON,
        ];
        for (draw, rows) in draws.iter().flat_map(|draw| [0, 1, 60, 1500].map(|n| (draw, n))) {
            let mut rng = Seed::new(3).rng();
            let values: Vec<f64> = (0..rows).map(|_| draw(&mut rng)).collect();
            let is_first =
                |&row: &usize| values.iter().position(|&v| v == values[row]) == Some(row);
            let firsts: Vec<usize> = (0..rows).filter(is_first).collect();

            for ranks in [Ranks::of(&values), Ranks::by_sorting(&values)] {
                for (&value, &rank) in values.iter().zip(ranks.by_row()) {
                    let smaller = firsts.iter().filter(|&&row| values[row] < value).count() as u32;
                    assert_eq!(rank, if value.is_nan() { MISSING } else { smaller });
                }
                assert_eq!(ranks.first_rows().len(), firsts.len());
                for &row in &firsts {
                    assert_eq!(ranks.first_rows()[ranks.by_row()[row] as usize], row as u32);
                }
            }
        }
    }
}
