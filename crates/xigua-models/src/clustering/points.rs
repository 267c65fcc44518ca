//! Encoded rows, and their distances from centres.
//!
//! Centres are flat: one after another, with a coordinate for each encoded column.

use rayon::prelude::*;
use xigua_core::{Result, Rows};
use xigua_linalg::Block;

use crate::Encoder;
use crate::encoder::{Reader, Slots, Tile as Cells, narrowed};
use crate::parts::in_parts;

/// The rows of a tile: whole vectors, and a stride at which its columns spread over the cache.
pub(super) const TILE: usize = 192;

/// The differences of coordinates that are worth handing to another thread.
const WORK: usize = 2_000_000;

const MOST_PARTS: usize = 32;

/// Consecutive rows. The last tile is filled up with rows of weight 0.
#[derive(Debug)]
pub(super) struct Tile {
    /// A column for each row, so that a vector holds one coordinate of many rows.
    numbers: Block,
    /// For one category after another, each row's slot.
    slots: Vec<u32>,
    /// As fractions of the largest.
    pub(super) weights: [f32; TILE],
    pub(super) rows: usize,
}

impl Tile {
    fn read(reader: &Reader<'_>, ids: &[u32], weights: [f32; TILE], cells: &mut Cells) -> Self {
        reader.read(ids, cells);
        let mut numbers = Block::zeros(reader.numbers.len(), TILE);
        for column in 0..numbers.rows() {
            let pairs = numbers.row_mut(column).iter_mut().zip(cells.numbers.column(1 + column));
            pairs.for_each(|(coordinate, &cell)| *coordinate = narrowed(cell));
        }
        let mut slots = vec![Slots::NONE as u32; reader.categories.len() * TILE];
        for (row, entries) in cells.entries().enumerate() {
            slots.chunks_mut(TILE).zip(entries).for_each(|(to, entry)| to[row] = entry.slot as u32);
        }
        Self { numbers, slots, weights, rows: ids.len() }
    }

    /// The weighted sum of the `least` of the rows' `distances`, which it overwrites.
    pub(super) fn weighted_sum(&self, distances: &mut Block, least: &[f32]) -> f64 {
        distances.cap_row(0, least, &self.weights).into()
    }

    /// Adds `factor` times a row's coordinates to `sums`.
    #[inline]
    pub(super) fn add_row(&self, row: usize, factor: f64, sums: &mut [f64]) {
        for (sum, cell) in sums.iter_mut().zip(self.numbers.column(row)) {
            *sum += factor * f64::from(cell);
        }
        for slots in self
            .slots
            .as_chunks::<TILE>()
            .0
            .iter()
            .filter(|slots| slots[row] as usize != Slots::NONE)
        {
            sums[slots[row] as usize - 1] += factor;
        }
    }
}

/// All the rows that are clustered or assigned.
#[derive(Debug)]
pub(super) struct Points {
    pub(super) tiles: Vec<Tile>,
    pub(super) rows: usize,
    /// The coordinates of a centre. Rows without any are given one, which is 0.
    pub(super) width: usize,
    /// The weight that the tiles call 1.
    pub(super) unit_weight: f64,
    numbers: usize,
    categories: usize,
}

impl Points {
    pub(super) fn read(
        encoder: &Encoder,
        rows: &Rows<'_>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let (reader, ids) = (encoder.reader(rows)?, rows.ids());
        let unit_weight = weights.map_or(1.0, |all| all.iter().copied().fold(0.0, f64::max));
        // The floor keeps a light row's weighted distance from vanishing.
        let relative_weight =
            |row: usize| weights.map_or(1.0, |all| (all[row] / unit_weight).max(1e-20));
        let parts = in_parts(ids.len().div_ceil(TILE), ids.len() * reader.cells(), |part| {
            let mut cells = Cells::default();
            let tile = |index: usize| {
                let range = index * TILE..ids.len().min((index + 1) * TILE);
                let mut weights = [0.0; TILE];
                for (weight, row) in weights.iter_mut().zip(range.clone()) {
                    *weight = relative_weight(row) as f32;
                }
                Tile::read(&reader, &ids[range], weights, &mut cells)
            };
            part.map(tile).collect::<Vec<_>>()
        });
        Ok(Self {
            tiles: parts.into_iter().flatten().collect(),
            rows: ids.len(),
            width: encoder.width().max(1),
            unit_weight,
            numbers: encoder.number_count(),
            categories: reader.categories.len(),
        })
    }

