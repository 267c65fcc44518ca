//! Splits that the caller made.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use crate::buckets::{positions_where, renumber};
use crate::{Population, Split, Splits};

/// Splits of your own, as scikit-learn's `PredefinedSplit` or a list for its `cv` gives them.
///
/// ```
/// use xigua_split::{Population, PredefinedSplits};
///
/// let splits = PredefinedSplits::Folds(vec![7, 3, 7, -1]).splits(&Population::new(4))?;
/// let first = splits.get(0);
/// assert_eq!((splits.len(), first.train, first.test), (2, vec![0, 2, 3], vec![1]));
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias = "PredefinedSplit")]
pub enum PredefinedSplits {
    /// Each row's fold. The folds are tested in ascending order, each after training on all other
    /// rows. A row with a negative number is never tested.
    Folds(Vec<i64>),
    /// Each split's rows, in any order.
    List(Vec<Split>),
}

impl PredefinedSplits {
    /// These splits of a population, whose groups they need not [respect](Self::leaked_rows).
    ///
    /// # Errors
    /// If they do not fit its rows, a side of a split is empty, or a row is on both.
    pub fn splits(&self, population: &Population) -> Result<Splits> {
        population.check()?;
        let all: Vec<u32> = (0..population.rows() as u32).collect();
        Splits::of_given(self.select(&all, all.len())?, population)
    }

    /// The same splits of only the `kept` ones of so many `rows`, numbered anew and in order.
    ///
    /// # Errors
    /// If they do not fit those rows, or list one twice.
    pub fn select(&self, kept: &[u32], rows: usize) -> Result<Self> {
        let list = match self {
            Self::Folds(folds) if folds.len() == rows => {
                return Ok(Self::Folds(kept.iter().map(|&row| folds[row as usize]).collect()));
            }
            Self::Folds(folds) => {
                return Err(Error::Data(format!(
                    "there are {} fold numbers for {rows} rows",
                    folds.len()
                )));
            }
            Self::List(list) => list,
        };
        let select = |(index, split): (usize, &Split)| {
            let refusal =
                |problem| Error::setting("splits", format!("has split {index}, {problem}"));
            select_rows(split, kept, rows).map_err(refusal)
        };
        list.iter().enumerate().map(select).collect::<Result<_>>().map(Self::List)
    }

    /// The rows that some split tests after training on a row of the same group.
    ///
    /// # Panics
    /// If the splits have a row that `groups` lacks.
    pub fn leaked_rows(&self, groups: &[u32]) -> Vec<u32> {
        let (groups, count) = renumber(groups);
        let mut is_leaked = vec![false; groups.len()];
        match self {
            Self::Folds(folds) => {
                let mut bounds = vec![(i64::MAX, i64::MIN); count];
                for (&group, &fold) in groups.iter().zip(folds) {
                    let (low, high) = &mut bounds[group as usize];
                    (*low, *high) = (fold.min(*low), fold.max(*high));
                }
                for (row, &fold) in folds.iter().enumerate() {
                    is_leaked[row] = fold >= 0 && bounds[groups[row] as usize] != (fold, fold);
                }
            }
            Self::List(list) => {
                for Split { train, test, .. } in list {
                    let mut is_trained = vec![false; count];
                    train.iter().for_each(|&row| is_trained[groups[row as usize] as usize] = true);
                    for &row in test {
                        is_leaked[row as usize] |= is_trained[groups[row as usize] as usize];
                    }
                }
            }
        }
        positions_where(&is_leaked, |is_leaked| is_leaked)
    }
}

fn select_rows(split: &Split, kept: &[u32], rows: usize) -> Result<Split, String> {
    const TESTED: u32 = u32::MAX;
    let counts = split.counts.clone().unwrap_or_else(|| vec![1; split.train.len()]);
    if counts.len() != split.train.len() || counts.iter().any(|count| !(1..TESTED).contains(count))
    {
        return Err("whose `counts` are not a positive number for each training row".to_owned());
    }
    // 0 for a row that the split leaves out.
    let mut marks = vec![0; rows];
    let tested = split.test.iter().map(|row| (row, TESTED));
    for (&row, mark) in split.train.iter().zip(counts).chain(tested) {
        match marks.get_mut(row as usize) {
            Some(slot @ 0) => *slot = mark,
            Some(_) => return Err(format!("which lists row {row} twice")),
            None => return Err(format!("which lists row {row} of only {rows}")),
        }
    }
    let marks: Vec<u32> = kept.iter().map(|&row| marks[row as usize]).collect();
    let train = positions_where(&marks, |mark| mark != 0 && mark != TESTED);
    let counts =
        split.counts.as_ref().map(|_| train.iter().map(|&row| marks[row as usize]).collect());
    Ok(Split { train, counts, test: positions_where(&marks, |mark| mark == TESTED) })
}
