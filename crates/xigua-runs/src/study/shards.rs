//! Running one shard of a study's fits, and joining the shards.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use xigua_core::{Error, Result};
use xigua_eval::{Progress, Shard, ShardAssignment};
use xigua_experiment::files;

use super::Study;
use crate::job::Job;
use crate::location::Location;
use crate::store::formats::CACHE_FORMAT;

const SHARDS: &str = "shards.json";
/// How many missing shards are named.
const NAMED: usize = 50;

/// What a folder's shards are shards of.
#[derive(Serialize, Deserialize)]
struct Division {
    format: u32,
    count: usize,
    /// Each table's digest of all that its result depends on.
    jobs: Vec<String>,
    plan: String,
}

impl Study {
    /// Makes one shard's fits and stores them. Shards may run at once, in one folder or in several.
    ///
    /// ```
    /// use xigua_eval::Shard;
    /// use xigua_experiment::Plan;
    /// use xigua_runs::Study;
    ///
    /// let plan: Plan = "data.bundled = 'watermelons'\nlearners = [{ kind = 'tree' }]".parse()?;
    /// let out = tempfile::tempdir()?;
    /// let study = Study::new(&plan, Some(out.path()))?;
    /// study.run_shard(Shard::new(2, 2)?, &|_| {})?;
    /// assert_eq!(study.missing_shards(2)?, [1]);
    /// study.run_shard(Shard::new(1, 2)?, &|_| {})?;
    ///
    /// Study::merge(&[out.path().into()], out.path())?.run(&|_| {}, &mut |_| {})?;
    /// assert_eq!(study.folder().findings()?.winner.name, "tree");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Job::run`], or if a table is not in a file.
    pub fn run_shard(&self, shard: Shard, progress: &(dyn Fn(Progress) + Sync)) -> Result<()> {
        self.divide(shard.count())?;
        self.assignments(shard)
            .try_for_each(|(job, assigned)| job.work.run_shard(assigned, progress))
    }

    /// The numbers of those among `count` shards that have fits left to do.
    ///
    /// # Errors
    /// If there cannot be so many shards.
    pub fn missing_shards(&self, count: usize) -> Result<Vec<usize>> {
        let (shards, mut is_missing) = (Shard::all(count)?.collect::<Vec<_>>(), vec![false; count]);
        for (job, first) in self.assignments(Shard::WHOLE) {
            let assignments: Vec<ShardAssignment> =
                shards.iter().map(|&shard| ShardAssignment { shard, ..first }).collect();
            is_missing
                .iter_mut()
                .zip(job.work.unfinished(&assignments))
                .for_each(|(any, lacks)| *any |= lacks);
        }
        Ok((1..).zip(is_missing).filter_map(|(number, is)| is.then_some(number)).collect())
    }

    /// The study whose shards are in `folders`, ready to be [run](Self::run) into `out`, which
    /// may be one of them.
    ///
    /// # Errors
    /// If shards are missing or of another run, which the error names, or a table has changed.
    pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Self> {
        let divisions =
            folders.iter().map(|folder| Division::read(folder)).collect::<Result<Vec<_>>>()?;
        let peers =
            |record: &Division| divisions.iter().flatten().filter(|other| record.is(other)).count();
        // The most numerous are the run, so that the odd one out is the one that is named.
        let Some(division) = divisions.iter().flatten().rev().max_by_key(|record| peers(record))
        else {
            let first = folders.first().map_or(out, PathBuf::as_path);
            return Err(files::invalid(
                first,
                "holds no shard: give folders of `experiment --shard`",
            ));
        };
        let mut study = Self::new(&division.plan.parse()?, Some(out))?;
        if study.identities() != division.jobs {
            let problem = "the table or xigua's version has changed since the shards ran";
            return Err(Error::data(format!("{problem}: run them again")));
        }
        let mut problems = Vec::new();
        for (folder, record) in folders.iter().zip(&divisions) {
            match division.objection(record.as_ref()) {
                Some(objection) => problems.push(format!("{} {objection}", folder.display())),
                None => study.draw_on(folder),
            }
        }
        problems.extend(name_missing(&study.missing_shards(division.count)?, division.count));
        match problems.is_empty() {
            true => Ok(study),
            false => Err(Error::data(format!("cannot merge: {}", problems.join("; ")))),
        }
    }

    /// Records in the folder that the study is divided into `count` shards.
    pub(super) fn divide(&self, count: usize) -> Result<()> {
        if !self.jobs.iter().all(|job| job.plan().is_some_and(|plan| plan.data.is_lasting())) {
            return Err(Error::setting(
                "path",
                "must be a file, for merging reads the table again",
            ));
        }
        let plan = self.plan.to_toml()?;
        let division = Division { format: CACHE_FORMAT, count, jobs: self.identities(), plan };
        let _lock = self.folder.location.lock_shared()?;
        files::write_json(&self.folder.path().join(SHARDS), &division)
    }

    pub(super) fn identities(&self) -> Vec<String> {
        self.jobs.iter().map(|job| job.work.identity()).collect()
    }

    fn assignments(&self, shard: Shard) -> impl Iterator<Item = (&Job, ShardAssignment)> {
        self.jobs.iter().scan(0, move |learners, job| {
            let assigned = ShardAssignment { shard, earlier_learners: *learners };
            *learners += job.evaluation().learners().len();
            Some((job, assigned))
        })
    }

    /// Lets each job take fits from its counterpart in another `folder` of this study.
    fn draw_on(&mut self, folder: &Path) {
        if folder.canonicalize().ok() == self.folder.path().canonicalize().ok() {
            return;
        }
        for job in &mut self.jobs {
            let inside = job.out().strip_prefix(self.folder.path()).unwrap_or(Path::new(""));
            // A shard that was cut short may not have reached this table.
            if let Ok(source) = Location::open(folder.join(inside))
                && source.fingerprint == job.work.location.fingerprint
            {
                job.work.sources.push(source);
            }
        }
    }
}

impl Division {
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(SHARDS);
        path.exists()
            .then(|| files::read_json(&path, "a record of shards", CACHE_FORMAT))
            .transpose()
    }

    fn is(&self, other: &Self) -> bool {
        self.objection(Some(other)).is_none()
    }

    /// What makes a folder with this `other` record foreign.
    fn objection(&self, other: Option<&Self>) -> Option<String> {
        match other {
            None => Some("holds no shard".to_owned()),
            Some(other) if other.jobs != self.jobs => {
                Some("is foreign, with another table, protocol, seed, metric or learner".to_owned())
            }
            Some(Self { count, .. }) if *count != self.count => {
                Some(format!("is foreign, with one of {count} shards and not of {}", self.count))
            }
            Some(_) => None,
        }
    }
}

fn name_missing(missing: &[usize], count: usize) -> Option<String> {
    let named: Vec<String> =
        missing.iter().take(NAMED).map(|number| format!("{number}/{count}")).collect();
    let more = missing.get(NAMED..).filter(|rest| !rest.is_empty());
    let more = more.map_or(String::new(), |rest| format!(" and {} more", rest.len()));
    (!missing.is_empty())
        .then(|| format!("missing or unfinished shards: {}{more}", named.join(", ")))
}
