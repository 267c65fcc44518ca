//! Settings from a command line, which take the place of a plan's.

use serde::Deserialize;
use xigua_core::{Error, Result, WeightKind};
use xigua_ensemble::Effort;
use xigua_eval::PairTest;
use xigua_io::{DataSettings, ReadOptions, TaskKind};
use xigua_metrics::{Costs, Metric};
use xigua_split::{ProtocolKind, ProtocolSettings};

use crate::catalogue::LearnerSpec;
use crate::defaults::sample::Sample;
use crate::diagnosis::{DiagnosisKind, Vary};
use crate::plan::Plan;

/// The flags of `xigua experiment`. Each that is given replaces the plan's key of that name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "each is documented as a key of the plan")]
pub struct Flags {
    pub target: Option<String>,
    pub task: Option<TaskKind>,
    pub positive: Option<String>,
    pub drop: Option<Vec<String>>,
    pub keep: Option<Vec<String>>,
    pub group: Option<String>,
    pub weight: Option<String>,
    pub weight_kind: Option<WeightKind>,
    pub time: Option<String>,
    pub fold_column: Option<String>,
    pub by: Option<Vec<String>>,
    pub test: Option<std::path::PathBuf>,
    pub read: ReadOptions,
    /// Names of the plan's learners, which keep their settings, or else kinds.
    pub learners: Option<Vec<String>>,
    pub effort: Option<Effort>,
    pub sample: Option<Sample>,
    pub ship: Option<String>,
    pub metrics: Option<Vec<Metric>>,
    /// Another kind of protocol than the plan's starts from its own defaults.
    pub protocol: ProtocolSettings,
    pub margin: Option<f64>,
    pub costs: Option<Costs>,
    pub pair_test: Option<PairTest>,
    pub scenarios: Option<bool>,
    pub diagnose: Option<Vec<DiagnosisKind>>,
    pub vary: Option<Vary>,
    pub seed: Option<u64>,
}

impl Plan {
    /// This plan with `flags` in place of its own settings.
    ///
    /// # Errors
    /// If a learner is neither in the plan nor a kind.
    pub fn with_flags(mut self, flags: Flags) -> Result<Self> {
        if flags.test.is_some() && !self.tables.is_empty() {
            return Err(Error::setting("test", "is one file: give each of the [[tables]] its own"));
        }
        self.data.test = flags.test.clone().or(self.data.test);
        self.each_data().for_each(|data| override_data(&mut data.settings, flags.clone()));
        let timed = self.each_data().all(|data| data.settings.time.is_some());
        if let Some(names) = flags.learners {
            let learner =
                |name: &String| match self.learners.iter().find(|listed| listed.name() == name) {
                    Some(listed) => Ok(listed.clone()),
                    None => LearnerSpec::of_kind(name),
                };
            self.learners = names.iter().map(learner).collect::<Result<_, _>>()?;
        }
        if let Some(effort) = flags.effort {
            self.effort = effort;
            self.learners
                .iter_mut()
                .for_each(|learner| learner.visit_blends(|blend| blend.effort = None));
        }
        self.sample = flags.sample.or(self.sample);
        self.ship = flags.ship.or(self.ship);
        self.metrics = flags.metrics.unwrap_or(self.metrics);
        self.margin = flags.margin.or(self.margin);
        self.costs = flags.costs.or(self.costs);
        self.pair_test = flags.pair_test.unwrap_or(self.pair_test);
        self.scenarios = flags.scenarios.unwrap_or(self.scenarios);
        self.diagnosis.kinds = flags.diagnose.unwrap_or(self.diagnosis.kinds);
        self.diagnosis.vary = flags.vary.or(self.diagnosis.vary);
        self.seed = flags.seed.map_or(self.seed, Into::into);
        if flags.fold_column.is_some() {
            self.protocol = ProtocolSettings::default();
        }
        self.protocol = overridden_protocol(self.protocol, flags.protocol, timed);
        Ok(self)
    }
}

