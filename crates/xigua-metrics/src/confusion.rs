//! The table of true against predicted classes.

use serde::{Deserialize, Serialize};

use crate::Undefined;
use crate::undefined::require;
use crate::weights::{Weights, check_labels};

/// Above this, the table would take more than 128 MB.
const MAX_CLASSES: usize = 4096;

/// The weight of the rows of each true class (down) that got each predicted class (across).
///
/// ```
/// let confusion = xigua_metrics::Confusion::new(&[0, 0, 1], &[0, 1, 1], 2, None)?;
/// assert_eq!(confusion.rows, [[1.0, 1.0], [0.0, 1.0]]);
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(alias = "confusion_matrix")]
pub struct Confusion {
    /// `rows[truth][predicted]`, in the order of the class list.
    pub rows: Vec<Vec<f64>>,
}

impl Confusion {
    /// Tabulates labels that are below `classes`, of which there may be up to 4,096.
    pub fn new(
        truth: &[u32],
        predicted: &[u32],
        classes: usize,
        weights: Option<&[f64]>,
    ) -> Result<Self, Undefined> {
        Weights::new(weights, truth.len(), predicted.len())?;
        check_labels(truth, classes).and(check_labels(predicted, classes))?;
        require(classes <= MAX_CLASSES, Undefined::TooManyClasses)?;
        let mut rows = vec![vec![0.0; classes]; classes];
        for (row, (&actual, &guess)) in truth.iter().zip(predicted).enumerate() {
            rows[actual as usize][guess as usize] += weights.map_or(1.0, |all| all[row]);
        }
        require(rows.iter().flatten().all(|cell: &f64| cell.is_finite()), Undefined::NotFinite)?;
        Ok(Self { rows })
    }
}
