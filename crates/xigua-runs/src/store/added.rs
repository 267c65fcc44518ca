//! The predictions of external models, which no rerun could make again.

use std::path::{Path, PathBuf};

use xigua_core::Result;
use xigua_eval::{OutOfFoldPredictions, Resampling};
use xigua_experiment::files;

use super::predictions::{AllSplits, Stored};
use super::records;
use crate::external::predictions::external;
use crate::fingerprint;
use crate::location::{ADDED, Location, slug};

/// The models that were added to a folder, in order of name.
pub(crate) fn read_all(
    at: &Location,
    resampling: &Resampling,
) -> Result<Vec<OutOfFoldPredictions>> {
    let paths =
        at.entries(ADDED).filter(|entry| !files::is_unfinished(entry)).map(|entry| entry.path());
    let stored = paths.filter(|path| path.extension().is_some_and(|end| end == "bin"));
    let mut all = stored.map(|path| read(at, &path, resampling)).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a.info.name.cmp(&b.info.name));
    Ok(all)
}

pub(crate) fn write(at: &Location, model: &OutOfFoldPredictions) -> Result<()> {
    let (name, labels_only) = (&model.info.name, !model.info.has_probabilities());
    let record = (at.fingerprint.to_string(), name, labels_only, Stored::from(model));
    records::write(&path(at, name), &record)
}

fn path(at: &Location, name: &str) -> PathBuf {
    let digest = fingerprint::of_bytes(name.as_bytes());
    at.path.join(ADDED).join(format!("{}-{}.bin", slug(name), &digest[..8]))
}

fn read(at: &Location, file: &Path, resampling: &Resampling) -> Result<OutOfFoldPredictions> {
    type Record<'a> = (String, String, bool, Stored<'a>);
    let valid = |(format, (run, name, labels_only, stored)): (u32, Record<'_>)| {
        let mut model = external(&name, !labels_only);
        stored.add_to(&mut model, &AllSplits::of(resampling), format)?;
        (run == at.fingerprint.to_string() && path(at, &name) == file).then_some(model)
    };
    records::read(file)?.and_then(valid).ok_or_else(|| {
        files::invalid(file, "is damaged, renamed or of another run: delete it, and add it again")
    })
}
