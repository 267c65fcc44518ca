//! A plan's learner, as a learner.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use xigua_core::text::grouped;
use xigua_core::{
    AnyLearner, CrossPredictions, Error, Folds, Learner, Prepared, Result, Sample, Seed, Table,
    Validated, View,
};
use xigua_ensemble::{Blend, Loss, Preprocess, Preprocessed, TargetTransform, Transformed};
use xigua_eval::{LearnerInfo, NamedLearner, Origin, Remedy, Settings};

use crate::catalogue::{BuiltIn, BuiltInModel, LearnerSpec};
use crate::toml_reader::{self, Mistake, nearest};

const MOST_MODELS: usize = 1_000_000;

impl LearnerSpec {
    /// The keys that a learner of any kind takes.
    pub(crate) const SHARED_KEYS: [&str; 7] =
        ["kind", "name", "columns", "preprocess", "transform", "tune", "search"];

    /// The learner of this kind, such as `"logistic"`, with its default settings.
    ///
    /// # Errors
    /// If there is no such kind, or it has a setting without a default.
    pub fn of_kind(kind: &str) -> Result<Self> {
        let table = toml::Table::from_iter([("kind".to_owned(), kind.into())]);
        toml_reader::read(table).map_err(|mistake: Mistake| {
            Error::setting("learners", format!("cannot take {kind:?}: {mistake}"))
        })
    }

    /// The settings of this `learner` of a run, if it is built in.
    pub fn of(learner: &LearnerInfo) -> Option<&Self> {
        (learner.settings()? as &dyn Any).downcast_ref()
    }

    /// What a run records of it.
    pub fn info(&self) -> LearnerInfo {
        let origin = Origin::BuiltIn(Arc::new(self.clone().named(self.name())));
        LearnerInfo { name: self.name().to_owned(), origin, is_baseline: self.is_baseline() }
    }

