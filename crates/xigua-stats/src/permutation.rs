//! What rank sums look like when learners do not differ: each data set's ranks in any order.

use std::collections::BTreeMap;

use xigua_core::Seed;

/// The most orders that are tried, over all data sets, before the sums are sampled instead.
const MOST_STEPS: usize = 1_000_000;
/// The most ranks that are shuffled over all samples, and the range of the number of samples.
const MOST_SHUFFLED: usize = 20_000_000;
const SAMPLES: (usize, usize) = (10_000, 100_000);

/// The distribution of the learners' rank sums, from [`Friedman::permutations`](crate::Friedman::permutations).
#[derive(Clone, Debug, PartialEq)]
pub struct Permutations {
    /// For each outcome: the sum of squares and the range of its sums, and its probability.
    outcomes: Vec<(i64, i32, f64)>,
    observed_squares: i64,
    data_sets: f64,
    /// Whether every order was counted, and none sampled.
    pub is_exact: bool,
}

impl Permutations {
    /// From each data set's `ranks`, less their mean and doubled so that ties stay whole.
    pub(crate) fn of(ranks: &[Vec<i32>]) -> Option<Self> {
        let squares = |sums: &[i32]| sums.iter().map(|&sum| i64::from(sum).pow(2)).sum();
        let outcome =
            |sums: &[i32], chance| (squares(sums), sums[sums.len() - 1] - sums[0], chance);
        let (observed, exact) = (sorted_sums(ranks), enumerated(ranks));
        let outcomes = match &exact {
            Some(all) => all.iter().map(|(sums, &chance)| outcome(sums, chance)).collect(),
            None => {
                let samples = (MOST_SHUFFLED / (ranks.len() * observed.len())).min(SAMPLES.1);
                if samples < SAMPLES.0 {
                    return None;
                }
                // The observed order is the first sample, so that no p-value is 0.
                let (mut ranks, mut rng) = (ranks.to_vec(), Seed::new(0).rng());
                let sample = |_| {
                    let sums = sorted_sums(&ranks);
                    ranks.iter_mut().for_each(|row| rng.shuffle(row));
                    outcome(&sums, 1.0 / samples as f64)
                };
                (0..samples).map(sample).collect()
            }
        };
        let (observed_squares, data_sets) = (squares(&observed), ranks.len() as f64);
        Some(Self { outcomes, observed_squares, data_sets, is_exact: exact.is_some() })
    }

    /// The p-value of Friedman's statistic.
    pub fn p(&self) -> f64 {
        self.chance(|squares, _| squares >= self.observed_squares)
    }

    /// The chance that any two mean ranks are `gap` or more apart, which Nemenyi's p approximates.
    pub fn p_of_gap(&self, gap: f64) -> f64 {
        let doubled = (2.0 * self.data_sets * gap.abs()).round() as i32;
        self.chance(|_, range| range >= doubled)
    }

    fn chance(&self, event: impl Fn(i64, i32) -> bool) -> f64 {
        let outcomes = self.outcomes.iter().filter(|&&(squares, range, _)| event(squares, range));
        outcomes.map(|(.., chance)| chance).sum::<f64>().min(1.0)
    }
}

fn sorted_sums(ranks: &[impl AsRef<[i32]>]) -> Vec<i32> {
    let sum = |learner| ranks.iter().map(|row| row.as_ref()[learner]).sum();
    let mut sums: Vec<i32> = (0..ranks[0].as_ref().len()).map(sum).collect();
    sums.sort_unstable();
    sums
}

/// The probability of each sorted list of sums, unless there are too many.
fn enumerated(ranks: &[Vec<i32>]) -> Option<BTreeMap<Vec<i32>, f64>> {
    let (mut states, mut budget) = (BTreeMap::from([(sorted_sums(&ranks[..1]), 1.0)]), MOST_STEPS);
    let count = (1..=ranks[0].len()).try_fold(1_usize, usize::checked_mul)?;
    for row in &ranks[1..] {
        budget = budget.checked_sub(count.checked_mul(states.len())?)?;
        let mut next = BTreeMap::new();
        for nth in 0..count {
            let order = nth_order(row, nth);
            for (sums, chance) in &states {
                *next.entry(sorted_sums(&[sums, &order])).or_default() += chance / count as f64;
            }
        }
        states = next;
    }
    Some(states)
}

fn nth_order(row: &[i32], mut nth: usize) -> Vec<i32> {
    let mut order = row.to_vec();
    for last in 1..order.len() {
        order.swap(last, nth % (last + 1));
        nth /= last + 1;
    }
    order
}
