//! The commands and plans of the README and of every page in `docs/` run as they are printed.

use std::fs;

use xigua_io::bundled::Bundled;

use crate::{Desk, repository};

/// How the commands start that are not run here. `.ci/run` tests, builds the benchmarks and xtask,
/// and runs XeLaTeX. Installing and fuzzing take too long for any test.
const NOT_RUN: [&str; 9] = [
    "cargo test",
    "cargo bench",
    "cargo xtask",
    "xelatex",
    "cargo install",
    "pip install",
    "cargo +nightly fuzz",
    "cd crates/",
    "mkdir -p fuzz/",
];

fn pages() -> Vec<String> {
    let files =
        fs::read_dir(repository().join("docs")).unwrap().map(|file| file.unwrap().file_name());
    let names = files.map(|name| format!("docs/{}", name.display()));
    names.filter(|name| name.ends_with(".md")).chain(["README.md".into()]).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor_of = |heading: &str| {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for page in pages().into_iter().chain(["CHANGELOG.md".into()]) {
        let path = repository().join(&page);
        let text = fs::read_to_string(&path).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            if !file.exists()
                || !(anchor.is_empty() || fs::read_to_string(file).is_ok_and(has_heading))
            {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_page_can_be_followed() {
    let pages = pages();
    let commands: usize = std::thread::scope(|scope| {
        let start = |page: &String| {
            let (thread, page) = (std::thread::Builder::new().name(page.clone()), page.clone());
            thread.spawn_scoped(scope, move || follow(&page)).unwrap()
        };
        let threads: Vec<_> = pages.iter().map(start).collect();
        threads.into_iter().map(|own| own.join().unwrap()).sum()
    });
    assert!(commands >= 25, "only {commands} commands were found");
}

#[test]
fn every_command_has_help_with_examples_and_completions() {
    let desk = Desk::new();
    let (help, script) = (desk.run("--help"), desk.run("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = names.filter(|&name| name != "help").collect();
    assert!(commands.len() >= 11, "{help}");
    for command in commands {
        let help = desk.run(&format!("{command} --help"));
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}"));
        assert!(
            examples.contains(&format!("xigua {command}")) && script.contains(command),
            "{help}"
        );
        let lines = examples.lines().filter_map(|line| line.trim().strip_prefix("xigua "));
        lines.for_each(|line| check_mention(&desk, line));
    }
}

/// Runs a page's blocks in order, and returns the number of its commands.
fn follow(page: &str) -> usize {
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let (desk, mut commands) = (desk_for(&text), 0);
    for prose in text.split("```").step_by(2) {
        let spans = prose.split('`').skip(1).step_by(2);
        spans
            .filter_map(|span| span.strip_prefix("xigua "))
            .for_each(|own| check_mention(&desk, own));
        assert!(!prose.contains("\n    xigua "), "put each command in a fenced `sh` block");
    }
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", lines) => {
                let lines = lines.lines().map(|line| line.split(" #").next().unwrap());
                let all = lines.flat_map(|line| line.split("&&"));
                commands += all.filter(|command| run(&desk, command.trim())).count();
            }
            ("toml", plan) => run_plan(&desk, plan),
            ("rust", _) => {
                let doctested =
                    fs::read_to_string(repository().join("xtask/src/manual.rs")).unwrap();
                assert!(
                    doctested.contains(&format!("/{page}\"")),
                    "list it in xtask/src/manual.rs"
                );
            }
            // Python is run by `outside.rs` and the package's `test_manual.py`.
            ("python" | "text" | "jsonc", _) => {}
            (language, _) => panic!("nothing runs a block of {language:?}"),
        }
    }
    commands
}

/// Runs a command, and returns whether it could be run here.
fn run(desk: &Desk, command: &str) -> bool {
    if let Some((piped, command)) =
        command.strip_prefix("echo '").and_then(|rest| rest.split_once("' | "))
    {
        desk.write("piped", piped);
        return run(desk, &command.replace(" - ", " piped "));
    }
    let Some(line) = command.strip_prefix("xigua ") else {
        let is_known = NOT_RUN.iter().any(|start| command.starts_with(start));
        assert!(is_known || command.is_empty(), "nothing runs `{command}`");
        return false;
    };
    let (line, file) = line.split_once(" > ").unwrap_or((line, "printed"));
    // `slurm.rs` and `.ci/slurm` submit jobs.
    let printed = desk.run(&line.replace("--slurm", "--dry-run --slurm"));
    assert!(!printed.is_empty(), "{command}");
    desk.write(file, &printed);
    true
}

/// Saves a plan as `plan.toml`, with a table if it names none, and runs it on two folds.
fn run_plan(desk: &Desk, plan: &str) {
    let table = if plan.contains("[data]") { "" } else { CHURN };
    desk.write("plan.toml", &format!("{plan}\n{table}"));
    assert!(desk.run("experiment plan.toml --folds 2 --repeats 1").contains("Ship"), "{plan}");
}

/// Checks that a command that is named, but is no whole example, exists and has those flags.
fn check_mention(desk: &Desk, line: &str) {
    let mut words = line.split_whitespace().take_while(|&word| word != "--");
    let help = desk.run(&format!("{} --help", words.next().unwrap()));
    let (options, _) = help.split_once("\nExample").unwrap();
    for flag in words.filter(|word| word.starts_with("--")) {
        assert!(options.split_whitespace().any(|word| word == flag), "xigua {line}");
    }
}

const CHURN: &str = "[data]\npath = 'churn.csv'\ntarget = 'Churn'\n";

/// A desk with the files that the manual's examples assume.
fn desk_for(page: &str) -> Desk {
    let desk = Desk::with_melons();
    desk.write("penguins.csv", Bundled::Penguins.csv());
    desk.write("watermelons.csv", Bundled::Watermelons.csv());
    desk.write("breast_cancer.csv", Bundled::BreastCancer.csv());
    for name in ["bikes.csv", "homes.csv", "thyroid.csv", "vowels.csv"] {
        desk.write(name, &fs::read_to_string(repository().join("docs/data").join(name)).unwrap());
    }
    let table = |names: &[&str], heading: &str, row: fn(usize) -> String| {
        let rows: String = (1..=30).map(|id| row(id) + "\n").collect();
        names.iter().for_each(|name| desk.write(name, &format!("{heading}\n{rows}")));
    };
    table(&["churn.csv", "new.csv"], "customerID,tenure,Size,Notes,Churn", |id| {
        let (tenure, size) = (id * 37 % 71, ["low", "medium", "high"][id % 3]);
        format!("{id},{tenure},{size},n{},{}", id % 2, if tenure + id < 50 { "Yes" } else { "No" })
    });
    table(&["sonar.csv", "housing.csv"], "size,class,price", |id| {
        format!("{},{},{}.5", id * 7 % 31, ["rock", "mine"][id % 2], id * 11 % 29)
    });
    table(&["sales.csv"], "Postcode;Price;Sold", |id| format!("0{};{id},5;{}", id % 4, id % 2));
    table(&["results.csv"], "churned,guess,risk", |id| format!("{},{},0.{id}", id % 2, id / 16));
    table(&["errors.csv"], "data,A,B", |id| format!("set {id},0.{id},0.{}", id * 7 % 31));
    desk.write("plan.toml", &format!("learners = [{{ kind = 'tree' }}]\n{CHURN}"));

    let learners = "--learners baseline,logistic --repeats 1";
    if page.contains("runs/churn-3fa9c2d1") {
        desk.run(&format!(
            "experiment churn.csv --target Churn {learners} --out runs/churn-3fa9c2d1"
        ));
    }
    if page.contains("extra-trees.csv") {
        desk.run(&format!("experiment melons.csv --target ripe {learners} --out run"));
        let splits = desk.run("export run splits");
        let tested = splits.lines().filter_map(|line| line.strip_suffix("test"));
        let lines: String = tested.map(|start| format!("{start}0.6\n")).collect();
        desk.write("extra-trees.csv", &format!("split,row,p_yes\n{lines}"));
    }
    desk
}
