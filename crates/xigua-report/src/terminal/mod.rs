//! Text for a terminal. Each function gives whole lines, ready to print.

mod answer;
mod model;
mod ranking;

use std::fmt::{self, Display};

use xigua_core::text::{count, grouped, printable, significant, with_flags};
use xigua_eval::{ExternalScores, Segment};
use xigua_metrics::Metric;

use crate::grid::Grid;
use crate::segments::Segments;
use crate::text::printable_except;
pub(crate) use answer::leaderboard;
pub use answer::{answer, answer_spelled, heading};
pub use model::model;
pub(crate) use model::summary_grid;
pub(crate) use ranking::ranks;
pub use ranking::{ranking, standings};

/// A message of several lines, such as an error, that may quote a user's text. The settings
/// that it names as remedies become flags.
pub fn message(message: &impl Display) -> String {
    printable_except(&with_flags(&message.to_string()), &['\n'])
}

/// The scores of predictions that were made elsewhere.
pub fn external_scores(scores: &ExternalScores) -> impl Display {
    fmt::from_fn(|f| {
        write!(f, "{}.", count(scores.rows, "row"))?;
        if scores.rows_without_truth > 0 {
            write!(f, " Left out {} without a true value.", grouped(scores.rows_without_truth))?;
        }
        if let Some(positive) = &scores.positive {
            write!(f, " Positive class \"{}\".", printable(positive))?;
        }
        let mut grid = Grid::new(["metric", "value"]);
        for name in scores.order.iter().map(ToString::to_string) {
            let reason =
                || format!("undefined: {}", scores.values.undefined.get(&name).map_or("", |r| r));
            let value = scores.values.metrics.get(&name).copied().flatten();
            grid.push([&name, &value.map_or_else(reason, |value| significant(value, 6))]);
        }
        write!(f, "\n\n{grid}")?;
        scores.order.first().map_or(Ok(()), |&metric| write_segments(f, &scores.segments, metric))
    })
}

fn write_segments(f: &mut fmt::Formatter<'_>, segments: &[Segment], metric: Metric) -> fmt::Result {
    Segments::by_column(segments, metric).try_for_each(|column| {
        write!(f, "\n{}", column.grid())?;
        column.remark().iter().try_for_each(|remark| writeln!(f, "{remark}"))
    })
}
