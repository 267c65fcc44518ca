//! Where a feature's bins lie among the sums of its byte.

use fearless_simd::{prelude::*, u64x8};

use super::packed::Packed;
use crate::features::{BinKind, Feature, MISSING_BIN};

/// The bins that a scan looks at in one step.
pub(super) const LANES: usize = 16;

/// The slots of one step of a scan.
pub(super) type Line = [Packed; LANES];

/// Loops over lines go through vectors, as the compiler would otherwise gather across lines.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, line: &Line) -> [u64x8<S>; 2] {
    [u64x8::from_slice(simd, &line[..8]), u64x8::from_slice(simd, &line[8..])]
}

#[inline(always)]
pub(super) fn store<S: Simd>(line: &mut Line, [low, high]: [u64x8<S>; 2]) {
    low.store_slice(&mut line[..8]);
    high.store_slice(&mut line[8..]);
}

/// Each lane of the scan runs through its own stretch of consecutive bins, one in each line, so
/// running sums need no shuffles between lanes. Missing cells take the very last slot.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) lines: usize,
    /// Whether slots simply follow the bins: in one line, or for levels, which are not scanned.
    is_plain: bool,
}

impl Layout {
    pub(super) fn of(feature: &Feature) -> Self {
        let lines = feature.bins_with_missing().div_ceil(LANES);
        Self { lines, is_plain: lines == 1 || matches!(feature.kind, BinKind::Levels(_)) }
    }

    /// A bin's line and its lane.
    pub(super) fn place(self, bin: u8) -> (usize, usize) {
        match usize::from(bin) {
            _ if bin == MISSING_BIN => (self.lines - 1, LANES - 1),
            bin if self.is_plain => (bin / LANES, bin % LANES),
            bin => (bin % self.lines, bin / self.lines),
        }
    }

    pub(super) fn slot(self, bin: u8) -> u8 {
        let (line, lane) = self.place(bin);
        (line * LANES + lane) as u8
    }
}
