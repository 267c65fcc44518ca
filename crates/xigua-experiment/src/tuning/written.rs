//! Learners as a plan writes them. In that form, any setting of any kind is reached in one way.

use toml::Value;
use xigua_core::{Error, Result};
use xigua_metrics::Metric;

use super::grid::{Grid, check_size};
use crate::{LearnerSpec, Scoring, plan};

/// The most learners on a path from a plan's own to a member.
const MOST_NESTING: usize = 8;

impl LearnerSpec {
    /// Refuses a mistake in a `tune` table at any depth, and nesting or grids past their limits.
    pub(crate) fn check_tuning(&self) -> Result<()> {
        let written = of(self)?;
        check_nesting(&written)?;
        count_candidates(&written).map(drop)
    }

    /// The same learner, checked, where tuning that names no metric has the first of `scoring`.
    pub(crate) fn tuned_by(&self, scoring: &Scoring) -> Result<Self> {
        self.check_tuning()?;
        let mut written = of(self)?;
        if !fill_search(&mut written, scoring)? {
            return Ok(self.clone());
        }
        read(written).map_err(|problem| Error::setting("tune", problem))
    }
}

pub(super) fn of(settings: &impl serde::Serialize) -> Result<Value> {
    let unwritable = |cause| Error::setting("learners", format!("cannot be written: {cause}"));
    Value::try_from(settings).map_err(unwritable)
}

pub(super) fn read(written: Value) -> Result<LearnerSpec, String> {
    written.try_into().map_err(explained)
}

pub(super) fn explained(error: toml::de::Error) -> String {
    match plan::wrong_type(error.message()) {
        Some(problem) => format!("has a value that {problem}"),
        None => format!("is wrong: {}", plan::explain(error.message(), &[])),
    }
}

/// Gives the dotted `setting` of a `learner` a value, or takes its value away.
pub(super) fn set(learner: &mut Value, setting: &str, value: Option<&Value>) -> Result<(), String> {
    if let Some(key) =
        setting.split('.').find(|key| ["kind", "name", "tune", "search"].contains(key))
    {
        return Err(format!("cannot vary `{key}`: list whole learners, as values of `base`"));
    }
    let (owner, key) = owner_of(learner, setting)?;
    match (owner, value) {
        (Value::Table(owner), Some(value)) => drop(owner.insert(key.to_owned(), value.clone())),
        (Value::Table(owner), None) => drop(owner.remove(key)),
        _ => return Err("names no setting of a learner".to_owned()),
    }
    Ok(())
}

/// Whether the dotted `setting` of a `learner` has a value.
pub(super) fn has(mut learner: Value, setting: &str) -> bool {
    owner_of(&mut learner, setting).is_ok_and(|(owner, key)| owner.get(key).is_some())
}

/// The member that has the last part of a dotted `setting`, and that part.
fn owner_of<'a, 'b>(
    mut learner: &'a mut Value,
    setting: &'b str,
) -> Result<(&'a mut Value, &'b str), String> {
    let Some((path, key)) = setting.rsplit_once('.') else { return Ok((learner, setting)) };
    for part in path.split('.') {
        let is_named = |member: &&mut Value| {
            member.get("name").or(member.get("kind")).and_then(Value::as_str) == Some(part)
        };
        let inner = match (learner, part.parse::<usize>()) {
            (Value::Array(members), Ok(position)) => members.get_mut(position),
            (Value::Array(members), _) => members.iter_mut().find(is_named),
            (owner, _) => owner.get_mut(part),
        };
        learner = inner.ok_or_else(|| format!("reaches into `{part}`, which is not there"))?;
    }
    Ok((learner, key))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    let keyed = value.as_table().into_iter().flat_map(toml::Table::values);
    keyed.chain(value.as_array().into_iter().flatten())
}

/// Refuses `learners` that are nested too deeply.
pub(crate) fn check_nesting(learners: &Value) -> Result<()> {
    fn depth(value: &Value) -> usize {
        usize::from(value.get("kind").is_some()) + children(value).map(depth).max().unwrap_or(0)
    }
    match depth(learners) {
        ..=MOST_NESTING => Ok(()),
        depth => Err(Error::setting(
            "learners",
            format!("nests {depth} learners, over the nesting limit of {MOST_NESTING}"),
        )),
    }
}

/// Checks every grid in `value`, and returns the most candidates that nested ones make.
fn count_candidates(value: &Value) -> Result<usize> {
    let inner =
        children(value).try_fold(1, |most, own| count_candidates(own).map(|n| most.max(n)))?;
    if value.get("kind").is_none() || value.get("tune").or(value.get("search")).is_none() {
        return Ok(inner);
    }
    let spec = read(value.clone()).map_err(|problem| Error::setting("tune", problem))?;
    if spec.tune.is_empty() {
        return Err(Error::setting("search", "needs a `tune` table beside it, to search in"));
    }
    let grid = Grid::of(&spec)?;
    let candidates = grid.len().saturating_mul(inner);
    check_size(candidates)?;
    grid.check_values()?;
    Ok(candidates)
}

/// Returns whether anything in `value` is tuned.
fn fill_search(value: &mut Value, scoring: &Scoring) -> Result<bool> {
    let inside: Vec<&mut Value> = match value {
        Value::Table(table) => table.iter_mut().map(|(_, own)| own).collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    let inside =
        inside.into_iter().try_fold(false, |any, own| fill_search(own, scoring).map(|it| any | it));
    let Some(learner) = value.as_table_mut().filter(|own| own.contains_key("tune")) else {
        return inside;
    };
    if let Value::Table(search) = learner.entry("search").or_insert(toml::Table::new().into()) {
        let metric = search.entry("metric").or_insert(of(&scoring.metrics[0])?);
        if let Some(costs) =
            scoring.costs.as_ref().filter(|_| of(&Metric::Cost).as_ref() == Ok(&*metric))
        {
            search.entry("costs").or_insert(of(costs)?);
        }
    }
    inside.map(|_| true)
}
