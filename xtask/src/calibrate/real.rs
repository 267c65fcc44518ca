//! Real tables, whose samples have the rest of the table as their truth.

use std::error::Error;

use xigua_core::{Dataset, Result, Rng};
use xigua_io::DataSettings;

use crate::python::{Scripts, complete};

const SCRIPTS: Scripts = Scripts("tables");

/// A table of an R package.
#[derive(Clone, Copy, Debug)]
pub(super) struct RealTable {
    pub(super) package: &'static str,
    pub(super) item: &'static str,
    pub(super) target: &'static str,
}

impl RealTable {
    /// Its rows, which are fetched on first use.
    pub(super) fn load(self) -> Result<Dataset, Box<dyn Error + Send + Sync>> {
        let path = SCRIPTS.folder().join(format!("{}-{}.csv", self.package, self.item));
        if !path.exists() {
            std::fs::create_dir_all(SCRIPTS.folder())?;
            complete(SCRIPTS.command("fetch.py")?.args([self.package, self.item]).arg(&path))?;
        }
        let data = xigua_io::load(path, &DataSettings::for_target(self.target))?.dataset;
        // Without the groups of its copies, as each sample is audited anew.
        Ok(Dataset::new(data.features().clone(), data.target().clone())?)
    }
}

/// So many random `rows` of a `table`, and the rest.
pub(super) fn divide(table: &Dataset, rows: usize, rng: &mut Rng) -> Result<(Dataset, Dataset)> {
    let mut order: Vec<u32> = (0..table.len() as u32).collect();
    rng.shuffle(&mut order);
    order[rows..].sort_unstable();
    Ok((table.take(&order[..rows])?, table.take(&order[rows..])?))
}
