//! An experiment carried out into a run folder.

pub(crate) mod estimate;
pub(crate) mod resumable;
mod test_file;

use std::path::{Path, PathBuf};

use xigua_core::{CancellationToken, Error, Result};
use xigua_eval::evidence::Renderer;
use xigua_eval::{Evaluation, OutOfFoldPredictions, Progress, Stopwatch, Timings};
use xigua_experiment::diagnosis::DiagnosisPlan;
use xigua_experiment::{Answer, Experiment, Plan, SavedModel, files};
use xigua_io::{Input, ParseSettings, Sheet};

use self::estimate::Estimate;
use self::resumable::{Resumable, Reuse};
use self::test_file::TestFile;
use crate::external::predictions;
use crate::fingerprint::Fingerprint;
use crate::folder::{self, PLAN, RESULT, RunFolder};
use crate::location::{Location, default_folder};
use crate::store::formats::STORE_FORMAT;
use crate::store::index::{Index, ReportMeta};
use crate::store::{added, diagnoses};

const TIMINGS: &str = "timings.json";

/// An experiment whose table is loaded and whose settings are checked. Nothing is written until it
/// is [run](Self::run).
///
/// ```
/// use xigua_experiment::Plan;
/// use xigua_runs::{Job, RunFolder};
///
/// let out = tempfile::tempdir()?;
/// let finished = Job::new(&Plan::example(), Some(out.path()))?.run(&|_| {})?;
/// assert_eq!(RunFolder::open(out.path())?.findings()?, finished.answer.findings);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Job {
    table: String,
    pub(crate) work: Resumable,
    pub(crate) folder: RunFolder,
    plan: Option<Plan>,
    diagnosis: DiagnosisPlan,
    parse_settings: ParseSettings,
    test: Option<TestFile>,
    external: Vec<OutOfFoldPredictions>,
    timings: Timings,
}

/// A [`Job`] that has been run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished {
    /// The table's name for people.
    pub table: String,
    /// The findings, the best model that was fitted here, and every prediction.
    pub answer: Answer,
    /// The content of `model.json`: the best built-in learner's model.
    pub model: Option<SavedModel>,
    /// The run folder.
    pub folder: RunFolder,
    /// The files for people that were written there.
    pub files: Vec<&'static str>,
    /// The learners whose fits were all in the folder already.
    pub reused: Vec<String>,
    /// The number of fits that came from shards, or from a run that was cut short.
    pub resumed: usize,
    /// Where the folder's earlier model was moved, if this run replaced one.
    pub earlier_model: Option<PathBuf>,
    /// Where the time went.
    pub timings: Timings,
}

impl Job {
    /// Loads a plan's table and checks its settings. By default the folder `out` is under `runs/`,
    /// and named for the table and the run's fingerprint.
    ///
    /// # Errors
    /// If the table cannot be read, the plan does not suit it, or `out` holds something else.
    pub fn new(plan: &Plan, out: Option<&Path>) -> Result<Self> {
        Self::reading(plan, None, None, out)
    }

    /// As [`new`](Self::new), for an experiment on data in memory, which results call `table`.
    ///
    /// The folder has no `plan.toml`. A learner of your own is fitted anew by every run, and cannot
    /// be saved: `model.json` is the best built-in learner.
    ///
    /// # Errors
    /// If the experiment does not suit its data, or `out` holds something else.
    pub fn of(
        table: impl Into<String>,
        experiment: Experiment,
        out: Option<&Path>,
    ) -> Result<Self> {
        Self::placed(table.into(), experiment, out, None)
    }

