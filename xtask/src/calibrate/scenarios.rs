//! What is simulated.

use xigua_ensemble::{Blend, Effort, GradientBoosting, Preprocess, RandomForest};
use xigua_experiment::LearnerSpec;
use xigua_metrics::Metric;
use xigua_models::{Baseline, LeastSquares, Logistic};
use xigua_split::Protocol;
use xigua_trees::DecisionTree;

use super::real::RealTable;
use super::world::{Outcome, Rows, World};

/// Learners on tables from one world.
#[derive(Clone, Debug)]
pub(super) struct Scenario {
    pub(super) world: World,
    pub(super) rows: usize,
    pub(super) equal: Kind,
    pub(super) better: Kind,
    /// Whether the last of the equal learners is the baseline, which on noise is as good as they.
    has_baseline: bool,
    /// Whether a [`Wild`](super::wild::Wild) copy of an equal learner takes part too.
    pub(super) has_wild_rival: bool,
    /// A table whose samples take the place of the world's. All learners then see all of its features.
    pub(super) table: Option<RealTable>,
    pub(super) protocol: Protocol,
    /// Each ranks the same fits in turn.
    pub(super) metrics: &'static [Metric],
    /// How many tables are drawn.
    pub(super) trials: usize,
}

/// The learners are small, so that thousands of experiments take seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Linear,
    Ridge,
    /// Least squares as the default learners have it.
    Clipped,
    Tree,
    Shallow,
    Forest,
    Boosting,
    Blend,
}

const EVEN: Outcome = Outcome::Above(0.0);
/// One row in ten, and one in forty.
const RARE: [Outcome; 2] = [Outcome::Above(1.28), Outcome::Above(1.96)];
const OTHERS_OF_CLASSES: [Metric; 4] =
    [Metric::F1, Metric::BalancedAccuracy, Metric::AveragePrecision(None), Metric::LogLoss];

/// Every scenario. The slopes of the better learner are set for it to be found about half the time.
pub(super) fn all() -> Vec<Scenario> {
    [by_world(), by_effort()].concat()
}

