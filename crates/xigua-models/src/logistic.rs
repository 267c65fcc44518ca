//! Logistic regression, for two classes or more.

use serde::{Deserialize, Serialize};
use xigua_core::explain::{Effects, Query, Scale};
use xigua_core::{Error, FitNote, Learner, Model, Predictions, Result, Rows, Schema, Seed, View};
use xigua_linalg::{Panel, logistic_loss, sigmoid, softmax, softmax_loss};

use crate::Coefficient;
use crate::linear::{Linear, check_l2};
use crate::newton::{self, Convergence, Loss, Observed, Purpose, Scored, Stop};

/// Logistic regression by maximum likelihood: one score for two classes, and a softmax over one
/// score for each of three or more.
///
/// It minimises the summed negative log likelihood plus `l2`/2 times the squared slopes of the
/// [encoded](crate::Encoder) columns. A class that the training rows lack gets probability 0.
///
/// ```
/// use xigua_core::{Dataset, Learner, Model, Seed, Table, Target};
/// use xigua_models::{Logistic, Stop};
///
/// let features = Table::from_rows(&[[-1.0], [1.0]])?;
/// let data = Dataset::new(features, Target::classes("ripe", ["no", "yes"])?)?;
/// let model = Logistic::default().fit(&data.view(), Seed::new(0))?;
/// assert!((model.predict(&data.features().rows())?.row(1)[1] - 0.662584).abs() < 1e-6);
///
/// // Without the penalty, no slope is steep enough for these two rows.
/// let model = Logistic { l2: 0.0 }.fit(&data.view(), Seed::new(0))?;
/// assert_eq!(model.convergence().stop, Stop::Separated);
/// # Ok::<(), xigua_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "LogisticRegression")]
pub struct Logistic {
    /// The strength of the penalty, 0 or more: 1 over scikit-learn's `C`. The default is 1.
    #[doc(alias = "C")]
    pub l2: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { l2: 1.0 }
    }
}

/// What [`Logistic`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticModel {
    linear: Linear,
    classes: usize,
    /// The classes of the training rows. Each has a score, except the first of two.
    present: Vec<usize>,
    convergence: Convergence,
}

impl Learner for Logistic {
    type Model = LogisticModel;

    fn fit(&self, train: &View<'_>, _: Seed) -> Result<LogisticModel> {
        self.fit_for(train, Purpose::Model)
    }
}

impl Logistic {
    /// As [`fit`](Learner::fit), but it stops when the standardised coefficients are about 0.01
    /// from the optimum. That takes far fewer steps, and is enough for a member of an ensemble.
    ///
    /// # Errors
    /// As [`fit`](Learner::fit).
    pub fn fit_roughly(&self, train: &View<'_>) -> Result<LogisticModel> {
        self.fit_for(train, Purpose::Member)
    }

    fn fit_for(&self, train: &View<'_>, purpose: Purpose) -> Result<LogisticModel> {
        check_l2(self.l2)?;
        let (labels, classes) = train.target_labels()?;
        let totals = train.class_weights()?;
        let mut present: Vec<usize> = (0..classes).filter(|&class| totals[class] > 0.0).collect();
        if present.len() == 1 {
            let linear = Linear::empty();
            let convergence = Convergence { stop: Stop::Converged, steps: 0 };
            return Ok(LogisticModel { linear, classes, present, convergence });
        }
        if present.len() == 2
            && train.task().classes().is_some_and(|all| all.positive() == present[0])
        {
            present.reverse();
        }
        let mut index = vec![0.0; classes];
        present.iter().enumerate().for_each(|(at, &class)| index[class] = at as f64);
        let loss = Likelihood {
            observed: Observed::new(train, labels.iter().map(|&y| index[y as usize]).collect()),
            totals: present.iter().map(|&class| totals[class]).collect(),
        };
        let mut fit = newton::fit(train, true, &loss, self.l2, purpose)?;
        fit.information.inspect(|information| fit.linear.set_errors(information, 1.0));
        Ok(LogisticModel { linear: fit.linear, classes, present, convergence: fit.convergence })
    }
}

