//! The encoded training rows, a tile at a time.

use std::cell::Cell;

use xigua_core::{Result, View};
use xigua_linalg::Panel;

use crate::encoder::{Encoder, Reader, Sparse, Tile};
use crate::linear::SumToZeroConstraint;

/// The most cells that are kept encoded. More would not stay in the cache, and fresh memory for
/// them costs more than encoding them again in each pass. Rows that shrink by half are kept
/// in any number.
const MOST_KEPT: usize = 1 << 21;

thread_local! {
    /// The last fit's tiles, for the next. Fresh pages would take a fifth of its time.
    static SPARE_TILES: Cell<Vec<Tile>> = const { Cell::new(Vec::new()) };
}

#[derive(Debug)]
pub(super) struct DesignMatrix<'a> {
    source: Source<'a>,
    pub(super) rows: usize,
    /// The slots that are written out.
    pub(super) dense: usize,
    /// How many of the others are not 0 in a row, on average.
    pub(super) entries: f64,
    pub(super) intercept: bool,
    pub(super) constraint: SumToZeroConstraint,
}

#[derive(Debug)]
enum Source<'a> {
    Kept(Vec<Tile>),
    Table(Reader<'a>, &'a [u32]),
}

impl<'a> DesignMatrix<'a> {
    pub(super) fn new(train: &'a View<'_>, encoder: &Encoder, sparse: Sparse) -> Result<Self> {
        let mut reader = encoder.reader(&train.rows())?;
        reader.sparse = reader.numbers.split_off(reader.numbers.len() - sparse.columns);
        let (dense, entries) =
            (1 + reader.numbers.len(), sparse.entries + reader.categories.len() as f64);
        let cells = dense + 2 * entries as usize;
        let source = if cells * train.len() <= MOST_KEPT || 2 * cells <= reader.cells() {
            let mut tiles = SPARE_TILES.take();
            tiles.resize_with(train.len().div_ceil(Panel::ROWS), Tile::default);
            tiles
                .iter_mut()
                .zip(train.ids().chunks(Panel::ROWS))
                .for_each(|(tile, ids)| reader.read(ids, tile));
            Source::Kept(tiles)
        } else {
            Source::Table(reader, train.ids())
        };
        Ok(Self {
            source,
            rows: train.len(),
            dense,
            entries,
            intercept: encoder.centred,
            constraint: SumToZeroConstraint::of(encoder),
        })
    }

    /// Rows of `width` numbers, of which the first is the constant.
    pub(super) fn of_numbers(tiles: Vec<Tile>, width: usize, intercept: bool) -> Self {
        Self {
            rows: tiles.iter().map(Tile::rows).sum(),
            source: Source::Kept(tiles),
            dense: width,
            entries: 0.0,
            intercept,
            constraint: SumToZeroConstraint { width, groups: Vec::new() },
        }
    }

    pub(super) fn width(&self) -> usize {
        self.constraint.width
    }

    /// What reading a row costs in each pass, in products of a matrix kernel.
    pub(super) fn reading(&self) -> f64 {
        match &self.source {
            Source::Kept(_) => 0.0,
            Source::Table(reader, _) => 30.0 * reader.cells() as f64,
        }
    }

    pub(super) fn tiles(&self) -> usize {
        self.rows.div_ceil(Panel::ROWS)
    }

    pub(super) fn tile<'b>(&'b self, index: usize, scratch: &'b mut Tile) -> &'b Tile {
        match &self.source {
            Source::Kept(tiles) => &tiles[index],
            Source::Table(reader, ids) => {
                reader.read(
                    &ids[index * Panel::ROWS..self.rows.min((index + 1) * Panel::ROWS)],
                    scratch,
                );
                scratch
            }
        }
    }
}

impl Drop for DesignMatrix<'_> {
    fn drop(&mut self) {
        if let Source::Kept(tiles) = &mut self.source
            && tiles.iter().map(Tile::room).sum::<usize>() <= 2 * MOST_KEPT
        {
            // A thread that is ending has no next fit.
            let _ = SPARE_TILES.try_with(|spare| spare.set(std::mem::take(tiles)));
        }
    }
}
