//! Reading an external model's predictions of exported splits.

use xigua_core::{Classes, Error, MISSING, Predictions, Result};
use xigua_eval::{LearnerInfo, Origin, OutOfFoldPredictions, Resampling, SplitPredictions};
use xigua_io::Sheet;
use xigua_metrics::Metric;

use super::scores::complete;

/// How far from 1 the sum of a row's probabilities may be, as rounding for a file leaves it.
const ROUNDING: f64 = 0.02;

/// An external model that has no predictions yet.
pub(crate) fn external(name: &str, has_probabilities: bool) -> OutOfFoldPredictions {
    let origin = Origin::External { has_probabilities };
    OutOfFoldPredictions::new(LearnerInfo { name: name.to_owned(), origin, is_baseline: false })
}

/// The model of this `name`, if the `ranking` metric can score it.
pub(crate) fn read(
    name: &str,
    sheet: &Sheet,
    resampling: &Resampling,
    ranking: Option<&Metric>,
) -> Result<OutOfFoldPredictions> {
    if name.trim().is_empty() {
        return Err(Error::setting("name", "is empty: give the model a name"));
    }
    let lines = test_lines(sheet, resampling)?;
    let (all, labels_only) = match resampling.task().classes() {
        Some(classes) => of_classes(sheet, classes)?,
        None => (Predictions::numbers(numbers(sheet, "prediction")?), false),
    };
    all.check(resampling.task(), sheet.len())?;
    if let Some(metric) = ranking.filter(|metric| labels_only && metric.needs_probabilities()) {
        let problem = format!(
            "has no `p_<class>` columns, which {metric} needs: add them, or run the experiment \
             again with `metrics=accuracy`"
        );
        return Err(Error::setting("predictions", problem));
    }
    let part = |splits, lines: &[u32]| SplitPredictions {
        splits,
        outcome: Ok(all.take(lines)),
        notes: Vec::new(),
    };
    let tests = match resampling.splits().is_pooled() {
        true => vec![part(0..lines.len(), &lines.concat())],
        false => (0..).zip(&lines).map(|(split, lines)| part(split..split + 1, lines)).collect(),
    };
    Ok(OutOfFoldPredictions { tests, ..external(name, !labels_only) })
}

fn numbers(sheet: &Sheet, column: &str) -> Result<Vec<f64>> {
    complete(sheet, column, &every_row(sheet), sheet.numbers(column)?, f64::is_nan)
}

fn every_row(sheet: &Sheet) -> Vec<u32> {
    (0..sheet.len() as u32).collect()
}

fn mismatch(problem: String) -> Error {
    Error::data(format!(
        "the predictions do not match the run: {problem}. Give one line for each `test` line of \
         `xigua export RUN splits`"
    ))
}

/// For each split, the sheet's row that predicts each of its test rows.
fn test_lines(sheet: &Sheet, resampling: &Resampling) -> Result<Vec<Vec<u32>>> {
    let file_rows = |split| -> Vec<f64> {
        let rows = resampling.test_rows(split..split + 1);
        rows.iter().map(|&row| resampling.source_rows()[row as usize].into()).collect()
    };
    let tested: Vec<Vec<f64>> = (0..resampling.splits().len()).map(file_rows).collect();
    let mut lines: Vec<Vec<u32>> = tested.iter().map(|rows| vec![MISSING; rows.len()]).collect();
    let given = numbers(sheet, "split")?.into_iter().zip(numbers(sheet, "row")?);
    for (at, (split, row)) in given.enumerate() {
        let refuse = |problem: String| mismatch(format!("on line {}, {problem}", sheet.line(at)));
        let Some(rows) = tested.get(split as usize).filter(|_| split as usize as f64 == split)
        else {
            let last = tested.len() - 1;
            return Err(refuse(format!("{split} is not one of the splits, 0 to {last}")));
        };
        // A line of counts is several rows of the run, which one line may predict for all.
        let copies = rows.partition_point(|&tested| tested < row)
            ..rows.partition_point(|&tested| tested <= row);
        match &mut lines[split as usize][copies] {
            [] => return Err(refuse(format!("row {row} is not a test row of split {split}"))),
            [only] if *only != MISSING => {
                return Err(refuse(format!("row {row} of split {split} occurs again")));
            }
            copies => copies.fill(at as u32),
        }
    }
    for (split, (rows, lines)) in tested.iter().zip(&lines).enumerate() {
        if let Some(place) = lines.iter().position(|&line| line == MISSING) {
            return Err(mismatch(format!("row {} of split {split} has no line", rows[place])));
        }
    }
    Ok(lines)
}

