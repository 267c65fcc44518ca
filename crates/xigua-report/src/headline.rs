//! The sentences of the three answers, which must be right when they are forwarded alone.

use xigua_core::text::{column_name, count, listed, with_flags};
use xigua_core::{Note, Severity};
use xigua_eval::{
    Caveat, DataNote, DataSummary, DependenceKind, Findings, Lead, Outcome, Scenario, Untested,
};
use xigua_metrics::Metric;

use crate::wording;

/// The most rivals that are named.
const RIVALS: usize = 5;

/// Some findings, with their first metric as the headline gives it: a squared error as its root.
#[derive(Clone, Copy)]
pub(crate) struct Headline<'a> {
    findings: &'a Findings,
    ranking: Metric,
    shown: Metric,
    spell: Spell,
}

/// What spells the settings that a sentence names, such as [`with_flags`].
pub(crate) type Spell = fn(&str) -> String;

impl<'a> Headline<'a> {
    pub(crate) fn new(findings: &'a Findings, ranking: Metric) -> Self {
        Self {
            findings,
            ranking,
            shown: if ranking == Metric::Mse { Metric::Rmse } else { ranking },
            spell: with_flags,
        }
    }

    pub(crate) fn spelled_by(self, spell: Spell) -> Self {
        Self { spell, ..self }
    }

    fn note(self, note: &impl Note) -> String {
        (self.spell)(&note.to_string())
    }

    fn convert(self, score: f64) -> f64 {
        if self.shown == self.ranking { score } else { score.max(0.0).sqrt() }
    }

    fn score(self, score: f64) -> String {
        wording::score(self.shown, self.convert(score))
    }

    /// A score under its name, such as `RMSE 1.200`.
    fn named(self, score: f64) -> String {
        format!("{} {}", self.shown.label(), self.score(score))
    }

    pub(crate) fn expected(self) -> String {
        self.named(self.findings.winner.expected)
    }

    pub(crate) fn interval(self, ends: [f64; 2]) -> String {
        wording::interval(self.shown, ends.map(|end| self.convert(end)))
    }

    fn in_brackets(self, interval: Option<[f64; 2]>, rough: Option<&Caveat>) -> String {
        let level = if rough.is_some() { "roughly" } else { "95%:" };
        interval.map(|ends| format!(" ({level} {})", self.interval(ends))).unwrap_or_default()
    }

    /// The new data that the splits stand for.
    pub(crate) fn new_data(self) -> String {
        let DataSummary { group, is_grouped, notes, .. } = &self.findings.data;
        let by_cell = notes.iter().any(|note| matches!(note, DataNote::ContingencyTable { .. }));
        let by_copies = notes.iter().any(|note| matches!(note, DataNote::Duplicates { .. }));
        let with = group.as_ref().map(|group| format!("new values of {}", column_name(group)));
        let with = with.or(by_cell.then(|| "new combinations of the features".to_owned()));
        match (self.findings.splits.is_ordered, with) {
            (true, Some(with)) => format!("new data from a later time, with {with}"),
            (true, None) => "new data from a later time".to_owned(),
            (false, Some(with)) => format!("new data with {with}"),
            (false, None) if by_copies || *is_grouped == Some(false) => {
                "new data like these rows".to_owned()
            }
            // A run of the first release does not say what its groups were.
            (false, None) => "new data".to_owned(),
        }
    }

    /// How good the winner will be.
    pub(crate) fn expectation(self) -> String {
        let winner = &self.findings.winner;
        let range = self.in_brackets(winner.interval, winner.rough.as_ref());
        let allowance = self.uncorrected().map_or("", |_| ", corrected for selection bias");
        format!("{} on {}{range}{allowance}{}", self.expected(), self.new_data(), self.size())
    }

    /// After a comparison on a sample, which rows the expected score is from.
    pub(crate) fn size(self) -> String {
        match (self.findings.winner_at_full_size(), self.findings.data.sampled_from()) {
            (Some(score), _) => {
                format!(", from {} of the whole table", count(score.rows, "held-out row"))
            }
            (None, Some(_)) => ", from the sample: a fit on all rows may do better".to_owned(),
            (None, None) => String::new(),
        }
    }

