//! The class list of a classification task.

use serde::{Deserialize, Serialize};

use crate::column::check_distinct;
use crate::{Error, Result};

/// The classes in their fixed order, and the one that counts as positive.
///
/// A label is an index into this list, and so is a column of probabilities.
///
/// ```
/// use xigua_core::Classes;
///
/// let classes = Classes::sorted(["10", "9", "10"])?;
/// assert_eq!(classes.names(), ["9", "10"]);
/// assert_eq!(classes.positive(), 1);
/// assert_eq!(classes.with_positive("9")?.positive(), 0);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Classes {
    names: Vec<String>,
    positive: usize,
}

#[derive(Deserialize)]
struct Unchecked {
    names: Vec<String>,
    positive: usize,
}

impl TryFrom<Unchecked> for Classes {
    type Error = Error;

    fn try_from(Unchecked { names, positive }: Unchecked) -> Result<Self> {
        check_distinct("target", &names)?;
        Error::check_model(positive < names.len(), "the positive class is not in the class list")?;
        Ok(Self { names, positive })
    }
}

impl Classes {
    /// The distinct `names`, sorted by value if all are numbers and otherwise by code point.
    /// The last is the positive class.
    ///
    /// # Errors
    /// If there are no names.
    pub fn sorted(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
        names.sort_unstable();
        names.dedup();
        let value = |name: &String| name.parse::<f64>().ok().filter(|value| value.is_finite());
        if names.iter().all(|name| value(name).is_some()) {
            names.sort_by(|a, b| value(a).unwrap_or(0.0).total_cmp(&value(b).unwrap_or(0.0)));
        }
        match names.len().checked_sub(1) {
            Some(positive) => Ok(Self { names, positive }),
            None => Err(Error::Data("the target has no values".to_owned())),
        }
    }

    /// The same classes, with `name` as the positive one.
    ///
    /// # Errors
    /// If there is no such class.
    pub fn with_positive(self, name: &str) -> Result<Self> {
        let Some(positive) = self.position(name) else {
            let problem = format!("must be one of {:?}, not {name:?}", self.names);
            return Err(Error::setting("positive", problem));
        };
        Ok(Self { positive, ..self })
    }

    /// Of two classes, makes the positive one that with an affirmative name, such as `yes` or `1`,
    /// or else the rarer by their `sizes`, or else the last.
    pub(crate) fn with_usual_positive(self, sizes: [f64; 2]) -> Self {
        const AFFIRMATIVE: &str = "yes y true t positive pos ja oui si sí да はい 是 有 真 对 阳性";
        let is_affirmative = |name: &String| {
            let name = name.trim().to_lowercase();
            name.parse() == Ok(1.0) || AFFIRMATIVE.split(' ').any(|word| word == name)
        };
        let positive = match self.names.iter().map(is_affirmative).collect::<Vec<_>>()[..] {
            [first, second] if first != second => usize::from(second),
            [_, _] => usize::from(sizes[1] <= sizes[0]),
            _ => self.positive,
        };
        Self { positive, ..self }
    }

    /// The classes' names, in order. There is at least one.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The index of the positive class.
    pub fn positive(&self) -> usize {
        self.positive
    }

    /// The index of the class called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|class| class == name)
    }
}
