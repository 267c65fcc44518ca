use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rayon::prelude::*;
use xigua_core::{CrossPredictions, Error, Folds, Learner, Model, Predictions, Result, Rows};
use xigua_core::{Seed, View};
use xigua_eval::{FitOptions, NoteCount, Progress, Run};
use xigua_experiment::{Experiment, LearnerSpec, Scoring};
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_split::Protocol;

use crate::{Constant, guess, in_order, noisy_line, numbers};

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Each learner's name and all its predictions.
fn contents(run: &Run) -> Vec<impl PartialEq + std::fmt::Debug> {
    let each = run.learners.iter();
    each.map(|made| (&made.info.name, &made.tests, &made.training, &made.companion)).collect()
}

fn untrained() -> Scoring {
    Scoring { training_scores: false, ..Scoring::default() }
}

#[test]
fn a_failed_fit_is_named_and_never_wins() {
    let lacks_row_two = |train: &View<'_>| train.ids().contains(&0) && !train.ids().contains(&2);
    let spoilt = |spoil: fn() -> Result<f64>| {
        guess(move |train, _| if lacks_row_two(train) { spoil() } else { Ok(1.0) })
    };
    let findings = Experiment::new(&numbers(&[1.0; 6]))
        .custom("errs", spoilt(|| Err(Error::Fit("no luck".into()))))
        .custom("panics", spoilt(|| panic!("a bug")))
        .custom("infinite", spoilt(|| Ok(f64::INFINITY)))
        .custom("poor", guess(|_, _| Ok(9.0)))
        .protocol(in_order(3))
        .run()
        .unwrap()
        .findings;
    assert_eq!(findings.ranking, ["poor"]);
    for (learner, reason) in findings.learners.iter().zip(["no luck", "a bug", "not finite"]) {
        let (failure, mse) = (learner.failure.as_ref().unwrap(), &learner.metrics["mse"]);
        assert!(failure.reason.contains(reason), "{failure:?}");
        assert_eq!((failure.splits, failure.first), (1, 1));
        assert_eq!((mse.mean, &mse.per_split[..]), (None, &[Some(0.0), None, Some(0.0)][..]));
    }
    assert!(!findings.check_failures().unwrap_err().is_bad_input());
}

#[test]
fn it_is_an_error_if_every_learner_fails() {
    let hopeless = guess(|_, _| Err(Error::Fit("no luck".into())));
    let error = Experiment::new(&noisy_line(20, 1.0)).custom("a", hopeless).run().unwrap_err();
    assert!(!error.is_bad_input() && error.to_string().contains("no luck"), "{error}");
}

#[test]
fn an_unsuitable_learner_is_refused_before_any_real_fit() {
    let unsuitable: [LearnerSpec; 3] = [
        Logistic::default().into(),
        LeastSquares { l2: -1.0, ..LeastSquares::default() }.into(),
        LearnerSpec::from(LeastSquares::default()).on_columns(["z"]),
    ];
    for (learner, cause) in unsuitable.into_iter().zip(["holds numbers", "`l2`", "\"z\""]) {
        let largest = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&largest);
        let slow = guess(move |train, _| Ok(seen.fetch_max(train.len(), SeqCst) as f64));
        let experiment = Experiment::new(&noisy_line(1000, 1.0));
        let error =
            experiment.clone().custom("slow", slow).learner(learner.clone()).run().unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
        assert!(largest.load(SeqCst) < 100);
        assert_eq!(experiment.learner(learner).run().unwrap_err().to_string(), error.to_string());
    }
}

#[test]
fn a_learner_that_only_needs_more_rows_than_the_trial_has_is_not_refused() {
    let choosy = guess(|train, _| match train.len() {
        ..50 => Err(Error::setting("folds", "is too large")),
        _ => Ok(0.0),
    });
    let experiment = Experiment::new(&noisy_line(100, 0.0)).learner(Baseline::default());
    assert_eq!(experiment.custom("choosy", choosy).run().unwrap().findings.ranking.len(), 2);
}

#[test]
fn a_learner_gets_the_same_seeds_whatever_else_runs() {
    let random = guess(|_, seed| Ok(seed.rng().unit()));
    let experiment = Experiment::new(&noisy_line(30, 0.0)).protocol(Protocol::k_fold(3, 2));
    let alone = on_threads(1, || experiment.clone().custom("a", random.clone()).run().unwrap());
    let both = experiment.custom("b", random.clone()).custom("a", random);
    let both = on_threads(3, || both.run().unwrap());
    assert_eq!(contents(&alone.run)[0], contents(&both.run)[1]);

    let pieces = both.run.learners.iter().flat_map(|fits| &fits.tests);
    let guesses = pieces.map(|piece| piece.outcome.as_ref().unwrap().values()[0].to_bits());
    assert_eq!(guesses.collect::<std::collections::BTreeSet<_>>().len(), 12);
}

#[derive(Clone, Default)]
struct Census {
    alive: Arc<AtomicUsize>,
    most: Arc<AtomicUsize>,
}

struct Counted(Census);

impl Learner for Census {
    type Model = Counted;

    fn fit(&self, _: &View<'_>, _: Seed) -> Result<Counted> {
        self.most.fetch_max(self.alive.fetch_add(1, SeqCst) + 1, SeqCst);
        let pause = |micros| std::thread::sleep(std::time::Duration::from_micros(micros));
        [50, 900, 50, 400].into_par_iter().for_each(pause);
        Ok(Counted(self.clone()))
    }
}

impl Model for Counted {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        Constant(0.0).predict(rows)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.alive.fetch_sub(1, SeqCst);
    }
}

