//! The lines of a leaderboard.

use xigua_eval::{Comparison, Findings, LearnerFindings};

use crate::wording;

/// One learner's place in the leaderboard.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    /// Its scores.
    pub learner: &'a LearnerFindings,
    /// The leader's lead over it.
    pub comparison: Option<&'a Comparison>,
    /// That in a word, such as `leader`, `undecided` or `worse`.
    pub verdict: &'static str,
}

/// Every learner's standing, best first.
///
/// ```
/// let answer = xigua_experiment::Experiment::new(&xigua_io::bundled::watermelons()).run()?;
/// let first = xigua_report::standings(&answer.findings).next().unwrap();
/// assert_eq!((&first.learner.name, first.verdict), (&answer.learner, "leader"));
/// # Ok::<(), xigua_core::Error>(())
/// ```
pub fn standings(findings: &Findings) -> impl Iterator<Item = Standing<'_>> {
    in_order(findings).map(|learner| {
        let comparison = findings.comparison(findings.leader(), &learner.name);
        let verdict = match comparison {
            Some(comparison) => wording::verdict(comparison.outcome),
            None if learner.name == findings.leader() => "leader",
            None if learner.failure.is_some() => "failed",
            None => "no score",
        };
        Standing { learner, comparison, verdict }
    })
}

/// The learners, best first, and then those without a rank.
pub(crate) fn in_order(findings: &Findings) -> impl Iterator<Item = &LearnerFindings> {
    let unranked =
        findings.learners.iter().filter(|learner| !findings.ranking.contains(&learner.name));
    findings.ranking.iter().filter_map(|name| findings.learner(name)).chain(unranked)
}
