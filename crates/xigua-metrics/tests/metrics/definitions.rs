//! Seeded random problems, against brute force and the laws of weights.

use xigua_core::{Predictions, Rng, Seed, Task, Truth};
use xigua_metrics::{CostCurve, Costs, Enclosure, Metric, PrCurve, RocCurve, Score};
use xigua_metrics::{auc, average_precision, break_even};

use crate::{assert_close, task_of};

fn draws<T>(rng: &mut Rng, count: usize, one: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..count).map(|_| one(rng)).collect()
}

/// Two classes, many ties, and scores of every sign and size.
struct Ranking {
    truth: Vec<bool>,
    scores: Vec<f64>,
    weights: Option<Vec<f64>>,
}

impl Ranking {
    fn all() -> impl Iterator<Item = Self> {
        const SCORES: [f64; 9] =
            [f64::NEG_INFINITY, -2.0, -5e-324, -0.0, 0.0, 0.3, 1.0, f64::MAX, f64::INFINITY];
        (0..300).map(|index| {
            let rng = &mut Seed::new(index).rng();
            let rows = 2 + rng.below(30) as usize;
            let mut truth = draws(rng, rows, |rng| rng.below(3) == 0);
            truth[..2].copy_from_slice(&[true, false]);
            let scores = draws(rng, rows, |rng| SCORES[rng.below(9) as usize]);
            let weights = (index % 2 == 1).then(|| draws(rng, rows, |rng| 0.1 + rng.unit()));
            Self { truth, scores, weights }
        })
    }

    /// The weight of the rows of one class whose score is `wanted`.
    fn weight(&self, class: bool, wanted: impl Fn(f64) -> bool) -> f64 {
        let rows =
            (0..self.truth.len()).filter(|&r| self.truth[r] == class && wanted(self.scores[r]));
        rows.map(|row| self.weights.as_ref().map_or(1.0, |all| all[row])).sum()
    }

    /// The weighted mean, over the positive rows, of a function of their score.
    fn mean_over_positives(&self, value: impl Fn(f64) -> f64) -> f64 {
        let rows = (0..self.truth.len()).filter(|&row| self.truth[row]);
        let terms =
            rows.map(|r| self.weights.as_ref().map_or(1.0, |w| w[r]) * value(self.scores[r]));
        terms.sum::<f64>() / self.weight(true, |_| true)
    }

    fn both(&self, wanted: impl Fn(f64) -> bool) -> f64 {
        self.weight(true, &wanted) + self.weight(false, &wanted)
    }

    fn apply<T, E: std::fmt::Debug>(
        &self,
        f: impl Fn(&[bool], &[f64], Option<&[f64]>) -> Result<T, E>,
    ) -> T {
        f(&self.truth, &self.scores, self.weights.as_deref()).unwrap()
    }
}

#[test]
fn ranking_scores_equal_their_definitions() {
    for rows in Ranking::all() {
        let beaten = |own| rows.weight(false, |s| s < own) + rows.weight(false, |s| s == own) / 2.0;
        let wins = rows.mean_over_positives(beaten) / rows.weight(false, |_| true);
        assert_close(rows.apply(auc), wins, "auc");

        let precision = |own| rows.weight(true, |s| s >= own) / rows.both(|s| s >= own);
        assert_close(rows.apply(average_precision), rows.mean_over_positives(precision), "ap");

        let room = |own| rows.weight(true, |_| true) - rows.both(|s| s > own);
        let accepted = |own| (room(own) / rows.both(|s| s == own)).clamp(0.0, 1.0);
        assert_close(rows.apply(break_even), rows.mean_over_positives(accepted), "break-even");
    }
}

#[test]
fn the_cost_curve_is_the_cheapest_threshold_everywhere() {
    for rows in Ranking::all() {
        let roc = rows.apply(RocCurve::new);
        let cheapest = |x: f64| {
            roc.points.iter().map(|at| (1.0 - at.y) * x + at.x * (1.0 - x)).fold(1.0, f64::min)
        };
        let corners = CostCurve::of(&roc).points;
        assert_eq!((corners[0].x, corners[corners.len() - 1].x), (0.0, 1.0));
        for [from, to] in corners.array_windows() {
            assert!(from.x <= to.x);
            assert_close(from.y, cheapest(from.x), "corner");
            let middle = from.x.midpoint(to.x);
            assert_close(from.y.midpoint(to.y), cheapest(middle), "edge");
            let best = roc.points.iter().find(|at| at.threshold == from.threshold).unwrap();
            assert_close(
                (1.0 - best.y) * middle + best.x * (1.0 - middle),
                cheapest(middle),
                "cut",
            );
        }
    }
}

