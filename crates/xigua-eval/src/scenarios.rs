//! What the winner would score if new rows came later, or from other groups.
//!
//! A cheap learner first tries each column that the audit suspects, beside a shuffled copy of it.
//! That control has splits of the same sizes, so only the column's meaning can tell the two apart.
//! Only a column that it flags costs any fits of the winner.
//!
//! A forest of 16 trees tries each on up to 3,000 rows, by four forward or grouped splits, and
//! again with the column shuffled. If the real column raises its squared error by over a tenth,
//! the winner is fitted on ten such splits of all rows, with the features that it ships with. The
//! headline gives that score if it is outside the usual interval and worse by more than the
//! margin. Without a margin, it must be a fifth further from perfect, and lose 2% of the way from
//! guessing to perfect. Unless it is twice as far from perfect, its own interval must also leave
//! out the usual score.

use xigua_audit::Dependence;
use xigua_core::{Dataset, Result};
use xigua_metrics::Metric;
use xigua_split::Protocol;

use crate::findings::{Scenario, Winner};
use crate::learner::NamedLearner;
use crate::predictions::Run;
use crate::score::scorer::Scorer;
use crate::score::scoring::Scoring;
use crate::side_run::SideRuns;

/// The most rows that the cheap learner is tried on, the fewest groups among them, and its folds.
const SCREENED_ROWS: usize = 3000;
const SCREENED_GROUPS: usize = 40;
const SCREENING_FOLDS: usize = 4;
/// How much a column must raise the cheap learner's squared error.
const SUSPICIOUS_RISE: f64 = 0.1;
/// A score matters if it is this much further from perfect, and loses this much of the way from
/// guessing to perfection.
const LEAST_RISE: f64 = 0.2;
const LEAST_LOSS: f64 = 0.02;
/// Smaller training sets do not multiply that distance by this much, however unsure the score.
const CLEAR_RISE: f64 = 2.0;

/// A score and its interval.
type Estimate = (f64, Option<[f64; 2]>);

/// One dataset, and how to measure it under other splits.
pub(crate) struct Scenarios<'a> {
    pub(crate) data: &'a Dataset,
    /// Whether the winner can afford only one fit for each scenario.
    pub(crate) is_large: bool,
    pub(crate) screen: &'a NamedLearner,
    pub(crate) runs: SideRuns<'a>,
}

impl Scenarios<'_> {
    /// What `learner` scores under `dependence`, if that is much worse than the `usual` score, and
    /// not by chance. A column that gives no splits, or no score, gives no scenario.
    pub(crate) fn measure(
        &self,
        dependence: &Dependence,
        learner: &NamedLearner,
        usual: Estimate,
    ) -> Option<Scenario> {
        let data = dependence.declared_in(self.data).ok()?;
        if !self.is_suspicious(&data).ok()? {
            return None;
        }
        let run = match self.is_large {
            true => self.runs.fit(&data, &hold_out(&data).into(), learner),
            false => self.run(&data, learner, None),
        };
        let Winner { expected, interval, rough, .. } = self.runs.judge(&run.ok()?).ok()?.winner;
        let (kind, column, learner) =
            (dependence.kind, dependence.column.name().into(), learner.info.name.clone());
        self.matters((expected, interval), usual)?.then_some(Scenario {
            kind,
            column,
            learner,
            expected,
            interval,
            rough,
        })
    }

    fn matters(
        &self,
        (score, its_interval): Estimate,
        (usual, interval): Estimate,
    ) -> Option<bool> {
        let metric = self.runs.scoring.metrics[0];
        let [blind, perfect] = Scorer::of_view(&self.data.view(), self.runs.scoring.costs.as_ref())
            .extremes(metric)?;
        let least =
            f64::max(LEAST_RISE * (perfect - usual).abs(), LEAST_LOSS * (perfect - blind).abs());
        let holds = |ends: Option<[f64; 2]>, score| {
            ends.is_some_and(|[low, high]| (low..=high).contains(&score))
        };
        let is_slight = (perfect - score).abs() < CLEAR_RISE * (perfect - usual).abs();
        let is_inside = holds(interval, score) || (is_slight && holds(its_interval, usual));
        Some(
            !is_inside
                && (usual - score) * metric.direction().sign()
                    > self.runs.scoring.margin.unwrap_or(least),
        )
    }

    /// Whether the cheap learner does worse under the times or groups of `data` than under shuffled ones.
    fn is_suspicious(&self, data: &Dataset) -> Result<bool> {
        let sample = data.take(&self.sample(data))?;
        let mut order: Vec<u32> = (0..sample.len() as u32).collect();
        self.runs.seed.named("control").rng().shuffle(&mut order);
        let (shuffled, mut control) = (sample.take(&order)?, sample.clone());
        match (shuffled.times(), shuffled.groups()) {
            (Some(times), _) => control = control.with_times(times.into())?,
            (_, Some(groups)) => control = control.with_groups(groups.into())?,
            _ => {}
        }
        let metric = if data.task().classes().is_some() { Metric::Brier } else { Metric::Mse };
        let scoring =
            Scoring { metrics: vec![metric], training_scores: false, ..Scoring::default() };
        let error = |data| -> Result<_> {
            Ok(self.run(&data, self.screen, Some(SCREENING_FOLDS))?.score(&scoring)?.of(0)[0].mean)
        };
        Ok(error(sample)?
            .zip(error(control)?)
            .is_some_and(|(real, control)| real > (1.0 + SUSPICIOUS_RISE) * control))
    }

    /// Some of the rows, in whole groups where those are small: a group of one would hide a leak.
    fn sample(&self, data: &Dataset) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..data.len() as u32).collect();
        self.runs.seed.named("sample").rng().shuffle(&mut rows);
        if let (None, Some(groups)) = (data.times(), data.groups()) {
            let mut sizes = vec![0; data.len()];
            groups.iter().for_each(|&group| sizes[group as usize] += 1);
            let (mut is_taken, mut taken, mut count) = (vec![false; data.len()], 0, 0);
            for group in rows.iter().map(|&group| group as usize).filter(|&group| sizes[group] > 0)
            {
                is_taken[group] = taken < SCREENED_ROWS || count < SCREENED_GROUPS;
                (taken, count) = (taken + sizes[group], count + 1);
            }
            rows.retain(|&row| is_taken[groups[row as usize] as usize]);
        }
        rows.truncate(SCREENED_ROWS);
        rows.sort_unstable();
        rows
    }

    /// `learner`'s predictions on one round of the splits that suit `data`: up to `most` of them.
    fn run(&self, data: &Dataset, learner: &NamedLearner, most: Option<usize>) -> Result<Run> {
        let fit = |folds| {
            let protocol = match data.times() {
                Some(_) => Protocol::Forward { folds, gap: 0.0 },
                None => Protocol::KFold { folds, repeats: 1, shuffle: true },
            };
            self.runs.fit(data, &protocol.into(), learner)
        };
        fit(most).or_else(|error| if most.is_some() { fit(None) } else { Err(error) })
    }
}

/// The one split that suits a large table.
pub(crate) fn hold_out(data: &Dataset) -> Protocol {
    let test_fraction = 0.2;
    match data.times() {
        Some(_) => Protocol::OrderedHoldOut { test_fraction, gap: 0.0 },
        None => Protocol::HoldOut { test_fraction, repeats: 1 },
    }
}
