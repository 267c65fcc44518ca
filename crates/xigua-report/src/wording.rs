//! The sentences that every form of report shares. They are not yet escaped for any.

use xigua_core::text::{count, grouped, listed, significant, with_flags};
use xigua_core::{Note, Seed};
use xigua_eval::{DataSummary, Findings, Lead, LearnerFindings, Outcome, Winner};
use xigua_metrics::Metric;
use xigua_stats::Ranking;

use crate::text::p_value;

/// How many of one learner's notes are shown.
const NOTES_SHOWN: usize = 4;

/// The sentence of a note.
pub(crate) fn note(note: &impl Note) -> String {
    with_flags(&note.to_string())
}

/// A score, or a difference of scores.
pub(crate) fn score(metric: Metric, value: f64) -> String {
    match value.abs() {
        size if metric.definition().has_units || size >= 100.0 => significant(value, 4),
        ..0.0005 => "0.000".to_owned(),
        _ => format!("{value:.3}"),
    }
}

pub(crate) fn interval(metric: Metric, [low, high]: [f64; 2]) -> String {
    // More digits where the ends would look the same.
    let finer = (5..=9).map(|digits| [low, high].map(|end| significant(end, digits)));
    let usual = [low, high].map(|end| score(metric, end));
    let apart = [usual.clone()].into_iter().chain(finer).find(|[low, high]| low != high);
    apart.unwrap_or(usual).join(" to ")
}

/// The table and how it was divided.
pub(crate) fn summary(data: &DataSummary, protocol: &str, seed: Seed) -> String {
    let positive = || {
        let (positive, classes) = (data.positive.as_ref()?, data.classes.as_ref()?);
        let rows =
            data.class_rows.as_ref()?.get(classes.iter().position(|class| class == positive)?)?;
        let percent = 100.0 * *rows as f64 / data.rows as f64;
        Some(format!("Positive class \"{positive}\" ({percent:.1}%)"))
    };
    let target = positive().unwrap_or_else(|| match &data.classes {
        Some(classes) => format!("{} classes of \"{}\"", grouped(classes.len()), data.target),
        None => format!("Regression of \"{}\"", data.target),
    });
    let (rows, features) = (count(data.rows, "row"), count(data.features.len(), "feature"));
    format!("{rows}, {features}. {target}. {}, seed {}.", capitalised(protocol), seed.value())
}

pub(crate) fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at_checked(1).unwrap_or(("", words));
    first.to_uppercase() + rest
}

/// How good the winner will be.
pub(crate) fn expectation(findings: &Findings, metric: Metric) -> String {
    let winner = &findings.winner;
    let level = if winner.rough.is_some() { "roughly" } else { "95%:" };
    let range = winner.interval.map(|ends| format!(" ({level} {})", interval(metric, ends)));
    let (name, expected) = (metric.label(), score(metric, winner.expected));
    let allowance = with_luck(winner, metric).map_or("", |_| ", allowing for the luck of the pick");
    format!("{name} {expected} on new data{}{allowance}", range.unwrap_or_default())
}

/// The winner's score before the luck of the pick is taken off, if that shows in its digits.
pub(crate) fn with_luck(winner: &Winner, metric: Metric) -> Option<String> {
    let lucky = score(metric, winner.expected + metric.direction().sign() * winner.optimism);
    (lucky != score(metric, winner.expected)).then_some(lucky)
}

/// Whether the winner's lead is real: in a word or two, and then why. `list` names its rivals.
pub(crate) fn lead(findings: &Findings, list: fn(&[String]) -> String) -> (&'static str, String) {
    let (pairs, rivals) = (&findings.comparisons, list(&findings.winner.unbeaten));
    match findings.winner.lead {
        Lead::Real if pairs.iter().any(|pair| pair.rough.is_some()) => {
            ("Likely", "it beats every other learner, by a rough test.".to_owned())
        }
        Lead::Real => ("Yes", "it beats every other learner.".to_owned()),
        Lead::Equivalent => ("No", format!("it is within the margin of {rivals}.")),
        Lead::NotShown => ("Not shown", format!("{rivals} could be as good.")),
        Lead::Unopposed => ("No rival", "there is no other learner to compare it with.".to_owned()),
        Lead::Untested => {
            let reason = pairs.iter().find_map(|pair| pair.reason.as_ref());
            (
                "Not tested",
                reason.map_or("no test fits these splits.".to_owned(), |why| format!("{why}.")),
            )
        }
    }
}

/// The verdict on a learner, given the `outcome` of the winner against it.
pub(crate) fn verdict(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Better => "worse",
        Outcome::Worse => "better",
        Outcome::Equivalent => "equivalent",
        Outcome::Undecided => "undecided",
    }
}

