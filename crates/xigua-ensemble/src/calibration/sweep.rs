//! The best threshold for a metric.

use xigua_core::Classes;
use xigua_metrics::{Costs, Metric};

use super::BinaryScores;

/// Every probability exceeds this.
pub(super) const BELOW_ALL: f64 = -1.0;

/// The threshold on the positive class's probability that scores best on `rows`; of equally good
/// ones, the nearest to 1/2. `None` if the metric is undefined at all of them.
pub(super) fn best_threshold(
    rows: &BinaryScores,
    classes: &Classes,
    metric: Metric,
    costs: Option<&Costs>,
) -> Option<f64> {
    let blocks = rows.by_score();
    let add = |sums: [f64; 2], weights: [f64; 2]| [sums[0] + weights[0], sums[1] + weights[1]];
    let totals = blocks.iter().fold([0.0; 2], |sums, block| add(sums, block.1));
    // The four cells of the confusion matrix are scored as four weighted rows.
    let (yes, no) = (classes.positive() as u32, 1 - classes.positive() as u32);
    let merit = |refused: [f64; 2]| {
        let cells = [refused[0], refused[1], totals[0] - refused[0], totals[1] - refused[1]];
        let score = metric.score_labels(
            classes,
            &[no, yes, no, yes],
            &[no, no, yes, yes],
            Some(&cells),
            costs,
        );
        score.ok().map(|score| metric.direction().sign() * score)
    };

    let mut refused = [0.0; 2];
    let mut candidates = vec![(merit(refused), BELOW_ALL)];
    for (index, &(score, weights)) in blocks.iter().enumerate() {
        refused = add(refused, weights);
        let threshold = blocks.get(index + 1).map_or(score.max(1.0), |&(next, _)| {
            Some(score.midpoint(next)).filter(|&middle| middle < next).unwrap_or(score)
        });
        candidates.push((merit(refused), threshold));
    }
    let best = candidates.iter().filter_map(|candidate| candidate.0).max_by(f64::total_cmp)?;
    let is_best = |merit: f64| merit >= best - 1e-12 * best.abs();
    let thresholds = candidates.iter().filter(|cut| cut.0.is_some_and(is_best)).map(|cut| cut.1);
    thresholds.min_by(|a, b| (a - 0.5).abs().total_cmp(&(b - 0.5).abs()))
}
