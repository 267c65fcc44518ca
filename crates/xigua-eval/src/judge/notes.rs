//! Finding what a reader could miss in the numbers.

use xigua_core::Truth;

use crate::findings::notes::RunNote;
use crate::findings::{Comparison, Findings, Outcome};
use crate::predictions::Run;
use crate::resampling::Resampling;

pub(super) fn of(run: &Run, findings: &Findings) -> Vec<RunNote> {
    let (resampling, rows) = (&run.resampling, findings.data.rows);
    let gives_expected = resampling.understates_classifiers() && findings.winner.interval.is_some();
    let untested = findings.splits.untested_rows;
    let few_rows = resampling.last_training_rows().filter(|(rows, possible)| 2 * rows < *possible);
    let notes = [
        baseline(run, findings),
        findings
            .method
            .companion
            .clone()
            .map(|splits| RunNote::Companion { splits, gives_expected }),
        rough(findings),
        (untested > 0).then_some(RunNote::UntestedRows { untested, rows }),
        few_rows.map(|(training, _)| RunNote::FewTrainingRows { training, rows }),
        untrained_class(resampling),
    ];
    let unscorable = findings.metrics.iter().filter_map(|metric| {
        let learner = findings.learners.iter().find(|learner| learner.failure.is_none())?;
        let score = learner.score(metric)?;
        let (missing, metric) = (score.unscorable.clone()?, metric.to_string());
        let (left_out, splits, reason) = (missing.splits, score.per_split.len(), missing.reason);
        Some(match left_out == splits {
            true => RunNote::Unscorable { metric, reason },
            false => RunNote::UnscorableSplits { metric, left_out, splits, reason },
        })
    });
    notes.into_iter().flatten().chain(unscorable).collect()
}

/// Why intervals on the ranking metric are rough: for all learners, or else for some.
fn rough(findings: &Findings) -> Option<RunNote> {
    let of_pairs = findings.comparisons.iter().find_map(|pair| pair.rough.clone());
    of_pairs.map(|caveat| RunNote::AllRough { caveat }).or_else(|| {
        let mut scores =
            findings.learners.iter().filter_map(|learner| learner.score(&findings.metrics[0]));
        Some(RunNote::SomeRough { caveat: scores.find_map(|score| score.rough.clone())? })
    })
}

fn untrained_class(resampling: &Resampling) -> Option<RunNote> {
    let (Truth::Labels(labels), classes) = (resampling.truth(), resampling.task().classes()?)
    else {
        return None;
    };
    let mut shortfalls = resampling.splits().shortfalls(labels);
    shortfalls.retain(|shortfall| shortfall.untrained > 0);
    let worst = shortfalls.iter().max_by_key(|shortfall| shortfall.untrained)?;
    Some(RunNote::UntrainedClass {
        class: classes.names()[worst.stratum as usize].clone(),
        lacking: worst.untrained,
        splits: resampling.splits().len(),
        others: shortfalls.len() - 1,
    })
}

fn baseline(run: &Run, findings: &Findings) -> Option<RunNote> {
    let is_baseline =
        |name: &&String| run.learner(name).is_some_and(|learner| learner.info.is_baseline);
    let (baselines, others): (Vec<_>, Vec<_>) = findings.ranking.iter().partition(is_baseline);
    let (baseline, _) = baselines.first().zip(others.first())?;
    let above: Vec<_> = others.iter().filter_map(|a| findings.comparison(a, baseline)).collect();
    if above.iter().all(|pair| pair.difference == 0.0) {
        return Some(RunNote::BaselineLeads);
    }
    let is_tested = |pair: &Comparison| pair.p.is_some() || pair.difference == 0.0;
    let is_unbeaten = above.iter().all(|pair| is_tested(pair) && pair.outcome != Outcome::Better);
    is_unbeaten.then_some(RunNote::BaselineUnbeaten { has_margin: findings.margin.is_some() })
}
