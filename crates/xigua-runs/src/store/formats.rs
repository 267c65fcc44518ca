//! The versions of what a run folder stores, and how earlier ones are read.
//!
//! Models and results have versions of their own, so no change here can refuse either.

use xigua_core::{FitNote, Member};
use xigua_eval::{Findings, TestKind};
use xigua_split::Protocol;

/// Of a finished run: its index, rows, splits and predictions. Every earlier version is read.
/// Format 1 has notes as sentences.
pub(crate) const STORE_FORMAT: u32 = 2;
/// Of what can be made again: journals, kept diagnoses and the record of shards. Any other version
/// counts as absent.
pub(crate) const CACHE_FORMAT: u32 = 2;

/// A note of format 1. Only a choice of tuning needs its type back, as it is counted apart.
pub(super) fn fit_note(sentence: &str) -> FitNote {
    let choice = || {
        let Some((member, rest)) =
            sentence.strip_prefix("In ").and_then(|rest| rest.split_once(": "))
        else {
            let label = sentence.strip_circumfix("Tuning chose ", '.')?.to_owned();
            return Some(FitNote::Tuned { label });
        };
        let member = match member.strip_prefix("member ") {
            Some(number) => Member::Number(number.parse().ok()?),
            None => (member == "the second level").then_some(Member::Combiner)?,
        };
        Some(fit_note(rest).in_member(member))
    };
    choice().unwrap_or_else(|| sentence.to_owned().into())
}

/// The first release named a result's test only in words, and a report cites it by its kind.
/// It left to the report to find the learners whose training score is behind the winner's interval.
pub(crate) fn upgrade(findings: &mut Findings) {
    let TestKind::Other { text } = &findings.method.test else { return };
    findings.method.test = match &**text {
        "McNemar's exact test" => TestKind::McNemar,
        "DeLong's test" => TestKind::DeLong,
        "a paired t test over the test rows" => TestKind::PairedT,
        _ => TestKind::CorrectedResampledT,
    };
    findings.splits.is_ordered =
        matches!(findings.protocol, Protocol::Forward { .. } | Protocol::OrderedHoldOut { .. });
    let Some(metric) = findings.metrics.first() else { return };
    let interval =
        findings.learner(&findings.winner.name).and_then(|winner| winner.score(metric)?.interval);
    for learner in &mut findings.learners {
        let training = learner.score(metric).and_then(|score| score.training);
        learner.underfits = training.zip(interval).is_some_and(|(training, ends)| {
            ends.iter().all(|end| (training - end) * metric.direction().sign() < 0.0)
        });
    }
}
