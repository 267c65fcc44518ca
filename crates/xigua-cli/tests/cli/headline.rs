//! The top of the answer, and the settings that change it.

use crate::{Desk, records};

/// Daily sales whose level wanders, and the months after them.
fn with_sales() -> Desk {
    let desk = Desk::new();
    let line = |day: u32| {
        let (level, noise) = (
            10.0 * (f64::from(day) / 25.0).sin() + f64::from(day) / 9.0,
            f64::from(day * day % 17) / 17.0,
        );
        let date = format!("{}-{:02}-{:02}", 2020 + day / 336, 1 + day / 28 % 12, 1 + day % 28);
        format!("{date},{:.2},{:.3}\n", f64::from(day) / 7.0 + noise, level + noise)
    };
    for (name, days) in [("sales.csv", 0..400), ("later.csv", 400..460)] {
        desk.write(name, &format!("when,meter,sold\n{}", days.map(line).collect::<String>()));
    }
    desk
}

const SALES: &str = "experiment sales.csv --target sold --learners baseline,tree --repeats 2";

#[test]
fn a_date_and_a_test_file_that_belies_the_headline_stand_on_top() {
    let desk = with_sales();
    let printed = desk.run(&format!("{SALES} --test later.csv --out run"));
    let winner = &desk.json("run/result.json")["winner"];
    assert_eq!(
        (&winner["scenarios"][0]["kind"], &winner["scenarios"][0]["column"]),
        (&"later".into(), &"when".into())
    );
    let root = format!("RMSE {:.4}", winner["expected"].as_f64().unwrap().sqrt());
    let (top, _) = printed.split_once("\nlearner ").unwrap();
    let report = desk.run("report run --format markdown");
    let (top_of_report, _) = report.split_once("## Leaderboard").unwrap();
    for words in [&root[..9], "on later dates", "time when", "worse than the whole interval"] {
        assert!(
            top.contains(words) && top_of_report.contains(words),
            "{words}: {printed}{top_of_report}"
        );
    }
}

#[test]
fn dropping_the_date_does_not_hide_it_and_giving_it_does() {
    let desk = with_sales();
    assert!(desk.run(&format!("{SALES} --drop when")).contains("on later dates"));
    assert!(!desk.run(&format!("{SALES} --scenarios false")).contains("on later dates"));
    let printed = desk.run("experiment sales.csv --target sold --time when --out run");
    assert!(printed.contains("from a later time") && !printed.contains("on later dates"));
    assert_eq!(desk.json("run/result.json")["winner"]["scenarios"], serde_json::json!([]));
}

#[test]
fn a_gap_ends_training_that_long_before_each_test_block() {
    let (desk, run) = (with_sales(), "experiment sales.csv --target sold --learners tree");
    desk.run(&format!("{run} --protocol forward --folds 3 --gap 7 --out run"));
    let splits = desk.run("export run splits");
    let rows = |role: &str| -> Vec<usize> {
        let of_split =
            records(&splits).into_iter().filter(|cells| cells[0] == "1" && cells[2] == role);
        of_split.map(|cells| cells[1].parse().unwrap()).collect()
    };
    assert_eq!((rows("train").last(), rows("test").first()), (Some(&192), Some(&200)));
    desk.refuses(&format!("{run} --time when --gap 500"), "gap");
    desk.refuses(&format!("{run} --gap 7"), "gap");
}

#[test]
fn rows_of_costs_are_refused_where_their_order_is_in_doubt_and_stored_by_name() {
    let desk = Desk::with_melons();
    desk.write(
        "melons.csv",
        &desk.read("melons.csv").replace("yes", "ripe").replace(",no,", ",green,"),
    );
    let plan = "costs = [[0, 1], [10, 0]]\nprotocol.repeats = 1\n[data]\npath = 'melons.csv'\ntarget = 'ripe'";
    desk.write("plan.toml", plan);
    desk.refuses("experiment plan.toml --positive green", "by name");
    let printed = desk.run("experiment plan.toml --out run");
    assert!(printed.contains("10 to call a \"ripe\" row \"green\""), "{printed}");
    for again in ["run/plan.toml", "plan.toml --costs ripe:green=10"] {
        desk.run(&format!("experiment {again} --out again"));
        assert_eq!(desk.read("again/result.json"), desk.read("run/result.json"));
    }
    desk.refuses("experiment plan.toml --costs rip=10", "\"rip\"");
    desk.refuses("experiment plan.toml --costs ripe=1,ripe=2", "each class once");
}

#[test]
fn a_table_without_features_is_refused_with_what_became_of_each_column() {
    let refusal = Desk::with_melons()
        .exits(2, "experiment melons.csv --target ripe --drop sugar,price --group sound")
        .err;
    assert!(
        refusal.contains("identifiers: id") && refusal.contains("sound, sugar, price"),
        "{refusal}"
    );
}

#[test]
fn a_model_of_counted_lines_can_be_added() {
    let desk = Desk::new();
    desk.write("t.csv", "deck,y,n\nA,no,30\nA,yes,4\nB,no,9\nB,yes,25\nC,no,7\nC,yes,7\n");
    desk.run("experiment t.csv --target y --weight n --learners logistic --repeats 1 --out run");
    let splits = desk.run("export run splits");
    let tested = splits.lines().filter_map(|line| line.strip_suffix("test"));
    let lines: String = tested.map(|start| format!("{start}0.5\n")).collect();
    assert_eq!(lines.lines().count(), 82);
    desk.write("flat.csv", &format!("split,row,p_yes\n{lines}"));
    assert!(
        desk.run("add run --name flat --predictions flat.csv").contains("Ship        logistic")
    );
}

#[test]
fn what_is_said_of_several_learners_is_said_once() {
    let desk = Desk::with_melons();
    let twins = "learners = [{ kind = 'tree' }, { name = 'a', kind = 'baseline' }, { name = 'b', kind = 'baseline' }]";
    desk.write("plan.toml", &format!("{twins}\n[data]\npath = 'melons.csv'\ntarget = 'ripe'"));
    assert_eq!(
        desk.run("experiment plan.toml --metrics auc,mcc").matches("a and b had no MCC").count(),
        1
    );

    // Training sets lack various levels, so the rank differs from split to split.
    let rows: String = (0..60)
        .map(|row| format!("v{0},w{0},{1}.5\n", row * row % 83 % 31, row * 7 % 23))
        .collect();
    desk.write("twins.csv", &format!("a,b,y\n{rows}"));
    let printed = desk.run("experiment twins.csv --target y --learners least-squares");
    assert_eq!(printed.matches("linearly dependent").count(), 1, "{printed}");
    assert!(
        printed.contains("on 100 of 100 splits") && printed.contains("figures vary"),
        "{printed}"
    );
}
