//! ROC, precision-recall and cost curves.

use serde::{Deserialize, Serialize};

use crate::Undefined;
use crate::sweep::{Counts, Sweep};

/// A corner of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The distance across.
    pub x: f64,
    /// The height.
    pub y: f64,
    /// The lowest score that is accepted as positive; `None` if none is.
    pub threshold: Option<f64>,
}

/// How one curve lies against another. A learner whose curve encloses another's is at least as
/// good at every threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enclosure {
    /// It is above the other somewhere, and below it nowhere.
    Encloses,
    /// It is below the other somewhere, and above it nowhere.
    Enclosed,
    /// They are the same curve.
    Coincides,
    /// Each is above the other somewhere.
    Crosses,
}

/// The true positive rate (up) against the false positive rate (across).
///
/// ```
/// use xigua_metrics::{Enclosure, RocCurve};
///
/// let ripe = [true, true, false, false];
/// let sharp = RocCurve::new(&ripe, &[0.9, 0.8, 0.3, 0.1], None)?;
/// let blunt = RocCurve::new(&ripe, &[0.5; 4], None)?;
/// assert_eq!(blunt.points.len(), 2);
/// assert_eq!(sharp.compare(&blunt), Enclosure::Encloses);
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "roc_curve")]
pub struct RocCurve {
    /// (0, 0), then a point for each distinct score, highest first. Straight lines join them.
    pub points: Vec<Point>,
}

impl RocCurve {
    /// The curve of rows of both classes.
    pub fn new(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Self, Undefined> {
        let sweep = Sweep::new(truth, scores, weights)?.with_negatives()?;
        let all = sweep.total();
        let rates = |seen: Counts| (seen.negatives / all.negatives, seen.positives / all.positives);
        Ok(Self { points: trace(&sweep, 0.0, rates) })
    }

    /// How this curve lies against `other`.
    pub fn compare(&self, other: &Self) -> Enclosure {
        compare(&self.points, &other.points, |from, to, x| {
            from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x)
        })
    }
}

/// Precision (up) against recall (across).
///
/// ```
/// let curve = xigua_metrics::PrCurve::new(&[true, false, true], &[0.9, 0.8, 0.3], None)?;
/// assert_eq!((curve.points[2].x, curve.points[2].y), (0.5, 0.5));
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "precision_recall_curve")]
pub struct PrCurve {
    /// (0, 1), then a point for each distinct score, highest first. Steps join them: a point's
    /// precision holds back to the recall before it.
    pub points: Vec<Point>,
}

impl PrCurve {
    /// The curve of rows of which at least one is positive.
    pub fn new(truth: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<Self, Undefined> {
        let sweep = Sweep::new(truth, scores, weights)?;
        let positives = sweep.total().positives;
        Ok(Self {
            points: trace(&sweep, 1.0, |seen| (seen.positives / positives, seen.precision())),
        })
    }

    /// How this curve lies against `other`.
    pub fn compare(&self, other: &Self) -> Enclosure {
        compare(&self.points, &other.points, |_, to, _| to.y)
    }
}

/// Drummond and Holte's cost curve: the normalised expected cost at the best threshold (up)
/// against the positive class's fraction of all that could be lost (across).
///
/// ```
/// use xigua_metrics::{CostCurve, RocCurve};
///
/// let guessing = RocCurve::new(&[true, false], &[0.5, 0.5], None)?;
/// assert_eq!(CostCurve::of(&guessing).area(), 0.25);
/// # Ok::<(), xigua_metrics::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostCurve {
    /// The corners from (0, 0) to (1, 0). Each has the threshold that is best from it to the next.
    pub points: Vec<Point>,
}

impl CostCurve {
    /// The lower envelope of the lines from (0, FPR) to (1, FNR), one for each point of `roc`.
    pub fn of(roc: &RocCurve) -> Self {
        let hull = upper_hull(&roc.points);
        // Two thresholds cost the same where their lines meet.
        let meeting = |[from, to]: &[Point; 2]| {
            let x = (to.x - from.x) / (to.x - from.x + (to.y - from.y));
            Point { x, y: (1.0 - to.y) * x + to.x * (1.0 - x), threshold: to.threshold }
        };
        let mut points: Vec<Point> = hull.array_windows().map(meeting).collect();
        if points.first().is_none_or(|first| first.x > 0.0) {
            points.insert(0, Point { x: 0.0, y: 0.0, threshold: None });
        }
        if let Some(&last) = points.last().filter(|last| last.x < 1.0) {
            points.push(Point { x: 1.0, y: 0.0, ..last });
        }
        Self { points }
    }

    /// The area under the curve: the expected total cost, if all conditions are equally likely.
    pub fn area(&self) -> f64 {
        self.points.array_windows().map(|[a, b]| (b.x - a.x) * (a.y + b.y) / 2.0).sum()
    }
}

fn trace(sweep: &Sweep, first_y: f64, place: impl Fn(Counts) -> (f64, f64)) -> Vec<Point> {
    let mut points = vec![Point { x: 0.0, y: first_y, threshold: None }];
    sweep.for_each(|block| {
        let (x, y) = place(block.through);
        points.push(Point { x, y, threshold: Some(block.score()) });
    });
    points
}

fn upper_hull(points: &[Point]) -> Vec<Point> {
    let mut hull: Vec<Point> = Vec::new();
    for &next in points {
        while let [.., a, b] = hull[..]
            && (b.x - a.x) * (next.y - a.y) >= (b.y - a.y) * (next.x - a.x)
        {
            hull.pop();
        }
        if hull.last().is_none_or(|last| (last.x, last.y) != (next.x, next.y)) {
            hull.push(next);
        }
    }
    hull
}

/// Compares `height`s at both ends of every stretch on which neither curve has a corner.
fn compare(curve: &[Point], other: &[Point], height: fn(&Point, &Point, f64) -> f64) -> Enclosure {
    const ROUNDING: f64 = 1e-12;
    let (mut above, mut below) = (false, false);
    let (mut curve, mut other) = (curve, other);
    while let ([a, b, ..], [c, d, ..]) = (curve, other) {
        let (start, end) = (a.x.max(c.x), b.x.min(d.x));
        if end - start > ROUNDING {
            for gap in [start, end].map(|x| height(a, b, x) - height(c, d, x)) {
                above |= gap > ROUNDING;
                below |= gap < -ROUNDING;
            }
        }
        if b.x <= d.x { curve = &curve[1..] } else { other = &other[1..] }
    }
    match (above, below) {
        (true, false) => Enclosure::Encloses,
        (false, true) => Enclosure::Enclosed,
        (false, false) => Enclosure::Coincides,
        (true, true) => Enclosure::Crosses,
    }
}
