//! The table of metrics. To add one, write its function and give it a row here.

use xigua_core::{Predictions, Task};

use crate::custom::CustomMetric;
use crate::definition::Direction::{Higher, Lower};
use crate::definition::ScoreFn::{Labels, Numbers, Probabilities, Ranking};
use crate::definition::{Chance, ClassRows, Definition, Form};
use crate::{Average, Score, Undefined};

const UNIT: fn(&Task) -> (f64, f64) = |_| (0.0, 1.0);
const LOSS: fn(&Task) -> (f64, f64) = |_| (0.0, f64::INFINITY);

// Each row sets every field of its `Definition`, so that none can be forgotten.
metrics! {
    /// [`mse`](crate::mse).
    Mse => Definition {
        name: "mse", label: "MSE", direction: Lower, range: LOSS, form: Form::RowMean,
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: true, is_usual: true,
        score: Numbers(&crate::mse),
    };
    /// [`rmse`](crate::rmse).
    Rmse => Definition {
        name: "rmse", label: "RMSE", direction: Lower, range: LOSS,
        form: Form::RootMean(|truth, predicted| (truth - predicted).powi(2)),
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: true, is_usual: true,
        score: Numbers(&crate::rmse),
    };
    /// [`mae`](crate::mae).
    Mae => Definition {
        name: "mae", label: "MAE", direction: Lower, range: LOSS, form: Form::RowMean,
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: true, is_usual: true,
        score: Numbers(&crate::mae),
    };
    /// [`mape`](crate::mape).
    Mape => Definition {
        name: "mape", label: "MAPE", direction: Lower, range: LOSS, form: Form::RowMean,
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: false, is_usual: false,
        score: Numbers(&crate::mape),
    };
    /// [`rmsle`](crate::rmsle).
    Rmsle => Definition {
        name: "rmsle", label: "RMSLE", direction: Lower, range: LOSS,
        form: Form::RootMean(crate::squared_log_error),
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: false, is_usual: false,
        score: Numbers(&crate::rmsle),
    };
    /// [`r2`](crate::r2).
    R2 => Definition {
        name: "r2", label: "R2", direction: Higher, range: |_| (f64::NEG_INFINITY, 1.0),
        form: Form::ExplainedVariance,
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: false, is_usual: true,
        score: Numbers(&crate::r2),
    };
    /// [`accuracy`](crate::accuracy).
    Accuracy => Definition {
        name: "accuracy", label: "accuracy", direction: Higher, range: UNIT, form: Form::RowMean,
        chance: Chance::Majority, is_smooth: false, leverage: 1.0, has_units: false, is_usual: true,
        score: Labels(&|rows| crate::accuracy(rows.truth, rows.predicted, rows.weights)),
    };
    /// `error`: the [`error_rate`](crate::error_rate).
    Error => Definition {
        name: "error", label: "error", direction: Lower, range: UNIT, form: Form::RowMean,
        chance: Chance::Majority, is_smooth: false, leverage: 1.0, has_units: false, is_usual: true,
        score: Labels(&|rows| crate::error_rate(rows.truth, rows.predicted, rows.weights)),
    };
    /// [`balanced-accuracy`](crate::balanced_accuracy).
    BalancedAccuracy => Definition {
        name: "balanced-accuracy", label: "balanced-accuracy", direction: Higher, range: UNIT,
        form: Form::ClassMean, chance: Chance::OneOverClasses,
        is_smooth: false, leverage: 2.0, has_units: false, is_usual: true,
        score: Labels(&|rows| crate::balanced_accuracy(rows.truth, rows.predicted, rows.weights)),
    };
    /// [`precision`](crate::precision).
    Precision(average) => Definition {
        name: "precision", label: "precision", direction: Higher, range: UNIT, form: Form::Ratio,
        chance: Chance::Prevalence, is_smooth: false, leverage: 4.0, has_units: false,
        is_usual: true,
        score: Labels(&|rows| {
            crate::precision(rows.truth, rows.predicted, rows.scope, rows.weights)
        }),
    };
    /// [`recall`](crate::recall).
    Recall(average) => Definition {
        name: "recall", label: "recall", direction: Higher, range: UNIT, form: Form::ClassMean,
        chance: Chance::Recall, is_smooth: false, leverage: 4.0, has_units: false, is_usual: true,
        score: Labels(&|rows| crate::recall(rows.truth, rows.predicted, rows.scope, rows.weights)),
    };
    /// `f1`, `f0.5`, `f2` and so on: the [`f_score`](crate::f_score).
    F {
        /// How many times as important recall is as precision.
        beta: f64 = 1.0,
        /// How to average over classes.
        average: Option<Average> = None
    } => Definition {
        name: "f", label: "F", direction: Higher, range: UNIT, form: Form::Ratio,
        chance: Chance::Unknown, is_smooth: false, leverage: 4.0, has_units: false, is_usual: true,
        score: Labels(&|rows| {
            crate::f_score(rows.truth, rows.predicted, rows.beta, rows.scope, rows.weights)
        }),
    };
    /// [`mcc`](crate::mcc).
    Mcc => Definition {
        name: "mcc", label: "MCC", direction: Higher, range: |_| (-1.0, 1.0), form: Form::Ratio,
        chance: Chance::Fixed(0.0), is_smooth: false, leverage: 4.0, has_units: false,
        is_usual: true,
        score: Labels(&|rows| crate::mcc(rows.truth, rows.predicted, rows.weights)),
    };
    /// [`auc`](crate::auc), of each class against the rest.
    Auc(average) => Definition {
        name: "auc", label: "AUC", direction: Higher, range: UNIT, form: Form::PairMean,
        chance: Chance::Fixed(0.5), is_smooth: false, leverage: 2.0, has_units: false,
        is_usual: true,
        score: Ranking(&|rows| one_vs_rest(crate::auc, rows)),
    };
    /// `ovo-auc`: [`auc_one_vs_one`](crate::auc_one_vs_one).
    AucOneVsOne => Definition {
        name: "ovo-auc", label: "ovo-AUC", direction: Higher, range: UNIT, form: Form::ClassMean,
        chance: Chance::Fixed(0.5), is_smooth: false, leverage: 2.0, has_units: false,
        is_usual: false,
        score: Ranking(&|rows| of_matrix(crate::auc_one_vs_one, rows)),
    };
    /// [`average-precision`](crate::average_precision).
    AveragePrecision(average) => Definition {
        name: "average-precision", label: "average-precision", direction: Higher, range: UNIT,
        form: Form::Ratio, chance: Chance::Prevalence,
        is_smooth: false, leverage: 4.0, has_units: false, is_usual: true,
        score: Ranking(&|rows| one_vs_rest(crate::average_precision, rows)),
    };
    /// [`break-even`](crate::break_even).
    BreakEven(average) => Definition {
        name: "break-even", label: "break-even", direction: Higher, range: UNIT, form: Form::Ratio,
        chance: Chance::Prevalence, is_smooth: false, leverage: 4.0, has_units: false,
        is_usual: true,
        score: Ranking(&|rows| one_vs_rest(crate::break_even, rows)),
    };
    /// [`log-loss`](crate::log_loss).
    LogLoss => Definition {
        name: "log-loss", label: "log-loss", direction: Lower, range: LOSS, form: Form::RowMean,
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: false, is_usual: true,
        score: Probabilities(&|rows| of_matrix(crate::log_loss, rows)),
    };
    /// [`brier`](crate::brier).
    Brier => Definition {
        name: "brier", label: "brier", direction: Lower, form: Form::RowMean,
        range: |task| (0.0, if task.class_count() == Some(2) { 1.0 } else { 2.0 }),
        chance: Chance::Unknown, is_smooth: true, leverage: 1.0, has_units: false, is_usual: true,
        score: Probabilities(&|rows| of_matrix(crate::brier, rows)),
    };
    /// [`calibration-error`](crate::ReliabilityCurve::calibration_error) in ten bins: of the
    /// positive class if there are two, and of each row's most probable class if there are more.
    CalibrationError => Definition {
        name: "calibration-error", label: "calibration-error", direction: Lower, range: UNIT,
        form: Form::Binned,
        chance: Chance::Unknown, is_smooth: false, leverage: 4.0, has_units: false, is_usual: false,
        score: Probabilities(&crate::calibration::calibration_error),
    };
    /// [`cost`](crate::cost).
    Cost => Definition {
        name: "cost", label: "cost", direction: Lower,
        range: |_| (f64::NEG_INFINITY, f64::INFINITY), form: Form::RowMean,
        chance: Chance::Unknown, is_smooth: false, leverage: 1.0, has_units: true, is_usual: false,
        score: Labels(&|rows| {
            let costs = rows.costs.filter(|costs| costs.classes() == rows.classes.count());
            crate::cost(rows.truth, rows.predicted, costs.ok_or(Undefined::NoCosts)?, rows.weights)
        }),
    };
}