/// What tuning chose and on how many splits, the commonest first. Those after the `most` that are
/// named count as one.
pub(crate) fn tallied_choices(learner: &LearnerFindings, most: usize) -> Vec<(String, usize)> {
    let mut chosen: Vec<&str> = learner.chosen.iter().flatten().map(String::as_str).collect();
    chosen.sort_unstable();
    let mut alike: Vec<&[&str]> = chosen.chunk_by(|a, b| a == b).collect();
    alike.sort_by_key(|same| std::cmp::Reverse(same.len()));
    let (shown, others) = alike.split_at(alike.len().min(most));
    let rest = others.iter().map(|same| same.len()).sum();
    let rest = (rest > 0).then(|| (count(others.len(), "other"), rest));
    shown.iter().map(|same| (same[0].to_owned(), same.len())).chain(rest).collect()
}

/// The same in a sentence.
pub(crate) fn choices(learner: &LearnerFindings) -> Option<String> {
    let part = |(what, splits)| format!("{what} on {}", count(splits, "split"));
    let parts: Vec<String> = tallied_choices(learner, NOTES_SHOWN).into_iter().map(part).collect();
    (!parts.is_empty()).then(|| format!("{} chose {}.", learner.name, parts.join("; ")))
}

/// How the saved model did on a separate test file, if there is one.
pub(crate) fn test_scores(findings: &Findings) -> Option<String> {
    let test = findings.test.as_ref()?;
    let shown = |&metric: &Metric| {
        let (key, name) = (metric.to_string(), metric.label());
        match test.values.undefined.get(&key) {
            Some(reason) => Some(format!("no {name} ({reason})")),
            None => Some(format!("{name} {}", score(metric, (*test.values.metrics.get(&key)?)?))),
        }
    };
    let scores = findings.metrics.iter().filter_map(shown).collect::<Vec<_>>().join(", ");
    let sentence = format!("{scores} for {} on {}.", test.learner, count(test.rows, "row"));
    Some([sentence].into_iter().chain(test.notes.iter().map(note)).collect::<Vec<_>>().join(" "))
}

/// What the figures of one learner do not show.
pub(crate) fn remarks(findings: &Findings, learner: &LearnerFindings) -> Vec<String> {
    let (name, all) = (&learner.name, grouped(findings.splits.count));
    let on = |splits: usize| format!("on {} of {all} splits", grouped(splits));
    let mut remarks = Vec::new();
    if let Some(failure) = &learner.failure {
        remarks.push(format!("{name} failed {}: {}", on(failure.splits), failure.reason));
    }
    for &metric in findings.metrics.iter().filter(|_| learner.failure.is_none()) {
        let Some(score) = learner.score(&metric) else { continue };
        remarks.extend(score.undefined.iter().map(|gap| {
            let place = if score.pooled { String::new() } else { format!(" {}", on(gap.splits)) };
            format!("{name} has no {}{place}: {}.", metric.label(), gap.reason)
        }));
    }
    let pair = findings.comparison(&findings.winner.name, name);
    let untested = pair.and_then(|pair| pair.reason.as_ref());
    if let Some(reason) = untested.filter(|_| findings.winner.lead != Lead::Untested) {
        remarks.push(format!("{name} is not tested against the leader: {reason}."));
    }
    let notes = learner.notes.iter().take(NOTES_SHOWN);
    remarks.extend(notes.map(|said| format!("{name}, {}: {}", on(said.splits), note(&said.note))));
    if let more @ 1.. = learner.notes.len().saturating_sub(NOTES_SHOWN) {
        remarks.push(format!("{name} has {} in result.json.", count(more, "more note")));
    }
    remarks
}

/// Whether learners differ over several data sets.
pub(crate) fn whether_they_differ(ranking: &Ranking) -> String {
    let learners = count(ranking.order.len(), "learner");
    let (data_sets, level) = (count(ranking.data_sets, "data set"), ranking.alpha * 100.0);
    let answer = if ranking.friedman.significant { "differ" } else { "are not shown to differ" };
    format!("{learners} over {data_sets}: they {answer} at the {level}% level.")
}

/// Friedman's chi-square and Iman and Davenport's F, each with its p-value.
pub(crate) fn omnibus(ranking: &Ranking) -> [String; 2] {
    let test = &ranking.friedman.textbook;
    [test.chi2.zip(test.chi2_p), test.f.zip(test.f_p)].map(|found| match found {
        Some((value, p)) => format!("{value:.3}, p {}", p_value(p)),
        None => format!("undefined: {}", test.reason.map_or(String::new(), |why| why.to_string())),
    })
}

/// The learners that a ranking over several tables leaves out.
pub(crate) fn unranked(learners: &[String]) -> String {
    format!("Left out for want of a score on every table: {}.", listed(learners))
}