fn by_world() -> Vec<Scenario> {
    use Kind::{Boosting, Clipped, Forest, Linear, Ridge, Shallow, Tree};
    use Outcome::{Classes, HeavyTailed, Number, Skewed};
    let hold_out = |repeats| Protocol::HoldOut { test_fraction: 0.2, repeats };
    let forward = Protocol::FORWARD;
    let noise = |better| [0.0, 0.0, better];
    let new = Scenario::new;
    vec![
        new(Linear, 50, EVEN, [0.8, 0.4, 1.8], 1000),
        new(Linear, 50, Number, [0.8, 0.3, 1.0], 1000),
        new(Linear, 200, EVEN, noise(0.4), 1000).features(12),
        new(Linear, 200, EVEN, [0.8, 0.4, 0.9], 1000),
        new(Linear, 200, Number, [0.8, 0.0, 0.35], 1000),
        new(Linear, 1000, EVEN, noise(0.17), 600),
        new(Linear, 5000, EVEN, [0.8, 0.4, 0.49], 300),
        new(Linear, 5000, Number, [0.8, 0.4, 0.46], 600),
        new(Ridge, 200, Number, noise(0.3), 1000),
        new(Tree, 50, EVEN, noise(1.3), 1000),
        new(Tree, 200, EVEN, [0.8, 0.4, 1.1], 600),
        new(Tree, 200, Number, [0.8, 0.4, 0.85], 400),
        new(Shallow, 200, EVEN, noise(0.55), 1000),
        new(Shallow, 5000, EVEN, [0.8, 0.4, 0.55], 100).features(2),
        new(Forest, 50, EVEN, noise(1.2), 500),
        new(Forest, 200, EVEN, [0.8, 0.4, 1.0], 300),
        new(Forest, 100, Number, [0.8, 0.4, 0.9], 400),
        new(Boosting, 150, EVEN, noise(0.6), 300),
        new(Forest, 100, EVEN, [1.2, 0.3, 0.8], 300).against(Linear),
        new(Linear, 50, EVEN, noise(0.7), 1000).features(1).with_baseline(),
        new(Linear, 200, EVEN, noise(0.35), 1000).with_baseline(),
        new(Tree, 200, EVEN, noise(0.7), 600).with_baseline(),
        new(Linear, 300, Classes(5), [0.8, 0.4, 1.0], 400),
        new(Linear, 300, Classes(5), noise(0.5), 400),
        new(Shallow, 600, Classes(20), [0.8, 0.4, 1.2], 200),
        new(Linear, 300, EVEN, [0.8, 0.4, 1.0], 600).of(Rows::Weighted),
        new(Linear, 300, Number, [0.8, 0.3, 0.7], 600).of(Rows::Weighted),
        new(Tree, 200, EVEN, noise(0.9), 400).of(Rows::Weighted),
        new(Linear, 200, RARE[0], [0.6, 0.0, 0.75], 1000),
        new(Linear, 200, RARE[1], [0.6, 0.0, 1.3], 600),
        new(Linear, 1000, RARE[1], [0.6, 0.3, 0.85], 400),
        new(Tree, 300, RARE[0], [0.6, 0.0, 1.1], 400),
        new(Linear, 500, HeavyTailed, [0.8, 0.3, 0.5], 1000),
        new(Linear, 200, EVEN, [0.6, 0.3, 1.0], 1000).of(Rows::Grouped),
        new(Linear, 200, Number, [0.6, 0.3, 0.75], 1000).of(Rows::Grouped),
        new(Tree, 200, EVEN, noise(0.9), 500).of(Rows::Grouped),
        new(Linear, 300, EVEN, [0.6, 0.3, 1.0], 1000).of(Rows::Timed).by(forward),
        new(Linear, 300, Number, [0.6, 0.3, 0.8], 1000).of(Rows::Timed).by(forward),
        new(Tree, 300, EVEN, noise(0.9), 1000).of(Rows::Timed).by(forward),
        new(Linear, 150, EVEN, noise(0.65), 600).equals(6),
        new(Linear, 150, Number, [0.8, 0.3, 0.95], 600).equals(6),
        new(Tree, 100, EVEN, noise(1.3), 400).equals(6),
        new(Linear, 100, EVEN, noise(0.0), 200).equals(20),
        new(Tree, 100, EVEN, noise(0.0), 150).equals(20),
        new(Linear, 200, EVEN, noise(0.5), 1000).by(Protocol::k_fold(10, 1)),
        new(Linear, 200, EVEN, noise(0.45), 1000).by(Protocol::k_fold(5, 3)),
        new(Linear, 200, EVEN, noise(0.4), 600).by(hold_out(100)),
        new(Linear, 500, EVEN, [0.8, 0.4, 1.1], 1000).by(hold_out(1)),
        new(Tree, 500, Number, [0.8, 0.4, 0.9], 1000).by(hold_out(1)),
        new(Linear, 100, Number, [0.8, 0.3, 0.8], 600).by(Protocol::LeaveOneOut),
        new(Linear, 100, EVEN, noise(0.6), 600).by(Protocol::Bootstrap { repeats: 30 }),
        new(Linear, 600, EVEN, [0.8, 0.4, 0.7], 200).on(&OTHERS_OF_CLASSES),
        new(Linear, 600, Number, [0.8, 0.4, 0.6], 400).on(&[Metric::Mae, Metric::Rmse, Metric::R2]),
        new(Linear, 60, Number, [0.8, 0.3, 1.0], 1000).on(&[Metric::Rmse, Metric::R2]),
        new(Linear, 200, RARE[0], [1.0, 0.5, 1.8], 400)
            .on(&[Metric::F1, Metric::AveragePrecision(None)]),
        new(Linear, 300, Number, [0.8, 0.3, 0.65], 1000).with_wild_rival(),
        new(Tree, 200, Number, [0.8, 0.4, 0.85], 400).with_wild_rival(),
        new(Linear, 100, Skewed, [0.8, 0.3, 1.2], 1000),
        new(Linear, 500, Skewed, [0.8, 0.3, 0.7], 1000),
        new(Forest, 200, Skewed, [0.8, 0.4, 1.1], 300),
        new(Linear, 300, Number, [0.6, 0.3, 1.1], 1000).of(Rows::Drifting).by(forward),
        new(Linear, 300, EVEN, [0.6, 0.3, 1.3], 1000).of(Rows::Drifting).by(forward),
        new(Linear, 600, EVEN, [0.8, 0.4, 0.85], 600).features(1).of(Rows::Counted),
        new(Tree, 600, EVEN, noise(0.45), 400).features(1).of(Rows::Counted),
        new(Forest, 400, Number, noise(0.0), 200)
            .against(Linear)
            .sampling("AER", "CPS1988", "wage"),
        new(Forest, 100, Number, noise(0.0), 300)
            .against(Linear)
            .sampling("AER", "CPS1988", "wage"),
        new(Forest, 400, Number, noise(0.0), 200)
            .against(Clipped)
            .sampling("ggplot2", "diamonds", "price"),
        new(Forest, 300, EVEN, noise(0.0), 200).against(Linear).sampling(
            "modeldata",
            "credit_data",
            "Status",
        ),
    ]
}