    /// The winner's score before its selection bias is taken off, if that shows in its digits.
    pub(crate) fn uncorrected(self) -> Option<String> {
        let winner = &self.findings.winner;
        let mean = self.score(winner.expected + self.ranking.direction().sign() * winner.optimism);
        (mean != self.score(winner.expected)).then_some(mean)
    }

    /// What to expect on other new data, and the flag that ranks the learners by it.
    pub(crate) fn scenarios(self) -> impl Iterator<Item = String> {
        let winner = &self.findings.winner;
        winner.scenarios.iter().map(
            move |Scenario { kind, column, learner, expected, interval, rough, .. }| {
                let (column, range) =
                    (column_name(column), self.in_brackets(*interval, rough.as_ref()));
                let (data, key) = match kind {
                    DependenceKind::Later => ("on later dates".to_owned(), "time"),
                    DependenceKind::NewGroups => (format!("for new values of {column}"), "group"),
                };
                let whose =
                    if *learner == winner.name { String::new() } else { format!(" of {learner}") };
                let remedy = (self.spell)(&format!("`{key}={column}`"));
                format!(
                    "about {}{whose} {data}{range}. To choose for that, give {remedy}",
                    self.named(*expected)
                )
            },
        )
    }

    /// How much of each of two classes the winner's labels find or, of more, of the one found least.
    pub(crate) fn recall(self) -> Option<String> {
        let all = self.findings.data.classes.as_ref()?.iter().zip(&self.findings.winner.recall);
        let mut found: Vec<(&String, f64)> =
            all.filter_map(|(class, recall)| Some((class, (*recall)?))).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        let share =
            |&(class, recall): &(&String, f64)| format!("{:.1}% of \"{class}\"", 100.0 * recall);
        match &found[..] {
            [] => None,
            [least, other] => {
                Some(format!("its predictions find {} and {}.", share(least), share(other)))
            }
            [least, ..] => Some(format!(
                "its predictions find {}, the class that they find least.",
                share(least)
            )),
        }
    }

    /// Whether the winner's lead is real: in a word or two, and then why.
    pub(crate) fn lead(self) -> (&'static str, String) {
        let (pairs, winner) = (&self.findings.comparisons, &self.findings.winner);
        match winner.lead {
            Lead::Real if pairs.iter().any(|pair| pair.rough.is_some()) => {
                ("Likely", "it beats every other learner, by a rough test.".to_owned())
            }
            Lead::Real => ("Yes", "it beats every other learner.".to_owned()),
            Lead::Equivalent => (
                "No",
                format!("it is within the margin of {}.", crate::text::some_of(&winner.unbeaten)),
            ),
            Lead::NotShown => {
                let shown =
                    if winner.unbeaten.len() > RIVALS { RIVALS - 1 } else { winner.unbeaten.len() };
                let (named, others) = winner.unbeaten.split_at(shown);
                let others =
                    (!others.is_empty()).then(|| format!("{} more are undecided", others.len()));
                let rivals: Vec<_> =
                    named.iter().map(|rival| self.unbeaten(rival)).chain(others).collect();
                let subject = if rivals.len() == 1 { "It" } else { "Each" };
                ("Not shown", format!("{}. {subject} may also be no worse.", listed(&rivals)))
            }
            Lead::Behind => {
                let gap = self.gap(&winner.name).unwrap_or_default();
                (
                    "No",
                    format!(
                        "{} has the best score. {} is {gap}.",
                        self.findings.leader(),
                        winner.name
                    ),
                )
            }
            Lead::Unopposed => {
                ("No rival", "there is no other learner to compare it with.".to_owned())
            }
            Lead::Untested => {
                let reason = pairs.iter().find_map(|pair| pair.reason.as_ref());
                (
                    "Not tested",
                    reason.map_or("no test fits these splits.".to_owned(), |why| format!("{why}.")),
                )
            }
        }
    }

