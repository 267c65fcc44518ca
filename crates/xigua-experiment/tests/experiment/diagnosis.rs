//! Diagnoses and evidence, on data whose answers are known.

use xigua_core::{Dataset, Seed, Table, Target};
use xigua_ensemble::RandomForest;
use xigua_eval::{Remedy, Settings};
use xigua_experiment::diagnosis::{DiagnosisKind, DiagnosisPlan, Examiner, Fitting, Members};
use xigua_experiment::evidence::Evidence;
use xigua_experiment::{BuiltIn, Experiment, LearnerSpec, Plan};
use xigua_metrics::Metric;
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_split::Protocol;
use xigua_trees::DecisionTree;

/// `y = 3 a + b` and noise, where all of these and an idle `c` have variance 1.
fn plane(rows: usize) -> Dataset {
    let mut rng = Seed::new(1).rng();
    let x: Vec<[f64; 3]> = (0..rows).map(|_| [(); 3].map(|()| rng.normal())).collect();
    let y = x.iter().map(|[a, b, _]| 3.0 * a + b + rng.normal()).collect();
    Dataset::new(Table::from_rows(&x).unwrap(), Target::numbers("y", y).unwrap()).unwrap()
}

fn examiner(data: &Dataset) -> Examiner<'_> {
    Examiner::new(data.view(), Metric::Mse, None, Seed::new(0)).unwrap()
}

fn stump() -> DecisionTree {
    DecisionTree { max_depth: Some(1), ..Default::default() }
}

fn evidence(experiment: Experiment) -> Evidence {
    let answer = experiment.run().unwrap();
    Evidence::new("table", &answer.findings, &answer.run)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

#[test]
fn shuffling_a_feature_costs_twice_its_squared_slope() {
    let data = plane(4000);
    let all = examiner(&data).importance(&LeastSquares::default()).unwrap();
    let names = data.features().columns().iter().map(|column| column.name());
    assert!(all.iter().map(|own| &own.feature).eq(names));
    assert_near(all[0].loss, 18.0, 1.0);
    assert_near(all[1].loss, 2.0, 0.2);
    assert_near(all[2].loss, 0.0, 0.01);
}

#[test]
fn a_right_model_has_only_noise_for_bias_and_the_textbook_variance() {
    let data = plane(4000);
    let parts = examiner(&data).bias_variance(&LeastSquares::default()).unwrap();
    assert_near(parts.bias, 1.0, 0.15);
    // Four coefficients from 3,200 rows.
    assert_near(parts.variance * 3200.0, 4.0, 1.5);
    let constant = examiner(&data).bias_variance(&Baseline::default()).unwrap();
    assert_near(constant.bias, 11.0, 1.5);
}

#[test]
fn more_rows_help_a_tree_and_not_a_plane_that_is_known_already() {
    let data = plane(2000);
    let curve = examiner(&data).learning_curve(&LeastSquares::default());
    let rows: Vec<usize> = curve.points.iter().map(|point| point.rows).collect();
    assert_eq!(rows, [100, 200, 400, 800, 1200, 1600]);
    assert!(!curve.trend.unwrap().still_rising);
    let data = plane(200);
    let tree = DecisionTree { min_leaf: 20, ..Default::default() };
    assert!(examiner(&data).learning_curve(&tree).trend.unwrap().still_rising);
}

#[test]
fn a_plan_varies_the_learners_that_have_the_setting() {
    let experiment = Experiment::new(&plane(300)).learner(Baseline::default());
    let forest = RandomForest { trees: 5, ..Default::default() };
    let evaluation = experiment.learner(LeastSquares::default()).learner(forest).prepare().unwrap();
    let plan = |vary: &str| DiagnosisPlan {
        kinds: vec![DiagnosisKind::Members],
        vary: Some(vary.parse().unwrap()),
        ..Default::default()
    };
    let [linear, forest] = &plan("max_depth=1,none,0").run(&evaluation).unwrap()[..] else {
        panic!()
    };
    assert_eq!((&linear.validation_curve, &linear.members), (&None, &None));
    assert!(
        matches!(forest.members, Some(Members::Ambiguity([all, part])) if all > part && part > 0.0)
    );
    let curve = forest.validation_curve.as_ref().unwrap();
    assert_eq!((&*curve.points[1].0, curve.best), ("none", Some(1)));
    let refusal = plan("depht=1").run(&evaluation).unwrap_err().to_string();
    assert!(refusal.contains("suits none") && refusal.contains("random-forest"), "{refusal}");
}

#[test]
fn diagnoses_are_the_same_on_any_number_of_threads() {
    let experiment = Experiment::new(&xigua_io::bundled::breast_cancer());
    let evaluation =
        experiment.learner(RandomForest { trees: 3, ..Default::default() }).prepare().unwrap();
    let plan = DiagnosisPlan { kinds: vec![DiagnosisKind::All], ..Default::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| plan.run(&evaluation).unwrap())
    });
    assert_eq!(one, three);
    assert!(matches!(&one[0].members, Some(Members::KappaError(pairs)) if pairs.len() == 3));
    assert_eq!(one[0].failures, [""; 0]);
}

#[test]
fn a_full_tree_overfits_and_a_stump_underfits() {
    let experiment = Experiment::new(&plane(400)).protocol(Protocol::k_fold(5, 1));
    let experiment = experiment.learner(LeastSquares::default()).learner(DecisionTree::default());
    let evidence = evidence(experiment.learner(LearnerSpec::from(stump()).named("stump")));
    let remedy = |setting, raise| Remedy { setting, raise };
    let expected = [
        Fitting::Neither,
        Fitting::Overfits(vec![remedy("max_depth", false), remedy("min_leaf", true)]),
        Fitting::Underfits(vec![remedy("max_depth", true)]),
    ];
    let found: Vec<_> = evidence.learners.into_iter().filter_map(|own| own.fitting).collect();
    assert_eq!(found, expected);
}

