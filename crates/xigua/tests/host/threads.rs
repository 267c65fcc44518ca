//! Sharing a process: a busy pool, and cancellation.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use xigua::prelude::*;
use xigua::runs::Job;
use xigua::{CancellationToken, Error};

use crate::{classes, numbers, spec};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[test]
fn a_long_task_of_the_host_does_not_block_an_experiment() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let ((started, is_started), (release, is_released)) = (mpsc::channel(), mpsc::channel());
    let (report, outcome) = mpsc::channel();
    pool.spawn(move || {
        started.send(()).unwrap();
        report.send(is_released.recv_timeout(PATIENCE)).unwrap();
    });
    is_started.recv().unwrap();
    let experiment = Experiment::new(&classes(60, 1.0, 0)).protocol(Protocol::k_fold(3, 1));
    pool.install(|| experiment.run()).unwrap();
    _ = release.send(());
    assert_eq!(outcome.recv().unwrap(), Ok(()), "the experiment waited for the task");
}

/// Cancels the token at the start of its first fit, and counts its fits.
struct Cancelling(LearnerSpec, CancellationToken, Arc<AtomicUsize>);

impl Learner for Cancelling {
    type Model = <LearnerSpec as Learner>::Model;

    fn fit(&self, train: &View<'_>, seed: Seed) -> xigua::Result<Self::Model> {
        self.1.cancel();
        self.2.fetch_add(1, Ordering::Relaxed);
        let model = self.0.fit(train, seed);
        assert_eq!(model.as_ref().err(), Some(&Error::Cancelled), "{}", self.0.name());
        model
    }
}

#[test]
fn cancelling_stops_the_fit_in_hand_and_starts_no_other() {
    let kinds =
        "random-forest bagging random-subspace gradient-boosting adaboost lpboost neural-network";
    let kinds = kinds.split(' ').map(|kind| format!("kind = '{kind}'"));
    for keys in kinds.chain(["kind = 'tree', tune = { max_depth = [1, 2] }".to_owned()]) {
        let (data, token, fits) =
            (classes(80, 1.0, 0), CancellationToken::default(), Arc::default());
        let learner = Cancelling(spec(&keys), token.clone(), Arc::clone(&fits));
        assert!(learner.fit(&data.view().cancel_on(&token), Seed::new(0)).is_err());

        let token = CancellationToken::default();
        let learner = Cancelling(spec(&keys), token.clone(), Arc::clone(&fits));
        let outcome = Experiment::new(&data).custom("it", learner).cancel_on(&token).run();
        assert_eq!(outcome.err(), Some(Error::Cancelled));
        assert!(fits.load(Ordering::Relaxed) <= 1 + rayon::current_num_threads());
    }
}

#[test]
fn a_cancelled_job_goes_on_to_the_same_answer() {
    let experiment = Experiment::new(&numbers(80, 1.0, 0)).protocol(Protocol::k_fold(10, 100));
    let experiment = experiment.learner(spec("kind = 'random-forest', trees = 5"));
    let (out, token) = (tempfile::tempdir().unwrap(), CancellationToken::default());
    let job = || Job::of("line", experiment.clone(), Some(out.path())).unwrap();
    let stop = |progress: xigua::eval::Progress| {
        // The fits of the first tenth of a second are not stored.
        std::thread::sleep(Duration::from_millis(30));
        if progress.done >= 10 * rayon::current_num_threads() {
            token.cancel();
        }
    };
    assert_eq!(job().cancel_on(&token).run(&stop).err(), Some(Error::Cancelled));
    assert!(!out.path().join("result.json").exists());

    let finished = job().run(&|_| {}).unwrap();
    assert!(finished.resumed > 0);
    assert_eq!(finished.answer.findings, experiment.clone().run().unwrap().findings);
}
