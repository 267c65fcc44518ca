//! One round of cross-validation, offered to a learner as a whole.

use crate::dataset::check_length;
use crate::{Error, FitNote, Predictions, Result, View};

/// A view whose rows are dealt into folds. Each fold is to be predicted from all the others.
///
/// Leave-one-out has a fold for each row.
#[derive(Clone, Debug)]
pub struct Folds<'a> {
    view: View<'a>,
    of_row: &'a [u32],
    count: usize,
}

impl<'a> Folds<'a> {
    /// Deals `view` by the fold of each of its rows, counted from 0.
    ///
    /// # Errors
    /// Unless each row has a fold, there are two or more, and none is empty.
    pub fn new(view: View<'a>, of_row: &'a [u32]) -> Result<Self> {
        check_length("folds", of_row.len(), view.len())?;
        let count = of_row.iter().max().map_or(0, |&last| last as usize + 1);
        let none_empty = || {
            let mut used = vec![false; count];
            of_row.iter().for_each(|&fold| used[fold as usize] = true);
            !used.contains(&false)
        };
        if !(2..=view.len()).contains(&count) || !none_empty() {
            return Err(Error::Data("cross-validation needs two or more folds, none empty".into()));
        }
        Ok(Self { view, of_row, count })
    }

    /// The rows of all the folds.
    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    /// The fold of each of the view's rows.
    pub fn of_row(&self) -> &'a [u32] {
        self.of_row
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The same folds, [limited](View::with_columns) to some columns.
    #[must_use]
    pub fn with_columns(&self, columns: &[usize]) -> Self {
        Self { view: self.view.with_columns(columns), ..*self }
    }

    /// The training set and the test set of one fold.
    ///
    /// # Errors
    /// If there is no such fold.
    pub fn split(&self, fold: usize) -> Result<(View<'a>, View<'a>)> {
        let (test, train): (Vec<u32>, Vec<u32>) =
            (0..self.view.len() as u32).partition(|&at| self.of_row[at as usize] as usize == fold);
        Ok((self.view.select(&train)?, self.view.select(&test)?))
    }
}

/// What [`Learner::cross_predict`](crate::Learner::cross_predict) found.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossPredictions {
    /// The prediction for each of the view's rows, by the model that did not train on its fold.
    pub predictions: Predictions,
    /// The folds, ascending, for which the shortcut does not hold. Their rows' predictions mean
    /// nothing, and the caller fits them in the plain way.
    pub declined: Vec<usize>,
    /// Each fold's [notes](crate::Model::notes), with that fold.
    pub notes: Vec<(usize, FitNote)>,
}
