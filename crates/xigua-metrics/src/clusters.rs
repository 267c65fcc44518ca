//! Scores of a division of rows into clusters. Labels may be any numbers, and rows have no weights.

use crate::undefined::{finite, ratio, require};
use crate::weights::sum;
use crate::{Score, Undefined};

/// The mean silhouette (Rousseeuw, 1987) of `points`, which are given row after row, by Euclidean
/// distance. It runs from -1 to 1, and higher is better.
///
/// A row scores (b - a) / max(a, b), where a is its mean distance from the rest of its cluster and
/// b that from the nearest other cluster. A row that is alone, or has a = b = 0, scores 0.
///
/// ```
/// let score = xigua_metrics::silhouette(&[0.0, 2.0, 10.0], &[0, 0, 1])?;
/// assert!((score - (0.8 + 0.75 + 0.0) / 3.0).abs() < 1e-15);
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[doc(alias = "silhouette_score")]
pub fn silhouette(points: &[f64], labels: &[u32]) -> Score {
    let rows = rows_of(points, labels)?;
    silhouette_by(labels, |a, b| distance(rows[a], rows[b]))
}

/// As [`silhouette`], by any `distance` between two rows. It asks for every pair.
pub fn silhouette_by(labels: &[u32], distance: impl Fn(usize, usize) -> f64) -> Score {
    let clusters = proper_clusters(labels)?;
    let mut total = 0.0;
    for (cluster, members) in clusters.iter().enumerate().filter(|(_, rows)| rows.len() > 1) {
        for &row in members {
            let mean = |rows: &[usize], count: usize| {
                finite(rows.iter().map(|&other| distance(row, other)).sum::<f64>() / count as f64)
            };
            let (within, mut nearest) = (mean(members, members.len() - 1)?, f64::MAX);
            for (_, rows) in clusters.iter().enumerate().filter(|(other, _)| *other != cluster) {
                nearest = nearest.min(mean(rows, rows.len())?);
            }
            if nearest != within {
                total += (nearest - within) / nearest.max(within);
            }
        }
    }
    finite(total / labels.len() as f64)
}

/// The index of Davies and Bouldin (1979) for `points`, which are given row after row. Lower is
/// better, and 0 is the least.
///
/// A cluster's scatter is its rows' mean distance from their centre. Two clusters are as alike as
/// their summed scatters over the distance of their centres, and each counts with its most alike.
///
/// ```
/// assert_eq!(xigua_metrics::davies_bouldin(&[0.0, 2.0, 8.0, 14.0], &[0, 0, 1, 1]), Ok(0.4));
/// ```
#[doc(alias = "davies_bouldin_score")]
pub fn davies_bouldin(points: &[f64], labels: &[u32]) -> Score {
    let rows = rows_of(points, labels)?;
    let describe = |members: &Vec<usize>| {
        let mean = |of: &dyn Fn(&[f64]) -> f64| {
            sum(members.len(), |at| of(rows[members[at]])) / members.len() as f64
        };
        let centre: Vec<f64> = (0..rows[0].len()).map(|at| mean(&|row| row[at])).collect();
        (mean(&|row| distance(row, &centre)), centre)
    };
    let clusters: Vec<_> = proper_clusters(labels)?.iter().map(describe).collect();
    let mut worst = vec![0.0_f64; clusters.len()];
    for (a, (scatter, centre)) in clusters.iter().enumerate() {
        for (b, other) in clusters[..a].iter().enumerate() {
            let apart = finite(distance(centre, &other.1))?;
            let alike = ratio(scatter + other.0, apart, Undefined::SharedCentre)?;
            (worst[a], worst[b]) = (worst[a].max(alike), worst[b].max(alike));
        }
    }
    finite(worst.iter().sum::<f64>() / worst.len() as f64)
}

/// The adjusted Rand index (Hubert and Arabie, 1985): how often two divisions agree on whether two
/// rows belong together. It is 1 if they always do, and 0 on average by chance.
///
/// ```
/// use xigua_metrics::adjusted_rand;
///
/// assert_eq!(adjusted_rand(&[0, 0, 1, 1], &[7, 7, 3, 3]), Ok(1.0));
/// assert_eq!(adjusted_rand(&[0, 0, 1, 1], &[0, 1, 0, 1]), Ok(-0.5));
/// ```
#[doc(alias = "adjusted_rand_score")]
pub fn adjusted_rand(first: &[u32], second: &[u32]) -> Score {
    require(first.len() == second.len(), Undefined::LengthMismatch)?;
    require(!first.is_empty(), Undefined::NoRows)?;
    let both = pairs_together(first.iter().zip(second).map(|(&a, &b)| (a, b)));
    let [first_pairs, second_pairs] =
        [first, second].map(|labels| pairs_together(labels.iter().map(|&label| (label, 0))));
    if both == first_pairs && both == second_pairs {
        return Ok(1.0);
    }
    // Both sides are multiplied by the number of pairs, so that they stay whole and exact.
    let (all, chance) = (pairs(first.len()), first_pairs * second_pairs);
    let most = (first_pairs + second_pairs) * all - 2 * chance;
    finite((2 * (both * all - chance)) as f64 / most as f64)
}

fn pairs(rows: usize) -> i128 {
    rows as i128 * (rows as i128 - 1) / 2
}

/// The pairs of rows whose `keys` are equal.
fn pairs_together(keys: impl Iterator<Item = (u32, u32)>) -> i128 {
    let mut keys: Vec<_> = keys.collect();
    keys.sort_unstable();
    keys.chunk_by(|a, b| a == b).map(|equal| pairs(equal.len())).sum()
}

/// The rows of each cluster, if there are several clusters and one has several rows.
fn proper_clusters(labels: &[u32]) -> Result<Vec<Vec<usize>>, Undefined> {
    require(!labels.is_empty(), Undefined::NoRows)?;
    let mut rows: Vec<usize> = (0..labels.len()).collect();
    rows.sort_by_key(|&row| labels[row]);
    let clusters: Vec<_> = rows.chunk_by(|&a, &b| labels[a] == labels[b]).map(Vec::from).collect();
    require((2..labels.len()).contains(&clusters.len()), Undefined::ClusterCount)?;
    Ok(clusters)
}

fn rows_of<'a>(points: &'a [f64], labels: &[u32]) -> Result<Vec<&'a [f64]>, Undefined> {
    require(!labels.is_empty(), Undefined::NoRows)?;
    let shaped = !points.is_empty() && points.len().is_multiple_of(labels.len());
    require(shaped, Undefined::LengthMismatch)?;
    Ok(points.chunks_exact(points.len() / labels.len()).collect())
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    sum(a.len(), |at| (a[at] - b[at]).powi(2)).sqrt()
}
