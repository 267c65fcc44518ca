//! Which independent clusters each split tests. A cluster is a group or, without groups, a row.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use xigua_core::{Predictions, Truth};
use xigua_metrics::Costs;

use super::constants::ENOUGH_PREDICTIONS;
use crate::predictions::{OutOfFoldPredictions, joined};
use crate::resampling::Resampling;
use crate::score::scorer::Scorer;

/// Dependence shows only in rows that are tested more than once.
const FEWEST_TESTS: usize = 2;

/// The clusters of the splits that are examined row by row: all, or the first repeats on a large table.
pub(super) struct Clusters<'a> {
    pub(super) tests: Vec<TestSet<'a>>,
    /// Those of each repeat as one, if some metric is pooled.
    pub(super) repeats: Vec<TestSet<'a>>,
    /// How many of the `tests` have each cluster, which is at least 1.
    pub(super) counts: Vec<u32>,
    class_clusters: Vec<f64>,
}

/// The test rows of one split, or of several in turn.
pub(super) struct TestSet<'a> {
    pub(super) splits: Range<usize>,
    pub(super) scorer: Scorer<'a>,
    /// Its clusters, each once.
    pub(super) clusters: Vec<u32>,
    /// Each row's place among `clusters`; `None` if the rows are the clusters.
    places: Option<Vec<u32>>,
}

impl<'a> Clusters<'a> {
    pub(super) fn new(resampling: &'a Resampling, costs: Option<&'a Costs>, pools: bool) -> Self {
        let rows = examined_rows(resampling);
        let (cluster_of_row, clusters) = number_clusters(resampling, &rows);
        let test_set = |splits: Range<usize>| {
            let rows = rows[splits.clone()].concat();
            let clusters: Vec<u32> =
                rows.iter().filter_map(|&row| cluster_of_row[row as usize]).collect();
            let (clusters, places) = match resampling.rows().groups() {
                Some(_) => distinct(&clusters),
                None => (clusters, None),
            };
            TestSet { splits, scorer: Scorer::new(resampling, &rows, costs), clusters, places }
        };
        let test_sets = |together: usize| -> Vec<_> {
            (0..rows.len())
                .step_by(together)
                .map(|first| test_set(first..first + together))
                .collect()
        };
        let (tests, mut counts) = (test_sets(1), vec![0; clusters]);
        tests
            .iter()
            .flat_map(|test| &test.clusters)
            .for_each(|&cluster| counts[cluster as usize] += 1);
        let repeats = if pools { test_sets(resampling.splits().folds()) } else { Vec::new() };
        Self { tests, repeats, counts, class_clusters: class_clusters(resampling, &cluster_of_row) }
    }

    pub(super) fn count(&self) -> usize {
        self.counts.len()
    }

    /// How many clusters a metric rests on, and its degrees of freedom.
    ///
    /// If it weighs each class the same, those are the number in even classes that would tell as
    /// much, and Welch's degrees, which a rare class decides. With nₖ clusters in each of K classes:
    ///
    /// ```text
    /// size = K² / Σ 1/nₖ        df = (Σ 1/nₖ)² / Σ 1/(nₖ² (nₖ − 1))
    /// ```
    pub(super) fn effective_size(&self, by_class: bool) -> (f64, f64) {
        let clusters = self.count() as f64;
        if !by_class {
            return (clusters, clusters - 1.0);
        }
        let sum = |term: fn(f64) -> f64| self.class_clusters.iter().map(|&n| term(n)).sum::<f64>();
        let (classes, scarcity) = (self.class_clusters.len() as f64, sum(f64::recip));
        let df = scarcity.powi(2) / sum(|n| (n * n * (n - 1.0).max(1.0)).recip());
        ((classes * classes / scarcity).min(clusters), df.min(clusters - 1.0))
    }

    /// How often the average cluster is tested.
    pub(super) fn tests_per_cluster(&self) -> f64 {
        self.tests.iter().map(|test| test.clusters.len()).sum::<usize>() as f64
            / self.count() as f64
    }
}

impl TestSet<'_> {
    /// One learner's predictions of these rows, unless its fit failed.
    pub(super) fn predictions<'f>(
        &self,
        fits: &'f OutOfFoldPredictions,
    ) -> Option<Cow<'f, Predictions>> {
        joined(fits.tests.get(self.splits.clone())?).ok()
    }

    pub(super) fn cluster_of(&self, row: usize) -> u32 {
        self.clusters[self.places.as_ref().map_or(row, |places| places[row] as usize)]
    }

    /// Adds up the rows' `values` within each cluster.
    pub(super) fn by_cluster(&self, values: Vec<f64>) -> Vec<f64> {
        let Some(places) = &self.places else { return values };
        let mut sums = vec![0.0; self.clusters.len()];
        places.iter().zip(values).for_each(|(&place, value)| sums[place as usize] += value);
        sums
    }
}

fn examined_rows(resampling: &Resampling) -> Vec<Vec<u32>> {
    let splits = resampling.splits();
    let enough = ENOUGH_PREDICTIONS.max(FEWEST_TESTS * splits.rows());
    let (mut rows, mut predictions) = (Vec::new(), 0);
    while rows.len() < splits.len() && (predictions < enough || rows.len() % splits.folds() > 0) {
        let test = splits.test(rows.len());
        predictions += test.len();
        rows.push(test);
    }
    rows
}

/// Each tested row's cluster, numbered in the order of the rows, and the number of clusters.
fn number_clusters(resampling: &Resampling, tests: &[Vec<u32>]) -> (Vec<Option<u32>>, usize) {
    let mut cluster_of_row = vec![None; resampling.rows().len()];
    tests.iter().flatten().for_each(|&row| cluster_of_row[row as usize] = Some(0));
    let (mut cluster_of_group, mut clusters) = (HashMap::new(), 0);
    for (row, cluster) in
        cluster_of_row.iter_mut().enumerate().filter(|(_, cluster)| cluster.is_some())
    {
        let number = match resampling.rows().groups() {
            Some(groups) => *cluster_of_group.entry(groups[row]).or_insert(clusters),
            None => clusters,
        };
        clusters = clusters.max(number + 1);
        *cluster = Some(number);
    }
    (cluster_of_row, clusters as usize)
}

/// The distinct `values`, and each one's place among them.
fn distinct(values: &[u32]) -> (Vec<u32>, Option<Vec<u32>>) {
    if values.is_sorted_by(|a, b| a < b) {
        return (values.to_vec(), None);
    }
    let mut distinct = values.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let place = |value: &u32| distinct.partition_point(|other| other < value) as u32;
    let places = values.iter().map(place).collect();
    (distinct, Some(places))
}

/// The number of tested clusters in each class that has any.
fn class_clusters(resampling: &Resampling, cluster_of_row: &[Option<u32>]) -> Vec<f64> {
    let Truth::Labels(labels) = resampling.truth() else { return Vec::new() };
    let mut members = vec![Vec::new(); resampling.task().class_count().unwrap_or(0)];
    labels
        .iter()
        .zip(cluster_of_row)
        .for_each(|(&label, cluster)| members[label as usize].extend(*cluster));
    let count = |mut members: Vec<u32>| {
        members.sort_unstable();
        members.chunk_by(u32::eq).count() as f64
    };
    members.into_iter().map(count).filter(|&clusters| clusters > 0.0).collect()
}
