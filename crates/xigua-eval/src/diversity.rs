//! How an experiment's learners differ, from their stored predictions.

use serde::Serialize;
use xigua_metrics::Diversity;

use crate::predictions::{OutOfFoldPredictions, Run};
use crate::score::scorer::Scorer;

/// Whether an experiment's learners make different errors, and so might gain from a vote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LearnerDiversity {
    /// The name of each member that the measures count.
    pub learners: Vec<String>,
    /// The measures, over the test rows of all splits.
    pub diversity: Diversity,
}

impl Run {
    /// The diversity of the learners that predicted every split, the baseline excepted.
    ///
    /// `None` if there are fewer than two, or the measures are undefined.
    pub fn diversity(&self) -> Option<LearnerDiversity> {
        let counts = |fits: &&OutOfFoldPredictions| {
            !fits.info.is_baseline && fits.lacking(&self.resampling) == 0
        };
        let pooled = self
            .learners
            .iter()
            .filter(counts)
            .filter_map(|fits| Some((fits.info.name.clone(), fits.pooled().ok()?)));
        let (learners, pooled): (Vec<_>, Vec<_>) = pooled.unzip();
        if learners.len() < 2 {
            return None;
        }
        let scorer = Scorer::new(
            &self.resampling,
            &self.resampling.test_rows(0..self.resampling.splits().len()),
            None,
        );
        let members: Vec<_> = pooled.iter().map(AsRef::as_ref).collect();
        let diversity =
            Diversity::new(&scorer.truth, &members, None, scorer.weights.as_deref()).ok()?;
        Some(LearnerDiversity { learners, diversity })
    }
}
