//! Diagnoses, which cost fits and so outlast the run that asked for them.

use serde::{Deserialize, Serialize};
use xigua_core::Result;
use xigua_eval::diagnosis::Diagnosis;
use xigua_eval::{Run, Scoring};
use xigua_experiment::{LearnerSpec, files};
use xigua_metrics::Metric;

use super::formats::CACHE_FORMAT;
use crate::fingerprint;
use crate::location::{Location, slug};

#[derive(Serialize, Deserialize)]
struct Kept {
    format: u32,
    /// A digest of the learner's test predictions. It outlasts any rebuild that leaves them alone.
    predictions: String,
    diagnosis: Diagnosis,
}

/// Stores the `new` diagnoses, and returns them together with all earlier ones that still hold:
/// those of the same learner, settings, predictions and first metric.
pub(crate) fn keep(
    at: &Location,
    run: &Run,
    scoring: &Scoring,
    mut new: Vec<Diagnosis>,
) -> Result<Vec<Diagnosis>> {
    let (metric, mut all) = (scoring.metrics[0], Vec::new());
    for learner in &run.learners {
        let name = &learner.info.name;
        let key = fingerprint::of_settings(&(
            name,
            LearnerSpec::of(&learner.info),
            metric,
            &scoring.costs,
        ));
        let path = at.in_store(format!("diagnosis-{}-{}.json", slug(name), &key[..16]));
        let new = new.extract_if(.., |diagnosis| diagnosis.learner == *name).next();
        // An absent or damaged file is a diagnosis that has not been made.
        let kept = files::read_json::<Kept>(&path, "a diagnosis", CACHE_FORMAT).ok();
        if new.is_none() && kept.is_none() {
            continue;
        }
        let predictions = fingerprint::of_predictions(learner);
        let holds =
            |kept: &Kept| kept.predictions == predictions && !matches!(metric, Metric::Custom(_));
        let mut diagnosis = kept.filter(holds).map(|kept| kept.diagnosis);
        if let Some(new) = new {
            let kept = Kept {
                format: CACHE_FORMAT,
                predictions,
                diagnosis: new.or(diagnosis.unwrap_or_default()),
            };
            files::write_json(&path, &kept)?;
            diagnosis = Some(kept.diagnosis);
        }
        all.extend(diagnosis);
    }
    Ok(all)
}
