//! Several features of few values in one byte.
//!
//! Indicators of one category, or other features that vary little, take few combinations of values
//! together. Numbering those lets one addition to a histogram serve them all.

use std::hint::select_unpredictable;

use super::histogram::Histogram;
use super::layout::Layout;
use super::packed::Packed;
use crate::features::{Feature, MISSING_BIN};

/// Unpacking an entry in every node of a tree costs about as much as adding this many rows to it.
const ROWS_PER_ENTRY: usize = 24;

/// Features whose joint values are numbered.
pub(super) struct Bundle {
    /// The combination of each row.
    pub(super) codes: Vec<u8>,
    pub(super) combinations: Vec<Combination>,
    /// Each feature's index, and the slot of its commonest bin.
    members: Vec<(usize, u8)>,
}

#[derive(Clone)]
pub(super) struct Combination {
    rows: usize,
    /// Each member that is not in its commonest bin, with the slot that it is in.
    entries: Vec<(usize, u8)>,
}

/// How one feature's sums follow from those of its bundle's combinations.
pub(super) struct Unpacking {
    /// It gets whatever the other slots do not.
    commonest_slot: u8,
    /// Each other slot with each combination that belongs in it, ascending.
    entries: Vec<(u8, u8)>,
}

/// Gathers features into bundles where that saves work. Returns them, and the other features.
pub(super) fn bundle(features: &[Feature], rows: usize) -> (Vec<Bundle>, Vec<usize>) {
    let most_bins = (rows / ROWS_PER_ENTRY).min(128);
    let (mut small, mut single): (Vec<usize>, Vec<usize>) =
        (0..features.len()).partition(|&index| features[index].bins_with_missing() <= most_bins);
    // The sort is stable, so the indicators of one category stay together.
    small.sort_by_key(|&index| features[index].bins_with_missing());

    let mut bundles: Vec<Bundle> = Vec::new();
    for index in small {
        if bundles.last_mut().is_none_or(|last| last.add(index, &features[index]).is_none()) {
            let mut fresh = Bundle::new(rows);
            match fresh.add(index, &features[index]) {
                Some(()) => bundles.push(fresh),
                None => single.push(index),
            }
        }
    }
    let lone = bundles.extract_if(.., |bundle| bundle.members.len() == 1);
    single.extend(lone.map(|bundle| bundle.members[0].0));
    (bundles, single)
}

impl Bundle {
    fn new(rows: usize) -> Self {
        let combinations = vec![Combination { rows, entries: Vec::new() }];
        Self { codes: vec![0; rows], combinations, members: Vec::new() }
    }

    /// Takes in one more feature, if the combinations still fit a byte and repay unpacking.
    fn add(&mut self, index: usize, feature: &Feature) -> Option<()> {
        let (layout, commonest, width) =
            (Layout::of(feature), feature.commonest_bin(), feature.bins + 1);
        let pair = |old: u8, bin: u8| usize::from(old) * width + usize::from(bin).min(width - 1);
        let mut counts = vec![0; self.combinations.len() * width];
        feature.for_each_outside(commonest, |row, bin| counts[pair(self.codes[row], bin)] += 1);

        // Each pair of an old combination and a bin is a new one, unless it is all that is left.
        let mut left: Vec<usize> = self.combinations.iter().map(|old| old.rows).collect();
        let (mut numbers, mut count, mut entries) = (vec![0; counts.len()], left.len(), 0);
        let pairs = || counts.iter().copied().enumerate().filter(|&(_, rows)| rows > 0);
        for (pair, rows) in pairs() {
            let old = pair / width;
            left[old] -= rows;
            let is_new = usize::from(left[old] > 0);
            numbers[pair] = u8::try_from([old, count][is_new]).ok()?;
            count += is_new;
            entries += 1 + is_new * self.combinations[old].entries.len();
        }
        // It must cost no more than each member does so far, or a new bundle is cheaper.
        let known: usize = self.combinations.iter().map(|old| old.entries.len()).sum();
        let cost_of_each = (self.codes.len() / ROWS_PER_ENTRY + known) / self.members.len().max(1);
        (entries <= cost_of_each).then_some(())?;

        for (pair, rows) in pairs() {
            let (old, bin, number) = (pair / width, pair % width, usize::from(numbers[pair]));
            if number != old {
                self.combinations[old].rows -= rows;
                self.combinations.push(Combination { rows, ..self.combinations[old].clone() });
            }
            let slot = layout.slot(if bin == feature.bins { MISSING_BIN } else { bin as u8 });
            self.combinations[number].entries.push((self.members.len(), slot));
        }
        feature.for_each_outside(commonest, |row, bin| {
            self.codes[row] = numbers[pair(self.codes[row], bin)]
        });
        self.members.push((index, layout.slot(commonest)));
        Some(())
    }

    /// Each feature's index, and how it is unpacked.
    pub(super) fn unpackings(&self) -> Vec<(usize, Unpacking)> {
        let empty = |&(index, commonest_slot): &_| {
            (index, Unpacking { commonest_slot, entries: Vec::new() })
        };
        let mut all: Vec<_> = self.members.iter().map(empty).collect();
        for (number, combination) in (0..=u8::MAX).zip(&self.combinations) {
            combination
                .entries
                .iter()
                .for_each(|&(member, slot)| all[member].1.entries.push((slot, number)));
        }
        all.iter_mut().for_each(|(_, unpacking)| unpacking.entries.sort_unstable());
        all
    }
}

impl Unpacking {
    /// Writes the feature's sums to `sums`, which are zero, in a node whose sum is `total`.
    #[inline(always)]
    pub(super) fn unpack(&self, bundle: &Histogram, total: Packed, sums: &mut Histogram) {
        // Additions in memory would each wait for the last.
        let (mut rest, mut sum, mut last_slot) = (total, 0, self.commonest_slot);
        for &(slot, combination) in &self.entries {
            let part = bundle.get(combination);
            sum = select_unpredictable(slot == last_slot, sum, 0u64).wrapping_add(part);
            (rest, last_slot) = (rest.wrapping_sub(part), slot);
            sums.set(slot, sum);
        }
        sums.set(self.commonest_slot, rest);
    }
}
