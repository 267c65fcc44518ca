//! A comparison that is ready to run, and its splits for the rivals that Python fits.

use std::iter;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use xigua_core::{CancellationToken, Dataset, Error, Result, Truth};
use xigua_eval::{Evaluation, Progress};
use xigua_experiment::{Flags, Plan};
use xigua_io::Sheet;
use xigua_metrics::Input;

use crate::errors::{keys, raised};
use crate::outcome::Outcome;
use crate::source::Source;
use crate::threads;

#[pyclass(module = "xigua._native")]
pub(crate) struct Job {
    /// `None` once it has run.
    job: Option<xigua_runs::Job>,
    threads: usize,
}

/// What a rival is fitted on.
#[derive(IntoPyObject)]
struct TrainingRows<'py> {
    /// Positions in the data as it was given.
    rows: Bound<'py, PyArray1<u32>>,
    /// Numbers, or indices into the classes.
    truth: Bound<'py, PyArray1<f64>>,
    weights: Option<Bound<'py, PyArray1<f64>>>,
}

impl<'py> TrainingRows<'py> {
    fn new(py: Python<'py>, data: &Dataset, source_rows: &[u32], rows: &[u32]) -> Self {
        let each = || rows.iter().map(|&row| row as usize);
        let truth = each().map(|row| match data.target().truth() {
            Truth::Numbers(values) => values[row],
            Truth::Labels(labels) => labels[row].into(),
        });
        Self {
            rows: PyArray1::from_iter(py, each().map(|row| source_rows[row])),
            truth: PyArray1::from_iter(py, truth),
            weights: data.weights().map(|all| PyArray1::from_iter(py, each().map(|row| all[row]))),
        }
    }
}

/// A plan's file, or its keys as JSON.
#[derive(FromPyObject)]
enum Written {
    File { file: PathBuf },
    Keys { keys: String },
}

impl Written {
    /// The plan, with the learners of a second one before its own, under these `flags`.
    fn plan(self, learners: &str, flags: &str) -> Result<Plan> {
        let mut plan = match self {
            Self::File { file } => Plan::load(file)?,
            Self::Keys { keys: json } => Plan::from_keys(&keys(&json)?)?,
        };
        let (given, flags) = (Plan::from_keys(&keys(learners)?)?, Flags::from_keys(&keys(flags)?)?);
        plan.learners.splice(..0, given.learners);
        plan.with_flags(flags)
    }
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (data, *, plan, learners, flags, test, out, threads))]
    fn new(
        data: Option<Source<'_>>,
        plan: Written,
        learners: &str,
        flags: &str,
        test: Option<Source<'_>>,
        out: Bound<'_, PyAny>,
        threads: usize,
    ) -> PyResult<Self> {
        let (py, out) = (out.py(), out.extract::<PathBuf>()?);
        let plan = plan.plan(learners, flags).map_err(raised)?;
        let (data, test) =
            (data.map(Source::input).transpose()?, test.map(Source::input).transpose()?);
        let job = threads::pooled(py, threads, || {
            xigua_runs::Job::reading(&plan, data, test, Some(&out))
        })?;
        Ok(Self { job: Some(job.reporting(xigua_report::html)), threads })
    }

    #[getter]
    fn features(&self) -> PyResult<Vec<String>> {
        let columns = self.evaluation()?.view().table().columns();
        Ok(columns.iter().map(|column| column.name().to_owned()).collect())
    }

    #[getter]
    fn target(&self) -> PyResult<String> {
        Ok(self.evaluation()?.view().dataset().target().name().to_owned())
    }

    #[getter]
    fn classes(&self) -> PyResult<Option<&[String]>> {
        Ok(self.evaluation()?.resampling().task().classes().map(|classes| classes.names()))
    }

    #[getter]
    fn learners(&self) -> PyResult<Vec<&str>> {
        Ok(self.evaluation()?.learners().iter().map(|learner| &*learner.info.name).collect())
    }

    #[getter]
    fn splits(&self) -> PyResult<usize> {
        Ok(self.evaluation()?.resampling().splits().len())
    }

    /// Whether some metric reads scores as probabilities, and not only their order.
    #[getter]
    fn reads_probabilities(&self) -> PyResult<bool> {
        let metrics = &self.evaluation()?.scoring().metrics;
        Ok(metrics.iter().any(|metric| metric.input() == Input::Probabilities))
    }

    /// Whether the metric that ranks the learners needs more than labels.
    #[getter]
    fn ranks_by_scores(&self) -> PyResult<bool> {
        Ok(self.evaluation()?.scoring().metrics[0].needs_probabilities())
    }

    /// A split's training rows, with a bootstrap's copies, and its test rows.
    fn split<'py>(
        &self,
        py: Python<'py>,
        index: usize,
    ) -> PyResult<(TrainingRows<'py>, Bound<'py, PyArray1<u32>>)> {
        let resampling = self.evaluation()?.resampling();
        let (split, source_rows) = (resampling.splits().get(index), resampling.source_rows());
        let copies = |(at, &row)| {
            iter::repeat_n(
                row,
                split.counts.as_ref().map_or(1, |counts: &Vec<u32>| counts[at]) as usize,
            )
        };
        let train: Vec<u32> = split.train.iter().enumerate().flat_map(copies).collect();
        let test: Vec<u32> = split.test.iter().map(|&row| source_rows[row as usize]).collect();
        Ok((TrainingRows::new(py, resampling.rows(), source_rows, &train), test.into_pyarray(py)))
    }

    /// The rows that the winner is fitted on.
    fn all_rows<'py>(&self, py: Python<'py>) -> PyResult<TrainingRows<'py>> {
        let evaluation = self.evaluation()?;
        let whole = evaluation.whole();
        Ok(TrainingRows::new(py, whole.dataset(), evaluation.whole_source_rows(), whole.ids()))
    }

    fn add(&mut self, py: Python<'_>, name: &str, predictions: Source<'_>) -> PyResult<()> {
        let (input, job) = (predictions.input()?, self.job.as_mut().ok_or_else(spent)?);
        threads::pooled(py, self.threads, || {
            job.add(name, &Sheet::open(input, &Default::default())?)
        })
    }

    /// Runs it, and tells `progress` how many fits of how many are done.
    fn run(&mut self, py: Python<'_>, progress: Py<PyAny>) -> PyResult<Outcome> {
        let token = CancellationToken::default();
        let job = self.job.take().ok_or_else(spent)?.cancel_on(&token);
        let latest = Mutex::new(None);
        let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
        let poll = |py: Python<'_>| {
            let now = *latest();
            now.map_or(Ok(()), |Progress { done, total }| {
                progress.call1(py, (done, total)).map(drop)
            })
        };
        let work = || job.run(&|now| *latest() = Some(now)).map(Outcome::new);
        threads::watched(py, self.threads, &token, poll, work)
    }
}

impl Job {
    fn evaluation(&self) -> PyResult<&Evaluation> {
        self.job.as_ref().map(xigua_runs::Job::evaluation).ok_or_else(spent)
    }
}

fn spent() -> PyErr {
    raised(Error::Failed("this job has run already".to_owned()))
}
