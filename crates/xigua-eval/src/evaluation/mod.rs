//! From learners and a dataset to a verdict and a model.

pub(crate) mod conclusion;

use xigua_audit::{Audited, Context, DataNote};
use xigua_core::{CancellationToken, Dataset, Error, Learner, Result, Seed, View};

use crate::diagnosis::examiner::Examiner;
use crate::fit;
use crate::fit::options::{FitOptions, FitSummary};
use crate::learner::NamedLearner;
use crate::predictions::{OutOfFoldPredictions, Run, SplitPredictions};
use crate::resampling::{Resampling, Splitter};
use crate::score::scoring::Scoring;

/// Learners, the splits that they share, and how they are scored.
///
/// ```
/// use xigua_core::{Dataset, Learner, Model, Predictions, Result, Rows, Seed, Table, Target, View};
/// use xigua_eval::{Evaluation, Lead, NamedLearner, Scoring};
/// use xigua_split::Protocol;
///
/// /// Predicts the first feature times a fixed slope.
/// #[derive(Clone)]
/// struct Slope(f64);
/// impl Learner for Slope {
///     type Model = Self;
///     fn fit(&self, _: &View, _: Seed) -> Result<Self> {
///         Ok(self.clone())
///     }
/// }
/// impl Model for Slope {
///     fn predict(&self, rows: &Rows) -> Result<Predictions> {
///         Ok(Predictions::numbers(rows.numbers(0)?.iter().map(|x| self.0 * x).collect()))
///     }
/// }
///
/// let x: Vec<[f64; 1]> = (0..60).map(|row| [f64::from(row)]).collect();
/// let y = x.iter().map(|[x]| 2.0 * x + x.sin()).collect();
/// let data = xigua_audit::audit(&Dataset::new(Table::from_rows(&x)?, Target::numbers("y", y)?)?)?;
///
/// let splitter = Protocol::k_fold(5, 2).into();
/// let mut evaluation = Evaluation::new(data, &splitter, Scoring::default(), Seed::new(0))?;
/// evaluation.add(NamedLearner::custom("flat", Slope(1.0)))?;
/// evaluation.add(NamedLearner::custom("steep", Slope(2.0)))?;
/// let winner = evaluation.run()?.findings.winner;
/// assert_eq!((&*winner.name, winner.lead), ("steep", Lead::Real));
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "cross_validate")]
pub struct Evaluation {
    data: Dataset,
    /// All the rows and their source rows, if `data` is a sample of them.
    whole: Option<(Dataset, Vec<u32>)>,
    /// Of the rows that scenarios are measured on.
    context: Context,
    screen: Option<NamedLearner>,
    learners: Vec<NamedLearner>,
    resampling: Resampling,
    scoring: Scoring,
    cancellation: CancellationToken,
}

impl Evaluation {
    /// Makes the splits, and fills in the defaults of `scoring`. It has no learners yet.
    ///
    /// # Errors
    /// If the splits or a metric do not suit the data.
    pub fn new(data: Audited, splitter: &Splitter, scoring: Scoring, seed: Seed) -> Result<Self> {
        let mut resampling = Resampling::new(&data, splitter, seed)?;
        resampling.check_training_rows()?;
        let splits = resampling.splits();
        let rare_classes = (splits.is_partition() && !splits.is_pooled())
            .then(|| xigua_audit::rare_classes(resampling.rows(), splits.folds()));
        let copies = copies_across_splits(&data, &resampling)?;
        let promises_otherwise = |note: &DataNote| matches!(note, DataNote::Duplicates { .. });
        resampling.notes.retain(|note| copies.is_none() || !promises_otherwise(note));
        resampling.notes.extend(rare_classes.flatten().into_iter().chain(copies));
        let (scoring, (learners, cancellation)) =
            (scoring.resolved(&resampling)?, Default::default());
        Ok(Self {
            data: data.dataset,
            whole: None,
            context: data.context,
            screen: None,
            learners,
            resampling,
            scoring,
            cancellation,
        })
    }

    /// As [`new`](Self::new), with splits of a [sample](Audited::sample) of about so many `rows`.
    /// The winner is still fitted on all, and [measured](crate::Findings::full_size) there.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if the splits are predefined.
    pub fn on_sample(
        data: Audited,
        rows: usize,
        splitter: &Splitter,
        scoring: Scoring,
        seed: Seed,
    ) -> Result<Self> {
        let Some(sample) = data.sample(rows, seed)? else {
            return Self::new(data, splitter, scoring, seed);
        };
        if matches!(splitter, Splitter::Predefined(_)) {
            return Err(Error::setting("sample", "cannot be drawn from splits that are given"));
        }
        let mut evaluation = Self {
            whole: Some((data.dataset, data.source_rows)),
            ..Self::new(sample, splitter, scoring, seed)?
        };
        if evaluation.at_full_size().is_some() {
            evaluation.context = data.context;
        }
        Ok(evaluation)
    }

    /// Adds a learner. Of two with the same score, the earlier leads.
    ///
    /// # Errors
    /// If its name is empty or taken.
    pub fn add(&mut self, learner: NamedLearner) -> Result<()> {
        let name = &learner.info.name;
        if name.trim().is_empty() {
            return Err(Error::setting("name", "is empty: give the learner a name"));
        }
        if self.learner(name).is_ok() {
            let problem = format!("has {name:?} twice: give each a `name` of its own");
            return Err(Error::setting("learners", problem));
        }
        self.learners.push(learner);
        Ok(())
    }

    /// Has it measure [scenarios](Self::scenarios), which this `learner` screens first. It should be
    /// quick and able to memorise rows, as a small forest is.
    pub fn screen_with(&mut self, learner: impl Learner + 'static) {
        self.screen = Some(NamedLearner::custom("screen", learner));
    }