#[test]
fn a_thread_keeps_one_model_alive_although_fits_use_rayon() {
    let census = Census::default();
    let experiment = Experiment::new(&noisy_line(30, 0.0)).custom("census", census.clone());
    on_threads(4, || experiment.run().unwrap());
    assert!((2..=4).contains(&census.most.load(SeqCst)), "{:?}", census.most);
}

/// Its shortcut predicts -1, except that it declines fold 1 and botches fold 2. Its fits predict 7.
#[derive(Clone, Default)]
struct Hasty(Arc<AtomicUsize>);

impl Learner for Hasty {
    type Model = Constant;

    fn fit(&self, _: &View<'_>, _: Seed) -> Result<Constant> {
        self.0.fetch_add(1, SeqCst);
        Ok(Constant(7.0))
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        let botches = folds.count() < 10;
        let value = |&fold: &u32| if botches && fold == 2 { f64::NAN } else { -1.0 };
        Some(CrossPredictions {
            predictions: Predictions::numbers(folds.of_row().iter().map(value).collect()),
            declined: vec![1],
            notes: [0, 1, 3].map(|fold| (fold, "It hurried.".to_owned().into())).into(),
        })
    }
}

#[test]
fn folds_that_a_shortcut_declines_or_botches_are_fitted() {
    let experiment = Experiment::new(&noisy_line(8, 0.0)).custom("hasty", Hasty::default());
    let answer = experiment.protocol(Protocol::k_fold(4, 2)).run().unwrap();
    let repeat = [-1.0, -1.0, 7.0, 7.0, 7.0, 7.0, -1.0, -1.0];
    assert_eq!(answer.run.learners[0].pooled().unwrap().values(), repeat.repeat(2));
    assert_eq!(
        answer.findings.learners[0].notes,
        [NoteCount { note: "It hurried.".to_owned().into(), splits: 4 }]
    );
}

#[test]
fn leave_one_out_with_a_shortcut_takes_a_few_fits() {
    let hasty = Hasty::default();
    let experiment = Experiment::new(&noisy_line(100_000, 0.0)).custom("hasty", hasty.clone());
    let answer = experiment.protocol(Protocol::LeaveOneOut).run().unwrap();
    // The declined row, three training scores, the refit, and a fold of each companion repeat.
    assert_eq!(hasty.0.load(SeqCst), 5 + 5);
    let fits = &answer.run.learners[0];
    assert_eq!(fits.tests.len(), 3);
    assert_eq!(fits.pooled().unwrap().values()[..3], [-1.0, 7.0, -1.0]);
}

#[test]
fn only_missing_splits_are_fitted_and_they_come_out_as_before() {
    let experiment = Experiment::new(&noisy_line(40, 0.1)).learner(LeastSquares::default());
    let experiment = experiment.custom("random", guess(|_, seed| Ok(seed.rng().normal())));
    let evaluation =
        experiment.protocol(Protocol::k_fold(5, 2)).scoring(untrained()).prepare().unwrap();
    let mut whole = evaluation.empty_run();
    evaluation.fit(&mut whole, FitOptions::default()).unwrap();

    let mut resumed = whole.clone();
    resumed.learners.iter_mut().for_each(|fits| drop(fits.tests.drain(3..7)));
    assert!(resumed.score(evaluation.scoring()).is_err());
    let done = AtomicUsize::new(0);
    let progress = &|progress: Progress| _ = done.fetch_max(progress.done, SeqCst);
    evaluation.fit(&mut resumed, FitOptions { progress, ..Default::default() }).unwrap();
    assert_eq!(done.into_inner(), 8);
    assert!(contents(&resumed) == contents(&whole));
    assert_eq!(
        evaluation.fit(&mut resumed, FitOptions::default()).unwrap().changed,
        [false, false]
    );
}

#[test]
fn notes_are_counted_over_splits() {
    let moody = guess(|train, _| Ok(if train.ids().contains(&0) { -1.0 } else { 1.0 }));
    let experiment = Experiment::new(&noisy_line(20, 0.0)).custom("moody", moody);
    let findings = experiment.protocol(in_order(5)).run().unwrap().findings;
    assert_eq!(
        findings.learners[0].notes,
        [NoteCount { note: "It is negative.".to_owned().into(), splits: 4 }]
    );
}

#[test]
fn columns_hold_through_both_hooks() {
    use xigua_core::{Column, Sample, Table};
    let data = noisy_line(30, 1.0);
    let flat = Column::numbers("flat", vec![1.0; 30]).unwrap();
    let columns = vec![data.features().columns()[0].clone(), flat];
    let data = data.with_features(Table::new(columns).unwrap()).unwrap();
    let (view, blind) =
        (data.view(), LearnerSpec::from(LeastSquares::default()).on_columns(["flat"]));
    let is_flat = |predictions: Predictions| predictions.values()[0] == predictions.values()[2];

    let fitted = blind.fit(&view, Seed::new(0)).unwrap();
    assert!(is_flat(fitted.predict(&view.rows()).unwrap()));
    let sample = Sample { weights: &[1.0; 30], columns: Some(&[0, 1]) };
    let member = blind.prepare(&view).unwrap().fit(sample, Seed::new(0)).unwrap();
    assert!(is_flat(member.predict(&view.rows()).unwrap()));
    let halves: Vec<u32> = (0..30).map(|row| row % 2).collect();
    let crossed = blind.cross_predict(&Folds::new(view.clone(), &halves).unwrap()).unwrap();
    assert!(is_flat(crossed.predictions));
}

#[test]
fn an_experiment_that_cannot_fit_in_memory_is_refused_before_any_fit() {
    let experiment = Experiment::new(&noisy_line(1_000_000, 0.0));
    let error = experiment.protocol(Protocol::k_fold(2, 100_000)).prepare().unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("memory limit"), "{error}");
}
