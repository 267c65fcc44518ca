//! Splits that choose their own protocol, to divide rows that are already a training set.

use xigua_core::{Error, Result, Seed, View};

use crate::protocol::check_fraction;
use crate::{Population, Protocol, Split, Splits};

/// Up to `folds` splits of a training set, for tuning, stacking and calibration.
///
/// They are [shuffled folds](Protocol::KFold), stratified by class, or [forward
/// splits](Protocol::Forward) if the rows differ in time; those never test the earliest rows and
/// have no [partition](Splits::partition). Groups stay whole, and so do a bootstrap's copies,
/// which are one row of a view. There are fewer splits if the rows or a rare class need it.
///
/// ```
/// use xigua_core::{Dataset, Seed, Table, Target};
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0], [4.0]])?;
/// let data = Dataset::new(features, Target::classes("y", ["a", "b", "a", "b"])?)?;
/// assert_eq!(xigua_split::inner_folds(&data.view(), 5, Seed::new(0))?.len(), 2);
/// # Ok::<(), xigua_core::Error>(())
/// ```
///
/// # Errors
/// [`Error::Setting`] if `folds` is under 2. [`Error::Data`] if no split is possible: there is
/// only one row or group, or every group begins at the same time.
pub fn inner_folds(train: &View, folds: usize, seed: Seed) -> Result<Splits> {
    Protocol::k_fold(folds, 1).check()?;
    let population = Population::of(train);
    let protocol = if population.spans_time() {
        Protocol::FORWARD
    } else {
        Protocol::KFold { folds: None, repeats: 1, shuffle: true }
    };
    Splits::new(protocol, folds, &population, seed)
}

/// Sets aside about `fraction` of a training set, for pruning, early stopping and tuning.
///
/// The split is a [stratified hold-out](Protocol::HoldOut), or an [ordered
/// one](Protocol::OrderedHoldOut) if the rows differ in time. Groups stay whole.
///
/// ```
/// use xigua_core::{Dataset, Seed, Table, Target};
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0], [4.0]])?;
/// let data = Dataset::new(features, Target::numbers("y", vec![5.0, 6.0, 7.0, 8.0])?)?
///     .with_times(vec![2021.0, 2024.0, 2022.0, 2023.0])?;
/// assert_eq!(xigua_split::inner_hold_out(&data.view(), 0.25, Seed::new(0))?.test, [1]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
///
/// # Errors
/// [`Error::Setting`] unless `fraction` is between 0 and 1. [`Error::Data`] as [`inner_folds`].
pub fn inner_hold_out(train: &View, fraction: f64, seed: Seed) -> Result<Split> {
    check_fraction("validation_fraction", fraction)?;
    hold_out(&Population::of(train), fraction, seed)
}

/// Rows to fit on, to choose settings on, and to score the choice on, from [`three_way`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreeWay {
    /// The training rows, ascending.
    pub train: Vec<u32>,
    /// The validation rows, ascending.
    pub validation: Vec<u32>,
    /// The test rows, ascending.
    pub test: Vec<u32>,
}

/// Sets aside a `test` fraction of the rows, then a `validation` fraction, each of the whole and
/// each as [`inner_hold_out`] does. With times, the three parts follow one another.
///
/// ```
/// use xigua_split::{Population, three_way};
///
/// let parts = three_way(&Population::new(100), 0.2, 0.1, xigua_core::Seed::new(0))?;
/// assert_eq!((parts.train.len(), parts.validation.len(), parts.test.len()), (70, 20, 10));
/// # Ok::<(), xigua_core::Error>(())
/// ```
///
/// # Errors
/// Unless the fractions are positive and leave rows to train on, and the rows allow three parts.
pub fn three_way(
    population: &Population,
    validation: f64,
    test: f64,
    seed: Seed,
) -> Result<ThreeWay> {
    check_fraction("test_fraction", test)?;
    let share_of_rest = validation / (1.0 - test);
    let valid = validation > 0.0 && validation + test < 1.0;
    let must_be = "positive, and under 1 together with `test_fraction`";
    Error::check_setting("validation_fraction", validation, valid, must_be)?;

    let outer = hold_out(population, test, seed.named("test"))?;
    let rest = population.select(&outer.train);
    let inner = hold_out(&rest, share_of_rest, seed.named("validation")).map_err(|cause| {
        Error::Data(format!("too little is left beside the test rows to validate on: {cause}"))
    })?;
    let in_whole = |part: Vec<u32>| part.into_iter().map(|at| outer.train[at as usize]).collect();
    let (train, validation) = (in_whole(inner.train), in_whole(inner.test));
    Ok(ThreeWay { train, validation, test: outer.test })
}

fn hold_out(population: &Population, test_fraction: f64, seed: Seed) -> Result<Split> {
    let protocol = if population.spans_time() {
        Protocol::OrderedHoldOut { test_fraction, gap: 0.0 }
    } else {
        Protocol::HoldOut { test_fraction, repeats: 1 }
    };
    Ok(protocol.splits(population, seed)?.get(0))
}
