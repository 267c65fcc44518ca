//! Repeated cross-validation.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use xigua_core::{Result, Seed};

use super::{Scheme, deal};
use crate::buckets::{Buckets, positions_where};
use crate::groups::Groups;
use crate::strata::Strata;
use crate::{Protocol, Split, blocks};

/// How many repeats stay dealt, so that a repeat's folds share one deal while memory stays bounded.
const REMEMBERED: usize = 10;

/// Rows dealt into folds.
#[derive(Debug)]
pub(super) struct Partition {
    pub(super) fold_of_row: Vec<u32>,
    pub(super) folds: usize,
    rows_by_fold: OnceLock<Buckets>,
}

impl Partition {
    pub(super) fn new(fold_of_row: Vec<u32>, folds: usize) -> Self {
        Self { fold_of_row, folds, rows_by_fold: OnceLock::new() }
    }

    pub(super) fn test(&self, fold: usize) -> Vec<u32> {
        let sort = || Buckets::by_key(&self.fold_of_row, self.folds);
        self.rows_by_fold.get_or_init(sort).get(fold).to_vec()
    }

    pub(super) fn split(&self, fold: usize) -> Split {
        let train = positions_where(&self.fold_of_row, |of_row| of_row != fold as u32);
        Split { train, counts: None, test: self.test(fold) }
    }
}

/// The repeat that was last dealt into one place of the memory.
type Dealt = Mutex<Option<(usize, Arc<Partition>)>>;

#[derive(Debug)]
pub(super) struct KFold {
    groups: Groups,
    /// `None` takes the rows in order.
    strata: Option<Strata>,
    folds: usize,
    repeats: usize,
    seed: Seed,
    remembered: [Dealt; REMEMBERED],
}

impl KFold {
    pub(super) fn new(
        groups: Groups,
        strata: Option<Strata>,
        folds: usize,
        repeats: usize,
        seed: Seed,
    ) -> Result<Self> {
        strata.as_ref().map_or(Ok(()), |strata| deal::check_cost(strata, folds))?;
        Ok(Self { groups, strata, folds, repeats, seed, remembered: Default::default() })
    }

    fn dealt(&self, repeat: usize) -> Arc<Partition> {
        let place = &self.remembered[repeat % REMEMBERED];
        let mut place = place.lock().unwrap_or_else(PoisonError::into_inner);
        place.take_if(|(held, _)| *held != repeat);
        Arc::clone(&place.get_or_insert_with(|| (repeat, Arc::new(self.deal(repeat)))).1)
    }

    fn deal(&self, repeat: usize) -> Partition {
        let Self { groups, folds, .. } = self;
        let fold_of_group = match &self.strata {
            Some(strata) => deal::shuffled(strata, groups.count(), *folds, self.seed.nth(repeat)),
            None => blocks::cut(&groups.sizes(), *folds, groups.rows().div_ceil(*folds)),
        };
        Partition::new(groups.spread(fold_of_group), *folds)
    }
}

impl Scheme for KFold {
    fn protocol(&self) -> Protocol {
        let shuffle = self.strata.is_some();
        Protocol::KFold { folds: Some(self.folds), repeats: self.repeats, shuffle }
    }

    fn split(&self, index: usize) -> Split {
        self.dealt(index / self.folds).split(index % self.folds)
    }

    fn test(&self, index: usize) -> Vec<u32> {
        self.dealt(index / self.folds).test(index % self.folds)
    }

    fn partition(&self, repeat: usize) -> Option<Vec<u32>> {
        Some(self.dealt(repeat).fold_of_row.clone())
    }
}
