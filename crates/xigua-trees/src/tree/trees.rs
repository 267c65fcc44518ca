//! Trees that predict together.

use std::sync::OnceLock;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use xigua_core::{Error, Kind, Result, Schema};

use super::packed::PackedTrees;
use super::shallow::Shallow;
use super::stored::StoredTree;
use super::{MISSING_RIGHT, Node, Tree};

/// A column that some tree reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub(super) column: usize,
    pub(super) is_category: bool,
}

/// A list of trees whose answers are summed, such as a forest or a booster's rounds.
///
/// A batch of rows is copied out of the table once for all of them. They serialise flat.
#[derive(Clone, Debug)]
pub struct Trees {
    pub(super) inputs: Vec<Input>,
    /// Their columns are indices into `inputs`.
    pub(super) members: Vec<Tree>,
    /// Whether each has the splits of the one before it, and so need not be walked again.
    pub(super) repeats: Vec<bool>,
    /// What the leaves are multiples of, once they are [rounded](Self::rounded).
    pub(super) unit: Option<f64>,
    /// Made when a batch is first large enough to gain from it.
    pub(super) shallow: OnceLock<Option<Shallow>>,
}

impl Trees {
    /// Joins trees that were grown on one table.
    pub fn new(mut members: Vec<Tree>) -> Self {
        let mut inputs = Vec::new();
        let mut slots: Vec<[u32; 2]> = vec![[0; 2]];
        for tree in &mut members {
            for (node, flags) in tree.nodes.iter_mut().zip(&tree.flags) {
                let (old_slot, is_category) = (node.slot as usize, flags & !MISSING_RIGHT != 0);
                if old_slot >= slots.len() {
                    slots.resize(old_slot + 1, [0; 2]);
                }
                let slot = &mut slots[old_slot][usize::from(is_category)];
                if (*slot == 0) & (old_slot != 0) {
                    inputs.push(Input { column: old_slot - 1, is_category });
                    *slot = inputs.len() as u32;
                }
                node.slot = *slot;
            }
        }
        let as_before = |at: usize| at > 0 && members[at].has_splits_of(&members[at - 1]);
        let repeats = (0..members.len()).map(as_before).collect();
        Self { inputs, members, repeats, unit: None, shallow: OnceLock::new() }
    }

    /// The number of trees.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no trees.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The number of leaves in all the trees.
    pub fn leaves(&self) -> usize {
        self.members.iter().map(Tree::leaves).sum()
    }

    /// The depth of the deepest tree.
    pub fn depth(&self) -> usize {
        self.members.iter().map(Tree::depth).max().unwrap_or(0)
    }

    /// [Marks](xigua_core::Model::mark_inputs) the columns that some tree asks about.
    pub fn mark_inputs(&self, is_read: &mut [bool]) {
        self.inputs.iter().for_each(|input| is_read[input.column] = true);
    }

    /// Checks that every column is in `schema` with the kind that is asked about, and that the
    /// leaves hold numbers or, if there are `classes`, probabilities over that many.
    ///
    /// # Errors
    /// [`Error::Model`], naming the fault.
    pub fn validate(&self, schema: &Schema, classes: Option<usize>) -> Result<()> {
        let is_in_schema = |input: &Input| {
            let field = schema.features.get(input.column);
            field.is_some_and(|field| {
                matches!(field.kind, Kind::Category { .. }) == input.is_category
            })
        };
        let known = self.inputs.iter().all(is_in_schema);
        Error::check_model(known, "a tree reads a column that the schema does not have")?;
        let valid = self.members.iter().all(|tree| tree.has_leaves_for(classes));
        Error::check_model(valid, "a tree's leaves do not suit the target")
    }
}

impl Tree {
    fn has_splits_of(&self, other: &Self) -> bool {
        let test =
            |node: &Node| (node.slot != 0).then_some((node.slot, node.left, node.value.to_bits()));
        self.nodes.iter().map(test).eq(other.nodes.iter().map(test))
            && (&self.flags, &self.sets) == (&other.flags, &other.sets)
    }

    fn has_leaves_for(&self, classes: Option<usize>) -> bool {
        let mut values = self.nodes.iter().filter(|node| node.slot == 0).map(|node| node.value);
        let is_probability = |value: f64| (0.0..=1.0).contains(&value);
        match classes {
            None => self.probabilities.is_empty() && values.all(f64::is_finite),
            Some(2) => self.probabilities.is_empty() && values.all(is_probability),
            Some(classes) => {
                let sums_to_one = |leaf: &[super::ClassProbability]| {
                    (leaf.iter().map(|entry| entry.probability).sum::<f64>() - 1.0).abs() < 1e-9
                };
                !self.probabilities.is_empty()
                    && self.probabilities.split_inclusive(|entry| entry.is_last).all(sums_to_one)
                    && (self.probabilities.iter())
                        .all(|entry| (entry.class as usize) < classes && entry.probability >= 0.0)
            }
        }
    }
}

/// Reads a list of trees, or packed ones.
struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Result<Trees>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("trees")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        let stored = Vec::<StoredTree>::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(stored.into_iter().map(StoredTree::load).collect::<Result<_>>().map(Trees::new))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(PackedTrees::deserialize(MapAccessDeserializer::new(map))?.load())
    }
}

impl<'de> Deserialize<'de> for Trees {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)?.map_err(serde::de::Error::custom)
    }
}

impl Serialize for Trees {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.unit {
            Some(unit) => PackedTrees::of(self, unit).serialize(serializer),
            None => serializer
                .collect_seq(self.members.iter().map(|tree| StoredTree::of(tree, &self.inputs))),
        }
    }
}
