//! A small learner in which one fault at a time can be planted.

use serde::{Deserialize, Serialize};
use xigua_core::{Cells, CrossPredictions, Error, Folds, Learner, Model, Predictions, Prepared};
use xigua_core::{MISSING, Result, Rows, Sample, Schema, Seed, Truth, View};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Flaw {
    None,
    ReadsTestTargets,
    CutsByAllRows,
    CountsAllLevels,
    CountsAllRows,
    PreparesOnAllRows,
    CrossPredictsInSample,
    DependsOnThreads,
    DependsOnBatch,
    NeedsEveryClass,
    SinglePrecision,
    AbsoluteTolerance,
    IgnoresWeights,
    IgnoresColumns,
    IndexesByCode,
    RejectsGaps,
    LosesStateOnSaving,
    NoValidation,
    HangsWhenDamaged,
    NeedsTwoRows,
}

/// Cuts each column of numbers in the middle of its range, and predicts the mean target of the
/// rows that are above as many cuts.
pub(crate) struct Stump(pub(crate) Flaw);

#[derive(Serialize, Deserialize)]
pub(crate) struct StumpModel {
    flaw: Flaw,
    classes: Option<usize>,
    cuts: Vec<(usize, f64)>,
    means: Vec<Vec<f64>>,
    #[serde(skip)]
    unsaved: f64,
}

impl Stump {
    fn cuts(&self, train: &View) -> Vec<(usize, f64)> {
        let all = train.dataset().view();
        let ids = if self.0 == Flaw::CutsByAllRows { all.ids() } else { train.ids() };
        let columns = if self.0 == Flaw::IgnoresColumns { all.columns() } else { train.columns() };
        let cut = |&column: &usize| {
            let values = train.rows().numbers(column).ok()?;
            let cells = ids.iter().map(|&id| values[id as usize]);
            let (low, high) = (cells.clone().reduce(f64::min)?, cells.reduce(f64::max)?);
            let least_range = if self.0 == Flaw::AbsoluteTolerance { 1e-7 } else { 0.0 };
            let middle = low.midpoint(high);
            let cut =
                if self.0 == Flaw::SinglePrecision { f64::from(middle as f32) } else { middle };
            (high - low > least_range).then_some((column, cut))
        };
        columns.iter().filter_map(cut).collect()
    }

    /// A factor that should be 1, and is wrong by too little for probabilities to be refused.
    fn distortion(&self, train: &View) -> f64 {
        let levels = || train.table().columns().iter().map(|c| c.kind().levels().len()).sum();
        match self.0 {
            Flaw::DependsOnThreads => 1.0 + rayon::current_num_threads() as f64 * 1e-15,
            Flaw::CountsAllLevels => 1.0 + <usize>::max(levels(), 1) as f64 * 1e-15,
            Flaw::CountsAllRows if train.task().classes().is_none() => train.dataset().len() as f64,
            _ => 1.0,
        }
    }
}

impl Learner for Stump {
    type Model = StumpModel;

    fn fit(&self, train: &View, _: Seed) -> Result<StumpModel> {
        assert!(self.0 != Flaw::NeedsTwoRows || train.len() > 1);
        let (flaw, classes, cuts) = (self.0, train.task().class_count(), self.cuts(train));
        let train =
            &if flaw == Flaw::ReadsTestTargets { train.dataset().view() } else { train.clone() };
        let (truth, weights, width) =
            (train.truth(), train.weights_or_ones(), classes.unwrap_or(1));
        if let (Flaw::NeedsEveryClass, Truth::Labels(labels)) = (flaw, &truth)
            && !labels.contains(&1)
        {
            return Err(Error::Fit("a class is absent".into()));
        }
        let target = |at: usize, class: usize| match &truth {
            Truth::Numbers(values) => values[at],
            Truth::Labels(labels) => f64::from(labels[at] as usize == class),
        };
        let weight = |at: usize| if flaw == Flaw::IgnoresWeights { 1.0 } else { weights[at] };
        let leaves = leaves(&cuts, &train.rows())?;
        let mean_of = |leaf: usize| {
            let in_leaf =
                || (0..train.len()).filter(|&at| leaves[at] == leaf || !leaves.contains(&leaf));
            let sum = |class| in_leaf().map(|at| weight(at) * target(at, class)).sum::<f64>();
            let total = in_leaf().map(weight).sum::<f64>() / self.distortion(train);
            (0..width).map(|class| sum(class) / total).collect()
        };
        let means: Vec<Vec<f64>> = (0..=cuts.len()).map(mean_of).collect();
        let overflows = |mean: &Vec<f64>| {
            let sum = mean.iter().sum::<f64>();
            !sum.is_finite() || classes.is_some() && (sum - 1.0).abs() > 1e-9
        };
        if flaw != Flaw::NoValidation && means.iter().any(overflows) {
            return Err(Error::Fit("a sum overflows".into()));
        }
        let unsaved = if flaw == Flaw::LosesStateOnSaving { 1e-12 } else { 0.0 };
        Ok(StumpModel { flaw, classes, cuts, means, unsaved })
    }

