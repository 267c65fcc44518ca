//! Dividing the fits among processes.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use xigua_core::{Error, Result};

use crate::predictions::{OutOfFoldPredictions, Run, SplitPredictions, count_splits, gaps};
use crate::resampling::Resampling;

/// The most shards of one run.
const MOST_SHARDS: usize = 100_000;

/// One of several equal parts of an experiment's fits.
///
/// ```
/// let shard: xigua_eval::Shard = "2/7".parse()?;
/// assert_eq!((shard.number(), shard.count()), (2, 7));
/// assert!("0/7".parse::<xigua_eval::Shard>().is_err());
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// The only shard of a run that is not divided.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// The shard with this `number`, from 1, among `count`.
    ///
    /// # Errors
    /// Unless `count` is from 1 to 100,000 and `number` is from 1 to `count`.
    pub fn new(number: usize, count: usize) -> Result<Self, Error> {
        let shard = Self { number, count };
        let valid = (1..=count).contains(&number) && count <= MOST_SHARDS;
        let form = format!("I/N, with I from 1 to N and N at most {MOST_SHARDS}");
        Error::check_setting("shard", shard, valid, &form).map(|()| shard)
    }

    /// Each of `count` shards.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn all(count: usize) -> Result<impl Iterator<Item = Self>, Error> {
        Self::new(1, count)?;
        Ok((1..=count).map(move |number| Self { number, count }))
    }

    /// Its number, from 1.
    pub fn number(self) -> usize {
        self.number
    }

    /// The number of shards.
    pub fn count(self) -> usize {
        self.count
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/').map(|(i, n)| (i.trim().parse(), n.trim().parse())) {
            Some((Ok(number), Ok(count))) => Self::new(number, count),
            _ => Err(Error::setting("shard", format!("must be I/N, such as 2/7, not {text:?}"))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// A shard's part in one table.
#[derive(Clone, Copy, Debug)]
pub struct ShardAssignment {
    /// The shard.
    pub shard: Shard,
    /// The learners of earlier tables. Each learner deals from the next shard on, which spreads
    /// the remainders.
    pub earlier_learners: usize,
}

impl ShardAssignment {
    /// Every fit.
    pub const ALL: Self = Self { shard: Shard::WHOLE, earlier_learners: 0 };

    /// The splits of `resampling` on which it fits the learner at this position, ascending.
    pub(crate) fn splits(self, resampling: &Resampling, learner: usize) -> Vec<Range<usize>> {
        let (splits, count) = (resampling.splits().len(), self.shard.count);
        let place = (self.shard.number - 1 + self.earlier_learners + learner) % count;
        if resampling.splits().is_ordered() {
            // Later splits cost more, so they are dealt in turn.
            return (place..splits).step_by(count).map(|split| split..split + 1).collect();
        }
        // Neighbours stay together, as the folds of a repeat can share work.
        std::iter::once(splits * place / count..splits * (place + 1) / count).collect()
    }

    /// Its splits of `resampling` for this learner that have none of these `pieces`.
    pub(super) fn missing(
        self,
        resampling: &Resampling,
        learner: usize,
        pieces: &[SplitPredictions],
    ) -> Vec<Range<usize>> {
        let assigned = self.splits(resampling, learner).into_iter();
        assigned.flat_map(|splits| gaps(pieces, splits)).collect()
    }

    /// How many of its fits each learner of `run` lacks: of the run's splits, and of `companion`'s.
    pub fn lacking(self, run: &Run, companion: Option<&Resampling>) -> Vec<[usize; 2]> {
        let lacking = |(learner, fits): (usize, &OutOfFoldPredictions)| {
            let on = |resampling, pieces| count_splits(&self.missing(resampling, learner, pieces));
            [
                on(&run.resampling, &fits.tests),
                companion.map_or(0, |companion| on(companion, &fits.companion)),
            ]
        };
        run.learners.iter().enumerate().map(lacking).collect()
    }
}
