//! What tuning chose, and why.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Importance, Model, Predictions, Result, Rows, Schema};
use xigua_metrics::Metric;

/// How the note that names the choice starts.
const CHOSE: &str = "Tuning chose ";

/// A fitted [`Tuned`](crate::Tuned): the chosen candidate's model, and every candidate's score.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TunedModel<M> {
    pub(super) metric: Metric,
    pub(super) trials: Vec<Trial>,
    pub(super) chosen: usize,
    pub(super) model: M,
}

/// How one candidate did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    /// Its label.
    pub label: String,
    /// Its mean score on the validation rows, unless it lacks one on some split. The chosen one's
    /// is flattered by the choice.
    pub score: Option<f64>,
}

impl<M> TunedModel<M> {
    /// The chosen candidate's label.
    pub fn chosen(&self) -> &str {
        self.trials.get(self.chosen).map_or("", |trial| &trial.label)
    }

    /// The chosen candidate, fitted on training and validation rows.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// What the candidates were compared by.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Every candidate, in the order given.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    fn unscored_note(&self) -> Option<String> {
        let metric = self.metric;
        match self.trials.iter().filter(|trial| trial.score.is_none()).count() {
            0 => None,
            all if all == self.trials.len() => {
                Some(format!("No candidate had a validation {metric}, so the first was taken."))
            }
            _ => Some(format!("Candidates that failed or had no {metric} were passed over.")),
        }
    }
}

impl<M: Model> Model for TunedModel<M> {
    fn predict(&self, rows: &Rows<'_>) -> Result<Predictions> {
        self.model.predict(rows)
    }

    fn gives_probabilities(&self) -> bool {
        self.model.gives_probabilities()
    }

    fn notes(&self) -> Vec<xigua_core::FitNote> {
        let mut notes: Vec<_> = self.model.notes().iter().map(ToString::to_string).collect();
        // A candidate that is tuned itself has made the rest of the choice.
        let inner = notes.iter().position(|note| choice_in(note).is_some());
        let inner = inner.map(|at| notes.remove(at));
        let choices = [Some(self.chosen()), inner.as_deref().and_then(choice_in)];
        let choice = choices.into_iter().flatten().collect::<Vec<_>>().join(", ");
        [format!("{CHOSE}{choice}.")]
            .into_iter()
            .chain(self.unscored_note())
            .chain(notes)
            .map(Into::into)
            .collect()
    }

    fn importance(&self) -> Option<Importance> {
        self.model.importance()
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        Error::check_model(self.chosen < self.trials.len(), "its choice is not a candidate")?;
        self.model.validate(schema)
    }
}

/// The choice that a model's `note` names, if it names one. Notes carry it through any wrapper
/// and into the store.
pub(crate) fn choice_in(note: &str) -> Option<&str> {
    note.strip_prefix(CHOSE)?.strip_suffix('.')
}

impl crate::Fits {
    /// What tuning chose on each split, or nothing if the learner is not tuned.
    pub fn choices(&self) -> Vec<Option<&str>> {
        let mut choices = Vec::new();
        for piece in &self.tests {
            if let Some(choice) = piece.notes.iter().find_map(|note| choice_in(&note.text)) {
                choices.resize(piece.splits.start, None);
                choices.resize(piece.splits.end, Some(choice));
            }
        }
        let last = self.tests.last().filter(|_| !choices.is_empty());
        choices.resize(last.map_or(0, |piece| piece.splits.end), None);
        choices
    }
}
