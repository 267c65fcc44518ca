//! Splits of the host's own.

use xigua::audit::DataNote;
use xigua::prelude::*;
use xigua::runs::{Job, RunFolder};
use xigua::split::{PredefinedSplits, Split};

use crate::numbers;

fn linear(data: &Dataset) -> Experiment {
    Experiment::new(data).learner(Baseline::default()).learner(LeastSquares::default())
}

fn thirds(rows: i64) -> PredefinedSplits {
    PredefinedSplits::Folds((0..rows).map(|row| 3 * row / rows).collect())
}

#[test]
fn a_protocol_s_splits_given_as_folds_or_as_a_list_get_its_verdict() {
    let data = numbers(90, 1.0, 0);
    let in_order = Protocol::KFold { folds: Some(3), repeats: 1, shuffle: false };
    let made = linear(&data).protocol(in_order).run().unwrap();
    for splits in
        [thirds(90), PredefinedSplits::List(made.run.resampling.splits().iter().collect())]
    {
        let given = linear(&data).splits(splits).run().unwrap().findings;
        assert_eq!(given.learners, made.findings.learners);
        assert_eq!(given.comparisons, made.findings.comparisons);
    }
}

#[test]
fn rows_of_weight_zero_leave_the_others_in_their_folds() {
    let weights = (0..90).map(|row| f64::from(row % 10 != 0)).collect();
    let data = numbers(90, 1.0, 0).with_weights(weights).unwrap();
    let resampling = linear(&data).splits(thirds(90)).run().unwrap().run.resampling;
    let tested = resampling.splits().get(1).test;
    let tested: Vec<u32> =
        tested.iter().map(|&row| resampling.source_rows()[row as usize]).collect();
    assert_eq!(tested, (30..60).filter(|row| row % 10 != 0).collect::<Vec<_>>());
}

#[test]
fn splits_that_would_leak_are_refused_or_named() {
    let data = numbers(90, 1.0, 0);
    let refusal =
        |data: &Dataset, splits| linear(data).splits(splits).run().unwrap_err().to_string();
    let list = |train, test| PredefinedSplits::List(vec![Split { train, counts: None, test }]);
    assert!(refusal(&data, list(vec![0, 1, 2], vec![2, 3])).contains("row 2 twice"));
    assert!(refusal(&data, list(vec![0, 1], vec![90])).contains("row 90"));
    assert!(refusal(&data, thirds(89)).contains("for 90 rows"));
    let grouped = data.clone().with_groups((0..90).map(|row| row / 4).collect()).unwrap();
    assert!(refusal(&grouped, thirds(90)).contains("row 28"));

    let with_copy = data.take(&(0..89).chain([0]).collect::<Vec<_>>()).unwrap();
    let notes = linear(&with_copy).splits(thirds(90)).run().unwrap().findings.data.notes;
    assert!(notes.contains(&DataNote::CopiesAcrossSplits { rows: 2 }), "{notes:?}");
}

#[test]
fn a_folder_keeps_its_splits_and_refuses_others() {
    let (data, out) = (numbers(90, 1.0, 0), tempfile::tempdir().unwrap());
    let job = |splits| Job::of("line", linear(&data).splits(splits), Some(out.path()));
    let findings = job(thirds(90)).unwrap().run(&|_| {}).unwrap().answer.findings;
    let (run, scoring) = RunFolder::open(out.path()).unwrap().run().unwrap();
    assert_eq!(run.score(&scoring).unwrap().judge().unwrap(), findings);
    assert!(job(PredefinedSplits::Folds((0..90).map(|row| row % 3).collect())).is_err());
}
