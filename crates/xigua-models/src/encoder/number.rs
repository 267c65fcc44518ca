//! Filling and standardising a column of numbers.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result, View};
use xigua_linalg::{Affine, Panel, Picks, PowerSums};

/// The mean and deviation of a column whose missing cells take the mean.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ColumnStats {
    /// A number near the mean. The mean itself would round away the digits of a column like
    /// 2^40 + x.
    pub(crate) origin: f64,
    /// The mean less the origin.
    pub(crate) offset: f64,
    /// Exactly 0 if all cells are equal.
    pub(crate) deviation: f64,
}

/// Finds the means and deviations of columns over a view's weighted rows.
#[derive(Debug)]
pub(crate) struct ColumnScanner<'a> {
    ids: &'a [u32],
    picks: Vec<Picks<'a>>,
    weights: Cow<'a, [f64]>,
    total: f64,
}

impl<'a> ColumnScanner<'a> {
    pub(crate) fn new(view: &'a View<'_>) -> Self {
        let (ids, weights) = (view.ids(), view.weights_or_ones());
        let picks = ids.chunks(Panel::ROWS).map(Picks::new).collect();
        Self { ids, picks, total: weights.iter().sum(), weights }
    }

    /// The statistics of the column called `name`, and the fraction of its cells off its origin.
    pub(crate) fn stats(&self, name: &str, cells: &[f64]) -> Result<(ColumnStats, f64)> {
        let origin = ColumnStats::origin(cells, self.ids.iter().copied()).unwrap_or(0.0);
        let (mut stats, PowerSums { largest, nonzero, .. }) = self.measure(cells, origin, 1.0);
        if largest == 0.0 {
            return Ok((ColumnStats { origin, ..ColumnStats::default() }, 1.0));
        }
        let mut density = nonzero / self.ids.len() as f64;
        // Squares that left the range, or were taken far from the mean, are taken again.
        if !(1e-100..1e100).contains(&largest) {
            stats = self.measure(cells, origin, largest).0;
        }
        if stats.deviation.is_nan() || stats.offset.abs() > 30.0 * stats.deviation {
            (stats, density) = (self.measure(cells, stats.mean(), largest).0, 1.0);
        }
        if !(stats.deviation.is_normal() && stats.offset.is_finite()) {
            let problem = "has numbers or weights too extreme to standardise: rescale them";
            return Err(Error::column(name, problem));
        }
        Ok((stats, density))
    }

    fn measure(&self, cells: &[f64], origin: f64, unit: f64) -> (ColumnStats, PowerSums) {
        let affine = Affine { origin, factor: unit.recip(), shift: 0.0, blank: f64::NAN };
        let (mut sums, mut buffer) = (PowerSums::default(), [0.0; Panel::ROWS]);
        for (picks, weights) in self.picks.iter().zip(self.weights.chunks(Panel::ROWS)) {
            affine.gather(cells, picks, &mut buffer[..weights.len()]);
            sums.add(&buffer[..weights.len()], weights);
        }
        let mean = sums.sum / sums.weight;
        let deviation = unit * ((sums.squares - mean * sums.sum) / self.total).sqrt();
        (ColumnStats { origin, offset: mean * unit, deviation }, sums)
    }
}

impl ColumnStats {
    /// The middle one of the first three numbers at `ids`: a cell, and seldom an outlier.
    pub(crate) fn origin(cells: &[f64], ids: impl Iterator<Item = u32>) -> Option<f64> {
        let mut present = ids.map(|id| cells[id as usize]).filter(|cell| !cell.is_nan());
        let first = present.next()?;
        Some(match (present.next(), present.next()) {
            (Some(second), Some(third)) => first.clamp(second.min(third), second.max(third)),
            _ => first,
        })
    }

    pub(crate) fn mean(self) -> f64 {
        self.origin + self.offset
    }
}

/// How one column of numbers is encoded: the fields of an [`Affine`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Number {
    pub(crate) column: usize,
    pub(crate) origin: f64,
    pub(crate) factor: f64,
    pub(crate) shift: f64,
    pub(crate) blank: f64,
}

impl Number {
    /// `None` if the column would encode as all zeros.
    pub(crate) fn new(column: usize, stats: ColumnStats, centred: bool) -> Option<Self> {
        let varies = stats.deviation > 0.0;
        let factor = if varies { stats.deviation.recip() } else { 1.0 };
        let (origin, shift, blank) = match centred {
            true => (stats.origin, -stats.offset * factor, 0.0),
            false => (0.0, 0.0, stats.mean() * factor),
        };
        (varies || blank != 0.0).then_some(Self { column, origin, factor, shift, blank })
    }

    /// The same scale, but 0 at the origin. An intercept makes up for the difference.
    pub(crate) fn uncentred(self) -> Self {
        Self { shift: 0.0, blank: self.blank - self.shift, ..self }
    }

    pub(crate) fn affine(&self) -> Affine {
        Affine { origin: self.origin, factor: self.factor, shift: self.shift, blank: self.blank }
    }

    pub(crate) fn is_finite(&self) -> bool {
        [self.origin, self.factor, self.shift, self.blank].iter().all(|value| value.is_finite())
    }
}

/// An encoded number is cut off here, which leaves room in single precision for sums of squares.
const FARTHEST: f64 = 1e12;

/// An encoded number in single precision.
pub(crate) fn narrowed(encoded: f64) -> f32 {
    encoded.clamp(-FARTHEST, FARTHEST) as f32
}
