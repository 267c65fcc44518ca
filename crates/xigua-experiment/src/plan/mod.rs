//! Plans: an experiment on a file, as TOML.

pub(crate) mod flags;
mod keywords;
mod mistakes;
pub(crate) mod source;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use xigua_core::{Dataset, Error, Result, Seed};
use xigua_ensemble::Effort;
use xigua_eval::{Adjustment, Evaluation, PairTest, Scoring};
use xigua_io::{DataSettings, Loaded};
use xigua_metrics::{Costs, Metric};
use xigua_split::{PredefinedSplits, Protocol, ProtocolKind, ProtocolSettings};

use self::mistakes::Place;
use self::source::{DataPlan, Source};
use crate::catalogue::LearnerSpec;
use crate::defaults::sample::Sample;
use crate::diagnosis::DiagnosisPlan;
use crate::experiment::Experiment;
use crate::toml_reader::{self, Mistake};
use crate::tuning::written::check_nesting;
use crate::{defaults, files};

/// A mistake in a plan's text: the source of an [`Error::Read`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanError {
    /// The plan's file, if it came from one.
    pub path: Option<PathBuf>,
    /// The line, counted from 1.
    pub line: usize,
    /// What stands on that line.
    pub text: String,
    /// What is wrong.
    pub problem: String,
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|path| write!(f, "{}, ", path.display()))?;
        write!(f, "line {}: {}\n    {}", self.line, self.problem, self.text)
    }
}

impl std::error::Error for PlanError {}

/// An experiment on a table in a file. A `Job` of `xigua-runs` carries it out.
///
/// ```
/// use xigua_experiment::Plan;
///
/// let plan: Plan = "[[learners]]\nkind = 'logistic'\nl2 = 0.5".parse()?;
/// assert_eq!(plan.learners[0].name(), "logistic");
///
/// let mistake = "[[learners]]\nkind = 'logistic'\nl3 = 0.5".parse::<Plan>().unwrap_err();
/// assert!(mistake.to_string().starts_with("line 3: unknown key `l3`: the nearest is `l2`"));
/// # Ok::<(), xigua_experiment::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// The seed of the splits and the fits.
    pub seed: Seed,
    /// How much [work](Experiment::effort) the default learners and any blend get.
    pub effort: Effort,
    /// The rows that the learners are [compared on](Experiment::sample).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    /// The learner to [save](Experiment::ship), whatever its rank; by default, the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ship: Option<String>,
    /// The metrics, of which the first ranks the learners. With none, those usual for the task.
    pub metrics: Vec<Metric>,
    /// What each error costs, for the `cost` metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<Costs>,
    /// Whether the training rows of a few splits are scored too, to show overfitting.
    pub training_scores: bool,
    /// The largest difference on the first metric that does not matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// Whether the winner is also [measured](Experiment::scenarios) on later dates and new groups.
    pub scenarios: bool,
    /// Whether [ratios](Scoring::pool_ratios) are taken over whole repeats.
    pub pool_ratios: bool,
    /// The test of each pair of learners.
    pub pair_test: PairTest,
    /// The adjustment of its p-values.
    pub adjustment: Adjustment,
    /// The table, and how to read it.
    #[serde(skip_serializing_if = "DataPlan::is_default")]
    pub data: DataPlan,
    /// Several tables in place of that one, for a `Study`. In a plan's text, `data`
    /// holds the keys that they share.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<DataPlan>,
    /// How to divide the rows.
    pub protocol: ProtocolSettings,
    /// The diagnoses that cost fits. By default there are none.
    #[serde(skip_serializing_if = "DiagnosisPlan::is_empty")]
    pub diagnosis: DiagnosisPlan,
    /// The learners. With none, the [defaults](crate::BuiltIn::defaults).
    pub learners: Vec<LearnerSpec>,
}

impl Default for Plan {
    fn default() -> Self {
        let Scoring {
            metrics,
            costs,
            training_scores,
            margin,
            pool_ratios,
            pair_test,
            adjustment,
            ship,
        } = Scoring::default();
        let (seed, effort, data, tables, protocol, diagnosis, learners) = Default::default();
        Self {
            seed,
            effort,
            sample: None,
            ship,
            metrics,
            costs,
            training_scores,
            margin,
            scenarios: true,
            pool_ratios,
            pair_test,
            adjustment,
            data,
            tables,
            protocol,
            diagnosis,
            learners,
        }
    }
}

