//! Intervals and tests on one metric.
//!
//! Cross-validated scores can dip under the metric's chance level. Where the features say nothing,
//! whatever a training set shows by luck is reversed in the rows that it leaves out: a slope gives
//! the AUC a long tail under one half, and a majority that only the split made lowers the baseline's
//! accuracy. New data would show neither, and no variance over the splits reveals them. So every
//! interval allows for a true score at that level, and no learner loses to one that is no better.

use rayon::prelude::*;
use xigua_core::Result;
use xigua_metrics::Metric;
use xigua_stats::{Interval, Rival, TTest, paired_corrected_t};

use super::basis::{Basis, is_by_class};
use super::constants::{ALPHA, CLEAR_P, UNSEEN_CLUSTERS, Z_SQUARED};
use super::dependence::SquaredErrors;
use super::influence::observe;
use super::single_split::SingleSplit;
use super::standard_error::{Observed, SampleSize, StandardError};
use super::{caveats, wild};
use crate::findings::method::PairTest;
use crate::findings::notes::{Caveat, TestKind, Untested};
use crate::predictions::OutOfFoldPredictions;

/// A learner that has a score on the metric.
pub(super) struct Subject<'a> {
    predictions: &'a OutOfFoldPredictions,
    observed: Observed,
    per_split: &'a [Option<f64>],
    errors: &'a SquaredErrors,
    /// The score of guessing, if a worse one may be the splits' doing.
    chance_level: Option<f64>,
}

impl Subject<'_> {
    pub(super) fn mean(&self) -> f64 {
        self.observed.mean
    }
}

/// An interval if there is one, and why it is only rough.
pub(super) struct Estimate {
    pub(super) interval: Option<Interval>,
    pub(super) rough: Option<Caveat>,
}

/// One learner's score less another's.
pub(super) struct Contrast {
    pub(super) gap: f64,
    pub(super) p: Result<f64, Untested>,
    pub(super) estimate: Estimate,
}

/// All that is known of one metric.
pub(super) struct MetricInference<'a> {
    basis: &'a Basis<'a>,
    pub(super) metric: Metric,
    pub(super) range: (f64, f64),
    /// The perfect score, if the range is open at the other end, as that of a loss is.
    perfect: Option<f64>,
    size: SampleSize,
    single_split: Option<SingleSplit<'a>>,
    rough: Option<Caveat>,
    subjects: Vec<Subject<'a>>,
}

impl<'a> MetricInference<'a> {
    /// For the `metric` at this `position` among the scores.
    pub(super) fn new(basis: &'a Basis<'a>, position: usize, metric: Metric) -> Self {
        let (Basis { run, clusters, .. }, resampling) = (basis, &basis.run.resampling);
        // Under drift, a learner can truly be worse than chance.
        let classes = resampling.task().classes().filter(|_| resampling.rows().times().is_none());
        let subject = |(learner, predictions): (usize, &'a OutOfFoldPredictions)| {
            let score = &basis.table[learner][position];
            let (observed, per_split) =
                (observe(clusters, predictions, metric, score)?, &score.per_split);
            let chance_level = classes.and_then(|classes| {
                metric.chance_level(classes, &basis.class_frequencies, predictions.info.is_baseline)
            });
            Some(Subject {
                predictions,
                observed,
                per_split,
                errors: &basis.errors[learner],
                chance_level,
            })
        };
        let (count, df) = clusters.effective_size(is_by_class(metric));
        let (range, splits) = (metric.range(resampling.task()), resampling.splits());
        let (perfect, worst) =
            if metric.direction().sign() > 0.0 { (range.1, range.0) } else { range };
        let perfect = (perfect.is_finite() && worst.is_infinite()).then_some(perfect);
        let is_pooled = basis.scoring.pools(metric, resampling);
        let size = SampleSize {
            test_train_ratio: splits.test_train_ratio(),
            clusters: count,
            df,
            is_ranking: metric.is_ranking(),
            compares_ratios_from: perfect.filter(|_| splits.is_ordered()),
        };
        Self {
            basis,
            metric,
            range,
            perfect,
            size,
            single_split: SingleSplit::new(clusters, metric),
            rough: caveats::of_splits(resampling, metric, size, is_pooled),
            subjects: run.learners.par_iter().enumerate().filter_map(subject).collect(),
        }
    }

    /// The test of each pair.
    pub(super) fn test(&self) -> TestKind {
        match &self.single_split {
            Some(single_split) => single_split.kind(),
            None if self.is_one_split() => TestKind::PairedT,
            None if self.basis.scoring.pair_test == PairTest::CorrectedT => TestKind::CorrectedT,
            None => TestKind::CorrectedResampledT,
        }
    }

