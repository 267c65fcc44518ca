"""What is timed: each learner's settings, peers and tables. A new learner is one more entry."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

import column_generation
import libraries
import rust_bridge
import searches
from peer import Peer, Settings
from tables import TABLES

Job = Literal["folds", "fit", "predict"]


@dataclass(frozen=True)
class Case:
    """Cross-validation, one fit on a hold-out, or prediction of the whole table."""

    table: str
    job: Job = "folds"
    folds: int = 10

    def __str__(self) -> str:
        return f"{self.folds} folds" if self.job == "folds" else self.job


@dataclass(frozen=True)
class Contest:
    """One kind of learner against its peers."""

    kind: str  # As in a plan, with "tuned-" or "sampled-" in front for another use of it.
    target: int  # The ratio that it aims for in cross-validation.
    settings: Settings
    peers: list[Peer]
    cases: list[Case]
    exact: bool = False  # Whether there is one right answer, which all must reach.
    log_loss: bool = False  # Whether log loss counts as quality.

    @property
    def learner(self) -> str:
        return self.kind.removeprefix("tuned-").removeprefix("sampled-")

    def target_for(self, case: Case) -> int:
        return self.target if case.job == "folds" else 2

    def peers_for(self, case: Case, rows: int, classes: int) -> list[Peer]:
        def suits(peer: Peer) -> bool:
            takes_task = classes <= peer.max_classes and (classes > 0 or peer.takes_numbers)
            has_model = peer.fit is not None or case.job != "predict"
            return takes_task and has_model and rows <= peer.max_rows

        return [peer for peer in self.peers if suits(peer)]


def folds(*tables: str, count: int = 10) -> list[Case]:
    return [Case(table, folds=count) for table in tables]


SMALL = folds("wdbc", "spambase", "magic")
AWKWARD = folds("voters", "grants", "crashes", "movies", "houses", "mothers", count=3)
SHAPES = [*folds("wide"), *folds("classes", "zeros", "levels", "gaps", count=2)]
AWKWARD_CLASSES = [case for case in AWKWARD if TABLES[case.table].classes]
TREES = [*SMALL, *folds("letter", "diamonds"), Case("large", folds=2), *AWKWARD, *SHAPES]
LARGE = [
    Case("million", "fit"),
    Case("tenth-of-tall", "fit"),
    Case("tall", "fit"),
    Case("magic", "predict"),
    Case("large", "predict"),
]

LINEAR = Peer("", dtype=np.float64)
LOGISTIC = replace(LINEAR, standardised=True, iterative=True)
BOOSTER = Peer("", layout="codes", takes_gaps=True)
MEMBERS: list[Settings] = [{"kind": "logistic"}, {"kind": "tree", "max_depth": 6}]
MIXED: dict[str, Settings] = {
    "voting": {"learners": MEMBERS},
    "stacking": {"learners": MEMBERS},
    "calibrated": {"base": MEMBERS[1], "method": "isotonic"},
}

CONTESTS = [
    Contest(
        "least-squares",
        target=4,
        settings={},
        peers=[
            replace(LINEAR, name="cvmatrix", loop=libraries.cvmatrix_least_squares),
            replace(LINEAR, name="oneDAL", fit=libraries.onedal_least_squares),
            replace(LINEAR, name="scikit-learn", fit=libraries.sklearn_least_squares),
        ],
        cases=[
            *folds("diamonds", "large-numbers", "movies"),
            Case("large-numbers", "predict"),
        ],
        exact=True,
    ),
    Contest(
        "tuned-least-squares",
        target=20,
        settings={"tune.l2": np.logspace(-3, 3, 20).tolist(), "search.folds": 5},
        peers=[replace(LINEAR, name="scikit-learn", fit=searches.sklearn_ridge, standardised=True)],
        cases=[*folds("quakes"), *folds("diamonds", count=3)],
    ),
    Contest(
        "logistic",
        target=4,
        settings={"l2": 1.0},
        peers=[
            replace(
                LOGISTIC,
                name="scikit-learn-lbfgs",
                fit=partial(libraries.sklearn_logistic, "lbfgs"),
            ),
            replace(
                LOGISTIC,
                name="scikit-learn-newton",
                fit=partial(libraries.sklearn_logistic, "newton-cholesky"),
            ),
            replace(LOGISTIC, name="oneDAL", fit=libraries.onedal_logistic),
            replace(
                LOGISTIC,
                name="linfa",
                fit=partial(rust_bridge.fit, "linfa-logistic"),
                in_rust=True,
                max_rows=20_000,
                max_classes=2,
            ),
        ],
        cases=[*SMALL, *folds("letter", "large"), *AWKWARD_CLASSES, *SHAPES, *LARGE],
        exact=True,
    ),
    Contest(
        "glm",
        target=3,
        settings={"family": "poisson"},
        peers=[replace(LINEAR, name="glum", fit=libraries.glum_glm, iterative=True)],
        cases=folds("quakes", "diamonds", "large-counts", "movies"),
        exact=True,
    ),
    Contest(
        "neural-network",
        target=3,
        settings={"hidden": [100], "epochs": 20, "batch_size": 200, "early_stopping": 0},
        peers=[Peer("scikit-learn", libraries.sklearn_network, standardised=True)],
        cases=[*TREES, Case("large", "predict")],
    ),
    Contest(
        "tree",
        target=5,
        settings={},
        peers=[
            Peer("scikit-learn", libraries.sklearn_tree, takes_gaps=True, threaded=False),
            Peer(
                "linfa",
                partial(rust_bridge.fit, "linfa-tree"),
                dtype=np.float64,
                in_rust=True,
                threaded=False,
                max_rows=5_000,
                takes_numbers=False,
            ),
        ],
        cases=[*TREES, *LARGE],
    ),
    Contest(
        "random-forest",
        target=3,
        settings={"trees": 100},
        peers=[
            Peer("oneDAL", libraries.onedal_forest),
            Peer("scikit-learn", libraries.sklearn_forest, takes_gaps=True, threaded=False),
        ],
        cases=[*TREES, *LARGE],
    ),
    Contest(
        "bagging",
        target=3,
        settings={"members": 50},
        peers=[Peer("oneDAL", libraries.onedal_bagging)],
        cases=TREES,
    ),
    Contest(
        "gradient-boosting",
        target=3,
        settings={
            "rounds": 100,
            "max_depth": 6,
            "learning_rate": 0.1,
            "l2": 1.0,
            "min_child_weight": 1.0,
        },
        peers=[
            replace(BOOSTER, name="LightGBM", fit=libraries.lightgbm_boosting),
            replace(
                BOOSTER,
                name="LightGBM-quantised",
                fit=partial(libraries.lightgbm_boosting, quantised=True),
            ),
            Peer("scikit-learn", libraries.sklearn_boosting, takes_gaps=True),
            replace(BOOSTER, name="XGBoost", fit=libraries.xgboost_boosting),
            replace(BOOSTER, name="CatBoost", fit=libraries.catboost_boosting, layout="one-hot"),
            replace(
                BOOSTER, name="hessboost", fit=partial(rust_bridge.fit, "hessboost"), in_rust=True
            ),
        ],
        cases=[*(replace(c, folds=3) if c.table == "letter" else c for c in TREES), *LARGE],
        log_loss=True,
    ),
    Contest(
        "sampled-gradient-boosting",
        target=5,
        settings={
            "rounds": 600,
            "max_depth": 8,
            "learning_rate": 0.05,
            "l2": 1.0,
            "min_child_weight": 1.0,
            "row_fraction": 0.7,
            "column_fraction": 0.6,
        },
        peers=[
            replace(BOOSTER, name="LightGBM", fit=libraries.lightgbm_boosting),
            replace(BOOSTER, name="XGBoost", fit=libraries.xgboost_boosting),
            replace(
                BOOSTER, name="hessboost", fit=partial(rust_bridge.fit, "hessboost"), in_rust=True
            ),
        ],
        cases=[*folds("spambase", "magic", "houses", "voters", "diamonds", "large", count=2)],
        log_loss=True,
    ),
    Contest(
        "tuned-gradient-boosting",
        target=5,
        settings={
            "tune.rounds": [50, 100, 150, 200],
            "tune.max_depth": [2, 4, 6],
            "search.folds": 3,
            "learning_rate": 0.1,
            "l2": 1.0,
            "min_child_weight": 1.0,
        },
        peers=[Peer("LightGBM", searches.lightgbm_boosting, takes_gaps=True)],
        cases=folds("wdbc", "magic", count=3),
    ),
    Contest(
        "adaboost",
        target=30,
        settings={"rounds": 100},
        peers=[Peer("scikit-learn", libraries.sklearn_adaboost, threaded=False)],
        cases=[*SMALL, *AWKWARD_CLASSES, *SHAPES],
    ),
    Contest(
        "lpboost",
        target=2,
        settings={"nu": 0.2, "rounds": 2000, "tolerance": 1e-6},
        peers=[Peer("HiGHS", column_generation.highs_lpboost, dtype=np.float64, max_classes=2)],
        cases=folds("wdbc", "spambase"),
    ),
    *(
        Contest(
            kind,
            target=2,
            settings=settings,
            peers=[Peer("scikit-learn", partial(libraries.sklearn_mixed, kind), standardised=True)],
            cases=[*SMALL, *AWKWARD_CLASSES],
        )
        for kind, settings in MIXED.items()
    ),
]
