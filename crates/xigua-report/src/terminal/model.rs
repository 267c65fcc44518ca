//! A saved model.

use std::fmt::{self, Display};

use xigua_core::Task;
use xigua_core::text::{count, printable, significant};
use xigua_eval::{ModelSummary, SummaryTable};

use crate::grid::Grid;
use crate::wording;

/// What a model is, what it reads, and what it has learned.
pub fn model(model: &ModelSummary) -> impl Display {
    fmt::from_fn(|f| {
        let ModelSummary { learner, settings, schema, notes, tables } = model;
        let predicts = match &schema.task {
            Task::Regression => "a number".to_owned(),
            Task::Classification(classes) => format!("one of {}", classes.names().join(", ")),
        };
        let features = count(schema.features.len(), "feature");
        let heading =
            format!("{learner} predicts \"{}\" ({predicts}) from {features}.", schema.target);
        let names: Vec<&str> = schema.features.iter().map(|field| field.name.as_str()).collect();
        let facts = [format!("Learner: {settings}"), format!("Features: {}", names.join(", "))];
        writeln!(f, "{}", printable(&heading))?;
        facts
            .into_iter()
            .chain(notes.iter().map(wording::note))
            .try_for_each(|line| writeln!(f, "  {}", printable(&line)))?;
        tables.iter().try_for_each(|table| {
            write!(f, "\n{}\n{}", printable(&table.title), summary_grid(table, usize::MAX, 6))
        })
    })
}

/// The first `rows` of a table, to so many significant `digits`.
pub(crate) fn summary_grid(table: &SummaryTable, rows: usize, digits: i32) -> Grid {
    let mut grid = Grid::new(&table.headings).right_aligned(1..table.headings.len());
    for (label, values) in table.rows.iter().take(rows) {
        let cell = |value: &Option<f64>| {
            value.map(|number| significant(number, digits)).unwrap_or_default()
        };
        grid.push([label.clone()].into_iter().chain(values.iter().map(cell)));
    }
    grid
}
