//! A whole report, and its formats.

use xigua_eval::BenchmarkRanking;
use xigua_eval::evidence::{Evidence, Reported};

use crate::document::Document;
use crate::sections;

/// The answers of an experiment, with their evidence in tables and charts.
///
/// ```
/// use xigua_experiment::{Experiment, evidence::Evidence};
/// use xigua_report::Report;
///
/// let answer = Experiment::new(&xigua_io::bundled::watermelons()).run()?;
/// let report = Report::of_table(&Evidence::new("melons", &answer.findings, &answer.run));
/// assert!(report.html().contains("<h1>melons</h1>"));
/// assert!(report.charts().any(|(file, _)| file.ends_with("-roc.svg")));
/// # Ok::<(), xigua_core::Error>(())
/// ```
pub struct Report(Document);

impl Report {
    /// The report of a run folder.
    pub fn new(reported: &Reported) -> Self {
        match reported {
            Reported::Table(evidence) => Self::of_table(evidence),
            Reported::Tables(standings) => Self::of_tables(standings),
        }
    }

    /// The report of an experiment on one table.
    pub fn of_table(evidence: &Evidence) -> Self {
        Self(sections::of_table(evidence))
    }

    /// The report of learners ranked over several tables.
    pub fn of_tables(standings: &BenchmarkRanking) -> Self {
        Self(sections::of_tables(standings))
    }

    /// One page, which has no script and loads nothing.
    pub fn html(&self) -> String {
        self.0.html()
    }

    /// Markdown, whose figures link to the [`charts`](Self::charts) as files in `folder`.
    pub fn markdown(&self, folder: &str) -> String {
        self.0.markdown(folder)
    }

    /// A whole document for XeLaTeX, with the charts in TikZ.
    pub fn latex(&self) -> String {
        self.0.latex()
    }

    /// Each chart's file name and SVG.
    pub fn charts(&self) -> impl Iterator<Item = (String, String)> {
        self.0.figures().map(|figure| (figure.file_name(), figure.plot.svg()))
    }
}

/// The [`Renderer`](xigua_eval::evidence::Renderer) of `report.html`.
pub fn html(reported: &Reported) -> String {
    Report::new(reported).html()
}
