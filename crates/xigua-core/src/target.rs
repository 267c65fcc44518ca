//! What is to be predicted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::column::gather;
use crate::{Cells, Classes, Column, Error, Result};

/// The kind of answer that a model gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    /// A number for each row.
    Regression,
    /// A probability for each class of each row.
    Classification(Classes),
}

impl Task {
    /// The class list; `None` for regression.
    pub fn classes(&self) -> Option<&Classes> {
        match self {
            Self::Regression => None,
            Self::Classification(classes) => Some(classes),
        }
    }

    /// The number of classes; `None` for regression.
    pub fn class_count(&self) -> Option<usize> {
        self.classes().map(Classes::count)
    }
}

/// The true answers for some rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    /// A finite number for each row.
    Numbers(Vec<f64>),
    /// Each row's index into the [`Classes`].
    Labels(Vec<u32>),
}

impl Truth {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Labels(labels) => labels.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of these rows.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(gather(values, rows)),
            Self::Labels(labels) => Self::Labels(gather(labels, rows)),
        }
    }
}

/// The column to predict. It has a value in every row.
///
/// ```
/// use xigua_core::{Target, Truth};
///
/// let ripe = Target::classes("ripe", ["yes", "no", "yes"])?;
/// assert_eq!(ripe.truth(), &Truth::Labels(vec![1, 0, 1]));
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    name: String,
    task: Task,
    truth: Truth,
    /// Whether its positive class was left to the default.
    has_usual_positive: bool,
}

impl Target {
    /// A regression target.
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Result<Self> {
        let name = name.into();
        if let Some(row) = values.iter().position(|value| !value.is_finite()) {
            let problem = format!("is the target, but has no finite number in row {row}");
            return Err(Error::column(&name, problem));
        }
        Ok(Self {
            name,
            task: Task::Regression,
            truth: Truth::Numbers(values),
            has_usual_positive: false,
        })
    }

    /// A classification target, from each row's class as anything printable.
    ///
    /// Of two classes, the positive one is that with an affirmative name (`yes`, `true`, `1`, `是`
    /// and the like), or else the rarer.
    ///
    /// # Errors
    /// If there are no rows.
    pub fn classes(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = impl ToString>,
    ) -> Result<Self> {
        // Rounding a float can give -0, which is no class of its own.
        let spelled = |cell: String| if cell == "-0" { "0".to_owned() } else { cell };
        let cells: Vec<String> = cells.into_iter().map(|cell| spelled(cell.to_string())).collect();
        Self::from_categories(&Column::categories(name, cells.iter().map(String::as_str)))
    }

    /// A classification target whose classes are the categories that occur in `column`.
    ///
    /// # Errors
    /// If the column is empty, does not hold unordered categories, or has a missing cell.
    pub fn from_categories(column: &Column) -> Result<Self> {
        let (Cells::Categories { codes, .. }, true) = (column.cells(), column.is_complete()) else {
            return Err(Error::column(
                column.name(),
                "needs a category in every row to be the target",
            ));
        };
        let used: BTreeSet<u32> = codes.iter().copied().collect();
        let levels = column.kind().levels();
        let classes = Classes::sorted(used.iter().filter_map(|&code| levels.get(code as usize)))?;
        let labels = column.codes_among(classes.names());
        let target = Self::labels(column.name(), classes, labels)?;
        Ok(Self { has_usual_positive: true, ..target }.weighted_by(None))
    }

    /// A classification target, from each row's index into `classes`.
    ///
    /// # Errors
    /// If a label has no class.
    pub fn labels(name: impl Into<String>, classes: Classes, labels: Vec<u32>) -> Result<Self> {
        let name = name.into();
        if let Some(label) = labels.iter().find(|&&label| label as usize >= classes.count()) {
            let problem = format!("has label {label}, but only {} classes", classes.count());
            return Err(Error::column(&name, problem));
        }
        Ok(Self {
            name,
            task: Task::Classification(classes),
            truth: Truth::Labels(labels),
            has_usual_positive: false,
        })
    }

    /// The same target, with `class` as the positive class.
    ///
    /// # Errors
    /// If there is no such class.
    pub fn with_positive(self, class: &str) -> Result<Self> {
        let Task::Classification(classes) = self.task else {
            return Err(Error::setting("positive", "needs a target of classes"));
        };
        Ok(Self {
            task: Task::Classification(classes.with_positive(class)?),
            has_usual_positive: false,
            ..self
        })
    }

    /// The same target, whose default positive class is the rarer under these `weights` of its rows.
    #[must_use]
    pub fn weighted_by(self, weights: Option<&[f64]>) -> Self {
        let (Some(classes), Truth::Labels(labels), true) =
            (self.task.classes(), &self.truth, self.has_usual_positive)
        else {
            return self;
        };
        let mut sizes = [0.0; 2];
        for (row, &label) in labels.iter().enumerate() {
            sizes[label.min(1) as usize] += weights.and_then(|all| all.get(row)).unwrap_or(&1.0);
        }
        Self { task: Task::Classification(classes.clone().with_usual_positive(sizes)), ..self }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it holds numbers or classes.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The value in each row.
    pub fn truth(&self) -> &Truth {
        &self.truth
    }

    /// A copy of these rows, which keeps every class.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            name: self.name.clone(),
            task: self.task.clone(),
            truth: self.truth.take(rows),
            ..*self
        }
    }
}
