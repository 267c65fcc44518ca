//! What ensembles do with members of any kind.

use rayon::prelude::*;
use xigua_core::{FitNote, Importance, Member, Model, Predictions, Result, Rows};

/// Does `work` for each index under `count`, in parallel. Of several failures, it returns the first.
pub(crate) fn in_parallel<T: Send>(
    count: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let done: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(&work).collect();
    done.into_iter().collect()
}

/// The mean importance of some members, each with its weight; `None` unless all have one.
pub(crate) fn mean_importance<'a, M: Model>(
    members: impl Iterator<Item = (&'a M, f64)>,
) -> Option<Importance> {
    let importances = members.map(|(member, weight)| Some((member.importance()?, weight)));
    let importances: Vec<_> = importances.collect::<Option<_>>()?;
    Some(Importance::mean(importances.iter().map(|(importance, weight)| (importance, *weight))))
}

/// A member's predictions, if they have the right shape. The member may be a user's own.
pub(crate) fn answer(
    member: &dyn Model,
    rows: &Rows<'_>,
    classes: Option<usize>,
) -> Result<Predictions> {
    let answer = member.predict(rows)?;
    answer.check_shape(classes, rows.len())?;
    Ok(answer)
}

/// The notes of members of different kinds, each with the member's number.
pub(crate) fn numbered_notes(members: &[impl Model]) -> impl Iterator<Item = FitNote> {
    (1..).zip(members).flat_map(|(number, member)| {
        member.notes().into_iter().map(move |note| note.in_member(Member::Number(number)))
    })
}
