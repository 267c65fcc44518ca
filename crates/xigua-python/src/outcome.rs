//! What a comparison leaves in memory, once its folder may be gone.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use xigua_core::text::with_keywords;
use xigua_core::{Error, Truth};
use xigua_eval::{Findings, Run};
use xigua_report::{Standing, terminal};
use xigua_runs::Finished;

use crate::errors::{raised, sentence};
use crate::model::{Answers, Model};

#[pyclass(frozen, module = "xigua._native")]
pub(crate) struct Outcome {
    /// What the command prints.
    #[pyo3(get)]
    text: String,
    #[pyo3(get)]
    warnings: Vec<String>,
    findings: Findings,
    run: Run,
    model: Option<xigua_experiment::SavedModel>,
}

impl Outcome {
    pub(crate) fn new(Finished { table, answer, model, .. }: Finished) -> Self {
        let findings = answer.findings;
        let text = terminal::answer_spelled(&table, &findings, with_keywords).to_string();
        let warnings = xigua_report::warnings(&findings).map(|warning| sentence(&warning));
        let failures = findings.check_failures().err().map(|failures| sentence(&failures));
        let warnings = warnings.chain(failures).collect();
        Self { text, warnings, findings, run: answer.run, model }
    }
}

/// A line of the leaderboard.
#[derive(IntoPyObject)]
struct Line<'a> {
    learner: &'a str,
    /// A mean for each metric.
    means: Vec<Option<f64>>,
    interval: Option<[f64; 2]>,
    behind_by: Option<f64>,
    p: Option<f64>,
    verdict: &'a str,
    training: Option<f64>,
}

/// One learner's predictions of the test rows of some splits.
#[derive(IntoPyObject)]
struct Tested<'a, 'py> {
    learner: &'a str,
    split: Bound<'py, PyArray1<i64>>,
    row: Bound<'py, PyArray1<i64>>,
    /// Numbers, or indices into the classes.
    truth: Bound<'py, PyArray1<f64>>,
    answers: Answers<'py>,
    has_probabilities: bool,
}

#[pymethods]
impl Outcome {
    fn model(&self) -> PyResult<Model> {
        let lacking = || raised(Error::Failed("no learner of xigua's own has a score".to_owned()));
        self.model.clone().map(Model).ok_or_else(lacking)
    }

    fn leaderboard(&self) -> Vec<Line<'_>> {
        let metrics = &self.findings.metrics;
        let line = |Standing { learner, comparison, verdict }| {
            let first = learner.score(&metrics[0]);
            Line {
                learner: &learner.name,
                means: metrics.iter().map(|metric| learner.score(metric)?.mean).collect(),
                interval: first.and_then(|score| score.interval),
                behind_by: comparison.map(|pair| pair.difference.abs()),
                p: comparison.and_then(|pair| pair.p_adjusted),
                verdict,
                training: first.and_then(|score| score.training),
            }
        };
        xigua_report::standings(&self.findings).map(line).collect()
    }

    fn predictions<'py>(&self, py: Python<'py>) -> Vec<Tested<'_, 'py>> {
        let resampling = &self.run.resampling;
        let truth = |row: usize| match resampling.truth() {
            Truth::Numbers(values) => values[row],
            Truth::Labels(labels) => labels[row].into(),
        };
        let mut all = Vec::new();
        for learner in &self.run.learners {
            for piece in &learner.tests {
                let Ok(predictions) = &piece.outcome else { continue };
                let tested = resampling.tested(piece.splits.clone());
                let rows = || tested.iter().map(|&(_, row)| row);
                all.push(Tested {
                    learner: &learner.info.name,
                    split: PyArray1::from_iter(py, tested.iter().map(|&(split, _)| split as i64)),
                    row: PyArray1::from_iter(
                        py,
                        rows().map(|row| resampling.source_rows()[row].into()),
                    ),
                    truth: rows().map(truth).collect::<Vec<_>>().into_pyarray(py),
                    answers: Answers::new(py, predictions.clone()),
                    has_probabilities: learner.info.has_probabilities(),
                });
            }
        }
        all
    }
}
