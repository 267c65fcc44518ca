//! Arrays get the safeguards, and so the answer, that a file gets.

use std::error::Error as _;

use xigua::audit::DataNote;
use xigua::experiment::{FileError, Plan};
use xigua::prelude::*;
use xigua::runs::Job;
use xigua::{Duplicates, Error, MatrixOrder};

use crate::{draw, numbers, spec};

/// Noise with a third of its rows repeated, under an identifier.
fn repeated_noise() -> (Dataset, String) {
    let (x, y) = draw(200, 0.0, 1);
    let (mut cells, mut labels, mut csv) = (Vec::new(), Vec::new(), "id,a,b,c,y\n".to_owned());
    for (id, row) in (0..200).chain(0..100).enumerate() {
        let ([a, b, c, ..], label) = (x[row], if y[row] > 0.0 { "yes" } else { "no" });
        cells.extend([id as f64, a, b, c]);
        labels.push(label);
        csv += &format!("{id},{a},{b},{c},{label}\n");
    }
    let table = Table::from_matrix(&cells, 4, MatrixOrder::RowMajor).unwrap();
    let table = table.with_names(["id", "a", "b", "c"]).unwrap();
    (Dataset::new(table, Target::classes("y", labels).unwrap()).unwrap(), csv)
}

fn forest_on(data: &Dataset) -> Findings {
    let experiment = Experiment::new(data).learner(spec("kind = 'random-forest', trees = 20"));
    experiment.protocol(Protocol::k_fold(5, 2)).run().unwrap().findings
}

#[test]
fn copies_and_identifiers_are_treated_as_in_a_file() {
    let ((data, csv), folder) = (repeated_noise(), tempfile::tempdir().unwrap());
    let (table, plan) = (folder.path().join("t.csv"), folder.path().join("plan.toml"));
    std::fs::write(table, csv).unwrap();
    let keys = "data = { path = 't.csv', target = 'y' }\nprotocol = { folds = 5, repeats = 2 }
                learners = [{ kind = 'random-forest', trees = 20 }]";
    std::fs::write(&plan, keys).unwrap();
    let job = Job::new(&Plan::load(&plan).unwrap(), Some(&folder.path().join("run"))).unwrap();

    let findings = forest_on(&data);
    assert_eq!(findings, job.run(&|_| {}).unwrap().answer.findings);
    assert_eq!(findings.data.features, ["a", "b", "c"]);
    assert!(matches!(findings.data.notes[1], DataNote::Duplicates { rows: 100, .. }));
    assert!(findings.winner.expected < 0.6, "{}", findings.winner.expected);
}

#[test]
fn the_safeguards_can_be_set_aside() {
    let data = repeated_noise().0;
    assert!(
        forest_on(&data.clone().with_duplicates(Duplicates::Independent)).winner.expected > 0.7
    );
    assert_eq!(forest_on(&data.keeping(["id"])).data.features[0], "id");
}

#[test]
fn a_model_of_unnamed_columns_refuses_another_width() {
    let model = LeastSquares::default().train(&numbers(30, 1.0, 0).view(), Seed::new(0)).unwrap();
    let predict = |width| model.predict(&Table::from_rows(&[vec![0.0; width]]).unwrap());
    assert!(predict(5).is_ok() && predict(4).is_err() && predict(6).is_err());
}

#[test]
fn an_error_leads_to_its_typed_cause() {
    let error = SavedModel::load("no such model.json").unwrap_err();
    assert!(error.is_bad_input() && error.source().unwrap().is::<FileError>());
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let root = causes.last().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(root.map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));

    let experiment = Experiment::new(&numbers(30, 1.0, 0)).learner(Baseline::default());
    let error =
        experiment.learner(LeastSquares { l2: -1.0, ..Default::default() }).run().unwrap_err();
    let Error::Learner(name, cause) = &error else { panic!("{error:?}") };
    assert!(name == "least-squares" && matches!(**cause, Error::Setting { .. }));
}
