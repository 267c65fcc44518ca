//! Run folders for data in memory.

use std::fs;

use xigua::eval::RunNote;
use xigua::prelude::*;
use xigua::runs::{Finished, Job, RunFolder};

use crate::numbers;

fn run(experiment: Experiment, out: &tempfile::TempDir) -> Finished {
    let job = Job::of("line", experiment, Some(out.path())).unwrap();
    job.reporting(xigua::report::html).run(&|_| {}).unwrap()
}

fn with_baseline() -> Experiment {
    let experiment = Experiment::new(&numbers(60, 2.0, 0)).protocol(Protocol::k_fold(3, 2));
    experiment.learner(Baseline::default())
}

#[test]
fn a_folder_holds_the_answer_that_memory_gives() {
    let (experiment, out) =
        (with_baseline().learner(LeastSquares::default()), tempfile::tempdir().unwrap());
    assert_eq!(run(experiment.clone(), &out).files, ["report.html", "model.json", "result.json"]);
    assert_eq!(run(experiment.clone(), &out).reused, ["baseline", "least-squares"]);
    let stored = RunFolder::open(out.path()).unwrap().findings().unwrap();
    assert_eq!(stored, experiment.run().unwrap().findings);
    assert!(Job::of("line", Experiment::new(&numbers(60, 2.0, 1)), Some(out.path())).is_err());
}

#[test]
fn a_changed_learner_of_one_s_own_is_never_judged_by_its_old_fits() {
    let out = tempfile::tempdir().unwrap();
    let with = |l2| with_baseline().custom("mine", LeastSquares { l2, ..Default::default() });
    assert!(run(with(1e12), &out).answer.findings.winner.expected > 3.0);

    let Finished { answer, reused, .. } = run(with(0.0), &out);
    assert!(answer.findings.winner.expected < 2.0 && reused == ["baseline"]);
    assert!(matches!(answer.findings.notes[0], RunNote::WinnerNotSaved { .. }));
    assert_eq!(SavedModel::load(out.path()).unwrap().learner.name(), "baseline");
}

#[test]
fn a_store_of_a_later_format_refuses_neither_the_model_nor_the_result() {
    let out = tempfile::tempdir().unwrap();
    let folder = run(with_baseline(), &out).folder;
    let index = out.path().join("store/run.json");
    let mut json: serde_json::Value = serde_json::from_slice(&fs::read(&index).unwrap()).unwrap();
    json["format"] = 99.into();
    fs::write(index, json.to_string()).unwrap();
    assert!(folder.run().unwrap_err().to_string().contains("99"));
    assert!(folder.findings().is_ok() && SavedModel::load(out.path()).is_ok());
}

#[test]
fn a_cancelled_rerun_leaves_the_finished_run_whole() {
    let (out, token) = (tempfile::tempdir().unwrap(), xigua::CancellationToken::default());
    let with = |l2| with_baseline().custom("mine", LeastSquares { l2, ..Default::default() });
    let Finished { answer, folder, .. } = run(with(0.0), &out);
    let job = Job::of("line", with(1e12), Some(out.path())).unwrap().cancel_on(&token);
    let at_the_end = |at: xigua::eval::Progress| (at.done == at.total).then(|| token.cancel());
    assert!(job.run(&|progress| _ = at_the_end(progress)).is_err());
    assert_eq!(folder.run().unwrap().0.learners[1].tests, answer.run.learners[1].tests);
}