    fn cross_predict(&self, folds: &Folds) -> Option<CrossPredictions> {
        let view = folds.view();
        let (classes, mut declined) = (view.task().class_count(), Vec::new());
        let width = classes.unwrap_or(1);
        let mut values = vec![f64::NAN; view.len() * width];
        for fold in 0..folds.count() {
            let (train, test) = folds.split(fold).ok()?;
            let train = if self.0 == Flaw::CrossPredictsInSample { view } else { &train };
            match self.fit(train, Seed::new(0)).and_then(|model| model.predict(&test.rows())) {
                Ok(found) if fold != 2 => (test.ids().iter().enumerate()).for_each(|(at, &id)| {
                    values[id as usize * width..][..width].copy_from_slice(found.row(at));
                }),
                _ => declined.push(fold),
            }
        }
        let predictions = Predictions::new(classes, values);
        Some(CrossPredictions { predictions, declined, notes: Vec::new() })
    }

    fn prepare<'a>(&'a self, train: &View<'a>) -> Result<Box<dyn Prepared<StumpModel> + 'a>> {
        Ok(Box::new(Bound(self, train.clone())))
    }
}

struct Bound<'a>(&'a Stump, View<'a>);

impl Prepared<StumpModel> for Bound<'_> {
    fn fit(&self, sample: Sample, seed: Seed) -> Result<StumpModel> {
        let Self(stump, train) = self;
        let rows = match stump.0 {
            Flaw::PreparesOnAllRows => train.dataset().view(),
            _ => train.reweighted(sample.weights)?,
        };
        stump.fit(&rows.with_columns(sample.columns.unwrap_or(train.columns())), seed)
    }
}

fn leaves(cuts: &[(usize, f64)], rows: &Rows) -> Result<Vec<usize>> {
    let mut leaves = vec![0; rows.len()];
    for &(column, cut) in cuts {
        let values = rows.numbers(column)?;
        let above = rows.ids().iter().map(|&id| usize::from(values[id as usize] > cut));
        leaves.iter_mut().zip(above).for_each(|(leaf, above)| *leaf += above);
    }
    Ok(leaves)
}

impl Model for StumpModel {
    fn predict(&self, rows: &Rows) -> Result<Predictions> {
        for column in rows.table().columns() {
            match (self.flaw, column.cells()) {
                (Flaw::IndexesByCode, Cells::Categories { codes, levels }) => {
                    assert!(codes.iter().all(|&code| code == MISSING || (code as usize) < levels));
                }
                (Flaw::RejectsGaps, _) if column.missing() == column.len() => {
                    return Err(Error::column(column.name(), "has gaps"));
                }
                _ => {}
            }
        }
        while self.flaw == Flaw::HangsWhenDamaged && self.cuts.is_empty() {
            std::thread::park();
        }
        let batch = if self.flaw == Flaw::DependsOnBatch { rows.len() as f64 * 1e-14 } else { 0.0 };
        let means = leaves(&self.cuts, rows)?.into_iter().flat_map(|leaf| &self.means[leaf]);
        Ok(Predictions::new(self.classes, means.map(|mean| mean + self.unsaved + batch).collect()))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let shaped =
            self.means.len() > self.cuts.len() && self.classes == schema.task.class_count();
        Error::check_model(shaped || self.flaw == Flaw::NoValidation, "it has the wrong shape")
    }
}
