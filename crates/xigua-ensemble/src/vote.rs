//! Soft and hard votes.

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Model, Predictions, Result, Rows, Task};

use crate::members::answer;

/// How members' answers about classes are combined. Numbers are always averaged, and refuse
/// a majority vote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vote {
    /// The mean of their probabilities.
    #[default]
    #[serde(alias = "soft")]
    Probability,
    /// The fraction of members that name each class.
    #[serde(alias = "hard")]
    Majority,
}

impl Vote {
    pub(crate) fn check(self, task: &Task) -> Result<()> {
        if self == Self::Majority && *task == Task::Regression {
            return Err(Error::setting(
                "vote",
                "has no effect on numbers, which are averaged: remove it",
            ));
        }
        Ok(())
    }

    /// What a member adds to the mean: its answers, or all of a row's vote for the class it names.
    pub(crate) fn ballots(
        self,
        member: &dyn Model,
        rows: &Rows<'_>,
        classes: Option<usize>,
    ) -> Result<Predictions> {
        let answer = answer(member, rows, classes)?;
        let (Some(classes), Self::Majority) = (classes, self) else { return Ok(answer) };
        let mut votes = vec![0.0; answer.values().len()];
        for (row, label) in votes.chunks_exact_mut(classes).zip(answer.labels()) {
            row[label as usize] = 1.0;
        }
        Ok(Predictions::probabilities(classes, votes))
    }
}
