//! Splits that a column of the table gives.

use crate::{Desk, records};

const RUN: &str = "experiment t.csv --target ripe --learners baseline,logistic --fold-column fold";

/// The melons, with the cell of `fold` that this function gives each row.
fn with_folds(fold: impl Fn(usize) -> String) -> Desk {
    let desk = Desk::with_melons();
    let cells = std::iter::once("fold".to_owned()).chain((0..).map(fold));
    let melons = desk.read("melons.csv");
    let lines = melons.lines().zip(cells).map(|(line, cell)| format!("{line},{cell}\n"));
    desk.write("t.csv", &lines.collect::<String>());
    desk
}

#[test]
fn each_number_is_a_test_set_and_the_column_is_no_feature() {
    let desk = with_folds(|row| [7, -1, 10, 3][row % 4].to_string());
    // A row without a target shifts the rows of the run against those of the file.
    desk.write("t.csv", &desk.read("t.csv").replace("\n2,74,muffled,yes,", "\n2,74,muffled,,"));
    desk.run(&format!("{RUN} --out run"));
    let splits = desk.run("export run splits");
    assert_eq!(records(&splits).len(), 3 * 59);
    for cells in records(&splits) {
        let [split, row] = [cells[0], cells[1]].map(|cell| cell.parse::<usize>().unwrap());
        assert_eq!(cells[2] == "test", row % 4 == [3, 0, 2][split], "{cells:?}");
    }
    let result = desk.read("run/result.json");
    assert_eq!(desk.json("run/result.json")["data"]["features"].as_array().unwrap().len(), 3);
    desk.run("experiment run/plan.toml --out again");
    assert_eq!(desk.read("again/result.json"), result);
    assert_eq!(records(&desk.run("predict run melons.csv")).len(), 60);
}

#[test]
fn a_column_that_gives_no_splits_is_refused() {
    with_folds(|_| "1".to_owned()).refuses(RUN, "fold");
    with_folds(|_| "-1".to_owned()).refuses(RUN, "fold");
    with_folds(|row| format!("{}.5", row % 3)).refuses(RUN, "whole");
    with_folds(|row| ["0", "1", ""][row % 3].to_owned()).refuses(RUN, "line 4");

    let desk = with_folds(|row| (row % 2).to_string());
    desk.refuses(&format!("{RUN} --folds 5"), "fold");
    desk.refuses(&format!("{RUN} --group sound"), "group");
    desk.refuses(&RUN.replace("column fold", "column flod"), "flod");
}

#[test]
fn labels_are_folds_too_and_train_is_never_tested() {
    for (labels, splits) in [(["Fold1", "Fold2", "Fold3"], 3), (["train", "test", "Train"], 1)] {
        let desk = with_folds(|row| labels[row % 3].to_owned());
        desk.run(&format!("{RUN} --out run"));
        let found = &desk.json("run/result.json")["splits"];
        assert_eq!(
            (&found["count"], &found["untested_rows"]),
            (&splits.into(), &(60 - 20 * splits).into())
        );
    }
}
