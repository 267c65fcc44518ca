//! Outside models, separate test files and tuning, as the terminal and the files show them.

use std::process::Command;

use crate::{Desk, number, records};

const RUN: &str = "experiment melons.csv --target ripe --folds 3 --repeats 2 --out run";
const ADD: &str = "add run --name mine --predictions mine.csv";

/// The run's own predictions, from `split` on and without `truth`, with each line made by `line`.
fn rewritten(desk: &Desk, header: &str, line: impl Fn(&[&str]) -> String) -> String {
    let exported = desk.run("export run predictions");
    let own = records(&exported).into_iter().filter(|cells| cells[0] == "logistic");
    let lines = own.rev().map(|cells| format!("{},{},{}\n", cells[1], cells[2], line(&cells[3..])));
    format!("split,row,{header}\n{}", lines.collect::<String>())
}

#[test]
fn a_copy_of_a_learner_s_predictions_scores_as_that_learner() {
    for protocol in ["--repeats 2", "--protocol leave-one-out", "--protocol bootstrap --repeats 5"]
    {
        let desk = Desk::with_melons();
        // A row without a target shifts the rows of the file against those of the run.
        desk.write("melons.csv", &desk.read("melons.csv").replace("\n2,", "\n99,5,dull,,1\n2,"));
        desk.run(&format!("experiment melons.csv --target ripe --learners logistic --metrics brier,f1 {protocol} --out run"));
        desk.write(
            "mine.csv",
            &rewritten(&desk, "prediction,p_no,p_yes", |own| own[1..].join(",")),
        );
        desk.run(ADD);
        let learners = &desk.json("run/result.json")["learners"];
        for metric in ["brier", "f1"] {
            let scores = |learner: usize| &learners[learner]["metrics"][metric]["per_split"];
            assert!(scores(0)[0].is_number() && scores(0) == scores(1), "{protocol}");
        }
    }
}

#[test]
fn an_outside_model_can_win_and_outlasts_a_rerun() {
    let desk = Desk::with_melons();
    let run = format!("{RUN} --learners baseline,logistic");
    desk.run(&run);
    let model = desk.read("run/model.json");
    desk.write("mine.csv", &rewritten(&desk, "p_yes", |own| u8::from(own[0] == "yes").to_string()));
    let printed = desk.run(ADD);
    assert!(printed.contains("Ship        mine"), "{printed}");
    assert!(printed.contains("model.json is the best built-in learner, logistic"), "{printed}");

    let result = desk.read("run/result.json");
    desk.run(ADD);
    desk.run(&run);
    assert_eq!((desk.read("run/result.json"), desk.read("run/model.json")), (result, model));
    assert!(desk.run("export run predictions").contains("\nmine,"));

    desk.write("mine.csv", &rewritten(&desk, "p_yes", |_| "0.5".to_owned()));
    desk.refuses(ADD, "--replace");
    desk.refuses(&ADD.replace("name mine", "name logistic"), "rename one");
    assert!(desk.run(&format!("{ADD} --replace")).contains("Ship        logistic"));
    desk.write(&format!("run/added/{}", desk.list("run/added")[0]), "spoilt");
    desk.refuses(&run, "add it again");
}

