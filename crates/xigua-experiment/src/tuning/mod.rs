//! From a plan's `tune` and `search` tables to the candidates of a [`Tuned`](xigua_eval::Tuned).

mod candidates;
mod families;
mod grid;
pub(crate) mod path;
pub(crate) mod search;
pub(crate) mod steps;
pub(crate) mod written;
