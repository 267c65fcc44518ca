//! The variables whose products least squares adds up, and the pass that does so.

use std::ops::Range;
use std::sync::LazyLock;

use xigua_core::{Cells, Result, Seed, View};
use xigua_linalg::{Affine, Panel, add_scaled, mirror};

use super::assignment::Batch;
use super::moments::Moments;
use crate::encoder::{Category, ColumnStats, Reader, Slots, Tile};
use crate::parts::{in_parts, net_cells};

/// Columns of noise that ride along. A combination of columns is zero if its products with them
/// are, and those show this to twice as many digits as its product with itself.
pub(super) const PROBES: usize = 2;

const NOISE_STARTS: usize = 1021;

static NOISE: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut rng = Seed::new(0).rng();
    (0..NOISE_STARTS + PROBES * Panel::ROWS).map(|_| 2.0 * rng.unit() - 1.0).collect()
});

/// Variables that need nothing learned, and of which any encoding is a linear map. In order:
///
/// - the constant 1;
/// - each number and then the target, less an origin, and 0 where missing;
/// - for each number that has missing cells, 1 where it is missing;
/// - the probes;
/// - the levels that occur in the view.
#[derive(Debug)]
pub(super) struct Variables<'a> {
    /// The table's column for each number.
    pub(super) columns: Vec<usize>,
    /// The cells of each number, and then of the target.
    cells: Vec<&'a [f64]>,
    /// For each of those, the variable that marks its missing cells.
    pub(super) gaps: Vec<Option<usize>>,
    pub(super) probes: Range<usize>,
    pub(super) categories: Vec<Category>,
    slots: Vec<Slots<'a>>,
    pub(super) count: usize,
    /// At least the slots of any encoding of the view's rows. Methods are chosen by it.
    pub(super) width: usize,
}

impl<'a> Variables<'a> {
    pub(super) fn new(view: &'a View<'_>, target: &'a [f64]) -> Result<Self> {
        let table = view.table().columns();
        let numbers = view.columns().iter().filter_map(|&column| match table[column].cells() {
            Cells::Numbers(cells) => Some((column, cells)),
            Cells::Categories { .. } => None,
        });
        let (columns, mut cells): (Vec<usize>, Vec<&[f64]>) = numbers.unzip();
        cells.push(target);
        let mut last = cells.len();
        let mut gap = |&column: &usize| {
            last += usize::from(!table[column].is_complete());
            (!table[column].is_complete()).then_some(last)
        };
        let gaps = columns.iter().map(&mut gap).chain([None]).collect();
        let probes = last + 1..last + 1 + PROBES;
        let categories = Category::all(view);
        let slots = Slots::all(&categories, probes.end, &view.rows())?;
        let count =
            probes.end + categories.iter().map(|category| category.levels.len()).sum::<usize>();
        let width = 1 + columns.len() + count - probes.end;
        Ok(Self { columns, cells, gaps, probes, categories, slots, count, width })
    }

    /// The moments of some rows.
    pub(super) fn moments(&self, rows: Batch<'_>) -> Moments {
        let tiles = rows.ids.len().div_ceil(Panel::ROWS);
        self.blocks(1, tiles, &|tile, _| rows.chunk(tile, Panel::ROWS), &|_| 0..0).swap_remove(0)
    }

    /// The moments of each of several blocks, whose rows come a stretch of the table at a time,
    /// within the `span` of its ids.
    pub(super) fn blocks<'b>(
        &self,
        blocks: usize,
        stretches: usize,
        rows: &(dyn Fn(usize, usize) -> Batch<'b> + Sync),
        span: &(dyn Fn(usize) -> Range<usize> + Sync),
    ) -> Vec<Moments> {
        let ids = |block| (0..stretches).flat_map(move |stretch| rows(stretch, block).ids).copied();
        let origins = |block| {
            self.cells.iter().map(|column| ColumnStats::origin(column, ids(block))).collect()
        };
        let origins: Vec<Vec<Option<f64>>> = (0..blocks).map(origins).collect();
        let readers: Vec<Reader<'_>> = origins.iter().map(|origins| self.reader(origins)).collect();
        let size = |block| (0..stretches).map(|at| rows(at, block).ids.len()).sum::<usize>();
        let total: usize = (0..blocks).map(size).sum();
        let cells = net_cells(total * (self.cells.len() + self.slots.len()), self.width.pow(2));
        let mut parts = in_parts(stretches, cells, |part| {
            let mut sums = vec![vec![0.0; self.count * self.count]; blocks];
            let mut scratch = Scratch::default();
            for stretch in part {
                readers[0].prefetch(span(stretch));
                for (block, (reader, sums)) in readers.iter().zip(&mut sums).enumerate() {
                    let batch = rows(stretch, block);
                    for tile in 0..batch.ids.len().div_ceil(Panel::ROWS) {
                        self.add(reader, batch.chunk(tile, Panel::ROWS), &mut scratch, sums);
                    }
                }
            }
            sums
        });
        let finish = |(block, origins): (usize, _)| {
            let mut sums = std::mem::take(&mut parts[0][block]);
            parts[1..].iter().for_each(|part| add_scaled(&mut sums, 1.0, &part[block]));
            mirror(&mut sums, self.count);
            Moments { origins, sums, rows: size(block) }
        };
        origins.into_iter().enumerate().map(finish).collect()
    }

    fn reader(&self, origins: &[Option<f64>]) -> Reader<'a> {
        let moved = |origin: &Option<f64>| Affine {
            origin: origin.unwrap_or(0.0),
            factor: 1.0,
            shift: 0.0,
            blank: 0.0,
        };
        let is_missing = Affine { origin: 0.0, factor: 0.0, shift: 0.0, blank: 1.0 };
        let cells = || self.cells.iter().copied();
        let gaps =
            cells().zip(&self.gaps).filter_map(|(column, gap)| gap.map(|_| (column, is_missing)));
        let numbers = cells().zip(origins.iter().map(moved)).chain(gaps).collect();
        Reader {
            constant: 1.0,
            numbers,
            spare: PROBES,
            sparse: Vec::new(),
            categories: self.slots.clone(),
        }
    }

    fn add(&self, reader: &Reader<'_>, rows: Batch<'_>, scratch: &mut Scratch, sums: &mut [f64]) {
        let Scratch { tile, scaled } = scratch;
        reader.read(rows.ids, tile);
        let noise = NOISE[rows.ids[0] as usize % NOISE_STARTS..].chunks(Panel::ROWS);
        for (probe, noise) in self.probes.clone().zip(noise) {
            tile.numbers.column_mut(probe).copy_from_slice(&noise[..rows.ids.len()]);
        }
        match rows.weights {
            Some(weights) => {
                scaled.set_weighted(&tile.numbers, self.probes.end, weights);
                scaled.add_gram(sums, self.count);
            }
            None => tile.numbers.add_gram(sums, self.count),
        }
        tile.add_sparse_products(rows.weights.unwrap_or(tile.numbers.column(0)), sums, self.count);
    }
}

#[derive(Default)]
struct Scratch {
    tile: Tile,
    scaled: Panel,
}
