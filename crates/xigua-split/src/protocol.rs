//! The ways to divide rows, and what each guarantees.

use std::fmt;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result, Seed};

use crate::{Population, ProtocolKind, ProtocolSettings, Splits};

/// The number of folds, where none is asked for and the rows allow it.
const DEFAULT_FOLDS: usize = 10;
/// More splits than this can only be a slip, and their scores alone would fill memory.
const MOST_SPLITS: usize = 1_000_000;

/// A way to divide rows. It is stored as [`ProtocolSettings`], a plan's `[protocol]` table.
///
/// ```
/// use xigua_core::Seed;
/// use xigua_split::{Population, Protocol};
///
/// let splits = Protocol::Forward { folds: Some(2), gap: 0.0 }.splits(&Population::new(6), Seed::new(0))?;
/// let last = splits.get(1);
/// assert_eq!((last.train, last.test), (vec![0, 1, 2, 3], vec![4, 5]));
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ProtocolSettings", into = "ProtocolSettings")]
pub enum Protocol {
    /// Deals the rows into folds, and tests on each after training on the others. Split number
    /// `repeat * folds + fold` tests that fold, and each repeat tests every row once.
    ///
    /// Shuffled folds differ by at most one row in size, and in their count of each class. With
    /// groups of one class each, a class's counts differ by at most the largest group; groups that
    /// mix classes are balanced greedily. Every fold tests each class that occurs in `folds` or
    /// more groups, unless there are three or more classes and groups mix them.
    KFold {
        /// The number of folds. `None` is 10, or the rarest class's count of rows or groups if
        /// that is less; a class of a single row or group is not counted.
        folds: Option<usize>,
        /// How often the rows are dealt afresh.
        repeats: usize,
        /// If false, folds are runs of rows, not stratified, and a group goes with its first row.
        shuffle: bool,
    },
    /// Tests on a random part of the rows, drawn afresh for each repeat.
    ///
    /// The part is the nearest whole number of rows, and holds each class's share of them to
    /// within one row, rounded so that rare classes are on both sides. With groups, it comes as
    /// near to those numbers as a random order of whole groups does.
    HoldOut {
        /// The share of the rows to test on, between 0 and 1.
        test_fraction: f64,
        /// The number of splits.
        repeats: usize,
    },
    /// One split that tests on the last rows, with the guarantees of [`Forward`](Self::Forward).
    OrderedHoldOut {
        /// The share of the rows to test on, between 0 and 1.
        test_fraction: f64,
        /// As for [`Forward`](Self::Forward).
        gap: f64,
    },
    /// Tests on each row, or each group, after training on all the others.
    LeaveOneOut,
    /// Trains on as many rows, or groups, as there are, drawn with replacement and without regard
    /// to class, and tests on those never drawn. A sample that leaves none out is drawn again.
    Bootstrap {
        /// The number of samples.
        repeats: usize,
    },
    /// Cuts the rows into `folds + 1` blocks by time, or by position if they have no times, and
    /// tests on each block but the first after training on the rows before it.
    ///
    /// Every training row is strictly earlier than every test row, so equal times are never on
    /// both sides. A group is tested whole, in the block where it begins; later splits train on
    /// those of its rows that precede their own test block.
    Forward {
        /// The number of splits. `None` is as for [`KFold`](Self::KFold), or as many as the
        /// distinct times allow; with two classes, fewer if that puts both in every test block.
        folds: Option<usize>,
        /// How long before a test block training ends, in the units of the times, or else in rows.
        gap: f64,
    },
    /// The splits were [given](crate::PredefinedSplits), and so cannot be made from this alone.
    Predefined,
}

/// What callers may rely on, so that none has to tell the protocols apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Properties {
    pub(crate) is_partition: bool,
    pub(crate) is_stratified: bool,
    pub(crate) is_ordered: bool,
    pub(crate) is_pooled: bool,
    pub(crate) supports_inference: bool,
}

impl Protocol {
    /// The usual number of forward splits, without a gap.
    pub const FORWARD: Self = Self::Forward { folds: None, gap: 0.0 };

    /// `repeats` times shuffled `folds`-fold cross-validation.
    pub const fn k_fold(folds: usize, repeats: usize) -> Self {
        Self::KFold { folds: Some(folds), repeats, shuffle: true }
    }

    /// Which protocol this is, without its settings.
    pub fn kind(&self) -> ProtocolKind {
        match self {
            Self::KFold { .. } => ProtocolKind::KFold,
            Self::HoldOut { .. } => ProtocolKind::HoldOut,
            Self::OrderedHoldOut { .. } => ProtocolKind::OrderedHoldOut,
            Self::LeaveOneOut => ProtocolKind::LeaveOneOut,
            Self::Bootstrap { .. } => ProtocolKind::Bootstrap,
            Self::Forward { .. } => ProtocolKind::Forward,
            Self::Predefined => ProtocolKind::Predefined,
        }
    }

