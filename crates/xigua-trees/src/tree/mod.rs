//! One tree: how it is laid out, built and read.

mod mean;
mod memberships;
mod packed;
mod predict;
mod quadrature;
mod rules;
mod set;
mod shallow;
mod shapley;
mod stored;
mod support;
mod thresholds;
mod trees;
mod walk;

pub(crate) use thresholds::Thresholds;

pub use mean::RunningMean;
use set::CodeSet;
pub(crate) use support::Support;
pub use trees::Trees;

/// A condition on a cell. Rows that meet it go to the right child.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SplitRule {
    /// Is the number greater than this? With `f64::MAX` only missing cells can go right.
    Above(f64),
    /// Is the category one of these codes, which ascend?
    Among(Vec<u32>),
}

/// How a node divides rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Test {
    pub(crate) column: usize,
    pub(crate) rule: SplitRule,
    pub(crate) missing_right: bool,
}

/// What a leaf answers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Leaf {
    /// A number, or the probability of the second of two classes.
    Value(f64),
    /// One or more classes, each with its probability.
    Probabilities(Vec<(u32, f64)>),
    /// One certain class: most leaves of a forest, and so spared an allocation.
    Class(u32),
}

impl Leaf {
    /// The leaf's number or, if there are `classes`, the probability of each.
    pub(crate) fn answer(self, classes: Option<usize>) -> Vec<f64> {
        let mut answer = vec![0.0; classes.unwrap_or(1)];
        match self {
            Self::Value(second) if classes == Some(2) => answer = vec![1.0 - second, second],
            Self::Value(value) => answer[0] = value,
            Self::Probabilities(probabilities) => {
                probabilities.into_iter().for_each(|(class, p)| answer[class as usize] = p)
            }
            Self::Class(class) => answer[class as usize] = 1.0,
        }
        answer
    }

    /// The leaf that gives this [`answer`](Self::answer).
    pub(crate) fn of_answer(answer: &[f64], classes: Option<usize>) -> Self {
        match classes {
            None => Self::Value(answer[0]),
            Some(2) => Self::Value(answer[1].min(1.0)),
            Some(_) => Self::Probabilities(
                (0..).zip(answer.iter().copied()).filter(|&(_, p)| p > 0.0).collect(),
            ),
        }
    }
}

/// One node, with children of type `N`.
pub(crate) enum Step<N> {
    Leaf(Leaf),
    Split { test: Test, left: N, right: N },
}

/// A node as prediction walks it. A leaf reads slot 0, which never leads right, and is its own
/// left child, so a row that has arrived stays put without a branch.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// A threshold or a leaf's value; or, as bits, a set of codes or an index.
    value: f64,
    /// The left child. The right one follows it.
    left: u32,
    /// One more than the index of the column to read.
    slot: u32,
}

const MISSING_RIGHT: u8 = 1;
/// The node's value has a bit for each code. Bit 63 is clear, and stands for all higher codes.
const SMALL_SET: u8 = 2;
/// The node's value is an index into `sets`.
const LARGE_SET: u8 = 4;

#[derive(Clone, Copy, Debug)]
struct ClassProbability {
    class: u32,
    is_last: bool,
    probability: f64,
}

/// A binary tree over the columns of a table. Join one or more as [`Trees`] to predict.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    flags: Vec<u8>,
    sets: Vec<CodeSet>,
    /// If there are any, each leaf's value is the index of its first.
    probabilities: Vec<ClassProbability>,
    depth: usize,
    has_categories: bool,
}