    pub(super) fn coordinates(&self, row: usize) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.width];
        self.tiles[row / TILE].add_row(row % TILE, 1.0, &mut coordinates);
        coordinates
    }

    /// Each row's nearest centre, the first of equals, and the weighted sum of squared distances.
    pub(super) fn assign(&self, centres: &[f64]) -> (Vec<u32>, f64) {
        let mut labels = vec![[0; TILE]; self.tiles.len()];
        let sums = self.scan(centres, &mut labels, &0.0, |sum, tile, distances, labels| {
            let mut least = [0.0; TILE];
            distances.column_minima(&mut least, labels, |_, _, _| ());
            *sum += tile.weighted_sum(distances, &least);
        });
        let mut labels = labels.into_flattened();
        labels.truncate(self.rows);
        (labels, sums.iter().sum())
    }

    /// Lets `visit` see each tile with its squared distances, a row for each centre, and with its
    /// own of the `states`. Runs of tiles that depend on the sizes alone each have a copy of
    /// `empty` to add to, and these are the result.
    pub(super) fn scan<S: Send, T: Clone + Send + Sync>(
        &self,
        centres: &[f64],
        states: &mut [S],
        empty: &T,
        visit: impl Fn(&mut T, &Tile, &mut Block, &mut S) + Sync,
    ) -> Vec<T> {
        let kernel = DistanceKernel::new(centres, self.numbers, self.width);
        let work = self.rows * kernel.numbers.rows() * (4 + self.numbers + 16 * self.categories);
        let parts = 1 << (work / (WORK + 64 * centres.len())).clamp(1, MOST_PARTS).ilog2();
        let run = |(tiles, states): (&[Tile], &mut [S])| {
            let (mut total, mut distances) = (empty.clone(), Block::default());
            for (index, (tile, state)) in tiles.iter().zip(states).enumerate() {
                kernel.measure(tile, tiles.get(index + 1).unwrap_or(tile), &mut distances);
                visit(&mut total, tile, &mut distances, state);
            }
            total
        };
        if parts == 1 {
            return vec![run((&self.tiles, states))];
        }
        let length = self.tiles.len().div_ceil(parts);
        self.tiles.par_chunks(length).zip(states.par_chunks_mut(length)).map(run).collect()
    }
}

/// Centres in the form that measures tiles.
struct DistanceKernel {
    numbers: Block,
    /// For each centre, its squared length over all the levels, and what a 1 in each slot adds to
    /// that. Empty without categories.
    levels: Vec<(f32, Vec<f32>)>,
}

impl DistanceKernel {
    fn new(centres: &[f64], count: usize, width: usize) -> Self {
        let (mut numbers, mut levels) = (Block::zeros(centres.len() / width, count), Vec::new());
        for (row, centre) in centres.chunks_exact(width).enumerate() {
            numbers.row_mut(row).iter_mut().zip(centre).for_each(|(to, &x)| *to = narrowed(x));
            let frequencies = &centre[count..];
            if !frequencies.is_empty() {
                let mut costs = vec![0.0; 1 + count];
                costs.extend(frequencies.iter().map(|frequency| (1.0 - 2.0 * frequency) as f32));
                levels.push((xigua_linalg::dot(frequencies, frequencies) as f32, costs));
            }
        }
        Self { numbers, levels }
    }

    fn measure(&self, tile: &Tile, next: &Tile, distances: &mut Block) {
        distances.set_squared_distances(&self.numbers, &tile.numbers, &next.numbers);
        for (centre, (length, costs)) in self.levels.iter().enumerate() {
            let mut sums = [*length; TILE];
            for slots in tile.slots.as_chunks::<TILE>().0 {
                sums.iter_mut().zip(slots).for_each(|(sum, &slot)| *sum += costs[slot as usize]);
            }
            let row = distances.row_mut(centre).iter_mut().zip(sums);
            row.for_each(|(distance, sum)| *distance += sum.max(0.0));
        }
    }
}
