//! Unordered categories as bins.
//!
//! In a column of more than 32 levels, those with under 10 training rows count as one, and a level
//! that a node never saw goes with them. That keeps a tree from memorising ticket numbers. Over
//! 254 levels are searched 254 at a time, heaviest first, up to 4,064.

use xigua_core::View;

use super::{BinKind, Feature, MOST_BINS, bins_of_rows, weight_by_key};

/// One bin is kept for the levels that are rare, or belong to other features.
const LEVELS_IN_A_FEATURE: usize = MOST_BINS - 1;
/// Levels too rare to be among the first 4,064 are never told apart.
const MOST_FEATURES: usize = 16;
/// In a column of more levels than this, those with fewer rows than [`FEWEST_ROWS`] are one level.
/// A split could otherwise sort them by their own targets, and beat any real feature by memory.
const FEW_LEVELS: usize = 32;
const FEWEST_ROWS: f64 = 10.0;

/// A bin for each level that the view has. A column with more levels than bins becomes several
/// features, the first holding the heaviest levels.
pub(super) fn encode(view: &View<'_>, column: usize, codes: &[u32], levels: usize) -> Vec<Feature> {
    // A table that was aligned to a schema has one code more, for what the schema lacks.
    let (weights, has_missing) = weight_by_key(view, codes, levels + 1);
    let mut present: Vec<u32> =
        (0..=levels as u32).filter(|&code| weights[code as usize] > 0.0).collect();
    present.sort_by(|&a, &b| weights[b as usize].total_cmp(&weights[a as usize]));

    let all = present.len();
    if all > FEW_LEVELS {
        let least = FEWEST_ROWS * view.weight_of_a_row() * (1.0 - 1e-9);
        present.retain(|&code| weights[code as usize] >= least);
    }

    let feature = |members: &[u32]| {
        let mut members = members.to_vec();
        members.sort_unstable();
        let mut bin_of_code = vec![members.len() as u8; levels + 1];
        (0..).zip(&members).for_each(|(bin, &code)| bin_of_code[code as usize] = bin);
        Feature {
            column,
            bins: members.len() + usize::from(members.len() < all),
            has_missing,
            codes: bins_of_rows(view, codes, &bin_of_code),
            kind: BinKind::Levels(members),
        }
    };
    if present.is_empty() {
        return vec![feature(&[])];
    }
    present.chunks(LEVELS_IN_A_FEATURE).take(MOST_FEATURES).map(feature).collect()
}
