//! The sums of products of a block of rows, which can be joined to those of another.

use xigua_linalg::add_scaled;

use super::variables::Variables;

/// The weighted products of each pair of [`Variables`], summed over some rows.
///
/// Numbers are measured from origins that come from those rows alone, so no other row can change
/// a bit of them.
#[derive(Clone, Debug)]
pub(super) struct Moments {
    /// For each number and the target; `None` if all its cells are missing.
    pub(super) origins: Vec<Option<f64>>,
    /// A symmetric matrix.
    pub(super) sums: Vec<f64>,
    pub(super) rows: usize,
}

impl Moments {
    /// The moments of both blocks' rows.
    pub(super) fn join(&self, mut other: Self, variables: &Variables<'_>) -> Self {
        let mut shifts = Vec::with_capacity(self.origins.len());
        for (ours, theirs) in self.origins.iter().zip(&mut other.origins) {
            shifts.push(ours.zip(*theirs).map_or(0.0, |(ours, theirs)| theirs - ours));
            *theirs = ours.or(*theirs);
        }
        other.shift(&shifts, variables);
        add_scaled(&mut other.sums, 1.0, &self.sums);
        other.rows += self.rows;
        other
    }

    /// Adds a constant to the cells of each number that are not missing.
    pub(super) fn shift(&mut self, shifts: &[f64], variables: &Variables<'_>) {
        let size = variables.count;
        for (index, (&shift, gap)) in shifts.iter().zip(&variables.gaps).enumerate() {
            let (before, rest) = self.sums.split_at_mut((1 + index) * size);
            let (row, after) = rest.split_at_mut(size);
            let all = row.iter_mut().zip(&before[..size]);
            match gap {
                Some(gap) => (all.zip(&after[(gap - index - 2) * size..]))
                    .for_each(|((sum, all), missing)| *sum += shift * (all - missing)),
                None => all.for_each(|(sum, all)| *sum += shift * all),
            }
        }
        for row in self.sums.chunks_exact_mut(size) {
            for (index, (&shift, gap)) in shifts.iter().zip(&variables.gaps).enumerate() {
                row[1 + index] += shift * (row[0] - gap.map_or(0.0, |gap| row[gap]));
            }
        }
    }
}
