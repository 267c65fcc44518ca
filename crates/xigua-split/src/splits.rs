//! All the splits of one protocol on one population.

use std::sync::Arc;

use xigua_core::{Result, Seed};

use crate::buckets::{positions_where, renumber, tally};
use crate::protocol::Properties;
use crate::scheme::predefined::Predefined;
use crate::scheme::{self, Scheme};
use crate::{Population, PredefinedSplits, Protocol, Split};

/// Numbered splits, from [`Protocol::splits`]. Any thread can make any of them, in any order, at a
/// cost proportional to the rows. Clones share their memory.
///
/// ```
/// use xigua_core::Seed;
/// use xigua_split::{Population, Protocol};
///
/// let splits = Protocol::k_fold(5, 2).splits(&Population::new(20), Seed::new(3))?;
/// let fold_of_row = splits.partition(1).unwrap();
/// assert!(splits.test(7).iter().all(|&row| fold_of_row[row as usize] == 2));
/// assert_eq!(splits.test_train_ratio(), 0.25);
/// assert!(splits.untested().is_empty());
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Splits {
    scheme: Arc<dyn Scheme>,
    rows: usize,
    properties: Properties,
}

/// A class that some splits lack on one side, from [`Splits::shortfalls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// The class, as the population numbers it.
    pub stratum: u32,
    /// The number of splits that do not train on it.
    pub untrained: usize,
    /// The number of splits that do not test on it.
    pub untested: usize,
}

impl Splits {
    /// A protocol that names no number of folds gets `most_folds`, or as many as the rows allow.
    pub(crate) fn new(
        protocol: Protocol,
        most_folds: usize,
        population: &Population,
        seed: Seed,
    ) -> Result<Self> {
        population.check()?;
        let scheme = scheme::build(protocol, most_folds, population, seed)?;
        let mut properties = protocol.properties();
        properties.is_stratified &= population.strata().is_some();
        Ok(Self { scheme, rows: population.rows(), properties })
    }

    pub(crate) fn of_given(given: PredefinedSplits, population: &Population) -> Result<Self> {
        let (rows, properties) = (population.rows(), Protocol::Predefined.properties());
        let mut splits = Self { scheme: Arc::new(Predefined::new(given, rows)?), rows, properties };
        splits.properties.is_ordered = population.times().is_some_and(|times| {
            splits.iter().all(|Split { train, test, .. }| {
                let last = train.iter().map(|&row| times[row as usize]).fold(f64::MIN, f64::max);
                test.iter().all(|&row| last < times[row as usize])
            })
        });
        Ok(splits)
    }

    /// The splits as they were given, if they were.
    pub fn predefined(&self) -> Option<&PredefinedSplits> {
        self.scheme.predefined()
    }

    /// Whether each repeat tests every row once, after training on all the other folds.
    pub fn is_partition(&self) -> bool {
        self.scheme.is_partition()
    }

    /// Whether every split tests on later rows than it trains on.
    pub fn is_ordered(&self) -> bool {
        self.properties.is_ordered
    }

    /// Whether the test sets are too small to score one by one, as under leave-one-out.
    pub fn is_pooled(&self) -> bool {
        self.properties.is_pooled
    }

    /// Whether their scores can give intervals and tests. Leave-one-out and the bootstrap give
    /// only means.
    pub fn supports_inference(&self) -> bool {
        self.properties.supports_inference
    }

    /// A few words for a report, such as "10 x 5 stratified folds".
    pub fn description(&self) -> String {
        match self.protocol() {
            Protocol::LeaveOneOut if self.len() < self.rows => "leave-one-group-out".to_owned(),
            Protocol::Predefined => xigua_core::text::count(self.len(), "predefined split"),
            protocol => {
                protocol.words(if self.properties.is_stratified { "stratified " } else { "" })
            }
        }
    }

    /// The protocol, with its number of folds filled in. It gives the same splits again.
    pub fn protocol(&self) -> Protocol {
        self.scheme.protocol()
    }

