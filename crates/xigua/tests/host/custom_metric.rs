//! A metric of the host's own ranks, tunes, and is stored.

use xigua::io::Sheet;
use xigua::metrics::{Definition, Direction, Form, ScoreFn};
use xigua::prelude::*;
use xigua::runs::{Job, RunFolder};

use crate::{numbers, spec};

/// The pinball loss at 0.9, which favours predictions that are too high.
fn pinball() -> Metric {
    let score = ScoreFn::Numbers(&|truth, predicted, weights| {
        let miss = |(y, p): (&f64, &f64)| f64::max(0.9 * (y - p), 0.1 * (p - y));
        let losses: Vec<f64> = truth.iter().zip(predicted).map(miss).collect();
        xigua::metrics::mae(&losses, &vec![0.0; losses.len()], weights)
    });
    Metric::custom(Definition::new("pinball", Direction::Lower, score)).unwrap()
}

fn experiment(metric: Metric) -> Experiment {
    let experiment = Experiment::new(&numbers(200, 1.0, 0)).protocol(Protocol::k_fold(4, 3));
    let ridge = spec("kind = 'least-squares', tune = { l2 = [1e9, 1] }");
    experiment.learner(Baseline::default()).learner(ridge).metrics([metric])
}

#[test]
fn a_copy_of_a_built_in_metric_gives_its_verdict() {
    let copy = Definition { name: "copy", ..*Metric::Mae.definition() };
    let [copy, mae] = [Metric::custom(copy).unwrap(), Metric::Mae]
        .map(|metric| experiment(metric).run().unwrap().findings);
    assert_eq!((copy.winner, copy.comparisons), (mae.winner, mae.comparisons));
}

#[test]
fn a_metric_of_unknown_form_gets_about_the_interval_of_its_true_form() {
    let known = Definition { form: Form::RowMean, ..*pinball().definition() };
    let [unknown, known] = [pinball(), Metric::custom(known).unwrap()].map(|metric| {
        let [low, high] = experiment(metric).run().unwrap().findings.winner.interval.unwrap();
        high - low
    });
    assert!((0.7..1.5).contains(&(unknown / known)), "{unknown} against {known}");
}

#[test]
fn tuning_and_ranking_follow_it() {
    let reversed =
        Definition { name: "worst", direction: Direction::Higher, ..*pinball().definition() };
    let [right, wrong] = [pinball(), Metric::custom(reversed).unwrap()]
        .map(|metric| experiment(metric).run().unwrap().findings);
    assert_eq!((&*right.winner.name, right.winner.lead), ("least-squares", Lead::Real));
    assert!(right.learners[1].chosen.iter().all(|label| label.as_deref() == Some("l2 = 1")));
    assert!(wrong.learners[1].chosen.iter().all(|label| label.as_deref() != Some("l2 = 1")));
}

#[test]
fn its_folder_opens_without_it_and_takes_a_model_only_with_it() {
    let out = tempfile::tempdir().unwrap();
    let run = || Job::of("line", experiment(pinball()), Some(out.path())).unwrap().run(&|_| {});
    let finished = run().unwrap();
    // Nothing tells whether the function that tuned a learner has changed.
    assert_eq!(run().unwrap().reused, ["baseline"]);

    let folder = RunFolder::open(out.path()).unwrap();
    assert_eq!(folder.findings().unwrap(), finished.answer.findings);
    assert!(xigua::report::html(&folder.reported().unwrap()).contains("pinball"));
    let features = numbers(5, 1.0, 1).features().clone();
    let saved = SavedModel::load(out.path()).unwrap().trained.predict(&features);
    assert_eq!(saved, finished.answer.model.predict(&features));

    let mut csv = "split,row,prediction\n".to_owned();
    for (at, split) in folder.resampling().unwrap().splits().iter().enumerate() {
        csv.extend(split.test.iter().map(|row| format!("{at},{row},1.8\n")));
    }
    let sheet = Sheet::from_bytes("high.csv", csv, &Default::default()).unwrap();
    assert!(folder.add("high", &sheet, false).unwrap_err().to_string().contains("pinball"));
    let findings = folder.with_metrics([pinball()]).add("high", &sheet, false).unwrap();
    assert_eq!(findings.winner.name, "high");
}

#[test]
fn it_cannot_take_the_name_of_a_built_in_one() {
    assert!(Metric::custom(Definition { name: "f2", ..*pinball().definition() }).is_err());
}