#[test]
fn a_curve_that_encloses_another_has_more_area() {
    let all: Vec<Ranking> = Ranking::all().take(60).collect();
    let mut enclosures = 0;
    for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        let roc = a.apply(RocCurve::new).compare(&b.apply(RocCurve::new));
        let pr = a.apply(PrCurve::new).compare(&b.apply(PrCurve::new));
        let areas =
            [a.apply(auc) - b.apply(auc), a.apply(average_precision) - b.apply(average_precision)];
        for (enclosure, lead) in [roc, pr].into_iter().zip(areas) {
            match enclosure {
                Enclosure::Encloses => assert!(lead > 0.0),
                Enclosure::Enclosed => assert!(lead < 0.0),
                Enclosure::Coincides => assert_close(lead, 0.0, "area"),
                Enclosure::Crosses => assert!(!std::ptr::eq(a, b)),
            }
            enclosures += usize::from(enclosure == Enclosure::Encloses);
        }
    }
    assert!(enclosures > 100);
}

/// Predictions for any task, to be scored by every metric that fits it.
struct Problem {
    task: Task,
    truth: Truth,
    predictions: Predictions,
    counts: Vec<u32>,
}

impl Problem {
    fn all() -> impl Iterator<Item = (Self, Metric)> {
        let prefixed =
            ["micro-f2", "weighted-precision", "macro-recall", "micro-auc", "weighted-auc"];
        let metrics = Metric::ALL.iter().copied().chain(prefixed.map(|name| name.parse().unwrap()));
        let problems = move |metric| (0..60).map(move |index| (Self::new(index), metric));
        metrics.flat_map(problems).filter(|(problem, metric)| metric.fits(&problem.task))
    }

    fn new(index: usize) -> Self {
        let rng = &mut Seed::new(9).nth(index).rng();
        let (rows, classes) = (1 + rng.below(25) as usize, [None, Some(2), Some(3)][index % 3]);
        let truth = match classes {
            Some(count) => Truth::Labels(draws(rng, rows, |rng| rng.below(count as u32))),
            None => Truth::Numbers(draws(rng, rows, |rng| 1.0 + rng.normal())),
        };
        let row = |rng: &mut Rng| {
            let parts = draws(rng, classes.unwrap_or(1), |rng| f64::from(1 + rng.below(4)));
            let whole = if classes.is_some() { parts.iter().sum() } else { 3.0 };
            parts.into_iter().map(|part| part / whole).collect::<Vec<_>>()
        };
        let predictions = Predictions::new(classes, draws(rng, rows, row).concat());
        Self {
            task: task_of(classes),
            truth,
            predictions,
            counts: draws(rng, rows, |rng| rng.below(4)),
        }
    }

    fn score(&self, metric: Metric, rows: &[u32], weights: Option<&[f64]>) -> Score {
        let classes = self.predictions.width();
        let row = |truth| (0..classes).map(|guess| ((3 * truth + guess) % 4) as f64).collect();
        let costs = Costs::new((0..classes).map(row).collect()).unwrap();
        let (truth, predictions) = (self.truth.take(rows), self.predictions.take(rows));
        metric.score(&self.task, &truth, &predictions, weights, Some(&costs))
    }

    fn rows(&self) -> Vec<u32> {
        (0..self.truth.len() as u32).collect()
    }
}

#[test]
fn weight_k_is_k_copies_at_any_scale() {
    for (mut problem, metric) in Problem::all() {
        let counted = problem.counts.iter().zip(0..);
        let copies: Vec<u32> =
            counted.flat_map(|(&count, row)| vec![row; count as usize]).collect();
        let expected = problem.score(metric, &copies, None);

        let (width, classes) = (problem.predictions.width(), problem.predictions.classes());
        let spoil = |(at, &value): (usize, &f64)| {
            if problem.counts[at / width] == 0 { f64::NAN } else { value }
        };
        let spoilt = problem.predictions.values().iter().enumerate().map(spoil).collect();
        problem.predictions = Predictions::new(classes, spoilt);
        for scale in [1.0, 0.1, 5e307, 1e-300] {
            let weights: Vec<f64> =
                problem.counts.iter().map(|&count| f64::from(count) * scale).collect();
            match (problem.score(metric, &problem.rows(), Some(&weights)), expected) {
                (Ok(found), Ok(expected)) => assert_close(found, expected, metric),
                (found, expected) => assert_eq!(found, expected, "{metric}"),
            }
        }
    }
}

#[test]
fn metrics_keep_their_range_and_say_truly_if_they_are_means() {
    let mut not_means = Vec::new();
    for (problem, metric) in Problem::all() {
        let Ok(whole) = problem.score(metric, &problem.rows(), None) else { continue };
        let (low, high) = metric.range(&problem.task);
        assert!((low..=high).contains(&whole), "{metric}: {whole}");

        let alone = problem.rows().into_iter().map(|row| problem.score(metric, &[row], None));
        let mean = alone.sum::<Score>().map(|sum| sum / problem.truth.len() as f64);
        if !mean.is_ok_and(|mean| (mean - whole).abs() < 1e-12) {
            not_means.push(metric);
        }
    }
    for metric in Metric::ALL {
        assert_eq!(metric.is_mean_over_rows(), !not_means.contains(metric), "{metric}");
    }
}

#[test]
fn long_sums_stay_accurate() {
    let truth = vec![0.1; 1_000_003];
    let error = xigua_metrics::mae(&truth, &vec![0.0; truth.len()], None).unwrap();
    assert!((error - 0.1).abs() < 1e-14, "{error}");
}
