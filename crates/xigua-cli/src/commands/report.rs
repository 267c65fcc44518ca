//! `xigua report`.

use std::fs;
use std::path::{Path, PathBuf};

use xigua_core::Error;
use xigua_report::Report;
use xigua_runs::RunFolder;

use crate::output::{self, Outcome};

/// Print the report of a stored run, without fitting anything
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  xigua report runs/churn-3fa9c2d1 > report.html
  xigua report runs/churn-3fa9c2d1 --format markdown --charts figures > report.md
  xigua report runs/churn-3fa9c2d1 --format latex > report.tex && xelatex report.tex")]
pub(crate) struct Args {
    /// The run folder
    run: PathBuf,
    /// What to print
    #[arg(long, default_value = "html")]
    format: Format,
    /// Write each chart here as an SVG file [default for markdown, which links to them: RUN/charts]
    #[arg(long, value_name = "FOLDER")]
    charts: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One page that needs no other file
    Html,
    /// Text with tables, and links to the charts
    Markdown,
    /// One file for xelatex, charts included
    Latex,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let folder = RunFolder::open(&self.run)?;
        let report = Report::new(&folder.reported()?);
        let usual = || (self.format == Format::Markdown).then(|| self.run.join("charts"));
        let charts = self.charts.or_else(usual);
        if let Some(charts) = &charts {
            write_charts(&report, charts)?;
        }
        output::print(&match self.format {
            Format::Html => report.html(),
            Format::Markdown => report.markdown(&charts.unwrap_or_default().to_string_lossy()),
            Format::Latex => report.latex(),
        })
    }
}

fn write_charts(report: &Report, folder: &Path) -> Outcome {
    let write = |(name, svg)| fs::write(folder.join::<String>(name), svg);
    let written = fs::create_dir_all(folder).and_then(|()| report.charts().try_for_each(write));
    let folder = folder.display();
    written.map_err(|cause| {
        Error::Failed(format!(
            "cannot write charts to {folder}: {cause}; choose another with --charts"
        ))
    })?;
    output::remark(&format_args!("Wrote the charts to {folder}\n"));
    Ok(())
}
