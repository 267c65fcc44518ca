//! What the commands that fit have in common: threads, progress and the printed answer.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use xigua_core::Error;
use xigua_eval::Progress;
use xigua_report::terminal;
use xigua_runs::{Finished, RunFolder, Study};

use crate::messages;
use crate::output::{self, Outcome};

#[derive(clap::Args)]
pub(super) struct Threads {
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

impl Threads {
    pub(super) fn count(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    pub(super) fn install(&self, work: impl FnOnce() -> Outcome + Send) -> Outcome {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.count().unwrap_or(0));
        let pool = (pool.stack_size(8 << 20).build())
            .map_err(|cause| Error::Failed(format!("cannot start the threads: {cause}")))?;
        pool.install(work)
    }
}

/// Runs a study, and prints each table's answer as it comes.
pub(super) fn carry_out(study: Study) -> Outcome {
    let (folder, bar) = (study.folder().clone(), Bar::new());
    announce_wait(&folder);
    let gap = if study.plan().tables.is_empty() { "" } else { "\n" };
    let (mut printed, mut failures) = (Ok(()), Ok(()));
    let standings = study.reporting(xigua_report::html).run(
        &|progress| bar.show(progress),
        &mut |finished| {
            bar.0.finish_and_clear();
            let outcome = print_answer(&finished, gap);
            if printed.is_ok() && failures.is_ok() {
                (printed, failures) = (outcome, finished.answer.findings.check_failures());
            }
        },
    )?;
    if let Some(standings) = standings {
        let written = messages::written(&folder, &["report.html", "ranking.json", "plan.toml"]);
        output::print(&format_args!("{}\n{written}", terminal::standings(&standings)))?;
    }
    printed?;
    Ok(failures?)
}

fn print_answer(finished: &Finished, gap: &str) -> Outcome {
    output::remark(&messages::reuse(finished));
    let answer = terminal::answer(&finished.table, &finished.answer.findings);
    let written = messages::written(&finished.folder, &finished.files);
    output::print(&format_args!("{answer}\n{written}{gap}"))
}

pub(super) fn announce_wait(folder: &RunFolder) {
    if folder.is_in_use() {
        let path = folder.path().display();
        output::remark(&format_args!("Waiting for another process to finish with {path}.\n"));
    }
}

/// A bar on standard error, which shows only on a terminal and clears itself.
pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} fits, {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub(super) fn show(&self, Progress { done, total }: Progress) {
        if self.0.is_hidden() {
            return;
        }
        if done == 0 {
            self.0.reset();
        }
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
    }
}
