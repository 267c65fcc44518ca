//! The diagnoses that cost fits, if the run made any.

use xigua_core::text::grouped;
use xigua_eval::diagnosis::{BiasVariance, CurvePoint, Diagnosis, PermutationImportance, Trend};
use xigua_metrics::Metric;

use super::{Case, FEATURES, first_of, percent};
use crate::chart::{Axis, Pen, Plot, Point};
use crate::document::Writer;
use crate::grid::Grid;
use crate::wording;

impl<'a> Case<'a> {
    /// One part of each learner's diagnosis, the best learner first.
    pub(super) fn diagnosed<T>(&self, part: fn(&Diagnosis) -> &Option<T>) -> Vec<(&'a str, &'a T)> {
        let of = |name: &String| self.evidence.diagnoses.iter().find(|made| made.learner == *name);
        let all = self.evidence.learners.iter().filter_map(|learner| of(&learner.info.name));
        all.filter_map(|made| Some((&*made.learner, part(made).as_ref()?))).collect()
    }

    pub(super) fn learning_curves(&self, out: &mut Writer<'_>) {
        for (learner, curve) in self.diagnosed(|made| &made.learning_curve) {
            let points: Vec<_> =
                curve.points.iter().map(|point| (point.rows as f64, point)).collect();
            let across =
                Axis::around("training rows", points.iter().map(|(rows, _)| *rows).chain([0.0]));
            let trend = curve.trend.map(|trend| self.trend(trend)).unwrap_or_default();
            self.curve(
                out,
                "learning-curve",
                &format!("Learning curve of {learner}.{trend}"),
                across,
                &points,
            );
        }
    }

    fn trend(&self, Trend { gain, improved, folds, still_rising, .. }: Trend) -> String {
        let answer = match still_rising {
            true => "More data would probably help",
            false => "More data is not shown to help",
        };
        let (name, size) = (&self.name, self.score(gain.abs()));
        let change = if gain < 0.0 { "worse" } else { "better" };
        format!(
            " {answer}: going from half of the rows to all made {name} {change} by {size}, with a \
             gain on {improved} of {folds} folds."
        )
    }

    pub(super) fn validation_curves(&self, out: &mut Writer<'_>) {
        for (learner, curve) in self.diagnosed(|made| &made.validation_curve) {
            let labels: Vec<String> = curve.points.iter().map(|(label, _)| label.clone()).collect();
            let points: Vec<_> =
                (0..).map(f64::from).zip(curve.points.iter().map(|point| &point.1)).collect();
            let mut caption = format!("How {} moves the scores of {learner}.", curve.setting);
            if let Some(best) = curve.best.and_then(|at| labels.get(at)) {
                caption += &format!(
                    " The test score is best at {best}, which is optimistic: tune the \
                     setting to get an unbiased score."
                );
            }
            self.curve(
                out,
                "validation-curve",
                &caption,
                Axis::steps(&curve.setting, &labels),
                &points,
            );
        }
    }

    fn curve(
        &self,
        out: &mut Writer<'_>,
        kind: &'static str,
        caption: &str,
        across: Axis,
        points: &[(f64, &CurvePoint)],
    ) {
        let series = |of: fn(&CurvePoint) -> Option<f64>| -> Vec<Point> {
            points.iter().filter_map(|&(at, point)| Some([at, of(point)?])).collect()
        };
        let (test, training) =
            (series(|point| point.test.clone().ok()), series(|point| point.training));
        let mut caption = caption.to_owned();
        if let Some(reason) = points.iter().find_map(|(_, point)| point.test.as_ref().err()) {
            let lacking = grouped(points.len() - test.len());
            caption +=
                &format!(" Points without a score: {lacking} of {} ({reason}).", points.len());
        }
        if test.is_empty() {
            return out.text(&caption);
        }
        let up =
            Axis::around(&self.axis_title(), test.iter().chain(&training).map(|point| point[1]));
        let mut plot = Plot::new(across, up).low();
        plot.explain("test", Pen::MAIN);
        plot.series("training", training, Pen::SECOND);
        plot.series("test", test, Pen::MAIN);
        out.figure(kind, &caption, plot);
    }

    pub(super) fn bias_variance(&self, out: &mut Writer<'_>) {
        let learners = self.diagnosed(|made| &made.bias_variance);
        let Some(&(_, &BiasVariance { metric, samples, .. })) = learners.first() else { return };
        let names: Vec<&str> = learners.iter().map(|(name, _)| *name).collect();
        let error = if metric == Metric::Brier { "Brier score" } else { "MSE" };
        let totals = learners.iter().map(|(_, parts)| parts.bias + parts.variance).chain([0.0]);
        let mut plot = Plot::rows(Axis::around(error, totals), &names);
        let parts = ["squared bias and noise", "variance"];
        plot.explain(parts[0], Pen::MAIN);
        plot.explain(parts[1], Pen::SECOND);
        let mut grid = Grid::new(["learner", parts[0], parts[1], "its share"]);
        for (row, &(learner, &BiasVariance { bias, variance, .. })) in learners.iter().enumerate() {
            let total = bias + variance;
            plot.bar(row, [0.0, bias], Pen::MAIN.0);
            plot.bar(row, [bias, total], Pen::SECOND.0);
            let share = if total > 0.0 { percent(variance / total) } else { String::new() };
            grid.push([
                learner,
                &wording::score(metric, bias),
                &wording::score(metric, variance),
                &share,
            ]);
        }
        let caption = "Where the error comes from. More rows, averaging or a simpler model cut \
                       variance. Better features or a more flexible model cut bias. Noise is the \
                       same for every learner, and one table cannot tell it from bias.";
        out.figure("bias-variance", caption, plot);
        let caption = format!("The parts of the {error}, over {samples} bootstrap samples.");
        out.table(&caption, grid);
    }

    pub(super) fn importance(&self, out: &mut Writer<'_>) {
        let learners = self.diagnosed(|made| &made.importance);
        if !learners.is_empty() {
            out.text(
                "How much worse test rows are predicted once a feature is shuffled among them: the \
                 mean and the range over the folds. Correlated features may \
                 all seem unimportant.",
            );
        }
        for (learner, all) in learners {
            let shown = &all[..all.len().min(FEATURES)];
            let names: Vec<&str> = shown.iter().map(|entry| &*entry.feature).collect();
            let values = shown.iter().flat_map(|entry| entry.range).chain([0.0]);
            let mut plot =
                Plot::rows(Axis::around(&format!("loss of {}", self.name), values), &names);
            plot.guide_at(0.0);
            for (row, PermutationImportance { loss, range, .. }) in shown.iter().enumerate() {
                plot.estimate(row, *loss, Some(*range), Pen::MAIN);
            }
            let caption = format!(
                "Permutation importance for {learner}{}.",
                first_of(shown.len(), all.len())
            );
            out.figure("permutation-importance", &caption, plot);
        }
    }
}
