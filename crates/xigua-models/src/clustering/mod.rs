//! k-means.
//!
//! Two different levels of a category are as far apart as 1.41 standard deviations of a number.
//!
//! A cluster that loses all its rows takes the row that is farthest from its centre. Clusters are
//! numbered in the order of their centres' encoded columns, so the same clusters get the same
//! numbers from any seed. Distances are computed in single precision, and means in double.

mod lloyd;
mod model;
mod points;
mod seeding;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xigua_core::{Dataset, Error, Result, Seed, Table, Target, View};

use self::lloyd::Solution;
pub use self::model::KMeansModel;
use self::points::Points;
use crate::{Convergence, Encoder};

/// The most coordinates that all the centres may have together.
const MOST_CELLS: usize = 10_000_000;

/// Divides rows into clusters, so that their weighted squared distances from their clusters' means
/// are small. Distances are between [encoded](Encoder) rows.
///
/// Each start picks centres by greedy k-means++ (Arthur and Vassilvitskii, 2007), and improves them
/// by Lloyd's algorithm. The best result wins.
///
/// ```
/// use xigua_core::{Seed, Table};
///
/// let melons = Table::from_rows(&[[9.0], [1.0], [2.0], [8.0]])?;
/// let found = xigua_models::KMeans::new(2).fit(&melons, None, Seed::new(0))?;
/// assert_eq!(found.labels, [1, 0, 0, 1]);
/// assert_eq!(found.model.assign(&Table::from_rows(&[[7.0]])?)?, [1]);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KMeans {
    /// The number of clusters. The default is 8.
    #[doc(alias = "n_clusters")]
    pub clusters: usize,
    /// The number of starts. The default is 10.
    #[doc(alias = "n_init")]
    pub restarts: usize,
    /// The most times that one start moves its centres. The default is 300.
    #[doc(alias = "max_iter")]
    pub iterations: usize,
    /// A start also ends once moving its centres saves no more than this fraction of the squared
    /// distances. The default is 1e-6.
    #[doc(alias = "tol")]
    pub tolerance: f64,
    /// Whether each column of numbers is divided by its own deviation, which is the default. If
    /// not, all are divided by the largest, which suits columns that share a unit.
    pub standardise: bool,
}

impl Default for KMeans {
    fn default() -> Self {
        Self { clusters: 8, restarts: 10, iterations: 300, tolerance: 1e-6, standardise: true }
    }
}

/// What [`KMeans`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clustering {
    /// The centres, which assign new rows too.
    pub model: KMeansModel,
    /// The cluster of each row, those of weight 0 included. Clusters count from 0, in the order of
    /// their centres' encoded columns.
    pub labels: Vec<u32>,
    /// The weighted sum of the encoded rows' squared distances from their centres.
    pub inertia: f64,
    /// Whether the best start converged or ran out of iterations, and how many it took.
    pub convergence: Convergence,
}

impl Clustering {
    /// The number of rows in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.model.clusters()];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }
}

impl KMeans {
    /// The defaults, for so many `clusters`.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, ..Self::default() }
    }

    /// Clusters the rows of `table`, which may have `weights`.
    ///
    /// # Errors
    /// If a setting or a weight is invalid, or there are fewer distinct rows than clusters.
    pub fn fit(&self, table: &Table, weights: Option<&[f64]>, seed: Seed) -> Result<Clustering> {
        self.fit_by(table, weights, |points, _| {
            let solve = |start: usize| {
                let centres = seeding::choose(points, self.clusters, seed.nth(start))?;
                Ok(self.improve(points, centres))
            };
            // The earlier start wins a tie, however the starts are shared among threads.
            let better = |a: Solution, b: Solution| Ok(if b.inertia < a.inertia { b } else { a });
            let best = (0..self.restarts).into_par_iter().map(solve).try_reduce_with(better);
            best.unwrap_or_else(|| Err(Error::setting("restarts", "must be 1 or more, not 0")))
        })
    }

    /// As [`fit`](Self::fit), but from one start: the rows of `centres`, which has the columns of
    /// `table`.
    ///
    /// # Errors
    /// If a setting or a weight is invalid, or `centres` lacks a column or a row for a cluster.
    pub fn fit_from(
        &self,
        table: &Table,
        weights: Option<&[f64]>,
        centres: &Table,
    ) -> Result<Clustering> {
        let must_be = format!("the number of given centres, {}", centres.len());
        Error::check_setting("clusters", self.clusters, self.clusters == centres.len(), &must_be)?;
        let aligned = unlabelled(table, None)?.schema().align(centres)?.table;
        self.fit_by(table, weights, |points, encoder| {
            let given = Points::read(encoder, &aligned.rows(), None)?;
            let centres = (0..centres.len()).flat_map(|row| given.coordinates(row)).collect();
            Ok(self.improve(points, centres))
        })
    }

    fn fit_by(
        &self,
        table: &Table,
        weights: Option<&[f64]>,
        solve: impl FnOnce(&Points, &Encoder) -> Result<Solution>,
    ) -> Result<Clustering> {
        let data = unlabelled(table, weights)?;
        let view = data.view();
        let encoder = self.encoder(&view)?;
        self.check(view.len(), encoder.width())?;
        let points = Points::read(&encoder, &view.rows(), view.weights())?;
        let Solution { centres, labels, inertia, convergence } = solve(&points, &encoder)?;
        let model = KMeansModel::new(data.schema(), encoder, self.clusters, centres)?;
        let labels = if labels.len() == table.len() { labels } else { model.assign(table)? };
        Ok(Clustering { model, labels, inertia: inertia * points.unit_weight, convergence })
    }

    fn check(&self, rows: usize, width: usize) -> Result<()> {
        let Self { clusters, iterations, tolerance, .. } = *self;
        let must_be = format!("from 1 to the number of rows, {rows}");
        Error::check_setting("clusters", clusters, (1..=rows).contains(&clusters), &must_be)?;
        let most = MOST_CELLS / width.max(points::TILE);
        let must_be = format!("at most {most}, for {width} encoded columns to fit in memory");
        Error::check_setting("clusters", clusters, clusters <= most, &must_be)?;
        Error::check_setting("iterations", iterations, iterations > 0, "1 or more")?;
        Error::check_setting("tolerance", tolerance, tolerance >= 0.0, "0 or more")
    }

    fn encoder(&self, view: &View<'_>) -> Result<Encoder> {
        let mut encoder = Encoder::fit(view)?;
        let common = encoder.numbers.iter().map(|number| number.factor).fold(f64::MAX, f64::min);
        for number in &mut encoder.numbers {
            // Counted from a mean that an outlier has dragged away, the others would round together.
            *number = number.uncentred();
            if !self.standardise {
                (number.blank, number.factor) = (number.blank / number.factor * common, common);
            }
        }
        Ok(encoder)
    }
}

/// The table as a dataset, whose target stands for the clusters to come.
fn unlabelled(table: &Table, weights: Option<&[f64]>) -> Result<Dataset> {
    if table.is_empty() || table.columns().is_empty() {
        return Err(Error::Data("there is nothing to cluster: it takes rows and features".into()));
    }
    let data = Dataset::new(table.clone(), Target::numbers("", vec![0.0; table.len()])?)?;
    match weights {
        Some(weights) => data.with_weights(weights.to_vec()),
        None => Ok(data),
    }
}
