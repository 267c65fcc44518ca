//! The number of splits that an effort pays for.

use xigua_core::{Dataset, Result, Seed};
use xigua_ensemble::Effort;
use xigua_split::{Population, Protocol, ProtocolSettings};

/// The repeats, and the most folds. One repeat cannot show how the rows' errors depend on each other.
/// By the corrected t test, 3 x 10 and 5 x 5 folds give intervals 1.13 and 1.14 times as wide as
/// 10 x 10. Five folds cost less, but leave out more rows, which matters on the smallest tables.
fn repeats_and_folds(effort: Effort, rows: usize) -> (usize, usize) {
    match (effort, rows) {
        (Effort::Best | Effort::Standard, ..2_000) => (3, 10),
        (Effort::Best | Effort::Standard, ..5_000) => (5, 5),
        (Effort::Best | Effort::Standard, _) | (Effort::Quick, ..5_000) => (2, 5),
        (Effort::Quick, _) => (2, 3),
    }
}

/// The protocol of `settings`. If they name no kind, any `effort` fills in its folds and repeats.
pub(crate) fn protocol(
    settings: ProtocolSettings,
    effort: Option<Effort>,
    data: &Dataset,
) -> Result<Protocol> {
    let usual = settings.protocol(data.times().is_some())?;
    let (Some(effort), None, Protocol::KFold { shuffle: true, .. }) =
        (effort, settings.kind, usual)
    else {
        return Ok(usual);
    };
    let view = data.view();
    let (repeats, most_folds) = repeats_and_folds(effort, view.len());
    // A rare class or few groups may allow fewer folds.
    let possible = usual.splits(&Population::of(&view), Seed::default())?.folds();
    let folds = settings.folds.or((most_folds < possible).then_some(most_folds));
    let repeats =
        settings.repeats.unwrap_or((repeats * most_folds).div_ceil(possible.min(most_folds)));
    Ok(Protocol::KFold { folds, repeats, shuffle: true })
}
