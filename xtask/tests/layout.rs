//! The rules of `docs/architecture.md` about what may depend on what.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

#[test]
fn the_evaluation_core_builds_without_learners_or_files() {
    let tree = "tree --offline --package xigua-eval --edges normal --prefix none";
    let output = Command::new(env!("CARGO")).args(tree.split(' ')).output().unwrap();
    let tree = String::from_utf8(output.stdout).unwrap();
    let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    let ours: Vec<_> = crates.iter().filter_map(|name| name.strip_prefix("xigua-")).collect();
    assert_eq!(ours, ["audit", "core", "eval", "metrics", "split", "stats"]);
    assert!(["faer", "toml", "sysinfo"].iter().all(|name| !crates.contains(name)), "{tree}");
}

#[test]
fn no_modules_of_the_upper_crates_import_each_other_in_a_circle() {
    for name in ["audit", "eval", "experiment", "runs"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../crates/xigua-{name}"));
        let mut sources = BTreeMap::new();
        read_modules(&folder.join("src"), &[], &mut sources);
        let imports = imports(&sources);
        assert!(imports.values().any(|imported| !imported.is_empty()));
        assert_eq!(in_circles(imports), Imports::new(), "xigua-{name}");
    }
}

#[test]
fn a_circle_is_found() {
    let module = |path: &str| path.split("::").map(String::from).collect::<Module>();
    let sources =
        [("a", "use self::b::B;"), ("a::b", "use crate::c::{C, D};"), ("c", "super::a::f()")];
    let mut sources = BTreeMap::from(sources.map(|(path, text)| (module(path), text.to_owned())));
    assert_eq!(in_circles(imports(&sources)).len(), 3);
    sources.insert(module("c"), "/// Unlike [`crate::a`].".to_owned());
    assert!(in_circles(imports(&sources)).is_empty());
}

fn read_modules(folder: &Path, parent: &[String], sources: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_parent = stem == "mod" || stem == "lib";
        let module = parent.iter().cloned().chain((!is_parent).then_some(stem)).collect::<Module>();
        if path.is_dir() {
            read_modules(&path, &module, sources);
        } else {
            let text = fs::read_to_string(path).unwrap();
            sources.insert(module, text.split("#[cfg(test)]").next().unwrap().to_owned());
        }
    }
}

/// The other modules that each one names by a path.
fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let named_by = |(module, text): (&Module, &String)| {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let code = code.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
        let owner = |path: &String| {
            let mut full = module.clone();
            for part in path.split("::") {
                match part {
                    "crate" => full.clear(),
                    "super" => drop(full.pop()),
                    "self" => {}
                    part => full.push(part.to_owned()),
                }
            }
            (0..=full.len())
                .rev()
                .map(|end| full[..end].to_vec())
                .find(|it| sources.contains_key(it))
        };
        (module.clone(), paths(&code).iter().filter_map(owner).filter(|it| it != module).collect())
    };
    sources.iter().map(named_by).collect()
}

/// Every path in `code`, with one for each item between the braces of a `use`.
fn paths(code: &str) -> Vec<String> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let (mut found, mut prefix) = (Vec::new(), "");
    for word in code.split_inclusive(|c| !is_part(c)) {
        let path = word.trim_end_matches(|c| !is_part(c));
        if word.ends_with("::{") {
            prefix = path;
        } else if word != "super::*"
            && !path.is_empty()
            && (path.contains("::") || !prefix.is_empty())
        {
            found.push(format!("{prefix}{path}"));
        }
        if word.ends_with('}') {
            prefix = "";
        }
    }
    found
}

/// What is left once every module that leads to no circle, or that none leads to, is gone.
fn in_circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, imported| {
            imported.retain(|other| before.contains_key(other));
            !imported.is_empty() && before.values().any(|others| others.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}