    /// The same learner under another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The same learner, limited to these features.
    #[must_use]
    pub fn on_columns(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: Some(columns.into_iter().map(Into::into).collect()), ..self }
    }

    /// The same learner, which first does this to the features.
    #[must_use]
    pub fn preprocessed(self, steps: impl IntoIterator<Item = Preprocess>) -> Self {
        Self { preprocess: steps.into_iter().collect(), ..self }
    }

    /// The same learner, fitted to this transform of the target.
    #[must_use]
    pub fn transformed(self, transform: TargetTransform) -> Self {
        Self { transform: Some(transform), ..self }
    }

    /// Whether a fit is more than one of its kind.
    pub(crate) fn is_wrapped(&self) -> bool {
        !(self.tune.is_empty() && self.preprocess.is_empty() && self.transform.is_none())
    }

    /// What results call it.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.kind.name())
    }

    /// Visits it, and each learner that it holds at any depth.
    pub(crate) fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        self.kind.members_mut().iter_mut().for_each(|member| member.visit(visit));
        self.kind.inner_mut().into_iter().for_each(|inner| inner.visit(visit));
    }

    /// Refuses ensembles whose members have so many members that one model could not be held.
    pub(crate) fn check_size(&self) -> Result<()> {
        fn models(learner: &mut LearnerSpec) -> usize {
            let listed =
                learner.kind.members_mut().iter_mut().map(models).fold(0, usize::saturating_add);
            let each = listed.saturating_add(learner.kind.inner_mut().map_or(0, models)).max(1);
            each.saturating_mul(learner.kind.stages_mut().map_or(1, |stages| *stages))
        }
        let mut whole = self.clone();
        let is_nested = whole.kind.inner_mut().is_some() || !whole.kind.members_mut().is_empty();
        match models(&mut whole) {
            count if is_nested && count > MOST_MODELS => {
                let (count, limit) = (grouped(count), grouped(MOST_MODELS));
                Err(Error::setting(
                    "learners",
                    format!(
                        "nests {count} models in one, over the limit of {limit}: use fewer members"
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Visits each blend among those.
    pub(crate) fn visit_blends(&mut self, mut visit: impl FnMut(&mut Blend)) {
        self.visit(&mut |learner| {
            if let BuiltIn::Blend(blend) = &mut learner.kind {
                visit(blend);
            }
        });
    }

    /// Whether it, or a learner that it holds, takes dates apart.
    pub(crate) fn reads_calendar(&self) -> bool {
        let mut reads = false;
        self.clone().visit(&mut |learner| {
            reads |= matches!(learner.kind, BuiltIn::Blend(_))
                || learner.preprocess.contains(&Preprocess::Calendar);
        });
        reads
    }

    /// The same settings and features, without a name, any tuning of its own, or what comes before that.
    pub(crate) fn untuned(&self) -> Self {
        Self { columns: self.columns.clone(), ..self.kind.clone().into() }
    }

    /// `view`, with only the features that it may use.
    pub(crate) fn limit<'v, 'a>(&self, view: &'v View<'a>) -> Result<Cow<'v, View<'a>>> {
        let columns = self.column_indices(view.table())?;
        Ok(columns.map_or(Cow::Borrowed(view), |columns| Cow::Owned(view.with_columns(&columns))))
    }

    /// The indices in `table` of the features that it is limited to, if it is.
    fn column_indices(&self, table: &Table) -> Result<Option<Vec<usize>>> {
        let Some(names) = &self.columns else { return Ok(None) };
        if names.is_empty() {
            return Err(Error::setting("columns", "is empty: list a feature, or remove it"));
        }
        let index = |name: &String| {
            table.position(name).ok_or_else(|| {
                let features = table.columns().iter().map(|column| column.name());
                let hint = nearest(name, features)
                    .map_or(String::new(), |nearest| format!("; the nearest is {nearest:?}"));
                Error::setting("columns", format!("lists {name:?}, which is not a feature{hint}"))
            })
        };
        names.iter().map(index).collect::<Result<_>>().map(Some)
    }
}

/// As an inline table of a plan.
impl fmt::Display for LearnerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match toml::Value::try_from(self) {
            Ok(table) => table.fmt(f),
            Err(_) => f.write_str(self.name()),
        }
    }
}

impl Settings for LearnerSpec {
    fn keys(&self) -> String {
        let table = Self { name: None, ..self.clone() }.to_string();
        table.strip_circumfix("{ ", " }").unwrap_or(&table).to_owned()
    }

    fn remedies(&self, more_closely: bool) -> Vec<Remedy> {
        let Ok(written) = toml::Value::try_from(self) else { return Vec::new() };
        let params = self.kind.complexity_params().iter();
        params.filter_map(|param| param.remedy(&written, more_closely)).collect()
    }

    fn members(&self) -> Vec<LearnerInfo> {
        let mut kind = self.kind.clone();
        match kind.members_mut() {
            // Each fit may have other members.
            _ if self.tune.0.contains_key("learners") || self.tune.0.contains_key("base") => {
                Vec::new()
            }
            [] => kind.inner_mut().map_or(Vec::new(), |base| base.members()),
            listed => listed.iter().map(Self::info).collect(),
        }
    }

    fn mixes_learners(&self) -> bool {
        let mut mixes = false;
        self.clone().visit(&mut |learner| {
            mixes |=
                matches!(learner.kind, BuiltIn::Blend(_)) || learner.kind.members_mut().len() > 1;
        });
        mixes
    }
}

impl From<LearnerSpec> for NamedLearner {
    fn from(spec: LearnerSpec) -> Self {
        Self { info: spec.info(), learner: AnyLearner::new(spec) }
    }
}

impl Learner for LearnerSpec {
    type Model = BuiltInModel;

    fn fit(&self, train: &View<'_>, seed: Seed) -> Result<BuiltInModel> {
        if let Some(transform) = self.transform {
            let is_for_quantiles = |loss| matches!(loss, Some(Loss::Absolute | Loss::Quantile));
            let keeps_mean = !matches!(&self.kind, BuiltIn::GradientBoosting(booster) if is_for_quantiles(booster.loss));
            let learner = Transformed {
                transform,
                keeps_mean,
                base: Self { transform: None, ..self.clone() },
            };
            return Ok(BuiltInModel::Transformed(Box::new(learner.fit(train, seed)?)));
        }
        if !self.preprocess.is_empty() {
            let has_offset = matches!(&self.kind, BuiltIn::Glm(glm) if glm.offset.is_some() || glm.exposure.is_some());
            if has_offset && self.preprocess.contains(&Preprocess::Clip) {
                return Err(Error::setting(
                    "preprocess",
                    "would clip the offset or exposure too: remove \"clip\"",
                ));
            }
            let base = Self { preprocess: Vec::new(), columns: None, ..self.clone() };
            let model = Preprocessed { steps: self.preprocess.clone(), base }
                .fit(&*self.limit(train)?, seed)?;
            return Ok(model
                .into_plain()
                .unwrap_or_else(|model| BuiltInModel::Preprocessed(Box::new(model))));
        }
        if !self.tune.is_empty() {
            return Ok(BuiltInModel::Tuned(Box::new(self.tuner(seed)?.fit(train, seed)?)));
        }
        self.kind.fit(&*self.limit(train)?, seed)
    }

    fn fit_validated(
        &self,
        train: &View<'_>,
        seed: Seed,
    ) -> Option<Result<Validated<BuiltInModel>>> {
        self.kind.fit_validated(&*self.limit(train).ok().filter(|_| !self.is_wrapped())?, seed)
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        if self.is_wrapped() {
            return None;
        }
        // A wrong name declines the shortcut, and the plain fit then reports it.
        match self.column_indices(folds.view().table()).ok()? {
            Some(columns) => self.kind.cross_predict(&folds.with_columns(&columns)),
            None => self.kind.cross_predict(folds),
        }
    }

    fn prepare<'a>(&'a self, train: &View<'a>) -> Result<Box<dyn Prepared<BuiltInModel> + 'a>> {
        if self.is_wrapped() {
            return Ok(<dyn Prepared<_>>::plain(self, train));
        }
        let Some(columns) = self.column_indices(train.table())? else {
            return self.kind.prepare(train);
        };
        let inner = self.kind.prepare(&train.with_columns(&columns))?;
        Ok(Box::new(Limited { inner, columns }))
    }

    fn is_baseline(&self) -> bool {
        self.kind.is_baseline()
    }
}

/// Keeps an ensemble from handing a member columns outside the member's own list.
struct Limited<'a> {
    inner: Box<dyn Prepared<BuiltInModel> + 'a>,
    columns: Vec<usize>,
}

impl Prepared<BuiltInModel> for Limited<'_> {
    fn fit(&self, sample: Sample<'_>, seed: Seed) -> Result<BuiltInModel> {
        let allowed = |offered: &[usize]| -> Vec<usize> {
            offered.iter().copied().filter(|column| self.columns.contains(column)).collect()
        };
        let columns = sample.columns.map(allowed);
        self.inner.fit(Sample { columns: columns.as_deref(), ..sample }, seed)
    }
}
