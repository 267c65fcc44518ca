//! Generated tables, on which some learners are equal by symmetry and one is better.
//!
//! There is one feature that all learners see, and each has a block of features to itself. The
//! target depends on the shared feature and on the first of each block.

use xigua_core::{Cells, Column, Dataset, Result, Rng, Table, Target};

/// The rows in a group.
const GROUP_ROWS: usize = 5;
/// The correlation of two rows in a group, and of neighbours in time.
const CORRELATION: f64 = 0.6;
/// A table with fewer rows of a class is drawn again.
const FEWEST_OF_CLASS: usize = 3;

/// How the rows depend on each other, in their features and their noise alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rows {
    Independent,
    Grouped,
    Timed,
    /// Independent, with log-normal weights that say nothing of the target.
    Weighted,
    /// In time, with a level that rises and noise that swells and fades.
    Drifting,
    /// Independent, with features of three values, and given as a table of counts.
    Counted,
}

/// What is made of the signal and the noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    /// Their sum, with normal noise.
    Number,
    /// Their sum, with noise from Student's t with three degrees of freedom.
    HeavyTailed,
    /// The exponential of half their sum, which is log-normal.
    Skewed,
    /// Whether their sum is over this many of its standard deviations.
    Above(f64),
    /// Which of so many classes, all about as common, their sum falls in.
    Classes(usize),
}

impl Outcome {
    /// The sums at which the class changes, in standard deviations; none for a number.
    pub(super) fn cuts(self) -> Vec<f64> {
        match self {
            Self::Number | Self::HeavyTailed | Self::Skewed => Vec::new(),
            Self::Above(deviations) => vec![deviations],
            // The logistic distribution's quantiles over 1.7 are close to the normal one's.
            Self::Classes(count) => {
                (1..count).map(|under| (under as f64 / (count - under) as f64).ln() / 1.7).collect()
            }
        }
    }
}

/// A distribution of tables. Slopes are in standard deviations of the noise.
#[derive(Clone, Copy, Debug)]
pub(super) struct World {
    pub(super) rows: Rows,
    pub(super) outcome: Outcome,
    /// The number of equal learners. The better one comes after them.
    pub(super) equals: usize,
    /// The number of features in a block.
    pub(super) features: usize,
    /// The slope of the shared feature.
    pub(super) shared: f64,
    /// The slope in the block of each equal learner.
    pub(super) equal: f64,
    /// The slope in the block of the better learner.
    pub(super) better: f64,
}

impl World {
    /// The features that one learner sees.
    pub(super) fn columns(&self, learner: usize) -> impl Iterator<Item = String> {
        let block = (0..self.features).map(move |feature| format!("{learner}.{feature}"));
        block.chain(["shared".to_owned()])
    }

    /// A table of this many rows.
    pub(super) fn draw(&self, rows: usize, rng: &mut Rng) -> Result<Dataset> {
        let (columns, target) = loop {
            let (columns, sums) = self.features_and_sums(rows, rng)?;
            if let Some(target) = self.target(sums) {
                break (columns, target?);
            }
        };
        let data = Dataset::new(Table::new(columns)?, target)?;
        match self.rows {
            Rows::Independent => Ok(data),
            Rows::Grouped => data.with_groups((0..rows).map(|r| (r / GROUP_ROWS) as u32).collect()),
            Rows::Weighted => data.with_weights((0..rows).map(|_| rng.normal().exp()).collect()),
            Rows::Counted => tallied(&data),
            Rows::Timed | Rows::Drifting => {
                data.with_times((0..rows).map(|row| row as f64).collect())
            }
        }
    }

    fn features_and_sums(&self, rows: usize, rng: &mut Rng) -> Result<(Vec<Column>, Vec<f64>)> {
        let mut sums = self.normals(rows, rng);
        if self.outcome == Outcome::HeavyTailed {
            let mut chi_square = || (0..3).map(|_| rng.normal().powi(2)).sum::<f64>();
            sums.iter_mut().for_each(|noise| *noise /= chi_square().sqrt());
        }
        if self.rows == Rows::Drifting {
            for (row, noise) in sums.iter_mut().enumerate() {
                let time = row as f64 / rows as f64;
                *noise = *noise * (0.7 * (9.0 * time).sin()).exp() + 1.5 * time;
            }
        }
        let mut slopes = vec![("shared".to_owned(), self.shared)];
        for learner in 0..=self.equals {
            let first = if learner < self.equals { self.equal } else { self.better };
            let block = std::iter::once(first).chain(std::iter::repeat(0.0));
            slopes.extend(self.columns(learner).zip(block).take(self.features));
        }
        let column = |(name, slope): (String, f64)| {
            let mut values = self.normals(rows, rng);
            if self.rows == Rows::Counted {
                values.iter_mut().for_each(|value| *value = value.round().clamp(-1.0, 1.0));
            }
            sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += slope * value);
            Column::numbers(name, values)
        };
        Ok((slopes.into_iter().map(column).collect::<Result<_>>()?, sums))
    }

    /// `None` if a class is too rare.
    fn target(&self, sums: Vec<f64>) -> Option<Result<Target>> {
        let cuts = self.outcome.cuts();
        if self.outcome == Outcome::Skewed {
            return Some(Target::numbers("y", sums.iter().map(|sum| (sum / 2.0).exp()).collect()));
        } else if cuts.is_empty() {
            return Some(Target::numbers("y", sums));
        }
        let blocks = self.equals as f64 * self.equal.powi(2) + self.better.powi(2);
        let deviation = (1.0 + self.shared.powi(2) + blocks).sqrt();
        let class = |&sum: &f64| cuts.partition_point(|cut| sum > cut * deviation);
        let labels: Vec<usize> = sums.iter().map(class).collect();
        let size = |class| labels.iter().filter(|&&label| label == class).count();
        (0..=cuts.len())
            .all(|class| size(class) >= FEWEST_OF_CLASS)
            .then(|| Target::classes("y", &labels)?.with_positive(&cuts.len().to_string()))
    }

    /// A standard normal for each row.
    fn normals(&self, rows: usize, rng: &mut Rng) -> Vec<f64> {
        let mut carried = rng.normal();
        let value = |row: usize| match self.rows {
            Rows::Independent | Rows::Weighted | Rows::Counted => rng.normal(),
            Rows::Grouped => {
                if row.is_multiple_of(GROUP_ROWS) {
                    carried = rng.normal();
                }
                CORRELATION.sqrt() * carried + (1.0 - CORRELATION).sqrt() * rng.normal()
            }
            Rows::Timed | Rows::Drifting => {
                carried = CORRELATION * carried + (1.0 - CORRELATION.powi(2)).sqrt() * rng.normal();
                carried
            }
        };
        (0..rows).map(value).collect()
    }
}

/// Each distinct row of a table of classes once, weighted by its count.
fn tallied(data: &Dataset) -> Result<Dataset> {
    let (labels, levels) = data.view().target_labels()?;
    let features = data.features().columns().iter().map(Column::cells);
    let cells: Vec<Cells> =
        features.chain([Cells::Categories { codes: &labels, levels }]).collect();
    let mut counts = vec![0.0; data.len()];
    xigua_audit::first_copies(&cells, data.len())
        .into_iter()
        .for_each(|first| counts[first as usize] += 1.0);
    data.clone().with_weights(counts)
}
