//! One module for each command, and the arguments that several share.

pub(crate) mod add;
pub(crate) mod cluster;
pub(crate) mod completions;
pub(crate) mod experiment;
pub(crate) mod export;
pub(crate) mod inspect;
pub(crate) mod merge;
pub(crate) mod predict;
pub(crate) mod rank;
mod reading;
pub(crate) mod report;
mod running;
pub(crate) mod score;

use xigua_io::TaskKind;

use reading::Reading;

#[derive(clap::Args)]
struct TaskArgs {
    /// classification or regression [default: as the values suggest]
    #[arg(long)]
    task: Option<TaskKind>,
    /// The class that counts as positive [default: one such as yes or 1, or else the rarer]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
}
