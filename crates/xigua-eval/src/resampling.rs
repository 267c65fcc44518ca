//! The rows of an experiment and their splits, without the features.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use xigua_audit::{Audited, DataNote};
use xigua_core::{Dataset, Error, Result, Seed, Table, Task, Truth};
use xigua_split::{Population, PredefinedSplits, Protocol, Splits};

use crate::findings::DataSummary;

/// The number of splits whose training rows are scored.
const TRAINING_SPLITS: usize = 3;
/// What accompanies splits that give only means.
const COMPANION: Protocol = Protocol::KFold { folds: None, repeats: 5, shuffle: true };

/// Where an experiment's splits come from. Either kind converts into this with `into`.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "cv")]
pub enum Splitter {
    /// They are drawn by a protocol.
    Protocol(Protocol),
    /// They are given, in the row numbers of the [audited](Audited::dataset) dataset.
    Predefined(PredefinedSplits),
}

impl From<Protocol> for Splitter {
    fn from(protocol: Protocol) -> Self {
        Self::Protocol(protocol)
    }
}

impl From<PredefinedSplits> for Splitter {
    fn from(splits: PredefinedSplits) -> Self {
        Self::Predefined(splits)
    }
}

/// All that the learners of an experiment share, and that judging them needs of the data.
///
/// Its rows are the dataset's rows of positive weight, numbered from 0 as splits number them.
/// Clones share their memory.
#[derive(Clone, Debug)]
pub struct Resampling {
    rows: Dataset,
    source_rows: Arc<[u32]>,
    splits: Splits,
    seed: Seed,
    left_out: Option<Arc<LeftOut>>,
    /// The features' names.
    pub features: Vec<String>,
    /// What the groups are called, if they were given.
    pub group: Option<String>,
    /// What reading and auditing the table brought up.
    pub notes: Vec<DataNote>,
}

/// The test sets of leave-one-out in one list, which spares an allocation for each.
#[derive(Debug)]
struct LeftOut {
    rows: Vec<u32>,
    /// Where each split's rows start; `None` if each has one.
    starts: Option<Vec<usize>>,
}

impl LeftOut {
    fn new(fold_of_row: &[u32], folds: usize) -> Self {
        let mut rows: Vec<u32> = (0..fold_of_row.len() as u32).collect();
        let fold = |&row: &u32| fold_of_row[row as usize] as usize;
        if !fold_of_row.is_sorted() {
            rows.sort_by_key(fold);
        }
        let start = |split| rows.partition_point(|row| fold(row) < split);
        let starts = (folds < rows.len()).then(|| (0..=folds).map(start).collect());
        Self { rows, starts }
    }

    fn rows(&self, splits: Range<usize>) -> &[u32] {
        let start = |split: usize| self.starts.as_ref().map_or(split, |starts| starts[split]);
        &self.rows[start(splits.start)..start(splits.end)]
    }
}

impl Resampling {
    /// Divides the rows of `data`.
    ///
    /// # Errors
    /// If `splitter` does not suit them.
    pub fn new(data: &Audited, splitter: &Splitter, seed: Seed) -> Result<Self> {
        let Audited { dataset, source_rows, notes, .. } = data;
        let view = dataset.view();
        let population = Population::of(&view);
        let splits = match splitter {
            Splitter::Protocol(protocol) => protocol.splits(&population, seed)?,
            Splitter::Predefined(given) => {
                given.select(view.ids(), dataset.len())?.splits(&population)?
            }
        };
        let mut rows = dataset.with_features(Table::with_len(dataset.len(), Vec::new())?)?;
        if view.len() < dataset.len() {
            rows = rows.take(view.ids())?;
        }
        let partition = splits.is_pooled().then(|| splits.partition(0)).flatten();
        Ok(Self {
            rows,
            source_rows: view.ids().iter().map(|&id| source_rows[id as usize]).collect(),
            left_out: partition.map(|folds| Arc::new(LeftOut::new(&folds, splits.len()))),
            splits,
            seed,
            features: dataset.plain_features().map(|column| column.name().to_owned()).collect(),
            group: data.context.group.clone(),
            notes: notes.clone(),
        })
    }

    /// The rows' target, weights, groups and times, as a dataset without features.
    pub fn rows(&self) -> &Dataset {
        &self.rows
    }

    /// Whether the target holds numbers or classes.
    pub fn task(&self) -> &Task {
        self.rows.task()
    }