    /// The best learner that is not a mix of several, for those who want a simple model.
    pub(crate) fn best_single(self) -> Option<String> {
        let name = self.findings.winner.best_single.as_ref()?;
        Some(format!(
            "{name} is the best single learner, {}. To save it, give {}",
            self.gap(name)?,
            (self.spell)(&format!("`ship={name}`"))
        ))
    }

    /// How far a learner is behind the leader, and whether that is significant.
    fn gap(self, name: &str) -> Option<String> {
        let mean =
            |name| Some(self.convert(self.findings.learner(name)?.score(&self.ranking)?.mean?));
        let gap = wording::score(self.shown, (mean(self.findings.leader())? - mean(name)?).abs());
        let verdict = match self.findings.comparison(self.findings.leader(), name)?.outcome {
            Outcome::Better => "significant",
            Outcome::Equivalent => "inside the margin",
            Outcome::Worse | Outcome::Undecided => "not significant",
        };
        Some(format!("behind by {gap} in {} ({verdict})", self.shown.label()))
    }

    /// How much worse a rival may be, at the far end of the interval of its gap.
    fn unbeaten(self, rival: &str) -> String {
        let (leader, sign) = (&self.findings.winner.name, self.ranking.direction().sign());
        let pair = self.findings.comparison(leader, rival);
        let mean =
            self.findings.learner(leader).and_then(|leader| leader.score(&self.ranking)?.mean);
        match (pair, pair.and_then(|pair| pair.interval).zip(mean)) {
            (Some(pair), _) if pair.outcome == Outcome::Worse => {
                format!("{rival} is better on the companion splits")
            }
            (Some(pair), _) if pair.reason == Some(Untested::Identical) => {
                format!("{rival} scores the same")
            }
            (_, Some((ends, mean))) => {
                let gap = ends.iter().map(|end| sign * end).fold(0.0, f64::max);
                let most = (self.convert(mean - sign * gap) - self.convert(mean)).abs();
                format!("{rival} may be up to {} worse", wording::score(self.shown, most))
            }
            _ => format!("{rival} is not tested"),
        }
    }

    /// How the saved model did on a separate test file, if there is one.
    pub(crate) fn test_scores(self) -> Option<String> {
        let test = self.findings.test.as_ref()?;
        let value = |metric: Metric| *test.values.metrics.get(&metric.to_string())?;
        let shown = |&metric: &Metric| match test.values.undefined.get(&metric.to_string()) {
            Some(reason) => Some(format!("no {} ({reason})", metric.label())),
            None => Some(format!("{} {}", metric.label(), wording::score(metric, value(metric)?))),
        };
        let root = value(self.ranking).filter(|_| !self.findings.metrics.contains(&self.shown));
        let scores = root
            .map(|root| self.named(root))
            .into_iter()
            .chain(self.findings.metrics.iter().filter_map(shown));
        let scores = scores.collect::<Vec<_>>().join(", ");
        let sentence = format!("{scores} for {} on {}.", test.learner, count(test.rows, "row"));
        let notes = test.notes.iter().map(|note| self.note(note));
        Some([sentence].into_iter().chain(notes).collect::<Vec<_>>().join(" "))
    }

    /// Whatever may void the headline.
    pub(crate) fn warnings(self) -> impl Iterator<Item = String> {
        warnings(self.findings).map(move |warning| (self.spell)(&warning))
    }
}

/// The notes that may void the headline of these `findings`, with settings as
/// [`with_flags`] takes them.
pub fn warnings(findings: &Findings) -> impl Iterator<Item = String> {
    let of_data = findings.data.notes.iter().filter(|note| is_warning(*note));
    let of_run = findings.notes.iter().filter(|note| is_warning(*note));
    of_data.map(ToString::to_string).chain(of_run.map(ToString::to_string))
}

pub(crate) fn is_warning(note: &impl Note) -> bool {
    note.severity() == Severity::Warning
}
