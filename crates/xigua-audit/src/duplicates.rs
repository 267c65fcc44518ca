//! Finds identical rows, and keeps them in one group.

use hashbrown::HashTable;
use rayon::prelude::*;
use xigua_core::{Cells, Column, Dataset, Duplicates, Truth};

use crate::note::{DataNote, DuplicateHandling};

/// Rows hashed at a time, so that their hashes stay in the cache from column to column.
const STRIPE: usize = 2048;
/// The part of a table that may depart from what is said of it.
const TOLERANCE: f64 = 0.05;

fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

fn mix(hash: &mut u64, cell: u64) {
    let product = u128::from(*hash ^ cell) * 0x9e37_79b9_7f4a_7c15;
    *hash = (product >> 64) as u64 ^ product as u64;
}

/// For each of the `rows`, the first row that has the same cells in every column.
///
/// # Panics
/// If a column has fewer rows.
pub fn first_copies(columns: &[Cells], rows: usize) -> Vec<u32> {
    let mut seed = 0x243f_6a88_85a3_08d3;
    loop {
        let hashes = row_hashes(columns, rows, seed);
        let mut seen = HashTable::<u32>::with_capacity(rows);
        let hash_of = |&row: &u32| hashes[row as usize];
        let first = |row: u32| {
            let hash = hash_of(&row);
            *seen.entry(hash, |other| hash_of(other) == hash, hash_of).or_insert(row).get()
        };
        let firsts: Vec<u32> = (0..rows as u32).map(first).collect();
        // Checking column by column is several times faster than row by row.
        let pairs = || firsts.iter().map(|&first| first as usize).zip(0..).filter(|(a, b)| a != b);
        let agrees = |column: &Cells| match column {
            Cells::Numbers(values) => pairs().all(|(a, b)| bits(values[a]) == bits(values[b])),
            Cells::Categories { codes, .. } => pairs().all(|(a, b)| codes[a] == codes[b]),
        };
        if distinct(&firsts) == rows || columns.par_iter().all(agrees) {
            return firsts;
        }
        mix(&mut seed, 1);
    }
}

fn row_hashes(columns: &[Cells], rows: usize, seed: u64) -> Vec<u64> {
    let mut hashes = vec![seed; rows];
    hashes.par_chunks_mut(STRIPE).enumerate().for_each(|(stripe, hashes)| {
        let start = stripe * STRIPE;
        for column in columns {
            let hashes = hashes.iter_mut();
            match column {
                Cells::Numbers(values) => {
                    hashes.zip(&values[start..]).for_each(|(h, &v)| mix(h, bits(v)))
                }
                Cells::Categories { codes, .. } => {
                    hashes.zip(&codes[start..]).for_each(|(h, &c)| mix(h, c.into()))
                }
            }
        }
    });
    hashes
}

/// The number of rows that are the first of their kind.
pub(crate) fn distinct(firsts: &[u32]) -> usize {
    firsts.iter().zip(0..).filter(|&(&first, row)| first == row).count()
}

/// The features and any time, as the same values at another time are another observation.
pub(crate) fn circumstances(data: &Dataset) -> Vec<Cells<'_>> {
    let features = data.features().columns().iter().map(Column::cells);
    features.chain(data.times().map(Cells::Numbers)).collect()
}

pub(crate) fn target_cells(data: &Dataset) -> Cells<'_> {
    match data.target().truth() {
        Truth::Numbers(values) => Cells::Numbers(values),
        Truth::Labels(codes) => Cells::Categories { codes, levels: 0 },
    }
}

/// Whether rows with equal features nearly always have equal targets, given each row's first copy
/// by its features alone and with its target.
pub(crate) fn fix_the_target(by_features: &[u32], with_target: &[u32]) -> bool {
    distinct(by_features) as f64 >= (1.0 - TOLERANCE) * distinct(with_target) as f64
}

