//! What stands in for a feature that is not known.

use std::iter::repeat_n;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Cells, Column, Error, Field, Kind, Result, Schema, Seed, Table, View};

/// Each feature's distribution in the training rows, as [`ROWS`](Self::ROWS) equally likely values.
///
/// A number's are the means of equal slices of its sorted cells, so they have the column's mean.
/// Features are drawn independently, and so no training row is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Background(Vec<Runs>);

/// Ascending numbers or codes, and then any missing cell, each with its count.
type Runs = Vec<(Option<f64>, u8)>;

impl Background {
    /// The number of values of each feature.
    pub const ROWS: usize = 64;

    /// That of the rows that a model with this `schema` was trained on: of a random 50,000 if there
    /// are over twice as many, as sorting them all could take longer than the fit.
    pub fn of(train: &View<'_>, schema: &Schema) -> Self {
        const DRAWN: usize = 50_000;
        if train.len() > 2 * DRAWN {
            let mut all = Vec::from_iter(0..train.len() as u32);
            let drawn = Seed::new(0).rng().choose(&mut all, DRAWN);
            drawn.sort_unstable();
            if let Ok(few) = train.select(drawn).and_then(|few| few.to_dataset()) {
                return Self::of(&few.view(), schema);
            }
        }
        let runs = |(column, field): (&Column, &Field)| match field.is_unused {
            true => Vec::new(),
            false => {
                let values = representatives(column, train);
                values.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u8)).collect()
            }
        };
        Self(train.table().columns().par_iter().zip(&schema.features).map(runs).collect())
    }

    /// The distinct values of a feature that are not missing, each with its count.
    pub(super) fn present(&self, feature: usize) -> impl Iterator<Item = (f64, u8)> {
        self.0[feature].iter().filter_map(|&(value, count)| Some((value?, count)))
    }

    /// The values as rows, with each feature's in a random order of its own.
    ///
    /// # Errors
    /// [`Error::Model`], if they are not of this `schema`.
    pub fn table(&self, schema: &Schema) -> Result<Table> {
        const MISMATCH: &str = "its background is of other features";
        Error::check_model(self.0.len() == schema.features.len(), MISMATCH)?;
        let column = |(index, (runs, field)): (usize, (&Runs, &Field))| {
            if field.is_unused {
                return Ok(field.stand_in(Self::ROWS));
            }
            let is_valid = |value: f64| match &field.kind {
                Kind::Category { levels } => (0.0..=levels.len() as f64).contains(&value),
                _ => value.is_finite(),
            };
            let cells = runs
                .iter()
                .flat_map(|&(value, count)| repeat_n(value.unwrap_or(f64::NAN), count.into()));
            let mut cells: Vec<f64> = cells.take(Self::ROWS + 1).collect();
            Error::check_model(
                cells.len() == Self::ROWS && self.present(index).all(|(value, _)| is_valid(value)),
                MISMATCH,
            )?;
            Seed::new(0).nth(index).rng().shuffle(&mut cells);
            Ok(field.stand_in(0).with_cells(cells))
        };
        Table::with_len(
            Self::ROWS,
            self.0.iter().zip(&schema.features).enumerate().map(column).collect::<Result<_>>()?,
        )
    }
}

fn representatives(column: &Column, train: &View<'_>) -> Vec<Option<f64>> {
    let (keys, count) = match (column.cells(), column.ranks()) {
        (Cells::Categories { codes, levels }, _) => (codes, levels + 1),
        (_, ranks) => {
            ranks.map_or((&[][..], 0), |ranks| (ranks.by_row(), ranks.first_rows().len()))
        }
    };
    // The last is that of the missing cells.
    let mut weights = vec![0.0; count + 1];
    for (&id, weight) in train.ids().iter().zip(train.weights_or_ones().iter()) {
        weights[(keys[id as usize] as usize).min(count)] += weight;
    }
    let (missing, present) = (weights[count], weights[..count].iter().sum::<f64>());
    let slices = ((Background::ROWS as f64 * (present / (present + missing))).round() as usize)
        .max(usize::from(present > 0.0));
    let (mut parts, mut end) = (vec![Vec::new(); slices], 0.0);
    for (key, weight) in weights[..count].iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        let (start, value) = (
            end,
            column
                .ranks()
                .map_or(key as f64, |ranks| column.cell(ranks.first_rows()[key] as usize)),
        );
        end += weight / present * slices as f64;
        for (slice, part) in
            parts.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
        {
            let overlap = end.min(slice as f64 + 1.0) - start.max(slice as f64);
            // Less is the rounding of an edge.
            part.extend((overlap > 1e-12).then_some((value, overlap)));
        }
    }
    let representative = |part: Vec<(f64, f64)>| {
        let mut up_to = 0.0;
        let is_middle = |&&(_, weight): &&(f64, f64)| {
            up_to += weight;
            up_to >= 0.5
        };
        let middle = part.iter().find(is_middle)?.0;
        let mean =
            middle + part.iter().map(|(value, weight)| weight * (value - middle)).sum::<f64>();
        Some(if column.ranks().is_some() && mean.is_finite() { mean } else { middle })
    };
    parts.into_iter().map(representative).chain(repeat_n(None, Background::ROWS - slices)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dataset, Target};

    #[test]
    fn a_sample_of_a_long_table_has_its_weighted_mean() {
        const ROWS: usize = 150_000;
        let cells: Vec<f64> = (0..ROWS).map(|row| row as f64 / ROWS as f64).collect();
        let weights = cells.iter().map(|&cell| if cell < 0.5 { 1.0 } else { 3.0 }).collect();
        let table = Table::new(vec![Column::numbers("x", cells.clone()).unwrap()]).unwrap();
        let data = Dataset::new(table, Target::numbers("y", cells).unwrap()).unwrap();
        let data = data.with_weights(weights).unwrap();
        let background = Background::of(&data.view(), &data.schema());
        let sum: f64 = background.present(0).map(|(value, count)| value * f64::from(count)).sum();
        assert!((sum / Background::ROWS as f64 - 0.625).abs() < 0.005);
    }
}
