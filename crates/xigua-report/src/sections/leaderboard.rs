//! Every learner's score, its gap to the leader, and its spread over the splits.

use plotters::style::RGBColor;
use xigua_core::text::grouped;
use xigua_eval::{Comparison, Outcome, Score};
use xigua_metrics::Metric;

use super::{CHARTED, Case};
use crate::chart::{Axis, GREY, Mark, Pen, Plot, Shape};
use crate::document::Writer;
use crate::grid::Grid;
use crate::terminal;
use crate::wording;

/// Up to this many splits are drawn one by one, and more as a box.
const DOTS: usize = 15;
const MARGIN: RGBColor = RGBColor(0xfb, 0xe9, 0xc6);
const BOX: RGBColor = RGBColor(0xb9, 0xd7, 0xea);

impl Case<'_> {
    pub(super) fn leaderboard(&self, out: &mut Writer<'_>) {
        let caption = format!(
            "Mean {} on test rows, best first. The gap, the p-value and the verdict are against \
             the leader, and p is adjusted for there being several pairs.",
            self.name
        );
        out.table(&caption, terminal::leaderboard(self.findings, self.metric, &[]));
        self.intervals(out);
        self.gaps(out);
        self.splits(out);
        for metrics in self.findings.metrics[1..].chunks(3) {
            out.table("Other metrics, which do not rank.", self.other_metrics(metrics));
        }
    }

    fn intervals(&self, out: &mut Writer<'_>) {
        let learners = self.charted();
        let values = learners.iter().flat_map(|(_, score, mean)| with_ends(*mean, score.interval));
        let names: Vec<&str> = learners.iter().map(|(learner, ..)| &*learner.info.name).collect();
        let mut plot = Plot::rows(Axis::around(&self.axis_title(), values), &names);
        for (row, (_, score, mean)) in learners.iter().enumerate() {
            plot.estimate(
                row,
                *mean,
                score.interval,
                if row == 0 { Pen::MAIN } else { Pen::QUIET },
            );
        }
        let mut caption = format!("Mean {}, with the intervals of the table.", self.name);
        if learners.len() == CHARTED {
            caption += &format!(" Charts show at most the {CHARTED} best learners.");
        } else if learners.len() < self.ranked().count() {
            caption += " Charts leave out the baseline, which is shown to be worse.";
        }
        out.figure("scores", &caption, plot);
    }

    fn gaps(&self, out: &mut Writer<'_>) {
        let (leader, margin) = (self.findings.leader(), self.findings.margin);
        let rivals = self.charted().into_iter();
        let pairs: Vec<&Comparison> = rivals
            .filter_map(|(learner, ..)| self.findings.comparison(leader, &learner.info.name))
            .collect();
        if pairs.is_empty() {
            return;
        }
        let sign = self.metric.direction().sign();
        let gaps = pairs.iter().flat_map(|pair| with_ends(pair.difference, pair.interval));
        let marks = margin.into_iter().flat_map(|margin| [-margin, margin]).chain([0.0]);
        let title = format!("{} behind the leader", self.name);
        let names: Vec<&str> = pairs.iter().map(|pair| &*pair.b).collect();
        let mut plot =
            Plot::rows(Axis::around(&title, gaps.map(|gap| sign * gap).chain(marks)), &names);
        plot.guide_at(0.0);
        for (row, pair) in pairs.iter().enumerate() {
            let pen = match pair.outcome {
                Outcome::Better => Pen::SECOND,
                Outcome::Equivalent => Pen::SERIES[2],
                Outcome::Worse => Pen::SERIES[3],
                Outcome::Undecided => Pen(GREY, Shape::Ring),
            };
            plot.explain(wording::verdict(pair.outcome), pen);
            let ends = pair.interval.map(|ends| ends.map(|end| sign * end));
            plot.estimate(row, sign * pair.difference, ends, pen);
        }
        let kind = if pairs.iter().any(|pair| pair.rough.is_some()) { "rough" } else { "95%" };
        let mut caption = format!(
            "Paired gaps to {leader}, with {kind} intervals. An interval is for its pair alone, so it may exclude 0 \
             while the adjusted verdict is undecided."
        );
        if let Some(margin) = margin {
            plot.band([-margin, margin], MARGIN);
            caption += &format!(" A gap inside the shaded margin of {margin} does not matter.");
        }
        out.figure("gaps", &caption, plot);
    }

    fn splits(&self, out: &mut Writer<'_>) {
        let learners = self.charted();
        let sorted = |score: &Score| {
            let mut values: Vec<f64> = score.per_split.iter().flatten().copied().collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let scores: Vec<Vec<f64>> = learners.iter().map(|(_, score, _)| sorted(score)).collect();
        let splits @ 2.. = scores.iter().map(Vec::len).min().unwrap_or(0) else { return };
        let names: Vec<&str> = learners.iter().map(|(learner, ..)| &*learner.info.name).collect();
        let axis = Axis::around(&self.axis_title(), scores.iter().flatten().copied());
        let mut plot = Plot::rows(axis, &names);
        for (row, values) in scores.iter().enumerate() {
            let at = |value: f64| [value, row as f64];
            if splits <= DOTS {
                plot.mark(Mark::Cloud(values.iter().copied().map(at).collect(), Pen::MAIN.0));
                continue;
            }
            let [least, low, median, high, most] =
                [0, 1, 2, 3, 4].map(|quarter| values[((values.len() - 1) * quarter + 2) / 4]);
            plot.mark(Mark::Line(vec![at(least), at(most)], GREY, 1.0));
            plot.bar(row, [low, high], BOX);
            plot.estimate(row, median, None, Pen::MAIN);
        }
        let shown = match splits {
            ..=DOTS => "Each dot is one split.",
            _ => "The dot is the median, the box the middle half, and the line the whole range.",
        };
        let caption = format!(
            "{} across {} splits. {shown} Splits share their rows, so this spread is not the \
             uncertainty of the mean.",
            wording::capitalised(&self.name),
            grouped(splits)
        );
        out.figure("splits", &caption, plot);
    }

    fn other_metrics(&self, metrics: &[Metric]) -> Grid {
        let headings = metrics.iter().flat_map(|&metric| [metric.label(), "interval".to_owned()]);
        let mut grid = Grid::new(["learner".to_owned()].into_iter().chain(headings));
        for learner in
            self.ranked().filter_map(|(learner, ..)| self.findings.learner(&learner.info.name))
        {
            let cells = metrics.iter().flat_map(|&metric| {
                let score = learner.score(&metric);
                let mean =
                    score.and_then(|score| score.mean).map(|mean| wording::score(metric, mean));
                let interval = score.and_then(|score| {
                    let label = if score.rough.is_some() { " (rough)" } else { "" };
                    Some(wording::interval(metric, score.interval?) + label)
                });
                [mean.unwrap_or_else(|| "-".to_owned()), interval.unwrap_or_default()]
            });
            grid.push([learner.name.clone()].into_iter().chain(cells));
        }
        grid
    }
}

fn with_ends(value: f64, interval: Option<[f64; 2]>) -> impl Iterator<Item = f64> {
    interval.into_iter().flatten().chain([value])
}