fn one_vs_rest(
    score: impl Fn(&[bool], &[f64], Option<&[f64]>) -> Score,
    rows: &ClassRows<'_, Predictions>,
) -> Score {
    let (values, classes) = (rows.predicted.values(), rows.classes.count());
    crate::one_vs_rest(score, rows.truth, values, classes, rows.scope, rows.weights)
}

fn of_matrix(
    score: impl Fn(&[u32], &[f64], usize, Option<&[f64]>) -> Score,
    rows: &ClassRows<'_, Predictions>,
) -> Score {
    score(rows.truth, rows.predicted.values(), rows.classes.count(), rows.weights)
}

/// The type of a variant's one field, which `$name` only stands for.
macro_rules! average_type {
    ($name:ident) => { Option<Average> };
}
use average_type;

macro_rules! metrics {
    ($(
        $(#[$doc:meta])* $variant:ident $(($average:ident))?
        $({ $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr),+ })?
            => $definition:expr;
    )+) => {
        /// A way to [score](Self::score) predictions. It parses, prints and serialises as its name.
        ///
        /// Without an [`Average`], a metric is that of the positive class if there are two
        /// classes, and the macro average if there are more. A prefix chooses one, as in `micro-f1`.
        ///
        /// ```
        /// use xigua_metrics::{Average, Direction, Metric};
        ///
        /// let metric: Metric = "weighted-f0.5".parse()?;
        /// assert_eq!(metric, Metric::F { beta: 0.5, average: Some(Average::Weighted) });
        /// assert_eq!(Metric::LogLoss.direction(), Direction::Lower);
        /// # Ok::<(), xigua_core::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[doc(alias = "scoring")]
        #[non_exhaustive]
        pub enum Metric {
            $(
                $(#[$doc])*
                $variant $((average_type!($average)))? $({ $($(#[$field_doc])* $field: $type),+ })?,
            )+
            /// A metric of your own, from [`Metric::custom`].
            Custom(CustomMetric),
        }

        impl Metric {
            /// One built-in metric of each kind, with the default average.
            pub const ALL: &[Self] = &[$(
                Self::$variant $((<average_type!($average)>::None))? $({ $($field: $default),+ })?
            ),+];

            /// Every fact about it.
            pub fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$variant { .. } => {
                        static DEFINITION: Definition = $definition;
                        &DEFINITION
                    })+
                    Self::Custom(custom) => custom.definition,
                }
            }

            pub(crate) fn average_mut(&mut self) -> Option<&mut Option<Average>> {
                match self {
                    $($(Self::$variant($average) => Some($average),)?)+
                    Self::F { average, .. } => Some(average),
                    _ => None,
                }
            }
        }
    };
}
use metrics;
