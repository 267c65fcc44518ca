//! The three answers.

use xigua_core::text::{count, grouped};
use xigua_eval::Lead;

use super::Case;
use crate::document::Document;
use crate::headline::{Headline, is_warning};
use crate::wording;

impl Case<'_> {
    pub(super) fn answers(&self, document: &mut Document) {
        let (findings, winner) = (self.findings, &self.findings.winner);
        let headline = Headline::new(findings, self.metric);
        let simpler =
            headline.best_single().map_or(String::new(), |single| format!(" Simpler: {single}"));
        document.answer("Which learner should I ship?", &winner.name, &(self.choice() + &simpler));
        document.answer(
            "How good will it be on new data?",
            &headline.expected(),
            &self.expectation(headline),
        );

        let (verdict, reason) = headline.lead();
        let reason = match winner.lead {
            // It starts with a name, which keeps its spelling.
            Lead::NotShown | Lead::Behind => format!("On this evidence, {reason}"),
            _ => wording::capitalised(&reason),
        };
        document.answer("Is its lead real?", verdict, &reason);

        let scenarios = headline.scenarios().map(|scenario| format!("Expect {scenario}."));
        let others = findings.notes.iter().filter(|note| !is_warning(*note)).map(wording::note);
        let cautions =
            scenarios.chain(headline.warnings()).chain(wording::costs(findings)).chain(others);
        cautions.for_each(|caution| document.caution(&caution));
        let failed = findings.learners.iter().filter(|learner| learner.failure.is_some()).count();
        if failed > 0 {
            let failed = count(failed, "learner");
            document.caution(&format!("Left out of the ranking for failed fits: {failed}."));
        }
    }

    fn choice(&self) -> String {
        let best = match self.findings.ranking.len() {
            ..2 => "It is the only learner with a score.".to_owned(),
            _ if self.findings.winner.lead == Lead::Behind => {
                "It was named with --ship.".to_owned()
            }
            all => format!("It has the best mean {} of {} learners.", self.name, grouped(all)),
        };
        match &self.evidence.model {
            Some(model) if model.learner == self.findings.winner.name => {
                best + " Its model, fitted on all rows, is in model.json."
            }
            _ => best,
        }
    }

    fn expectation(&self, headline: Headline<'_>) -> String {
        let winner = &self.findings.winner;
        let interval = match (winner.interval.map(|ends| headline.interval(ends)), &winner.rough) {
            (Some(ends), None) => format!("The 95% interval is {ends}."),
            (Some(ends), Some(reason)) => format!("Roughly {ends}: {reason}."),
            (None, _) => "There is no interval.".to_owned(),
        };
        let sentences = [
            Some(format!("That is for {}{}.", headline.new_data(), headline.size())),
            Some(interval),
            headline.uncorrected().map(|mean| {
                format!("Its mean is {mean}, but the best of several means is optimistic.")
            }),
            headline.recall().map(|recall| wording::capitalised(&recall)),
            headline.test_scores().map(|scores| format!("Test file: {scores}")),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
