//! Voting and stacking.

use xigua_conformance::Suite;
use xigua_core::{
    AnyLearner, CrossPredictions, Dataset, FitNote, Folds, Learner, Model, Predictions,
};
use xigua_core::{Result, Seed, View};
use xigua_ensemble::{Stacking, Vote, Voting};
use xigua_metrics::Metric;
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_trees::DecisionTree;

use crate::{answers, assert_close, classification, fitted, generated, labelled, noisy_sum};
use crate::{numbers, rare_class, refusal, regression, score};

fn trees() -> Vec<DecisionTree> {
    [1, 3].map(|depth| DecisionTree { max_depth: Some(depth), ..DecisionTree::default() }).into()
}

fn hard<L>(learners: Vec<L>) -> Voting<L> {
    Voting { vote: Vote::Majority, ..Voting::new(learners) }
}

#[test]
fn voting_conforms() {
    let weighted = Voting { weights: Some(vec![1.0, 2.0]), ..Voting::new(trees()) };
    Suite::saved(&weighted).assert();
    Suite::saved(&Voting { folds: 2, ..Voting::new(vec![hard(trees())]) })
        .randomised()
        .classification_only()
        .assert();
}

#[test]
fn stacking_conforms() {
    let linear = Stacking { folds: 3, ..Stacking::new(trees()) };
    Suite::saved(&linear).randomised().assert();
    Suite::saved(&Stacking { combiner: Some(DecisionTree::stump()), ..linear })
        .randomised()
        .assert();
}

#[test]
fn votes_are_soft_hard_or_weighted() {
    let data = labelled(numbers(&[1.0, 2.0, 3.0, 4.0]), "aaab");
    let (blind, tree) =
        (AnyLearner::new(Baseline::default()), AnyLearner::new(DecisionTree::default()));
    let learners = vec![blind.clone(), blind, tree];
    let last = |voting: Voting<AnyLearner>| answers(&fitted(&voting, &data), &numbers(&[4.0]));
    assert_close(&last(Voting::new(learners.clone())), &[0.5, 0.5], 1e-15);
    assert_close(&last(hard(learners.clone())), &[2.0 / 3.0, 1.0 / 3.0], 1e-15);
    assert_close(
        &last(Voting { weights: Some(vec![1.0, 0.0, 3.0]), ..hard(learners) }),
        &[0.25, 0.75],
        1e-15,
    );
}

#[test]
fn vote_fractions_are_calibrated_before_a_soft_vote() {
    let [train, test]: [Dataset; 2] =
        [1, 2].map(|seed| classification(generated(1000, seed, rare_class)));
    let hard_vote = AnyLearner::new(hard(vec![DecisionTree::default()]));
    assert!(score(Metric::CalibrationError, &fitted(&hard_vote, &train), &test) > 0.15);

    let model = fitted(&Voting::new(vec![hard_vote, AnyLearner::new(Logistic::default())]), &train);
    let [hard_vote, logistic] = model.members() else { panic!("there are two members") };
    assert!(hard_vote.is_calibrated() && !logistic.is_calibrated() && model.gives_probabilities());
    assert!(score(Metric::CalibrationError, hard_vote, &test) < 0.04);
}

#[test]
fn a_stack_trusts_the_member_that_is_right_on_new_rows() {
    let [train, test]: [Dataset; 2] =
        [1, 2].map(|seed| regression(generated(400, seed, noisy_sum)));
    let learners =
        vec![AnyLearner::new(DecisionTree::default()), AnyLearner::new(LeastSquares::default())];
    assert!(score(Metric::Mse, &fitted(&Voting::new(learners.clone()), &train), &test) > 0.33);
    assert!(score(Metric::Mse, &fitted(&Stacking::new(learners), &train), &test) < 0.28);
}

/// Least squares whose shortcut is off, or else declines the largest fold and must serve the others.
struct Shortcut(bool);

impl Learner for Shortcut {
    type Model = <LeastSquares as Learner>::Model;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        let lacks_largest_fold = train.len() == train.dataset().len() - 21;
        assert!(!self.0 || lacks_largest_fold || train.len() == train.dataset().len());
        LeastSquares::default().fit(train, seed)
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        let mut all = LeastSquares::default().cross_predict(folds).filter(|_| self.0)?;
        let size = |fold: &u32| folds.of_row().iter().filter(|assigned| *assigned == fold).count();
        let largest = (0..5).max_by_key(size)?;
        let spoil = |(value, &fold): (&f64, &u32)| if fold == largest { f64::NAN } else { *value };
        all.predictions = Predictions::numbers(
            all.predictions.values().iter().zip(folds.of_row()).map(spoil).collect(),
        );
        all.declined = vec![largest as usize];
        Some(all)
    }
}

#[test]
fn a_members_shortcut_is_used_and_changes_nothing() {
    let data = regression(generated(101, 1, noisy_sum));
    let [plain, quick] = [false, true]
        .map(|on| answers(&fitted(&Stacking::new(vec![Shortcut(on)]), &data), data.features()));
    assert_close(&quick, &plain, 1e-9);
}

#[test]
fn a_stack_that_cannot_be_split_averages_and_says_so() {
    let data = regression((numbers(&[1.0, 2.0]), vec![0.0, 8.0])).with_groups(vec![0, 0]).unwrap();
    let learners =
        vec![AnyLearner::new(Baseline::default()), AnyLearner::new(DecisionTree::default())];
    let model = fitted(&Stacking::new(learners), &data);
    assert_eq!(answers(&model, data.features()), [2.0, 6.0]);
    assert_eq!(model.notes()[0], FitNote::MembersAveraged);
}

#[test]
fn bad_settings_are_named() {
    let data = labelled(numbers(&[1.0, 2.0]), "ab");
    assert!(refusal(&Voting::<DecisionTree>::default(), &data).contains("`learners` is empty"));
    assert!(refusal(&Stacking::<DecisionTree>::default(), &data).contains("`learners` is empty"));
    assert!(refusal(&Stacking { folds: 1, ..Stacking::new(trees()) }, &data).contains("`folds`"));
    for weights in [vec![1.0], vec![0.0, 0.0], vec![2.0, -1.0], vec![1.0, f64::NAN]] {
        let voting = Voting { weights: Some(weights), ..Voting::new(trees()) };
        assert!(refusal(&voting, &data).contains("`weights` needs"));
    }
}
