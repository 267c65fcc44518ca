//! The rows that shape one round's trees.

use rayon::prelude::*;
use xigua_core::Seed;

/// Only so many rows get a draw of their own. Further runs of rows repeat that pattern, each
/// from a random start.
const PATTERN: usize = 512;
/// The rows that one thread takes at a time.
const BLOCK: usize = 1 << 15;

/// Whether each of so many `rows` is among a random `fraction` of those at the `growing`
/// positions, which by default are all. `None` if every row is.
pub(super) fn sample_rows(
    rows: usize,
    growing: Option<&[u32]>,
    fraction: f64,
    seed: Seed,
) -> Option<Vec<bool>> {
    if fraction == 1.0 && growing.is_none() {
        return None;
    }
    let (length, mut rng) = (growing.map_or(rows, <[u32]>::len).min(PATTERN), seed.rng());
    let mut wanted = (fraction * length as f64).round().max(1.0) as u32;
    let draw = |remaining| {
        let is_drawn = rng.below(remaining) < wanted;
        wanted -= u32::from(is_drawn);
        is_drawn
    };
    let twice = Vec::from_iter((1..=length as u32).rev().map(draw)).repeat(2);
    let mut sample = vec![false; rows];
    sample.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sample)| {
        let (first, mut rng) = (block * BLOCK, seed.nth(block).rng());
        let mut rotated = || &twice[rng.below(length as u32) as usize..];
        let Some(growing) = growing else {
            return sample
                .chunks_mut(length)
                .for_each(|run| run.copy_from_slice(&rotated()[..run.len()]));
        };
        let from = |start| growing.partition_point(|&row| (row as usize) < start);
        for run in growing[from(first)..from(first + sample.len())].chunks(length) {
            run.iter()
                .zip(rotated())
                .for_each(|(&row, &is_drawn)| sample[row as usize - first] = is_drawn);
        }
    });
    Some(sample)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_growing_row_is_drawn_as_often_as_any_other() {
        let (rows, rounds) = (BLOCK + 5000, 200);
        let growing: Vec<u32> = (0..rows as u32).filter(|row| row % 7 != 0).collect();
        let (mut counts, mut together) = (vec![0; rows], 0);
        for round in 0..rounds {
            let sample = sample_rows(rows, Some(&growing), 0.5, Seed::new(1).nth(round)).unwrap();
            let drawn = sample.iter().filter(|&&is_drawn| is_drawn).count();
            assert!(drawn.abs_diff(growing.len() / 2) < 200, "{drawn}");
            counts
                .iter_mut()
                .zip(&sample)
                .for_each(|(count, &is_drawn)| *count += u32::from(is_drawn));
            together += usize::from(sample[1] && sample[growing[PATTERN] as usize]);
        }
        // Six standard deviations of the count, and four of the pair's.
        assert!((0..rows).all(|row| if row % 7 == 0 {
            counts[row] == 0
        } else {
            (58..=142).contains(&counts[row])
        }));
        assert!((26..=74).contains(&together), "{together}");
    }
}
