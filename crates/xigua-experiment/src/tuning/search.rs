//! A plan's `tune` and `search` tables.

use serde::{Deserialize, Serialize};
use toml::Table;
use xigua_core::{Error, Result};
use xigua_eval::Validation;
use xigua_metrics::{Costs, Metric};

/// The most candidates, where those of nested tuning multiply.
pub(super) const MOST_CANDIDATES: usize = 10_000;
const RANDOM_CANDIDATES: usize = 20;

/// The settings to tune, each with its values: a plan's `tune` table.
/// [`LearnerSpec::tuned`](crate::LearnerSpec::tuned) adds to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tune(pub(crate) Table);

impl Tune {
    /// Whether nothing is tuned.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// How a [`Tune`] table is searched: a plan's `search` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// By default a grid, unless `candidates` is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<SearchMethod>,
    /// How many candidates a random search draws; by default 20.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<usize>,
    /// The number of inner folds; by default 5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<usize>,
    /// The fraction of the training rows in one validation set, in place of `folds`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validation_fraction: Option<f64>,
    /// What candidates are compared by; by default, the experiment's first metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// What each error costs, for the `cost` metric; by default, as in the experiment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<Costs>,
}

/// Which combinations of values are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SearchMethod {
    /// All of them.
    Grid,
    /// Some, drawn anew for each fit and never twice.
    Random,
}

impl Search {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// How many candidates are drawn; `None` for a grid.
    pub(super) fn draws(&self) -> Result<Option<usize>> {
        match (self.method, self.candidates) {
            (_, Some(0)) => Err(Error::setting("search.candidates", "must be 1 or more")),
            (Some(SearchMethod::Grid), Some(_)) => {
                Err(Error::setting("search.candidates", "needs method = \"random\""))
            }
            (Some(SearchMethod::Random), None) => Ok(Some(RANDOM_CANDIDATES)),
            (_, candidates) => Ok(candidates),
        }
    }

    pub(super) fn validation(&self) -> Result<Validation> {
        match (self.folds, self.validation_fraction) {
            (Some(_), Some(_)) => {
                Err(Error::setting("search", "takes `folds` or `validation_fraction`, not both"))
            }
            (_, Some(fraction)) => Ok(Validation::HoldOut(fraction)),
            (folds, None) => Ok(folds.map_or_else(Validation::default, Validation::Folds)),
        }
    }
}
