"""A fitted model: the content of a `model.json`."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native, _settings, _tables
from ._errors import InputError, warn
from ._tables import Array


@dataclass(frozen=True)
class Explanation:
    """Each feature's Shapley value for each row.

    `base + effects.sum(axis=1)` is the predicted number. For two classes it is about the positive
    class, and for more about the predicted one: in log odds if `in_log_odds`, else a probability.

    Attributes:
        features: The name of each column of `effects`.
        base: For each row, the answer before any feature is known.
        effects: An array of shape (rows, features).
        in_log_odds: Whether they are in log odds.
        is_exact: Whether they were computed, and not estimated by sampling.
    """

    features: list[str]
    base: Array
    effects: Array
    in_log_odds: bool
    is_exact: bool


class Model:
    """A fitted model, from `compare` or `load`. It can be pickled, and shared by threads.

    Its methods take a data frame, a path, one row as a dictionary, or a list of dictionaries, and
    find the features by name. A matrix must have the columns of `features`, in that order. Further
    keywords say how to read a file, as in `date_order="dmy"`.

    Attributes:
        learner: The name of the learner that made it.
        features: The names of its features.
        target: The name of what it predicts.
        classes: The classes, in the order of `predict_proba`'s columns; None for numbers.
    """

    __module__ = "xigua"

    def __init__(self, native: _native.Model, classes: Array | None = None) -> None:
        self._native = native
        self.learner, self.features, self.target = native.learner, native.features, native.target
        names = native.classes
        self.classes = _tables.labels(names) if classes is None and names else classes

    def predict(self, data: Any, **reading: Any) -> Array:
        """Each row's number or class."""
        values, labels = self._answers(data, reading)
        return values[:, 0] if self.classes is None else self.classes[labels]

    def predict_proba(self, data: Any, **reading: Any) -> Array:
        """Each row's probability of each of `classes`."""
        self._check_task("predict_proba", "predict", for_classes=True)
        return self._answers(data, reading)[0]

    def predict_interval(self, data: Any, level: float = 0.9, **reading: Any) -> Array:
        """For each row, a lower and an upper end that hold the true number this often."""
        self._check_task("predict_interval", "predict_set", for_classes=False)
        return np.asarray(self._predict(data, reading, interval=level)["intervals"])

    def predict_set(self, data: Any, level: float = 0.9, **reading: Any) -> list[list[Any]]:
        """For each row, some classes that hold the true one this often."""
        self._check_task("predict_set", "predict_interval", for_classes=True)
        classes = np.asarray(self.classes).tolist()
        sets = self._predict(data, reading, interval=level)["sets"] or []
        return [[classes[label] for label in labels] for labels in sets]

    def explain(self, data: Any, **reading: Any) -> Explanation:
        """How much each feature adds to each row's prediction."""
        return Explanation(**self._predict(data, reading, explain=True)["explanation"] or {})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `model.json`, which `load` and the `xigua` command read."""
        self._native.save(path)

    def summary(self) -> str:
        """Its settings and what it has learned, as `xigua inspect` prints them."""
        return self._native.summary()

    def __repr__(self) -> str:
        return f"<xigua.Model: {self.learner} for {self.target!r}, {len(self.features)} features>"

    def _check_task(self, method: str, other: str, *, for_classes: bool) -> None:
        if for_classes == (self.classes is None):
            task = "numbers" if for_classes else "classes"
            raise InputError(f"this model predicts {task}: call `{other}`, not `{method}`")

    def _answers(self, data: Any, reading: dict[str, Any]) -> "_native.Answers":
        row = None if reading else one_row(data)
        answers = None if row is None else self._native.predict_row(row, False)
        return answers or self._predict(data, reading)["answers"]

    def _predict(
        self,
        data: Any,
        reading: dict[str, Any],
        interval: float | None = None,
        explain: bool = False,
    ) -> "_native.Predicted":
        predicted = self._native.predict(
            _tables.source(data, "data", self.features),
            flags=_settings.as_json({"read": _settings.reading(reading, self.predict)}),
            interval=interval,
            explain=explain,
            blanks_expected=False,
            threads=0,
        )
        warn(predicted["notes"])
        return predicted


def one_row(data: Any) -> dict[str, Any] | list[Any] | None:
    """`data` as `predict_row` takes it, if it may be a single row."""
    if type(data) is dict:
        return data
    is_row = type(data) is np.ndarray and data.ndim == 2 and len(data) == 1
    return data[0].tolist() if is_row and data.dtype.kind in "fiO" else None


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a `model.json`, or the one in a run folder.

    Its classes are booleans or numbers if all their names spell such, and otherwise strings.
    """
    return Model(_native.Model.load(path))