    pub(crate) fn properties(self) -> Properties {
        let (is_partition, is_stratified, is_ordered, is_pooled, supports_inference) = match self {
            Self::KFold { shuffle, .. } => (true, shuffle, false, false, true),
            Self::HoldOut { .. } => (false, true, false, false, true),
            Self::OrderedHoldOut { .. } | Self::Forward { .. } => (false, false, true, false, true),
            Self::LeaveOneOut => (true, false, false, true, false),
            Self::Bootstrap { .. } => (false, false, false, false, false),
            Self::Predefined => (false, false, false, false, true),
        };
        Properties { is_partition, is_stratified, is_ordered, is_pooled, supports_inference }
    }

    /// The splits of a population. None is made until it is asked for.
    ///
    /// # Errors
    /// [`Error::Setting`] if a setting is out of range or asks for more folds than the rows allow;
    /// [`Error::Data`] if the population's lists do not match its rows, or it cannot be divided.
    pub fn splits(&self, population: &Population, seed: Seed) -> Result<Splits> {
        self.check()?;
        Splits::new(*self, DEFAULT_FOLDS, population, seed)
    }

    /// Refuses settings that no population could meet.
    pub(crate) fn check(&self) -> Result<()> {
        let ProtocolSettings { folds, repeats, test_fraction, shuffle, gap, .. } = (*self).into();
        if let Some(gap) = gap {
            Error::check_setting("gap", gap, (0.0..f64::INFINITY).contains(&gap), "0 or more")?;
        }
        if let Some(folds) = folds {
            let fewest = if self.kind() == ProtocolKind::Forward { 1 } else { 2 };
            check_count("folds", folds, fewest, MOST_SPLITS)?;
        }
        if let Some(repeats) = repeats {
            let each = if shuffle.is_some() { folds.unwrap_or(DEFAULT_FOLDS) } else { 1 };
            check_count("repeats", repeats, 1, MOST_SPLITS / each)?;
            let differ = repeats == 1 || shuffle != Some(false);
            Error::check_setting("repeats", repeats, differ, "1 when `shuffle` is false")?;
        }
        test_fraction.map_or(Ok(()), |fraction| check_fraction("test_fraction", fraction))
    }
}

impl Default for Protocol {
    /// Ten times 10-fold cross-validation, with fewer folds if a class is rare.
    fn default() -> Self {
        ProtocolSettings::default().filled(ProtocolKind::KFold)
    }
}

impl Protocol {
    /// A few words for a report, with any `adjective` and its space before the noun.
    pub(crate) fn words(self, adjective: &str) -> String {
        let count = |folds: Option<usize>| folds.unwrap_or(DEFAULT_FOLDS);
        let some = |count: usize, noun: &str| {
            format!("{count} {adjective}{noun}{}", if count == 1 { "" } else { "s" })
        };
        let percent = |fraction: f64| (fraction * 1e6).round() / 1e4;
        let after =
            |gap: f64| if gap > 0.0 { format!(" after a gap of {gap}") } else { String::new() };
        match self {
            Self::KFold { folds, shuffle: false, .. } => {
                some(count(folds), "fold") + " in row order"
            }
            Self::KFold { folds, repeats: 1, .. } => some(count(folds), "fold"),
            Self::KFold { folds, repeats, .. } => {
                format!("{repeats} x {}", some(count(folds), "fold"))
            }
            Self::HoldOut { test_fraction, repeats } => {
                format!("{} of {}%", some(repeats, "hold-out"), percent(test_fraction))
            }
            Self::OrderedHoldOut { test_fraction, gap } => {
                format!("a hold-out of the last {}%{}", percent(test_fraction), after(gap))
            }
            Self::LeaveOneOut => "leave-one-out".to_owned(),
            Self::Bootstrap { repeats } => some(repeats, "bootstrap sample"),
            Self::Forward { folds, gap } => some(count(folds), "forward split") + &after(gap),
            Self::Predefined => "predefined splits".to_owned(),
        }
    }
}

impl fmt::Display for Protocol {
    /// A few words for a report, such as "10 x 5 folds".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(""))
    }
}

fn check_count(setting: &str, count: usize, fewest: usize, most: usize) -> Result<()> {
    let valid = (fewest..=most).contains(&count);
    Error::check_setting(setting, count, valid, &format!("from {fewest} to {most}"))
}

pub(crate) fn check_fraction(setting: &str, fraction: f64) -> Result<()> {
    let valid = fraction > 0.0 && fraction < 1.0;
    Error::check_setting(setting, fraction, valid, "between 0 and 1, such as 0.2")
}
