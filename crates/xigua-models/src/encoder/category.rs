//! Giving each level of a category a column.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xigua_core::{Cells, MISSING, Result, Rows, View};

/// The levels of one column that occur in some rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Category {
    pub(crate) column: usize,
    /// Codes, ascending, so that [`MISSING`] is last.
    pub(crate) levels: Vec<u32>,
}

impl Category {
    /// Those of `view`'s columns that hold categories.
    pub(crate) fn all(view: &View<'_>) -> Vec<Self> {
        let category = |&column: &usize| {
            let Cells::Categories { codes, levels } = view.table().columns()[column].cells() else {
                return None;
            };
            // After the table's levels come the unknown one of an aligned table, and the missing.
            let mut occurs = vec![false; levels + 2];
            for &id in view.ids() {
                occurs[(codes[id as usize] as usize).min(levels + 1)] = true;
            }
            let codes = (0..=levels as u32).chain([MISSING]).zip(occurs);
            let levels = codes.filter_map(|(code, occurs)| occurs.then_some(code)).collect();
            Some(Self { column, levels })
        };
        view.columns().iter().filter_map(category).collect()
    }

    /// The slots of each category's levels, counted on from `first`.
    pub(crate) fn groups(categories: &[Self], mut first: usize) -> Vec<Range<usize>> {
        let group = |category: &Self| {
            first += category.levels.len();
            first - category.levels.len()..first
        };
        categories.iter().map(group).collect()
    }

    /// Whether these could be the codes that occur in a column with `count` levels.
    pub(crate) fn is_among(&self, count: usize) -> bool {
        self.levels.is_sorted_by(|a, b| a < b)
            && self.levels.iter().all(|&code| code == MISSING || code as usize <= count)
    }
}

/// A column of codes, and the slot of each.
#[derive(Clone, Debug)]
pub(crate) struct Slots<'a> {
    codes: &'a [u32],
    /// Indexed by a code plus one, which wraps the missing code to the start.
    of_code: Arc<[usize]>,
}

impl<'a> Slots<'a> {
    /// The slot of a level that has no column. It is the constant's, and gets the value 0.
    pub(crate) const NONE: usize = 0;

    /// The `categories` in the table of `rows`, with slots counted on from `first`.
    pub(crate) fn all(categories: &[Category], first: usize, rows: &Rows<'a>) -> Result<Vec<Self>> {
        let slots = |(category, group): (&Category, Range<usize>)| {
            let indices = || category.levels.iter().map(|code| code.wrapping_add(1) as usize);
            let mut of_code = vec![Self::NONE; indices().max().map_or(0, |last| last + 1)];
            indices().zip(group).for_each(|(index, slot)| of_code[index] = slot);
            Ok(Self { codes: rows.table().codes(category.column)?, of_code: of_code.into() })
        };
        categories.iter().zip(Category::groups(categories, first)).map(slots).collect()
    }

    pub(crate) fn at(&self, ids: &[u32]) -> impl Iterator<Item = usize> {
        let (codes, of_code) = (self.codes, &*self.of_code);
        ids.iter().map(move |&id| {
            *of_code.get(codes[id as usize].wrapping_add(1) as usize).unwrap_or(&Self::NONE)
        })
    }
}
