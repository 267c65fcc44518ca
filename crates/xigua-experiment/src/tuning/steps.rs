//! The values of a range.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::search::MOST_CANDIDATES;

/// The values among which a random search draws, where a range does not say.
const FINE: usize = 1001;

/// Evenly spaced values of a setting: `{ from = 4, to = 16, step = 4 }` in a plan.
///
/// Values of a setting that takes whole numbers are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// The first value.
    pub from: f64,
    /// The value that none is past.
    pub to: f64,
    /// What is added to give the next value or, on a logarithmic scale, multiplied in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    /// The number of values, ends included, in place of `step`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The scale on which the values are evenly spaced.
    #[serde(default)]
    pub scale: Scale,
}

/// How [`Steps`] are spaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// By equal differences.
    #[default]
    Linear,
    /// By equal ratios.
    #[serde(alias = "logarithmic")]
    Log,
}

impl Steps {
    /// The values of a setting that may be `whole`, for a search that may be `random`.
    pub(super) fn values(&self, whole: bool, random: bool) -> Result<Vec<Value>, String> {
        let (count, stride) = self.spacing(whole, random)?;
        // Rounding gives 0.3 for 0.1 + 0.2, and the same values on every platform.
        let value = |nth: usize| match (self.scale, nth as f64 * stride) {
            (Scale::Linear, way) if (self.from + way).abs() < 1e-9 * stride.abs() => 0.0,
            (Scale::Linear, way) => rounded(self.from + way, 12),
            (Scale::Log, way) if whole => rounded(self.from * way.exp(), 12),
            (Scale::Log, way) => rounded(self.from * way.exp(), 6),
        };
        let typed = |value: f64| if whole { (value.round() as i64).into() } else { value.into() };
        let mut values: Vec<Value> = (0..count).map(value).map(typed).collect();
        values.dedup();
        Ok(values)
    }

    /// The number of values, and the distance between neighbours on the scale.
    fn spacing(&self, whole: bool, random: bool) -> Result<(usize, f64), String> {
        let log = self.scale == Scale::Log;
        let placed = |value: f64| if log { value.ln() } else { value };
        let span = placed(self.to) - placed(self.from);
        if !span.is_finite() {
            let ends = if log { "above 0 on a log scale" } else { "that are finite" };
            return Err(format!("needs a `from` and a `to` {ends}"));
        }
        let counted = |count: usize| (count as f64, span / (count - 1) as f64);
        let stepped = |stride: f64| ((span / stride + 1e-9).floor() + 1.0, stride);
        let (count, stride) = match (self.step.map(placed), self.count) {
            (Some(_), Some(_)) => return Err("takes `step` or `count`, not both".to_owned()),
            (Some(stride), None) if stride.is_normal() && span * stride >= 0.0 => stepped(stride),
            (Some(_), None) => return Err("has a `step` that does not lead to `to`".to_owned()),
            (None, Some(count @ 2..)) => counted(count),
            (None, Some(_)) => return Err("needs a `count` of 2 or more".to_owned()),
            (None, None) if random && (log || !whole || span.abs() >= FINE as f64) => counted(FINE),
            (None, None) if whole && !log => stepped(span.signum()),
            (None, None) => return Err("needs a `step` or a `count`".to_owned()),
        };
        if count > MOST_CANDIDATES as f64 {
            return Err(format!("is over the grid size limit of {MOST_CANDIDATES} values"));
        }
        Ok((count as usize, stride))
    }
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
