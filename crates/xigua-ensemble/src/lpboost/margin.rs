//! The soft margin of a vote, from its definition. It owes nothing to the solver, and so checks it.

/// The rows' margins, lowest first, each with the row's fraction of the weight.
pub(super) struct Margins(Vec<(f64, f64)>);

impl Margins {
    pub(super) fn new(margins: &[f64], weights: &[f64]) -> Self {
        let mut rows: Vec<_> = margins.iter().copied().zip(weights.iter().copied()).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self(rows)
    }

    /// The margin under which a fraction `nu` of the rows lie, and their mean margin, which is the
    /// objective.
    pub(super) fn at(&self, nu: f64) -> (f64, f64) {
        let (mut left, mut last, mut mean) = (1.0, 0.0, 0.0);
        for &(margin, weight) in &self.0 {
            let taken = (weight / nu).min(left);
            (left, last, mean) = (left - taken, margin, mean + taken * margin);
            if left <= 1e-12 {
                break;
            }
        }
        (last, mean)
    }

    /// The least `nu` at which `nu` times the objective reaches a positive `goal`; 1 if none does.
    pub(super) fn nu_reaching(&self, goal: f64) -> f64 {
        let (mut nu, mut sum) = (0.0, 0.0);
        for &(margin, weight) in &self.0 {
            if sum + weight * margin >= goal {
                return (nu + (goal - sum) / margin).min(1.0);
            }
            (nu, sum) = (nu + weight, sum + weight * margin);
        }
        1.0
    }
}
