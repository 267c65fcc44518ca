//! Agreement with scikit-learn and statsmodels, as `reference/make_answers.py` recorded them.

use serde::Deserialize;
use serde_json::{Value, from_value};
use xigua_core::{Column, Dataset, Learner, Model, Target, View};
use xigua_models::{Coefficient, Glm, LeastSquares, Logistic, Stop};

use crate::support::{SEED, assert_close, dataset};

const TRAIN: u32 = 120;

#[derive(Deserialize)]
struct Answers {
    columns: Vec<String>,
    table: Vec<Vec<Value>>,
    predictions: Vec<Case>,
    glms: Vec<Case>,
    least_squares: Case,
    log_target: Case,
    two: Case,
    three: Case,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    target: String,
    settings: Value,
    weighted: bool,
    values: Vec<f64>,
    estimates: Vec<f64>,
    errors: Vec<f64>,
    deviance: f64,
}

impl Answers {
    fn load() -> Self {
        serde_json::from_str(include_str!("../reference/answers.json")).unwrap()
    }

    fn cells(&self, name: &str) -> impl Iterator<Item = &Value> {
        let column = self.columns.iter().position(|column| column == name).unwrap();
        self.table.iter().map(move |row| &row[column])
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        self.cells(name).map(|cell| cell.as_f64().unwrap_or(f64::NAN)).collect()
    }

    fn data(&self, target: &str, weighted: bool) -> Dataset {
        let number = |name| Column::numbers(name, self.numbers(name)).unwrap();
        let kind = Column::categories("kind", self.cells("kind").map(Value::as_str));
        let target = match target {
            "two" | "three" => Target::classes(target, self.numbers(target)),
            _ => Target::numbers(target, self.numbers(target)),
        };
        let columns = vec![number("a"), number("b"), number("c"), kind, number("time")];
        let data = dataset(columns, target.unwrap());
        if weighted { data.with_weights(self.numbers("weight")).unwrap() } else { data }
    }
}

/// The training rows, without the column that only offsets use.
fn training(data: &Dataset) -> View<'_> {
    data.view().select(&(0..TRAIN).collect::<Vec<_>>()).unwrap().with_columns(&[0, 1, 2, 3])
}

#[track_caller]
fn assert_inference(table: &[Coefficient], case: &Case) {
    assert_eq!(table.len(), case.estimates.len());
    for ((line, estimate), error) in table.iter().zip(&case.estimates).zip(&case.errors) {
        let off = [(line.estimate - estimate) / error, line.standard_error.unwrap() / error - 1.0];
        assert!(off.iter().all(|off| off.abs() < 1e-7), "{}: {line:?} {off:?}", case.settings);
    }
}

#[test]
fn predictions_equal_scikit_learns() {
    fn predict(learner: impl Learner, data: &Dataset) -> Vec<f64> {
        let test = data.view().select(&(TRAIN..data.len() as u32).collect::<Vec<_>>()).unwrap();
        learner.fit(&training(data), SEED).unwrap().predict(&test.rows()).unwrap().into_values()
    }
    let answers = Answers::load();
    for case in &answers.predictions {
        let (data, settings) = (answers.data(&case.target, case.weighted), case.settings.clone());
        let found = match data.task().class_count() {
            None => predict(from_value::<LeastSquares>(settings).unwrap(), &data),
            Some(_) => predict(from_value::<Logistic>(settings).unwrap(), &data),
        };
        assert_close(&found, &case.values, 1e-8);
    }
}

#[test]
fn least_squares_inference_equals_statsmodels() {
    let answers = Answers::load();
    let data = answers.data("amount", false);
    for (log_target, case) in [(false, &answers.least_squares), (true, &answers.log_target)] {
        let model = LeastSquares { log_target, ..Default::default() }.fit(&training(&data), SEED);
        let table = model.unwrap().coefficients(&data.schema()).unwrap();
        assert_inference(&table, case);
        let terms: Vec<String> = table.iter().map(|line| line.term.to_string()).collect();
        let levels = ["kind = p", "kind = q", "kind = r", "kind is missing"];
        assert_eq!(terms, [["(intercept)", "a", "b", "c"], levels].concat());
    }
}

#[test]
fn logistic_inference_equals_statsmodels() {
    let answers = Answers::load();
    for (target, case, last) in [("two", &answers.two, "1"), ("three", &answers.three, "2")] {
        let data = answers.data(target, false);
        let model = Logistic { l2: 0.0 }.fit(&training(&data), SEED).unwrap();
        let table = model.coefficients(&data.schema()).unwrap();
        assert_inference(&table, case);
        assert_close(&[table[1].odds_ratio.unwrap()], &[case.estimates[1].exp()], 1e-7);
        assert_eq!(table.last().unwrap().class.as_deref(), Some(last));
        assert_eq!(model.notes(), []);
    }
}

#[test]
fn every_family_and_link_equals_statsmodels() {
    let answers = Answers::load();
    for case in &answers.glms {
        let data = answers.data(&case.target, case.weighted);
        let glm: Glm = from_value(case.settings.clone()).unwrap();
        let model = glm.fit(&training(&data), SEED).unwrap();
        assert_eq!(model.convergence().stop, Stop::Converged, "{glm:?}");
        assert_inference(&model.coefficients(&data.schema()).unwrap(), case);
        assert_close(&[model.deviance()], &[case.deviance], 1e-9);
        let predictions = model.predict(&data.features().rows()).unwrap();
        let means: Vec<f64> = (0..3).map(|row| *predictions.row(row).last().unwrap()).collect();
        assert_close(&means, &case.values, 1e-8);
    }
}
