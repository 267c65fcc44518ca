//! The algorithms behind the protocols, one to a module.

mod bootstrap;
mod deal;
mod forward;
mod hold_out;
mod k_fold;
mod leave_one_out;
pub(crate) mod predefined;

use std::fmt::Debug;
use std::sync::Arc;

use xigua_core::{Error, Result, Seed};

use crate::groups::Groups;
use crate::strata::Strata;
use crate::{Population, PredefinedSplits, Protocol, ProtocolSettings, Split};

/// A protocol bound to a population. Callers pass only indices that are in range.
pub(crate) trait Scheme: Debug + Send + Sync {
    /// The protocol, with its number of folds filled in.
    fn protocol(&self) -> Protocol;

    fn split(&self, index: usize) -> Split;

    fn folds(&self) -> usize {
        ProtocolSettings::from(self.protocol()).folds.unwrap_or(1)
    }

    fn repeats(&self) -> usize {
        ProtocolSettings::from(self.protocol()).repeats.unwrap_or(1)
    }

    fn test(&self, index: usize) -> Vec<u32> {
        self.split(index).test
    }

    /// The numbers of training and test rows.
    fn sizes(&self, index: usize) -> (u64, u64) {
        let split = self.split(index);
        (split.train.len() as u64, split.test.len() as u64)
    }

    /// Whether each repeat tests every row once, after training on all the other folds.
    fn is_partition(&self) -> bool {
        self.protocol().properties().is_partition
    }

    /// Each row's fold, if this [is a partition](Self::is_partition).
    fn partition(&self, _repeat: usize) -> Option<Vec<u32>> {
        None
    }

    fn predefined(&self) -> Option<&PredefinedSplits> {
        None
    }
}

pub(crate) fn build(
    protocol: Protocol,
    most_folds: usize,
    population: &Population,
    seed: Seed,
) -> Result<Arc<dyn Scheme>> {
    let groups = Groups::of(population)?;
    let strata = || Strata::of(population, &groups);
    // A stream of their own keeps the splits independent of a learner that gets the same seed.
    let seed = seed.named("splits");
    Ok(match protocol {
        Protocol::KFold { folds, repeats, shuffle } => {
            let strata = strata();
            let usual = || most_folds.min(strata.most_folds());
            let folds = fold_count(folds, groups.count(), groups.noun(), usual)?;
            Arc::new(k_fold::KFold::new(groups, shuffle.then_some(strata), folds, repeats, seed)?)
        }
        Protocol::HoldOut { test_fraction, repeats } => {
            let strata = strata();
            Arc::new(hold_out::HoldOut { groups, strata, test_fraction, repeats, seed })
        }
        Protocol::OrderedHoldOut { test_fraction, gap } => {
            Arc::new(forward::Timeline::of(population, &groups)?.hold_out(test_fraction, gap)?)
        }
        Protocol::LeaveOneOut => Arc::new(leave_one_out::LeaveOneOut::new(&groups)),
        Protocol::Bootstrap { repeats } => Arc::new(bootstrap::Bootstrap { groups, repeats, seed }),
        Protocol::Forward { folds, gap } => {
            let timeline = forward::Timeline::of(population, &groups)?;
            let possible = timeline.most_folds();
            let folds = fold_count(folds, possible, "places to cut the rows", || {
                let most = most_folds.min(strata().most_folds()).min(possible);
                timeline.folds_with_both(population.strata(), most)
            })?;
            Arc::new(timeline.forward(folds, gap)?)
        }
        Protocol::Predefined => {
            let problem = "is predefined, which needs splits: name a column of fold numbers in `fold_column=`";
            return Err(Error::setting("protocol", problem));
        }
    })
}

/// The number of folds that was `asked` for, which is never changed, or else the `usual` one.
fn fold_count(
    asked: Option<usize>,
    possible: usize,
    limit: &str,
    usual: impl FnOnce() -> usize,
) -> Result<usize> {
    let folds = asked.unwrap_or_else(|| usual().min(possible));
    let must_be = format!("at most {possible}, the number of {limit}");
    Error::check_setting("folds", folds, folds <= possible, &must_be).map(|()| folds)
}

/// The whole number of `rows` nearest to a `fraction` of them that leaves neither side empty.
fn test_size(rows: usize, fraction: f64) -> usize {
    ((rows as f64 * fraction).round() as usize).clamp(1, rows - 1)
}
