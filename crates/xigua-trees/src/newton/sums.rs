//! Reading one feature's sums in a node, however the node holds them.

use fearless_simd::prelude::*;

use super::NewtonTable;
use super::histogram::{Histogram, add_to_panel};
use super::layout::Line;
use super::packed::Packed;
use super::table::PANEL;

/// Where a node's sums come from.
#[derive(Clone, Copy)]
pub(super) enum Sums<'a> {
    /// A histogram of all the bytes.
    Kept(&'a [Histogram]),
    /// Its rows, and every row's value by position. They are added up one panel at a time, which
    /// for few rows of a wide table costs far less than moving whole histograms through the cache.
    Rows(&'a [u32], &'a [Packed]),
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
            let bytes =
                panel * table.panel_width..table.width().min((panel + 1) * table.panel_width);
            let histograms = match sums {
                Sums::Kept(all) => &all[bytes],
                Sums::Rows(rows, packed) => {
                    make_room(&mut self.panel);
                    let histograms = &mut self.panel[..bytes.len()];
                    for (histogram, &lines) in histograms.iter_mut().zip(&table.lines[bytes]) {
                        histogram.clear(simd, lines);
                    }
                    add_to_panel(histograms, table, panel, rows, packed);
                    histograms
                }
            };
            // Several are unpacked before any is read, as a vector must wait for the single
            // values that were just written into it.
            for locations in locations.chunks(PANEL) {
                for (at, location) in locations.iter().map(location).enumerate() {
                    let Some(unpacking) = &location.unpacking else { continue };
                    make_room(&mut self.unpacked);
                    self.unpacked[at].clear(simd, location.layout.lines);
                    unpacking.unpack(&histograms[location.byte], total, &mut self.unpacked[at]);
                }
                for (at, (&index, location)) in
                    locations.iter().zip(locations.iter().map(location)).enumerate()
                {
                    let histogram = if location.unpacking.is_some() {
                        &self.unpacked[at]
                    } else {
                        &histograms[location.byte]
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