impl Tree {
    /// Builds a tree depth first, left before right, by asking `expand` what becomes of each node.
    /// It is given the node's index, which is less than its children's.
    ///
    /// Growing, pruning and loading all come through here, and none of them recurses.
    pub(crate) fn build<N>(root: N, mut expand: impl FnMut(usize, N) -> Step<N>) -> Self {
        let mut tree = Self { nodes: vec![Node::default()], flags: vec![0], ..Self::default() };
        let mut pending = vec![(0, 0, root)];
        while let Some((index, depth, state)) = pending.pop() {
            tree.depth = tree.depth.max(depth);
            match expand(index, state) {
                Step::Leaf(leaf) => tree.set_leaf(index, leaf),
                Step::Split { test, left, right } => {
                    let first_child = tree.set_split(index, test);
                    pending.push((first_child + 1, depth + 1, right));
                    pending.push((first_child, depth + 1, left));
                }
            }
        }
        tree.nodes.shrink_to_fit();
        tree.probabilities.shrink_to_fit();
        tree
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The most tests on any path from the root to a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The column that each node tests, by index; `None` for a leaf.
    pub(crate) fn columns(&self) -> impl Iterator<Item = Option<usize>> {
        self.nodes.iter().map(|node| (node.slot as usize).checked_sub(1))
    }

    /// The node at `index`, with the indices of its children.
    pub(crate) fn step(&self, index: usize) -> Step<usize> {
        let (Node { value, left, slot }, flags) = (self.nodes[index], self.flags[index]);
        let bits = value.to_bits();
        let Some(column) = (slot as usize).checked_sub(1) else {
            return Step::Leaf(self.leaf(value));
        };
        let rule = match flags & !MISSING_RIGHT {
            SMALL_SET => SplitRule::Among((0..63).filter(|code| bits >> code & 1 == 1).collect()),
            LARGE_SET => SplitRule::Among(self.sets[bits as usize].codes()),
            _ => SplitRule::Above(value),
        };
        let test = Test { column, rule, missing_right: flags & MISSING_RIGHT != 0 };
        Step::Split { test, left: left as usize, right: left as usize + 1 }
    }

    fn leaf(&self, value: f64) -> Leaf {
        if self.probabilities.is_empty() {
            return Leaf::Value(value);
        }
        let probabilities =
            self.probabilities_from(value).map(|entry| (entry.class, entry.probability));
        Leaf::Probabilities(probabilities.collect())
    }

    #[inline(never)]
    fn likeliest_class(&self, leaf: usize) -> u32 {
        let value = self.nodes[leaf].value;
        if self.probabilities.is_empty() {
            return u32::from(value > 1.0 - value);
        }
        let order = |a: &&ClassProbability, b: &&ClassProbability| {
            a.probability.total_cmp(&b.probability).then(b.class.cmp(&a.class))
        };
        self.probabilities_from(value).max_by(order).map_or(0, |entry| entry.class)
    }

    /// The probabilities of the leaf that has this value.
    #[inline]
    fn probabilities_from(&self, value: f64) -> impl Iterator<Item = &ClassProbability> {
        let rest = &self.probabilities[value.to_bits() as usize..];
        rest.split_inclusive(|entry| entry.is_last).next().into_iter().flatten()
    }

    pub(crate) fn set_leaf(&mut self, index: usize, leaf: Leaf) {
        let value = match leaf {
            Leaf::Value(value) => value,
            Leaf::Probabilities(probabilities) => self.push_probabilities(&probabilities),
            Leaf::Class(class) => self.push_probabilities(&[(class, 1.0)]),
        };
        self.nodes[index] = Node { value, left: index as u32, slot: 0 };
    }

    fn push_probabilities(&mut self, probabilities: &[(u32, f64)]) -> f64 {
        let first = f64::from_bits(self.probabilities.len() as u64);
        for (count, &(class, probability)) in (1..).zip(probabilities) {
            self.probabilities.push(ClassProbability {
                class,
                is_last: count == probabilities.len(),
                probability,
            });
        }
        first
    }

    /// Returns the index of the new left child.
    fn set_split(&mut self, index: usize, test: Test) -> usize {
        let (value, kind) = match test.rule {
            SplitRule::Above(threshold) => (threshold, 0),
            SplitRule::Among(codes) if codes.iter().all(|&code| code < 63) => {
                (f64::from_bits(codes.iter().fold(0, |bits, code| bits | 1 << code)), SMALL_SET)
            }
            SplitRule::Among(codes) => {
                self.sets.push(CodeSet::new(codes));
                (f64::from_bits(self.sets.len() as u64 - 1), LARGE_SET)
            }
        };
        let left = self.nodes.len();
        self.has_categories |= kind != 0;
        self.nodes[index] = Node { value, left: left as u32, slot: test.column as u32 + 1 };
        self.flags[index] = kind | u8::from(test.missing_right);
        self.nodes.extend([Node::default(); 2]);
        self.flags.extend([0; 2]);
        left
    }
}
