//! Where a run's time went.

use std::time::Instant;

use serde::{Deserialize, Serialize};

/// The wall seconds of each stage of a run, which add up to the whole: `timings.json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    /// Reading the table and any stored fits.
    pub load: f64,
    /// Splitting, fitting, predicting and scoring.
    pub evaluate: f64,
    /// The statistics.
    pub judge: f64,
    /// Fitting the winner on all rows.
    pub refit: f64,
    /// Writing the run folder.
    pub write: f64,
}

impl std::ops::AddAssign for Timings {
    fn add_assign(&mut self, more: Self) {
        self.load += more.load;
        self.evaluate += more.evaluate;
        self.judge += more.judge;
        self.refit += more.refit;
        self.write += more.write;
    }
}

/// A stopwatch whose laps leave no gap.
#[derive(Debug)]
pub struct Stopwatch(Instant);

impl Stopwatch {
    /// Starts the first lap.
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// The seconds since the last lap.
    pub fn lap(&mut self) -> f64 {
        let start = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - start).as_secs_f64()
    }
}
