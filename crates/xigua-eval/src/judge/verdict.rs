//! Intervals, the outcome of each pair, and what to expect of the winner.
//!
//! The winner's expected score is by bootstrap bias-corrected cross-validation (Tsamardinos,
//! Greasidou and Borboudakis). The scores follow from the clusters' influence within folds, scaled
//! up by √(1 + 1.5d) for their dependence. Each loss to a rival counts at twice the winner's share
//! of the noise in their gap. That share is a half between like learners, and near 0 against a
//! wild one or for a baseline. Rivals that are shown to be worse take no part, and Expect is never
//! under the chance level.

use rayon::prelude::*;
use xigua_core::Result;
use xigua_stats::{Interval, holm, selection_optimism, step_down};

use super::constants::ALPHA;
use super::inference::{Contrast, Estimate, MetricInference};
use crate::findings::method::Adjustment;
use crate::findings::notes::{Caveat, Untested};
use crate::findings::scores::Score;
use crate::findings::{Comparison, Lead, Outcome, Winner};
use crate::resampling::Resampling;
use crate::score::scoring::Scoring;

/// A learner that has a score on the ranking metric.
pub(super) struct Contender<'a> {
    pub(super) name: &'a str,
    pub(super) mean: f64,
}

impl Estimate {
    /// The interval, stretched to hold an estimate from other splits than its own, and its label.
    fn holding(self, estimate: f64) -> (Option<[f64; 2]>, Option<Caveat>) {
        let interval = self.interval.map(|interval| interval.including(estimate).into());
        (interval, interval.and(self.rough))
    }
}

