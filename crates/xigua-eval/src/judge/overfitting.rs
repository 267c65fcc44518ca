//! What a learner's score on its training rows says of its fit.

use super::constants::OVERFIT_FRACTION;
use crate::findings::{Findings, LearnerFindings, Outcome};
use crate::predictions::Run;
use crate::resampling::Resampling;
use crate::score::scorer::Scorer;
use crate::score::scoring::Scoring;

/// Marks the learners that overfit, once the rest of the `findings` is known.
pub(super) fn mark(run: &Run, scoring: &Scoring, findings: &mut Findings) {
    let Some(yardstick) = Yardstick::of(&run.resampling, scoring) else { return };
    for (at, fits) in run.learners.iter().enumerate() {
        let overfits = yardstick.overfits(findings, &findings.learners[at]);
        findings.learners[at].overfits = overfits == Some(true) && !fits.info.is_baseline;
    }
}

/// What overfitting is measured by, on the ranking metric.
struct Yardstick {
    /// The score of a constant guess.
    blind: f64,
    gap: f64,
}

impl Yardstick {
    fn of(resampling: &Resampling, scoring: &Scoring) -> Option<Self> {
        if !scoring.training_scores {
            return None;
        }
        let scorer = Scorer::of_view(&resampling.rows().view(), scoring.costs.as_ref());
        let metric = scoring.metrics[0];
        let perfect = scorer.score(metric, &scorer.perfect()).ok()?;
        // Precision and MCC have no value for a constant guess, and are 0 for a useless one.
        let blind = scorer.score(metric, &scorer.blind()).unwrap_or(0.0);
        Some(Self { blind, gap: OVERFIT_FRACTION * (perfect - blind).abs() })
    }

    /// Whether a learner that seems to have learned something loses more of it on new rows than
    /// chance explains, and enough to matter: over the gap, or its lead over the winner.
    fn overfits(&self, findings: &Findings, learner: &LearnerFindings) -> Option<bool> {
        let metric = findings.metrics[0];
        let score = learner.score(&metric)?;
        let (training, test) = (score.training?, score.mean?);
        let leads = |other: f64| (training - other) * metric.direction().sign() > self.gap;
        let within_chance =
            score.interval.is_some_and(|[low, high]| (low..=high).contains(&training));
        let pair = findings.comparison(&findings.winner.name, &learner.name);
        let loses_lead = pair.is_some_and(|pair| pair.outcome == Outcome::Better)
            && findings
                .training_leads(learner)
                .is_some_and(|leads| leads.iter().all(|&lead| lead > 0.0));
        Some(leads(self.blind) && !within_chance && (leads(test) || loses_lead))
    }
}