    /// As [`new`](Self::new), where any `table` and any `test` rows take the place of the plan's
    /// files, and can be in memory.
    ///
    /// ```
    /// use xigua_io::{Input, bundled::Bundled};
    ///
    /// let (plan, out) = ("data.target = 'species'".parse()?, tempfile::tempdir()?);
    /// let table = Input::bytes("birds", Bundled::Penguins.csv());
    /// assert_eq!(xigua_runs::Job::reading(&plan, Some(table), None, Some(out.path()))?.table(), "birds");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn reading(
        plan: &Plan,
        table: Option<Input>,
        test: Option<Input>,
        out: Option<&Path>,
    ) -> Result<Self> {
        let mut plan = plan.clone();
        plan.data.source.take_if(|_| table.is_some());
        plan.data.test.take_if(|_| test.is_some());
        Self::planned(&plan, [table, test], out, None)
    }

    /// As [`reading`](Self::reading), where the default folder is inside any `parent`.
    pub(crate) fn planned(
        plan: &Plan,
        [input, test]: [Option<Input>; 2],
        out: Option<&Path>,
        parent: Option<&Path>,
    ) -> Result<Self> {
        if !plan.tables.is_empty() {
            return Err(Error::setting(
                "tables",
                "lists several, which `xigua experiment` or a `Study` runs",
            ));
        }
        let mut stopwatch = Stopwatch::start();
        // A mistake in the protocol need not wait for a large table.
        plan.protocol()?;
        let (table, loaded) = match input {
            Some(input) => (input.name().to_owned(), xigua_io::load(input, &plan.data.settings)?),
            None => (plan.data.source()?.name(), plan.data.load()?),
        };
        let test = test.or(plan.data.test()?.map(Input::from));
        let test =
            test.map(|rows| TestFile::read(rows, &loaded, plan.reads_calendar())).transpose()?;
        let (settings, parse_settings) = (loaded.settings.clone(), loaded.parse_settings.clone());
        let job = Self::placed(table, plan.experiment(loaded)?, out, parent)?;
        let mut job = job.diagnosing(plan.diagnosis.clone())?;
        let plan = plan.filled_in(job.evaluation(), settings);
        plan.to_toml()?;
        job.timings.load = stopwatch.lap() - job.timings.evaluate;
        Ok(Self { plan: Some(plan), parse_settings, test, ..job })
    }

    fn placed(
        table: String,
        experiment: Experiment,
        out: Option<&Path>,
        parent: Option<&Path>,
    ) -> Result<Self> {
        let (mut stopwatch, evaluation) = (Stopwatch::start(), experiment.prepare()?);
        let evaluate = stopwatch.lap();
        let fingerprint = Fingerprint::of_run(&evaluation);
        let usual = || default_folder(parent, &table, &fingerprint.to_string());
        let location = Location::reserve(out.map_or_else(usual, Path::to_owned), fingerprint)?;
        evaluation.check_learners()?;
        let folder =
            RunFolder::at(location.clone()).with_metrics(evaluation.scoring().metrics.clone());
        let work = Resumable { evaluation, location, sources: Vec::new() };
        let timings = Timings { evaluate, load: stopwatch.lap(), ..Timings::default() };
        let (plan, diagnosis, parse_settings, test, external) = Default::default();
        Ok(Self { table, work, folder, plan, diagnosis, parse_settings, test, external, timings })
    }

    /// The same job, which also writes the `report.html` that `renderer` makes.
    #[must_use]
    pub fn reporting(self, renderer: Renderer) -> Self {
        Self { folder: self.folder.reporting(renderer), ..self }
    }

    /// The same job, which makes these diagnoses.
    ///
    /// # Errors
    /// If they do not suit its learners.
    pub fn diagnosing(mut self, diagnosis: DiagnosisPlan) -> Result<Self> {
        diagnosis.check(self.evaluation())?;
        self.plan.iter_mut().for_each(|plan| plan.diagnosis = diagnosis.clone());
        Ok(Self { diagnosis, ..self })
    }

    /// The same job, which stops once `token` is cancelled. Its finished fits are kept.
    #[must_use]
    pub fn cancel_on(mut self, token: &CancellationToken) -> Self {
        self.work.evaluation.cancel_on(token);
        self
    }

    /// Has it judge an external model too, as [`RunFolder::add`] does afterwards. That takes the
    /// place of any of this `name` in the folder.
    ///
    /// # Errors
    /// If the `predictions` are not of its splits, or the name is taken.
    pub fn add(&mut self, name: &str, predictions: &Sheet) -> Result<()> {
        let mut run = self.evaluation().empty_run();
        run.learners.extend(
            self.external.iter().map(|model| OutOfFoldPredictions::new(model.info.clone())),
        );
        folder::check_unique(&run, name)?;
        let ranking = self.evaluation().scoring().metrics.first();
        self.external.push(predictions::read(name, predictions, &run.resampling, ranking)?);
        Ok(())
    }

    /// Its plan, if it has one, with every default filled in and its path resolved: `plan.toml`.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// The table's name for people.
    pub fn table(&self) -> &str {
        &self.table
    }

    /// Its learners and their splits.
    pub fn evaluation(&self) -> &Evaluation {
        &self.work.evaluation
    }

    /// The folder that it will write.
    pub fn out(&self) -> &Path {
        self.folder.path()
    }

    /// Times each learner on ever larger samples, for about a third of a second, and extrapolates.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn estimate(&self) -> Result<Estimate> {
        Estimate::new(self.evaluation(), &self.work.lacking())
    }

    /// Fits, judges, refits the winner and writes the folder. It tells `progress` how far the fits
    /// are, from any thread. If another process is using the folder, it waits for its turn.
    ///
    /// Fits are stored as they finish, so after a crash the same job goes on from there.
    ///
    /// # Errors
    /// As [`Experiment::run`], or if a file cannot be written. Finished fits are kept even so.
    pub fn run(self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Finished> {
        let Self {
            table,
            work,
            folder,
            plan,
            diagnosis,
            parse_settings,
            test,
            external,
            mut timings,
        } = self;
        let (Resumable { evaluation, location, .. }, mut stopwatch) = (&work, Stopwatch::start());
        let _lock = location.lock()?;
        keep_diagnoses_of_earlier_format(location);
        external.into_iter().try_for_each(|model| added::write(location, &model))?;
        let (external, empty) =
            (added::read_all(location, evaluation.resampling())?, evaluation.empty_run());
        external.iter().try_for_each(|model| folder::check_unique(&empty, &model.info.name))?;
        timings.write += stopwatch.lap();

        let (mut run, Reuse { reused, resumed }) = work.fit(progress, &mut timings)?;
        run.learners.extend(external);
        let conclusion = evaluation.conclude(run)?;
        timings += conclusion.timings;
        let (mut answer, mut stopwatch) = (Answer::from(conclusion), Stopwatch::start());
        let diagnoses = diagnoses::keep(
            location,
            &answer.run,
            evaluation.scoring(),
            diagnosis.run(evaluation)?,
        )?;
        timings.judge += stopwatch.lap();

        let best = folder::best_built_in(&answer.findings, &answer.run);
        let mut model = best.map_or(Ok(None), |name| answer.saved_model_of(&name, evaluation))?;
        model.iter_mut().for_each(|model| model.parse_settings = parse_settings.clone());
        let scores =
            test.zip(model.as_ref()).map(|(test, model)| test.score(model, evaluation.scoring()));
        answer.findings.set_test(scores.transpose()?);
        timings.refit += stopwatch.lap();

        let version = env!("CARGO_PKG_VERSION").to_owned();
        let meta = ReportMeta { table, version, lacks_plan: plan.is_none(), diagnoses };
        Index::write(location, &answer.run, evaluation.scoring(), &meta)?;
        let earlier_model = folder.replace_model(model.as_ref())?;
        if let Some(plan) = &plan {
            files::write(&folder.path().join(PLAN), plan.to_toml()?.as_bytes())?;
        }
        let report = folder.publish(&mut answer.findings, &answer.run, model.as_ref())?;
        timings.write += stopwatch.lap();
        files::write_json(&folder.path().join(TIMINGS), &timings)?;
        let files =
            [report, model.as_ref().map(|_| SavedModel::FILE), Some(RESULT), plan.map(|_| PLAN)];
        let files = files.into_iter().flatten().collect();
        Ok(Finished {
            table: meta.table,
            answer,
            model,
            folder,
            files,
            reused,
            resumed,
            earlier_model,
            timings,
        })
    }
}

/// Files the diagnoses of a run of an earlier format where this one looks for them. Whatever cannot
/// be read is about to be replaced.
fn keep_diagnoses_of_earlier_format(at: &Location) {
    if let Ok(index) = Index::read(at)
        && index.format < STORE_FORMAT
        && let Ok(run) = index.run(at)
    {
        _ = diagnoses::keep(at, &run, &index.scoring, index.meta.diagnoses);
    }
}
