//! Splits that train on the past and test on the future.

use xigua_core::{Error, Result};

use super::{Scheme, test_size};
use crate::buckets::{positions_where, renumber};
use crate::groups::Groups;
use crate::{Population, Protocol, Split, blocks};

/// The rows' times, and the moments at which groups begin.
pub(super) struct Timeline {
    times: Vec<f64>,
    /// The distinct times at which a group begins, ascending.
    moments: Vec<f64>,
    /// For each moment, the rows of the groups that begin at it.
    sizes: Vec<u32>,
    /// For each row, the time at which its group begins.
    beginnings: Vec<f64>,
}

impl Timeline {
    pub(super) fn of(population: &Population, groups: &Groups) -> Result<Self> {
        let positions = || (0..population.rows()).map(|row| row as f64).collect();
        let times = population.times().map_or_else(positions, <[f64]>::to_vec);
        let beginnings = groups.of_row().map_or_else(
            || times.clone(),
            |of_row| {
                let mut earliest = vec![f64::INFINITY; groups.count()];
                for (&group, &time) in of_row.iter().zip(&times) {
                    earliest[group as usize] = earliest[group as usize].min(time);
                }
                groups.spread(earliest)
            },
        );
        let mut sorted = beginnings.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let (moments, sizes): (Vec<f64>, Vec<u32>) =
            sorted.chunk_by(f64::eq).map(|equal| (equal[0], equal.len() as u32)).unzip();
        if moments.len() < 2 {
            let problem = if population.spans_time() {
                "every group begins at the same time, so none can be tested after training on \
                 earlier ones: leave out either the group or the time"
            } else {
                "every row has the same time, so none is later: leave out the time"
            };
            return Err(Error::Data(problem.to_owned()));
        }
        Ok(Self { times, moments, sizes, beginnings })
    }

    /// The number of places at which the rows can be cut.
    pub(super) fn most_folds(&self) -> usize {
        self.moments.len() - 1
    }

    /// The most splits, from two to `most`, whose test blocks each hold both classes, as a block
    /// of one class has no AUC. If there are none, or not two classes, it is `most`.
    pub(super) fn folds_with_both(&self, strata: Option<&[u32]>, most: usize) -> usize {
        let Some((classes, 2)) = strata.map(renumber) else { return most };
        let all_have_both = |&folds: &usize| {
            let cuts = self.equal_cuts(folds);
            let mut seen = vec![[false; 2]; folds + 1];
            for (&beginning, &class) in self.beginnings.iter().zip(&classes) {
                seen[cuts.partition_point(|&cut| cut <= beginning)][class as usize] = true;
            }
            seen[1..].iter().all(|&block| block == [true; 2])
        };
        (2..=most).rev().find(all_have_both).unwrap_or(most)
    }

    pub(super) fn forward(self, folds: usize, gap: f64) -> Result<Forward> {
        let cuts = self.equal_cuts(folds);
        self.into_splits(Protocol::Forward { folds: Some(folds), gap }, cuts, gap)
    }

    pub(super) fn hold_out(self, test_fraction: f64, gap: f64) -> Result<Forward> {
        let cuts = self.cuts(1, test_size(self.times.len(), test_fraction));
        self.into_splits(Protocol::OrderedHoldOut { test_fraction, gap }, cuts, gap)
    }

    /// Test blocks of equal size; the first training set takes the rows that are over.
    fn equal_cuts(&self, folds: usize) -> Vec<f64> {
        self.cuts(folds, self.times.len() / (folds + 1) * folds)
    }

    /// The times at which test blocks begin, if together they are to hold about `tested` rows.
    fn cuts(&self, folds: usize, tested: usize) -> Vec<f64> {
        let block = blocks::cut(&self.sizes, folds + 1, self.times.len() - tested);
        let opens_block = (1..block.len()).filter(|&at| block[at] != block[at - 1]);
        opens_block.map(|at| self.moments[at]).collect()
    }

    fn into_splits(self, protocol: Protocol, mut cuts: Vec<f64>, gap: f64) -> Result<Forward> {
        let room = cuts[0] - self.moments[0];
        let must_be = format!(
            "under {room}, the time before the first test block (fewer `folds` leave more)"
        );
        Error::check_setting("gap", gap, gap < room, &must_be)?;
        cuts.push(f64::INFINITY);
        Ok(Forward { protocol, times: self.times, beginnings: self.beginnings, cuts, gap })
    }
}

#[derive(Debug)]
pub(super) struct Forward {
    protocol: Protocol,
    times: Vec<f64>,
    beginnings: Vec<f64>,
    /// The time at which each test block begins, and then infinity.
    cuts: Vec<f64>,
    gap: f64,
}

impl Scheme for Forward {
    fn protocol(&self) -> Protocol {
        self.protocol
    }

    fn split(&self, index: usize) -> Split {
        let train = positions_where(&self.times, |time| time < self.cuts[index] - self.gap);
        Split { train, counts: None, test: self.test(index) }
    }

    fn test(&self, index: usize) -> Vec<u32> {
        let block = self.cuts[index]..self.cuts[index + 1];
        positions_where(&self.beginnings, |beginning| block.contains(&beginning))
    }
}
