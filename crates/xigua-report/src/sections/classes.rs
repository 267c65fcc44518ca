//! The evidence that only classes have: curves, the confusion matrix and reliability.

use xigua_core::text::{grouped, listed, significant};
use xigua_eval::evidence::{Curves, Enclosures, Ranked};
use xigua_metrics::{Confusion, Enclosure};

use super::{Case, percent};
use crate::chart::{Axis, Lettering, Mark, Pen, Plot, Point};
use crate::document::Writer;
use crate::grid::Grid;

/// The most classes whose names can be read along a chart.
const CLASSES: usize = 30;
/// The number of mistakes that are listed.
const MISTAKES: usize = 5;

impl Case<'_> {
    pub(super) fn thresholds(&self, out: &mut Writer<'_>) {
        let Some(positive) = &self.findings.data.positive else { return };
        let Some(Ranked { prevalence, curves, enclosures, .. }) = &self.evidence.ranked else {
            if self.findings.protocol == xigua_split::Protocol::LeaveOneOut {
                out.text(
                    "Leave-one-out has no curves, as each row is scored by a model of its own.",
                );
            }
            return;
        };
        out.text(&format!(
            "How the best learners find \"{positive}\" at every threshold, from {}. Pooling splits \
             mixes several models' scores, so an area here may differ from the leaderboard's.",
            self.source(true)
        ));
        self.threshold_table(out, positive);
        let chosen = self.evidence.thresholds.iter().find(|point| point.is_chosen);
        let marked = |mut plot: Plot, point: Option<Point>| {
            if let Some(point) = point {
                plot.explain(
                    &format!("{} at its threshold", self.findings.winner.name),
                    Pen::CHOSEN,
                );
                plot.mark(Mark::Dots(vec![point], Pen::CHOSEN));
            }
            plot
        };
        let chart = |across: &str, up: Axis, guides: &[[Point; 2]], of: fn(&Curves) -> &[Point]| {
            let mut plot = Plot::new(Axis::unit(across), up);
            guides.iter().for_each(|&ends| plot.mark(Mark::Guide(ends)));
            plot.curves(&curves.iter().map(|each| (&*each.learner, of(each))).collect::<Vec<_>>());
            plot
        };
        let diagonal = [[0.0, 0.0], [1.0, 1.0]];
        let roc =
            chart("false positive rate", Axis::unit("true positive rate"), &[diagonal], |each| {
                &each.roc
            });
        let caption = format!(
            "ROC curves; the dashed line is guessing. {}",
            enclosed(enclosures, |each| each.roc)
        );
        out.figure(
            "roc",
            &caption,
            marked(roc, chosen.map(|at| [at.false_positive_rate, at.recall])),
        );

        let guessing = [[0.0, *prevalence], [1.0, *prevalence]];
        let precision =
            chart("recall", Axis::unit("precision"), &[guessing], |each| &each.precision_recall);
        let caption = format!(
            "Precision against recall; the dashed line is guessing. {}",
            enclosed(enclosures, |each| each.precision_recall)
        );
        out.figure(
            "precision-recall",
            &caption,
            marked(precision, chosen.and_then(|at| Some([at.recall, at.precision?]))),
        );

        let costs = curves.iter().flat_map(|each| &each.cost).map(|[_, cost]| *cost);
        let up = Axis::around("normalised expected cost", costs.chain([0.0, 0.01]));
        let caption = "Cost curves, each at its best threshold; lower is better. Look to the right if positives are common or costly \
                       to miss, and to the left if false alarms are costly.";
        out.figure(
            "cost",
            caption,
            chart("probability cost of a positive", up, &[], |each| &each.cost),
        );
    }

    fn threshold_table(&self, out: &mut Writer<'_>, positive: &str) {
        let cost = if self.findings.costs.is_some() { "cost of a row" } else { "errors" };
        let mut grid = Grid::new(["threshold", "flagged", "precision", "recall", cost]);
        for point in &self.evidence.thresholds {
            let threshold = match point.is_chosen {
                true => format!("{} (chosen)", significant(point.threshold, 4)),
                false => point.threshold.to_string(),
            };
            let cost = if self.findings.costs.is_some() {
                significant(point.cost, 3)
            } else {
                percent(point.cost)
            };
            grid.push([
                threshold,
                percent(point.flagged),
                point.precision.map_or("-".into(), percent),
                percent(point.recall),
                cost,
            ]);
        }
        let caption = format!(
            "What {} gives if rows are flagged whose probability of \"{positive}\" is above a threshold.{}",
            self.findings.winner.name,
            if self.metric.is_ranking() {
                " To have one chosen, rank by costs or by a metric such as F1."
            } else {
                ""
            }
        );
        out.table(&caption, grid);
    }

    pub(super) fn confusion(&self, out: &mut Writer<'_>) {
        let (Some(Confusion { rows }), Some(names)) =
            (&self.evidence.confusion, &self.findings.data.classes)
        else {
            return;
        };
        if rows.len() != names.len() {
            return;
        }
        let totals: Vec<f64> = rows.iter().map(|row| row.iter().sum()).collect();
        let wrong = |class: usize| totals[class] - rows[class][class];
        let share = (0..rows.len()).map(wrong).sum::<f64>() / totals.iter().sum::<f64>();
        let (winner, source) = (&self.findings.winner.name, self.source(false));
        let by = if self.evidence.coverage.weighted { ", by weight" } else { "" };
        out.text(&format!("Of {source}, {winner} gets {} wrong{by}.", percent(share)));

        let mut shown: Vec<usize> = (0..rows.len()).collect();
        shown.sort_by(|&a, &b| wrong(b).total_cmp(&wrong(a)));
        shown.truncate(CLASSES);
        shown.sort_unstable();
        let cell = |row: usize, column: usize| {
            let cell = rows[shown[row]][shown[column]];
            (
                if cell > 0.0 { 0.04 + 0.96 * (cell / totals[shown[row]]).sqrt() } else { 0.0 },
                amount(cell),
            )
        };
        let labels: Vec<&str> = shown.iter().map(|&class| &*names[class]).collect();
        let mut caption =
            "The confusion matrix. A darker cell is a larger share of its true class.".to_owned();
        if shown.len() < rows.len() {
            caption += &format!(" These are the {CLASSES} classes with the most errors.");
        }
        out.figure("confusion", &caption, Plot::heat_map(["true", "predicted"], &labels, cell));
        if rows.len() > 2 {
            out.table("The commonest mistakes.", mistakes(rows, &totals, names));
        }
    }

    pub(super) fn reliability(&self, out: &mut Writer<'_>) {
        let learners = &self.evidence.reliability;
        if learners.is_empty() {
            return;
        }
        let mut plot = Plot::new(
            Axis::unit("predicted probability"),
            Axis::unit_with_headroom("observed share"),
        );
        plot.mark(Mark::Guide([[0.0, 0.0], [1.0, 1.0]]));
        let penned = || learners.iter().zip(Pen::SERIES);
        penned().for_each(|(learner, pen)| plot.explain(&learner.learner, pen));
        for (learner, pen) in penned().rev() {
            let points = learner.curve.bins.iter().map(|bin| [bin.predicted, bin.observed]);
            plot.series(&learner.learner, points.collect(), pen);
        }
        let bins = f64::from(learners[0].bins);
        for bin in &learners[0].curve.bins {
            let middle = ((bin.predicted * bins - 1e-9).ceil().max(1.0) - 0.5) / bins;
            let rows =
                match (bin.share * self.evidence.coverage.predictions as f64).round().max(1.0) {
                    rows @ ..1e4 => amount(rows),
                    rows @ ..1e6 => format!("{:.0}k", rows / 1e3),
                    rows => format!("{:.0}M", rows / 1e6),
                };
            plot.mark(Mark::Text([middle, 1.07], rows, Lettering::Cell(8.5, Pen::MAIN.0)));
        }
        let errors: Vec<String> = learners
            .iter()
            .map(|learner| {
                format!("{:.3} for {}", learner.curve.calibration_error(), learner.learner)
            })
            .collect();
        let about = match &self.findings.data.positive {
            Some(positive) => format!("\"{positive}\""),
            None => "the most probable class".to_owned(),
        };
        let caption = format!(
            "Reliability of the probability of {about}, from {}. On the dashed line, probabilities \
             come true as often as they say. The numbers on top count the rows behind the points of {}. \
             The mean distance from that line is {}.",
            self.source(true),
            learners[0].learner,
            listed(&errors)
        );
        out.figure("reliability", &caption, plot);
    }
}