impl MetricInference<'_> {
    /// Gives a score that has a mean its interval, or else a reason.
    pub(super) fn add_interval(&self, learner: &str, score: &mut Score) {
        let Some(mean) = score.mean else { return };
        match self.subject(learner) {
            Ok(subject) => {
                (score.interval, score.rough) = self.estimate(subject, 0.0).holding(mean);
                score.no_interval = score.interval.is_none().then_some(Untested::NoVariance);
            }
            Err(reason) => score.no_interval = Some(reason),
        }
    }

    /// Each pair of the `ranked` learners, with the leader's first.
    pub(super) fn compare(&self, ranked: &[Contender<'_>], scoring: &Scoring) -> Vec<Comparison> {
        let pairs: Vec<_> = (ranked.iter().enumerate())
            .flat_map(|(rank, a)| ranked[rank + 1..].iter().map(move |b| (a, b)))
            .collect();
        let contrast = |(a, b): &(&Contender<'_>, &Contender<'_>)| -> Result<Contrast, Untested> {
            Ok(self.contrast(self.subject(a.name)?, self.subject(b.name)?))
        };
        let contrasts: Vec<_> = pairs.par_iter().map(contrast).collect();
        // A pair without a test still counts as one of the family.
        let p = |contrast: &Result<Contrast, _>| contrast.as_ref().ok()?.p.clone().ok();
        let mut raw = contrasts.iter().map(|contrast| p(contrast).unwrap_or(1.0));
        let by_learner: Vec<Vec<f64>> =
            (1..ranked.len()).rev().map(|below| raw.by_ref().take(below).collect()).collect();
        let adjusted = match scoring.adjustment {
            Adjustment::StepDown => step_down(&by_learner, ALPHA).map(|rows| rows.concat()),
            Adjustment::Holm => holm(&by_learner.concat()),
        };
        let (adjusted, margin) =
            (adjusted.unwrap_or_else(|_| vec![1.0; pairs.len()]), scoring.margin);
        let compare =
            |((&(a, b), contrast), adjusted)| self.comparison([a, b], contrast, adjusted, margin);
        pairs.iter().zip(contrasts).zip(adjusted).map(compare).collect()
    }

    fn comparison(
        &self,
        [a, b]: [&Contender<'_>; 2],
        contrast: Result<Contrast, Untested>,
        p_adjusted: f64,
        margin: Option<f64>,
    ) -> Comparison {
        let untested = |reason| Comparison {
            a: a.name.to_owned(),
            b: b.name.to_owned(),
            difference: a.mean - b.mean,
            interval: None,
            rough: None,
            p: None,
            p_adjusted: None,
            outcome: Outcome::Undecided,
            reason,
        };
        match contrast {
            Err(reason) => untested(Some(reason)),
            Ok(contrast) => Comparison {
                outcome: self.outcome(&contrast, p_adjusted, margin),
                interval: contrast.estimate.interval.map(Into::into),
                rough: contrast.estimate.rough,
                p: contrast.p.clone().ok(),
                p_adjusted: contrast.p.is_ok().then_some(p_adjusted),
                ..untested(contrast.p.err())
            },
        }
    }

    fn outcome(&self, contrast: &Contrast, p_adjusted: f64, margin: Option<f64>) -> Outcome {
        let &Contrast { gap, ref estimate, .. } = contrast;
        let Interval { low, high } = estimate.interval.unwrap_or(Interval { low: gap, high: gap });
        match p_adjusted < ALPHA {
            _ if margin.is_some_and(|margin| -margin < low && high < margin) => Outcome::Equivalent,
            true if self.beats(gap, 0.0) => Outcome::Better,
            true => Outcome::Worse,
            false => Outcome::Undecided,
        }
    }

    /// The learner at this `rank`. Its expected score is `mean − optimism`, towards the worse end,
    /// where a leader's optimism is the [`selection_optimism`] against the rivals that it does not
    /// beat. It is never under the chance level, as no model would be on new data.
    pub(super) fn winner(
        &self,
        ranked: &[Contender<'_>],
        rank: usize,
        pairs: &[Comparison],
        resampling: &Resampling,
    ) -> Winner {
        let (best, sign) = (&ranked[rank], self.metric.direction().sign());
        let unbeaten =
            pairs.iter().filter(|pair| pair.a == best.name && pair.outcome != Outcome::Better);
        let subject = self.subject(best.name).ok();
        let lead = match unbeaten.clone().next() {
            _ if rank > 0 => Lead::Behind,
            _ if ranked.len() == 1 => Lead::Unopposed,
            _ if subject.is_none() => Lead::Untested,
            None => Lead::Real,
            _ if unbeaten.clone().all(|pair| pair.outcome == Outcome::Equivalent) => {
                Lead::Equivalent
            }
            _ => Lead::NotShown,
        };
        let mean = |contender: &Contender<'_>| match self.subject(contender.name) {
            Ok(on_companion) if resampling.understates_classifiers() => on_companion.mean(),
            _ => contender.mean,
        };
        let rival = |other: &Contender<'_>| {
            let gap = sign * (mean(best) - mean(other));
            Some(self.rival(subject?, self.subject(other.name).ok()?, gap))
        };
        let could_win =
            |other: &&Contender<'_>| rank == 0 && unbeaten.clone().any(|pair| pair.b == other.name);
        let rivals: Vec<_> = ranked[1..].par_iter().filter(could_win).filter_map(rival).collect();
        let luck = selection_optimism(&rivals, resampling.seed().named("optimism")).unwrap_or(0.0);
        let corrected = (mean(best) - sign * luck).clamp(self.range.0, self.range.1);
        let expected = corrected + subject.map_or(0.0, |subject| self.dip(subject, corrected));
        let optimism = (sign * (mean(best) - expected)).clamp(0.0, luck);
        let estimate = subject.map(|subject| self.estimate(subject, -sign * luck));
        let (interval, rough) =
            estimate.map(|estimate| estimate.holding(expected)).unwrap_or_default();
        let ahead = ranked[..rank].iter().map(|other| other.name.to_owned());
        let unbeaten = ahead.chain(unbeaten.map(|pair| pair.b.clone())).collect();
        let (name, scenarios, recall) = (best.name.to_owned(), Vec::new(), Vec::new());
        Winner {
            name,
            expected,
            optimism,
            interval,
            rough,
            scenarios,
            recall,
            lead,
            unbeaten,
            best_single: None,
        }
    }
}
