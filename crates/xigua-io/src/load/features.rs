//! From a sheet to features alone, for work that has no target.

use xigua_core::Table;

use super::DataSettings;
use super::roles::Roles;
use crate::{DataNote, Format, ParseSettings, Result, Sheet};

/// The features of every row of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Features {
    /// The columns that are left once identifiers and those with another part are out.
    pub table: Table,
    /// Each row's weight, if the settings name a column of them.
    pub weights: Option<Vec<f64>>,
    /// What was left out or decided.
    pub notes: Vec<DataNote>,
    /// What to keep with a model of them, for [`read_for`](crate::read_for).
    pub parse_settings: ParseSettings,
}

impl Sheet {
    /// Reads the features as [`load`](Self::load) does, but needs no target and keeps every row.
    /// A target that the settings name is left out, and so is the label of a LIBSVM file.
    ///
    /// ```
    /// use xigua_io::{DataSettings, ReadOptions, Sheet};
    ///
    /// let sheet = Sheet::from_bytes("melons", "id,kg\n1,4.5\n2,3.1\n3,5\n", &ReadOptions::default())?;
    /// let features = sheet.load_features(&DataSettings::default())?;
    /// assert_eq!(features.table.columns().len(), 1);
    /// assert_eq!(features.notes[0].to_string(), "id is an identifier: left out.");
    /// # Ok::<(), xigua_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the settings name a column that is not there, or a column does not suit its part.
    pub fn load_features(&self, settings: &DataSettings) -> Result<Features> {
        self.assemble_features(settings).map_err(|error| error.in_file(&self.file))
    }

    fn assemble_features(&self, settings: &DataSettings) -> Result<Features> {
        let label = self.default_target.filter(|_| self.form.format == Format::Libsvm);
        let roles = Roles::new(self, settings, label)?;
        let mut notes = self.notes().iter().cloned().map(Into::into).collect();
        let features = self.features(&roles, &mut notes)?;
        let parse_settings = ParseSettings::of(self, &features, None);
        let columns = features.into_iter().map(|typed| typed.column);
        let rows: Vec<u32> = (0..self.len() as u32).collect();
        let weights = |index| self.complete(index, &self.weights(index)?, &rows, "weight");
        Ok(Features {
            table: Table::with_len(self.len(), columns.collect())?,
            weights: roles.weight.map(weights).transpose()?,
            notes,
            parse_settings,
        })
    }
}