    /// Each row's target.
    pub fn truth(&self) -> &Truth {
        self.rows.target().truth()
    }

    /// Each row's position among the data rows of its file or, without a file, in the dataset.
    pub fn source_rows(&self) -> &[u32] {
        &self.source_rows
    }

    /// The splits.
    pub fn splits(&self) -> &Splits {
        &self.splits
    }

    /// The k-fold splits of the same rows that give intervals and tests, where these splits can
    /// give only means: under leave-one-out and the bootstrap.
    pub fn companion(&self) -> Option<Self> {
        if self.splits.supports_inference() {
            return None;
        }
        let seed = self.seed.named("companion");
        let splits = COMPANION.splits(&Population::of(&self.rows.view()), seed).ok()?;
        Some(Self { splits, seed, left_out: None, ..self.clone() })
    }

    /// Whether a weak classifier scores too low on these splits, down to an accuracy of 0: leaving
    /// a row out makes its class the rarer in training.
    pub(crate) fn understates_classifiers(&self) -> bool {
        self.splits.is_pooled() && self.task().classes().is_some()
    }

    /// The experiment's seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// The test rows of these splits, one split after another.
    ///
    /// # Panics
    /// If there is no such split.
    pub fn test_rows(&self, splits: Range<usize>) -> Cow<'_, [u32]> {
        match &self.left_out {
            Some(left_out) => left_out.rows(splits).into(),
            None if splits.len() == 1 => self.splits.test(splits.start).into(),
            None => splits.flat_map(|split| self.splits.test(split)).collect(),
        }
    }

    /// Those same rows, each after the number of its split.
    pub fn tested(&self, splits: Range<usize>) -> Vec<(usize, usize)> {
        let mut tested = Vec::new();
        for split in splits {
            tested
                .extend(self.test_rows(split..split + 1).iter().map(|&row| (split, row as usize)));
        }
        tested
    }

    /// With times and groups, how many rows the last split trains on, and how many it could have if
    /// no group went on past the start of its test rows.
    pub(crate) fn last_training_rows(&self) -> Option<(usize, usize)> {
        self.rows.times().and(self.rows.groups()).filter(|_| self.splits.predefined().is_none())?;
        let last = self.splits.get(self.splits.len() - 1);
        Some((last.train.len(), self.rows.len() - last.test.len()))
    }

    /// The few splits whose training rows are scored, ascending.
    pub(crate) fn training_splits(&self) -> Vec<usize> {
        let (splits, few) = (self.splits.len(), TRAINING_SPLITS.min(self.splits.len()));
        // Spread out, as the training sets of forward splits grow.
        (0..few).map(|nth| (2 * nth + 1) * splits / (2 * few)).collect()
    }

    /// Where groups run side by side in time, few rows come before the last of them begins.
    pub(crate) fn check_training_rows(&self) -> Result<()> {
        let too_few = self.last_training_rows().filter(|(rows, possible)| 4 * rows < *possible);
        let Some((rows, _)) = too_few else { return Ok(()) };
        let problem = format!(
            "and `group` together leave at most {rows} of {} rows to train on, as the groups run \
             side by side in time: give only the time if new rows will come from these groups, or \
             only the group if they will come from others",
            self.rows.len()
        );
        Err(Error::setting("time", problem))
    }

    /// The table, without its rows.
    pub fn summary(&self) -> DataSummary {
        let classes = self.task().classes();
        let mut class_rows = classes.map(|classes| vec![0; classes.count()]);
        if let (Truth::Labels(labels), Some(rows)) = (self.truth(), &mut class_rows) {
            labels.iter().for_each(|&label| rows[label as usize] += 1);
        }
        let class_weights = self.rows.weights().and_then(|_| self.rows.view().class_weights().ok());
        let class_shares = class_weights
            .map(|all| all.iter().map(|weight| weight / all.iter().sum::<f64>()).collect());
        let two_classes = classes.filter(|classes| classes.count() == 2);
        DataSummary {
            rows: self.rows.len(),
            features: self.features.clone(),
            target: self.rows.target().name().to_owned(),
            classes: classes.map(|classes| classes.names().to_vec()),
            class_rows,
            class_shares,
            group: self.group.clone(),
            is_grouped: Some(self.rows.groups().is_some()),
            positive: two_classes.map(|classes| classes.names()[classes.positive()].clone()),
            notes: self.notes.clone(),
        }
    }
}
