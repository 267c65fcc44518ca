//! Why a learner scores as it does.
//!
//! [`Fitting`] reads scores that an experiment has anyway. The rest costs fits, which an
//! [`Examiner`] makes for any learner.

mod curves;
pub(crate) mod examiner;
mod importance;
mod variance;

use serde::{Deserialize, Serialize};

pub use self::curves::{CurvePoint, LearningCurve, Trend, ValidationCurve};
pub use self::examiner::Examiner;
pub use self::importance::PermutationImportance;
pub use self::variance::{BiasVariance, MemberPredictions, Members};
use crate::findings::Findings;
use crate::learner::{LearnerInfo, Remedy};

/// All that an [`Examiner`] found out about one learner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The learner's name.
    pub learner: String,
    /// Whether more data would help it.
    pub learning_curve: Option<LearningCurve>,
    /// What one of its settings does.
    pub validation_curve: Option<ValidationCurve>,
    /// Where its error comes from.
    pub bias_variance: Option<BiasVariance>,
    /// The features that it relies on, the most first.
    pub importance: Option<Vec<PermutationImportance>>,
    /// How its members differ, if it has any.
    pub members: Option<Members>,
    /// The error of each diagnosis that could not be made.
    pub failures: Vec<String>,
}

impl Diagnosis {
    /// This diagnosis, with the parts that it lacks taken from an `earlier` one.
    #[must_use]
    pub fn or(self, earlier: Self) -> Self {
        Self {
            learning_curve: self.learning_curve.or(earlier.learning_curve),
            validation_curve: self.validation_curve.or(earlier.validation_curve),
            bias_variance: self.bias_variance.or(earlier.bias_variance),
            importance: self.importance.or(earlier.importance),
            members: self.members.or(earlier.members),
            ..self
        }
    }
}

/// How a learner's score on its training rows stands to scores on new ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fitting {
    /// It [overfits](crate::LearnerFindings::overfits). These changes would curb it.
    Overfits(Vec<Remedy>),
    /// It [underfits](crate::LearnerFindings::underfits). These changes would loosen it.
    Underfits(Vec<Remedy>),
    /// It shows neither sign.
    Neither,
}

impl Fitting {
    /// `None` for the baseline, and for a learner without a training score.
    pub(crate) fn of(findings: &Findings, info: &LearnerInfo) -> Option<Self> {
        let (metric, learner) = (findings.metrics.first()?, findings.learner(&info.name)?);
        learner.score(metric)?.training.filter(|_| !info.is_baseline)?;
        let remedies =
            || info.settings().map_or(Vec::new(), |settings| settings.remedies(!learner.overfits));
        Some(match (learner.overfits, learner.underfits) {
            (true, _) => Self::Overfits(remedies()),
            (false, true) => Self::Underfits(remedies()),
            (false, false) => Self::Neither,
        })
    }
}
