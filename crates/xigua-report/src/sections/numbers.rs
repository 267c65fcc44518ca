//! The evidence that only numbers have: residuals.

use xigua_core::text::{count, significant};
use xigua_eval::evidence::Residuals;

use super::Case;
use crate::chart::{Axis, Mark, Pen, Plot};
use crate::document::Writer;

impl Case<'_> {
    pub(super) fn residuals(&self, out: &mut Writer<'_>) {
        let Some(Residuals { dots, mean, middle, ends, bars, .. }) = &self.evidence.residuals
        else {
            return;
        };
        let [mean, low, high] = [*mean, middle[0], middle[1]].map(|value| significant(value, 3));
        out.text(&format!(
            "A residual is the true value less the prediction. Over {}, those of {} average \
             {mean}, and nine in ten lie between {low} and {high}.",
            self.source(true),
            self.findings.winner.name
        ));

        let title = format!("predicted {}", self.findings.data.target);
        let across = Axis::around(&title, dots.iter().map(|dot| dot[0]));
        let up = Axis::around("residual", dots.iter().map(|dot| dot[1]).chain([0.0]));
        let mut plot = Plot::new(across, up);
        plot.mark(Mark::Cloud(dots.clone(), Pen::MAIN.0));
        plot.level_at(0.0);
        let caption = format!(
            "Residual against prediction for {}. A bend shows a pattern that the learner misses, \
             and a fan shows errors that grow with the value.",
            count(dots.len(), "row")
        );
        out.figure("residuals", &caption, plot);

        if ends[0] < ends[1] {
            let up = Axis::around("% of rows", bars.iter().map(|value| 100.0 * value).chain([0.0]));
            let mut plot = Plot::new(Axis::around("residual", [ends[0], ends[1], 0.0]), up);
            let edge = |at: f64| ends[0] + (ends[1] - ends[0]) * at / bars.len() as f64;
            for (at, share) in (0..).map(f64::from).zip(bars) {
                let corners = [[edge(at + 0.05), 0.0], [edge(at + 0.95), 100.0 * share]];
                plot.mark(Mark::Area(corners, Pen::MAIN.0));
            }
            plot.guide_at(0.0);
            out.figure("residual-histogram", "The middle 99% of the residuals.", plot);
        }
    }
}