    /// Makes its work end with [`Error::Cancelled`] soon after `token` is cancelled.
    pub fn cancel_on(&mut self, token: &CancellationToken) {
        self.cancellation = token.clone();
    }

    /// The rows that it fits on, with their features.
    pub fn view(&self) -> View<'_> {
        self.data.view().cancel_on(&self.cancellation)
    }

    /// The rows that the winner is fitted on. They are more than the [`view`](Self::view)'s if that is a
    /// [sample](Self::on_sample).
    pub fn whole(&self) -> View<'_> {
        self.whole
            .as_ref()
            .map_or(&self.data, |(whole, _)| whole)
            .view()
            .cancel_on(&self.cancellation)
    }

    /// The position of each of [those](Self::whole) rows in the data as it was given.
    pub fn whole_source_rows(&self) -> &[u32] {
        self.whole.as_ref().map_or(self.resampling.source_rows(), |(_, rows)| rows)
    }

    /// The learners, in the order given.
    pub fn learners(&self) -> &[NamedLearner] {
        &self.learners
    }

    /// The learner called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn learner(&self, name: &str) -> Result<&NamedLearner> {
        let found = self.learners.iter().find(|learner| learner.info.name == name);
        found.ok_or_else(|| Error::setting("learners", format!("has none called {name:?}")))
    }

    /// The rows and their splits.
    pub fn resampling(&self) -> &Resampling {
        &self.resampling
    }

    /// The metrics, with the defaults filled in.
    pub fn scoring(&self) -> &Scoring {
        &self.scoring
    }

    /// A run of these learners that has no predictions yet.
    pub fn empty_run(&self) -> Run {
        let learners =
            self.learners.iter().map(|named| OutOfFoldPredictions::new(named.info.clone()));
        Run { resampling: self.resampling.clone(), learners: learners.collect() }
    }

    /// Refuses a learner whose settings are invalid or that does not suit the data, at the cost of
    /// a fit on a few rows.
    ///
    /// # Errors
    /// [`Error::Learner`].
    pub fn check_learners(&self) -> Result<()> {
        fit::check_learners(&self.view(), &self.resampling, &self.learners)
    }

    /// Makes the predictions that `run` lacks, those on any [companion](Resampling::companion)
    /// included.
    ///
    /// # Errors
    /// If a learner's settings are invalid or it does not suit the data, or `run` did not start
    /// as this evaluation's [`empty_run`](Self::empty_run).
    pub fn fit(&self, run: &mut Run, options: FitOptions<'_>) -> Result<FitSummary> {
        let names = self.learners.iter().map(|learner| &learner.info.name);
        if names.ne(run.learners.iter().map(|learner| &learner.info.name)) {
            return Err(Error::setting("learners", "differs from the learners of the run"));
        }
        fit::complete(&self.view(), &self.learners, self.scoring.training_scores, run, options)
    }

    /// What diagnoses its learners, by the first metric.
    ///
    /// # Errors
    /// As [`Examiner::new`].
    pub fn examiner(&self) -> Result<Examiner<'_>> {
        let (Scoring { metrics, costs, .. }, seed) = (&self.scoring, self.resampling.seed());
        Examiner::new(self.view(), metrics[0], costs.as_ref(), seed.named("diagnosis"))
    }

    /// About the most bytes that it needs beside its models: for the table, the orders of its
    /// columns, each thread's training set, and all predictions with a copy of one learner's.
    pub fn memory(&self) -> u64 {
        let (rows, columns) = (self.data.len() as f64, self.data.features().columns().len() as f64);
        let (width, learners) =
            (self.data.task().class_count().unwrap_or(1) as f64, self.learners.len());
        let predictions = |resampling: &Resampling| {
            let splits = resampling.splits();
            let tested = if splits.folds() > 1 { splits.rows() } else { splits.test(0).len() };
            let records = if splits.is_pooled() { 0 } else { splits.len() };
            8.0 * tested as f64 * splits.repeats() as f64 * width
                + records as f64 * size_of::<SplitPredictions>() as f64
        };
        let companion = self.resampling.companion();
        let stored = predictions(&self.resampling) + companion.as_ref().map_or(0.0, predictions);
        let fits = self.resampling.splits().len().saturating_mul(learners);
        let working =
            rayon::current_num_threads().min(fits) as f64 * rows * (columns + 16.0 * width + 16.0);
        let whole = self
            .whole
            .as_ref()
            .map_or(0.0, |(whole, _)| whole.len() as f64 * (18.0 * columns + 64.0 * width));
        (whole + 12.0 * rows * columns + working + stored * (learners + 1) as f64) as u64
    }
}

/// Predefined splits stand as they were given. They may part copies, but no group that was given too.
fn copies_across_splits(data: &Audited, resampling: &Resampling) -> Result<Option<DataNote>> {
    let Some((splits, groups)) = resampling.splits().predefined().zip(resampling.rows().groups())
    else {
        return Ok(None);
    };
    if let Some(given) = &data.given_groups {
        let given: Vec<u32> =
            data.dataset.view().ids().iter().map(|&id| given[id as usize]).collect();
        if let Some(&row) = splits.leaked_rows(&given).first() {
            let row = resampling.source_rows()[row as usize];
            let problem = format!(
                "is divided by the given splits, which test row {row} (from 0) after training on \
                 its group: give each group one fold, or give no groups"
            );
            return Err(Error::setting("group", problem));
        }
    }
    let rows = splits.leaked_rows(groups).len();
    Ok((rows > 0).then_some(DataNote::CopiesAcrossSplits { rows }))
}