/// The predictions, and whether they are classes without probabilities.
fn of_classes(sheet: &Sheet, classes: &Classes) -> Result<(Predictions, bool)> {
    let labels = || {
        let labels = sheet.labels("prediction", classes)?;
        complete(sheet, "prediction", &every_row(sheet), labels, |label| label == MISSING)
    };
    let count = classes.count();
    let Some(values) = probabilities(sheet, classes)? else {
        let certain = |label: u32| (0..count as u32).map(move |class| f64::from(class == label));
        let values = labels()?.into_iter().flat_map(certain).collect();
        return Ok((Predictions::probabilities(count, values), true));
    };
    let predictions = Predictions::probabilities(count, values);
    let labels = sheet.position("prediction").is_ok().then(labels).transpose()?;
    let decisions = labels.filter(|labels| *labels != predictions.most_probable());
    Ok((predictions.deciding(decisions), false))
}

/// Row after row of probabilities, if any column has some. Of two classes, one's are enough.
fn probabilities(sheet: &Sheet, classes: &Classes) -> Result<Option<Vec<f64>>> {
    let mut columns = vec![None; classes.count()];
    for name in sheet.names() {
        let Some(class) = name.strip_prefix(['p', 'P']).and_then(|rest| rest.strip_prefix('_'))
        else {
            continue;
        };
        let known = classes.names();
        match class_position(classes, class).map(|at| &mut columns[at]) {
            Some(column @ None) => *column = Some(numbers(sheet, name)?),
            _ => {
                return Err(Error::column(name, format!("names none of {known:?}, or one again")));
            }
        }
    }
    match &mut columns[..] {
        all if all.iter().all(Option::is_none) => return Ok(None),
        [Some(given), other @ None] | [other @ None, Some(given)] => {
            *other = Some(given.iter().map(|p| 1.0 - p).collect());
        }
        _ => {}
    }
    let present = |(column, class): (Option<Vec<f64>>, &String)| {
        column.ok_or_else(|| {
            Error::column(&format!("p_{class}"), "is missing: give one for each class")
        })
    };
    let columns =
        columns.into_iter().zip(classes.names()).map(present).collect::<Result<Vec<_>, _>>()?;
    let mut values = Vec::with_capacity(sheet.len() * columns.len());
    for row in 0..sheet.len() {
        let cells = || columns.iter().map(|column| column[row]);
        let sum: f64 = cells().sum();
        if cells().any(|p| p < 0.0) || (sum - 1.0).abs() > ROUNDING {
            let line = sheet.line(row);
            let problem =
                format!("line {line} has probabilities that are negative or do not sum to 1");
            return Err(Error::data(problem));
        }
        let scale = if (sum - 1.0).abs() > 1e-9 { sum } else { 1.0 };
        values.extend(cells().map(|p| p / scale));
    }
    Ok(Some(values))
}

/// Other programs respell classes: `+1` as `1.0`, and `TRUE` as `True`.
fn class_position(classes: &Classes, name: &str) -> Option<usize> {
    let number = name.parse::<f64>().ok();
    let is_alike = |class: &String| {
        class.eq_ignore_ascii_case(name) || (number.is_some() && class.parse().ok() == number)
    };
    classes.position(name).or_else(|| classes.names().iter().position(is_alike))
}