impl Plan {
    /// The plan that a command line means: that in a `.toml` file, the default plan for any other
    /// file, or the [example](Self::example) for none.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn for_input(input: Option<&Path>) -> Result<Self> {
        match input {
            None => Ok(Self::example()),
            Some(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) => {
                Self::load(path)
            }
            Some(path) => Ok(Self::on(Source::Path(path.to_owned()))),
        }
    }

    /// 100 stratified hold-outs on the bundled breast cancer table, with a quick blend.
    pub fn example() -> Self {
        let protocol = ProtocolSettings { kind: Some(ProtocolKind::HoldOut), ..Default::default() };
        Self {
            protocol,
            effort: Effort::Quick,
            ..Self::on(Source::Bundled(xigua_io::bundled::Bundled::BreastCancer))
        }
    }

    /// The default plan for a table.
    pub fn on(source: Source) -> Self {
        Self { data: DataPlan { source: Some(source), ..DataPlan::default() }, ..Self::default() }
    }

    /// Reads a plan file. The table's path in it is relative to that file.
    ///
    /// # Errors
    /// If the file cannot be read, or has a mistake, whose line is given.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = String::from_utf8(files::read(path)?)
            .map_err(|_| files::invalid(path, "is not UTF-8 text: save the plan as UTF-8"))?;
        let mut plan = Self::parse(&text, Some(path))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        plan.each_data().for_each(|data| data.move_files(|file| folder.join(file)));
        Ok(plan)
    }

    /// The plan as TOML.
    ///
    /// # Errors
    /// If the table's path is not Unicode, or the seed is too large for a TOML integer.
    pub fn to_toml(&self) -> Result<String> {
        let seed = self.seed.value();
        Error::check_setting("seed", seed, i64::try_from(seed).is_ok(), "under 2^63")?;
        toml::to_string(self)
            .map_err(|cause| Error::data(format!("the plan cannot be written as TOML: {cause}")))
    }

    /// Its one table, or each of several.
    pub(crate) fn each_data(&mut self) -> impl Iterator<Item = &mut DataPlan> {
        let one = self.tables.is_empty().then_some(&mut self.data);
        one.into_iter().chain(&mut self.tables)
    }

    /// Whether some learner takes the dates of the time column apart, and so needs them in new rows.
    pub fn reads_calendar(&self) -> bool {
        self.learners.is_empty() || self.learners.iter().any(LearnerSpec::reads_calendar)
    }

    /// The protocol of its one table. The default learners get [fewer splits](Experiment::effort),
    /// once the table's size is known.
    ///
    /// # Errors
    /// If the keys contradict each other, or a column of folds.
    pub fn protocol(&self) -> Result<Protocol> {
        let DataSettings { time, fold_column, .. } = &self.data.settings;
        let kind = self.protocol.kind.or(fold_column.as_ref().map(|_| ProtocolKind::Predefined));
        match (ProtocolSettings { kind, ..self.protocol }.protocol(time.is_some())?, fold_column) {
            (protocol, Some(_)) if protocol != Protocol::Predefined => {
                let problem =
                    format!("gives the splits, so the protocol cannot be {}", protocol.kind());
                Err(Error::setting("fold_column", problem))
            }
            (protocol, _) => Ok(protocol),
        }
    }

    /// The experiment on its one table, once that is [loaded](DataPlan::load).
    ///
    /// ```
    /// let plan: xigua_experiment::Plan = "data.bundled = 'watermelons'".parse()?;
    /// assert_eq!(plan.experiment(plan.data.load()?)?.run()?.findings.data.rows, 17);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`protocol`](Self::protocol()), or if rows of costs may be meant in another order.
    pub fn experiment(&self, mut table: Loaded) -> Result<Experiment> {
        self.check_order_of_costs(&table)?;
        let Self {
            metrics,
            costs,
            training_scores,
            margin,
            seed,
            learners,
            pool_ratios,
            pair_test,
            adjustment,
            ship,
            ..
        } = self.clone();
        let folds = table.folds.take().map(PredefinedSplits::Folds);
        let protocol = match self.protocol()? {
            Protocol::KFold { .. } => defaults::protocol(
                self.protocol,
                learners.is_empty().then_some(self.effort),
                &table.dataset,
            )?,
            other => other,
        };
        let sample = self.sample_of(&table.dataset);
        let experiment = Experiment::audited(table)
            .protocol(protocol)
            .sample(sample)
            .seed(seed)
            .effort(self.effort);
        let experiment = experiment.scenarios(self.scenarios).scoring(Scoring {
            metrics,
            costs,
            training_scores,
            margin,
            pool_ratios,
            pair_test,
            adjustment,
            ship,
        });
        let experiment = folds.into_iter().fold(experiment, Experiment::splits);
        Ok(learners.into_iter().fold(experiment, Experiment::learner))
    }

    fn sample_of(&self, data: &Dataset) -> Sample {
        let is_usual = self.learners.is_empty()
            && self.protocol.kind.is_none()
            && self.data.settings.fold_column.is_none();
        self.sample.unwrap_or_else(|| {
            if is_usual { Sample::for_effort(self.effort, data) } else { Sample::All }
        })
    }

    /// Rows of costs are in sorted order, while one who names the positive class expects it last.
    fn check_order_of_costs(&self, table: &Loaded) -> Result<()> {
        let mut has_rows = false;
        self.clone().visit_costs(&mut |costs| has_rows |= !costs.is_by_name());
        match table
            .dataset
            .task()
            .classes()
            .filter(|_| has_rows && self.data.settings.positive.is_some())
        {
            Some(classes) if classes.positive() + 1 != classes.count() => {
                let (names, positive) = (classes.names(), &classes.names()[classes.positive()]);
                let problem = format!(
                    "has rows, which go in the order {names:?}, where the positive class is not last: \
                     give them by name, as in costs = {{ {positive:?} = 10 }}"
                );
                Err(Error::setting("costs", problem))
            }
            _ => Ok(()),
        }
    }

    fn visit_costs(&mut self, visit: &mut dyn FnMut(&mut Costs)) {
        self.costs.iter_mut().for_each(&mut *visit);
        for learner in &mut self.learners {
            learner.visit_scoring(&mut |_, costs| costs.iter_mut().for_each(&mut *visit));
        }
    }

    /// The same plan with the defaults that its `evaluation` and its table's `settings` took, and
    /// with absolute paths and costs by name.
    #[must_use]
    pub fn filled_in(&self, evaluation: &Evaluation, settings: DataSettings) -> Self {
        let learners =
            evaluation.learners().iter().filter_map(|learner| LearnerSpec::of(&learner.info));
        let mut plan = Self {
            metrics: evaluation.scoring().metrics.clone(),
            data: DataPlan { settings, ..self.data.absolute() },
            protocol: evaluation.resampling().splits().protocol().into(),
            learners: learners.cloned().collect(),
            sample: Some(self.sample_of(evaluation.whole().dataset()))
                .filter(|&sample| sample != Sample::All),
            ..self.clone()
        };
        if let Some(classes) = evaluation.resampling().task().classes() {
            plan.visit_costs(&mut |costs| {
                *costs = costs.for_classes(classes).unwrap_or(costs.clone())
            });
        }
        plan
    }

    fn parse(text: &str, path: Option<&Path>) -> Result<Self> {
        let mistake = |offset: usize, problem: String| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            let text = text.lines().nth(line).unwrap_or_default().trim().to_owned();
            Error::Read(
                PlanError { path: path.map(Path::to_owned), line: line + 1, text, problem }.into(),
            )
        };
        let malformed = |error: toml::de::Error| {
            mistake(error.span().map_or(0, |span| span.start), error.message().to_owned())
        };
        let value = toml::Value::Table(text.parse().map_err(malformed)?);
        let mut error = match Self::read(value.clone()) {
            Ok(plan) => return Ok(plan),
            Err(error) => error,
        };
        let written = DeValue::Table(DeTable::parse(text).map_err(malformed)?.into_inner());
        let fails_alike = |value| Self::read(value).is_err_and(|other| other == error);
        let place = Place::find(&value, &written, &fails_alike);
        if error.is_of_type() {
            return Err(mistake(place.offset, format!("{} {error}", place.subject())));
        }
        place.add_shared_keys(&mut error);
        Err(mistake(place.offset, error.to_string()))
    }

    fn read(mut value: toml::Value) -> Result<Self, Mistake> {
        let other = |error: Error| Mistake::Other(error.to_string());
        source::share_data_keys(&mut value).map_err(Mistake::Other)?;
        value.get("learners").map_or(Ok(()), check_nesting).map_err(other)?;
        let plan = toml_reader::read::<Self, Mistake>(value)?;
        plan.learners.iter().try_for_each(LearnerSpec::check_tuning).map_err(other)?;
        Ok(plan)
    }
}

impl FromStr for Plan {
    type Err = Error;

    /// Reads a plan's text. The table's path in it is relative to the working directory.
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, None)
    }
}