    /// The learner called `name`, or why it cannot be judged.
    pub(super) fn subject(&self, name: &str) -> Result<&Subject<'_>, Untested> {
        if !self.basis.run.resampling.splits().supports_inference()
            || self.basis.clusters.count() < 2
        {
            return Err(Untested::TooFewClusters);
        }
        let subject = self.subjects.iter().find(|subject| subject.predictions.info.name == name);
        subject.ok_or_else(|| Untested::NoCompanionScore { learner: name.to_owned() })
    }

    /// The interval of one learner's score, after moving that by an uncertain `shift`.
    ///
    /// It is `mean + shift ± √(half_width² + shift²)` on a scale that keeps it in the metric's
    /// range, stretched to the chance level and by the [unseen fraction](Self::unseen_fraction) of
    /// the way to each end of the range. A loss with a heavy tail is stretched by `UNSEEN_CLUSTERS`
    /// more clusters like its worst.
    pub(super) fn estimate(&self, subject: &Subject<'_>, shift: f64) -> Estimate {
        let (error, (lowest, highest)) = (self.standard_error(subject, None), self.range);
        let centre = (error.mean + shift).clamp(lowest, highest);
        let plain = || {
            let interval = self.plain_test(subject, None)?.interval(1.0 - ALPHA)?;
            let half_width = (interval.high - interval.low) / 2.0;
            Some(Interval {
                low: (error.mean - half_width).max(lowest),
                high: (error.mean + half_width).min(highest),
            })
        };
        let textbook = self
            .single_split
            .as_ref()
            .map_or_else(plain, |split| split.interval(subject.predictions));
        let mut interval = match textbook {
            Some(textbook) => textbook
                .including((textbook.low + shift).max(lowest))
                .including((textbook.high + shift).min(highest)),
            None => Interval::within(self.range, centre, error.half_width().hypot(shift)),
        };
        for plausible in [centre, centre + self.dip(subject, centre)] {
            interval = interval.including(plausible);
            if let (Some(unseen), None) = (self.unseen_fraction(), textbook) {
                let towards = |end: f64| plausible + unseen * (end - plausible);
                interval = interval.including(towards(lowest)).including(towards(highest));
            }
        }
        let is_heavy = self.is_heavy_tailed(&error);
        if is_heavy && textbook.is_none() {
            let worse = -self.metric.direction().sign() * UNSEEN_CLUSTERS * error.largest_influence;
            interval = interval.including(interval.low + worse).including(interval.high + worse);
        }
        let rough = self.rough.clone().or(is_heavy.then_some(Caveat::HeavyTail));
        Estimate { interval: with_width(interval), rough }
    }

    /// The interval and the test of `a`'s score less `b`'s. They agree on whether it could be 0.
    ///
    /// The interval is `gap ± max(half_width, unseen fraction · width of the range)`, stretched to
    /// the gap that would remain if both scores were at the chance level at least. A heavy tail
    /// widens it at both ends.
    pub(super) fn contrast(&self, a: &Subject<'_>, b: &Subject<'_>) -> Contrast {
        let error = self.standard_error(a, Some(b));
        let gap = error.mean;
        if let Some(test) = self.plain_test(a, Some(b)) {
            let estimate =
                Estimate { interval: test.interval(1.0 - ALPHA), rough: self.rough.clone() };
            return Contrast { gap, p: test.p().ok_or(Untested::Identical), estimate };
        }
        // Where every cluster shows the same gap, this is the sign test.
        let unanimous = || (gap != 0.0).then(|| (1.0 - self.size.clusters).exp2().min(1.0));
        let textbook =
            self.single_split.as_ref().and_then(|split| split.p(a.predictions, b.predictions));
        let (ahead, behind) = if self.beats(gap, 0.0) { (a, b) } else { (b, a) };
        let only_guesses =
            |level| ahead.predictions.info.is_baseline || !self.beats(ahead.mean(), level);
        let p = match textbook.or_else(|| error.p()).or_else(unanimous) {
            Some(..ALPHA) if behind.chance_level.is_some_and(only_guesses) => {
                Err(Untested::NeitherAboveChance)
            }
            Some(p @ CLEAR_P..) if self.perfect.is_some() && gap != 0.0 => {
                let pair = [ahead.predictions, behind.predictions];
                Ok(wild::p_capped(&self.basis.clusters, pair, self.metric, self.size)
                    .map_or(p, |capped| capped.min(p)))
            }
            p => p.ok_or(Untested::Identical),
        };

        let width = self.range.1 - self.range.0;
        let unseen = self.unseen_fraction().map_or(0.0, |fraction| fraction * width);
        let has_heavy_tail = |subject| {
            self.perfect.is_some() && self.is_heavy_tailed(&self.standard_error(subject, None))
        };
        let in_tail = if has_heavy_tail(a) || has_heavy_tail(b) {
            UNSEEN_CLUSTERS * error.largest_influence
        } else {
            0.0
        };
        let half_width = (error.half_width() + in_tail).max(unseen);
        let undipped = gap + self.dip(a, a.mean()) - self.dip(b, b.mean());
        let low = (gap.min(undipped) - half_width).max(-width);
        let high = (gap.max(undipped) + half_width).min(width);
        let interval = with_width(Interval { low, high }).map(|interval| match p {
            Ok(..ALPHA) if gap > 0.0 => Interval { low: low.max(0.0), high },
            Ok(..ALPHA) => Interval { low, high: high.min(0.0) },
            _ => interval.including(0.0),
        });
        Contrast { gap, p, estimate: Estimate { interval, rough: self.rough.clone() } }
    }

    /// `other` as a rival of the `winner`, which it trails by `gap`.
    pub(super) fn rival(&self, winner: &Subject<'_>, other: &Subject<'_>, gap: f64) -> Rival {
        // Resampling treats the clusters as independent, and alone would miss part of the luck.
        let scale =
            self.metric.direction().sign() * self.standard_error(winner, Some(other)).inflation();
        let of_winner = &winner.observed.influence;
        let gaps: Vec<f64> =
            of_winner.iter().zip(&other.observed.influence).map(|(a, b)| a - b).collect();
        let product = |left: &[f64]| left.iter().zip(&gaps).map(|(a, b)| a * b).sum::<f64>();
        let slope = product(of_winner) / product(&gaps);
        let winners_share = if slope > 0.0 { slope.min(1.0) } else { 0.0 };
        Rival { gap, influence: gaps.iter().map(|gap| scale * gap).collect(), winners_share }
    }

    /// The corrected t test of the scores on the splits, if that alone was asked for and can be made.
    fn plain_test(&self, a: &Subject<'_>, b: Option<&Subject<'_>>) -> Option<TTest> {
        let both = |(split, score): (usize, &Option<f64>)| {
            score.zip(b.map_or(Some(0.0), |b| b.per_split[split]))
        };
        let is_wanted = self.basis.scoring.pair_test == PairTest::CorrectedT;
        let (of_a, of_b): (Vec<_>, Vec<_>) =
            is_wanted.then(|| a.per_split.iter().enumerate().filter_map(both).unzip())?;
        paired_corrected_t(&of_a, &of_b, self.size.test_train_ratio).ok()
    }

    /// Whether the score with this `error` is a loss with a heavy tail.
    fn is_heavy_tailed(&self, error: &StandardError) -> bool {
        self.perfect.is_some_and(|perfect| {
            let (form, distance) = (self.metric.definition().form, (error.mean - perfect).abs());
            caveats::is_heavy_tailed(
                error,
                form,
                distance,
                self.size.clusters,
                self.basis.is_skewed,
            )
        })
    }

    fn standard_error(&self, a: &Subject<'_>, b: Option<&Subject<'_>>) -> StandardError {
        let Basis { clusters, guessing, .. } = self.basis;
        let against =
            b.map(|b| b.errors).or(guessing.as_ref().filter(|_| is_by_class(self.metric)));
        let dependence = match self.is_one_split() {
            true => 0.0,
            false => a.errors.dependence(against, clusters, self.metric.definition().is_smooth),
        };
        StandardError::new(&a.observed, b.map(|b| &b.observed), self.size, dependence)
    }

    /// What would bring this `score` of a learner up to its chance level; 0 unless it is under one.
    pub(super) fn dip(&self, subject: &Subject<'_>, score: f64) -> f64 {
        let level = subject.chance_level.filter(|&level| self.beats(level, score));
        level.map_or(0.0, |level| level - score)
    }

    /// For a bounded metric, the fraction of new rows that could be unlike any in the table:
    /// `z² / (clusters / leverage + z²)`. It gives a perfect score Wilson's interval.
    fn unseen_fraction(&self) -> Option<f64> {
        let clusters = self.size.clusters / self.metric.definition().leverage;
        (self.range.1 - self.range.0).is_finite().then(|| Z_SQUARED / (clusters + Z_SQUARED))
    }

    pub(super) fn beats(&self, score: f64, other: f64) -> bool {
        (score - other) * self.metric.direction().sign() > 0.0
    }

    fn is_one_split(&self) -> bool {
        self.basis.clusters.tests.len() == 1
    }
}

fn with_width(interval: Interval) -> Option<Interval> {
    (interval.low < interval.high && (interval.high - interval.low).is_finite()).then_some(interval)
}
