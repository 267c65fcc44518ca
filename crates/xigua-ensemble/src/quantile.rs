//! Quantiles of weighted values.

/// The least value that, with those below it, holds `fraction` of the weight; 0 if there are none.
/// Each item is a value and its weight. They are left in any order.
pub(crate) fn weighted_quantile(mut items: &mut [(f64, f64)], fraction: f64) -> f64 {
    let weight = |items: &[(f64, f64)]| items.iter().map(|item| item.1).sum::<f64>();
    // The slack makes a fraction that is met exactly count as met, however the sums round.
    let mut wanted = fraction * weight(items) * (1.0 - 1e-12);
    while items.len() > 1 {
        let middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let (lower, upper) = items.split_at_mut(middle);
        let below = weight(lower);
        if below >= wanted {
            items = lower;
        } else {
            (items, wanted) = (upper, wanted - below);
        }
    }
    items.first().map_or(0.0, |item| item.0)
}

#[cfg(test)]
mod tests {
    use xigua_core::Seed;

    use super::*;

    #[test]
    fn it_is_the_quantile_of_the_copies() {
        let mut rng = Seed::new(1).rng();
        for count in 1..40 {
            let mut items: Vec<_> = (0..count)
                .map(|_| (f64::from(rng.below(9)), f64::from(1 + rng.below(4))))
                .collect();
            let mut copies: Vec<f64> =
                items.iter().flat_map(|&(value, weight)| vec![value; weight as usize]).collect();
            copies.sort_by(f64::total_cmp);
            assert_eq!(weighted_quantile(&mut items, 0.5), copies[copies.len().div_ceil(2) - 1]);
            assert_eq!(weighted_quantile(&mut items, 1.0), copies[copies.len() - 1]);
        }
    }
}
