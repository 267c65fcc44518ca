//! Talking to Slurm: `squeue` and `sbatch`.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use xigua_core::{Error, Result};

/// A study's jobs that are waiting or running.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) shards: BTreeSet<usize>,
    pub(super) arrays: BTreeSet<String>,
    pub(super) has_merge: bool,
}

impl Queue {
    /// With no answer from `squeue` it seems empty. A shard that runs twice only waits for itself.
    pub(super) fn of(name: &str) -> Self {
        let options = ["--noheader", "--array", "--format=%F %K", "--states=PD,R,S,CF,RQ"];
        let listing = Command::new("squeue").args(options).args(["--name", name]).output();
        let listing = listing.map_or(Vec::new(), |output| output.stdout);
        let mut queue = Self::default();
        for (job, task) in
            String::from_utf8_lossy(&listing).lines().filter_map(|line| line.trim().split_once(' '))
        {
            match task.parse() {
                Ok(shard) => {
                    queue.shards.insert(shard);
                    queue.arrays.insert(job.to_owned());
                }
                Err(_) => queue.has_merge = true,
            }
        }
        queue
    }
}

/// Submits a `script`, and returns its job id.
pub(super) fn sbatch(options: &[String], script: &str) -> Result<String> {
    let mut command = Command::new("sbatch");
    command.args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        // If it has refused its options and gone, what it printed says more than a broken pipe.
        child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        child.wait_with_output()
    });
    let output = output.map_err(|cause| {
        Error::Failed(format!(
            "cannot run sbatch ({cause}): use `slurm=` on a login node of a cluster"
        ))
    })?;
    let [printed, complaint] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let id = printed.lines().last().and_then(|line| line.trim().split(';').next());
    match id.filter(|id| output.status.success() && id.parse::<u64>().is_ok()) {
        Some(id) => Ok(id.to_owned()),
        None => {
            Err(Error::Failed(format!("sbatch took no job: {}{}", printed, complaint.trim_end())))
        }
    }
}
