//! What the inner splits of stacking, calibration and thresholds let a model see.

use std::sync::{Arc, Mutex};

use xigua_core::{AnyLearner, AnyModel, Dataset, Learner, Model, Predictions, Result, Rows};
use xigua_core::{Seed, View};
use xigua_ensemble::{Calibrated, Stacking, Thresholded};
use xigua_models::Baseline;
use xigua_trees::DecisionTree;

use crate::{fitted, labelled, numbers, regression};

/// The ids that a model was fitted on, and those that it was then asked about.
type Sighting = (Vec<u32>, Vec<u32>);

/// A full tree that records what it is shown.
#[derive(Clone, Default)]
struct Spy(Arc<Mutex<Vec<Sighting>>>);

struct SpyModel(Spy, Vec<u32>, AnyModel);

impl Learner for Spy {
    type Model = SpyModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<SpyModel> {
        let tree = AnyModel::new(DecisionTree::default().fit(train, seed)?);
        Ok(SpyModel(self.clone(), train.ids().to_vec(), tree))
    }
}

impl Model for SpyModel {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        self.0.0.lock().unwrap().push((self.1.clone(), rows.ids().to_vec()));
        self.2.predict(rows)
    }
}

/// A second level that records its first feature.
#[derive(Clone, Default)]
struct SecondLevel(Arc<Mutex<Vec<f64>>>);

impl Learner for SecondLevel {
    type Model = <Baseline as Learner>::Model;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<Self::Model> {
        *self.0.lock().unwrap() = train.rows().numbers(0)?.iter().copied().collect();
        Baseline::default().fit(train, seed)
    }
}

/// Every pair of a training row and a test row, in all splits of three nested learners.
fn pairs_across_splits(train: &View<'_>) -> Vec<(usize, usize)> {
    let spy = Spy::default();
    let nested = Stacking::new(vec![Calibrated::new(Thresholded::new(spy.clone()))]);
    nested.fit(train, Seed::new(0)).unwrap();
    let sightings = spy.0.lock().unwrap();
    assert!(sightings.len() > 5);
    let pairs = |(train, test): &Sighting| -> Vec<_> {
        train.iter().flat_map(|&a| test.iter().map(move |&b| (a as usize, b as usize))).collect()
    };
    sightings.iter().flat_map(pairs).collect()
}

fn seen_by_second_level(data: &Dataset, folds: usize) -> Vec<f64> {
    let second = SecondLevel::default();
    let learners = vec![AnyLearner::new(DecisionTree::default())];
    fitted(&Stacking { folds, combiner: Some(AnyLearner::new(second.clone())), learners }, data);
    second.0.lock().unwrap().clone()
}

fn alternating(rows: usize, run: usize) -> Dataset {
    let x: Vec<f64> = (0..rows).map(|row| (row / run) as f64).collect();
    labelled(numbers(&x), &(0..rows).map(|row| ['a', 'b'][row / run % 2]).collect::<String>())
}

#[test]
fn the_second_level_sees_held_out_answers() {
    let data = regression((numbers(&[1.0, 2.0, 3.0, 4.0]), vec![0.0, 1.0, 0.0, 1.0]));
    assert_eq!(seen_by_second_level(&data, 4), [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn no_group_is_divided_at_any_depth() {
    let data = alternating(12, 2).with_groups((0..12).map(|row| row / 2).collect()).unwrap();
    assert!(pairs_across_splits(&data.view()).iter().all(|(a, b)| a / 2 != b / 2));
}

#[test]
fn a_bootstraps_copies_stay_together() {
    let data = alternating(8, 1);
    let sample = data.view().repeated(&[2, 1, 2, 1, 0, 3, 1, 1]).unwrap();
    assert!(pairs_across_splits(&sample).iter().all(|&(a, b)| a != b && a != 4 && b != 4));
}

#[test]
fn with_times_every_test_row_is_later_and_the_earliest_go_untested() {
    let times: Vec<f64> = (0..36).map(|row| f64::from(row * 7 % 36)).collect();
    let data = alternating(36, 1).with_times(times.clone()).unwrap();
    assert!(pairs_across_splits(&data.view()).iter().all(|&(a, b)| times[a] < times[b]));
    assert_eq!(seen_by_second_level(&data, 5).len(), 30);
}
