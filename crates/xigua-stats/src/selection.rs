//! How much the best of several scores owes to luck.

use xigua_core::{Result, Seed};

use crate::check;

const SAMPLES: usize = 500;
/// More units than this are resampled in so many random blocks, which vary just as much.
const BLOCKS: usize = 128;
/// A rival this many standard errors behind never wins a sample.
const HOPELESS: f64 = 6.0;

/// A learner that lost, as [`selection_optimism`] takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    /// How far it is behind the winner.
    pub gap: f64,
    /// How much each independent row or group widens that gap. For a mean over n rows, it is the
    /// row's own gap less the mean one, over n.
    pub influence: Vec<f64>,
    /// How much of the gap's noise is the winner's, from 0 to 1: the slope of the winner's score
    /// on the gap. It is a half between like learners, and near 0 against a far noisier one.
    pub winners_share: f64,
}

/// How much better the winner's score is than what picking the best gives on new data; 0 or more.
///
/// This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018): pick
/// the best on a sample of the rows, and score it on those left out. Each score follows from the
/// rows' influence, so nothing is scored again.
///
/// That method charges the winner for a rival's bad luck too, and one wild rival makes it huge. So
/// each loss to a rival counts at twice the [winner's share](Rival::winners_share).
///
/// ```
/// use xigua_stats::{Rival, selection_optimism};
///
/// let rival = |gap| [Rival { gap, influence: [0.001, -0.001].repeat(50), winners_share: 0.5 }];
/// assert!(selection_optimism(&rival(0.001), 0.into())? > 0.003);
/// assert_eq!(selection_optimism(&rival(0.1), 0.into())?, 0.0);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless all rivals have the same number of units, and every value is finite.
pub fn selection_optimism(rivals: &[Rival], seed: Seed) -> Result<f64> {
    let units = rivals.first().map_or(0, |rival| rival.influence.len());
    for Rival { gap, influence, winners_share } in rivals {
        check::paired(units, influence.len())?;
        check::finite("gap", &[*gap, *winners_share]).and(check::finite("influence", influence))?;
    }
    let (mut rng, blocks) = (seed.rng(), units.min(BLOCKS));
    let mut block_of_unit: Vec<u8> = (0..units).map(|unit| (unit % BLOCKS) as u8).collect();
    rng.shuffle(&mut block_of_unit);
    let mut rivals: Vec<Rival> = rivals.iter().map(|rival| rival.merged(&block_of_unit)).collect();
    rivals.retain(Rival::could_win);
    if rivals.is_empty() {
        return Ok(0.0);
    }
    let (mut total, mut samples) = (0.0, 0);
    while samples < SAMPLES {
        // How much more often than once each block is drawn.
        let mut extra = vec![-1.0; blocks];
        (0..blocks).for_each(|_| extra[rng.below(blocks as u32) as usize] += 1.0);
        if extra.contains(&-1.0) {
            let gaps = rivals.iter().map(|rival| (rival.gap_in(&extra), rival));
            let picked = gaps.filter(|(gap, _)| *gap < 0.0).min_by(|a, b| a.0.total_cmp(&b.0));
            total += picked
                .map_or(0.0, |(_, rival)| 2.0 * rival.winners_share * rival.gap_outside(&extra));
            samples += 1;
        }
    }
    Ok((total / SAMPLES as f64).max(0.0))
}

impl Rival {
    /// The same rival with blocks for units, whose influences sum to 0.
    fn merged(&self, block_of_unit: &[u8]) -> Self {
        let blocks = block_of_unit.len().min(BLOCKS);
        let mut influence = vec![-self.influence.iter().sum::<f64>() / blocks as f64; blocks];
        for (&block, term) in block_of_unit.iter().zip(&self.influence) {
            influence[usize::from(block)] += term;
        }
        Self { influence, ..*self }
    }

    fn could_win(&self) -> bool {
        let error = self.influence.iter().fold(0.0, |error: f64, &term| error.hypot(term));
        error > 0.0 && self.gap < HOPELESS * error
    }

    fn gap_in(&self, extra: &[f64]) -> f64 {
        self.gap + self.influence.iter().zip(extra).map(|(term, extra)| term * extra).sum::<f64>()
    }

    fn gap_outside(&self, extra: &[f64]) -> f64 {
        let outside = self.influence.iter().zip(extra).filter(|(_, extra)| **extra < 0.0);
        let (sum, count) =
            outside.fold((0.0, 0.0), |(sum, count), (term, _)| (sum + term, count + 1.0));
        self.gap + sum * extra.len() as f64 / count
    }
}