fn override_data(data: &mut DataSettings, flags: Flags) {
    // What a plan says of its target does not hold for another, or for another task.
    if flags.target.is_some() && data.target.is_some() && flags.target != data.target {
        (data.task, data.positive) = (None, None);
    }
    if flags.task == Some(TaskKind::Regression) {
        data.positive = None;
    }
    data.target = flags.target.or(data.target.take());
    data.task = flags.task.or(data.task);
    data.positive = flags.positive.or(data.positive.take());
    data.group = flags.group.or(data.group.take());
    let same_weights =
        flags.weight.is_none() || data.weight.is_none() || flags.weight == data.weight;
    data.weight_kind = flags.weight_kind.or(data.weight_kind.filter(|_| same_weights));
    data.weight = flags.weight.or(data.weight.take());
    data.time = flags.time.or(data.time.take());
    data.fold_column = flags.fold_column.or(data.fold_column.take());
    data.by = flags.by.unwrap_or(std::mem::take(&mut data.by));
    data.read = overridden_reading(std::mem::take(&mut data.read), flags.read);
    replace_columns(&mut data.drop, &mut data.keep, flags.drop, flags.keep);
}

/// Replaces the lists of columns to drop and to keep. A flag wins over the plan's other list.
fn replace_columns(
    drop: &mut Vec<String>,
    keep: &mut Vec<String>,
    new_drop: Option<Vec<String>>,
    new_keep: Option<Vec<String>>,
) {
    drop.retain(|column| !new_keep.iter().flatten().any(|kept| kept == column));
    keep.retain(|column| !new_drop.iter().flatten().any(|dropped| dropped == column));
    *drop = new_drop.unwrap_or(std::mem::take(drop));
    *keep = new_keep.unwrap_or(std::mem::take(keep));
}

fn overridden_reading(plan: ReadOptions, flags: ReadOptions) -> ReadOptions {
    let list = |flag: Vec<String>, plan| if flag.is_empty() { plan } else { flag };
    ReadOptions {
        format: flags.format.or(plan.format),
        encoding: flags.encoding.or(plan.encoding),
        sheet: flags.sheet.or(plan.sheet),
        delimiter: flags.delimiter.or(plan.delimiter),
        escape: flags.escape.or(plan.escape),
        skip: flags.skip.or(plan.skip),
        percent: flags.percent.or(plan.percent),
        header: flags.header.or(plan.header),
        units_row: flags.units_row.or(plan.units_row),
        totals_row: flags.totals_row.or(plan.totals_row),
        decimal: flags.decimal.or(plan.decimal),
        date_order: flags.date_order.or(plan.date_order),
        first_year: flags.first_year.or(plan.first_year),
        missing: list(flags.missing, plan.missing),
        numbers: list(flags.numbers, plan.numbers),
        categories: list(flags.categories, plan.categories),
    }
}

fn overridden_protocol(
    plan: ProtocolSettings,
    flags: ProtocolSettings,
    timed: bool,
) -> ProtocolSettings {
    use ProtocolKind::{Forward, HoldOut, KFold, OrderedHoldOut};
    let (folded, held_out) = if timed { (Forward, OrderedHoldOut) } else { (KFold, HoldOut) };
    let planned = plan.kind.unwrap_or(folded);
    // Without `--protocol`, a flag that the plan's protocol has no use for asks for one that has.
    let kind = flags.kind.unwrap_or(match (flags.folds, flags.test_fraction) {
        (Some(_), None) if !matches!(planned, KFold | Forward) => folded,
        (None, Some(_)) if !matches!(planned, HoldOut | OrderedHoldOut) => held_out,
        _ => planned,
    });
    let kept = if kind == planned { plan } else { ProtocolSettings::default() };
    ProtocolSettings {
        // Left open, it can differ between tables with and without times.
        kind: (plan.kind.or(flags.kind).is_some() || kind != planned).then_some(kind),
        folds: flags.folds.or(kept.folds),
        repeats: flags.repeats.or(kept.repeats),
        test_fraction: flags.test_fraction.or(kept.test_fraction),
        shuffle: flags.shuffle.or(kept.shuffle),
        gap: flags.gap.or(kept.gap),
    }
}
