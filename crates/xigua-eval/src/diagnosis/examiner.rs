//! The folds that every diagnosis fits on.

use xigua_core::{AnyModel, Error, Learner, Predictions, Result, Rows, Seed, View};
use xigua_metrics::{Costs, Metric};
use xigua_split::{Population, Protocol, Split, inner_folds};

use crate::fit::guard::{guarded, predict};
use crate::score::scorer::Scorer;

const FOLDS: usize = 5;

/// Fits learners on five folds of some rows, to diagnose them. The folds respect classes, groups
/// and time, and results are the same on any number of threads.
///
/// ```
/// use xigua_core::{Dataset, Learner, Result, Seed};
/// use xigua_eval::diagnosis::Examiner;
/// use xigua_metrics::Metric;
///
/// fn needs_more_rows(learner: &impl Learner, data: &Dataset) -> Result<bool> {
///     let examiner = Examiner::new(data.view(), Metric::Accuracy, None, Seed::new(0))?;
///     Ok(examiner.learning_curve(learner).trend.is_some_and(|trend| trend.still_rising))
/// }
/// ```
#[derive(Debug)]
pub struct Examiner<'a> {
    pub(super) view: View<'a>,
    /// The training and test rows of each fold that the metric can score.
    pub(super) folds: Vec<(View<'a>, View<'a>)>,
    pub(super) metric: Metric,
    costs: Option<&'a Costs>,
    pub(super) seed: Seed,
}

/// A learner's `fit`, without its type, so that each diagnosis is compiled once.
pub(super) type Fit<'a> = dyn Fn(&View<'_>, Seed) -> Result<AnyModel> + Sync + 'a;

pub(super) fn erased(learner: &impl Learner) -> Box<Fit<'_>> {
    Box::new(|train, seed| {
        train
            .check_cancelled()
            .and_then(|()| guarded(|| learner.fit(train, seed)))
            .map(AnyModel::new)
    })
}

impl<'a> Examiner<'a> {
    /// Divides the rows. `costs` are those of [`Metric::Cost`].
    ///
    /// # Errors
    /// If the rows cannot be divided, or `metric` can score none of the folds.
    pub fn new(
        view: View<'a>,
        metric: Metric,
        costs: Option<&'a Costs>,
        seed: Seed,
    ) -> Result<Self> {
        let splits = inner_folds(&view, FOLDS, seed.named("folds"))?;
        let views = |split: Split| split.views(&view);
        let mut folds = splits.iter().map(views).collect::<Result<Vec<_>>>()?;
        folds.retain(|(_, test)| Scorer::of_view(test, costs).unscorable(metric).is_none());
        if folds.is_empty() {
            return Err(Error::Data(format!("{metric} can score none of {} folds", splits.len())));
        }
        Ok(Self { view, folds, metric, costs, seed })
    }

    /// The score of `model`'s predictions of `rows` against the targets of `view`.
    pub(super) fn score(&self, model: &AnyModel, rows: &Rows<'_>, view: &View<'_>) -> Result<f64> {
        self.score_by(self.metric, &predict(model, rows, view.task())?, view)
    }

    pub(super) fn score_by(
        &self,
        metric: Metric,
        predictions: &Predictions,
        view: &View<'_>,
    ) -> Result<f64> {
        let score = Scorer::of_view(view, self.costs).score(metric, predictions);
        score.map_err(|reason| Error::Data(format!("{metric} is undefined: {reason}")))
    }
}

/// About `most` of the rows of `view`, to predict many times over.
pub(super) fn at_most<'a>(most: usize, view: &View<'a>, seed: Seed) -> Result<View<'a>> {
    if view.len() <= most {
        return Ok(view.clone());
    }
    let (mut rows, labels) = (Population::new(view.len()), view.target_labels());
    if let Ok((labels, _)) = &labels {
        rows = rows.with_strata(labels);
    }
    let sample = Protocol::HoldOut { test_fraction: most as f64 / view.len() as f64, repeats: 1 };
    view.select(&sample.splits(&rows, seed)?.test(0))
}

pub(super) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
