//! Bins of a long column from some of its cells. Sorting them all would take longer than many
//! trees, and as much memory as the column.

use fearless_simd::{Level, dispatch};
use xigua_core::{Seed, View};

use super::{BinKind, Feature, MISSING_BIN, edges, threshold_between};
use crate::tree::Thresholds;

/// With fewer rows, a column's ranks stay in cache, and all fits share them.
const LEAST_ROWS: usize = 1 << 18;
/// About so many cells place the edges.
const DRAWN: usize = 1 << 15;
/// A column with fewer distinct values among them is ranked without sorting.
const FEW_VALUES: usize = 2048;
/// Every cell beyond so many drawn ones counts, so that a few extreme rows still get their own bins.
const TAIL: usize = 8;
/// The rows that are encoded at a time.
const ROWS: usize = 512;

/// `None` if ranks would serve better.
pub(super) fn bin(view: &View<'_>, column: usize, cells: &[f64]) -> Option<Feature> {
    if view.len() < LEAST_ROWS {
        return None;
    }
    let (values, weights) = weighted_values(view, cells)?;
    let ends = edges::bin_ends(&values, &weights, view.weight_of_a_row());
    let ranges = edges::ranges(&values, &ends);
    let between =
        ranges.array_windows().map(|[below, above]| threshold_between(below[1], above[0]));
    let thresholds = Thresholds::new(between.collect())?;

    let (mut codes, mut least, mut bins) = (Vec::with_capacity(view.len()), [0; ROWS], [0; ROWS]);
    dispatch!(Level::new(), simd => for ids in view.ids().chunks(ROWS) {
        thresholds.encode(simd, [cells; 2], ids, [&mut least, &mut bins]);
        codes.extend_from_slice(&bins[..ids.len()]);
    });
    let (bins, has_missing) = (ranges.len(), codes.contains(&MISSING_BIN));
    Some(Feature { column, bins, has_missing, codes, kind: BinKind::Ranges(ranges) })
}

/// Distinct values, ascending, and the weight of the rows that each stands for. `None` if few.
fn weighted_values(view: &View<'_>, cells: &[f64]) -> Option<(Vec<f64>, Vec<f64>)> {
    let (ids, stride, mut rng) = (view.ids(), view.len() / DRAWN, Seed::new(0).rng());
    let weight = |at: usize| view.weights().map_or(1.0, |weights| weights[at]);
    let by_value = |a: &(f64, f64), b: &(f64, f64)| a.0.total_cmp(&b.0);
    // A random row of each stride, as evenly spaced ones could fall in step with the column.
    let positions =
        (0..view.len() / stride).map(|run| run * stride + rng.below(stride as u32) as usize);
    let drawn = positions.map(|at| (cells[ids[at] as usize], weight(at) * stride as f64));
    let mut drawn: Vec<(f64, f64)> = drawn.filter(|(cell, _)| !cell.is_nan()).collect();
    drawn.sort_unstable_by(by_value);
    drawn.chunk_by(|a, b| a.0 == b.0).nth(FEW_VALUES)?;

    let (low, high) = (drawn[TAIL].0, drawn[drawn.len() - 1 - TAIL].0);
    drawn.retain(|(cell, _)| (low..=high).contains(cell));
    let all = ids.iter().map(|&id| cells[id as usize]).enumerate();
    let tails = all.filter(|&(_, cell)| cell < low || cell > high);
    drawn.extend(tails.map(|(at, cell)| (cell, weight(at))));
    // All but the tails is one run, which this sort leaves alone.
    drawn.sort_by(by_value);
    let total = |equal: &[(f64, f64)]| (equal[0].0, equal.iter().map(|cell| cell.1).sum::<f64>());
    Some(drawn.chunk_by(|a, b| a.0 == b.0).map(total).unzip())
}

#[cfg(test)]
mod tests {
    use xigua_core::{Column, Dataset, Table, Target};

    use super::*;
    use crate::cut::BinSplit;
    use crate::tree::SplitRule;

    #[test]
    fn bins_are_even_keep_outliers_apart_and_agree_with_their_tests() {
        let mut rng = Seed::new(4).rng();
        let cell = |row: usize| match row {
            _ if row % 100_003 == 7 => 1e9,
            _ if row.is_multiple_of(50) => f64::NAN,
            // In step with any even stride.
            _ => rng.normal() + (row % 8) as f64,
        };
        let cells: Vec<f64> = (0..LEAST_ROWS).map(cell).collect();
        let table = Table::new(vec![Column::numbers("x", cells.clone()).unwrap()]).unwrap();
        let data = Dataset::new(table, Target::numbers("y", vec![0.0; LEAST_ROWS]).unwrap());
        let feature = bin(&data.unwrap().view(), 0, &cells).unwrap();

        let mut counts = [0; 256];
        feature.codes.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
        assert_eq!((counts[feature.bins - 1], counts[255]), (3, LEAST_ROWS.div_ceil(50)));
        assert!(counts[..255].iter().all(|&rows| rows < LEAST_ROWS / 150), "{counts:?}");
        for (last_left, first_right) in [(0, 1), (100, 101), (57, 90)] {
            let split = BinSplit::After { last_left, first_right, missing_right: false };
            let SplitRule::Above(threshold) = feature.test(&split).rule else { unreachable!() };
            for (&cell, &bin) in cells.iter().zip(&feature.codes) {
                let is_between = last_left < bin && bin < first_right;
                assert!(is_between || (cell > threshold) == split.sends_right(bin));
            }
        }
    }
}
