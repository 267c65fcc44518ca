use std::sync::{Arc, Mutex};

use xigua_conformance::Suite;
use xigua_core::{AnyLearner, Dataset, Error, Learner, Model, Seed, Table, Target, View};
use xigua_experiment::{BuiltInModel, Experiment, LearnerSpec, Tunable, Tuned, Validation};
use xigua_io::bundled::{breast_cancer, penguins};
use xigua_metrics::Metric;
use xigua_split::Protocol;

use crate::{Guess, assert_close, guess, noisy_line, numbers, spec};

impl Tunable for Guess {}

fn labels(keys: &str, seed: u64) -> Vec<String> {
    let fitted = spec(keys).fit(&noisy_line(12, 1.0).view(), Seed::new(seed)).unwrap();
    let BuiltInModel::Tuned(model) = fitted else { panic!("{keys} is not tuned") };
    model.trials().iter().map(|trial| trial.label.clone()).collect()
}

fn constants(values: &[f64]) -> Tuned<Guess> {
    Tuned::new(values.iter().map(|&value| (value.to_string(), guess(move |_, _| Ok(value)))))
}

/// Noise in five features, and classes or numbers that the first explains by `signal`.
fn noise(rows: usize, signal: f64, classes: bool, seed: u64) -> Dataset {
    let mut rng = Seed::new(seed).rng();
    let x: Vec<[f64; 5]> = (0..rows).map(|_| [(); 5].map(|()| rng.normal())).collect();
    let y = x.iter().map(|row| signal * row[0] + rng.normal());
    let target = match classes {
        true => Target::classes("y", y.map(|y| y > 0.0)),
        false => Target::numbers("y", y.collect()),
    };
    Dataset::new(Table::from_rows(&x).unwrap(), target.unwrap()).unwrap()
}

#[test]
fn tuned_learners_keep_the_invariants() {
    let ridge = spec("kind = 'least-squares', tune = { l2 = [0.1, 10, 1000] }");
    Suite::saved(&ridge).regression_only().randomised().assert();
    for keys in [
        "kind = 'tree', tune = { max_depth = [1, 3] }, search = { validation_fraction = 0.3 }",
        "kind = 'gradient-boosting', tune = { rounds = [1, 3] }, search = { folds = 2 }",
    ] {
        Suite::saved(&spec(keys)).randomised().assert();
    }
}

#[test]
fn shared_fits_score_as_one_fit_for_each_candidate_does() {
    let (numbers, classes) = (noise(90, 1.0, false, 1), penguins());
    let timed = numbers.clone().with_times((0..90).map(f64::from).collect()).unwrap();
    let families = [
        ("kind = 'least-squares', columns = ['1', '2']", "l2", &[&numbers, &timed][..]),
        ("kind = 'gradient-boosting', row_fraction = 0.7", "rounds", &[&numbers, &classes]),
        ("kind = 'gradient-boosting', early_stopping = 3", "rounds", &[&numbers]),
        ("kind = 'adaboost'", "rounds", &[&numbers, &classes]),
        ("kind = 'random-forest'", "trees", &[&numbers, &classes]),
        ("kind = 'bagging'", "members", &[&classes]),
        ("kind = 'random-subspace'", "members", &[&timed]),
    ];
    for (keys, setting, tables) in families {
        let feature = |at: usize| numbers.features().columns()[at].name();
        let keys = keys.replace("'1', '2'", &format!("'{}', '{}'", feature(0), feature(1)));
        let candidates =
            [7, 1, 30].map(|n| (n.to_string(), spec(&format!("{keys}, {setting} = {n}"))));
        let is_shared = LearnerSpec::families(&[&candidates[0].1, &candidates[1].1]) == [[0, 1]];
        assert_eq!(is_shared, !keys.contains("early_stopping"));
        let alone = candidates.clone().map(|(label, own)| (label, AnyLearner::new(Plain(own))));
        for (data, validation) in tables.iter().flat_map(|data| {
            [Validation::Folds(3), Validation::HoldOut(0.3)].map(|validation| (data, validation))
        }) {
            let (view, seed) = (data.view(), Seed::new(2));
            let metric = data.task().classes().map(|_| Metric::Brier);
            let shared = Tuned { validation, metric, ..Tuned::new(candidates.clone()) };
            let plain = Tuned { validation, metric, ..Tuned::new(alone.clone()) };
            let (shared, plain) =
                (shared.fit(&view, seed).unwrap(), plain.fit(&view, seed).unwrap());
            for (shared, plain) in shared.trials().iter().zip(plain.trials()) {
                assert_close(shared.score.unwrap(), plain.score.unwrap(), 1e-12);
            }
            assert_eq!(shared.predict(&view.rows()), plain.predict(&view.rows()), "{keys}");
        }
    }
}

