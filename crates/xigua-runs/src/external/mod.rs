//! Predictions and scores that were made elsewhere: `xigua add`, `score` and `rank`.

pub(crate) mod predictions;
pub(crate) mod score_table;
pub(crate) mod scores;
