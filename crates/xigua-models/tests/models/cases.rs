//! Small inputs with known answers, each of a kind that has tripped similar software.

use xigua_core::{Column, Dataset, FitNote, Folds, Learner, Model, Table, Target};
use xigua_models::{Baseline, Coefficient, Family, Glm, LeastSquares, Link, Logistic, Stop};

use crate::support::{SEED, Shape, assert_close, dataset, numbers, regression, train};

fn classification(columns: &[&[f64]], labels: &str) -> Dataset {
    dataset(numbers(columns), Target::classes("y", labels.chars()).unwrap())
}

fn estimates(table: &[Coefficient]) -> Vec<f64> {
    table.iter().map(|line| line.estimate).collect()
}

/// Every row's predictions by a model of the first `rows` rows, and its notes.
fn from_first(learner: impl Learner, data: &Dataset, rows: u32) -> (Vec<f64>, String) {
    let train = data.view().select(&(0..rows).collect::<Vec<_>>()).unwrap();
    let model = learner.fit(&train, SEED).unwrap();
    (
        model.predict(&data.features().rows()).unwrap().into_values(),
        model.notes().iter().map(ToString::to_string).collect(),
    )
}

fn refusal(learner: impl Learner, data: &Dataset) -> String {
    learner.fit(&data.view(), SEED).err().unwrap().to_string()
}

fn glm(family: Family) -> Glm {
    Glm { family, ..Glm::default() }
}

#[test]
fn a_missing_number_takes_the_mean_of_the_training_rows() {
    let data = regression(&[&[1.0, 2.0, 3.0, f64::NAN, 1000.0]], &[1.0, 2.0, 3.0, 2.0, 0.0]);
    let (found, _) = from_first(LeastSquares::default(), &data, 4);
    assert_close(&found, &[1.0, 2.0, 3.0, 2.0, 1000.0], 1e-12);
}

#[test]
fn a_constant_column_has_no_effect() {
    let data = regression(&[&[0.1, 0.1, 0.1, 0.2]], &[1.0, 2.0, 6.0, 0.0]);
    assert_close(&from_first(LeastSquares::default(), &data, 3).0, &[3.0; 4], 1e-15);
}

#[test]
fn dependent_columns_share_their_slope_and_are_reported() {
    let data =
        regression(&[&[1.0, 2.0, 3.0, 4.0], &[11.0, 12.0, 13.0, 14.0]], &[2.0, 4.0, 6.0, 8.0]);
    let trained = train(&LeastSquares::default(), &data);
    let table = trained.model().coefficients(trained.schema()).unwrap();
    assert_close(&estimates(&table), &[-10.0, 1.0, 1.0], 1e-12);
    assert!(table.iter().all(|line| line.standard_error.is_none()));
    assert_eq!(trained.model().notes()[0], FitNote::RankDeficient { rank: 1, full: 2 });
}

#[test]
fn extreme_magnitudes_change_nothing() {
    let rows = || (0..6000).map(f64::from);
    let y: Vec<f64> = rows().map(|row| row.sin() + row.cos()).collect();
    let fit = |unit: f64| {
        let x: Vec<f64> = rows().map(|row| row.sin() * unit).collect();
        from_first(LeastSquares::default(), &regression(&[&x], &y), 6000).0
    };
    for unit in [1e-250, 1e-140, 1e140, 1e250] {
        assert_close(&fit(unit), &fit(1.0), 1e-12);
    }
}

#[test]
fn columns_are_read_by_name() {
    let data = regression(&[&[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]], &[0.0, 1.0, 10.0]);
    let new = Table::new(numbers(&[&[2.0], &[1.0]]).into_iter().rev().collect()).unwrap();
    assert_close(
        train(&LeastSquares::default(), &data).predict(&new).unwrap().values(),
        &[12.0],
        1e-12,
    );
}

