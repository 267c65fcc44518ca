//! The three answers.

use xigua_core::text::{count, grouped};
use xigua_eval::Lead;

use super::Case;
use crate::document::Document;
use crate::text::some_of;
use crate::wording;

impl Case<'_> {
    pub(super) fn answers(&self, document: &mut Document) {
        let (findings, winner) = (self.findings, &self.findings.winner);
        document.answer("Which learner should I ship?", &winner.name, &self.choice());

        let expected = format!("{} {}", self.name, self.score(winner.expected));
        document.answer("How good will it be on new data?", &expected, &self.expectation());

        let (headline, detail) = wording::lead(findings, some_of);
        let detail = match winner.lead {
            // It starts with a name, which keeps its spelling.
            Lead::NotShown => format!("On this evidence, {detail}"),
            _ => wording::capitalised(&detail),
        };
        document.answer("Is its lead real?", headline, &detail);

        findings.notes.iter().for_each(|note| document.caution(&wording::note(note)));
        let failed = findings.learners.iter().filter(|learner| learner.failure.is_some()).count();
        if failed > 0 {
            let failed = count(failed, "learner");
            document.caution(&format!("Left out of the ranking for failed fits: {failed}."));
        }
    }

    fn choice(&self) -> String {
        let best = match self.findings.ranking.len() {
            ..2 => "It is the only learner with a score.".to_owned(),
            all => format!("It has the best mean {} of {} learners.", self.name, grouped(all)),
        };
        match &self.evidence.model {
            Some(model) if model.learner == self.findings.winner.name => {
                best + " Its model, fitted on all rows, is in model.json."
            }
            _ => best,
        }
    }

    fn expectation(&self) -> String {
        let winner = &self.findings.winner;
        let mut sentences = vec![match (winner.interval, &winner.rough) {
            (Some(ends), None) => {
                format!("The 95% interval is {}.", wording::interval(self.metric, ends))
            }
            (Some(ends), Some(reason)) => {
                format!("Roughly {}: {reason}.", wording::interval(self.metric, ends))
            }
            (None, _) => "There is no interval.".to_owned(),
        }];
        if let Some(mean) = wording::with_luck(winner, self.metric) {
            sentences
                .push(format!("It scored {mean}, but owes some of that to being the luckiest."));
        }
        sentences.extend(
            wording::test_scores(self.findings).map(|scores| format!("Test file: {scores}")),
        );
        sentences.join(" ")
    }
}
