//! All that judging a run again needs, without the table.

pub(crate) mod added;
pub(crate) mod cache;
pub(crate) mod diagnoses;
pub(crate) mod formats;
pub(crate) mod index;
pub(crate) mod journal;
mod predictions;
mod records;
