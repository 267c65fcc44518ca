//! Reading one feature's sums in a node, however the node holds them.

use fearless_simd::prelude::*;

use super::NewtonTable;
use super::layout::Line;
use super::packed::Packed;
use super::table::PANEL;
use super::tally::{Tally, add_to_panel};

/// Where a node's sums come from.
#[derive(Clone, Copy)]
pub(super) enum Sums<'a> {
    /// A histogram of all the bytes.
    Kept(&'a [Tally]),
    /// Its rows, and every row's value by position. They are added up one panel at a time, which
    /// for few rows of a wide table costs far less than moving whole histograms through the cache.
    Rows(&'a [u32], &'a [Packed]),
}

/// Working memory for reading [`Sums`].
#[derive(Default)]
pub(super) struct SumsReader {
    panel: Vec<Tally>,
    unpacked: Vec<Tally>,
}

impl SumsReader {
    /// Lends `visit` the lines of each of these `seats`, which ascend, in a node whose sum is `total`.
    #[inline(always)]
    pub(super) fn for_each<S: Simd>(
        &mut self,
        simd: S,
        (table, seats): (&NewtonTable, &[u32]),
        (sums, total): (Sums<'_>, Packed),
        mut visit: impl FnMut(u32, &[Line]),
    ) {
        let seat = |index: &u32| &table.seats[*index as usize];
        for seats in seats.chunk_by(|a, b| seat(a).panel == seat(b).panel) {
            let panel = seat(&seats[0]).panel;
            let bytes =
                panel * table.panel_width..table.width().min((panel + 1) * table.panel_width);
            let tallies = match sums {
                Sums::Kept(histogram) => &histogram[bytes],
                Sums::Rows(rows, packed) => {
                    make_room(&mut self.panel);
                    let tallies = &mut self.panel[..bytes.len()];
                    for (tally, &lines) in tallies.iter_mut().zip(&table.lines[bytes]) {
                        tally.clear(simd, lines);
                    }
                    add_to_panel(tallies, table, panel, rows, packed);
                    tallies
                }
            };
            // Several are unpacked before any is read, as a vector must wait for the single
            // values that were just written into it.
            for seats in seats.chunks(PANEL) {
                for (at, seat) in seats.iter().map(seat).enumerate() {
                    let Some(unpacking) = &seat.unpacking else { continue };
                    make_room(&mut self.unpacked);
                    self.unpacked[at].clear(simd, seat.layout.lines);
                    unpacking.unpack(&tallies[seat.byte], total, &mut self.unpacked[at]);
                }
                for (at, (&index, seat)) in seats.iter().zip(seats.iter().map(seat)).enumerate() {
                    let tally = if seat.unpacking.is_some() {
                        &self.unpacked[at]
                    } else {
                        &tallies[seat.byte]
                    };
                    visit(index, tally.lines(seat.layout.lines));
                }
            }
        }
    }
}

#[inline(always)]
fn make_room(tallies: &mut Vec<Tally>) {
    if tallies.is_empty() {
        *tallies = vec![Tally::ZERO; PANEL];
    }
}
