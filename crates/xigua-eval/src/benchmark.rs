//! Learners ranked over several data sets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xigua_core::Result;
use xigua_metrics::Metric;
use xigua_stats::{Better, Ranking};

use crate::findings::{Findings, LearnerFindings};
use crate::judge::constants::ALPHA;

/// The scores of learners on data sets.
///
/// ```
/// let scores = vec![vec![0.1, 0.2], vec![0.3, 0.4], vec![0.2, 0.2]];
/// let errors = xigua_eval::ScoreTable { learners: vec!["A".into(), "B".into()], scores };
/// assert_eq!(errors.rank(true)?.order, ["A", "B"]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreTable {
    /// The learners' names.
    pub learners: Vec<String>,
    /// For each data set, each learner's score.
    pub scores: Vec<Vec<f64>>,
}

impl ScoreTable {
    /// Ranks the learners, with Friedman's test and those that follow it, at 5%.
    ///
    /// # Errors
    /// Unless there are two or more learners and data sets, and every score is finite.
    pub fn rank(&self, lower_is_better: bool) -> Result<Ranking> {
        let better = if lower_is_better { Better::Lower } else { Better::Higher };
        Ranking::new(&self.learners, &self.scores, better, ALPHA)
    }
}

/// What experiments on several tables found: `ranking.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BenchmarkRanking {
    /// The version of this layout.
    pub format: u32,
    /// The learners that have a score on every table, ranked by each table's first metric.
    pub ranking: Option<Ranking>,
    /// Why there is no ranking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The learners that are left out, as they lack a score on some table.
    pub unranked: Vec<String>,
    /// The tables, in the plan's order.
    pub tables: Vec<TableResult>,
}

/// One table of [`BenchmarkRanking`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TableResult {
    /// Its name for people.
    pub name: String,
    /// The name of its run folder, inside the study's.
    pub folder: String,
    /// The metric that ranks its learners.
    pub metric: Metric,
    /// Each learner's mean on that metric, by its name.
    pub scores: BTreeMap<String, Option<f64>>,
}

impl TableResult {
    /// The means in `findings`, of the table with this `name` and `folder`.
    pub fn new(name: String, folder: String, findings: &Findings) -> Self {
        let metric = findings.metrics[0];
        let mean = |learner: &LearnerFindings| learner.score(&metric)?.mean;
        let scores = findings.learners.iter().map(|learner| (learner.name.clone(), mean(learner)));
        Self { name, folder, metric, scores: scores.collect() }
    }

    fn score(&self, learner: &str) -> Option<f64> {
        *self.scores.get(learner)?
    }
}

impl BenchmarkRanking {
    /// Ranks the learners over these tables.
    pub fn new(tables: Vec<TableResult>) -> Self {
        let mut names: Vec<String> =
            tables.iter().flat_map(|table| table.scores.keys().cloned()).collect();
        names.sort_unstable();
        names.dedup();
        let (learners, unranked): (Vec<_>, Vec<_>) = names
            .into_iter()
            .partition(|name| tables.iter().all(|table| table.score(name).is_some()));
        // Ranks are taken within a table, so tables may have different metrics.
        let sign = |table: &TableResult| table.metric.direction().sign();
        let usual = tables.first().map_or(1.0, sign);
        let row = |table: &TableResult| {
            learners
                .iter()
                .filter_map(|name| Some(table.score(name)? * sign(table) * usual))
                .collect()
        };
        let scores = tables.iter().map(row).collect();
        let ranking = ScoreTable { learners, scores }.rank(usual < 0.0);
        let reason = ranking.as_ref().err().map(ToString::to_string);
        Self { format: Findings::FORMAT, ranking: ranking.ok(), reason, unranked, tables }
    }
}
