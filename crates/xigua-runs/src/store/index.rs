//! `store/run.json` and `store/rows.bin`: which run is the folder's latest, and its rows.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use xigua_audit::{Audited, Context, DataNote};
use xigua_core::{Dataset, Result, Seed, Table, Target, Task, Truth};
use xigua_eval::diagnosis::Diagnosis;
use xigua_eval::{LearnerInfo, Origin, OutOfFoldPredictions, Resampling, Run, Scoring, Splitter};
use xigua_experiment::{LearnerSpec, files};
use xigua_split::Protocol;

use super::formats::STORE_FORMAT;
use super::predictions::AllSplits;
use super::{cache, records};
use crate::fingerprint::Fingerprint;
use crate::location::Location;

const INDEX: &str = "run.json";
const ROWS: &str = "rows.bin";
const SPLITS: &str = "splits.bin";

/// Everything of the latest run that is small.
#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) format: u32,
    target: String,
    task: Task,
    features: Vec<String>,
    #[serde(default)]
    group: Option<String>,
    data_notes: Vec<StoredNote>,
    protocol: Protocol,
    seed: Seed,
    pub(crate) scoring: Scoring,
    learners: Vec<Listed>,
    #[serde(rename = "annex")]
    pub(crate) meta: ReportMeta,
}

/// What only the report reads of a stored run.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ReportMeta {
    pub(crate) table: String,
    pub(crate) version: String,
    /// Whether it ran on data in memory, which no plan can repeat.
    #[serde(default)]
    pub(crate) lacks_plan: bool,
    pub(crate) diagnoses: Vec<Diagnosis>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredNote {
    Typed(DataNote),
    Format1(String),
}

#[derive(Serialize, Deserialize)]
struct Listed {
    name: String,
    /// `None` for a learner of the program's own.
    settings: Option<LearnerSpec>,
    #[serde(default)]
    is_baseline: bool,
    file: String,
}

#[derive(Serialize, Deserialize)]
struct StoredRows<'a> {
    numbers: Cow<'a, [f64]>,
    labels: Cow<'a, [u32]>,
    weights: Option<Cow<'a, [f64]>>,
    groups: Option<Cow<'a, [u32]>>,
    times: Option<Cow<'a, [f64]>>,
    source_rows: Cow<'a, [u32]>,
}

impl Index {
    /// Makes `run`, whose predictions are stored, the folder's latest.
    pub(crate) fn write(
        at: &Location,
        run: &Run,
        scoring: &Scoring,
        meta: &ReportMeta,
    ) -> Result<()> {
        let resampling = &run.resampling;
        records::write(&at.in_store(ROWS), &StoredRows::of(resampling))?;
        if let Some(splits) = resampling.splits().predefined() {
            records::write(&at.in_store(SPLITS), splits)?;
        }
        let listed = |learner @ OutOfFoldPredictions { info, .. }: &OutOfFoldPredictions| Listed {
            name: info.name.clone(),
            settings: LearnerSpec::of(info).cloned(),
            is_baseline: info.is_baseline,
            file: cache::key(at, learner),
        };
        let index = Self {
            format: STORE_FORMAT,
            target: resampling.rows().target().name().to_owned(),
            task: resampling.task().clone(),
            features: resampling.features.clone(),
            group: resampling.group.clone(),
            data_notes: resampling.notes.iter().cloned().map(StoredNote::Typed).collect(),
            protocol: resampling.splits().protocol(),
            seed: resampling.seed(),
            scoring: scoring.clone(),
            learners: run
                .learners
                .iter()
                .filter(|learner| !learner.info.is_external())
                .map(listed)
                .collect(),
            meta: meta.clone(),
        };
        files::write_json(&at.in_store(INDEX), &index)
    }

    pub(crate) fn read(at: &Location) -> Result<Self> {
        let problem = match at.fingerprint {
            Fingerprint::Study(_) => "holds several tables: give the folder of one",
            _ if !at.in_store(INDEX).exists() => "holds no finished run: resume it, or merge it",
            _ => return files::read_json(&at.in_store(INDEX), "a xigua run", STORE_FORMAT),
        };
        Err(files::invalid(&at.path, problem))
    }

    /// Its run, without any external models.
    pub(crate) fn run(&self, at: &Location) -> Result<Run> {
        let resampling = self.resampling(at)?;
        let splits = AllSplits::of(&resampling);
        let read = |Listed { name, settings, is_baseline, file }: &Listed| {
            let custom = || LearnerInfo {
                name: name.clone(),
                origin: Origin::Custom,
                is_baseline: *is_baseline,
            };
            let mut learner =
                OutOfFoldPredictions::new(settings.as_ref().map_or_else(custom, LearnerSpec::info));
            cache::read(at, file, &mut learner, &splits).map(|()| learner)
        };
        let learners = self.learners.iter().map(read).collect::<Result<_>>()?;
        Ok(Run { resampling, learners })
    }

    pub(crate) fn resampling(&self, at: &Location) -> Result<Resampling> {
        let splitter = match self.protocol {
            Protocol::Predefined => {
                Splitter::Predefined(records::read_whole(&at.in_store(SPLITS))?)
            }
            protocol => protocol.into(),
        };
        let path = at.in_store(ROWS);
        let rows = records::read_whole::<StoredRows<'_>>(&path)?.into_audited(self);
        let resampling = rows.and_then(|rows| Resampling::new(&rows, &splitter, self.seed));
        let mut resampling = resampling.map_err(|_| records::damaged(&path))?;
        resampling.features.clone_from(&self.features);
        Ok(resampling)
    }
}

impl<'a> StoredRows<'a> {
    fn of(resampling: &'a Resampling) -> Self {
        let rows = resampling.rows();
        let (numbers, labels) = match rows.target().truth() {
            Truth::Numbers(values) => (values.into(), Cow::default()),
            Truth::Labels(labels) => (Cow::default(), labels.into()),
        };
        Self {
            numbers,
            labels,
            weights: rows.weights().map(Cow::Borrowed),
            groups: rows.groups().map(Cow::Borrowed),
            times: rows.times().map(Cow::Borrowed),
            source_rows: resampling.source_rows().into(),
        }
    }

    fn into_audited(self, index: &Index) -> Result<Audited> {
        let target = match index.task.classes() {
            Some(classes) => Target::labels(&index.target, classes.clone(), self.labels.into())?,
            None => Target::numbers(&index.target, self.numbers.into())?,
        };
        let mut dataset =
            Dataset::new(Table::with_len(self.source_rows.len(), Vec::new())?, target)?;
        if let Some(weights) = self.weights {
            dataset = dataset.with_weights(weights.into())?;
        }
        if let Some(groups) = self.groups {
            dataset = dataset.with_groups(groups.into())?;
        }
        if let Some(times) = self.times {
            dataset = dataset.with_times(times.into())?;
        }
        let note = |note: &StoredNote| match note {
            StoredNote::Typed(note) => note.clone(),
            StoredNote::Format1(sentence) => sentence.clone().into(),
        };
        let notes = index.data_notes.iter().map(note).collect();
        let context = Context { group: index.group.clone(), ..Context::default() };
        Ok(Audited {
            dataset,
            given_groups: None,
            source_rows: self.source_rows.into(),
            notes,
            context,
        })
    }
}
