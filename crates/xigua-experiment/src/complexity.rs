//! The settings that decide how closely a learner follows its training rows.

use toml::Value;
use xigua_eval::Remedy;

/// One such setting.
#[derive(Clone, Copy)]
pub(crate) struct ComplexityParam {
    pub(crate) setting: &'static str,
    /// The least value, if more of it regularises. Otherwise leaving it out sets no limit.
    regularises_from: Option<f64>,
    /// The values of its validation curve, as a plan writes them.
    pub(crate) curve: &'static str,
}

const DEPTHS: &str = "[1, 2, 3, 4, 6, 8, 12, 16]";
const STEPS: &str = "[1, 3, 10, 30, 100, 300]";

pub(crate) const MAX_DEPTH: ComplexityParam = capacity("max_depth", DEPTHS);
pub(crate) const BASE_MAX_DEPTH: ComplexityParam = capacity("base.max_depth", DEPTHS);
pub(crate) const ROUNDS: ComplexityParam = capacity("rounds", STEPS);
pub(crate) const EPOCHS: ComplexityParam = capacity("epochs", STEPS);
pub(crate) const HIDDEN: ComplexityParam = capacity("hidden", "[[3], [10], [30], [100]]");
pub(crate) const L2: ComplexityParam =
    regulariser("l2", 0.0, "[0.01, 0.1, 1, 10, 100, 1000, 10000]");
pub(crate) const MIN_LEAF: ComplexityParam = regulariser("min_leaf", 1.0, STEPS);
pub(crate) const BASE_MIN_LEAF: ComplexityParam = regulariser("base.min_leaf", 1.0, STEPS);
pub(crate) const NU: ComplexityParam = regulariser("nu", 0.0, "[0.05, 0.1, 0.2, 0.4, 0.8]");

const fn capacity(setting: &'static str, curve: &'static str) -> ComplexityParam {
    ComplexityParam { setting, regularises_from: None, curve }
}

const fn regulariser(setting: &'static str, least: f64, curve: &'static str) -> ComplexityParam {
    ComplexityParam { setting, regularises_from: Some(least), curve }
}

impl ComplexityParam {
    /// How to change it in this `learner` for a fit that follows the rows `more_closely`, or else
    /// less; `None` if the learner lacks it, or it is at its end.
    pub(crate) fn remedy(self, learner: &Value, more_closely: bool) -> Option<Remedy> {
        let get = |setting: &str| setting.split('.').try_fold(learner, Value::get);
        let number =
            |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        let Self { setting, regularises_from, .. } = self;
        let can_loosen = match regularises_from {
            Some(least) => get(setting).and_then(number).is_some_and(|value| value > least),
            None => get(setting).is_some(),
        };
        let exists = !setting.starts_with("base.")
            || get("base.kind").and_then(Value::as_str) == Some("tree");
        let raise = more_closely == regularises_from.is_none();
        (exists && (can_loosen || !more_closely)).then_some(Remedy { setting, raise })
    }
}
