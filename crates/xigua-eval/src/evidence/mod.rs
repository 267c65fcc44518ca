//! What a report draws, as plain data whose size does not grow with the table's rows.
//!
//! Curves, confusion, residuals and error correlation read one pass over the table: the first
//! repeat of the folds, or enough hold-outs to test as many rows as the table has. Past 20,000
//! predictions, all but the confusion read a weighted sample of that size, which keeps every row
//! of a rare class. So the report does not grow with the table. Curves show the five best
//! learners, error correlation the ten best, and the confusion matrix up to 30 classes.

mod correlation;
mod curves;
mod residuals;
mod sample;
mod thresholds;

use xigua_core::Truth;
use xigua_core::explain::MainEffect;
use xigua_metrics::Confusion;

use self::sample::Sample;
use crate::benchmark::BenchmarkRanking;
use crate::diagnosis::{Diagnosis, Fitting};
use crate::findings::Findings;
use crate::learner::LearnerInfo;
use crate::predictions::{OutOfFoldPredictions, Run};
use crate::summary::ModelSummary;
pub use correlation::ErrorCorrelation;
pub use curves::{Curves, Enclosures, Ranked, Reliability};
pub use residuals::Residuals;
pub use sample::Coverage;
pub use thresholds::OperatingPoint;

/// The number of learners whose curves can be told apart in one chart.
const CURVES: usize = 5;
/// The number of learners whose errors are compared in pairs.
const COMPARED: usize = 10;

/// What a run folder holds.
#[derive(Clone, Debug)]
pub enum Reported {
    /// An experiment on one table.
    Table(Box<Evidence>),
    /// A study of several.
    Tables(Box<BenchmarkRanking>),
}

/// Makes the text of `report.html`.
pub type Renderer = fn(&Reported) -> String;

/// All that the report of one table shows. Making it takes stored predictions, and no fit.
///
/// ```
/// use xigua_eval::{Conclusion, evidence::Evidence};
///
/// fn mistakes(Conclusion { findings, run, .. }: &Conclusion) -> Option<f64> {
///     let confusion = Evidence::new("melons", findings, run).confusion?;
///     Some(confusion.rows[0][1] + confusion.rows[1][0])
/// }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// The table's name for people.
    pub table: String,
    /// The version of xigua that made the run.
    pub version: String,
    /// The digest of the data, the protocol and the seed, if the run has a folder.
    pub fingerprint: Option<String>,
    /// Whether that folder has a plan, by which the run can be repeated.
    pub has_plan: bool,
    /// The answers and the scores.
    pub findings: Findings,
    /// The learners, best first, and then those without a rank.
    pub learners: Vec<Profile>,
    /// Which test predictions the curves, the confusion, the residuals and the correlations are from.
    pub coverage: Coverage,
    /// The best learners' curves, for two classes under any protocol but leave-one-out.
    pub ranked: Option<Ranked>,
    /// The best learners' reliability, for classes.
    pub reliability: Vec<Reliability>,
    /// The winner's true against predicted classes.
    pub confusion: Option<Confusion>,
    /// The winner's errors, for numbers.
    pub residuals: Option<Residuals>,
    /// How alike the best learners' errors are.
    pub error_correlation: Option<ErrorCorrelation>,
    /// The model that was fitted on all rows, if it is given.
    pub model: Option<ModelSummary>,
    /// The shapes of that model's largest effects, if they are given.
    pub main_effects: Vec<MainEffect>,
    /// The winner at some thresholds. One that it chose is known only from its model.
    pub thresholds: Vec<OperatingPoint>,
    /// The diagnoses that cost fits, if they are given.
    pub diagnoses: Vec<Diagnosis>,
}

/// What [`Findings`] do not say about a learner.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Its name and origin.
    pub info: LearnerInfo,
    /// Whether it overfits or underfits, if its training rows were scored.
    pub fitting: Option<Fitting>,
    /// Whether it chose other labels than the most probable, which `fitting` leaves aside.
    pub has_threshold: bool,
}

impl Evidence {
    /// The evidence for `findings`, which must have been judged from `run`.
    pub fn new(table: impl Into<String>, findings: &Findings, run: &Run) -> Self {
        let ranked: Vec<_> = findings.ranking.iter().filter_map(|name| run.learner(name)).collect();
        let unranked =
            run.learners.iter().filter(|fits| !findings.ranking.contains(&fits.info.name));
        let profile = |fits: &OutOfFoldPredictions| Profile {
            info: fits.info.clone(),
            fitting: Fitting::of(findings, &fits.info),
            has_threshold: fits
                .tests
                .iter()
                .flat_map(|test| &test.outcome)
                .any(|made| made.decisions().is_some()),
        };

        let sample = Sample::of(&run.resampling);
        let rivals = || ranked.iter().filter(|fits| !fits.info.is_baseline);
        let with_probabilities = rivals().filter(|fits| fits.info.has_probabilities()).take(CURVES);
        let best: Vec<_> = with_probabilities.filter_map(|fits| sample.answers(fits)).collect();
        let rivals: Vec<_> =
            rivals().take(COMPARED).filter_map(|fits| sample.answers(fits)).collect();
        let winner = run.learner(&findings.winner.name);
        let residuals = match &sample.truth {
            Truth::Numbers(truth) => {
                winner.and_then(|fits| sample.answers(fits)).and_then(|answers| {
                    Residuals::new(truth, answers.predictions.values(), &sample.weights)
                })
            }
            Truth::Labels(_) => None,
        };
        Self {
            table: table.into(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            fingerprint: None,
            has_plan: false,
            findings: findings.clone(),
            learners: ranked.iter().copied().chain(unranked).map(profile).collect(),
            coverage: sample.coverage,
            ranked: Ranked::new(&sample, &best),
            reliability: best
                .iter()
                .filter_map(|answers| Reliability::new(&sample, answers))
                .collect(),
            confusion: winner.and_then(|fits| sample.confusion(fits)),
            residuals,
            error_correlation: ErrorCorrelation::new(&sample, &rivals),
            model: None,
            main_effects: Vec::new(),
            thresholds: OperatingPoint::table(
                findings,
                run,
                winner
                    .is_some_and(|fits| !(profile(fits).has_threshold || fits.info.is_external()))
                    .then_some(0.5),
            ),
            diagnoses: Vec::new(),
        }
    }
}
