//! All that judging a run again needs, without the table.
//!
//! | File | Holds |
//! |---|---|
//! | `run.json` | the latest run's target, classes, protocol, seed, metrics and learners |
//! | `rows.bin` | each row's truth, weight, group, time and position in the file |
//! | `fits-<learner>-<key>.bin` | one learner's test predictions, failures and notes by split, and its predictions of a few training sets |
//! | `splits.bin` | the splits, if they were given |
//! | `diagnosis-<learner>-<key>.json` | its diagnoses by one first metric, which hold as long as its predictions are the same |
//! | `journal-<i>-of-<n>.bin` | the fits of an unfinished run or of a shard, one record each, until they are in their learners' files |
//!
//! A `.bin` file is one record or, for a journal, several. A record is the five bytes `xigua`; the
//! format, the content's length and its CRC-32, as little-endian integers of 4, 8 and 4 bytes; and
//! the content, in postcard's encoding. Predictions are 64-bit floats, row after row in ascending
//! order within each split. A protocol's splits are not stored, as the rows and the seed give the
//! same ones on every platform.

pub(crate) mod added;
pub(crate) mod cache;
pub(crate) mod diagnoses;
pub(crate) mod formats;
pub(crate) mod index;
pub(crate) mod journal;
mod predictions;
mod records;