#[test]
fn an_unseen_level_gets_the_average_level_whatever_the_names() {
    for name in ["A", "Z"] {
        let column = Column::categories("c", [name, name, name, "B", "C"]);
        let data =
            dataset(vec![column], Target::numbers("y", vec![0.0, 0.0, 0.0, 8.0, 0.0]).unwrap());
        let (found, notes) = from_first(LeastSquares::default(), &data, 4);
        assert_close(&found, &[0.0, 0.0, 0.0, 8.0, 4.0], 1e-12);
        assert_eq!(notes, "");
    }
}

#[test]
fn the_baseline_leaves_a_class_out_with_its_only_row() {
    let data = classification(&[&[0.0; 5]], "aabcc");
    let found = Baseline {}.cross_predict(&Folds::new(data.view(), &[0, 1, 2, 3, 4]).unwrap());
    assert_eq!(found.unwrap().predictions.row(2), [0.5, 0.0, 0.5]);
}

#[test]
fn absent_classes_get_probability_0_and_a_note() {
    let (found, notes) =
        from_first(Logistic::default(), &classification(&[&[1.0, 2.0, 3.0]], "bba"), 2);
    assert_eq!(found, [0.0, 1.0].repeat(3));
    assert!(notes.contains("all have one target"));
    let (found, notes) =
        from_first(Logistic::default(), &classification(&[&[-1.0, 1.0, 0.0]], "acb"), 2);
    assert_close(&found[..3], &[0.662584, 0.0, 0.337416], 1e-6);
    assert!(notes.contains("Some classes have no training rows"));
}

#[test]
fn coefficients_are_those_of_the_positive_class() {
    let data = classification(&[&[-1.0, 1.0]], "ab");
    for (positive, slope) in [("b", 0.674832), ("a", -0.674832)] {
        let data =
            data.with_target(data.target().clone().with_positive(positive).unwrap()).unwrap();
        let table =
            train(&Logistic::default(), &data).model().coefficients(&data.schema()).unwrap();
        assert_close(&estimates(&table), &[0.0, slope], 1e-6);
        assert_eq!((table[1].class.as_deref(), table[1].standard_error), (Some(positive), None));
        let binomial = Glm { l2: 1.0, ..glm(Family::Binomial) };
        assert_close(&from_first(binomial, &data, 2).0[..2], &[0.662584, 0.337416], 1e-6);
    }
}

#[test]
fn separation_is_reported_with_the_limiting_probabilities() {
    let data = classification(&[&[0.0, 0.0, 1.0, 1.0]], "0111");
    let probit = Glm { link: Some(Link::Probit), ..glm(Family::Binomial) };
    for (found, notes) in [from_first(Logistic { l2: 0.0 }, &data, 4), from_first(probit, &data, 4)]
    {
        assert_close(&found[2..6], &[0.5, 0.5, 0.0, 1.0], 1e-8);
        assert!(notes.contains("separated"), "{notes}");
    }
    let zeros = regression(&[&[0.0, 0.0, 1.0, 1.0]], &[0.0, 0.0, 2.0, 3.0]);
    assert_eq!(train(&glm(Family::Poisson), &zeros).model().convergence().stop, Stop::Separated);
}

#[test]
fn separation_is_found_in_tables_of_any_shape() {
    let shape = Shape { rows: 4000, numbers: 3, classes: 2, ..Shape::default() };
    let rare_levels = Shape { levels: &[300], rows: 1500, ..shape };
    let long = Shape { levels: &[2], rows: 20_000, ..shape }.generate();
    let second = long.features().codes(3).unwrap().iter().enumerate();
    let labels = second.map(|(row, &code)| code == 1 && row % 3 == 0);
    let long = long.with_target(Target::classes("y", labels).unwrap()).unwrap();
    assert_eq!(train(&Logistic { l2: 0.0 }, &long).model().convergence().stop, Stop::Separated);
    let wide = Shape { rows: 40, numbers: 100, ..shape };
    let few_rows = Shape { rows: 12, numbers: 8, classes: 4, ..shape };
    for (shape, stop) in [rare_levels, wide, few_rows]
        .map(|shape| (shape, Stop::Separated))
        .into_iter()
        .chain([(shape, Stop::Converged)])
    {
        let trained = train(&Logistic { l2: 0.0 }, &shape.generate());
        assert_eq!(trained.model().convergence().stop, stop, "{shape:?}");
        let table = trained.model().coefficients(trained.schema()).unwrap();
        assert_eq!(table[1].standard_error.is_some(), stop == Stop::Converged);
    }
}

