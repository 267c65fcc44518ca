//! A rival that is as good as any, but for rare and huge errors.

use xigua_core::{Learner, Model, Predictions, Result, Rows, Seed, View};

/// About one row in 45 has a first feature over this.
const EXTREME: f64 = 2.0;

/// A learner of numbers, or its model, whose prediction is far off where the first feature is extreme.
pub(super) struct Wild<T>(pub(super) T);

impl<L: Learner> Learner for Wild<L> {
    type Model = Wild<L::Model>;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        self.0.fit(train, seed).map(Wild)
    }
}

impl<M: Model> Model for Wild<M> {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        let (usual, first) = (self.0.predict(rows)?, rows.numbers(0)?);
        let spoil =
            |(y, x): (&f64, &f64)| if *x > EXTREME { y + (6.0 * (x - EXTREME)).exp() } else { *y };
        Ok(Predictions::numbers(usual.values().iter().zip(first.iter()).map(spoil).collect()))
    }
}
