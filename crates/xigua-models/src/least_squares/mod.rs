//! Least squares and ridge regression.
//!
//! | Table | Method |
//! |---|---|
//! | most | the columns' products and Cholesky's method |
//! | tiny, or the others explain all but 1e-7 of a column's variance, but not all | Householder QR; coefficients of numbers are then refined in double the precision |
//! | more columns than rows | the Newton solver on the rows' products |
//! | over 2,048 encoded columns, and as many rows | the Newton solver, which then forms no large matrix |
//! | hundreds of levels, with a penalty or in cross-validation | the same, where that is cheaper |
//!
//! A column depends on the others if they leave less than 1e-11 of its length. The Newton solver
//! works with squares, and draws that line at 1e-6.
//!
//! Cross-validation sums each fold's products once, and adds those of the other folds. It never
//! subtracts, so a test row cannot change a bit of its own model. Leave-one-out has a closed form
//! if there is no penalty and no missing number, which keeps that promise up to rounding; a row
//! with leverage above 0.999 gets a fit of its own. Otherwise it takes one small solve for each
//! row.

mod assignment;
mod by_fold;
mod cross;
mod leave_one_out;
mod moments;
mod normal;
mod refine;
mod stable;
mod variables;

use serde::{Deserialize, Serialize};
use xigua_core::explain::{Effects, Query, Scale};
use xigua_core::{
    CrossPredictions, Error, FitNote, Folds, Learner, Model, Predictions, Result, Rows,
};
use xigua_core::{Schema, Seed, Task, Truth, View};

use self::assignment::Batch;
use self::normal::NormalEquations;
use self::variables::Variables;
use crate::Coefficient;
use crate::linear::{Linear, MOST_FACTORED, check_l2, is_wide};
use crate::newton::Convergence;

/// Linear regression by least squares, or ridge regression if `l2` is positive.
///
/// It minimises half the summed squared error plus `l2`/2 times the squared slopes of the
/// [encoded](crate::Encoder) columns. If columns depend on each other, it takes the smallest
/// slopes that fit, and says so. The [crate's example](crate) fits one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias("LinearRegression", "Ridge", "OLS"))]
pub struct LeastSquares {
    /// The strength of the penalty, 0 or more. The default is 0.
    #[doc(alias = "alpha")]
    pub l2: f64,
    /// Whether to fit a constant term, as by default. Without one, columns are not centred.
    #[doc(alias = "fit_intercept")]
    pub intercept: bool,
    /// Whether to fit the logarithm of a positive target, and predict e to the power of the fit.
    /// That estimates the geometric mean; a [`Glm`](crate::Glm) with a log link gives the mean.
    pub log_target: bool,
}

impl Default for LeastSquares {
    fn default() -> Self {
        Self { l2: 0.0, intercept: true, log_target: false }
    }
}

/// What [`LeastSquares`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeastSquaresModel {
    linear: Linear,
    log_target: bool,
    /// Only a fit with very many columns iterates.
    convergence: Option<Convergence>,
}

impl LeastSquares {
    /// Fits a model for each of `penalties`, in place of `l2`, from one pass over the rows.
    ///
    /// ```
    /// use xigua_core::{Dataset, Model, Table, Target};
    ///
    /// let features = Table::from_rows(&[[-1.0], [1.0]])?;
    /// let data = Dataset::new(features, Target::numbers("y", vec![-4.0, 4.0])?)?;
    /// let models = xigua_models::LeastSquares::default().fit_path(&data.view(), &[2.0, 14.0])?;
    /// assert_eq!(models[0].predict(&data.features().rows())?.values(), [-2.0, 2.0]);
    /// assert_eq!(models[1].predict(&data.features().rows())?.values(), [-0.5, 0.5]);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`fit`](Learner::fit), whose models these are, bit for bit.
    pub fn fit_path(&self, train: &View<'_>, penalties: &[f64]) -> Result<Vec<LeastSquaresModel>> {
        penalties.iter().copied().try_for_each(check_l2)?;
        let mut logs = Vec::new();
        let target = self.target(train, &mut logs)?;
        let variables = Variables::new(train, target)?;
        let width = variables.width;
        // Without a penalty, the rank and the standard errors are worth the factors.
        let iterates = |l2: f64| {
            width > MOST_FACTORED
                || is_wide(width, train.len())
                || (l2 > 0.0 && stable::iterating_is_cheaper(width, train))
        };
        let normal = (!penalties.iter().copied().all(iterates)
            && !stable::is_cheap(width, train.len()))
        .then(|| {
            NormalEquations::new(&variables, variables.moments(Batch::of(train)), self.intercept)
        })
        .flatten();
        let fit = |&l2: &f64| {
            let (linear, convergence) =
                match normal.as_ref().filter(|_| !iterates(l2)).and_then(|normal| normal.solve(l2))
                {
                    Some(solution) => (solution.with_errors(), None),
                    None if iterates(l2) => stable::iterate(train, target, l2, self.intercept)?,
                    None => {
                        let mut solution = stable::fit_by_qr(train, target, l2, self.intercept)?;
                        refine::refine(&mut solution, train, target)?;
                        (solution.with_errors(), None)
                    }
                };
            Ok(LeastSquaresModel { linear, log_target: self.log_target, convergence })
        };
        penalties.iter().map(fit).collect()
    }

