//! The default learners and splits, and choosing what to ship.

use xigua::prelude::*;
use xigua::report::terminal;

use crate::{classes, draw, numbers};

fn quick(data: &Dataset) -> Experiment {
    Experiment::new(data).effort(Effort::Quick).protocol(Protocol::k_fold(4, 1))
}

fn mean(findings: &Findings, learner: &str) -> f64 {
    findings.learner(learner).unwrap().score(&findings.metrics[0]).unwrap().mean.unwrap()
}

#[test]
fn the_splits_follow_from_the_effort_and_the_size() {
    let splits =
        |experiment: Experiment| experiment.prepare().unwrap().resampling().splits().description();
    for (rows, expected) in [
        (1999, ["2 x 5 folds", "3 x 10 folds", "3 x 10 folds"]),
        (2000, ["2 x 5 folds", "5 x 5 folds", "5 x 5 folds"]),
        (4999, ["2 x 5 folds", "5 x 5 folds", "5 x 5 folds"]),
        (5000, ["2 x 3 folds", "2 x 5 folds", "2 x 5 folds"]),
    ] {
        let data = numbers(rows, 1.0, 0);
        assert_eq!(
            Effort::ALL.map(|effort| splits(Experiment::new(&data).effort(effort))),
            expected
        );
        assert_eq!(splits(Experiment::new(&data).learner(Blend::default())), "10 x 10 folds");
    }
    let few_groups = |rows: u32| {
        numbers(rows as usize, 1.0, 0).with_groups((0..rows).map(|row| row % 3).collect()).unwrap()
    };
    assert_eq!(splits(Experiment::new(&few_groups(5000))), "4 x 3 folds");
}

#[test]
fn one_far_cell_undoes_no_default_learner() {
    let (mut x, y) = draw(400, 1.5, 0);
    let targets = [
        Target::classes("y", y.iter().map(|&y| y > 0.0)).unwrap(),
        Target::numbers("y", y).unwrap(),
    ];
    let run = |x: &[[f64; 5]], y: &Target| {
        quick(&Dataset::new(Table::from_rows(x).unwrap(), y.clone()).unwrap())
            .run()
            .unwrap()
            .findings
    };
    let clean = targets.each_ref().map(|target| run(&x, target));
    x[7][0] = 999_999.0;
    for (target, clean) in targets.iter().zip(clean) {
        let spoiled = run(&x, target);
        for learner in &clean.ranking {
            let change = mean(&spoiled, learner) / mean(&clean, learner) - 1.0;
            let most = if target.task().classes().is_some() { 0.03 } else { 0.25 };
            assert!(change.abs() < most, "{learner}: {change}");
        }
    }
}

#[test]
fn with_nearly_as_many_columns_as_rows_the_penalty_is_chosen() {
    let mut rng = Seed::new(0).rng();
    let x: Vec<[f64; 74]> = (0..100).map(|_| [(); 74].map(|()| rng.normal())).collect();
    let y = x.iter().map(|row| row[0] + row[1] + rng.normal()).collect();
    let data =
        Dataset::new(Table::from_rows(&x).unwrap(), Target::numbers("y", y).unwrap()).unwrap();
    let named = quick(&data).learner(LeastSquares::default()).run().unwrap().findings;
    let default = quick(&data).run().unwrap().findings;
    assert!(mean(&named, "least-squares") > 30.0);
    assert!(mean(&default, "least-squares") < mean(&default, "baseline"));
}

#[test]
fn every_tree_learner_charges_for_levels() {
    let (data, mut rng) = (classes(1500, 1.0, 0), Seed::new(1).rng());
    let levels: Vec<String> = (0..1500).map(|_| rng.below(200).to_string()).collect();
    let noise = Column::categories("noise", levels.iter().map(String::as_str));
    let columns = data.features().columns().iter().cloned().chain([noise]).collect();
    let data = data.with_features(Table::new(columns).unwrap()).unwrap();
    for kind in ["tree", "random-forest", "gradient-boosting", "adaboost"] {
        let model = LearnerSpec::of_kind(kind).unwrap().fit(&data.view(), Seed::new(0)).unwrap();
        let importance = model.importance().unwrap();
        let (share, of_numbers) =
            (importance.share(5), (1..5).map(|noise| importance.share(noise)).fold(0.0, f64::max));
        assert!(share < 1.25 * of_numbers + 0.01, "{kind}: {share} against {of_numbers}");
    }
}

#[test]
fn any_learner_can_be_shipped_from_the_whole_comparison() {
    let (x, _) = draw(300, 0.0, 0);
    let y = Target::numbers("y", x.iter().map(|row| row[0] * row[1] + row[2]).collect()).unwrap();
    let data = Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap();
    let best = quick(&data).run().unwrap().findings;
    let single = best.winner.best_single.clone().unwrap();
    assert_eq!([&best.winner.name, &single], ["blend", &best.ranking[1]]);
    let gap = mean(&best, &single).sqrt() - mean(&best, "blend").sqrt();
    let printed = terminal::answer("t", &best).to_string();
    assert!(
        printed
            .contains(&format!("{single} is the best single learner, behind by {gap:.4} in RMSE")),
        "{printed}"
    );

    let answer = quick(&data).ship("tree").run().unwrap();
    let (findings, winner) = (&answer.findings, &answer.findings.winner);
    assert_eq!((&findings.ranking, &findings.comparisons), (&best.ranking, &best.comparisons));
    assert_eq!((&*winner.name, &*answer.learner, winner.lead), ("tree", "tree", Lead::Behind));
    assert_eq!(
        (winner.expected, winner.optimism, &winner.best_single),
        (mean(&best, "tree"), 0.0, &None)
    );
    assert!(
        terminal::answer("t", findings)
            .to_string()
            .contains("No: blend has the best score. tree is behind by")
    );

    let refusal = quick(&data).ship("trees").run().unwrap_err().to_string();
    assert!(
        refusal.contains("\"trees\", which is not among the learners: baseline, least-squares"),
        "{refusal}"
    );
}
