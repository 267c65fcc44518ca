//! Finding the line of a mistake in a plan.
//!
//! Serde loses positions inside tagged and flattened types, which is where learners live. So a
//! mistake is found by pruning: its key is the deepest one that still fails in the same way when
//! all its siblings are removed.

use toml::de::DeValue;
use toml::{Table, Value};

use super::source::DataPlan;
use crate::catalogue::LearnerSpec;
use crate::toml_reader::Mistake;

/// Where a mistake is.
#[derive(Default)]
pub(super) struct Place {
    /// The keys that lead to it from the top of the plan.
    pub(super) keys: Vec<String>,
    /// Whether it is an item of the last key's list.
    is_item: bool,
    /// Its byte in the plan's text.
    pub(super) offset: usize,
}

impl Place {
    /// Finds the part of `value`, whose text is `written`, that makes it fail.
    pub(super) fn find(
        value: &Value,
        written: &DeValue<'_>,
        fails: &dyn Fn(Value) -> bool,
    ) -> Self {
        let mut place = Self::default();
        place.descend(value, written, fails);
        place
    }

    /// What a sentence calls the value there.
    pub(super) fn subject(&self) -> String {
        let whose = if self.is_item { "an item of " } else { "" };
        self.keys.last().map_or("it".to_owned(), |key| format!("{whose}`{key}`"))
    }

    /// Adds the keys that serde does not list for this place to those that a `mistake` offers.
    pub(super) fn add_shared_keys(&self, mistake: &mut Mistake) {
        let shared = match self.keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["learners", .., "search", _] => &[],
            ["learners", ..] => &LearnerSpec::SHARED_KEYS[..],
            ["data" | "tables", _] => &DataPlan::FILE_KEYS,
            _ => &[],
        };
        if let Mistake::UnknownKey { known, .. } = mistake {
            known.extend(shared);
        }
    }

    fn descend(&mut self, value: &Value, written: &DeValue<'_>, fails: &dyn Fn(Value) -> bool) {
        match (value, written) {
            (Value::Table(table), DeValue::Table(written)) if !fails(Table::new().into()) => {
                let only = |key: &str, child: Value| {
                    // `kind` gives the other keys their meaning, and any setting may give `tune` its.
                    let stays =
                        |sibling: &str| sibling == "kind" || (key == "tune" && sibling != "search");
                    let kept = table.iter().filter(|(sibling, _)| stays(sibling));
                    let mut kept: Table =
                        kept.map(|(sibling, value)| (sibling.clone(), value.clone())).collect();
                    kept.insert(key.to_owned(), child);
                    kept.into()
                };
                let mut keys: Vec<_> = written.iter().collect();
                keys.sort_by_key(|(key, _)| (key.get_ref() != "kind", key.get_ref() == "tune"));
                for (key, written) in keys {
                    let (offset, key) = (key.span().start, key.get_ref().as_ref());
                    let fails = |child| fails(only(key, child));
                    if let Some(child) = table.get(key).filter(|&child| fails(child.clone())) {
                        self.keys.push(key.to_owned());
                        (self.offset, self.is_item) = (offset, false);
                        return self.descend(child, written.get_ref(), &fails);
                    }
                }
            }
            (Value::Array(items), DeValue::Array(written)) if !fails(Value::Array(Vec::new())) => {
                let fails = |item| fails(Value::Array(vec![item]));
                let mut items = items.iter().zip(written);
                if let Some((item, written)) = items.find(|(item, _)| fails((*item).clone())) {
                    (self.offset, self.is_item) = (written.span().start, true);
                    self.descend(item, written.get_ref(), &fails);
                }
            }
            _ => {}
        }
    }
}