/// The negative log likelihood of targets that are indices into `totals`, the classes' weights.
struct Likelihood {
    observed: Observed,
    totals: Vec<f64>,
}

impl Loss for Likelihood {
    fn observed(&self) -> &Observed {
        &self.observed
    }

    fn outputs(&self) -> usize {
        if self.totals.len() == 2 { 1 } else { self.totals.len() }
    }

    fn start(&self) -> Vec<f64> {
        let log_odds = self.totals.iter().map(|total| total.ln() - self.totals[0].ln());
        log_odds.skip(self.totals.len() - self.outputs()).collect()
    }

    fn can_separate(&self) -> bool {
        true
    }

    fn evaluate(&self, first: usize, rows: &mut Scored) -> f64 {
        let (targets, weights) = self.observed.tile(first, rows.scores.rows());
        let Scored { scores, gradients, curvatures, .. } = rows;
        if self.outputs() == 1 {
            return logistic_loss(scores, targets, weights, gradients, curvatures);
        }
        weights.clone_into(&mut rows.weights);
        softmax_loss(scores, targets, weights, gradients, curvatures)
    }
}

impl LogisticModel {
    /// The coefficients with their odds ratios, named by the `schema` of the training data.
    ///
    /// With two classes they are those of the positive class. With more, each class has its own,
    /// and odds are against the geometric mean of all classes.
    ///
    /// # Errors
    /// If the model is not [valid](Model::validate) for that schema.
    pub fn coefficients(&self, schema: &Schema) -> Result<Vec<Coefficient>> {
        self.validate(schema)?;
        let name = |&class: &usize| schema.task.classes().map(|all| all.names()[class].as_str());
        self.linear.coefficients(schema, &self.scored().iter().map(name).collect::<Vec<_>>(), true)
    }

    /// Why the fit stopped, and when.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }

    /// The classes that have a score.
    fn scored(&self) -> &[usize] {
        &self.present[usize::from(self.present.len() == 2)..]
    }

    fn write_probabilities(&self, scores: &mut Panel, values: &mut [f64]) {
        if let [other, _] = self.present[..] {
            sigmoid(scores.column_mut(0));
            let rows = values.chunks_exact_mut(self.classes).zip(scores.column(0));
            rows.for_each(|(row, chance)| row[other] = 1.0 - chance);
        } else {
            softmax(scores);
        }
        for (output, &class) in self.scored().iter().enumerate() {
            let rows = values.chunks_exact_mut(self.classes).zip(scores.column(output));
            rows.for_each(|(row, &chance)| row[class] = chance);
        }
    }
}

impl Model for LogisticModel {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        let finish =
            |scores: &mut Panel, values: &mut [f64]| self.write_probabilities(scores, values);
        Ok(Predictions::probabilities(
            self.classes,
            self.linear.predict(rows, self.classes, &finish)?,
        ))
    }

    fn notes(&self) -> Vec<FitNote> {
        let absent = match self.present.len() {
            all if all >= self.classes => None,
            1 => Some(FitNote::ConstantTarget),
            _ => Some(FitNote::AbsentClasses),
        };
        [absent, self.convergence.note(), self.linear.note()].into_iter().flatten().collect()
    }

    fn effects(&self, query: &Query<'_>) -> Result<Option<Effects>> {
        let Some(contrast) = query.contrast(self.present.iter().copied()) else { return Ok(None) };
        self.linear
            .effects(query, &contrast[contrast.len() - self.scored().len()..], Scale::LogOdds)
            .map(Some)
    }

    fn mark_inputs(&self, is_read: &mut [bool]) {
        self.linear.encoder.mark_inputs(is_read);
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let mut present = self.present.clone();
        present.sort_unstable();
        let fits = schema.task.class_count() == Some(self.classes)
            && present.is_sorted_by(|a, b| a < b)
            && present.last().is_some_and(|&last| last < self.classes);
        Error::check_model(fits, "its classes are not those of the target")?;
        self.linear.validate(schema, self.scored().len())
    }
}
