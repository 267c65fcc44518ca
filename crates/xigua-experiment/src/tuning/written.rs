//! Learners as a plan writes them. In that form, any setting of any kind is reached in one way.

use serde::de::DeserializeOwned;
use toml::Value;
use xigua_core::{Error, Result};

use crate::toml_reader::{self, Mistake};

/// The most learners on a path from a plan's own to a member.
const MOST_NESTING: usize = 8;

pub(super) fn of(settings: &impl serde::Serialize) -> Result<Value> {
    let unwritable = |cause| Error::setting("learners", format!("cannot be written: {cause}"));
    Value::try_from(settings).map_err(unwritable)
}

/// Reads a part of a `tune` table. A mistake is worded to follow the setting's name.
pub(super) fn read<T: DeserializeOwned>(written: Value) -> Result<T, String> {
    toml_reader::read(written).map_err(|mistake: Mistake| match mistake.is_of_type() {
        true => format!("has a value that {mistake}"),
        false => format!("is wrong: {mistake}"),
    })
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

pub(super) fn children(value: &Value) -> impl Iterator<Item = &Value> {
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