/// A learner without its shortcuts.
struct Plain(LearnerSpec);

impl Learner for Plain {
    type Model = BuiltInModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> xigua_core::Result<BuiltInModel> {
        self.0.fit(train, seed)
    }
}

#[test]
fn fifty_candidates_find_nothing_in_random_labels() {
    let tuned = spec(
        "kind = 'tree', features = 1, tune = { min_leaf = { from = 1, to = 10 }, max_depth = { from = 1, to = 5 } }, search = { folds = 3 }",
    );
    let (mut reported, mut flattered) = (0.0, 0.0);
    for table in 0..12 {
        let experiment = Experiment::new(&noise(80, 0.0, true, table)).learner(tuned.clone());
        let answer = experiment.protocol(Protocol::k_fold(5, 1)).run().unwrap();
        reported += answer.findings.learners[0].metrics["auc"].mean.unwrap() / 12.0;
        let Some(BuiltInModel::Tuned(model)) = answer.model.model().downcast() else { panic!() };
        assert_eq!(model.trials().len(), 50);
        flattered += model.trials().iter().filter_map(|own| own.score).fold(0.0, f64::max) / 12.0;
    }
    // The mean of twelve tables has a standard error of about 0.02.
    assert_close(reported, 0.5, 0.04);
    assert!(flattered > 0.56, "{flattered}");
}

#[test]
fn the_metric_chooses_and_the_first_of_equals_wins() {
    let data = numbers(&[0.0, 0.0, 0.0, 0.0, 10.0].repeat(4));
    let chosen = |metric, values: &[f64]| {
        let tuned = Tuned { metric, ..constants(values) };
        tuned.fit(&data.view(), Seed::new(0)).unwrap().chosen().to_owned()
    };
    assert_eq!(chosen(None, &[0.0, 2.0, 5.0]), "2");
    assert_eq!(chosen(Some(Metric::Mae), &[5.0, 2.0, 0.0]), "0");
    assert_eq!([chosen(None, &[3.0, 1.0]), chosen(None, &[1.0, 3.0])], ["3", "1"]);
    let unsuited = Tuned { metric: Some(Metric::AUC), ..constants(&[1.0]) };
    assert!(matches!(unsuited.fit(&data.view(), Seed::new(0)), Err(Error::Setting { .. })));
}

#[test]
fn a_failed_candidate_is_passed_over_and_an_invalid_one_is_refused() {
    let data = numbers(&[1.0; 10]);
    let with_first = |cause: Error| {
        let mut tuned = constants(&[5.0]);
        let fails_once = move |train: &View<'_>, _| match train.ids().contains(&0) {
            true => Ok(1.0),
            false => Err(cause.clone()),
        };
        tuned.candidates.insert(0, ("fails".into(), guess(fails_once)));
        tuned.fit(&data.view(), Seed::new(0))
    };
    let notes = with_first(Error::Fit("no luck".into())).unwrap().notes();
    assert!(
        notes[0].to_string() == "Tuning chose 5." && notes[1].to_string().contains("passed over"),
        "{notes:?}"
    );
    assert!(with_first(Error::setting("l2", "is wrong")).is_err());

    let lone = constants(&[7.0, 1.0]).fit(&numbers(&[1.0]).view(), Seed::new(0)).unwrap();
    assert!(lone.chosen() == "7" && lone.notes()[1].to_string().contains("the first was taken"));
    let empty = spec("kind = 'random-forest', tune = { trees = [2, 0] }");
    assert!(empty.fit(&data.view(), Seed::new(0)).unwrap_err().to_string().contains("`trees`"));
}