/// Each number of splits that the default learners get, on tables of the sizes that get it.
fn by_effort() -> Vec<Scenario> {
    use Kind::{Blend, Forest, Linear, Shallow, Tree};
    use Outcome::{Classes, Number, Skewed};
    let new = Scenario::new;
    let small = [
        new(Linear, 200, EVEN, [0.0, 0.0, 0.5], 1000),
        new(Linear, 1000, Number, [0.8, 0.4, 0.55], 1000),
        new(Tree, 200, Number, [0.8, 0.4, 0.9], 600),
        new(Forest, 200, EVEN, [0.8, 0.4, 1.1], 400),
        new(Linear, 300, Classes(5), [0.8, 0.4, 1.1], 400),
        new(Linear, 200, RARE[0], [0.6, 0.0, 0.85], 1000),
        new(Linear, 500, Skewed, [0.8, 0.3, 0.75], 1000),
        new(Linear, 200, EVEN, [0.6, 0.3, 1.1], 1000).of(Rows::Grouped),
        new(Linear, 150, EVEN, [0.0, 0.0, 0.7], 600).equals(6),
    ];
    let medium = [
        new(Linear, 2000, EVEN, [0.8, 0.4, 0.55], 600),
        new(Linear, 2000, EVEN, [0.0, 0.0, 0.2], 600).equals(6),
        new(Linear, 2000, Skewed, [0.8, 0.3, 0.5], 600),
        new(Linear, 2000, RARE[1], [0.6, 0.3, 0.7], 400),
        new(Shallow, 2000, EVEN, [0.8, 0.4, 0.65], 400).features(2),
    ];
    let large = [
        new(Linear, 5000, EVEN, [0.8, 0.4, 0.5], 600),
        new(Linear, 5000, Skewed, [0.8, 0.3, 0.45], 600),
        new(Linear, 5000, RARE[1], [0.6, 0.3, 0.55], 400),
        new(Shallow, 5000, EVEN, [0.8, 0.4, 0.57], 400).features(2),
    ];
    let with_blend = [
        new(Blend, 150, EVEN, [0.8, 0.4, 1.1], 100).features(2),
        new(Blend, 150, Number, [0.8, 0.3, 0.8], 100).features(2),
        new(Forest, 300, EVEN, [0.0; 3], 100).against(Blend).sampling(
            "modeldata",
            "credit_data",
            "Status",
        ),
    ];
    let each = |scenarios: &[Scenario], repeats, folds| {
        scenarios
            .iter()
            .map(|scenario| scenario.clone().by(Protocol::k_fold(folds, repeats)))
            .collect::<Vec<_>>()
    };
    let all = [
        each(&small, 2, 5),
        each(&small, 3, 10),
        each(&medium, 5, 5),
        each(&large, 2, 3),
        each(&large, 2, 5),
        each(&with_blend, 3, 10),
    ];
    all.concat()
}

impl Scenario {
    /// Two equal learners and a better one, each with five features of its own, by 10 x 10 folds.
    fn new(kind: Kind, rows: usize, outcome: Outcome, slopes: [f64; 3], trials: usize) -> Self {
        let [shared, equal, better] = slopes;
        let metrics: &[Metric] = match outcome {
            Outcome::Above(_) => &[Metric::AUC, Metric::Accuracy],
            Outcome::Classes(_) => &[Metric::Accuracy, Metric::BalancedAccuracy],
            Outcome::Number | Outcome::HeavyTailed | Outcome::Skewed => &[Metric::Mse],
        };
        let world = World {
            rows: Rows::Independent,
            outcome,
            equals: 2,
            features: 5,
            shared,
            equal,
            better,
        };
        Self {
            world,
            rows,
            equal: kind,
            better: kind,
            has_baseline: false,
            has_wild_rival: false,
            table: None,
            protocol: Protocol::default(),
            metrics,
            trials,
        }
    }

