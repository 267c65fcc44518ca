//! Several learners over several data sets: Friedman's test and those that follow it.

use std::f64::consts::SQRT_2;
use std::fmt;

use serde::{Deserialize, Serialize};
use xigua_core::{Error, Result};

use crate::distribution::{
    chi_square_tail, critical_value, f_tail, normal_critical, normal_tail, range_tail,
};
use crate::sample::{mean_ranks, rounding};
use crate::{Permutations, check};

/// Which scores earn rank 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Better {
    /// The highest, as for accuracy.
    Higher,
    /// The lowest, as for error, or scores that are already ranks.
    Lower,
}

/// Why a statistic of an [`Omnibus`] test has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Undefined {
    /// All learners tie on every data set, so neither statistic is defined.
    Identical,
    /// Every data set gives the same ranks, so F has no denominator. Chi-square still holds.
    Unanimous,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identical => "the learners are identical on every data set",
            Self::Unanimous => "every data set ranks the learners alike",
        })
    }
}

/// The test of whether k learners differ at all over N data sets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Omnibus {
    /// Friedman's statistic, with k - 1 degrees of freedom.
    pub chi2: Option<f64>,
    /// Its p-value.
    pub chi2_p: Option<f64>,
    /// Iman and Davenport's less cautious F, with k - 1 and (k - 1)(N - 1) degrees of freedom.
    pub f: Option<f64>,
    /// Its p-value.
    pub f_p: Option<f64>,
    /// Why some of these are missing.
    pub reason: Option<Undefined>,
}

impl Omnibus {
    /// The textbook's p-value: that of F, or of chi-square where F is undefined.
    pub fn p(&self) -> Option<f64> {
        self.f_p.or(self.chi2_p)
    }
}

/// The gap between two learners' mean ranks, from [`Friedman::gap`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankGap {
    /// The second's mean rank less the first's: positive if the first is the better.
    pub difference: f64,
    /// That difference in standard errors.
    pub z: f64,
    /// The p-value of this pair alone, to be adjusted by [`holm`](crate::holm()).
    pub p: f64,
    /// Nemenyi's p-value, which allows for comparing all pairs.
    pub p_nemenyi: f64,
    /// The Bonferroni-Dunn p-value, which allows for comparing all learners with one control that
    /// was chosen before the scores were seen.
    pub p_bonferroni_dunn: f64,
}

/// Learners' ranks over data sets, from [`friedman`].
#[derive(Clone, Debug, PartialEq)]
pub struct Friedman {
    mean_ranks: Vec<f64>,
    data_sets: f64,
    /// Each data set's ranks, less their mean and doubled.
    ranks: Vec<Vec<i32>>,
    /// The sum of squares of the learners' rank sums about their mean.
    between: f64,
    /// The sum of squares of all ranks about their mean, which ties reduce.
    total: f64,
}

/// Ranks the learners (columns) on each data set (rows). Tied scores share their mean rank.
///
/// ```
/// use xigua_stats::{Better, friedman};
///
/// // Table 2.5 of Zhou Zhihua's Machine Learning (2016).
/// let ranks = [[1.0, 2.0, 3.0], [1.0, 2.5, 2.5], [1.0, 2.0, 3.0], [1.0, 2.0, 3.0]];
/// let test = friedman(&ranks, Better::Lower)?;
/// assert_eq!(test.mean_ranks(), [1.0, 2.125, 2.875]);
/// assert_eq!(test.textbook().chi2, Some(7.125));
/// assert!((test.nemenyi_difference(0.05)? - 1.657).abs() < 1e-3);
/// # Ok::<(), xigua_stats::Error>(())
/// ```
///
/// # Errors
/// Unless two or more data sets each have a finite score for the same two or more learners.
pub fn friedman(scores: &[impl AsRef<[f64]>], better: Better) -> Result<Friedman> {
    check::at_least(2, "data sets", scores.len())?;
    let learners = scores[0].as_ref().len();
    check::at_least(2, "learners", learners)?;
    let middle = (learners + 1) as f64 / 2.0;
    let sign = if better == Better::Higher { -1.0 } else { 1.0 };
    let (mut sums, mut total, mut doubled) = (vec![0.0; learners], 0.0, Vec::new());
    for (index, row) in scores.iter().map(AsRef::as_ref).enumerate() {
        if row.len() != learners || !row.iter().all(|score| score.is_finite()) {
            let problem = format!("data set {index} needs a score for each of {learners} learners");
            return Err(Error::Data(problem));
        }
        let ranks = mean_ranks(row, |i, j| (row[i] - row[j]).abs() <= rounding(row[i], row[j]));
        doubled.push(ranks.iter().map(|rank| (2.0 * (rank - middle)) as i32).collect());
        for (sum, rank) in sums.iter_mut().zip(ranks) {
            *sum += sign * (rank - middle);
            total += (rank - middle).powi(2);
        }
    }
    let data_sets = scores.len() as f64;
    let mean_ranks = sums.iter().map(|sum| (middle * data_sets + sum) / data_sets).collect();
    let between = sums.iter().map(|sum| sum * sum).sum();
    Ok(Friedman { mean_ranks, data_sets, ranks: doubled, between, total })
}

