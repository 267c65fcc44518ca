//! Plans and flags from another language's keyword arguments, where a mistake has a key and no line.

use serde::Serialize;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};
use xigua_core::{Error, Result};

use super::Plan;
use super::flags::Flags;
use super::mistakes::Place;
use crate::toml_reader::{self, Mistake};

impl Plan {
    /// The plan with these `keys`, which are any map in the shape of a plan's text.
    ///
    /// ```
    /// use serde_json::json;
    /// use xigua_experiment::Plan;
    ///
    /// assert_eq!(Plan::from_keys(&json!({ "margin": 0.01 }))?.margin, Some(0.01));
    /// let mistake = Plan::from_keys(&json!({ "protocol": { "folds": "ten" } })).unwrap_err();
    /// assert!(mistake.to_string().starts_with("setting `folds` must be a whole number"));
    /// let mistake = Plan::from_keys(&json!({ "sample": 5 })).unwrap_err();
    /// assert!(mistake.to_string().starts_with("setting `sample` must be"));
    /// # Ok::<(), xigua_experiment::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`], if a key is unknown or its value does not suit it.
    pub fn from_keys(keys: &impl Serialize) -> Result<Self> {
        read(keys, Self::read)
    }
}

impl Flags {
    /// As [`Plan::from_keys`], for a map of this type's fields.
    ///
    /// # Errors
    /// As [`Plan::from_keys`].
    pub fn from_keys(keys: &impl Serialize) -> Result<Self> {
        read(keys, toml_reader::read)
    }
}

fn read<T>(keys: &impl Serialize, read: fn(Value) -> Result<T, Mistake>) -> Result<T> {
    let unwritable = |cause: &dyn std::error::Error| {
        Error::data(format!("the settings cannot be part of a plan: {cause}"))
    };
    let table = Table::try_from(keys).map_err(|cause| unwritable(&cause))?;
    let mut mistake = match read(table.clone().into()) {
        Ok(read) => return Ok(read),
        Err(mistake) => mistake,
    };
    let text = table.to_string();
    let written = DeTable::parse(&text).map_err(|cause| unwritable(&cause))?.into_inner();
    let fails_alike = |value| read(value).is_err_and(|other| other == mistake);
    let place = Place::find(&table.into(), &DeValue::Table(written), &fails_alike);
    place.add_shared_keys(&mut mistake);
    Err(match place.keys.last() {
        Some(key) if mistake.is_of_type() => Error::setting(key, mistake),
        // Serde hands on a setting's own error as text, which already names it.
        Some(key) => match mistake.to_string().strip_prefix(&Error::setting(key, "").to_string()) {
            Some(problem) => Error::setting(key, problem),
            None => Error::setting(key, format!("is refused: {mistake}")),
        },
        None => Error::data(mistake),
    })
}
