//! Files as they circulate, from the folder that `XIGUA_DATA` names.

use std::path::PathBuf;

use crate::*;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("XIGUA_DATA").expect("XIGUA_DATA names no folder")).join(name)
}

fn open(name: &str) -> Sheet {
    Sheet::open(path(name), &ReadOptions::default()).unwrap()
}

/// File, rows, columns and missing cells.
const SHAPES: &[(&str, usize, usize, usize)] = &[
    ("watermelon/watermelon2.0.csv", 17, 8, 0),
    ("watermelon/watermelon2.0a.csv", 17, 8, 13),
    ("watermelon/watermelon3.0.csv", 17, 10, 0),
    ("watermelon/watermelon3.0a.csv", 17, 3, 0),
    ("watermelon/watermelon4.0.csv", 30, 3, 0),
    ("watermelon/watermelon4.0_noheader.txt", 30, 2, 0),
    ("formats/arff/weather.arff", 14, 5, 0),
    ("formats/arff/weather.nominal.arff", 14, 5, 0),
    ("formats/arff/labor.arff", 57, 17, 326),
    ("formats/arff/credit-g.arff", 1000, 21, 0),
    ("formats/arff/soybean.arff", 683, 36, 2337),
    ("formats/arff/vote.arff", 435, 17, 392),
    ("formats/arff/medical.arff", 1954, 1954, 0),
    ("formats/libsvm/heart_scale", 270, 14, 0),
    ("formats/libsvm/agaricus.txt.test", 1611, 127, 0),
    ("tables/adult.data", 32561, 15, 4262),
    ("tables/adult.test", 16281, 15, 2203),
    ("tables/winequality-red.csv", 1599, 12, 0),
    ("tables/bank.csv", 4521, 17, 0),
    ("tables/titanic_train.csv", 891, 12, 866),
    ("tables/housing.csv", 20640, 10, 207),
    ("tables/Telco-Customer-Churn.csv", 7043, 21, 11),
    ("tables/spambase.data", 4601, 58, 0),
    ("tables/spambase_cr.data", 4601, 58, 0),
    ("tables/pima-indians-diabetes.csv", 768, 9, 0),
    ("tables/sonar.csv", 208, 61, 0),
    ("tables/ionosphere.csv", 351, 35, 0),
];

#[test]
#[ignore = "needs XIGUA_DATA"]
fn files_have_their_known_shapes() {
    for &(name, rows, columns, missing) in SHAPES {
        let account = open(name).report().unwrap();
        let blanks: usize = account.columns.iter().map(|column| column.missing).sum();
        assert_eq!(
            (account.rows, account.columns.len(), blanks),
            (rows, columns, missing),
            "{name}"
        );
    }
    let prices = "formats/arff/djdc0093.arff";
    assert_says(open(prices).table().unwrap_err(), &["--first-year"]);
    let days = Sheet::open(path(prices), &from_json(r#"{"first_year": 1900}"#))
        .unwrap()
        .numbers("date")
        .unwrap();
    assert_eq!((days.len(), days[0]), (26612, -25566.0));
}

#[test]
#[ignore = "needs XIGUA_DATA"]
fn copies_of_a_watermelon_set_give_one_dataset() {
    let learned = |copy: &str| {
        let sheet = open(&format!("watermelon/watermelon{copy}"));
        let data =
            sheet.load(&DataSettings::for_target(sheet.names().last().unwrap())).unwrap().dataset;
        let cells = data.features().columns().iter().map(|column| format!("{:?}", column.cells()));
        (cells.collect::<Vec<_>>(), data.target().truth().clone())
    };
    let sets: [&[&str]; 4] = [
        &["2.0.csv", "2.0_b.csv"],
        &["2.0a.csv", "2.0a_b.csv", "2.0a_bom.csv"],
        &["3.0.csv", "3.0_bom_crlf.csv", "3.0_gbk.csv", "3.0_gbk_lost_bom.csv"],
        &["3.0a.csv", "3.0a_spaces.txt", "3.0a_gbk.csv", "3.0a_bom_noheader.csv"],
    ];
    for copies in sets {
        copies[1..].iter().for_each(|copy| assert_eq!(learned(copy), learned(copies[0]), "{copy}"));
    }
    assert_melons(&open("watermelon/watermelon3.0.csv"), "the bundled copy");
}

#[test]
#[ignore = "needs XIGUA_DATA"]
fn csv_spectrum_reads_as_its_answers_say() {
    let files =
        std::fs::read_dir(path("formats/csv-spectrum")).unwrap().map(|entry| entry.unwrap().path());
    let answers: Vec<PathBuf> = files.filter(|file| file.extension().unwrap() == "json").collect();
    assert_eq!(answers.len(), 11);
    for answer in answers {
        let sheet = Sheet::open(answer.with_extension("csv"), &ReadOptions::default()).unwrap();
        let rows: Vec<serde_json::Value> = from_json(&std::fs::read_to_string(&answer).unwrap());
        for name in sheet.names() {
            let cells =
                rows.iter().map(|row| row[name].as_str().unwrap().trim().replace("\r\n", "\n"));
            assert_eq!(sheet.text(name).unwrap(), cells.collect::<Vec<_>>(), "{answer:?}");
        }
    }
}

#[test]
#[ignore = "needs XIGUA_DATA"]
fn the_adult_test_file_fits_the_training_files_schema() {
    let training =
        xigua_io::load(path("tables/adult.data"), &DataSettings::for_target("15")).unwrap();
    let (schema, options) = (training.dataset.schema(), ReadOptions::default());
    let new = xigua_io::read_for(
        path("tables/adult.test"),
        &schema,
        &training.parse_settings,
        &options,
        None,
    )
    .unwrap();
    assert_eq!((new.table.len(), new.table.columns().len(), new.unseen.len()), (16281, 14, 0));
    let labels = open("tables/adult.test").labels("15", schema.task.classes().unwrap()).unwrap();
    assert_eq!(labels.iter().sum::<u32>(), 3846);
}
