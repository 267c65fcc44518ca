//! Reading one feature's sums in a node, however the node holds them.

use std::sync::atomic::AtomicU64;

use fearless_simd::prelude::*;

use super::NewtonTable;
use super::histogram::{Histogram, PanelRows};
use super::layout::Line;
use super::packed::Packed;
use super::table::PANEL;

/// Where a node's sums come from.
#[derive(Clone, Copy)]
pub(super) enum Sums<'a> {
    /// A histogram of all the bytes.
    Kept(&'a [Histogram]),
    /// Its rows, and every row's value by position. Only the bytes that are read are added up, one
    /// panel at a time. For few rows, that costs less than moving whole histograms through the cache.
    Rows(&'a [u32], &'a [AtomicU64]),
}

/// The rows up to which adding a node up afresh costs less than keeping a histogram, and subtracting
/// from it, if each node reads this `fraction` of the columns.
pub(super) fn most_without_histogram(table: &NewtonTable, fraction: Option<f64>) -> usize {
    /// The histograms of so few bytes stay in cache.
    const NARROW: usize = 64;
    let width = table.width();
    let of_width = if width <= NARROW { 0 } else { width.min(1024) };
    let Some(fraction) = fraction else { return of_width };
    // Both are counted in additions. Histograms read only the smaller child: about 0.3 of the rows.
    let read = (fraction * table.locations.len() as f64).min(width as f64);
    let for_each_row = 1.6 * table.panels() as f64 + (read - 0.3 * width as f64).max(0.0);
    let saved = 6.0 * table.lines.iter().sum::<usize>() as f64;
    ((saved / for_each_row) as usize).min(4096).max(of_width)
}

/// Working memory for reading [`Sums`].
#[derive(Default)]
pub(super) struct SumsReader {
    panel: Vec<Histogram>,
    unpacked: Vec<Histogram>,
}

impl SumsReader {
    /// Lends `visit` the lines at these ascending `locations`, in a node whose sum is `total`.
    #[inline(always)]
    pub(super) fn for_each<S: Simd>(
        &mut self,
        simd: S,
        (table, locations): (&NewtonTable, &[u32]),
        (sums, total): (Sums<'_>, Packed),
        mut visit: impl FnMut(u32, &[Line]),
    ) {
        let location = |index: &u32| &table.locations[*index as usize];
        for locations in locations.chunk_by(|a, b| location(a).panel == location(b).panel) {
            let panel = location(&locations[0]).panel;
            let first = panel * table.panel_width;
            let mut places: [u8; PANEL] = std::array::from_fn(|byte| byte as u8);
            let histograms = match sums {
                Sums::Kept(all) => &all[first..],
                Sums::Rows(rows, packed) => {
                    make_room(&mut self.panel);
                    let (mut wanted, mut count) = ([0; PANEL], 0);
                    for same in locations.chunk_by(|a, b| location(a).byte == location(b).byte) {
                        let byte = location(&same[0]).byte;
                        self.panel[count].clear(simd, table.lines[first + byte]);
                        (wanted[count], places[byte]) = (byte as u8, count as u8);
                        count += 1;
                    }
                    PanelRows::new(table, panel, rows, packed)
                        .add_to(&mut self.panel, &wanted[..count]);
                    &self.panel[..]
                }
            };
            let of_byte = |byte: usize| &histograms[usize::from(places[byte])];
            // Several are unpacked before any is read, as a vector must wait for the single
            // values that were just written into it.
            for locations in locations.chunks(PANEL) {
                for (at, location) in locations.iter().map(location).enumerate() {
                    let Some(unpacking) = &location.unpacking else { continue };
                    make_room(&mut self.unpacked);
                    self.unpacked[at].clear(simd, location.layout.lines);
                    unpacking.unpack(of_byte(location.byte), total, &mut self.unpacked[at]);
                }
                for (at, (&index, location)) in
                    locations.iter().zip(locations.iter().map(location)).enumerate()
                {
                    let histogram = if location.unpacking.is_some() {
                        &self.unpacked[at]
                    } else {
                        of_byte(location.byte)
                    };
                    visit(index, histogram.lines(location.layout.lines));
                }
            }
        }
    }
}

#[inline(always)]
fn make_room(histograms: &mut Vec<Histogram>) {
    if histograms.is_empty() {
        *histograms = vec![Histogram::ZERO; PANEL];
    }
}
