//! The `[data]` table of a plan.

use std::path::{Path, PathBuf};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use xigua_core::{Error, Result};
use xigua_io::bundled::Bundled;
use xigua_io::{DataSettings, Loaded};

use crate::toml_reader::read;

/// The path that stands for standard input.
const STDIN: &str = "-";

/// Where a table is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// In a file; `-` is standard input.
    Path(PathBuf),
    /// Inside xigua.
    Bundled(#[serde(with = "BundledName")] Bundled),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Bundled", rename_all = "kebab-case")]
enum BundledName {
    BreastCancer,
    Penguins,
    Watermelons,
}

impl Source {
    /// The table's name for people: that of its file, without the folders.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) if path.as_os_str() == STDIN => "stdin".to_owned(),
            Self::Path(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            Self::Bundled(table) => table.name().to_owned(),
        }
    }

    fn path_mut(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::Path(path) if path.as_os_str() != STDIN => Some(path),
            _ => None,
        }
    }
}

/// A table, and how to read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DataPlan {
    /// Where the table is: the key `path`, or `bundled`.
    #[serde(flatten)]
    pub source: Option<Source>,
    /// A table of other rows, on which only the saved model is scored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<PathBuf>,
    /// The other keys.
    #[serde(flatten)]
    pub settings: DataSettings,
}

impl DataPlan {
    pub(super) const FILE_KEYS: [&str; 3] = ["path", "bundled", "test"];

    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The same table from any working directory.
    #[must_use]
    pub fn absolute(&self) -> Self {
        let mut plan = self.clone();
        // A pipe such as /dev/fd/63 has no canonical path.
        plan.move_files(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        plan
    }

    pub(super) fn move_files(&mut self, to: impl Fn(&Path) -> PathBuf) {
        let paths = self.source.as_mut().and_then(Source::path_mut).into_iter();
        paths.chain(&mut self.test).for_each(|path| *path = to(path));
    }

    /// Whether another process can read the table again.
    pub fn is_lasting(&self) -> bool {
        !matches!(&self.source, Some(Source::Path(path)) if !path.is_file() && !path.is_dir())
    }

    /// Reads the table.
    ///
    /// # Errors
    /// If none is named, it cannot be read, or the settings do not suit it.
    pub fn load(&self) -> Result<Loaded> {
        Ok(match self.source()? {
            Source::Path(path) => xigua_io::load(path, &self.settings)?,
            Source::Bundled(table) => table.load(&self.settings)?,
        })
    }

    /// The test file, if there is one.
    ///
    /// # Errors
    /// If it is the training table.
    pub fn test(&self) -> Result<Option<&Path>> {
        let Self { source, test, .. } = self.absolute();
        match test.is_some() && test.map(Source::Path) == source {
            true => Err(Error::setting("test", "is the training table: give other rows")),
            false => Ok(self.test.as_deref()),
        }
    }

    /// Where the table is.
    ///
    /// # Errors
    /// If none is named.
    pub fn source(&self) -> Result<&Source> {
        let missing = || Error::setting("path", "is missing: name the table under [data]");
        self.source.as_ref().ok_or_else(missing)
    }
}

/// Moves the keys of a `plan`'s `[data]` into each of its `[[tables]]` that lacks them.
pub(super) fn share_data_keys(plan: &mut toml::Value) -> Result<(), String> {
    let shared = match plan.get("data") {
        Some(toml::Value::Table(shared)) => shared.clone(),
        Some(toml::Value::Array(_)) => return Err("list several tables as [[tables]]".to_owned()),
        _ => return Ok(()),
    };
    let tables = plan.get_mut("tables").and_then(toml::Value::as_array_mut);
    let Some(tables) = tables.filter(|tables| !tables.is_empty()) else { return Ok(()) };
    if let Some(key) = DataPlan::FILE_KEYS.iter().find(|&&key| shared.contains_key(key)) {
        return Err(format!(
            "[data] holds what the [[tables]] share: give `{key}` under one of them"
        ));
    }
    for table in tables.iter_mut().filter_map(toml::Value::as_table_mut) {
        shared.iter().for_each(|(key, value)| _ = table.entry(key).or_insert(value.clone()));
    }
    plan.as_table_mut().map(|plan| plan.remove("data"));
    Ok(())
}

// Derived with `flatten`, this would let unknown keys pass.
impl<'de> Deserialize<'de> for DataPlan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (mut source, settings): (toml::Table, toml::Table) =
            (toml::Table::deserialize(deserializer)?)
                .into_iter()
                .partition(|(key, _)| Self::FILE_KEYS.contains(&key.as_str()));
        let test = source.remove("test").map(read).transpose()?;
        let source = match source.len() {
            0 => None,
            1 => Some(read(source)?),
            _ => return Err(D::Error::custom("give `path` or `bundled`, not both")),
        };
        Ok(Self { source, test, settings: read(settings)? })
    }
}