    /// The number of splits, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "there is always a split")]
    pub fn len(&self) -> usize {
        self.folds() * self.repeats()
    }

    /// The number of splits in each repeat. Their test sets share no row.
    pub fn folds(&self) -> usize {
        self.scheme.folds()
    }

    /// How often the rows are divided afresh.
    pub fn repeats(&self) -> usize {
        self.scheme.repeats()
    }

    /// The number of rows in the population.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Makes one split.
    ///
    /// # Panics
    /// If there is no such split.
    pub fn get(&self, index: usize) -> Split {
        self.scheme.split(self.checked(index))
    }

    /// The test rows of one split. For folds, this costs in proportion to those rows alone.
    ///
    /// # Panics
    /// If there is no such split.
    pub fn test(&self, index: usize) -> Vec<u32> {
        self.scheme.test(self.checked(index))
    }

    /// Makes each split in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Split> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Each row's fold in one repeat, as [`xigua_core::Folds`] takes it. `None` if there is no such
    /// repeat, or the splits are no [partition](Self::is_partition).
    pub fn partition(&self, repeat: usize) -> Option<Vec<u32>> {
        (repeat < self.repeats()).then(|| self.scheme.partition(repeat))?
    }

    /// The rows that no split tests, ascending.
    pub fn untested(&self) -> Vec<u32> {
        if self.scheme.is_partition() {
            return Vec::new();
        }
        let mut tested = vec![false; self.rows];
        for index in 0..self.len() {
            self.test(index).into_iter().for_each(|row| tested[row as usize] = true);
            if !tested.contains(&false) {
                break;
            }
        }
        positions_where(&tested, |tested| !tested)
    }

    /// The mean number of test rows over the mean number of distinct training rows, which the
    /// corrected resampled t test needs. For k folds it is 1 / (k - 1).
    pub fn test_train_ratio(&self) -> f64 {
        if self.scheme.is_partition() {
            return 1.0 / (self.folds() - 1) as f64;
        }
        let sizes = (0..self.len()).map(|index| self.scheme.sizes(index));
        let (train, test) = sizes.fold((0, 0), |sum, (train, test)| (sum.0 + train, sum.1 + test));
        test as f64 / train as f64
    }

    /// The classes that are missing from a side of some split, given each row's class: where rare
    /// classes, groups or order kept the splits from being stratified. It makes every test set.
    ///
    /// # Panics
    /// If there are fewer `strata` than rows.
    pub fn shortfalls(&self, strata: &[u32]) -> Vec<Shortfall> {
        let (class_of_row, count) = renumber(strata);
        let mut found = vec![Shortfall { stratum: 0, untrained: 0, untested: 0 }; count];
        class_of_row
            .iter()
            .zip(strata)
            .for_each(|(&at, &label)| found[at as usize].stratum = label);
        let classes_in = |rows: &[u32]| {
            let mut counts = vec![0u32; count];
            rows.iter().for_each(|&row| counts[class_of_row[row as usize] as usize] += 1);
            counts
        };
        let totals = tally(&class_of_row, count);
        for index in 0..self.len() {
            let (trained, tested) = if self.scheme.is_partition() {
                let tested = classes_in(&self.test(index));
                (totals.iter().zip(&tested).map(|(all, tested)| all - tested).collect(), tested)
            } else {
                let split = self.get(index);
                (classes_in(&split.train), classes_in(&split.test))
            };
            for (class, shortfall) in found.iter_mut().enumerate() {
                shortfall.untrained += usize::from(trained[class] == 0);
                shortfall.untested += usize::from(tested[class] == 0);
            }
        }
        found.retain(|shortfall| shortfall.untrained + shortfall.untested > 0);
        found.sort_unstable_by_key(|shortfall| shortfall.stratum);
        found
    }

    fn checked(&self, index: usize) -> usize {
        assert!(index < self.len(), "there is no split {index} among {}", self.len());
        index
    }
}
