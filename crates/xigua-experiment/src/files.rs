//! Files that appear whole or not at all, and that say which format they are in.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xigua_core::{Error, Result};

/// What is wrong with a plan, a model or a run folder: the source of an [`Error::Read`] or an
/// [`Error::Write`].
#[derive(Debug)]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    message: String,
    source: Option<xigua_core::Source>,
}

impl Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref().map(xigua_core::Source::get)
    }
}

/// Refuses the file or folder at `path`.
pub fn invalid(path: &Path, problem: impl Display) -> Error {
    unreadable(path, problem, None)
}

fn unreadable(path: &Path, problem: impl Display, source: Option<xigua_core::Source>) -> Error {
    let message = format!("{}: {problem}", path.display());
    Error::Read(FileError { path: path.into(), message, source }.into())
}

/// The error of a write to `path`.
pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot write {}: {cause}", path.display());
    Error::Write(FileError { path: path.into(), message, source: Some(cause.into()) }.into())
}

/// How the names of unfinished files start.
const UNFINISHED: &str = ".unfinished-";

/// Whether a file is one that a write has not finished.
pub fn is_unfinished(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes())
}

/// Writes a file beside `path`, to be renamed to it.
pub fn stage(
    path: &Path,
    fill: &dyn Fn(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `make_in` leaves permissions to the umask, where a temporary file would be private.
    let staged = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .make_in(folder, |path| File::create_new(path))?;
    let mut writer = BufWriter::with_capacity(1 << 16, staged.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    Ok(staged)
}

fn replace(path: &Path, fill: &dyn Fn(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let renamed = stage(path, fill).and_then(|staged| Ok(staged.persist(path)?));
    renamed.map(drop).map_err(|cause| unwritable(path, cause))
}

/// Writes a file, in place of any at `path`.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, &|file| file.write_all(bytes))
}

/// Writes `value` as indented JSON.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, &|file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        file.write_all(b"\n")
    })
}

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path)
        .map_err(|cause| unreadable(path, format!("cannot be read: {cause}"), Some(cause.into())))
}

/// Reads a JSON file that should hold `what`, in a `format` up to the `latest`.
pub fn read_json<T: DeserializeOwned>(path: &Path, what: &str, latest: u32) -> Result<T> {
    parse_json(path, &read(path)?, what, latest)
}

/// The same for the `bytes` of such a file.
pub fn parse_json<T: DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
    what: &str,
    latest: u32,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let invalid = |cause: serde_json::Error| {
        unreadable(path, format!("is not {what}, or is damaged: {cause}"), Some(cause.into()))
    };
    check_format(path, serde_json::from_slice::<Header>(bytes).map_err(invalid)?.format, latest)?;
    serde_json::from_slice(bytes).map_err(invalid)
}

/// Refuses a file of a later `format` than the `latest` of its kind. Every earlier one is read.
pub fn check_format(path: &Path, format: u32, latest: u32) -> Result<()> {
    if (1..=latest).contains(&format) {
        return Ok(());
    }
    let problem = format!("is in format {format}, but this xigua reads up to format {latest}");
    Err(invalid(path, problem + ": use the version that wrote it"))
}
