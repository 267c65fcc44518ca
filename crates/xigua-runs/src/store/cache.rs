//! Each learner's predictions, under a key that changes with anything that could change them.

use std::path::PathBuf;

use xigua_core::Result;
use xigua_eval::{LearnerInfo, OutOfFoldPredictions, Run};
use xigua_experiment::LearnerSpec;

use super::predictions::{AllSplits, Stored};
use super::records;
use crate::fingerprint::{self, BUILD};
use crate::location::{Location, slug};

/// The stem of a learner's file. No run can overwrite one that an earlier run still lists.
pub(crate) fn key(at: &Location, learner: &OutOfFoldPredictions) -> String {
    reusable_key(at, &learner.info).unwrap_or_else(|| {
        stem(&learner.info, &fingerprint::of_settings(&(&learner.info.name, Stored::from(learner))))
    })
}

/// A key that vouches for its predictions. None can tell whether a program has changed its own
/// learner or metric.
pub(super) fn reusable_key(at: &Location, learner: &LearnerInfo) -> Option<String> {
    let settings = LearnerSpec::of(learner).filter(|spec| spec.custom_metrics().is_empty())?;
    let identity = (at.fingerprint.to_string(), BUILD, &learner.name, settings);
    Some(stem(learner, &fingerprint::of_settings(&identity)))
}

fn stem(learner: &LearnerInfo, digest: &str) -> String {
    format!("fits-{}-{}", slug(&learner.name), &digest[..16])
}

/// Adds to `run` what its learners' own files hold, and returns whether each has a sound one.
pub(crate) fn load_cached(at: &Location, run: &mut Run) -> Vec<bool> {
    let splits = AllSplits::of(&run.resampling);
    let load = |learner: &mut OutOfFoldPredictions| {
        reusable_key(at, &learner.info).is_some_and(|key| read(at, &key, learner, &splits).is_ok())
    };
    run.learners.iter_mut().map(load).collect()
}

pub(crate) fn write(at: &Location, learner: &OutOfFoldPredictions) -> Result<()> {
    records::write(&path(at, &key(at, learner)), &Stored::from(learner))
}

pub(super) fn read(
    at: &Location,
    key: &str,
    learner: &mut OutOfFoldPredictions,
    splits: &AllSplits<'_>,
) -> Result<()> {
    let path = path(at, key);
    let stored = records::read::<Stored<'_>>(&path)?;
    let added = stored.and_then(|(format, stored)| stored.add_to(learner, splits, format));
    added.ok_or_else(|| records::damaged(&path))
}

fn path(at: &Location, key: &str) -> PathBuf {
    at.in_store(key.replace(|c: char| !c.is_alphanumeric() && c != '_', "-") + ".bin")
}
