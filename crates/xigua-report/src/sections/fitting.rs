//! Training against test scores, what to do about the gap, and what tuning chose.

use xigua_core::text::{grouped, listed};
use xigua_eval::diagnosis::Fitting;
use xigua_eval::evidence::Profile;
use xigua_metrics::Input;

use super::{CHARTED, Case, percent};
use crate::chart::{Axis, GREY, Mark, Pen, Plot};
use crate::document::Writer;
use crate::grid::Grid;
use crate::wording;

/// The number of one learner's choices that are listed.
const CHOICES: usize = 8;

impl Case<'_> {
    pub(super) fn fitting(&self, out: &mut Writer<'_>) {
        let scored = self.ranked().filter(|(learner, ..)| learner.fitting.is_some());
        let learners: Vec<_> = scored
            .filter_map(|(learner, score, test)| Some((learner, score.training?, test)))
            .collect();
        if learners.is_empty() {
            return;
        }
        let sound =
            learners.iter().filter(|(learner, ..)| learner.fitting == Some(Fitting::Neither));
        let sound: Vec<&str> = sound.map(|(learner, ..)| &*learner.info.name).collect();
        let sound =
            (!sound.is_empty()).then(|| format!("Not shown to do either: {}.", listed(&sound)));
        out.text(
            "A learner overfits if it scores much better on its training rows than on new ones, and \
             underfits if even there it scores much worse than the leader does on new ones. The limit is 10% of the gap between the baseline's \
             score and a perfect one, before any threshold is chosen.",
        );
        let advice = learners
            .iter()
            .filter_map(|&(learner, training, test)| self.advice(learner, training, test));
        out.list(advice.chain(sound));

        let learners = &learners[..learners.len().min(CHARTED)];
        let names: Vec<&str> = learners.iter().map(|(learner, ..)| &*learner.info.name).collect();
        let values = learners.iter().flat_map(|&(_, training, test)| [training, test]);
        let mut plot = Plot::rows(Axis::around(&self.axis_title(), values), &names);
        plot.explain("test", Pen::MAIN);
        plot.explain("training", Pen::SECOND);
        for (row, &(_, training, test)) in learners.iter().enumerate() {
            plot.mark(Mark::Line(vec![[training, row as f64], [test, row as f64]], GREY, 1.0));
            plot.estimate(row, training, None, Pen::SECOND);
            plot.estimate(row, test, None, Pen::MAIN);
        }
        let caption =
            format!("Mean {} on test rows, and on the training rows of a few splits.", self.name);
        out.figure("training", &caption, plot);
    }

    fn advice(&self, learner: &Profile, training: f64, test: f64) -> Option<String> {
        let (verb, remedies, last_resort) = match learner.fitting.as_ref()? {
            Fitting::Overfits(changes) => {
                ("overfits", changes, "More rows or a simpler learner may help.")
            }
            Fitting::Underfits(changes) => (
                "underfits",
                changes,
                "It needs better features, or a more flexible learner in its place.",
            ),
            Fitting::Neither => return None,
        };
        let remedy = match remedies.iter().map(ToString::to_string).collect::<Vec<_>>()[..] {
            [] => last_resort.to_owned(),
            ref changes => format!("To counter that, {}.", changes.join(" or ")),
        };
        let leads = match learner.info.name == self.findings.leader() {
            true => " It is still the leader, so keep a change only if the test score improves.",
            false => "",
        };
        let (name, training, test) = (&learner.info.name, self.score(training), self.score(test));
        let figures = match learner.has_threshold && self.metric.input() == Input::Labels {
            true => ", judged without its threshold".to_owned(),
            false => format!(": {training} in training, {test} in test"),
        };
        Some(format!("{name} {verb}{figures}. {remedy}{leads}"))
    }

    pub(super) fn tuning(&self, out: &mut Writer<'_>) {
        for learner in &self.findings.learners {
            let choices = wording::tallied_choices(learner, CHOICES);
            let all: usize = choices.iter().map(|(_, splits)| splits).sum();
            let mut grid = Grid::new(["settings", "splits", "share"]);
            for (choice, splits) in choices {
                grid.push([choice, grouped(splits), percent(splits as f64 / all as f64)]);
            }
            let caption = format!(
                "What {} chose, each time from that split's training rows alone.",
                learner.name
            );
            out.table(&caption, grid);
        }
    }
}