/// Whether repeated rows are copies, although they are most of the table, as after oversampling.
///
/// Rows that coincide in their `features` would often differ in the target, and the features would
/// need few enough values to coincide: a row would expect `rows × Π Σ frequency²` twins.
fn is_beyond_coincidence(features: &[Cells], firsts: &[u32]) -> bool {
    let (rows, kinds) = (firsts.len(), distinct(firsts) as f64);
    let chance_of_agreeing = |column: &Cells| {
        let mut frequencies = vec![0.0; rows];
        for (row, first) in first_copies(&[*column], rows).into_iter().enumerate() {
            frequencies[first as usize] += f64::from(firsts[row] as usize == row) / kinds;
        }
        frequencies.iter().map(|frequency| frequency * frequency).sum::<f64>()
    };
    let mut twins = rows as f64;
    fix_the_target(&first_copies(features, rows), firsts)
        && features.iter().any(|column| {
            twins *= chance_of_agreeing(column);
            twins < TOLERANCE
        })
}

/// The groups, numbered from 0, once identical rows have joined them.
pub(crate) fn regroup(data: &Dataset, notes: &mut Vec<DataNote>) -> Option<Vec<u32>> {
    let by_first_row = |codes| first_copies(&[Cells::Categories { codes, levels: 0 }], data.len());
    let (given, duplicates) = (data.groups().map(by_first_row), data.duplicates());
    let circumstances = circumstances(data);
    let firsts = first_copies(&[&circumstances[..], &[target_cells(data)]].concat(), data.len());
    let repeats = data.len() - distinct(&firsts);
    let are_copies = || {
        2 * occurring_once(&firsts) > data.len() || is_beyond_coincidence(&circumstances, &firsts)
    };
    let copies = (duplicates == Duplicates::Together && are_copies()).then_some(firsts);
    let joined =
        given.as_ref().zip(copies.as_ref()).map(|(given, copies)| join(given.clone(), copies));
    let counts = given.as_deref().map(distinct).zip(joined.as_deref().map(distinct));
    // Rows that chain most of the user's groups together agree by chance, as first readings may.
    let by_chance = counts.is_some_and(|(before, after)| 2 * after < before);
    let handling = match (duplicates, &copies) {
        (Duplicates::Independent, _) => DuplicateHandling::Independent,
        _ if by_chance => DuplicateHandling::LinkTooManyGroups,
        (_, Some(_)) => DuplicateHandling::Grouped,
        (_, None) => DuplicateHandling::TooCommon,
    };
    let are_counted =
        notes.iter().any(|note| matches!(note, DataNote::Counts { bundle: Some(_), .. }));
    notes.extend(
        (repeats > 0 && (copies.is_some() || !are_counted))
            .then_some(DataNote::Duplicates { rows: repeats, handling }),
    );
    let counts = counts.filter(|(before, after)| after < before && !by_chance);
    notes.extend(counts.map(|(before, after)| DataNote::GroupsJoined { before, after }));
    joined.filter(|_| !by_chance).or(given).or(copies.filter(|_| repeats > 0)).map(numbered)
}

/// The rows that are the only ones of their kind or, if the whole table is repeated, were so before.
fn occurring_once(firsts: &[u32]) -> usize {
    let mut sizes = vec![0; firsts.len()];
    firsts.iter().for_each(|&first| sizes[first as usize] += 1);
    sizes.retain(|&size| size > 0);
    let least = sizes.iter().copied().min().unwrap_or(1);
    // A few sizes can share a factor by chance.
    let is_repeated = sizes.len() >= 20 && sizes.iter().all(|size| size % least == 0);
    sizes.iter().filter(|&&size| size == if is_repeated { least } else { 1 }).sum()
}

/// The finest groups that divide neither those of `parents` nor those of `others`.
pub(crate) fn join(mut parents: Vec<u32>, others: &[u32]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut row: u32) -> u32 {
        while parents[row as usize] != row {
            parents[row as usize] = parents[parents[row as usize] as usize];
            row = parents[row as usize];
        }
        row
    }
    for (row, &other) in (0..).zip(others) {
        let (a, b) = (root(&mut parents, row), root(&mut parents, other));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..others.len() as u32).map(|row| root(&mut parents, row)).collect()
}

pub(crate) fn numbered(mut firsts: Vec<u32>) -> Vec<u32> {
    let mut numbers = 0..;
    for row in 0..firsts.len() {
        let first = firsts[row] as usize;
        firsts[row] = if first == row { numbers.next().unwrap_or(0) } else { firsts[first] };
    }
    firsts
}
