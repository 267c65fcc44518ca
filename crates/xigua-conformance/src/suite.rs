//! Choosing the tables and checks that suit a learner, and running them.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xigua_core::Learner;

use crate::compare::{Fault, Outcome, caught};
use crate::data::Scenario;
use crate::saving::Format;
use crate::subject::Subject;
use crate::{Check, Report, Violation, degenerate, invariance, isolation, prediction, saving};

const SMALL_ROWS: usize = 64;

/// The checks for one learner. The [crate's example](crate) shows its use.
///
/// Unless told otherwise, it expects a deterministic learner of both numbers and classes.
/// It makes a few hundred small fits, so give an ensemble few members.
#[derive(Clone)]
#[must_use = "a suite does nothing until it is run"]
pub struct Suite<'a> {
    subject: &'a dyn Subject,
    format: Option<Format>,
    /// The number of classes of each kind of target; `None` for regression.
    targets: Vec<Option<usize>>,
    deterministic: bool,
    checks: Vec<Check>,
    large_rows: usize,
    patience: Duration,
}

impl<'a> Suite<'a> {
    /// Every check but [`Check::Saving`].
    pub fn new(learner: &'a impl Learner) -> Self {
        Self {
            subject: learner,
            format: None,
            targets: vec![None, Some(2), Some(3)],
            deterministic: true,
            checks: Check::ALL.into(),
            large_rows: 600,
            patience: Duration::from_secs(10),
        }
    }

    /// Every check, for a learner whose models can be saved.
    pub fn saved<L: Learner<Model: Serialize + DeserializeOwned>>(learner: &'a L) -> Self {
        Self { format: Some(Format::of::<L::Model>()), ..Self::new(learner) }
    }

    /// For a learner that predicts only numbers.
    pub fn regression_only(self) -> Self {
        Self { targets: vec![None], ..self }
    }

    /// For a learner that predicts only classes.
    pub fn classification_only(self) -> Self {
        Self { targets: vec![Some(2), Some(3)], ..self }
    }

    /// For a learner that only tells two classes apart.
    pub fn two_classes_only(self) -> Self {
        Self { targets: vec![Some(2)], ..self }
    }

    /// For a learner that draws rows at random, so that weight k need not equal k copies.
    pub fn randomised(self) -> Self {
        Self { deterministic: false, ..self }
    }

    /// Leaves out a check that the learner is not meant to pass.
    pub fn skip(mut self, check: Check) -> Self {
        self.checks.retain(|&listed| listed != check);
        self
    }

    /// Runs only these checks.
    pub fn only(mut self, checks: &[Check]) -> Self {
        self.checks.retain(|listed| checks.contains(listed));
        self
    }

    /// Sets the rows (600) of the larger tables on which leaks and threads are checked too.
    /// Raise it for a learner that bins or works in parallel only above some size.
    pub fn large_rows(self, rows: usize) -> Self {
        Self { large_rows: rows.max(SMALL_ROWS), ..self }
    }

    /// Sets how long (10 s) a damaged model may take before it counts as hanging.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Runs the checks. A learner's panic becomes a violation.
    pub fn run(&self) -> Report {
        let mut violations = Vec::new();
        for &check in &self.checks {
            for scenario in self.scenarios(check) {
                if let Err(Fault::Refused(detail) | Fault::Broken(detail)) =
                    caught(|| self.run_one(check, scenario))
                {
                    violations.push(Violation { check, table: scenario.to_string(), detail });
                }
            }
        }
        Report { violations }
    }

    /// Runs the checks as a test.
    ///
    /// # Panics
    /// If there are violations, listing them.
    #[track_caller]
    pub fn assert(&self) {
        let report = self.run();
        assert!(report.passed(), "the learner does not conform:\n{report}");
    }

    fn scenarios(&self, check: Check) -> Vec<Scenario> {
        let shapes: &[(usize, bool)] = match check {
            Check::Leak | Check::Threads => {
                &[(SMALL_ROWS, false), (SMALL_ROWS, true), (self.large_rows, true)]
            }
            Check::Saving => &[(SMALL_ROWS, true)],
            _ => &[(SMALL_ROWS, false), (SMALL_ROWS, true)],
        };
        let of =
            |&classes| shapes.iter().map(move |&(rows, mixed)| Scenario { rows, classes, mixed });
        self.targets.iter().flat_map(of).collect()
    }

    fn run_one(&self, check: Check, scenario: Scenario) -> Outcome {
        let (subject, data) = (self.subject, &scenario.generate()?);
        match check {
            Check::Leak => isolation::leak(subject, data),
            Check::Shortcuts => isolation::shortcuts(subject, data),
            Check::Columns => isolation::columns(subject, data),
            Check::Threads => invariance::threads(subject, data),
            Check::Shift => invariance::shift(subject, data),
            Check::Scale => invariance::scale(subject, data),
            Check::Weights => invariance::weights(subject, data, self.deterministic),
            Check::Batches => prediction::batches(subject, data),
            Check::AbsentClasses => prediction::absent_classes(subject, data),
            Check::Schema => prediction::schema(subject, data),
            Check::Degenerate => degenerate::check(subject, data, self.format),
            Check::Saving => self
                .format
                .map_or(Ok(()), |format| saving::check(subject, data, format, self.patience)),
        }
    }
}
