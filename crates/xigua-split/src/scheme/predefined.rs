//! Splits that were given, and the repeats and folds that they form.

use xigua_core::{Error, Result};

use super::Scheme;
use super::k_fold::Partition;
use crate::{PredefinedSplits, Protocol, Split};

#[derive(Debug)]
pub(crate) struct Predefined {
    /// With its rows in order.
    given: PredefinedSplits,
    rows: usize,
    folds: usize,
    repeats: usize,
    /// For fold numbers. Any rows that are never tested are in one fold more.
    numbered: Option<Partition>,
    is_partition: bool,
}

impl Predefined {
    pub(crate) fn new(given: PredefinedSplits, rows: usize) -> Result<Self> {
        let (folds, repeats, numbered, is_partition) = match &given {
            PredefinedSplits::Folds(numbers) => {
                let mut tested: Vec<i64> = numbers.iter().copied().filter(|&n| n >= 0).collect();
                let tests_all = tested.len() == rows;
                tested.sort_unstable();
                tested.dedup();
                let fold = |number| tested.binary_search(number).unwrap_or(tested.len()) as u32;
                let partition =
                    Partition::new(numbers.iter().map(fold).collect(), tested.len() + 1);
                (tested.len(), 1, Some(partition), tests_all)
            }
            PredefinedSplits::List(list) => {
                let (folds, is_partition) = folds_of(list, rows);
                (folds, list.len() / folds, None, is_partition)
            }
        };
        let scheme = Self { given, rows, folds, repeats, numbered, is_partition };
        let lacks_a_side = |index: usize| matches!(scheme.sizes(index), (0, _) | (_, 0));
        if folds * repeats == 0 || (0..folds * repeats).any(lacks_a_side) {
            return Err(Error::data(
                "each given fold or split needs rows to test, and other rows to train on",
            ));
        }
        Ok(scheme)
    }
}

/// The number of splits in a repeat, and whether each repeat is a round of cross-validation.
fn folds_of(list: &[Split], rows: usize) -> (usize, bool) {
    let mut is_tested = vec![false; rows];
    let mut is_new = |&row: &u32| !std::mem::replace(&mut is_tested[row as usize], true);
    let folds = list.iter().take_while(|split| split.test.iter().all(&mut is_new)).count().max(1);
    let tested_rows = |repeat: &[Split]| {
        let mut tested: Vec<u32> = repeat.iter().flat_map(|split| split.test.clone()).collect();
        tested.sort_unstable();
        (repeat.len() == folds && tested.is_sorted_by(|a, b| a < b)).then_some(tested.len())
    };
    let Some(tested) = list.chunks(folds).map(tested_rows).collect::<Option<Vec<_>>>() else {
        return (1, false);
    };
    let is_whole =
        |split: &Split| split.train.len() + split.test.len() == rows && split.counts.is_none();
    (folds, tested.iter().all(|&tested| tested == rows) && list.iter().all(is_whole))
}

impl Scheme for Predefined {
    fn protocol(&self) -> Protocol {
        Protocol::Predefined
    }

    fn split(&self, index: usize) -> Split {
        match (&self.numbered, &self.given) {
            (Some(partition), _) => partition.split(index),
            (None, PredefinedSplits::List(list)) => list[index].clone(),
            (None, PredefinedSplits::Folds(_)) => unreachable!("fold numbers have a partition"),
        }
    }

    fn folds(&self) -> usize {
        self.folds
    }

    fn repeats(&self) -> usize {
        self.repeats
    }

    fn test(&self, index: usize) -> Vec<u32> {
        self.numbered.as_ref().map_or_else(|| self.split(index).test, |folds| folds.test(index))
    }

    fn is_partition(&self) -> bool {
        self.is_partition
    }

    fn partition(&self, repeat: usize) -> Option<Vec<u32>> {
        let mut fold_of_row = vec![0; self.rows];
        for fold in 0..self.folds {
            for row in self.test(repeat * self.folds + fold) {
                fold_of_row[row as usize] = fold as u32;
            }
        }
        self.is_partition.then_some(fold_of_row)
    }

    fn predefined(&self) -> Option<&PredefinedSplits> {
        Some(&self.given)
    }
}
