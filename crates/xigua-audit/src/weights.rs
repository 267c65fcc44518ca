//! Tells counts of records from relative weights, and makes each behave as what it is.

use xigua_core::{Cells, Column, Dataset, Duplicates, Error, Result, Truth, WeightKind};

use crate::audited::Audited;
use crate::duplicates::{
    circumstances, distinct, first_copies, fix_the_target, numbered, target_cells,
};
use crate::note::DataNote;

/// Counts stand for up to about this many rows. More records than that go in bundles.
const MOST_RECORDS: f64 = 250_000.0;
/// A weight of 1 is common among the counts of a sparse table, and hardly occurs in a survey.
const FEWEST_ONES: f64 = 0.05;

/// Applies the meaning of the weights. Returns each row's group, if they settle that too.
pub(crate) fn read(audited: &mut Audited) -> Result<Option<Vec<u32>>> {
    let present = audited.dataset.view().ids().to_vec();
    if present.len() < audited.dataset.len() {
        audited.take(&present)?;
    }
    let data = audited.dataset.clone();
    let weights = data.view().weights_or_ones().into_owned();
    if weights.iter().all(|&weight| weight == 1.0) {
        return Ok(None);
    }
    let features = circumstances(&data);
    let dropped = audited.context.dropped.iter().map(Column::cells);
    let [shape, in_file] = [features.clone(), features.into_iter().chain(dropped).collect()]
        .map(|columns| Shape::of(&data, columns));
    let is_whole = weights.iter().all(|weight| weight.fract() == 0.0);
    let is_contingency_table = shape.is_contingency_table || in_file.is_contingency_table;
    let is_proportion = |y: &[f64]| y.iter().all(|y| (0.0..=1.0).contains(y));
    let are_trials = matches!(data.target().truth(), Truth::Numbers(y) if is_proportion(y));
    let ones = weights.iter().filter(|&&weight| weight == 1.0).count() as f64;
    let has_ones = in_file.is_tally && ones >= FEWEST_ONES * data.len() as f64;
    let look_like_counts = is_whole && (is_contingency_table || are_trials || has_ones);
    let usual = if look_like_counts { WeightKind::Counts } else { WeightKind::Relative };
    audited.dataset = data.with_target(data.target().clone().weighted_by(Some(&weights)))?;

    let (may_split, are_copies) =
        (data.groups().is_none(), data.duplicates() == Duplicates::Together);
    match data.weight_kind().unwrap_or(usual) {
        WeightKind::Counts if !is_whole => {
            let problem = "is counts, but some weights have fractions: give whole numbers, or `weight_kind=relative`";
            return Err(Error::setting("weight_kind", problem));
        }
        WeightKind::Counts => {
            // Dividing a line that is one respondent, or the only target of its features, would leak.
            let are_records = match data.weight_kind() {
                Some(_) => !(shape.fixes_the_target || are_trials),
                None => is_contingency_table,
            };
            let (lines, records) = (data.len(), weights.iter().sum::<f64>());
            let bundle = (may_split && (are_records || !are_copies))
                .then(|| (records / MOST_RECORDS).ceil());
            audited.notes.push(DataNote::Counts {
                lines,
                records: records as usize,
                bundle: bundle.map(|size| size as usize),
            });
            if let Some(bundle) = bundle {
                return expand(audited, &weights, bundle).map(|()| None);
            }
        }
        WeightKind::Relative => {
            let largest = weights.iter().copied().fold(0.0, f64::max);
            let mean =
                weights.iter().map(|weight| weight / largest).sum::<f64>() / data.len() as f64;
            let scaled = weights.iter().map(|weight| weight / largest / mean).collect();
            audited.dataset = audited.dataset.clone().with_weights(scaled)?;
            audited.notes.push(DataNote::RelativeWeights { are_whole: is_whole });
        }
        WeightKind::Unscaled => {}
    }
    // A split inside a cell would train on one of its classes and test on another, and score near 0.
    let has_cells = is_contingency_table || (look_like_counts && shape.is_tally);
    let by_cell = has_cells
        && may_split
        && are_copies
        && !shape.fixes_the_target
        && data.task().classes().is_some();
    audited
        .notes
        .extend(by_cell.then(|| DataNote::ContingencyTable { cells: distinct(&shape.cells) }));
    Ok(by_cell.then(|| numbered(shape.cells)))
}

/// How the lines of a weighted table relate to each other, by some of its columns.
struct Shape {
    /// For each line, the first that is the same in those columns.
    cells: Vec<u32>,
    /// Whether equal records have been added up, so that hardly a line repeats.
    is_tally: bool,
    /// Whether it is a tally with a line for most pairs of a cell and a target. Lines that were
    /// drawn one by one would repeat long before they filled so many.
    is_contingency_table: bool,
    fixes_the_target: bool,
}

impl Shape {
    fn of<'a>(data: &'a Dataset, mut columns: Vec<Cells<'a>>) -> Self {
        let (lines, cells) = (data.len(), first_copies(&columns, data.len()));
        columns.push(target_cells(data));
        let firsts = first_copies(&columns, lines);
        let (count, pairs) = (distinct(&cells), distinct(&firsts));
        let targets = distinct(&first_copies(&[target_cells(data)], lines));
        let is_tally = lines - pairs <= 1 + lines / 20;
        let is_dense = count > 1 && 3 * pairs > 4 * count && 2 * pairs > count * targets;
        Self {
            fixes_the_target: fix_the_target(&cells, &firsts),
            cells,
            is_tally,
            is_contingency_table: is_tally && is_dense,
        }
    }
}

/// Repeats each line once for every `bundle` of the records that it counts.
fn expand(audited: &mut Audited, counts: &[f64], bundle: f64) -> Result<()> {
    let copies = |line: usize| (counts[line] / bundle).ceil();
    let repeated = |line: usize| std::iter::repeat_n(line as u32, copies(line) as usize);
    let lines: Vec<u32> = (0..counts.len()).flat_map(repeated).collect();
    audited.take(&lines)?;
    let weights = lines.iter().map(|&line| counts[line as usize] / copies(line as usize));
    let data = audited.dataset.clone();
    audited.dataset =
        if bundle > 1.0 { data.with_weights(weights.collect())? } else { data.unweighted() };
    Ok(())
}
