//! Each learner's predictions, under a key that changes with anything that could change them.

use std::path::PathBuf;

use xigua_core::Result;
use xigua_eval::{LearnerInfo, OutOfFoldPredictions, Run};
use xigua_experiment::LearnerSpec;

use super::predictions::{AllSplits, Stored};
use super::records;
use crate::fingerprint::{self, BUILD};
use crate::location::{Location, slug};

/// The stem of a learner's file.
pub(crate) fn key(at: &Location, learner: &LearnerInfo) -> String {
    let identity = (at.fingerprint.to_string(), BUILD, &learner.name, LearnerSpec::of(learner));
    format!("fits-{}-{}", slug(&learner.name), &fingerprint::of_settings(&identity)[..16])
}

/// Its key, if that vouches for its predictions. No key tells whether a program has changed its own
/// learner or metric.
pub(super) fn reusable_key(at: &Location, learner: &LearnerInfo) -> Option<String> {
    LearnerSpec::of(learner)?.custom_metrics().is_empty().then(|| key(at, learner))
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
    records::write(&path(at, &key(at, &learner.info)), &Stored::from(learner))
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