#[test]
fn a_thinned_curve_keeps_the_area_of_the_whole() {
    let data = plane(60_000);
    let high = data.view().target_numbers().unwrap().into_iter().map(|y| y > 5.0);
    let data = data.with_target(Target::classes("high", high).unwrap()).unwrap();
    let experiment = Experiment::new(&data).protocol(Protocol::k_fold(2, 1));
    let evidence = evidence(experiment.learner(Logistic::default()));
    assert!(evidence.coverage.kept < 20_000 && evidence.coverage.predictions == 60_000);
    assert_eq!(evidence.confusion.unwrap().rows.iter().flatten().sum::<f64>(), 60_000.0);

    let ranked = evidence.ranked.unwrap();
    let positives = evidence.findings.data.class_rows.as_ref().unwrap()[1];
    assert_near(ranked.prevalence, positives as f64 / 60_000.0, 1e-4);
    let roc = &ranked.curves[0].roc;
    let area = roc.array_windows().map(|[a, b]| (b[0] - a[0]) * (a[1] + b[1]) / 2.0).sum();
    assert_near(area, evidence.findings.winner.expected, 0.002);
    assert!(roc.len() < 600);
}

#[test]
fn residuals_of_the_right_model_are_the_noise() {
    let experiment = Experiment::new(&plane(30_000)).protocol(Protocol::k_fold(2, 1));
    let twin = LearnerSpec::from(LeastSquares::default()).named("twin");
    let evidence =
        evidence(experiment.learner(LeastSquares::default()).learner(twin).learner(stump()));
    let residuals = evidence.residuals.unwrap();
    assert_near(residuals.middle[1], 1.645, 0.05);
    assert_near(residuals.bars.iter().sum(), 0.99, 1e-3);
    assert!(residuals.dots.len().abs_diff(500) < 5);
    // The stump's error is the same noise, and 1 + 9 (1 - 2 / pi) of variance besides.
    let correlations = evidence.error_correlation.unwrap().correlations;
    assert_near(correlations[0].1.unwrap(), 1.0, 1e-9);
    assert_near(correlations[1].1.unwrap(), 5.27f64.powf(-0.5), 0.02);
}

#[test]
fn leave_one_out_has_a_confusion_matrix_and_no_roc_curve() {
    let experiment = Experiment::new(&xigua_io::bundled::watermelons());
    let evidence = evidence(experiment.protocol(Protocol::LeaveOneOut).learner(stump()));
    assert!(evidence.ranked.is_none());
    let rows = evidence.confusion.unwrap().rows;
    let accuracy = evidence.findings.learners[0].metrics["accuracy"].mean.unwrap();
    assert_near((rows[0][0] + rows[1][1]) / 17.0, accuracy, 1e-12);
}

#[test]
fn a_threshold_changes_neither_overfitting_nor_underfitting() {
    let mut rng = Seed::new(2).rng();
    let x: Vec<[f64; 3]> = (0..900).map(|_| [(); 3].map(|()| rng.normal())).collect();
    let y = Target::classes("y", x.iter().map(|x| 0.6 * x[0] + rng.normal() > 1.7)).unwrap();
    let data = Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap();
    let cut = crate::spec("kind = 'threshold', metric = 'f1', base.kind = 'logistic'");
    let experiment = Experiment::new(&data).protocol(Protocol::k_fold(5, 2)).metrics([Metric::F1]);
    let experiment = experiment.learner(cut).learner(crate::spec("kind = 'logistic'"));
    let evidence = evidence(experiment.learner(DecisionTree::default()));
    let fitting = |name| &evidence.learners.iter().find(|it| it.info.name == name).unwrap().fitting;
    assert_eq!(evidence.findings.winner.name, "threshold");
    assert_eq!([fitting("threshold"), fitting("logistic")], [&Some(Fitting::Neither); 2]);
    assert!(matches!(fitting("tree"), Some(Fitting::Overfits(_))));
}

#[test]
fn every_remedy_and_usual_curve_is_of_a_setting_that_its_kind_has() {
    for spec in BuiltIn::NAMES.iter().filter_map(|kind| LearnerSpec::of_kind(kind).ok()) {
        let remedies = spec.remedies(false);
        for Remedy { setting, .. } in &remedies {
            let value = if *setting == "hidden" { "[1]" } else { "1" };
            let plan =
                format!("learners = [{{ kind = '{}', tune.{setting} = [{value}] }}]", spec.name());
            plan.parse::<Plan>().unwrap();
        }
        let plan =
            DiagnosisPlan { kinds: vec![DiagnosisKind::ValidationCurve], ..Default::default() };
        let evaluation = Experiment::new(&plane(10)).learner(spec).prepare().unwrap();
        let curve = plan.run(&evaluation).unwrap().pop().and_then(|made| made.validation_curve);
        assert_eq!(
            curve.map(|curve| curve.setting).as_deref(),
            remedies.first().map(|first| first.setting)
        );
    }
}

#[test]
fn a_setting_at_its_end_is_no_remedy() {
    let of = |kind, more_closely| LearnerSpec::of_kind(kind).unwrap().remedies(more_closely);
    assert_eq!(of("least-squares", true), []);
    assert_eq!(of("tree", true), []);
    assert_eq!(of("logistic", true), [Remedy { setting: "l2", raise: false }]);
    assert_eq!(of("least-squares", false), [Remedy { setting: "l2", raise: true }]);
}
