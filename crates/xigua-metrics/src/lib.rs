//! Scores and curves from true and predicted values. This crate knows no learner.
//!
//! Each function takes plain slices and, unless it scores clusters, optional weights. Weight k
//! counts as k copies of a row, and weight 0 as no row. A score that does not exist is an
//! [`Undefined`] with its reason, never 0 or NaN. Scores that exist are defined as in scikit-learn.
//!
//! ```
//! use xigua_metrics::{Scope, Undefined, auc, precision};
//!
//! let ripe = [true, false, true, false];
//! assert_eq!(auc(&ripe, &[0.9, 0.8, 0.3, 0.1], None), Ok(0.75));
//!
//! let all_refused = precision(&[1, 0, 1, 0], &[0, 0, 0, 0], Scope::Class(1), None);
//! assert_eq!(all_refused, Err(Undefined::NeverPredicted));
//! ```
//!
//! [`Metric`] names each score, and computes it from a model's predictions. [`Diversity`]
//! measures how several models' predictions differ.

mod average;
mod calibration;
mod clusters;
mod confusion;
mod costs;
mod curve;
mod custom;
mod definition;
mod diversity;
mod labels;
mod metric;
mod multiclass;
mod names;
mod probability;
mod properties;
mod ranking;
mod regression;
mod scoring;
mod sweep;
mod undefined;
mod weights;

pub use average::{Average, Scope};
pub use calibration::{ReliabilityBin, ReliabilityCurve};
pub use clusters::{adjusted_rand, davies_bouldin, silhouette, silhouette_by};
pub use confusion::Confusion;
pub use costs::{Costs, cost};
pub use curve::{CostCurve, Enclosure, Point, PrCurve, RocCurve};
pub use custom::CustomMetric;
pub use definition::{Chance, ClassRows, Definition, Direction, Form, Input, ScoreFn};
pub use diversity::{Agreement, Ambiguity, ClassDiversity, Diversity, KappaError, Pair};
pub use labels::{accuracy, balanced_accuracy, error_rate, f_score, mcc, precision, recall};
pub use metric::Metric;
pub use multiclass::{auc_one_vs_one, one_vs_rest};
pub use probability::{brier, log_loss};
pub use ranking::{auc, average_precision, break_even};
pub use regression::*;
pub use undefined::{Score, Undefined};
