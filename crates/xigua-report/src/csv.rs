//! Predictions and splits as CSV. Numbers read back to the same bits.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;
use xigua_core::{DetailedPredictions, Predictions, Task, Truth, Uncertainty};
use xigua_eval::{Resampling, Run};

use crate::text::printable_except;

/// The most lines that one thread formats at a time.
const BLOCK: usize = 8192;

/// The name and the cells of a column that is copied into the output.
pub type Carried<'a> = (&'a str, &'a [String]);

/// `text` as it stands in a cell. Text that a spreadsheet would run as a formula gets a `'` before
/// it, while signed numbers and bare signs keep their spelling.
fn inert(text: &str) -> String {
    let shown = printable_except(text, &['\t', '\n', '\r']);
    let start = text.trim_start();
    let harmless = || {
        start.parse::<f64>().is_ok_and(f64::is_finite) || start.chars().all(|c| "+-".contains(c))
    };
    if start.starts_with(['=', '+', '-', '@']) && !harmless() {
        return format!("'{shown}");
    }
    shown
}

/// `text` as a whole field, quoted if it needs to be.
fn field(text: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if !text.starts_with('-') && text.bytes().all(is_plain) {
        return text.into();
    }
    let text = inert(text);
    // A spreadsheet may also divide cells at a semicolon or a tab.
    if text.contains([',', '"', '\n', '\r', ';', '\t']) {
        return format!("\"{}\"", text.replace('"', "\"\"")).into();
    }
    text.into()
}

/// Writes `prediction`, then `p_<class>` for each class. The `carried` columns come first.
///
/// ```
/// use xigua_core::{Predictions, Target};
///
/// let ripe = Target::classes("ripe", ["no", "yes"])?;
/// let predictions = Predictions::probabilities(2, vec![0.25, 0.75]);
/// let mut csv = Vec::new();
/// xigua_report::csv::predictions(&mut csv, ripe.task(), &predictions, None)?;
/// assert_eq!(csv, b"prediction,p_no,p_yes\nyes,0.25,0.75\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the predictions do not answer `task` for the carried rows, or `out` fails.
pub fn predictions<'a>(
    out: &mut dyn Write,
    task: &Task,
    predictions: &Predictions,
    carried: impl IntoIterator<Item = Carried<'a>>,
) -> io::Result<()> {
    detailed_predictions(out, task, &predictions.clone().into(), &Vec::from_iter(carried), true)
}

/// As [`predictions`], followed by any `lower` and `upper` or `set`, and by any `base` and
/// `effect_<feature>`. Only the `first` batch of a file gets the headings.
///
/// # Errors
/// As [`predictions`].
///
/// # Panics
/// If a detail lacks some row.
pub fn detailed_predictions(
    out: &mut dyn Write,
    task: &Task,
    batch: &DetailedPredictions,
    carried: &[Carried],
    first: bool,
) -> io::Result<()> {
    let DetailedPredictions { predictions, uncertainty, explanation } = batch;
    predictions.check(task, predictions.len()).map_err(io::Error::other)?;
    let answers = Answers::new(task);
    if first {
        let range = uncertainty.as_ref().map_or("", |found| {
            if matches!(found, Uncertainty::Sets(_)) { ",set" } else { ",lower,upper" }
        });
        let effects = explanation
            .iter()
            .flat_map(|found| &found.features)
            .map(|name| format!(",{}", field(&format!("effect_{name}"))));
        let base = if explanation.is_some() { ",base" } else { "" };
        writeln!(
            out,
            "{}{}{range}{base}{}",
            carried_headings(carried),
            answers.headings,
            String::from_iter(effects)
        )?;
    }
    let (labels, names) =
        (answers.labels(predictions), task.classes().map_or(&[][..], |classes| classes.names()));
    let push = |line: &mut String, values: &[f64]| {
        values.iter().for_each(|&value| line.extend([",", zmij::Buffer::new().format(value + 0.0)]))
    };
    after_carried(out, carried, predictions.len(), &|line, row| {
        answers.push(line, labels.get(row), Some(predictions.row(row)));
        match uncertainty {
            Some(Uncertainty::Intervals(ends)) => push(line, &ends[row]),
            Some(Uncertainty::Sets(sets)) => {
                let set: Vec<String> = sets[row]
                    .iter()
                    .map(|&class| names[class as usize].replace('|', "\\|"))
                    .collect();
                line.extend([",", &field(&set.join("|"))]);
            }
            None => {}
        }
        if let Some(found) = explanation {
            push(line, &[found.base[row]]);
            push(line, found.row(row));
        }
        line.push('\n');
    })
}

