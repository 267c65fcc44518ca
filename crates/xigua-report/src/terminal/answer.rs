//! The answer of an experiment, and then its evidence.

use std::fmt::{self, Display};

use xigua_core::Seed;
use xigua_core::text::{printable, with_flags};
use xigua_eval::{DataSummary, Findings, Score};
use xigua_metrics::Metric;

use crate::grid::Grid;
use crate::headline::{Headline, is_warning};
use crate::standings::{Standing, in_order, standings};
use crate::text::p_value;
use crate::wording;

/// The findings on the table of this name: what to ship, what to expect, and whether its lead is
/// real; then every learner's scores.
pub fn answer(table: &str, findings: &Findings) -> impl Display {
    answer_spelled(table, findings, with_flags)
}

/// As [`answer`], where `spell` writes the settings that are named, as
/// [`with_keywords`](xigua_core::text::with_keywords) does for Python.
pub fn answer_spelled(table: &str, findings: &Findings, spell: fn(&str) -> String) -> impl Display {
    fmt::from_fn(move |f| {
        let Findings { data, splits, seed, .. } = findings;
        let notes = data
            .notes
            .iter()
            .filter(|note| !is_warning(*note))
            .map(|note| spell(&note.to_string()));
        f.write_str(&heading_with(
            table,
            data,
            &splits.description,
            *seed,
            notes.chain(wording::costs(findings)),
        ))?;
        let Some((&ranking, others)) = findings.metrics.split_first() else { return Ok(()) };

        writeln!(f)?;
        let headline = Headline::new(findings, ranking).spelled_by(spell);
        let mut line = |label: &str, text: String| writeln!(f, "{label:12}{}", printable(&text));
        line("Ship", findings.winner.name.clone())?;
        line("Expect", headline.expectation())?;
        headline.scenarios().try_for_each(|scenario| line("", format!("but {scenario}")))?;
        let (verdict, reason) = headline.lead();
        line("Real lead?", format!("{verdict}: {reason}"))?;
        headline.best_single().into_iter().try_for_each(|single| line("Simpler", single))?;
        headline.warnings().try_for_each(|warning| line("Warning", warning))?;
        headline.test_scores().into_iter().try_for_each(|scores| line("Test file", scores))?;
        headline.recall().into_iter().try_for_each(|recall| line("Recall", recall))?;
        write!(f, "\n{}", leaderboard(findings, ranking, others))?;
        if !findings.segments.is_empty() {
            writeln!(f, "\nThe saved learner on held-out rows, by segment:")?;
        }
        super::write_segments(f, &findings.segments, ranking)?;

        let notes = findings
            .notes
            .iter()
            .filter(|note| !is_warning(*note))
            .map(|note| spell(&note.to_string()));
        let choices = in_order(findings).filter_map(wording::choices);
        let remarks: Vec<String> =
            notes.chain(wording::remarks(findings, in_order(findings))).chain(choices).collect();
        if !remarks.is_empty() {
            writeln!(f)?;
        }
        remarks.iter().try_for_each(|remark| writeln!(f, "{}", printable(remark)))
    })
}

/// The `table` of this name and how it is divided, and then the notes on its `data`, indented.
pub fn heading(table: &str, data: &DataSummary, splits: &str, seed: Seed) -> String {
    heading_with(table, data, splits, seed, data.notes.iter().map(wording::note))
}

fn heading_with(
    table: &str,
    data: &DataSummary,
    splits: &str,
    seed: Seed,
    notes: impl Iterator<Item = String>,
) -> String {
    let first = format!("{table}: {}", wording::summary(data, splits, seed));
    let notes = notes.map(|note| format!("  {note}"));
    [first].into_iter().chain(notes).map(|line| printable(&line) + "\n").collect()
}

pub(crate) fn leaderboard(findings: &Findings, ranking: Metric, others: &[Metric]) -> Grid {
    let (name, training) = (ranking.label(), format!("training {}", ranking.label()));
    let scores = findings.learners.iter().filter_map(|learner| learner.score(&ranking));
    let all_rough =
        scores.filter(|score| score.interval.is_some()).all(|score| score.rough.is_some());
    let intervals = if all_rough { "rough interval" } else { "95% interval" };
    let interval = |score: &Score| {
        let label = if score.rough.is_some() && !all_rough { " (rough)" } else { "" };
        Some(wording::interval(ranking, score.interval?) + label)
    };
    let headings = ["learner", &name, intervals, "behind by", "p", "verdict", &training];
    let other_headings = others.iter().map(|&metric| metric.label());
    let mut grid = Grid::new(headings.map(str::to_owned).into_iter().chain(other_headings));
    for Standing { learner, comparison: pair, verdict } in standings(findings) {
        let mean = |&metric: &Metric| match learner.score(&metric).and_then(|score| score.mean) {
            Some(mean) => wording::score(metric, mean),
            None => "-".to_owned(),
        };
        let score = learner.score(&ranking);
        let overfits = if learner.overfits { " overfits" } else { "" };
        let cells = [
            Some(learner.name.clone()),
            Some(mean(&ranking)),
            score.and_then(interval),
            pair.map(|pair| wording::score(ranking, pair.difference.abs())),
            pair.and_then(|pair| pair.p_adjusted).map(p_value),
            Some(verdict.to_owned()),
            score
                .and_then(|score| score.training)
                .map(|score| wording::score(ranking, score) + overfits),
        ];
        grid.push(cells.into_iter().map(Option::unwrap_or_default).chain(others.iter().map(mean)));
    }
    grid
}
