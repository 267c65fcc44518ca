//! Errors that are not equally bad.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xigua_core::{Classes, Error};

use crate::Score;
use crate::weights::{Weights, check_labels};

/// What it costs to give a row of each true class (down) each predicted class (across).
///
/// It is written as a list of rows in the order of the classes, or by their names. Costs by name
/// take effect once they are [put in order](Self::for_classes).
///
/// ```
/// let classes = xigua_core::Classes::sorted(["good", "bad"])?;
/// let costs: xigua_metrics::Costs = "bad=10".parse()?;
/// assert_eq!(costs.for_classes(&classes)?.rows(), [[0.0, 10.0], [1.0, 0.0]]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Costs {
    rows: Vec<Vec<f64>>,
    by_name: BTreeMap<String, OfClass>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "costs by class, such as { bad = 10, good = 1 }, or a list of rows")]
enum Written {
    Rows(Vec<Vec<f64>>),
    ByName(BTreeMap<String, OfClass>),
}

/// The costs of the rows of one true class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum OfClass {
    AnyError(f64),
    ByPrediction(BTreeMap<String, f64>),
}

impl Costs {
    /// The costs `rows[truth][predicted]`, in the order of the class list. A gain is negative.
    ///
    /// # Errors
    /// Unless the rows form a square of finite numbers.
    pub fn new(rows: Vec<Vec<f64>>) -> Result<Self, Error> {
        let fits = |row: &Vec<f64>| row.len() == rows.len() && row.iter().all(|c| c.is_finite());
        if rows.is_empty() || !rows.iter().all(fits) {
            let problem =
                "needs a row for each true class, with a finite number for each predicted class";
            return Err(Error::setting("costs", problem));
        }
        Ok(Self { rows, by_name: BTreeMap::new() })
    }

    /// The same costs, with their [`rows`](Self::rows) in the order of `classes`, and written by
    /// name. An error that no name covers costs 1, and a right answer 0.
    ///
    /// # Errors
    /// If they name something that is no class, or have rows for another number of classes.
    pub fn for_classes(&self, classes: &Classes) -> Result<Self, Error> {
        let names = classes.names();
        let rows = if self.is_by_name() { self.in_order(classes)? } else { self.rows.clone() };
        if rows.len() != names.len() {
            return Err(Error::setting(
                "costs",
                format!("needs a row and a column for each of {names:?}"),
            ));
        }
        let of_class = |row: &Vec<f64>| {
            OfClass::ByPrediction(names.iter().cloned().zip(row.clone()).collect())
        };
        let by_name = names.iter().cloned().zip(rows.iter().map(of_class)).collect();
        Ok(Self { by_name, ..Self::new(rows)? })
    }

    fn in_order(&self, classes: &Classes) -> Result<Vec<Vec<f64>>, Error> {
        let (names, all) = (classes.names(), 0..classes.count());
        let position = |name: &String| {
            let problem = || format!("names {name:?}, which is not one of the classes {names:?}");
            classes.position(name).ok_or_else(|| Error::setting("costs", problem()))
        };
        let errors =
            |truth, cost| all.clone().map(|at| if at == truth { 0.0 } else { cost }).collect();
        let mut rows: Vec<Vec<f64>> = all.clone().map(|truth| errors(truth, 1.0)).collect();
        for (truth, costs) in &self.by_name {
            let truth = position(truth)?;
            match costs {
                &OfClass::AnyError(cost) => rows[truth] = errors(truth, cost),
                OfClass::ByPrediction(costs) => {
                    for (predicted, &cost) in costs {
                        rows[truth][position(predicted)?] = cost;
                    }
                }
            }
        }
        Ok(rows)
    }

    /// Whether it names its classes.
    pub fn is_by_name(&self) -> bool {
        !self.by_name.is_empty()
    }

    /// The number of its [`rows`](Self::rows).
    pub fn classes(&self) -> usize {
        self.rows.len()
    }

    /// The costs as `rows[truth][predicted]`; none for costs by name that are not in order yet.
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.rows
    }
}

impl TryFrom<Written> for Costs {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self, Error> {
        match written {
            Written::ByName(by_name) if by_name.is_empty() => Self::new(Vec::new()),
            Written::ByName(by_name) => Ok(Self { rows: Vec::new(), by_name }),
            Written::Rows(rows) => Self::new(rows),
        }
    }
}

impl From<Costs> for Written {
    fn from(costs: Costs) -> Self {
        if costs.is_by_name() { Self::ByName(costs.by_name) } else { Self::Rows(costs.rows) }
    }
}

/// Reads a list such as `bad=10,good=1`, of what any error on a row of each class costs, or such as
/// `low:high=5,low:medium=2`, of each true and predicted class.
impl FromStr for Costs {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut by_name = BTreeMap::new();
        for item in list.split(',') {
            let refusal = || {
                let problem = format!(
                    "has {item:?}: give each class once, as CLASS=COST or as TRUE:PREDICTED=COST"
                );
                Error::setting("costs", problem)
            };
            let (names, cost) = item.rsplit_once('=').ok_or_else(refusal)?;
            let cost: f64 = cost.trim().parse().map_err(|_| refusal())?;
            let is_new = match names.split_once(':') {
                None => by_name.insert(names.trim().to_owned(), OfClass::AnyError(cost)).is_none(),
                Some((truth, predicted)) => {
                    let none = OfClass::ByPrediction(BTreeMap::new());
                    match by_name.entry(truth.trim().to_owned()).or_insert(none) {
                        OfClass::ByPrediction(costs) => {
                            costs.insert(predicted.trim().to_owned(), cost).is_none()
                        }
                        OfClass::AnyError(_) => false,
                    }
                }
            };
            if !is_new {
                return Err(refusal());
            }
        }
        Written::ByName(by_name).try_into()
    }
}

/// The cost-sensitive error: the mean cost of a row's prediction.
///
/// ```
/// use xigua_metrics::{Costs, cost};
///
/// let a_miss_costs_five = Costs::new(vec![vec![0.0, 1.0], vec![5.0, 0.0]])?;
/// assert_eq!(cost(&[0, 1], &[0, 0], &a_miss_costs_five, None), Ok(2.5));
/// # Ok::<(), xigua_core::Error>(())
/// ```
pub fn cost(truth: &[u32], predicted: &[u32], costs: &Costs, weights: Option<&[f64]>) -> Score {
    let weights = Weights::new(weights, truth.len(), predicted.len())?;
    check_labels(truth, costs.classes()).and(check_labels(predicted, costs.classes()))?;
    weights.mean(|row| costs.rows[truth[row] as usize][predicted[row] as usize])
}