#[test]
fn predictions_that_do_not_match_the_splits_are_refused() {
    let desk = Desk::with_melons();
    desk.run(&format!("{RUN} --learners logistic"));
    let result = desk.read("run/result.json");
    let right = rewritten(&desk, "prediction,p_no,p_yes", |own| own[1..].join(","));
    let (header, first) = (right.lines().next().unwrap(), right.lines().nth(1).unwrap());
    let row = first.split(',').nth(1).unwrap();
    let mistakes = [
        (format!("{header}\n"), "no"),
        (right.replace(&format!("{first}\n"), ""), "of split 5 has no line"),
        (format!("{right}{first}\n"), "occurs again"),
        (format!("{right}4,{row},no,1,0\n"), "not a test row of split 4"),
        (format!("{right}6,{row},no,1,0\n"), "6 is not one of the splits"),
        (right.replace(first, &format!("5,{row},maybe,1,0")), "maybe"),
        (right.replace(first, &format!("5,{row},no,0.9,0.9")), "line 2 has probabilities"),
        (right.replace(first, &format!("5,{row},no,,1")), "blank on line 2"),
        (right.replace("p_yes", "p_ripe"), "p_ripe"),
        (rewritten(&desk, "prediction", |own| own[1].to_owned()), "which auc needs"),
    ];
    for (csv, cause) in mistakes {
        desk.write("mine.csv", &csv);
        desk.refuses(ADD, cause);
    }
    assert_eq!(desk.read("run/result.json"), result);
}

#[test]
fn classes_alone_have_no_score_that_needs_probabilities() {
    let desk = Desk::with_melons();
    desk.run(&format!("{RUN} --learners logistic --metrics accuracy,auc"));
    desk.write("mine.csv", &rewritten(&desk, "prediction", |own| own[0].to_owned()));
    desk.run(ADD);
    let metrics = &desk.json("run/result.json")["learners"][1]["metrics"];
    assert!(metrics["accuracy"]["mean"] == 1.0 && metrics["auc"]["mean"].is_null(), "{metrics}");
}

#[test]
#[ignore = "needs XIGUA_PYTHON, a Python with scikit-learn and pandas"]
fn the_manual_s_scikit_learn_example_is_judged() {
    let python = std::env::var_os("XIGUA_PYTHON").expect("XIGUA_PYTHON names a Python");
    let manual = std::fs::read_to_string(crate::repository().join("docs/commands.md")).unwrap();
    let example = manual.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(example.lines().count() <= 10);

    let desk = Desk::with_melons();
    desk.run(&format!("{RUN} --learners baseline --drop price"));
    desk.write("splits.csv", &desk.run("export run splits"));
    let fitting = Command::new(python).args(["-c", example]).current_dir(desk.path(".")).status();
    assert!(fitting.unwrap().success());
    assert!(
        desk.run("add run --name extra-trees --predictions extra-trees.csv")
            .contains("Ship        extra-trees")
    );
}

#[test]
fn a_test_file_scores_the_saved_model_and_changes_nothing_else() {
    let desk = Desk::with_melons();
    desk.write(
        "new.csv",
        "sound,ripe,sugar\ndull,YES,90\ncrisp,no,5\ndull,,50\nhollow,no,95\nmuffled,yes,99\n",
    );
    let run = format!("{RUN} --learners baseline,logistic --drop price");
    desk.run(&format!("{run} --out plain").replace("--out run", ""));
    let printed = desk.run(&format!("{run} --test new.csv"));
    assert!(printed.contains("accuracy 0.750 for logistic on 4 rows"), "{printed}");

    let mut result = desk.json("run/result.json");
    let test = result.as_object_mut().unwrap().remove("test").unwrap();
    assert_eq!(result["notes_detail"][0]["code"], "test-outside-interval");
    ["notes", "notes_detail"]
        .iter()
        .for_each(|key| drop(result[key].as_array_mut().unwrap().remove(0)));
    assert_eq!(
        (result, desk.read("run/model.json")),
        (desk.json("plain/result.json"), desk.read("plain/model.json"))
    );
    let predicted = desk.run("predict run new.csv");
    let p = |row: usize| number(records(&predicted)[row][2]);
    let ordered = [(0, 1), (0, 3), (4, 1), (4, 3)].iter().filter(|&&(yes, no)| p(yes) > p(no));
    assert_eq!(test["metrics"]["auc"], ordered.count() as f64 / 4.0);

    desk.refuses(&format!("{run} --test melons.csv"), "is the training table");
    desk.write("new.csv", "sound,ripe,sugar\ndull,rotten,90\ndull,no,3\n");
    desk.refuses(&format!("{run} --test new.csv"), "a class that the training table lacks");
    desk.write("new.csv", "sound,sugar\ndull,90\n");
    desk.refuses(&format!("{run} --test new.csv"), "ripe");
}

