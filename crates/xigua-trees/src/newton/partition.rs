//! Moving a node's rows that go left ahead of the others, a vector at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use rayon::prelude::*;

use crate::cut::BinSplit;

/// The fewest rows that are worth handing to another thread.
const PARALLEL_ROWS: usize = 1 << 16;
/// Rows whose bins are all read before any is moved, so that no read waits for a move.
const BLOCK: usize = 1024;

/// Reorders `rows`, which index `codes`, and returns the number that go left. Each side keeps its
/// order. `spare` is at least as long as `rows`.
pub(super) fn partition(
    level: Level,
    rows: &mut [u32],
    spare: &mut [u32],
    codes: &[u8],
    bin_split: BinSplit,
) -> usize {
    let divide = |rows: &mut [u32], spare: &mut [u32]| match bin_split {
        BinSplit::After { last_left, missing_right, .. } => {
            // Adding 1 wraps the missing bin round to the front.
            let shift = u8::from(!missing_right);
            dispatch!(level, simd => {
                divide(simd, rows, spare, |row| codes[row as usize], shift, last_left + shift)
            })
        }
        BinSplit::Among(bits) => {
            let side = |bin: u8| (bits[usize::from(bin / 64)] >> (bin % 64)) as u8 & 1;
            dispatch!(level, simd => divide(simd, rows, spare, |row| side(codes[row as usize]), 0, 0))
        }
    };
    if rows.len() < 2 * PARALLEL_ROWS {
        let left = divide(rows, spare);
        let right = &mut rows[left..];
        right.copy_from_slice(&spare[..right.len()]);
        return left;
    }
    let chunk_len = rows.len().div_ceil(rayon::current_num_threads()).max(PARALLEL_ROWS);
    let parts = rows.par_chunks_mut(chunk_len).zip(spare.par_chunks_mut(chunk_len));
    // Each part of `spare` gets its rows that go right, and then the others.
    let divided = parts.map(|(rows, spare)| {
        let left = divide(rows, spare);
        let (of_right, of_left) = spare[..rows.len()].split_at_mut(rows.len() - left);
        of_left.copy_from_slice(&rows[..left]);
        [&*of_left, &*of_right]
    });
    let divided: Vec<[&[u32]; 2]> = divided.collect();
    let mut rest = rows;
    let in_order = [0, 1].into_iter().flat_map(|side| divided.iter().map(move |part| part[side]));
    let moves: Vec<_> =
        in_order.filter_map(|rows| Some((rest.split_off_mut(..rows.len())?, rows))).collect();
    moves.into_par_iter().for_each(|(place, rows)| place.copy_from_slice(rows));
    divided.iter().map(|[left, _]| left.len()).sum()
}

/// Packs the rows whose `key` plus `shift` is at most `last_left` at the front of `rows`, and the
/// others at the front of `spare`. Returns the number of the former.
#[inline(always)]
fn divide<S: Simd>(
    simd: S,
    rows: &mut [u32],
    spare: &mut [u32],
    key: impl Fn(u32) -> u8,
    shift: u8,
    last_left: u8,
) -> usize {
    let (lanes, mut left, mut read) = (S::u32s::LEN, 0, 0);
    let all_lanes = (1 << lanes) - 1;
    let mut keys = [0; BLOCK];
    while read < rows.len() {
        let count = BLOCK.min(rows.len() - read);
        let vectors = keys.chunks_exact_mut(lanes).zip(rows[read..][..count].chunks_exact(lanes));
        for (keys, rows) in vectors {
            keys.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = key(row));
        }
        for keys in keys[..count.next_multiple_of(64)].as_chunks::<64>().0 {
            let mut sides = (u8x64::from_slice(simd, keys) + shift).simd_gt(last_left).to_bitmask();
            // Whole vectors are stored: what spills past a side's end is overwritten later.
            for _ in 0..(rows.len() - read).min(64) / lanes {
                let some = S::u32s::from_slice(simd, &rows[read..][..lanes]);
                let (go_right, go_left) = (sides & all_lanes, !sides & all_lanes);
                some.compress(S::mask32s::from_bitmask(simd, go_right))
                    .store_slice(&mut spare[read - left..][..lanes]);
                some.compress(S::mask32s::from_bitmask(simd, go_left))
                    .store_slice(&mut rows[left..][..lanes]);
                left += go_left.count_ones() as usize;
                (read, sides) = (read + lanes, sides >> lanes);
            }
        }
        if rows.len() - read < lanes {
            break;
        }
    }
    for read in read..rows.len() {
        let row = rows[read];
        (rows[left], spare[read - left]) = (row, row);
        left += usize::from(key(row).wrapping_add(shift) <= last_left);
    }
    left
}