impl Friedman {
    /// Each learner's mean rank; 1 is the best possible.
    pub fn mean_ranks(&self) -> &[f64] {
        &self.mean_ranks
    }

    /// The statistics as Demšar (2006) and Zhou (2016) give them, which ignore ties.
    pub fn textbook(&self) -> Omnibus {
        let k = self.learners();
        self.omnibus(self.data_sets * k * (k * k - 1.0) / 12.0)
    }

    /// The statistics corrected for ties, as SciPy and R give them.
    pub fn tie_corrected(&self) -> Omnibus {
        self.omnibus(self.total)
    }

    /// The permutation distribution, whose p-values hold for few data sets too. It is exact for a
    /// small table and sampled for a larger one. Past 2,000 scores, where chi-square is good, there is none.
    ///
    /// ```
    /// let test = xigua_stats::friedman(&[[1.0, 2.0]; 4], xigua_stats::Better::Lower)?;
    /// assert_eq!(test.permutations().unwrap().p(), 0.125);
    /// # Ok::<(), xigua_stats::Error>(())
    /// ```
    pub fn permutations(&self) -> Option<Permutations> {
        Permutations::of(&self.ranks)
    }

    /// The standard error of the difference between two mean ranks.
    pub fn standard_error(&self) -> f64 {
        (self.learners() * (self.learners() + 1.0) / (6.0 * self.data_sets)).sqrt()
    }

    /// The F beyond which the learners differ at level `alpha`.
    ///
    /// # Errors
    /// If `alpha` is not between 0 and 1.
    pub fn critical_f(&self, alpha: f64) -> Result<f64> {
        check::level("alpha", alpha)?;
        Ok(critical_value(alpha, |f| self.f_tail(f)))
    }

    /// Nemenyi's critical difference: the gap in mean rank beyond which any two learners differ.
    ///
    /// # Errors
    /// If `alpha` is not between 0 and 1.
    pub fn nemenyi_difference(&self, alpha: f64) -> Result<f64> {
        check::level("alpha", alpha)?;
        Ok(critical_value(alpha, |z| self.nemenyi_tail(z)) * self.standard_error())
    }

    /// The Bonferroni-Dunn critical difference: the gap in mean rank beyond which a learner differs
    /// from a control that was chosen beforehand.
    ///
    /// # Errors
    /// If `alpha` is not between 0 and 1.
    pub fn bonferroni_dunn_difference(&self, alpha: f64) -> Result<f64> {
        check::level("alpha", alpha)?;
        Ok(normal_critical(alpha / (self.learners() - 1.0)) * self.standard_error())
    }

    /// Compares two learners, given by column.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn gap(&self, a: usize, b: usize) -> RankGap {
        let difference = self.mean_ranks[b] - self.mean_ranks[a];
        let z = difference / self.standard_error();
        let p = 2.0 * normal_tail(z.abs());
        let p_bonferroni_dunn = (p * (self.learners() - 1.0)).min(1.0);
        RankGap { difference, z, p, p_nemenyi: self.nemenyi_tail(z.abs()), p_bonferroni_dunn }
    }

    fn learners(&self) -> f64 {
        self.mean_ranks.len() as f64
    }

    fn nemenyi_tail(&self, z: f64) -> f64 {
        range_tail(z * SQRT_2, self.mean_ranks.len())
    }

    fn f_tail(&self, f: f64) -> f64 {
        let degrees = self.learners() - 1.0;
        f_tail(f, degrees, degrees * (self.data_sets - 1.0))
    }

    /// Ranks are multiples of a half, so these sums are exact and can be compared with 0.
    fn omnibus(&self, total: f64) -> Omnibus {
        let degrees = self.learners() - 1.0;
        let within = self.data_sets * total - self.between;
        let chi2 = (self.total > 0.0).then(|| degrees * self.between / total);
        let f =
            chi2.filter(|_| within > 0.0).map(|_| (self.data_sets - 1.0) * self.between / within);
        let reason = match (chi2, f) {
            (None, _) => Some(Undefined::Identical),
            (_, None) => Some(Undefined::Unanimous),
            _ => None,
        };
        let chi2_p = chi2.map(|chi2| chi_square_tail(chi2, degrees));
        Omnibus { chi2, chi2_p, f, f_p: f.map(|f| self.f_tail(f)), reason }
    }
}