#[test]
fn inner_splits_respect_groups_times_and_copies_and_the_refit_has_every_row() {
    let training_sets = |data: &Dataset, validation| {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let spy = guess(move |train, _| {
            log.lock().unwrap().push((train.ids().to_vec(), train.weights_or_ones().to_vec()));
            Ok(0.0)
        });
        let thrice = data.view().repeated(&[3; 24]).unwrap();
        Tuned { validation, ..Tuned::new([("spy", spy)]) }.fit(&thrice, Seed::new(0)).unwrap();
        let (mut ids, weights): (Vec<_>, Vec<_>) = seen.lock().unwrap().drain(..).unzip();
        assert!(weights.concat().iter().all(|&weight| weight == 3.0));
        assert_eq!(ids.pop().unwrap().len(), 24);
        assert!(!ids.is_empty() && ids.iter().all(|own| own.len() < 24));
        ids
    };
    let paired = noisy_line(24, 0.0).with_groups((0..24).map(|row| row / 2).collect()).unwrap();
    let timed = noisy_line(24, 0.0).with_times((0..24).map(f64::from).collect()).unwrap();
    for validation in [Validation::Folds(4), Validation::HoldOut(0.25)] {
        for ids in training_sets(&paired, validation) {
            assert!(ids.iter().all(|id| ids.contains(&(id ^ 1))), "{ids:?}");
        }
        for ids in training_sets(&timed, validation) {
            assert!(ids.iter().copied().eq(0..ids.len() as u32), "{ids:?}");
        }
    }
}

#[test]
fn lists_and_ranges_give_their_values() {
    let cases = [
        ("tree", "max_depth", "{ from = 4, to = 15, step = 4 }", "4 8 12"),
        ("tree", "max_depth", "{ from = 3, to = 1 }", "3 2 1"),
        ("tree", "max_depth", "[2, 'none']", "2 none"),
        ("tree", "min_leaf", "{ from = 1, to = 4, count = 7, scale = 'log' }", "1 2 3 4"),
        ("tree", "min_gain", "{ from = 0.3, to = 0, step = -0.1 }", "0.3 0.2 0.1 0.0"),
        ("tree", "prune", "['none']", "\"none\""),
        (
            "least-squares",
            "l2",
            "{ from = 0.1, to = 100, step = 10, scale = 'log' }",
            "0.1 1.0 10.0 100.0",
        ),
        (
            "least-squares",
            "l2",
            "{ from = 1, to = 10, count = 3, scale = 'log' }",
            "1.0 3.16228 10.0",
        ),
        ("adaboost", "base.max_depth", "[1, 2]", "1 2"),
    ];
    for (kind, setting, values, expected) in cases {
        let found = labels(&format!("kind = '{kind}', tune = {{ {setting} = {values} }}"), 0);
        assert_eq!(found.join(" ").replace(&format!("{setting} = "), ""), expected);
    }
    let grid = labels("kind = 'tree', tune = { min_leaf = [1, 2], max_depth = [3, 4] }", 0);
    assert_eq!(grid[..2], ["min_leaf = 1, max_depth = 3", "min_leaf = 1, max_depth = 4"]);
}

#[test]
fn a_random_search_draws_distinct_candidates_by_its_seed() {
    let keys = "kind = 'tree', search = { candidates = 6 }, tune = { min_leaf = { from = 1, to = 9000 }, min_gain = { from = 1e-6, to = 1, scale = 'log' } }";
    let drawn = labels(keys, 0);
    assert_eq!(drawn.iter().collect::<std::collections::BTreeSet<_>>().len(), 6);
    assert!(drawn == labels(keys, 0) && drawn != labels(keys, 1));
    let few = "kind = 'tree', search = { method = 'random' }, tune = { min_leaf = [1, 2] }";
    assert_eq!(labels(few, 0).len(), 2);
}

#[test]
fn tuning_at_any_depth_takes_the_first_metric_and_each_choice_is_recorded() {
    let logistic = "kind = 'logistic', tune = { l2 = [1e9, 1] }, search = { folds = 2 }";
    let answer = Experiment::new(&breast_cancer())
        .learner(spec(logistic))
        .learner(spec(&format!("kind = 'bagging', members = 2, base = {{ {logistic} }}")))
        .metrics([Metric::Brier])
        .protocol(Protocol::k_fold(3, 1))
        .run()
        .unwrap();
    for fits in &answer.run.learners {
        let settings = fits.info.settings().unwrap().keys();
        assert!(settings.contains("metric = \"brier\""), "{settings}");
    }
    let [flat, nested] = &answer.findings.learners[..] else { panic!() };
    assert_eq!(
        (&flat.chosen[..], &flat.notes[..]),
        (&vec![Some("l2 = 1".to_owned()); 3][..], &[][..])
    );
    assert_eq!(nested.notes[0].note.to_string(), "In every member: Tuning chose l2 = 1.");
}
