//! The audit of datasets in memory. Those of files are tested with their reader.

use xigua_audit::{DataNote, DuplicateHandling, audit};
use xigua_core::{Dataset, Duplicates, Seed, Table, Target};

fn dataset(rows: &[[f64; 2]], y: Vec<f64>) -> Dataset {
    let features = Table::from_rows(rows).unwrap().with_names(["a", "b"]).unwrap();
    Dataset::new(features, Target::numbers("y", y).unwrap()).unwrap()
}

/// Sixty rows of noise, and then these of them again.
fn with_copies(copies: &[usize]) -> Dataset {
    let mut rng = Seed::new(0).rng();
    let cells: Vec<[f64; 3]> = (0..60).map(|_| [(); 3].map(|()| rng.normal())).collect();
    let rows = (0..60).chain(copies.iter().copied()).map(|row| cells[row]);
    let (x, y): (Vec<_>, _) = rows.map(|[a, b, y]| ([a, b], y)).unzip();
    dataset(&x, y)
}

#[test]
fn a_clean_dataset_is_left_alone() {
    let audited = audit(&with_copies(&[])).unwrap();
    assert!(audited.notes.is_empty() && audited.dataset.groups().is_none());
}

#[test]
fn two_rows_share_a_group_exactly_if_they_are_equal() {
    let copies = [3, 3, 17, 59];
    let audited = audit(&with_copies(&copies)).unwrap();
    let (groups, origins) = (audited.dataset.groups().unwrap(), (0..60).chain(copies));
    for (a, b) in
        origins.clone().enumerate().flat_map(|a| origins.clone().enumerate().map(move |b| (a, b)))
    {
        assert_eq!(groups[a.0] == groups[b.0], a.1 == b.1);
    }
    let handling = DuplicateHandling::Grouped;
    assert_eq!(audited.notes, [DataNote::Duplicates { rows: 4, handling }]);

    let apart = audit(&with_copies(&copies).with_duplicates(Duplicates::Independent)).unwrap();
    assert!(apart.dataset.groups().is_none());
}

#[test]
fn a_row_of_weight_zero_joins_no_groups() {
    let groups = (0..61).map(|row| row / 2).collect();
    let data = with_copies(&[0]).with_groups(groups).unwrap();
    let notes = |last: f64| {
        let weights = (0..61).map(|row| if row == 60 { last } else { 1.0 }).collect();
        audit(&data.clone().with_weights(weights).unwrap()).unwrap().notes
    };
    assert!(notes(1.0).contains(&DataNote::GroupsJoined { before: 31, after: 30 }));
    assert_eq!(notes(0.0), []);
}

#[test]
fn a_leak_and_a_constant_are_named_and_kept() {
    let rows: Vec<[f64; 2]> = (0..100).map(|row| [f64::from(row).sqrt(), 7.0]).collect();
    let audited = audit(&dataset(&rows, rows.iter().map(|[a, _]| 2.0 * a).collect())).unwrap();
    assert!(audited.notes.contains(&DataNote::SuspectedLeak { columns: vec!["a".into()] }));
    assert!(audited.notes.contains(&DataNote::Constant { columns: vec!["b".into()] }));
    assert_eq!(audited.dataset.features().columns().len(), 2);
}

#[test]
fn whole_numbers_in_an_unnamed_array_are_features() {
    let rows: Vec<[f64; 1]> = (0..50).map(|row| [f64::from(row)]).collect();
    let y = Target::numbers("y", rows.iter().map(|[x]| x.sin()).collect()).unwrap();
    let audited = audit(&Dataset::new(Table::from_rows(&rows).unwrap(), y).unwrap()).unwrap();
    assert_eq!(audited.dataset.features().columns().len(), 1);
}

#[test]
fn rows_that_mostly_repeat_are_copies_unless_they_could_coincide() {
    let handling = |data: Dataset| match audit(&data).unwrap().notes[0] {
        DataNote::Duplicates { handling, .. } => handling,
        ref other => panic!("{other}"),
    };
    let doubled: Vec<usize> = (0..60).collect();
    assert_eq!(handling(with_copies(&doubled)), DuplicateHandling::Grouped);
    assert_eq!(handling(with_copies(&[0, 1, 2, 3, 4].repeat(12))), DuplicateHandling::Grouped);

    let table = |cell: fn(u32) -> [f64; 2], y: fn(u32) -> u32| {
        dataset(&(0..900).map(cell).collect::<Vec<_>>(), (0..900).map(y).map(f64::from).collect())
    };
    let twice_over = table(|row| [row % 450 % 15, row % 450 / 30].map(f64::from), |row| row % 450);
    assert_eq!(handling(twice_over), DuplicateHandling::Grouped);
    let few_values = table(|row| [row % 5, row % 7].map(f64::from), |row| row % 5 + row % 7);
    assert_eq!(handling(few_values), DuplicateHandling::TooCommon);
    let facts_of_towns = table(|row| [f64::from(row % 150).sin(); 2], |row| row / 500);
    assert_eq!(handling(facts_of_towns), DuplicateHandling::TooCommon);
}

#[test]
fn an_identifier_stays_one_in_a_repeated_table() {
    let rows: Vec<[f64; 2]> =
        (0..150).map(|row| f64::from(row % 50)).map(|id| [id, id.sin()]).collect();
    let data = dataset(&rows, rows.iter().map(|[id, _]| id.cos()).collect());
    let data =
        data.with_features(data.features().clone().with_names(["id", "b"]).unwrap()).unwrap();
    assert_eq!(
        audit(&data).unwrap().notes[0],
        DataNote::Identifiers { columns: vec!["id".into()] }
    );
    assert!(audit(&data.keeping(["nope"])).unwrap_err().to_string().contains("nope"));
}
