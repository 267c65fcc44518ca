//! Lloyd's algorithm: rows go to their nearest centres, and centres to the means of their rows.

use xigua_linalg::{Block, add_scaled};

use super::KMeans;
use super::points::{Points, TILE, Tile};
use crate::{Convergence, Stop};

/// Taking a row out of a sum would wipe out the digits of rows that are this much lighter.
const LIGHTEST: f32 = 1e-6;

/// Where one start ended.
#[derive(Debug)]
pub(super) struct Solution {
    pub(super) centres: Vec<f64>,
    pub(super) labels: Vec<u32>,
    /// By the weights of the tiles.
    pub(super) inertia: f64,
    pub(super) convergence: Convergence,
}

/// The clusters of a tile's rows, and their squared distances from those.
#[derive(Clone, Debug)]
struct Assignment {
    labels: [u32; TILE],
    distances: [f32; TILE],
}

/// What the clusters hold, or what they have gained.
#[derive(Clone, Debug)]
struct Sums {
    rows: Vec<f64>,
    weights: Vec<f64>,
    /// The weighted coordinates, laid out as centres are.
    cells: Vec<f64>,
    /// The rows that changed their cluster.
    moves: usize,
    /// The rows' weighted squared distances from the centres that they went to.
    inertia: f64,
}

impl Sums {
    fn empty(clusters: usize, width: usize) -> Self {
        let zeros = vec![0.0; clusters];
        Self {
            rows: zeros.clone(),
            weights: zeros,
            cells: vec![0.0; clusters * width],
            moves: 0,
            inertia: 0.0,
        }
    }

    /// Puts a row into a cluster, or with a `sign` of -1 takes it out.
    fn add(&mut self, cluster: u32, sign: f64, tile: &Tile, row: usize) {
        let (cluster, width) = (cluster as usize, self.cells.len() / self.rows.len());
        let weight = sign * f64::from(tile.weights[row]);
        self.rows[cluster] += sign;
        self.weights[cluster] += weight;
        tile.add_row(row, weight, &mut self.cells[cluster * width..][..width]);
    }

    fn transfer(&mut self, from: u32, to: u32, tile: &Tile, row: usize) {
        self.add(from, -1.0, tile, row);
        self.add(to, 1.0, tile, row);
    }

    fn merge(&mut self, other: &Self) {
        add_scaled(&mut self.rows, 1.0, &other.rows);
        add_scaled(&mut self.weights, 1.0, &other.weights);
        add_scaled(&mut self.cells, 1.0, &other.cells);
        self.moves += other.moves;
        self.inertia += other.inertia;
    }
}

/// The rows of each cluster.
struct Partition<'a> {
    points: &'a Points,
    assigned: Vec<Assignment>,
    sums: Sums,
}

impl KMeans {
    /// Improves the `centres` until they settle.
    pub(super) fn improve(&self, points: &Points, mut centres: Vec<f64>) -> Solution {
        let unplaced = Assignment { labels: [u32::MAX; TILE], distances: [0.0; TILE] };
        let assigned = vec![unplaced; points.tiles.len()];
        let mut partition =
            Partition { points, assigned, sums: Sums::empty(self.clusters, points.width) };
        let is_light =
            |tile: &Tile| tile.weights[..tile.rows].iter().any(|&weight| weight < LIGHTEST);
        let uneven = points.tiles.iter().any(is_light);

        let mut convergence = Convergence { stop: Stop::StepLimit, steps: 0 };
        while convergence.stop == Stop::StepLimit && convergence.steps < self.iterations {
            partition.reassign(&centres, uneven || convergence.steps == 0);
            let refilled = partition.fill_empty_clusters();
            let saved = partition.move_centres(&mut centres);
            convergence.steps += 1;
            let Sums { moves, inertia, .. } = partition.sums;
            if !refilled && (moves == 0 || saved <= self.tolerance * inertia) {
                convergence.stop = Stop::Converged;
            }
        }
        // Sorted, the same clusters get the same numbers from any start.
        let mut sorted: Vec<&[f64]> = centres.chunks_exact(points.width).collect();
        sorted.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        let centres = sorted.concat();
        let (labels, inertia) = points.assign(&centres);
        Solution { centres, labels, inertia, convergence }
    }
}

impl Partition<'_> {
    /// Gives each row to its nearest centre. Unless the sums are taken `afresh`, only the rows that
    /// change their cluster are read again, and those are soon few.
    fn reassign(&mut self, centres: &[f64], afresh: bool) {
        let empty = Sums::empty(self.sums.rows.len(), self.points.width);
        let visit = |gains: &mut Sums,
                     tile: &Tile,
                     distances: &mut Block,
                     rows: &mut Assignment| {
            distances.column_minima(&mut rows.distances, &mut rows.labels, |row, before, now| {
                gains.moves += usize::from(row < tile.rows);
                if !afresh && row < tile.rows {
                    gains.transfer(before, now, tile, row);
                }
            });
            gains.inertia += tile.weighted_sum(distances, &rows.distances);
            if afresh {
                (0..tile.rows).for_each(|row| gains.add(rows.labels[row], 1.0, tile, row));
            }
        };
        let gains = self.points.scan(centres, &mut self.assigned, &empty, visit);
        if afresh {
            self.sums = empty;
        }
        (self.sums.moves, self.sums.inertia) = (0, 0.0);
        gains.iter().for_each(|gains| self.sums.merge(gains));
    }

    /// Gives each empty cluster the row that is farthest from its centre, and not alone there.
    /// Says whether any row moved.
    fn fill_empty_clusters(&mut self) -> bool {
        let (mut moved, width) = (false, self.points.width);
        for cluster in 0..self.sums.rows.len() {
            if self.sums.rows[cluster] > 0.0 {
                continue;
            }
            // What came and went has left rounding errors.
            self.sums.weights[cluster] = 0.0;
            self.sums.cells[cluster * width..][..width].fill(0.0);
            let Some(row) = self.farthest_row() else { continue };
            let (tile, assigned) = (&self.points.tiles[row / TILE], &mut self.assigned[row / TILE]);
            let before = std::mem::replace(&mut assigned.labels[row % TILE], cluster as u32);
            self.sums.transfer(before, cluster as u32, tile, row % TILE);
            moved = true;
        }
        moved
    }

    fn farthest_row(&self) -> Option<usize> {
        let rows = self.assigned.iter().flat_map(|tile| tile.labels.iter().zip(&tile.distances));
        let mut farthest = (None, 0.0);
        for (row, (&label, &distance)) in rows.take(self.points.rows).enumerate() {
            if distance > farthest.1 && self.sums.rows[label as usize] > 1.0 {
                farthest = (Some(row), distance);
            }
        }
        farthest.0
    }

    /// Moves each centre to the mean of its rows, and gives the inertia that this saves.
    fn move_centres(&self, centres: &mut [f64]) -> f64 {
        let (mut saved, width) = (0.0, self.points.width);
        let sums = self.sums.cells.chunks_exact(width).zip(&self.sums.weights);
        for (centre, (sums, &weight)) in centres.chunks_exact_mut(width).zip(sums) {
            for (coordinate, sum) in centre.iter_mut().zip(sums).filter(|_| weight > 0.0) {
                saved += weight * (sum / weight - *coordinate).powi(2);
                *coordinate = sum / weight;
            }
        }
        saved
    }
}
