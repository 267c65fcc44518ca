//! The safeguards that a dataset gets before an experiment, whether it came from a file or from
//! arrays.
//!
//! ```
//! use xigua_audit::{DataNote, audit};
//! use xigua_core::{Dataset, Table, Target};
//!
//! let rows = [[1.0, 0.5], [2.0, 0.7], [3.0, 0.1], [4.0, 0.5], [5.0, 0.9]];
//! let features = Table::from_rows(&rows)?.with_names(["id", "sugar"])?;
//! let audited = audit(&Dataset::new(features, Target::classes("ripe", [1, 1, 0, 1, 1])?)?)?;
//!
//! assert_eq!(audited.notes[0], DataNote::Identifiers { columns: vec!["id".into()] });
//! assert_eq!(audited.dataset.groups(), Some(&[0, 1, 2, 0, 3][..]));
//! # Ok::<(), xigua_core::Error>(())
//! ```

mod duplicates;
mod features;
mod identifiers;
mod note;

use xigua_core::{Column, Dataset, Error, Result, Table};

pub use duplicates::first_copies;
pub use features::rare_classes;
pub use identifiers::{Suspect, identifiers};
pub use note::{DataNote, DuplicateHandling, Omission};

/// A dataset that is fit for an experiment, and what was found on the way.
#[derive(Clone, Debug)]
pub struct Audited {
    /// The dataset without its identifiers, and with copies of a row in one group.
    pub dataset: Dataset,
    /// Each row's group before copies joined any, if groups were given.
    pub given_groups: Option<Vec<u32>>,
    /// Each row's position in the file or the dataset that it came from.
    pub source_rows: Vec<u32>,
    /// What was left out, decided or suspected.
    pub notes: Vec<DataNote>,
}

/// Leaves out the identifiers that are not [kept](Dataset::keeping), groups the
/// [duplicates](Dataset::with_duplicates), and looks for leaks.
///
/// # Errors
/// If it keeps a feature that it lacks.
pub fn audit(data: &Dataset) -> Result<Audited> {
    if let Some(name) = data.kept().iter().find(|name| data.features().position(name).is_none()) {
        return Err(Error::column(name, "is to be kept, but is no feature"));
    }
    let columns = data.features().columns();
    let mut found = identifiers(&columns.iter().map(Suspect::new).collect::<Vec<_>>());
    found.retain(|&at| !data.kept().iter().any(|name| data.features().position(name) == Some(at)));
    let names: Vec<String> = found.iter().map(|&index| columns[index].name().into()).collect();
    let is_feature = |column: &&Column| !names.iter().any(|name| name == column.name());
    let features =
        Table::with_len(data.len(), columns.iter().filter(is_feature).cloned().collect());
    let notes = (!names.is_empty()).then(|| DataNote::Identifiers { columns: names.clone() });
    audit_rows(data.with_features(features?)?, notes.into_iter().collect())
}

/// As [`audit`], for a dataset whose identifiers are out already, with the `notes` so far.
///
/// # Errors
/// None for a valid dataset.
pub fn audit_rows(mut dataset: Dataset, mut notes: Vec<DataNote>) -> Result<Audited> {
    let given_groups = dataset.groups().map(<[u32]>::to_vec);
    // A row of weight 0 is absent, and so can be neither a copy nor evidence.
    let ids = dataset.weights().map(|_| dataset.view().ids().to_vec());
    let ids = ids.filter(|ids| ids.len() < dataset.len());
    let present = ids.as_ref().map_or_else(|| Ok(dataset.clone()), |ids| dataset.take(ids))?;
    let groups = duplicates::regroup(&present, &mut notes);
    notes.extend(features::inspect(&present));
    if let Some(mut groups) = groups {
        if let Some(ids) = ids {
            let mut all = vec![u32::MAX; dataset.len()];
            ids.iter().zip(groups).for_each(|(&id, group)| all[id as usize] = group);
            groups = all;
        }
        dataset = dataset.with_groups(groups)?;
    }
    Ok(Audited { source_rows: (0..dataset.len() as u32).collect(), dataset, given_groups, notes })
}
