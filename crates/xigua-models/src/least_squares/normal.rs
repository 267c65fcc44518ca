//! The normal equations, and when they can be trusted.

use xigua_linalg::{Triangular, dot};

use super::moments::Moments;
use super::variables::{PROBES, Variables};
use crate::encoder::{Category, ColumnStats, Encoder, Number};
use crate::linear::{Linear, NullSpace, SumToZeroConstraint};

/// With less than this fraction of a sum of squares left, too few of its digits are.
const LEAST_FRACTION: f64 = 1e-7;

/// A column depends on others if they explain all but this fraction of its length.
pub(super) const DEPENDENT: f64 = 1e-11;

/// The products of a training set's encoded columns with each other and with the target.
#[derive(Debug)]
pub(super) struct NormalEquations {
    encoder: Encoder,
    width: usize,
    /// A row for each slot, then one for the target and one for each probe.
    products: Vec<f64>,
    /// What was taken from the target.
    target_mean: f64,
    target_squares: f64,
    weight: f64,
    rows: usize,
}

/// A variable of the moments, as `(variable + mean) * factor`.
#[derive(Clone, Copy)]
struct Scaled {
    variable: usize,
    mean: f64,
    factor: f64,
}

impl Scaled {
    fn plain(variable: usize) -> Self {
        Self { variable, mean: 0.0, factor: 1.0 }
    }
}

impl NormalEquations {
    /// Learns the encoding from the moments. `None` if they have lost too many digits.
    pub(super) fn new(
        variables: &Variables<'_>,
        mut moments: Moments,
        intercept: bool,
    ) -> Option<Self> {
        let mut all_stats = centre(variables, &mut moments)?;
        let (target, sums, size) = (all_stats.pop()?, &moments.sums, variables.count);
        let restored = |stats: ColumnStats| if intercept { 0.0 } else { stats.mean() };
        let mut encoder = Encoder { centred: intercept, numbers: vec![], categories: vec![] };
        let mut slots = vec![Scaled { factor: f64::from(intercept), ..Scaled::plain(0) }];
        for (index, (&column, stats)) in variables.columns.iter().zip(all_stats).enumerate() {
            if let Some(number) = Number::new(column, stats, intercept) {
                encoder.numbers.push(number);
                slots.push(Scaled {
                    variable: 1 + index,
                    mean: restored(stats),
                    factor: number.factor,
                });
            }
        }
        let groups = Category::groups(&variables.categories, variables.probes.end);
        for (category, group) in variables.categories.iter().zip(groups) {
            let occur = category.levels.iter().zip(group).filter(|(_, level)| sums[*level] > 0.0);
            let (levels, present): (_, Vec<usize>) = occur.unzip();
            encoder.categories.push(Category { column: category.column, levels });
            slots.extend(present.into_iter().map(Scaled::plain));
        }
        let product = |a: &Scaled, b: &Scaled| {
            let means = a.mean * sums[b.variable] + b.mean * (sums[a.variable] + a.mean * sums[0]);
            (sums[a.variable * size + b.variable] + means) * a.factor * b.factor
        };
        let y = Scaled { mean: restored(target), ..Scaled::plain(1 + variables.columns.len()) };
        let mut products = Vec::with_capacity((slots.len() + 1 + PROBES) * slots.len());
        for row in
            slots.iter().copied().chain([y]).chain(variables.probes.clone().map(Scaled::plain))
        {
            products.extend(slots.iter().map(|slot| product(&row, slot)));
        }
        // Without an intercept slot 0 is all zeros, and any diagonal holds its weight at 0.
        products[0] = sums[0];
        Some(Self {
            encoder,
            width: slots.len(),
            products,
            target_mean: target.mean() - y.mean,
            target_squares: product(&y, &y),
            weight: sums[0],
            rows: moments.rows,
        })
    }

    /// `None` if columns so nearly depend on each other that only QR can tell.
    pub(super) fn solve(&self, l2: f64) -> Option<Solution> {
        let width = self.width;
        let (matrix, rest) = self.products.split_at(width * width);
        let (target, probes) = rest.split_at(width);
        let mut penalised = matrix.to_vec();
        penalised.iter_mut().step_by(width + 1).skip(1).for_each(|diagonal| *diagonal += l2);
        let factor = Triangular::cholesky(penalised, width, LEAST_FRACTION);
        for (slot, vector) in factor.null_vectors() {
            // A probe's product is about the combination's length times a typical weight's root.
            let noise =
                DEPENDENT * (matrix[slot * (width + 1)] * self.weight / self.rows as f64).sqrt();
            probes.chunks(width).all(|probe| dot(probe, &vector).abs() <= noise).then_some(())?;
        }
        let mut weights = target.to_vec();
        factor.solve(&mut weights);
        let squared_error = (self.target_squares - dot(&weights, target)).max(0.0);
        weights[0] += self.target_mean;
        Solution::new(self.encoder.clone(), weights, factor, l2, squared_error, self.weight).ok()
    }
}

/// Moves each number's origin to its mean, which makes that the value of its missing cells.
fn centre(variables: &Variables<'_>, moments: &mut Moments) -> Option<Vec<ColumnStats>> {
    let (size, numbers) = (variables.count, 1..=moments.origins.len());
    let sums = &moments.sums;
    let before: Vec<f64> = numbers.clone().map(|number| sums[number * (size + 1)]).collect();
    let shift = |(number, gap): (usize, &Option<usize>)| match sums[number] {
        0.0 => 0.0,
        sum => -sum / (sums[0] - gap.map_or(0.0, |gap| sums[gap])),
    };
    let shifts: Vec<f64> = numbers.clone().zip(&variables.gaps).map(shift).collect();
    moments.shift(&shifts, variables);
    let stats = |number: usize| {
        let row = &moments.sums[number * size..][..size];
        let (squares, before) = (row[number], before[number - 1]);
        let constant = before == 0.0 && row[variables.probes.start] == 0.0;
        let sound = (1e-200..1e200).contains(&squares) && squares > 1e-4 * before;
        (constant || sound).then(|| ColumnStats {
            origin: moments.origins[number - 1].unwrap_or(0.0),
            offset: -shifts[number - 1],
            deviation: (squares / moments.sums[0]).sqrt(),
        })
    };
    numbers.map(stats).collect()
}

/// A fitted model, and what standard errors and leverages need.
#[derive(Debug)]
pub(super) struct Solution {
    pub(super) linear: Linear,
    pub(super) factor: Triangular,
    /// The variance of the noise, if there is no penalty and there are rows to spare.
    dispersion: Option<f64>,
}

impl Solution {
    /// From any `weights` that fit best, and the `squared_error` of rows that weigh `weight`.
    pub(super) fn new(
        encoder: Encoder,
        mut weights: Vec<f64>,
        factor: Triangular,
        l2: f64,
        squared_error: f64,
        weight: f64,
    ) -> xigua_core::Result<Self> {
        NullSpace::of(&factor, factor.size()).remove_from(&mut weights);
        SumToZeroConstraint::of(&encoder).apply(&mut weights);
        let mut linear = Linear::new(encoder, weights)?;
        linear.rank = (l2 == 0.0).then(|| factor.rank().saturating_sub(1));
        Ok(Self { dispersion: linear.dispersion(squared_error, weight), linear, factor })
    }

    pub(super) fn with_errors(mut self) -> Linear {
        if let Some(dispersion) = self.dispersion {
            self.linear.set_errors(&self.factor, dispersion);
        }
        self.linear
    }
}