#[test]
fn a_test_file_without_a_header_needs_its_target_too() {
    let desk = Desk::new();
    let row = |x: usize| format!("{}.5,{}.25,{}.5\n", 3 * x % 17, x * x % 23, x % 7);
    desk.write("old.csv", &(1..30).map(row).collect::<String>());
    let run = "experiment old.csv --target 1 --learners tree --repeats 1 --test new.csv";
    desk.write("new.csv", &(30..35).map(row).collect::<String>());
    assert!(desk.run(run).contains("on 5 rows"));
    desk.write("new.csv", "1.25,2.5\n3.25,4.5\n");
    desk.refuses(run, "has 2 columns");
}

#[test]
fn what_tuning_chose_is_shown_saved_and_reproduced() {
    let desk = Desk::with_melons();
    let plan = "data = { path = 'melons.csv', target = 'price' }\nprotocol = { folds = 3, repeats = 1 }\n\
                [[learners]]\nkind = 'least-squares'\ntune = { l2 = [1000, 0.01] }";
    desk.write("plan.toml", plan);
    assert!(
        desk.run("experiment plan.toml --out run")
            .contains("least-squares chose l2 = 0.01 on 3 splits.")
    );
    assert_eq!(
        desk.json("run/result.json")["learners"][0]["chosen"],
        serde_json::json!(vec!["l2 = 0.01"; 3])
    );
    let model = desk.run("inspect run");
    assert!(model.contains("validation mse") && model.contains("Coefficients"), "{model}");
    desk.run("experiment run/plan.toml --out again");
    assert_eq!(desk.read("run/result.json"), desk.read("again/result.json"));
}

#[test]
fn a_learner_that_fails_gives_exit_code_one_after_the_others_are_written() {
    let desk = Desk::new();
    // Fitted without the far row, the logarithm's line overflows there.
    let rows: String = (1..=20).map(|x| format!("{x},{}\n", 1.5_f64.powi(x))).collect();
    desk.write("growth.csv", &format!("x,y\n{rows}100000,2.5\n"));
    let learners = "[{ kind = 'baseline' }, { kind = 'least-squares', log_target = true }]";
    desk.write(
        "plan.toml",
        &format!("data = {{ path = 'growth.csv', target = 'y' }}\nlearners = {learners}"),
    );
    let printed = desk.exits(1, "experiment plan.toml --out run");
    assert!(
        printed.err.contains("\"least-squares\" failed on 10 of the splits"),
        "{}",
        printed.err
    );
    assert!(printed.out.contains("Ship        baseline"));
    assert_eq!(desk.json("run/model.json")["learner"]["kind"], "baseline");
}

#[test]
fn a_model_of_labels_is_given_no_probabilities() {
    let desk = Desk::with_melons();
    desk.run(&format!("{RUN} --learners logistic --metrics accuracy"));
    desk.write("mine.csv", &rewritten(&desk, "prediction", |cells| cells[0].to_owned()));
    assert!(desk.run(ADD).contains("Ship        mine"));

    let exported = desk.run("export run predictions");
    for cells in records(&exported) {
        assert_eq!(cells[5..] == ["", ""], cells[0] == "mine", "{cells:?}");
    }
    desk.run("report run --format markdown --charts charts");
    let curves = ["roc", "precision-recall", "reliability", "cost"];
    let mut charts = desk.list("charts");
    charts.retain(|name| curves.iter().any(|curve| name.ends_with(&format!("-{curve}.svg"))));
    assert!(charts.len() >= 3, "{charts:?}");
    for chart in charts.iter().map(|name| desk.read(&format!("charts/{name}"))) {
        assert!(chart.contains("logistic") && !chart.contains("mine"));
    }
}