/// Writes `cluster`. The `carried` columns come first.
///
/// ```
/// let mut csv = Vec::new();
/// xigua_report::csv::clusters(&mut csv, &[1, 0], None)?;
/// assert_eq!(csv, b"cluster\n1\n0\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// If the carried rows are not as many as the labels, or `out` fails.
pub fn clusters<'a>(
    out: &mut dyn Write,
    labels: &[u32],
    carried: impl IntoIterator<Item = Carried<'a>>,
) -> io::Result<()> {
    let carried: Vec<_> = carried.into_iter().collect();
    writeln!(out, "{}cluster", carried_headings(&carried))?;
    after_carried(out, &carried, labels.len(), &|line, row| {
        line.extend([labels[row].format_into(&mut NumBuffer::new()), "\n"]);
    })
}

fn carried_headings(carried: &[Carried]) -> String {
    carried.iter().map(|(name, _)| format!("{},", field(name))).collect()
}

fn push_carried(line: &mut String, carried: &[Carried], row: usize) {
    carried.iter().for_each(|(_, cells)| line.extend([&*field(&cells[row]), ","]));
}

/// Writes what `push` adds for each row, after its `carried` cells.
fn after_carried(
    out: &mut dyn Write,
    carried: &[Carried],
    rows: usize,
    push: &(dyn Fn(&mut String, usize) + Sync),
) -> io::Result<()> {
    if carried.iter().any(|(_, cells)| cells.len() != rows) {
        return Err(io::Error::other("a carried column does not have a cell for each row"));
    }
    lines(out, rows, &|line, row| {
        push_carried(line, carried, row);
        push(line, row);
    })
}

/// Refuses columns of a run's table that lack some row of its `resampling`.
fn check_carried(carried: &[Carried], resampling: &Resampling) -> io::Result<()> {
    let rows = resampling.source_rows().iter().max().map_or(0, |&last| last as usize + 1);
    match carried.iter().all(|(_, cells)| cells.len() >= rows) {
        true => Ok(()),
        false => Err(io::Error::other("a carried column does not have a cell for each row")),
    }
}

/// Writes `split,row,role`, after the `carried` columns of the run's table. A row that a bootstrap
/// drew several times has as many lines.
///
/// # Errors
/// If a carried column is too short, or `out` fails.
pub fn splits(out: &mut dyn Write, resampling: &Resampling, carried: &[Carried]) -> io::Result<()> {
    check_carried(carried, resampling)?;
    writeln!(out, "{}split,row,role", carried_headings(carried))?;
    for (index, split) in resampling.splits().iter().enumerate() {
        let prefix = format!("{index},");
        let sides =
            [(&split.train, split.counts.as_ref(), ",train\n"), (&split.test, None, ",test\n")];
        for (rows, counts, role) in sides {
            lines(out, rows.len(), &|line, at| {
                let mut digits = NumBuffer::new();
                let row = resampling.source_rows()[rows[at] as usize];
                for _ in 0..counts.map_or(1, |counts| counts[at]) {
                    push_carried(line, carried, row as usize);
                    line.extend([&prefix, row.format_into(&mut digits), role]);
                }
            })?;
        }
    }
    Ok(())
}