    fn features(self, features: usize) -> Self {
        Self { world: World { features, ..self.world }, ..self }
    }

    fn equals(self, equals: usize) -> Self {
        Self { world: World { equals, ..self.world }, ..self }
    }

    fn of(self, rows: Rows) -> Self {
        Self { world: World { rows, ..self.world }, ..self }
    }

    fn against(self, better: Kind) -> Self {
        Self { better, ..self }
    }

    fn with_baseline(self) -> Self {
        Self { has_baseline: true, ..self }
    }

    fn with_wild_rival(self) -> Self {
        Self { has_wild_rival: true, ..self }
    }

    fn sampling(self, package: &'static str, item: &'static str, target: &'static str) -> Self {
        Self { table: Some(RealTable { package, item, target }), ..self }
    }

    fn by(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    fn on(self, metrics: &'static [Metric]) -> Self {
        Self { metrics, ..self }
    }

    /// Whether the last learner's features tell more than the others'.
    pub(super) fn has_better(&self) -> bool {
        self.world.better > self.world.equal
    }

    /// The learner of this number, which is also its name.
    pub(super) fn learner(&self, number: usize) -> LearnerSpec {
        let kind = if number < self.world.equals { self.equal } else { self.better };
        let learner: LearnerSpec = match kind {
            _ if self.has_baseline && number + 1 == self.world.equals => Baseline::default().into(),
            Kind::Linear if !self.world.outcome.cuts().is_empty() => Logistic::default().into(),
            Kind::Linear => LeastSquares::default().into(),
            Kind::Ridge => LeastSquares { l2: self.rows as f64, ..Default::default() }.into(),
            Kind::Clipped => {
                LearnerSpec::from(LeastSquares::default()).preprocessed([Preprocess::Clip])
            }
            Kind::Blend => Blend { effort: Some(Effort::Quick), metric: None }.into(),
            Kind::Tree => DecisionTree::default().into(),
            Kind::Shallow => DecisionTree { max_depth: Some(3), ..Default::default() }.into(),
            Kind::Forest => RandomForest { trees: 10, ..Default::default() }.into(),
            Kind::Boosting => {
                GradientBoosting { rounds: 10, max_depth: 3, ..Default::default() }.into()
            }
        };
        let learner = learner.named(number.to_string());
        if self.table.is_some() { learner } else { learner.on_columns(self.world.columns(number)) }
    }

    /// What sets it apart, in words.
    pub(super) fn name(&self) -> String {
        let World { rows, outcome, equals, shared, equal, .. } = self.world;
        let kind = |kind: Kind| format!("{kind:?}").to_lowercase();
        let classes = outcome.cuts().len() + 1;
        let traits = [
            Some(format!("{}, {} rows", kind(self.equal), self.rows)),
            (self.better != self.equal).then(|| format!("against {}", kind(self.better))),
            self.table.map(|table| format!("samples of {}", table.item)),
            (self.table.is_none() && shared == 0.0 && equal == 0.0).then(|| "noise".to_owned()),
            self.has_wild_rival.then(|| "with a wild rival".to_owned()),
            (outcome == Outcome::Skewed).then(|| "skewed".to_owned()),
            self.has_baseline.then(|| "with the baseline".to_owned()),
            (classes > 2).then(|| format!("{classes} classes")),
            (outcome == RARE[0]).then(|| "10% class".to_owned()),
            (outcome == RARE[1]).then(|| "2.5% class".to_owned()),
            (outcome == Outcome::HeavyTailed).then(|| "heavy tails".to_owned()),
            (rows != Rows::Independent).then(|| format!("{rows:?}").to_lowercase()),
            (equals > 2).then(|| format!("{equals} learners")),
            (self.protocol != Protocol::default()).then(|| self.protocol.to_string()),
        ];
        traits.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
