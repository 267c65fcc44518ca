//! A saved model's reasons and ranges.

use xigua_core::explain::{Background, MainEffect, Setting};
use xigua_core::{DetailedPredictions, Error, Result, Seed, Table, View};
use xigua_ensemble::Conformal;
use xigua_eval::HeldOut;

use super::{Details, SavedModel};

/// The number of features whose main effects are found.
const MAIN_EFFECTS: usize = 6;

impl SavedModel {
    /// Lets it explain itself. `train` is the view that it was fitted on.
    pub fn learn_background(&mut self, train: &View<'_>) {
        self.background = Some(Background::of(train, self.trained.schema()));
    }

    /// Lets it give intervals or sets, from its learner's `held_out` predictions.
    ///
    /// # Errors
    /// If those are of another table.
    pub fn learn_errors(&mut self, held_out: &HeldOut, seed: Seed) -> Result<()> {
        // A table to predict may lack the other features.
        let fields = self.trained.schema().features.iter().enumerate();
        let read: Vec<usize> =
            fields.filter_map(|(column, field)| (!field.is_unused).then_some(column)).collect();
        let errors =
            Conformal::fit(&held_out.rows().with_columns(&read), held_out.predictions(), seed)?;
        errors.validate(self.trained.schema())?;
        self.errors = Some(errors);
        Ok(())
    }

    /// Predicts every row of `table`, with these `details`.
    ///
    /// ```
    /// use xigua_experiment::{Details, Experiment};
    ///
    /// let data = xigua_io::bundled::breast_cancer();
    /// let model = Experiment::new(&data).learner(xigua_models::Logistic::default()).run()?.saved_model().unwrap();
    /// let found = model.predict_with(data.features(), Details { interval: Some(0.9), explain: true })?;
    ///
    /// let (reasons, malignant) = (found.explanation.unwrap(), found.predictions.row(40)[1]);
    /// let log_odds = reasons.base[40] + reasons.row(40).iter().sum::<f64>();
    /// assert!((log_odds - (malignant / (1.0 - malignant)).ln()).abs() < 1e-9);
    /// # Ok::<(), xigua_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Trained::predict`](xigua_core::Trained::predict), or if the model was saved without
    /// what a detail needs.
    pub fn predict_with(&self, table: &Table, details: Details) -> Result<DetailedPredictions> {
        self.check(details)?;
        let predictions = self.trained.predict(table)?;
        let uncertainty = |(level, errors): (f64, &Conformal)| {
            errors.uncertainty(
                &self.trained.schema().align(table)?.table.rows(),
                &predictions,
                level,
            )
        };
        let uncertainty =
            details.interval.zip(self.errors.as_ref()).map(uncertainty).transpose()?;
        let background = self.background.as_ref().filter(|_| details.explain);
        let explanation =
            background.map(|background| self.trained.explain(table, background)).transpose()?;
        Ok(DetailedPredictions { predictions, uncertainty, explanation })
    }

    pub(super) fn check(&self, details: Details) -> Result<()> {
        let lacks = |setting, what| {
            let problem = format!(
                "needs {what}, which this model was saved without: run its experiment again"
            );
            Err(Error::setting(setting, problem))
        };
        match details {
            Details { interval: Some(_), .. } if self.errors.is_none() => {
                lacks("interval", "the errors on held-out rows")
            }
            Details { explain: true, .. } if self.background.is_none() => {
                lacks("explain", "the features' usual values")
            }
            _ => Ok(()),
        }
    }

    /// The shapes of the largest effects on a number, or on the positive one of two classes. There
    /// are none for more classes, or without a [background](Self::learn_background).
    pub fn main_effects(&self) -> Vec<MainEffect> {
        let (schema, classes) = (self.trained.schema(), self.trained.schema().task.classes());
        let background =
            self.background.as_ref().filter(|_| classes.is_none_or(|classes| classes.count() == 2));
        let find = |background| {
            self.trained
                .main_effects(background, classes.map(|classes| classes.positive()), MAIN_EFFECTS)
                .ok()
        };
        let mut effects = background.and_then(find).unwrap_or_default();
        for MainEffect { feature, points, .. } in &mut effects {
            let Some(field) = schema.features.iter().find(|field| field.name == *feature) else {
                continue;
            };
            for (setting, _) in points {
                // A slice's mean falls between two days, or two seconds.
                if let Setting::Number(value) = *setting
                    && let Some(text) = self.parse_settings.spell(field, value.round())
                {
                    *setting = Setting::Text(text);
                }
            }
        }
        effects
    }

    /// Of two classes, the probability of the positive one above which it is predicted.
    pub fn threshold(&self) -> Option<f64> {
        let classes =
            self.trained.schema().task.classes().filter(|classes| classes.count() == 2)?;
        Some(
            self.trained
                .model()
                .decision()
                .map_or(0.5, |decision| decision.threshold(classes.positive())),
        )
    }
}
