//! The learners that an experiment brings along.

use xigua_core::{Learner, Task};
use xigua_ensemble::{RandomForest, Thresholded};
use xigua_eval::Scoring;
use xigua_metrics::{Average, Chance, Input, Metric};

use crate::catalogue::{BuiltIn, LearnerSpec};

/// Fewer than a threshold's usual five, as every default learner pays for them on every split.
const THRESHOLD_FOLDS: usize = 3;

/// The learners to compare where none is named, each under the name of its kind.
pub(crate) fn learners(task: &Task, scoring: &Scoring) -> impl Iterator<Item = LearnerSpec> {
    let ranking = scoring.metrics[0];
    let metric = threshold_metric(ranking, task);
    let costs = scoring.costs.clone().filter(|_| ranking == Metric::Cost);
    BuiltIn::defaults(task).into_iter().map(move |kind| {
        let (name, base) = (kind.name(), LearnerSpec::from(kind));
        // By naming every row, the baseline would have the best recall.
        if metric.is_none() || (base.is_baseline() && metric != Some(ranking)) {
            return base;
        }
        LearnerSpec::from(Thresholded {
            metric,
            costs: costs.clone(),
            folds: THRESHOLD_FOLDS,
            base,
        })
        .named(name)
    })
}

/// What thresholds are chosen by under this `ranking` metric; `None` where the most probable class
/// serves it, as it does accuracy.
fn threshold_metric(ranking: Metric, task: &Task) -> Option<Metric> {
    let is_accuracy = ranking.definition().chance == Chance::Majority
        || ranking.average() == Some(Average::Micro);
    match ranking {
        _ if ranking.input() != Input::Labels || is_accuracy => None,
        // Alone, either is best at an end of the scale, where a model is of no use.
        Metric::Recall(None) if task.class_count() == Some(2) => {
            Some(Metric::F { beta: 2.0, average: None })
        }
        Metric::Precision(average) => Some(Metric::F { beta: 0.5, average }),
        _ => Some(ranking),
    }
}

/// What tries out a suspected column of times or groups: quick, and able to memorise rows.
pub(crate) fn screen() -> RandomForest {
    RandomForest { trees: 16, min_leaf: Some(2), ..RandomForest::default() }
}
