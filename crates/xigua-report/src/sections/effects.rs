//! How the saved model's answer moves with each of its main features.

use xigua_core::explain::{MainEffect, Setting};

use super::Case;
use crate::chart::{Axis, Mark, Pen, Plot};
use crate::document::Writer;

impl Case<'_> {
    pub(super) fn main_effects(&self, out: &mut Writer<'_>) {
        let effects = &self.evidence.main_effects;
        if effects.is_empty() {
            return;
        }
        let (title, answer) = match &self.findings.data.positive {
            Some(positive) => ("probability", format!("probability of \"{positive}\"")),
            None => ("prediction", format!("prediction of \"{}\"", self.findings.data.target)),
        };
        out.text(&format!(
            "The saved model's mean {answer} when one feature is set to a value, and the others \
             take their usual ones (partial dependence). It describes the model, \
             and need not be causal. \"xigua predict --explain\" gives the reasons for a single row."
        ));
        // One scale for all, so that their sizes compare.
        let answers = Axis::around(
            title,
            effects.iter().flat_map(|effect| &effect.points).map(|point| point.1),
        );
        for MainEffect { feature, points, .. } in effects {
            let (mut names, mut line) = (Vec::new(), Vec::new());
            for (setting, answer) in points {
                match setting {
                    Setting::Number(value) => line.push([*value, *answer]),
                    Setting::Text(text) => names.push(text.as_str()),
                }
            }
            let plot = if names.is_empty() {
                let mut plot = Plot::new(
                    Axis::around(feature, line.iter().map(|point| point[0])),
                    answers.clone(),
                )
                .low();
                plot.mark(Mark::Line(line.clone(), Pen::MAIN.0, 1.5));
                plot.mark(Mark::Dots(line, Pen::MAIN));
                plot
            } else {
                let mut plot = Plot::rows(answers.clone(), &names);
                points
                    .iter()
                    .enumerate()
                    .for_each(|(row, point)| plot.estimate(row, point.1, None, Pen::MAIN));
                plot
            };
            out.figure("effect", &format!("The effect of {feature}."), plot);
        }
    }
}
