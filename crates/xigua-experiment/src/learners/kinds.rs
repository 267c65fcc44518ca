//! The list of built-in learners. To add one, add its line to the list.

use serde::{Deserialize, Serialize};
use xigua_core::{CrossPredictions, Folds, Learner, Model, Predictions, Prepared, Result, Rows};
use xigua_core::{Importance, Schema, Seed, Task, View};
use xigua_ensemble::{AdaBoost, Bagging, GradientBoosting, RandomForest, RandomSubspace};
use xigua_ensemble::{Calibrated, LpBoost, Stacking, Thresholded, Voting};
use xigua_models::{Baseline, Glm, LeastSquares, Logistic, NeuralNetwork};
use xigua_trees::DecisionTree;

use super::LearnerSpec;
use super::describe::{self, Columns, Figures, coefficients, out_of_bag};
use super::ensembles;

// Each line gives the `kind` of a plan, the variant, its settings and, if its model has more to show
// than its importance, the function that describes it.
built_in! {
    "baseline" => Baseline(Baseline);
    "least-squares" => LeastSquares(LeastSquares), |model, columns| coefficients(model.coefficients(columns.schema));
    "logistic" => Logistic(Logistic), |model, columns| coefficients(model.coefficients(columns.schema));
    "glm" => Glm(Glm), |model, columns| coefficients(model.coefficients(columns.schema));
    "neural-network" => NeuralNetwork(NeuralNetwork);
    "tree" => Tree(DecisionTree), describe::rules;
    "random-forest" => RandomForest(RandomForest), |model, _| out_of_bag(model.out_of_bag());
    "bagging" => Bagging(Bagging<LearnerSpec>), |model, _| out_of_bag(model.out_of_bag());
    "random-subspace" => RandomSubspace(RandomSubspace<LearnerSpec>);
    "adaboost" => AdaBoost(AdaBoost<LearnerSpec>), |model, _| describe::rounds(model.rounds());
    "gradient-boosting" => GradientBoosting(GradientBoosting), |model, _| describe::rounds_kept(model);
    "lpboost" => LpBoost(LpBoost<LearnerSpec>), ensembles::margins;
    "voting" => Voting(Voting<LearnerSpec>), |model, _| ensembles::shares(model);
    "stacking" => Stacking(Stacking<LearnerSpec>), ensembles::second_level;
    "calibrated" => Calibrated(Calibrated<LearnerSpec>), |model, columns| ensembles::of_base(model.base(), columns);
    "threshold" => Threshold(Thresholded<LearnerSpec>), ensembles::threshold;
}

impl BuiltIn {
    /// The learners that an experiment compares unless it is given others.
    pub fn defaults(task: &Task) -> Vec<Self> {
        let linear = match task {
            Task::Regression => LeastSquares::default().into(),
            Task::Classification(_) => Logistic::default().into(),
        };
        let mut learners = vec![
            Baseline::default().into(),
            linear,
            DecisionTree::default().into(),
            RandomForest::default().into(),
            GradientBoosting::default().into(),
        ];
        learners.extend(task.classes().map(|_| AdaBoost::<LearnerSpec>::default().into()));
        learners
    }
}

macro_rules! built_in {
    ($($kind:literal => $variant:ident($settings:ty) $(, $describe:expr)?;)*) => {
        /// Any learner that xigua has, with its settings. Each converts into this with `into`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum BuiltIn {
            $(
                #[doc = concat!("`kind = \"", $kind, "\"`.")]
                #[serde(rename = $kind)]
                $variant(Box<$settings>),
            )*
        }

        /// The model of a [`BuiltIn`].
        // Tagged from outside, because an inner tag makes serde copy a large model before reading it.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum BuiltInModel {
            $(
                #[doc = concat!("A model of `kind = \"", $kind, "\"`.")]
                #[serde(rename = $kind)]
                $variant(Box<<$settings as Learner>::Model>),
            )*
            /// A model of any kind that had a `tune` table.
            #[serde(rename = "tuned")]
            Tuned(Box<crate::TunedModel<Self>>),
        }

        $(
            impl From<$settings> for BuiltIn {
                fn from(settings: $settings) -> Self {
                    Self::$variant(Box::new(settings))
                }
            }
        )*

        impl BuiltIn {
            /// Every `kind` that a plan can name.
            pub const NAMES: &[&str] = &[$($kind),*];

            /// Its `kind` in a plan.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $kind,)*
                }
            }
        }

        impl Learner for BuiltIn {
            type Model = BuiltInModel;

            fn fit(&self, train: &View<'_>, seed: Seed) -> Result<BuiltInModel> {
                Ok(match self {
                    $(Self::$variant(own) => BuiltInModel::$variant(Box::new(own.fit(train, seed)?)),)*
                })
            }

            fn cross_predict(&self, folds: &Folds<'_>) -> Option<CrossPredictions> {
                match self {
                    $(Self::$variant(own) => own.cross_predict(folds),)*
                }
            }

            fn prepare<'a>(
                &'a self,
                train: &View<'a>,
            ) -> Result<Box<dyn Prepared<BuiltInModel> + 'a>> {
                Ok(match self {
                    $(Self::$variant(own) => {
                        own.prepare(train)?.map(|model| BuiltInModel::$variant(Box::new(model)))
                    })*
                })
            }
        }

        impl BuiltInModel {
            /// What the model has learned, as tables.
            pub(super) fn figures(&self, columns: Columns<'_>) -> Vec<Figures> {
                type Describe<L> = fn(&<L as Learner>::Model, Columns<'_>) -> Vec<Figures>;
                let mut figures: Vec<Figures> = match self {
                    $(Self::$variant(own) => {
                        let describers: &[Describe<$settings>] = &[$($describe)?];
                        describers.iter().flat_map(|describe| describe(own, columns)).collect()
                    })*
                    Self::Tuned(own) => return describe::tuned(own, columns),
                };
                figures.extend(describe::importance(self, columns.schema));
                figures
            }

            fn inner(&self) -> &dyn Model {
                match self {
                    $(Self::$variant(own) => &**own,)*
                    Self::Tuned(own) => &**own,
                }
            }
        }
    };
}
use built_in;

impl Model for BuiltInModel {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        self.inner().predict(rows)
    }

    fn classify(&self, rows: &Rows<'_>) -> Result<Vec<u32>> {
        self.inner().classify(rows)
    }

    fn gives_probabilities(&self) -> bool {
        self.inner().gives_probabilities()
    }

    fn notes(&self) -> Vec<xigua_core::FitNote> {
        self.inner().notes()
    }

    fn importance(&self) -> Option<Importance> {
        self.inner().importance()
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        self.inner().validate(schema)
    }
}
