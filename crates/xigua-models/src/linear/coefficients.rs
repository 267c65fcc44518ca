//! A linear model as a table that people can read.

use std::fmt;

use serde::Serialize;
use xigua_core::{Result, Schema};

use super::Linear;

/// What a coefficient multiplies. It prints as `(intercept)`, `density` or `sound = dull`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Term {
    /// The constant 1.
    Intercept,
    /// A column of numbers, or of ordered categories spaced from 0 to 1.
    Number {
        /// The column's name.
        column: String,
    },
    /// 1 in the rows that have this level, and 0 in the others.
    Level {
        /// The column's name.
        column: String,
        /// The level's name; `None` for a missing cell.
        level: Option<String>,
    },
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Intercept => f.pad("(intercept)"),
            Self::Number { column } => f.pad(column),
            Self::Level { column, level: Some(level) } => f.pad(&format!("{column} = {level}")),
            Self::Level { column, level: None } => f.pad(&format!("{column} is missing")),
        }
    }
}

/// One line of a linear model's table of coefficients, in the units of the data.
///
/// A table lists the intercept, the numbers that vary in the training rows, and the levels that
/// occur in them. With an intercept, a category's coefficients sum to zero, so each compares its
/// level with the average level. With three or more classes, so do a term's over the classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coefficient {
    /// The class whose score this is part of; `None` if the model predicts numbers.
    pub class: Option<String>,
    /// What it multiplies.
    pub term: Term,
    /// How much the score rises when the term rises by 1.
    pub estimate: f64,
    /// `None` if there is a penalty, or the training rows do not determine the estimate.
    pub standard_error: Option<f64>,
    /// e to the power of the estimate, if the score is log odds and that is in range.
    pub odds_ratio: Option<f64>,
}

impl Linear {
    /// The table, given the class of each output, and whether the scores are log odds.
    pub(crate) fn coefficients(
        &self,
        schema: &Schema,
        classes: &[Option<&str>],
        log_odds: bool,
    ) -> Result<Vec<Coefficient>> {
        self.validate(schema, classes.len())?;
        let estimates = match self.refined[..] {
            [] => self.in_table_units(self.weights.clone()),
            _ => self.refined.clone(),
        };
        let terms = self.terms(schema);
        let line = |output: usize, (slot, term): &(usize, Term)| {
            let at = output * self.width() + slot;
            Coefficient {
                class: classes[output].map(str::to_owned),
                term: term.clone(),
                estimate: estimates[at],
                standard_error: self.errors.get(at).copied().flatten(),
                odds_ratio: Some(estimates[at].exp()).filter(|ratio| log_odds && ratio.is_finite()),
            }
        };
        let lines = |output| terms.iter().map(move |term| line(output, term));
        Ok((0..classes.len()).flat_map(lines).collect())
    }

    /// Each term with its slot, in the order of the table of coefficients.
    fn terms(&self, schema: &Schema) -> Vec<(usize, Term)> {
        let name = |column: usize| schema.features[column].name.clone();
        let mut numbers: Vec<_> =
            self.encoder.numbers.iter().map(|number| number.column).zip(1..).collect();
        numbers.sort_unstable();
        let mut terms = Vec::from_iter(self.encoder.centred.then_some((0, Term::Intercept)));
        terms.extend(numbers.iter().map(|&(at, slot)| (slot, Term::Number { column: name(at) })));
        for (category, slots) in self.encoder.categories.iter().zip(self.encoder.groups()) {
            let levels = schema.features[category.column].kind.levels();
            terms.extend(slots.zip(category.levels.iter().map(|&code| Term::Level {
                column: name(category.column),
                level: levels.get(code as usize).cloned(),
            })));
        }
        terms
    }
}