/// A count of rows, or a sum of their weights.
fn amount(weight: f64) -> String {
    if weight.fract() == 0.0 && weight < 1e9 {
        grouped(weight as usize)
    } else {
        significant(weight, 3)
    }
}

fn mistakes(rows: &[Vec<f64>], totals: &[f64], names: &[String]) -> Grid {
    let all = (0..rows.len()).flat_map(|truth| (0..rows.len()).map(move |guess| (truth, guess)));
    let mut made: Vec<_> = all.filter(|&(a, b)| a != b && rows[a][b] > 0.0).collect();
    made.sort_by(|&(a, b), &(c, d)| rows[c][d].total_cmp(&rows[a][b]));
    let mut grid = Grid::new(["true", "predicted", "times", "of the class"]);
    for &(truth, guess) in made.iter().take(MISTAKES) {
        let times = rows[truth][guess];
        grid.push([&names[truth], &names[guess], &amount(times), &percent(times / totals[truth])]);
    }
    grid
}

/// Which curves enclose which others.
fn enclosed(pairs: &[Enclosures], of: fn(&Enclosures) -> Enclosure) -> String {
    let mut facts: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for pair @ Enclosures { learners: [a, b], .. } in pairs {
        let (outer, verb, inner) = match of(pair) {
            Enclosure::Encloses => (a, "encloses", b),
            Enclosure::Enclosed => (b, "encloses", a),
            Enclosure::Coincides => (a, "coincides with", b),
            Enclosure::Crosses => continue,
        };
        match facts.iter_mut().find(|fact| (fact.0, fact.1) == (outer, verb)) {
            Some(fact) => fact.2.push(inner),
            None => facts.push((outer, verb, vec![inner])),
        }
    }
    let crossing = pairs.iter().any(|pair| of(pair) == Enclosure::Crosses);
    let facts: Vec<String> = facts
        .iter()
        .map(|(outer, verb, inner)| format!("{outer} {verb} {}", listed(inner)))
        .collect();
    match (facts.is_empty(), crossing) {
        (true, false) => String::new(),
        (true, true) => {
            "No curve encloses another, so the best depends on the threshold.".to_owned()
        }
        (false, false) => format!("On these rows, {}.", facts.join("; ")),
        (false, true) => format!("On these rows, {}. The other pairs cross.", facts.join("; ")),
    }
}