    /// [`cross_predict`](Learner::cross_predict) for each of `penalties`, in place of `l2`. Each
    /// fold's sums are made once for all of them.
    pub fn cross_predict_path(
        &self,
        folds: &Folds<'_>,
        penalties: &[f64],
    ) -> Option<Vec<CrossPredictions>> {
        penalties.iter().copied().try_for_each(check_l2).ok()?;
        let mut logs = Vec::new();
        let target = self.target(folds.view(), &mut logs).ok()?;
        let paths = cross::predict(folds, target, penalties, self.intercept)?;
        let finish = |mut path: cross::OutOfFold| {
            from_target_scale(&mut path.values, self.log_target);
            let predictions = Predictions::numbers(path.values);
            CrossPredictions { predictions, declined: path.declined, notes: path.notes }
        };
        Some(paths.into_iter().map(finish).collect())
    }

    /// What is fitted, indexed by row id. Logarithms are kept in `logs`.
    fn target<'a>(&self, view: &View<'a>, logs: &'a mut Vec<f64>) -> Result<&'a [f64]> {
        let target = view.dataset().target();
        let Truth::Numbers(values) = target.truth() else {
            return view.target_numbers().map(|_| &[][..]);
        };
        if !self.log_target {
            return Ok(values);
        }
        if let Some(value) = view.ids().iter().map(|&id| values[id as usize]).find(|y| *y <= 0.0) {
            let problem = format!("has the value {value}, but `log_target` needs all above 0");
            return Err(Error::column(target.name(), problem));
        }
        logs.clone_from(values);
        xigua_linalg::ln(logs);
        Ok(logs)
    }
}

fn from_target_scale(scores: &mut [f64], log_target: bool) {
    if log_target {
        xigua_linalg::exp(scores);
    }
}

impl Learner for LeastSquares {
    type Model = LeastSquaresModel;

    fn fit(&self, train: &View<'_>, _: Seed) -> Result<LeastSquaresModel> {
        Ok(self.fit_path(train, &[self.l2])?.swap_remove(0))
    }

    fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
        self.cross_predict_path(folds, &[self.l2])?.pop()
    }
}

impl LeastSquaresModel {
    /// The coefficients, named by the `schema` of the training data.
    ///
    /// # Errors
    /// If the model is not [valid](Model::validate) for that schema.
    pub fn coefficients(&self, schema: &Schema) -> Result<Vec<Coefficient>> {
        self.linear.coefficients(schema, &[None], false)
    }

    /// The number of slopes that the training rows determine. It is known if there is no penalty,
    /// unless both the rows and the encoded columns are more than 2,048.
    pub fn rank(&self) -> Option<usize> {
        self.linear.rank
    }
}

impl Model for LeastSquaresModel {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        let mut values = self.linear.scores(rows)?;
        from_target_scale(&mut values, self.log_target);
        Ok(Predictions::numbers(values))
    }

    fn notes(&self) -> Vec<FitNote> {
        self.linear.note().into_iter().chain(self.convergence.and_then(Convergence::note)).collect()
    }

    fn effects(&self, query: &Query<'_>) -> Result<Option<Effects>> {
        (!self.log_target)
            .then(|| self.linear.effects(query, &[1.0], Scale::Prediction))
            .transpose()
    }

    fn mark_inputs(&self, is_read: &mut [bool]) {
        self.linear.encoder.mark_inputs(is_read);
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        Error::check_model(schema.task == Task::Regression, "it predicts numbers, not classes")?;
        self.linear.validate(schema, 1)
    }
}
