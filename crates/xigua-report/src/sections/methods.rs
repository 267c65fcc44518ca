//! A paragraph for a paper's methods, with what it cites and what repeating the run needs.

use xigua_core::text::count;
use xigua_eval::{Adjustment, Method, Settings};

use super::Case;
use super::works::{BREIMAN, Cited, DRUMMOND, FAWCETT, HANSEN, HOLM, MARGINEANTU, ZHOU, source_of};
use crate::document::Writer;
use crate::grid::Grid;

impl Case<'_> {
    pub(super) fn methods(&self, out: &mut Writer<'_>) {
        let (findings, mut cited) = (self.findings, Cited::default());
        let mut sentences = vec![format!(
            "We evaluated {} on {} with xigua {}, by {} with seed {}, and ranked by mean {} {}. \
             All learners had the same splits, and the built-in ones saw only each split's \
             training rows, in preprocessing and tuning too.",
            count(findings.learners.len(), "learner"),
            crate::wording::rows(&findings.data),
            self.evidence.version,
            findings.splits.description,
            findings.seed.value(),
            self.name,
            cited.cite(ZHOU),
        )];
        self.tests(&mut sentences, &mut cited);
        self.charts(&mut sentences, &mut cited);
        if let Some(digest) = &self.evidence.fingerprint {
            sentences.push(format!(
                "The SHA-256 fingerprint of the data as loaded, the protocol and the seed is \
                 {digest}."
            ));
        }
        sentences.extend(
            self.evidence.has_plan.then(|| "Running plan.toml reproduces these results.".into()),
        );
        out.text(&sentences.join(" "));

        let mut grid = Grid::new(["learner", "settings"]);
        for info in self.evidence.learners.iter().map(|learner| &learner.info) {
            grid.push([
                info.name.clone(),
                info.settings().map_or("not built in".into(), Settings::keys),
            ]);
        }
        out.table("The learners, as a plan writes them.", grid);
        out.references(&cited.0);
    }

    fn tests(&self, sentences: &mut Vec<String>, cited: &mut Cited) {
        let (findings, Method { test, companion, adjustment, .. }) =
            (self.findings, &self.findings.method);
        sentences.extend(
            companion.iter().map(|splits| {
                format!("Intervals and tests come from a companion run of {splits}.")
            }),
        );
        if findings.comparisons.iter().any(|pair| pair.p.is_some()) {
            let source =
                source_of(test).map_or(String::new(), |work| format!(" {}", cited.cite(work)));
            let (adjustment, work) = match adjustment {
                Adjustment::Holm => ("Holm's adjustment", HOLM),
                Adjustment::StepDown => {
                    ("a step-down Bonferroni adjustment that eliminates beaten learners", HANSEN)
                }
            };
            let work = cited.cite(work);
            sentences.push(format!("Each pair was compared by {test}{source}, at the 5% level after {adjustment} {work}."));
        }
        let mut scores = findings.learners.iter().filter_map(|learner| learner.score(&self.metric));
        if scores.any(|score| !score.per_repeat.is_empty()) {
            sentences.push(format!(
                "{} was taken over all test rows of each repeat.",
                crate::wording::capitalised(&self.name)
            ));
        }
        sentences.extend(findings.margin.map(|margin| {
            format!("Two learners are equivalent if the interval of their gap lies within {margin} of 0.")
        }));
        if findings.winner.optimism > 0.0 {
            sentences.push(format!(
                "The winner's expected score is corrected for selection bias by {}.",
                self.score(findings.winner.optimism)
            ));
        }
    }

    fn charts(&self, sentences: &mut Vec<String>, cited: &mut Cited) {
        let evidence = self.evidence;
        if evidence.ranked.is_some() {
            let (roc, cost) = (cited.cite(FAWCETT), cited.cite(DRUMMOND));
            sentences.push(format!(
                "ROC curves {roc} and cost curves {cost} pool stored test predictions."
            ));
        }
        if evidence.error_correlation.as_ref().is_some_and(|found| found.kappa_error.len() > 1) {
            sentences.push(format!("Kappa-error diagrams follow {}.", cited.cite(MARGINEANTU)));
        }
        if !evidence.diagnoses.is_empty() {
            sentences.push("Diagnoses use up to five folds of their own, so their scores differ a little from the leaderboard's.".to_owned());
        }
        if evidence.diagnoses.iter().any(|made| made.importance.is_some()) {
            sentences.push(format!(
                "Permutation importance {} is the mean of three shuffles in each fold.",
                cited.cite(BREIMAN)
            ));
        }
    }
}
