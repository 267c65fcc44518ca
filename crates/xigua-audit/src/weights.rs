//! Tells counts of records from relative weights, and makes each behave as what it is.

use xigua_core::{Column, Dataset, Duplicates, Error, Result, Truth, WeightKind};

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
    let shape = Shape::of(&data, &audited.context.dropped);
    let fraction = weights.iter().find(|weight| weight.fract() != 0.0);
    let ones = weights.iter().filter(|&&weight| weight == 1.0).count() as f64;
    let is_proportion = |y: &[f64]| y.iter().all(|y| (0.0..=1.0).contains(y));
    let are_trials = matches!(data.target().truth(), Truth::Numbers(y) if is_proportion(y));
    let are_tallied =
        shape.is_tally && (shape.is_contingency_table || ones >= FEWEST_ONES * data.len() as f64);
    let look_like_counts = fraction.is_none() && (are_trials || are_tallied);
    let usual = if look_like_counts { WeightKind::Counts } else { WeightKind::Relative };
    let kind = data.weight_kind().unwrap_or(usual);
    let target = data.target().clone().weighted_by(Some(&weights));
    audited.dataset = data.with_target(target)?.with_weight_kind(kind);

    let may_split = data.groups().is_none();
    match (kind, fraction) {
        (WeightKind::Counts, Some(weight)) => {
            let problem = format!(
                "is counts, but a row has the weight {weight}: give whole numbers, or `weight_kind=relative`"
            );
            return Err(Error::setting("weight_kind", problem));
        }
        (WeightKind::Counts, None) => {
            // The records of such lines are copies, which could only be memorised.
            let are_apart = may_split
                && (!(shape.fixes_the_target || are_trials)
                    || data.duplicates() == Duplicates::Independent);
            let records: f64 = weights.iter().sum();
            let bundle = are_apart.then(|| (records / MOST_RECORDS).ceil());
            if let Some(bundle) = bundle {
                expand(audited, &weights, bundle)?;
            }
            let (lines, records, bundle) =
                (data.len(), records as usize, bundle.map(|size| size as usize));
            audited.notes.push(DataNote::Counts { lines, records, bundle });
            return Ok(None);
        }
        (WeightKind::Relative, _) => {
            let largest = weights.iter().copied().fold(0.0, f64::max);
            let mean =
                weights.iter().map(|weight| weight / largest).sum::<f64>() / data.len() as f64;
            let scaled = weights.iter().map(|weight| weight / largest / mean).collect();
            audited.dataset = audited.dataset.clone().with_weights(scaled)?;
            audited.notes.push(DataNote::RelativeWeights { are_whole: fraction.is_none() });
        }
        (WeightKind::Unscaled, _) => {}
    }
    // A split inside a cell would train on one of its classes and test on another, and score near 0.
    let by_cell = may_split
        && shape.is_tally
        && shape.is_contingency_table
        && data.duplicates() == Duplicates::Together;
    audited
        .notes
        .extend(by_cell.then(|| DataNote::ContingencyTable { cells: distinct(&shape.cells) }));
    Ok(by_cell.then(|| numbered(shape.cells)))
}

/// How the lines of a weighted table relate to each other.
struct Shape {
    /// For each line, the first with the same features.
    cells: Vec<u32>,
    /// Whether equal records have been added up, so that hardly a line repeats.
    is_tally: bool,
    /// Whether most lines share their features with a line of another class.
    is_contingency_table: bool,
    fixes_the_target: bool,
}

impl Shape {
    fn of(data: &Dataset, dropped: &[Column]) -> Self {
        let (lines, mut columns) = (data.len(), circumstances(data));
        let cells = first_copies(&columns, lines);
        columns.push(target_cells(data));
        let fixes_the_target = fix_the_target(&cells, &first_copies(&columns, lines));
        columns.extend(dropped.iter().map(Column::cells));
        let repeats = lines - distinct(&first_copies(&columns, lines));
        let is_contingency_table = data.task().classes().is_some()
            && !fixes_the_target
            && distinct(&cells) > 1
            && 4 * distinct(&cells) < 3 * lines;
        Self { cells, is_tally: repeats <= 1 + lines / 20, is_contingency_table, fixes_the_target }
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
