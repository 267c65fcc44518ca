//! The first stage: from learners and splits to stored predictions.
//!
//! A task is one learner on one repeat, if [`Learner::cross_predict`] answers, and otherwise one
//! learner on one split. Only what a run lacks is made.

mod fitter;
pub(crate) mod guard;
pub(crate) mod options;
mod plain;
pub(crate) mod shard;
mod shortcut;
pub(crate) mod workers;

use xigua_core::{Learner, Result, Seed, View};

use self::fitter::Fitter;
use self::guard::{guarded, refusal};
use self::options::{FitOptions, FitSummary, NewPredictions};
use crate::learner::NamedLearner;
use crate::predictions::{OutOfFoldPredictions, Run, count_splits};
use crate::resampling::Resampling;
use crate::timings::Stopwatch;

/// The rows of the trial fit that shows whether a learner's settings are valid.
const TRIAL_ROWS: usize = 24;

/// Makes whatever `run` lacks, on its own splits and then on their companion.
pub(crate) fn complete(
    view: &View<'_>,
    learners: &[NamedLearner],
    training_scores: bool,
    Run { resampling, learners: made }: &mut Run,
    options: FitOptions<'_>,
) -> Result<FitSummary> {
    let training_splits = if training_scores { resampling.training_splits() } else { Vec::new() };
    let fitter = |resampling, training_splits, options| Fitter {
        view,
        resampling,
        learners,
        training_splits,
        options,
        done: 0.into(),
        total: 0,
    };
    let mut changed = fit_all(fitter(resampling, training_splits, options), made)?;
    let mut stopwatch = Stopwatch::start();
    let store = |learner, new: NewPredictions<'_>| {
        (options.store)(learner, NewPredictions { companion: new.tests, ..Default::default() })
    };
    if let Some(companion) = &resampling.companion() {
        let mut on_companion: Vec<_> =
            made.iter().map(OutOfFoldPredictions::on_companion).collect();
        let fitter = fitter(companion, Vec::new(), FitOptions { store: &store, ..options });
        let also_changed = fit_all(fitter, &mut on_companion)?;
        made.iter_mut().zip(on_companion).for_each(|(made, more)| made.companion = more.tests);
        changed.iter_mut().zip(also_changed).for_each(|(changed, also)| *changed |= also);
    }
    Ok(FitSummary { changed, companion_seconds: stopwatch.lap() })
}

/// Returns whether each learner needed a fit.
fn fit_all(mut fitter: Fitter<'_>, made: &mut [OutOfFoldPredictions]) -> Result<Vec<bool>> {
    let mut changed = Vec::new();
    for (learner, made) in made.iter().enumerate() {
        let untested = count_splits(&fitter.untested(learner, made));
        changed.push(untested > 0 || !fitter.untrained(learner, made).is_empty());
        fitter.total += untested;
    }
    fitter.advance(0);
    fitter.take_shortcuts(made)?;
    fitter.fit_plainly(made)?;
    Ok(changed)
}

/// Refuses a learner whose settings are invalid or that does not suit the data.
pub(crate) fn check_learners(
    view: &View<'_>,
    resampling: &Resampling,
    learners: &[NamedLearner],
) -> Result<()> {
    // A copy, as a view would sort the whole table's columns, outside the time of `evaluate`.
    let few = view.dataset().take(view.thinned(TRIAL_ROWS).ids())?;
    for NamedLearner { info, learner } in learners {
        view.check_cancelled()?;
        let refusal = |train: &View<'_>| {
            refusal(&info.name, &guarded(|| learner.fit(train, Seed::default())).err()?)
        };
        // So few rows can upset a sound learner, so a real training set has the last word.
        if refusal(&few.view()).is_some()
            && let Some(error) = refusal(&resampling.splits().get(0).views(view)?.0)
        {
            return Err(error);
        }
    }
    Ok(())
}
