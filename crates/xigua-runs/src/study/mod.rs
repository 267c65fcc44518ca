//! A plan of any number of tables, run whole or in shards.

mod options;
mod scheduler;
mod shards;
pub(crate) mod slurm;

use std::path::{Path, PathBuf};

use xigua_core::{CancellationToken, Error, Result};
use xigua_eval::evidence::{Renderer, Reported};
use xigua_eval::{BenchmarkRanking, Progress, TableResult};
use xigua_experiment::{DataPlan, Plan, files};

use crate::fingerprint::{self, Fingerprint};
use crate::folder::{PLAN, RANKING, RunFolder};
use crate::job::{Finished, Job};
use crate::location::{Location, default_folder};

/// A [`Job`] for each table of a plan. All are loaded and checked before any is run.
///
/// With `[[tables]]`, each has a run folder inside the study's, beside `ranking.json`.
///
/// ```
/// use xigua_experiment::Plan;
/// use xigua_runs::Study;
///
/// let plan: Plan = "
///     tables = [{ bundled = 'breast-cancer' }, { bundled = 'watermelons' }]
///     learners = [{ kind = 'baseline' }, { kind = 'logistic' }]"
///     .parse()?;
/// let out = tempfile::tempdir()?;
/// let standings = Study::new(&plan, Some(out.path()))?.run(&|_| {}, &mut |_| {})?;
/// assert_eq!(standings.unwrap().ranking.unwrap().order, ["logistic", "baseline"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Study {
    /// With absolute paths and, for one table, every default.
    plan: Plan,
    jobs: Vec<Job>,
    folder: RunFolder,
}

impl Study {
    /// Loads the tables. By default the folder `out` is under `runs/`. Nothing is written yet.
    ///
    /// # Errors
    /// As [`Job::new`], or if a table is listed twice.
    pub fn new(plan: &Plan, out: Option<&Path>) -> Result<Self> {
        if plan.tables.is_empty() {
            let job = Job::new(plan, out)?;
            let (plan, folder) = (job.plan().unwrap_or(plan).clone(), job.folder.clone());
            return Ok(Self { plan, jobs: vec![job], folder });
        }
        let tables = plan.tables.iter().map(DataPlan::absolute).collect();
        let plan = Plan { tables, ..plan.clone() };
        // A path that is not Unicode can be neither saved nor digested.
        plan.to_toml()?;
        let out = out.map_or_else(|| default_out(&plan), Path::to_owned);
        let folder = RunFolder::at(Location::reserve(out, shared_fingerprint(&plan))?);
        let mut jobs: Vec<Job> = Vec::new();
        for data in &plan.tables {
            let table = data.source()?.name();
            let alone = Plan { data: data.clone(), tables: Vec::new(), ..plan.clone() };
            let job = Job::planned(&alone, [None, None], None, Some(folder.path()));
            let job = job.map_err(|cause| Error::Table(table.clone(), cause.into()))?;
            if jobs
                .iter()
                .any(|other| other.work.location.fingerprint == job.work.location.fingerprint)
            {
                let problem = format!("has the rows of {table:?} twice, which would count double");
                return Err(Error::setting("tables", problem));
            }
            jobs.push(job);
        }
        Ok(Self { plan, jobs, folder })
    }

    /// The same study, in which `renderer` makes a `report.html` for each table and for the whole.
    #[must_use]
    pub fn reporting(self, renderer: Renderer) -> Self {
        let jobs = self.jobs.into_iter().map(|job| job.reporting(renderer)).collect();
        Self { jobs, folder: self.folder.reporting(renderer), ..self }
    }

    /// The same study, which stops once `token` is cancelled. Its finished fits are kept.
    #[must_use]
    pub fn cancel_on(self, token: &CancellationToken) -> Self {
        Self { jobs: self.jobs.into_iter().map(|job| job.cancel_on(token)).collect(), ..self }
    }

    /// Its plan, with absolute paths. With one table, every default is filled in.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The job of each table.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The folder that it will write.
    pub fn folder(&self) -> &RunFolder {
        &self.folder
    }

    /// [Runs](Job::run) each job and hands it to `each`. If the plan has `[[tables]]`, it then
    /// ranks the learners over them.
    ///
    /// # Errors
    /// As [`Job::run`]. The tables before that one are finished.
    pub fn run(
        self,
        progress: &(dyn Fn(Progress) + Sync),
        each: &mut dyn FnMut(Finished),
    ) -> Result<Option<BenchmarkRanking>> {
        let Self { plan, jobs, folder } = self;
        if plan.tables.is_empty() {
            return jobs
                .into_iter()
                .try_for_each(|job| job.run(progress).map(&mut *each))
                .map(|()| None);
        }
        let _lock = folder.location.lock()?;
        let mut results = Vec::new();
        for job in jobs {
            let table = job.table().to_owned();
            let finished =
                job.run(progress).map_err(|cause| Error::Table(table.clone(), cause.into()))?;
            let name = finished.folder.path().file_name().unwrap_or_default().to_string_lossy();
            results.push(TableResult::new(table, name.into(), &finished.answer.findings));
            each(finished);
        }
        let standings = BenchmarkRanking::new(results);
        files::write(&folder.path().join(PLAN), plan.to_toml()?.as_bytes())?;
        files::write_json(&folder.path().join(RANKING), &standings)?;
        folder.write_report(|| Ok(Reported::Tables(standings.clone().into())))?;
        Ok(Some(standings))
    }
}

/// It leaves the tables out, so that a rerun may add one.
fn shared_fingerprint(plan: &Plan) -> Fingerprint {
    let timed = plan.tables.iter().all(|table| table.settings.time.is_some());
    let protocol = plan.protocol.protocol(timed).ok();
    Fingerprint::Study(fingerprint::of_settings(&(protocol, plan.seed)))
}

fn default_out(plan: &Plan) -> PathBuf {
    let digest = fingerprint::of_settings(&(&plan.tables, plan.protocol, plan.seed));
    default_folder(None, "tables", &digest)
}
