//! Expect prices the kinds of new data that its splits do not stand for.

use xigua::eval::DependenceKind;
use xigua::prelude::*;

use crate::{draw, numbers, spec};

fn with_column(data: &Dataset, name: &str, cell: impl Fn(usize) -> f64) -> Dataset {
    let mut columns = data.features().columns().to_vec();
    columns.push(Column::numbers(name, (0..data.len()).map(cell).collect()).unwrap());
    data.with_features(Table::new(columns).unwrap()).unwrap()
}

fn forest_on(data: &Dataset) -> Experiment {
    Experiment::new(data)
        .protocol(Protocol::k_fold(5, 2))
        .learner(spec("kind = 'random-forest', trees = 30, features = 3"))
}

/// Fifty sites of eight rows, whose features give away the site, and whose classes are noise.
fn sites() -> Dataset {
    let ((of_site, y), (of_row, _)) = (draw(50, 0.0, 1), draw(400, 0.0, 2));
    let x: Vec<[f64; 5]> = (0..400)
        .map(|row| std::array::from_fn(|at| of_site[row / 8][at] + 0.1 * of_row[row][at]))
        .collect();
    let y = Target::classes("y", (0..400).map(|row| y[row / 8] > 0.0)).unwrap();
    with_column(&Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap(), "code", |row| {
        (row / 8 * 7) as f64
    })
}

#[test]
fn a_numeric_code_for_a_group_is_priced() {
    let findings = forest_on(&sites()).run().unwrap().findings;
    let [scenario] = &findings.winner.scenarios[..] else { panic!("{:?}", findings.winner) };
    assert_eq!((scenario.kind, &*scenario.column), (DependenceKind::NewGroups, "code"));
    assert!(
        findings.winner.expected > 0.97 && (0.5..0.68).contains(&scenario.expected),
        "{scenario:?}"
    );
    let printed = xigua::report::terminal::answer("sites", &findings).to_string();
    assert!(
        printed.contains("for new values of code") && printed.contains("--group code"),
        "{printed}"
    );

    let grouped = sites().with_groups((0..400).map(|row| row / 8).collect()).unwrap();
    for quiet in [forest_on(&grouped), forest_on(&sites()).scenarios(false)] {
        assert_eq!(quiet.run().unwrap().findings.winner.scenarios, []);
    }
}

#[test]
fn a_date_is_priced_as_forward_splits_would() {
    let (steps, _) = draw(500, 0.0, 4);
    let walk = |at: usize| {
        (1..=500).map(|row| steps[..row].iter().map(|step| step[at]).sum()).collect::<Vec<f64>>()
    };
    let table =
        Table::new((1..4).map(|at| Column::numbers(at.to_string(), walk(at)).unwrap()).collect());
    let data = Dataset::new(table.unwrap(), Target::numbers("y", walk(0)).unwrap()).unwrap();
    let data = with_column(&data, "date", |row| row as f64);
    let winner = forest_on(&data).run().unwrap().findings.winner;
    let timed = data.with_times((0..500).map(f64::from).collect()).unwrap();
    let forward = forest_on(&timed).protocol(Protocol::FORWARD).run().unwrap().findings.winner;
    let [scenario] = &winner.scenarios[..] else { panic!("{winner:?}") };
    assert_eq!((scenario.kind, scenario.expected), (DependenceKind::Later, forward.expected));
    assert!(scenario.expected > 4.0 * winner.expected && forward.scenarios.is_empty());
}

#[test]
fn harmless_dates_codes_and_quantities_stay_quiet() {
    for seed in 0..10 {
        let data = numbers(300, 2.0, seed);
        let first = data.features().numbers(0).unwrap().to_vec();
        let data = with_column(&data, "date", |row| row as f64);
        let data = with_column(&data, "patient", |row| (row / 5) as f64);
        let data = with_column(&data, "age", |row| (40.0 + 10.0 * first[row]).round());
        assert_eq!(forest_on(&data).run().unwrap().findings.winner.scenarios, [], "seed {seed}");
    }
}

#[test]
fn a_panel_is_priced_although_growth_hides_how_alike_its_groups_are() {
    let (of_chick, noise) = (draw(50, 0.0, 1).1, draw(600, 0.0, 2).1);
    let days: Vec<[f64; 1]> = (0..600).map(|row| [f64::from(row % 12)]).collect();
    let weight = |row: usize| days[row][0] * (10.0 + of_chick[row / 12]) + noise[row];
    let y = Target::numbers("weight", (0..600).map(weight).collect()).unwrap();
    let data = Dataset::new(Table::from_rows(&days).unwrap(), y).unwrap();
    let experiment = Experiment::new(&with_column(&data, "chick", |row| (row / 12) as f64));
    let answer =
        experiment.protocol(Protocol::k_fold(10, 1)).learner(GradientBoosting::default()).run();
    assert_eq!(answer.unwrap().findings.winner.scenarios[0].column, "chick");
}
