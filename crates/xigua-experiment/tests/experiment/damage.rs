//! Seeded damage to plans and saved models gives an error or a sound result, and never a panic.

use serde_json::{Value, json};
use xigua_core::{Learner, Rng, Seed};
use xigua_experiment::{BuiltIn, LearnerSpec, Plan, SavedModel};

const PLAN: &str = r#"seed = 7
metrics = ["auc", "cost"]
costs = [[0, 1], [5, 0]]
data = { target = "y", ordinal = { size = ["low", "high"] }, read = { skip = 1 } }
tables = [{ path = "a.csv", test = "b.csv" }, { bundled = "penguins" }]
protocol = { kind = "k-fold", folds = 5 }

[[learners]]
kind = "bagging"
base = { kind = "adaboost", columns = ["size"], tune = { base.max_depth = [1, "none"] } }
tune = { members = { from = 1, to = 9, step = 2 }, base.learning_rate = { from = 0.1, to = 1, scale = "log" } }
search = { candidates = 4, folds = 2, metric = "f2" }
"#;

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.below(items.len() as u32) as usize]
}

#[test]
fn an_edited_plan_is_refused_or_reads_back() {
    let words: Vec<&str> = PLAN.split_inclusive([' ', '\n', ',']).collect();
    let odd = [
        "0 ",
        "-1 ",
        "nan ",
        "inf ",
        "1e308 ",
        "9223372036854775807 ",
        "[] ",
        "{} ",
        "\"\" ",
        "1979-05-27 ",
        "西 ",
        "",
    ];
    let (mut rng, mut accepted) = (Seed::new(0).rng(), 0);
    for _ in 0..3000 {
        let mut edited = words.clone();
        let at = rng.below(words.len() as u32) as usize;
        let word = if rng.below(3) == 0 { pick(&mut rng, &words) } else { pick(&mut rng, &odd) };
        let with_comma = format!("{word},");
        edited[at] = if words[at].ends_with(',') { &with_comma } else { word };
        match edited.concat().parse::<Plan>() {
            Ok(plan) => {
                let text = plan.to_toml().unwrap();
                assert_eq!(text.parse::<Plan>().unwrap().to_toml().unwrap(), text);
                accepted += 1;
            }
            Err(error) => assert!(error.is_bad_input() && error.to_string().starts_with("line ")),
        }
    }
    assert!((50..1500).contains(&accepted), "{accepted}");
}

/// Replaces or removes some part of `value`, at any depth.
fn damage(value: &mut Value, rng: &mut Rng) {
    let odd = [
        json!(null),
        json!(0),
        json!(1),
        json!(-1),
        json!(1e308),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(""),
        json!([]),
        json!({}),
    ];
    let goes_deeper = rng.below(12) > 0;
    match value {
        Value::Array(items) if !items.is_empty() => {
            let at = rng.below(items.len() as u32) as usize;
            if goes_deeper { damage(&mut items[at], rng) } else { drop(items.remove(at)) }
        }
        Value::Object(keys) if goes_deeper && !keys.is_empty() => {
            let at = rng.below(keys.len() as u32) as usize;
            damage(keys.values_mut().nth(at).unwrap(), rng);
        }
        _ => *value = pick(rng, &odd).clone(),
    }
}

#[test]
fn an_edited_model_is_refused_or_predicts_and_describes_itself() {
    let data = xigua_io::bundled::watermelons();
    let density = data.features().numbers(6).unwrap().to_vec();
    let numbers = data.with_target(xigua_core::Target::numbers("y", density).unwrap()).unwrap();
    let mut learners: Vec<_> =
        BuiltIn::NAMES.iter().filter_map(|kind| LearnerSpec::of_kind(kind).ok()).collect();
    learners.push(LearnerSpec::of_kind("tree").unwrap().tuned("max_depth", [1, 2]).unwrap());
    let (mut rng, mut refused, mut loaded) = (Seed::new(0).rng(), 0, 0);
    for (learner, data) in learners.iter().flat_map(|own| [(own, &data), (own, &numbers)]) {
        let Ok(trained) = learner.train(&data.view(), Seed::new(0)) else { continue };
        let sound = serde_json::to_value(SavedModel::new(learner.clone(), trained)).unwrap();
        for trial in 0..60 {
            let mut edited = sound.clone();
            damage(if trial % 2 == 0 { &mut edited["trained"] } else { &mut edited }, &mut rng);
            let Ok(model) = serde_json::from_value::<SavedModel>(edited) else {
                refused += 1;
                continue;
            };
            assert_eq!(model.describe().summary.schema, *model.trained.schema());
            if let Ok(predictions) = model.trained.predict(data.features()) {
                predictions.check(&model.trained.schema().task, data.len()).unwrap();
            }
            loaded += 1;
        }
    }
    assert!(refused > 300 && loaded > 50, "{refused} refused, {loaded} loaded");
}
