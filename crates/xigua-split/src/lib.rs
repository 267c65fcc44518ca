//! Every way that xigua divides rows into training and test sets.
//!
//! A [`Population`] says what is known about the rows, and a [`Protocol`] how to divide them.
//! Together with a seed they fix the [`Splits`], each of which is made when it is asked for.
//!
//! ```
//! use xigua_core::Seed;
//! use xigua_split::{Population, Protocol};
//!
//! let ripe = [0, 0, 0, 0, 0, 0, 1, 1, 1];
//! let vine = [1, 1, 2, 2, 3, 3, 4, 5, 6];
//! let melons = Population::new(9).with_strata(&ripe).with_groups(&vine);
//! let splits = Protocol::k_fold(3, 10).splits(&melons, Seed::new(0))?;
//!
//! assert_eq!(splits.len(), 30);
//! for split in splits.iter() {
//!     let tested: Vec<u32> = split.test.iter().map(|&row| ripe[row as usize]).collect();
//!     assert_eq!(tested, [0, 0, 1]);
//! }
//! # Ok::<(), xigua_core::Error>(())
//! ```
//!
//! Every splitter guarantees that:
//!
//! - both sides of a split have rows, listed in ascending order;
//! - no row and no group is on both sides;
//! - the splits depend only on the population, the protocol and the seed: not on the platform,
//!   the order in which they are asked for, or the numbers that name groups and strata.
//!
//! [`Protocol`] lists what each adds, and [`PredefinedSplits`] takes splits of your own.
//! A learner that divides its own training rows calls
//! [`inner_folds`] or [`inner_hold_out`], which choose the protocol that fits those rows.

mod blocks;
mod buckets;
mod groups;
mod inner;
mod population;
mod predefined;
mod protocol;
mod scheme;
mod settings;
mod split;
mod splits;
mod strata;

pub use inner::{ThreeWay, inner_folds, inner_hold_out, three_way};
pub use population::Population;
pub use predefined::PredefinedSplits;
pub use protocol::Protocol;
pub use settings::{ProtocolKind, ProtocolSettings};
pub use split::Split;
pub use splits::{Shortfall, Splits};
