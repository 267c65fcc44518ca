//! Where one bin of numbers ends and the next begins.
//!
//! Bins of equal weight alone would merge a few extreme rows with hundreds of ordinary ones. So
//! the bins also shrink towards both ends, and the widest gaps between values are always edges.

use super::MOST_BINS;

const GAPS: usize = 12;
/// Edges lie 1, 3, 9, ... rows from each end, at most this many times.
const TAIL_STEPS: usize = 9;

/// For each bin, the index after its last value. `values` ascend strictly, each has a weight, and
/// `row` is the weight of one row.
pub(super) fn bin_ends(values: &[f64], weights: &[f64], row: f64) -> Vec<usize> {
    let count = values.len();
    if count <= MOST_BINS {
        return (1..=count).collect();
    }
    let ordinary_bin = sum_capped(weights, f64::MAX) / MOST_BINS as f64;
    let mut ends = widest_gaps(values);
    ends.extend(tail_lengths(weights.iter(), row, ordinary_bin));
    ends.extend(tail_lengths(weights.iter().rev(), row, ordinary_bin).map(|length| count - length));
    ends.retain(|end| (1..count).contains(end));
    ends.sort_unstable();
    ends.dedup();
    ends.extend(equal_weight_ends(weights, MOST_BINS - ends.len()));
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// The least and the greatest of the `values` in each bin.
pub(super) fn ranges(values: &[f64], ends: &[usize]) -> Vec<[f64; 2]> {
    let starts = std::iter::once(&0).chain(ends);
    starts.zip(ends).map(|(&start, &end)| [values[start], values[end - 1]]).collect()
}

/// The index after each of the widest gaps.
fn widest_gaps(values: &[f64]) -> Vec<usize> {
    let mut widest = vec![(0.0, 0); GAPS];
    for (end, pair) in (1..).zip(values.windows(2)) {
        let gap = pair[1] - pair[0];
        if gap > widest[GAPS - 1].0 {
            widest.pop();
            widest.insert(widest.partition_point(|&(wider, _)| wider >= gap), (gap, end));
        }
    }
    widest.into_iter().map(|(_, end)| end).collect()
}

/// The numbers of leading values that first weigh 1, 3, 9, ... rows, while that is under `limit`.
fn tail_lengths<'a>(
    weights: impl Iterator<Item = &'a f64>,
    row: f64,
    limit: f64,
) -> impl Iterator<Item = usize> {
    let totals = weights.scan(0.0, |total, weight| {
        *total += weight;
        Some(*total)
    });
    let mut goal = row;
    let reached = (1..).zip(totals).take_while(move |&(_, total)| total < limit);
    let lengths = reached.filter_map(move |(length, total)| {
        if total < goal {
            return None;
        }
        goal = 3.0 * total;
        Some(length)
    });
    lengths.take(TAIL_STEPS)
}

/// The ends of at most `bins` bins of about equal weight.
fn equal_weight_ends(weights: &[f64], bins: usize) -> Vec<usize> {
    // A value that outweighs a bin counts as just one bin, so that a column of mostly zeros
    // spends the other bins on the other values.
    let (mut cap, mut size) = (f64::MAX, sum_capped(weights, f64::MAX) / bins as f64);
    for _ in 0..64 {
        if size > 0.98 * cap {
            break;
        }
        cap = size;
        size = sum_capped(weights, cap) / bins as f64;
    }
    let mut ends = Vec::with_capacity(bins);
    let (mut total, mut goal) = (0.0, size);
    for (index, &weight) in weights.iter().enumerate().take(weights.len() - 1) {
        let is_heavy = |weight: f64| weight >= cap;
        total += if is_heavy(weight) { cap } else { weight };
        // An edge that would fall just after a heavy value goes before it, to leave it alone.
        if (total >= goal || is_heavy(weights[index + 1]) && total > goal - size)
            && ends.len() + 1 < bins
        {
            ends.push(index + 1);
            goal = if total >= goal { goal + size } else { total + size };
        }
    }
    ends.push(weights.len());
    ends
}

fn sum_capped(weights: &[f64], cap: f64) -> f64 {
    crate::lanes::sum_by(weights, |weight| if weight < cap { weight } else { cap })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(ends: &[usize]) -> Vec<usize> {
        std::iter::once(ends[0]).chain(ends.windows(2).map(|pair| pair[1] - pair[0])).collect()
    }

    #[test]
    fn a_few_far_values_share_no_bin_with_the_rest() {
        let values: Vec<f64> =
            (0..100_000).map(|i| f64::from(i) + if i >= 99_983 { 1e6 } else { 0.0 }).collect();
        let ends = bin_ends(&values, &vec![1.0; values.len()], 1.0);
        assert!(ends.len() <= MOST_BINS && ends.contains(&99_983));
        assert!(sizes(&ends).iter().all(|&size| size < 450));
    }

    #[test]
    fn a_heavy_value_takes_one_bin_and_leaves_the_others_fine() {
        let values: Vec<f64> = (0..2000).map(f64::from).collect();
        for heavy in [0, 777, 1999] {
            let mut weights = vec![1.0; 2000];
            weights[heavy] = 1e9;
            let ends = bin_ends(&values, &weights, 1.0);
            assert!(ends.contains(&(heavy + 1)) && (heavy == 0 || ends.contains(&heavy)));
            assert!(ends.len() <= MOST_BINS && sizes(&ends).iter().all(|&size| size <= 18));
        }
    }
}
