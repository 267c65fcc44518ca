"""How often the shipped model's 90% intervals and sets hold the test rows' targets.

The peer is MAPIE's split conformal method around CatBoost, which holds a fifth of the training
rows out. Widths are compared after both are scaled about their centres to cover exactly 90%.
"""

import io
import statistics
import tempfile
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from cases import Case
from entrants import Runner, output_of
from peer import filled, text_columns
from tables import TARGET

LEVEL = 0.9
HEADINGS = ["Table", "Rows", "Covered", "Each fifth, or the rarest class", "MAPIE covers"]
HEADINGS += ["Width over MAPIE's", "At equal coverage"]

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class Coverage:
    rows: int
    share: float
    parts: list[float]
    peer: tuple[float, float, float] | None = None

    def cells(self) -> list[str]:
        parts = " ".join(f"{part:.3f}" for part in self.parts)
        peer = [f"{figure:.3f}" for figure in self.peer] if self.peer else [""] * 3
        return [f"{self.rows:,}", f"{self.share:.3f}", parts, *peer]


def mapie(case: Case) -> Array:
    from catboost import CatBoostRegressor
    from mapie.regression import SplitConformalRegressor

    train = pd.read_csv(case.train).sample(frac=1, random_state=0)
    y, test = train.pop(TARGET), pd.read_csv(case.test).drop(columns=TARGET)
    text, cut = text_columns(train), len(train) * 4 // 5
    model = CatBoostRegressor(verbose=False, allow_writing_files=False, cat_features=text)
    x = filled(train, text)
    # MAPIE tries a model that names its width on a row of zeros, which are no categories.
    fitted = SimpleNamespace(
        fit=model.fit, predict=model.fit(x[:cut], y[:cut]).predict, fitted_=True
    )
    conformal = SplitConformalRegressor(fitted, confidence_level=LEVEL)
    _, ends = conformal.conformalize(x[cut:], y[cut:]).predict_interval(filled(test, text))
    return np.asarray(ends[:, :, 0])


def widths(ends: Array, y: Array) -> tuple[float, float]:
    """The mean width, as it is and when scaled to the level."""
    radius = np.maximum(np.diff(ends)[:, 0] / 2, 1e-12)
    scale = np.quantile(np.abs(y - ends.mean(axis=1)) / radius, LEVEL)
    return float(2 * radius.mean()), float(2 * radius.mean() * scale)


def measure(runner: Runner, case: Case, effort: str) -> Coverage:
    with tempfile.TemporaryDirectory() as run:
        runner.experiment(case, run, "--effort", effort)
        csv = output_of([runner.xtask, "xigua", "predict", run, case.test, "--interval", LEVEL])
    found = pd.read_csv(io.StringIO(csv), dtype={"set": str})
    truth = pd.read_csv(case.test, usecols=[TARGET], dtype=str)[TARGET]
    if case.classes:
        sets = zip(truth, found["set"], strict=True)
        held = pd.Series([label in labels.split("|") for label, labels in sets])
        rarest = held[truth == truth.value_counts().idxmin()]
        return Coverage(len(held), held.mean(), [rarest.mean()])
    y, ours, theirs = truth.astype(float), found[["lower", "upper"]].to_numpy(), mapie(case)
    held, fifth = (
        y.between(*ours.T),
        pd.qcut(found.prediction.rank(method="first"), 5, labels=False),
    )
    plain, equal = np.divide(widths(ours, y.to_numpy()), widths(theirs, y.to_numpy()))
    peer = (y.between(*theirs.T).mean(), plain, equal)
    return Coverage(len(held), held.mean(), list(held.groupby(fifth).mean()), peer)


def mean(tables: list[Coverage]) -> Coverage:
    """Of tables that all have classes, or all numbers."""
    parts = list(np.mean([table.parts for table in tables], axis=0))
    rows, share = sum(table.rows for table in tables), statistics.mean(t.share for t in tables)
    if not (peers := [table.peer for table in tables if table.peer]):
        return Coverage(rows, share, parts)
    covered, *ratios = zip(*peers, strict=True)
    plain, equal = map(statistics.geometric_mean, ratios)
    return Coverage(rows, share, parts, (statistics.mean(covered), plain, equal))
