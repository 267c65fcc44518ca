//! Adjusting the tests among ranked learners, so that a clear loser costs the others nothing.

use xigua_core::{Error, Result};

/// Adjusts the p-values `p[a][i]` of each learner `a` against the `i`th of those ranked below it.
///
/// A learner's rivals are taken from the smallest p-value up. Each is multiplied by m (m − 1) / 2,
/// the number of pairs among the m learners that are left, and that rival then leaves. This is the
/// elimination of Hansen, Lunde and Nason's model confidence set (2011), with Bonferroni's bound.
/// A pair without the leader also leaves out the learners below both that the leader beats at
/// level `alpha`.
///
/// ```
/// // The third learner is far behind, so the first two are judged as if they were alone.
/// let adjusted = xigua_stats::step_down(&[vec![0.04, 0.001], vec![0.5]], 0.05)?;
/// assert_eq!(adjusted, [vec![0.04, 0.003], vec![1.0]]);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless each list is one shorter than that before it, the last has one value, and all are from 0 to 1.
pub fn step_down(p: &[Vec<f64>], alpha: f64) -> Result<Vec<Vec<f64>>> {
    let learners = p.len() + 1;
    let mut adjusted: Vec<Vec<f64>> = Vec::new();
    for (a, raw) in p.iter().enumerate() {
        if a + raw.len() != p.len() || !raw.iter().all(|p| (0.0..=1.0).contains(p)) {
            return Err(Error::data("each learner needs a p-value against each one below it"));
        }
        let is_beaten =
            |rival: usize| adjusted.first().is_some_and(|of_leader| of_leader[a + rival] < alpha);
        let mut order: Vec<usize> = (0..raw.len()).collect();
        order.sort_by(|&i, &j| raw[i].total_cmp(&raw[j]));
        let (mut row, mut floor) = (vec![1.0; raw.len()], 0.0);
        for (step, &rival) in order.iter().enumerate() {
            let beaten = order[step..].iter().filter(|&&other| other > rival && is_beaten(other));
            let left = (learners - step - beaten.count()) as f64;
            floor = f64::max(floor, raw[rival] * left * (left - 1.0) / 2.0).min(1.0);
            row[rival] = floor;
        }
        adjusted.push(row);
    }
    Ok(adjusted)
}
