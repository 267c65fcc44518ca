//! Whether learners, or the members of an ensemble, make the same errors.

use xigua_eval::diagnosis::Members;
use xigua_eval::evidence::ErrorCorrelation;
use xigua_metrics::Metric;

use super::Case;
use crate::chart::{Axis, Mark, Pen, Plot, Point};
use crate::document::Writer;
use crate::grid::Grid;
use crate::wording::score;

impl Case<'_> {
    pub(super) fn error_correlation(&self, out: &mut Writer<'_>) {
        let Some(ErrorCorrelation { learners, correlations, kappa_error, .. }) =
            &self.evidence.error_correlation
        else {
            return;
        };
        let defined = correlations.iter().filter_map(|&(pair, r)| Some((pair, r?)));
        let Some(([a, b], least)) = defined.clone().min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return;
        };
        out.text(&format!(
            "Combining learners helps most when each is accurate and they err on different rows. \
             Over {}, the errors of {} and {} are the least alike, with a correlation of {least:.2}.",
            self.source(true),
            learners[a],
            learners[b]
        ));
        let cell = |row: usize, column: usize| match defined
            .clone()
            .find(|(pair, _)| *pair == [row.min(column), row.max(column)])
        {
            Some((_, r)) => (r.abs(), format!("{r:.2}").replace("0.", ".")),
            None => (0.0, if row == column { "" } else { "-" }.to_owned()),
        };
        let names: Vec<&str> = learners.iter().map(String::as_str).collect();
        let what = if self.findings.data.classes.is_some() { "being wrong" } else { "residuals" };
        let mut caption = format!("The correlation of {what} between the best learners.");
        if defined.clone().count() < correlations.len() {
            caption += " A learner whose errors do not vary has none.";
        }
        out.figure("error-correlation", &caption, Plot::heat_map(["", ""], &names, cell));

        if kappa_error.len() > 1 {
            let mut plot = kappa_error_plot(kappa_error.iter().map(|pair| pair.1));
            let leaders = format!("pairs with {}", learners[0]);
            for &([first, _], point) in kappa_error {
                let (name, pen) = if first == 0 {
                    (&*leaders, Pen::MAIN)
                } else {
                    ("other pairs", Pen::SERIES[4])
                };
                plot.explain(name, pen);
                plot.mark(Mark::Dots(vec![point], pen));
            }
            out.figure("kappa-error", &kappa_error_caption("those learners"), plot);
        }
    }

    pub(super) fn members(&self, out: &mut Writer<'_>) {
        let mut grid = Grid::new(["ensemble", "members' MSE", "ambiguity", "MSE of their mean"]);
        for (learner, members) in self.diagnosed(|made| &made.members) {
            match members {
                Members::KappaError(points) if points.is_empty() => {}
                Members::KappaError(points) => {
                    let mut plot = kappa_error_plot(points.iter().copied());
                    plot.mark(Mark::Cloud(points.clone(), Pen::MAIN.0));
                    out.figure(
                        "kappa-error",
                        &kappa_error_caption(&format!("the members of {learner}")),
                        plot,
                    );
                }
                &Members::Ambiguity([error, ambiguity]) => {
                    let cells = [error, ambiguity, error - ambiguity]
                        .map(|value| score(Metric::Mse, value));
                    grid.push([learner.to_owned()].into_iter().chain(cells));
                }
            }
        }
        out.table("The ensemble's error is its members' mean error minus their ambiguity, which is their variance.", grid);
    }
}

fn kappa_error_plot(points: impl Iterator<Item = Point> + Clone) -> Plot {
    let across = Axis::around("kappa (agreement)", points.clone().map(|point| point[0]));
    Plot::new(across, Axis::around("mean error rate", points.map(|point| point[1])))
}

fn kappa_error_caption(of: &str) -> String {
    format!(
        "Kappa-error diagram of {of}. Each dot is a pair: lower is more accurate, and further left more diverse."
    )
}
