//! Greedy k-means++: each centre is the best of a few rows, drawn by their squared distances from
//! the centres so far.

use xigua_core::{Error, Result, Rng, Seed};
use xigua_linalg::Block;

use super::points::{Points, TILE, Tile};

/// How far one tile's rows would be from a centre, with each of the last candidates among those.
#[derive(Debug)]
struct Potential {
    /// A row of squared distances for each candidate.
    distances: Block,
    /// Their weighted sums.
    sums: Vec<f64>,
}

/// Picks so many distinct rows as `clusters`.
pub(super) fn choose(points: &Points, clusters: usize, seed: Seed) -> Result<Vec<f64>> {
    // With every row equally far, the first draw goes by weight alone.
    let level = |tile: &Tile| Potential {
        distances: Block::new(&[1.0; TILE], 1, TILE),
        sums: vec![tile.weights.iter().copied().map(f64::from).sum()],
    };
    let mut tiles: Vec<Potential> = points.tiles.iter().map(level).collect();
    let (mut centres, mut chosen, mut rng) = (Vec::new(), 0, seed.rng());
    for found in 0..clusters {
        let trials = if found == 0 { 1 } else { 2 + (clusters as f64).ln() as usize };
        let too_few = || {
            let problem =
                format!("must be at most the number of distinct rows, {found}, not {clusters}");
            Error::setting("clusters", problem)
        };
        let mut candidates = Vec::new();
        for _ in 0..trials {
            let row = draw(points, &tiles, chosen, &mut rng).ok_or_else(too_few)?;
            candidates.extend(points.coordinates(row));
        }
        points.scan(&candidates, &mut tiles, &(), |(), tile, distances, potential| {
            let caps = if found == 0 { &[f32::MAX; TILE] } else { potential.distances.row(chosen) };
            let sum = |trial: usize| f64::from(distances.cap_row(trial, caps, &tile.weights));
            potential.sums.clear();
            potential.sums.extend((0..trials).map(sum));
            std::mem::swap(&mut potential.distances, distances);
        });
        let total = |trial: usize| tiles.iter().map(|potential| potential.sums[trial]).sum::<f64>();
        chosen = (0..trials).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
        centres.extend(&candidates[chosen * points.width..][..points.width]);
    }
    Ok(centres)
}

/// A row, by its weighted squared distance under the `chosen` candidate; `None` if all are 0.
fn draw(points: &Points, tiles: &[Potential], chosen: usize, rng: &mut Rng) -> Option<usize> {
    let tile = pick(tiles.iter().map(|potential| potential.sums[chosen]), rng)?;
    let rows = tiles[tile].distances.row(chosen).iter().zip(&points.tiles[tile].weights);
    let row = pick(rows.map(|(&distance, &weight)| f64::from(distance) * f64::from(weight)), rng)?;
    Some(tile * TILE + row)
}

/// An index, with a chance in proportion to its weight; `None` if all weights are 0.
fn pick(weights: impl Iterator<Item = f64> + Clone, rng: &mut Rng) -> Option<usize> {
    let (mut left, mut picked) = (rng.unit() * weights.clone().sum::<f64>(), None);
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        (left, picked) = (left - weight, Some(index));
        if left < 0.0 {
            break;
        }
    }
    picked
}