#[test]
fn small_counts_beside_huge_ones_are_not_taken_for_separation() {
    let data = regression(&[&[0.0, 0.0, 1.0, 1.0]], &[0.0, 0.2, 1e9, 3e9]);
    let (found, notes) = from_first(glm(Family::Poisson), &data, 4);
    assert_close(&found, &[0.1, 0.1, 2e9, 2e9], 1e-6);
    assert_eq!(notes, "");
}

#[test]
fn a_glm_of_one_class_or_no_events_is_constant() {
    let binomial = Glm { l2: 1.0, ..glm(Family::Binomial) };
    let (found, notes) = from_first(binomial, &classification(&[&[1.0, 2.0, 3.0]], "bba"), 2);
    assert_eq!((found, notes.contains("one target")), ([0.0, 1.0].repeat(3), true));
    let none = regression(&[&[1.0, 2.0]], &[0.0, 0.0]);
    assert_eq!(from_first(glm(Family::Poisson), &none, 2).0, [0.0; 2]);
}

#[test]
fn large_counts_do_not_overflow() {
    let data = regression(&[&[0.0, 0.0, 1.0, 1.0]], &[900.0, 1100.0, 1900.0, 2100.0]);
    let table = train(&glm(Family::Poisson), &data).model().coefficients(&data.schema()).unwrap();
    assert_close(&estimates(&table), &[1000f64.ln(), 2f64.ln()], 1e-10);
}

#[test]
fn a_glm_converges_in_any_units_of_the_target() {
    let data = Shape { rows: 300, numbers: 3, ..Shape::default() }.generate();
    let amounts = data.view().target_numbers().unwrap();
    for family in [Family::Gaussian, Family::Poisson, Family::Gamma] {
        for &link in family.links() {
            let fit = |unit: f64| {
                let amounts = amounts.iter().map(|y| (0.1 * y).exp() * unit).collect();
                let data = data.with_target(Target::numbers("y", amounts).unwrap()).unwrap();
                let (found, notes) =
                    from_first(Glm { link: Some(link), ..glm(family) }, &data, 300);
                assert_eq!(notes, "", "{family}, {link}, {unit}");
                found.iter().map(|mean| mean / unit).collect::<Vec<_>>()
            };
            for unit in [1e-12, 1e12] {
                assert_close(&fit(unit), &fit(1.0), 1e-8);
            }
        }
    }
}

#[test]
fn refusals_name_the_cause() {
    let data = regression(&[&[0.0, 1.0]], &[-1.0, 2.0]);
    let named = |name: &str| Some(name.to_owned());
    let log = Glm { link: Some(Link::Log), ..Glm::default() };
    for (found, expected) in [
        (refusal(LeastSquares { l2: f64::NAN, ..Default::default() }, &data), "`l2` must be"),
        (refusal(LeastSquares { log_target: true, ..Default::default() }, &data), "value -1"),
        (refusal(Logistic::default(), &data), "holds numbers"),
        (refusal(LeastSquares::default(), &classification(&[&[0.0]], "a")), "holds classes"),
        (refusal(glm(Family::Poisson), &data), "poisson family needs values of 0 or more"),
        (refusal(glm(Family::Binomial), &classification(&[&[0.0; 3]], "abc")), "use logistic"),
        (
            refusal(Glm { link: Some(Link::Logit), ..Glm::default() }, &data),
            "identity, log, inverse",
        ),
        (refusal(Glm { offset: named("z"), ..Glm::default() }, &data), "not \"z\""),
        (refusal(Glm { exposure: named("1"), ..Glm::default() }, &data), "must be log"),
        (refusal(Glm { exposure: named("1"), ..log }, &data), "above 0 in every row, but row 0"),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}
