//! Reading the scores of learners on data sets: what `xigua rank` takes.

use xigua_core::{Error, Result};
use xigua_eval::ScoreTable;
use xigua_io::Sheet;

/// Reads a column for each learner. The first column names the data sets.
///
/// ```
/// let text = "data,A,B\niris,0.1,0.2\nwine,0.3,0.4\nsonar,0.2,0.2\n";
/// let sheet = xigua_io::Sheet::from_bytes("errors.csv", text, &Default::default())?;
/// assert_eq!(xigua_runs::read_score_table(&sheet)?.rank(true)?.order, ["A", "B"]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
///
/// # Errors
/// If a score is missing or is no number, or the first column holds scores.
pub fn read_score_table(sheet: &Sheet) -> Result<ScoreTable> {
    let Some((first, learners)) = sheet.names().split_first() else {
        return Err(Error::data("the table has no columns"));
    };
    if sheet.numbers(first).is_ok_and(|cells| cells.iter().any(|value| value.fract().abs() > 0.0)) {
        let problem = "holds scores, but the first column must name the data sets";
        return Err(Error::column(first, problem));
    }
    let mut scores = vec![Vec::new(); sheet.len()];
    for name in learners {
        for (row, score) in sheet.numbers(name)?.into_iter().enumerate() {
            if score.is_nan() {
                let line = sheet.line(row);
                let problem = format!("has no score on line {line}: give one, or remove the row");
                return Err(Error::column(name, problem));
            }
            scores[row].push(score);
        }
    }
    Ok(ScoreTable { learners: learners.to_vec(), scores })
}