/// Writes `learner,split,row,truth,prediction`, then `p_<class>` for each class, after the `carried`
/// columns of the run's table. A failed fit has no lines, and a model that gave only labels has no
/// probabilities.
///
/// # Errors
/// If the run's predictions do not match its splits, or `out` fails.
pub fn test_predictions(out: &mut dyn Write, run: &Run, carried: &[Carried]) -> io::Result<()> {
    let (resampling, answers) = (&run.resampling, Answers::new(run.resampling.task()));
    check_carried(carried, resampling)?;
    writeln!(out, "{}learner,split,row,truth,{}", carried_headings(carried), answers.headings)?;
    for fits in &run.learners {
        fits.check(resampling).map_err(io::Error::other)?;
        let name = field(&fits.info.name);
        for piece in &fits.tests {
            let Ok(predictions) = &piece.outcome else { continue };
            let rows = resampling.tested(piece.splits.clone());
            let labels = answers.labels(predictions);
            lines(out, rows.len(), &|line, at| {
                let (split, row) = rows[at];
                push_carried(line, carried, resampling.source_rows()[row] as usize);
                line.extend([&name, ",", split.format_into(&mut NumBuffer::new()), ","]);
                line.extend([
                    resampling.source_rows()[row].format_into(&mut NumBuffer::new()),
                    ",",
                ]);
                match resampling.truth() {
                    Truth::Numbers(values) => {
                        line.push_str(zmij::Buffer::new().format(values[row]))
                    }
                    Truth::Labels(labels) => line.push_str(&answers.classes[labels[row] as usize]),
                }
                line.push(',');
                let values = fits.info.has_probabilities().then(|| predictions.row(at));
                answers.push(line, labels.get(at), values);
                line.push('\n');
            })?;
        }
    }
    Ok(())
}

/// The columns from `prediction` on.
struct Answers {
    headings: String,
    classes: Vec<String>,
}

impl Answers {
    fn new(task: &Task) -> Self {
        let names = task.classes().map_or(&[][..], |classes| classes.names());
        let heading = |name| format!(",{}", field(&format!("p_{name}")));
        Self {
            headings: format!("prediction{}", names.iter().map(heading).collect::<String>()),
            classes: names.iter().map(|name| field(name).into_owned()).collect(),
        }
    }

    /// Each row's class; none for numbers.
    fn labels(&self, predictions: &Predictions) -> Vec<u32> {
        if self.classes.is_empty() { Vec::new() } else { predictions.labels() }
    }

    /// Adds the cells of one answer. Without `values`, the cells of the probabilities stay empty.
    fn push(&self, line: &mut String, label: Option<&u32>, values: Option<&[f64]>) {
        if let Some(&label) = label {
            line.extend([&self.classes[label as usize], ","]);
        }
        if values.is_none() {
            line.extend(self.classes.iter().map(|_| ","));
        }
        for &value in values.unwrap_or_default() {
            line.extend([zmij::Buffer::new().format(value), ","]);
        }
        line.pop();
    }
}

/// Writes what `push` adds for each of `count` indices, formatting blocks side by side.
fn lines(
    out: &mut dyn Write,
    count: usize,
    push: &(dyn Fn(&mut String, usize) + Sync),
) -> io::Result<()> {
    let at_once = 4 * rayon::current_num_threads();
    let size = count.div_ceil(at_once).clamp(64, BLOCK);
    let block = |&start: &usize| {
        let mut text = String::new();
        (start..count.min(start + size)).for_each(|index| push(&mut text, index));
        text
    };
    let starts: Vec<usize> = (0..count).step_by(size).collect();
    starts.chunks(at_once).try_for_each(|starts| {
        let blocks: Vec<String> = starts.par_iter().map(block).collect();
        blocks.iter().try_for_each(|text| out.write_all(text.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_formula_is_made_inert() {
        assert_eq!(["=1+1", "-1", "+", "a=b"].map(super::inert), ["'=1+1", "-1", "+", "a=b"]);
    }
}
