//! The combinations of the values in a `tune` table.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};
use xigua_core::{Error, Result, Seed};

use super::search::{MOST_CANDIDATES, Search, Tune};
use super::steps::Steps;
use super::written::{self, read, set};

/// Each tuned setting with one candidate's value, where `None` leaves it unset.
pub(crate) type Values = Vec<(String, Option<Value>)>;

pub(super) fn label(values: &Values) -> String {
    let part = |(setting, value): &(String, Option<Value>)| {
        format!("{setting} = {}", value.as_ref().map_or("none".into(), Value::to_string))
    };
    values.iter().map(part).collect::<Vec<_>>().join(", ")
}

/// One setting and its values, where `None` leaves it unset.
struct Axis {
    setting: String,
    values: Vec<Option<Value>>,
}

/// A learner's settings, and the ways in which they vary.
pub(super) struct Grid<L> {
    /// The first candidate.
    first: Value,
    axes: Vec<Axis>,
    draws: Option<usize>,
    learner: PhantomData<L>,
}

impl<L: Serialize + DeserializeOwned> Grid<L> {
    pub(super) fn new(untuned: &L, tune: &Tune, search: &Search) -> Result<Self> {
        search.validation()?;
        let (first, draws) = (written::of(untuned)?, search.draws()?);
        let mut grid = Self { first, axes: Vec::new(), draws, learner: PhantomData };
        let mut listed = Vec::new();
        list_settings(&tune.0, "", &mut listed);
        // A member is put in place before its own settings are.
        listed.sort_by_key(|(setting, _)| setting.matches('.').count());
        for (setting, values) in listed {
            grid.add(&setting, values).map_err(|problem| mistake(&setting, problem))?;
            check_size(grid.len())?;
        }
        Ok(grid)
    }

    fn add(&mut self, setting: &str, values: &Value) -> Result<(), String> {
        if self.axes.iter().any(|axis| axis.setting == setting) {
            return Err("is given twice".to_owned());
        }
        let values = match values {
            Value::Array(values) => values.clone(),
            Value::Table(_) => {
                let steps: Steps = read(values.clone())?;
                let whole = self.with(setting, Some(&0.5.into())).is_err();
                steps.values(whole, self.draws.is_some())?
            }
            _ => return Err("needs a list of values, or a range with `from` and `to`".to_owned()),
        };
        let unsets = |value: &Value| {
            let left_out =
                |spec| written::of(&spec).is_ok_and(|learner| !written::has(learner, setting));
            value.as_str() == Some("none") && self.with(setting, None).is_ok_and(left_out)
        };
        let values: Vec<_> =
            values.into_iter().map(|value| (!unsets(&value)).then_some(value)).collect();
        set(&mut self.first, setting, values.first().ok_or("lists no value")?.as_ref())?;
        read::<L>(self.first.clone())?;
        self.axes.push(Axis { setting: setting.to_owned(), values });
        Ok(())
    }

    /// The first candidate with one setting changed.
    fn with(&self, setting: &str, value: Option<&Value>) -> Result<L, String> {
        let mut changed = self.first.clone();
        set(&mut changed, setting, value)?;
        read(changed)
    }

    /// Refuses a value that its setting cannot take.
    pub(super) fn check_values(&self) -> Result<()> {
        for Axis { setting, values } in &self.axes {
            for value in values {
                self.with(setting, value.as_ref()).map_err(|problem| mistake(setting, problem))?;
            }
        }
        Ok(())
    }

    fn combinations(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len()))
    }

    /// The number of candidates of one fit.
    pub(super) fn len(&self) -> usize {
        self.combinations().min(self.draws.unwrap_or(usize::MAX))
    }

    /// Each candidate's position on every axis, in the order of the lists.
    fn points(&self, seed: Seed) -> Vec<Vec<usize>> {
        let lengths = || self.axes.iter().map(|axis| axis.values.len());
        if self.len() == self.combinations() {
            return lengths().fold(vec![Vec::new()], |points, length| {
                let longer =
                    |point: Vec<usize>| (0..length).map(move |at| [&point[..], &[at]].concat());
                points.into_iter().flat_map(longer).collect()
            });
        }
        let (mut rng, mut drawn) = (seed.rng(), BTreeSet::new());
        while drawn.len() < self.len() {
            drawn.insert(lengths().map(|length| rng.below(length as u32) as usize).collect());
        }
        drawn.into_iter().collect()
    }

    /// The candidates of one fit, of which `seed` draws those of a random search.
    pub(super) fn candidates(&self, seed: Seed) -> Result<Vec<(Values, L)>> {
        self.points(seed).iter().map(|point| self.candidate(point)).collect()
    }

    fn candidate(&self, point: &[usize]) -> Result<(Values, L)> {
        let chosen = |(axis, &at): (&Axis, &usize)| (axis.setting.clone(), axis.values[at].clone());
        let (values, mut changed): (Values, _) =
            (self.axes.iter().zip(point).map(chosen).collect(), self.first.clone());
        for (setting, value) in &values {
            set(&mut changed, setting, value.as_ref())
                .map_err(|problem| mistake(setting, problem))?;
        }
        let refused =
            |problem| Error::setting("tune", format!("cannot take {}: {problem}", label(&values)));
        let learner = read(changed).map_err(refused)?;
        Ok((values, learner))
    }
}

/// Adds each setting of a `tune` table under its dotted name, which TOML reads as nested tables.
fn list_settings<'a>(table: &'a Table, prefix: &str, listed: &mut Vec<(String, &'a Value)>) {
    let is_range = |table: &Table| ["from", "to"].iter().any(|&end| table.contains_key(end));
    for (key, value) in table {
        match value {
            Value::Table(inner) if !inner.is_empty() && !is_range(inner) => {
                list_settings(inner, &format!("{prefix}{key}."), listed);
            }
            _ => listed.push((format!("{prefix}{key}"), value)),
        }
    }
}

pub(super) fn check_size(candidates: usize) -> Result<()> {
    if candidates <= MOST_CANDIDATES {
        return Ok(());
    }
    let problem = format!(
        "is over the grid size limit of {MOST_CANDIDATES} candidates, where those of nested tuning \
         multiply: list fewer values, or draw some with search = {{ candidates = 50 }}"
    );
    Err(Error::setting("tune", problem))
}

pub(super) fn mistake(setting: &str, problem: impl std::fmt::Display) -> Error {
    Error::setting(&format!("tune.{setting}"), problem)
}
