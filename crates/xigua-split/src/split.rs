//! One division of the rows.

use serde::{Deserialize, Serialize};
use xigua_core::{Result, View};

use crate::buckets::positions_where;

/// The rows to train on and the rows to test on, as ascending positions.
///
/// ```
/// use xigua_core::{Dataset, Table, Target};
/// use xigua_split::Split;
///
/// let features = Table::from_rows(&[[1.0], [2.0], [3.0]])?;
/// let data = Dataset::new(features, Target::numbers("y", vec![10.0, 20.0, 30.0])?)?;
/// let split = Split { train: vec![0, 2], counts: Some(vec![2, 1]), test: vec![1] };
/// let (train, test) = split.views(&data.view())?;
/// assert_eq!(train.weights(), Some(&[2.0, 1.0][..]));
/// assert_eq!(test.target_numbers()?, [20.0]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// The training rows, each listed once.
    pub train: Vec<u32>,
    /// How often a bootstrap drew each row of `train`; `None` if it is not a bootstrap.
    pub counts: Option<Vec<u32>>,
    /// The test rows.
    pub test: Vec<u32>,
}

impl Split {
    /// The training set and the test set, in that order. Counts multiply the training weights.
    ///
    /// # Errors
    /// If the split does not fit this view.
    pub fn views<'a>(&self, view: &View<'a>) -> Result<(View<'a>, View<'a>)> {
        let mut train = view.select(&self.train)?;
        if let Some(counts) = &self.counts {
            train = train.repeated(counts)?;
        }
        Ok((train, view.select(&self.test)?))
    }

    /// Tests on the rows whose mark is `tested`, and trains on the rest.
    pub(crate) fn by<T: Copy>(marks: &[T], tested: impl Fn(T) -> bool) -> Self {
        let train = positions_where(marks, |mark| !tested(mark));
        Self { train, counts: None, test: positions_where(marks, tested) }
    }
}
