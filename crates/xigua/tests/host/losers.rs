//! A loser changes nothing about the winner, and is never said to be possibly as good.

use xigua::eval::{Adjustment, Outcome, PairTest, Scoring};
use xigua::prelude::*;
use xigua::stats::{holm, paired_corrected_t};

use crate::{classes, draw, numbers, spec};

/// Least squares on all features, with the prediction of one row moved so far.
struct Wild(f64);
struct WildModel(<LeastSquares as Learner>::Model, f64);

impl Learner for Wild {
    type Model = WildModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> xigua::Result<WildModel> {
        Ok(WildModel(LeastSquares::default().fit(train, seed)?, self.0))
    }
}

impl Model for WildModel {
    fn predict(&self, rows: &Rows<'_>) -> xigua::Result<Predictions> {
        let usual = self.0.predict(rows)?.into_values().into_iter().zip(rows.ids());
        Ok(Predictions::numbers(
            usual.map(|(y, &id)| if id == 7 { y + self.1 } else { y }).collect(),
        ))
    }
}

fn close_rivals(seed: u64) -> Experiment {
    let experiment = Experiment::new(&numbers(200, 1.0, seed)).protocol(Protocol::k_fold(5, 4));
    let ridge = |l2: u32| spec(&format!("name = 'l2 {l2}', kind = 'least-squares', l2 = {l2}"));
    experiment.learner(ridge(5)).learner(ridge(40)).learner(ridge(200))
}

#[test]
fn one_wild_prediction_loses_and_moves_nothing_else() {
    for (seed, metric) in (0..9).zip([Metric::Mse, Metric::Rmse, Metric::R2].into_iter().cycle()) {
        let alone = close_rivals(seed).metrics([metric]).run().unwrap().findings;
        let beside =
            close_rivals(seed).metrics([metric]).custom("wild", Wild(1e3)).run().unwrap().findings;
        assert_eq!(beside.winner, alone.winner, "seed {seed}");
        for pair in &beside.comparisons {
            let before =
                alone.comparison(&pair.a, &pair.b).map_or(Outcome::Better, |pair| pair.outcome);
            assert_eq!(pair.outcome, before, "seed {seed}: {pair:?}");
        }
    }
}

#[test]
fn a_rival_that_is_wild_but_not_shown_to_be_worse_barely_moves_the_expectation() {
    let mut undecided = 0;
    for seed in 0..12 {
        let alone = close_rivals(seed).run().unwrap().findings.winner;
        let beside = close_rivals(seed).custom("wild", Wild(5.0)).run().unwrap().findings.winner;
        undecided += usize::from(beside.unbeaten.iter().any(|name| name == "wild"));
        assert!((beside.expected / alone.expected - 1.0).abs() < 0.02, "seed {seed}");
    }
    assert!(undecided >= 6, "{undecided}");
}

#[test]
fn blocks_of_time_that_differ_in_scale_hide_no_lead() {
    let (x, y) = draw(550, 2.0, 3);
    let scale = |row: usize| if row / 50 == 8 { 12.0 } else { 1.0 };
    let x: Vec<[f64; 1]> = (0..550).map(|row| [scale(row) * x[row][0]]).collect();
    let y = Target::numbers("y", (0..550).map(|row| scale(row) * y[row]).collect()).unwrap();
    let data = Dataset::new(Table::from_rows(&x).unwrap(), y).unwrap();
    let experiment = Experiment::new(&data.with_times((0..550).map(f64::from).collect()).unwrap());
    let experiment = experiment.learner(Baseline::default()).learner(LeastSquares::default());
    assert_eq!(experiment.clone().run().unwrap().findings.winner.lead, Lead::Real);
    let plain = Scoring { pair_test: PairTest::CorrectedT, ..Scoring::default() };
    assert_eq!(experiment.scoring(plain).run().unwrap().findings.winner.lead, Lead::NotShown);
}

#[test]
fn a_shipped_baseline_is_expected_to_guess() {
    let runs = (0..12).map(|seed| {
        let experiment = Experiment::new(&classes(60, 0.0, seed)).learner(Baseline::default());
        experiment.learner(Logistic::default()).run().unwrap().findings.winner
    });
    let (baselines, others): (Vec<_>, Vec<_>) = runs.partition(|winner| winner.name == "baseline");
    assert!(baselines.len() >= 3 && baselines.iter().all(|winner| winner.expected == 0.5));
    assert!(others.iter().all(|winner| winner.expected >= 0.5));
}

#[test]
fn the_plain_test_is_the_textbook_s() {
    let scoring = Scoring {
        pair_test: PairTest::CorrectedT,
        adjustment: Adjustment::Holm,
        ..Scoring::default()
    };
    let findings = close_rivals(0).scoring(scoring).run().unwrap().findings;
    let scores = |name: &str| -> Vec<f64> {
        findings.learner(name).unwrap().metrics["mse"].per_split.iter().flatten().copied().collect()
    };
    let raw: Vec<f64> = findings.comparisons.iter().map(|pair| pair.p.unwrap()).collect();
    for (pair, adjusted) in findings.comparisons.iter().zip(holm(&raw).unwrap()) {
        let test = paired_corrected_t(&scores(&pair.a), &scores(&pair.b), 0.25).unwrap();
        assert_eq!((pair.p, pair.interval), (test.p(), test.interval(0.95).map(Into::into)));
        assert_eq!(pair.p_adjusted, Some(adjusted));
    }
    assert_eq!(findings.method.test.to_string(), "the corrected resampled t test");
}
