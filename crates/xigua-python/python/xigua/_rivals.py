"""Fits a user's scikit-learn estimators on the splits of a comparison."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native, _tables
from ._errors import InputError, warn
from ._progress import Progress
from ._settings import spelled
from ._tables import Array


def named(rivals: Any) -> list[tuple[str, Any]]:
    """From one estimator, a list of estimators or of named pairs, or a dictionary."""
    if isinstance(rivals, Mapping):
        rivals = list(rivals.items())
    listed = rivals if isinstance(rivals, list | tuple) else [rivals]
    pairs = [one if isinstance(one, tuple) else (_kind(one), one) for one in listed]
    for name, estimator in pairs:
        if isinstance(estimator, type) or not hasattr(estimator, "fit"):
            raise InputError(f"a rival must be a scikit-learn estimator, not {estimator!r}")
        if [other for other, _ in pairs].count(name) > 1:
            raise InputError(f"two rivals are called {name!r}: name them in a dictionary")
    return pairs


def _kind(estimator: Any) -> str:
    return type(estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator).__name__


class Referee:
    """Gives each rival the rows, the features and the weights that xigua's learners get."""

    def __init__(self, job: _native.Job, data: Any, classes: Array | None) -> None:
        self._job, self._classes = job, classes
        self._features = _features_of(data, job.features)

    def check(self, name: str, rival: Any) -> None:
        from sklearn.base import is_classifier, is_regressor

        is_unsuited = is_classifier if self._classes is None else is_regressor
        if hasattr(rival, "__sklearn_tags__") and is_unsuited(rival):
            task = "numbers" if self._classes is None else "classes"
            raise InputError(f"{name} does not predict {task}, which the target holds")
        if name in self._job.learners:
            raise InputError(f"{name!r} is both a learner and a rival: rename the rival")
        if self._classes is not None and self._job.ranks_by_scores and not self._scorer(rival):
            raise InputError(
                f"{name} gives no probabilities, which the first metric needs: wrap it in "
                'CalibratedClassifierCV, or give metrics="accuracy"'
            )

    def judge(self, name: str, rival: Any, progress: Progress) -> None:
        parts = []
        for split in range(self._job.splits):
            progress.show(name, split, self._job.splits)
            train, test = self._job.split(split)
            try:
                answers = self._answers(self.fit(name, rival, train), self._rows(test))
            except Exception as error:
                error.add_note(f"This came from the rival {name!r}, on split {split}.")
                raise
            parts.append({"split": np.full(len(test), split), "row": test, **answers})
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        self._job.add(name, _tables.source(columns, f"the predictions of {name}"))

    def fit(self, name: str, rival: Any, train: "_native.TrainingRows") -> Any:
        from sklearn.base import clone

        truth, model, keywords = train["truth"], clone(rival), {}
        if train["weights"] is not None:
            key = _weight_keyword(model)
            warn(
                [] if key else [f"{name} takes no sample_weight, so it is fitted without weights."]
            )
            keywords = {key: train["weights"]} if key else {}
        y = truth if self._classes is None else self._classes[truth.astype(int)]
        model.fit(self._rows(train["rows"]), y, **keywords)
        return model

    def _rows(self, rows: Array) -> Any:
        is_arrow_like = _tables.library_of(self._features) in ("pandas", "pyarrow")
        return self._features.take(rows) if is_arrow_like else self._features[rows]

    def _scorer(self, rival: Any) -> str | None:
        """Margins order the rows as probabilities would, and can stand in only for that."""
        methods = ["predict_proba"] + (
            [] if self._job.reads_probabilities else ["decision_function"]
        )
        return next((method for method in methods if hasattr(rival, method)), None)

    def _answers(self, model: Any, rows: Any) -> dict[str, Array]:
        predicted = np.ravel(model.predict(rows))
        if self._classes is None:
            return {"prediction": predicted.astype(float)}
        names = dict(zip(map(spelled, self._classes), self._job.classes or (), strict=True))
        # CatBoost spells boolean classes as Python prints them.
        names |= {str(one): names[spelled(one)] for one in self._classes}
        answers = {"prediction": np.array([names[spelled(one)] for one in predicted], dtype=object)}
        if method := self._scorer(model):
            scores = np.asarray(getattr(model, method)(rows), dtype=float)
            shares = scores if method == "predict_proba" else _squashed(scores)
            # A class that the training rows lack has probability 0.
            answers |= {f"p_{name}": np.zeros(len(predicted)) for name in names.values()}
            for label, column in zip(model.classes_, shares.T, strict=True):
                answers[f"p_{names[spelled(label)]}"] = column
        return answers


def _squashed(margins: Array) -> Array:
    """A softmax that keeps even huge margins apart."""
    per_class = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
    weights = np.exp(np.arcsinh(per_class))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _weight_keyword(model: Any) -> str | None:
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(model, "steps"):
        step, last = model.steps[-1]
        inner = _weight_keyword(last)
        return inner and f"{step}__{inner}"
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return _weight_keyword(model.estimator)
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


def _features_of(data: Any, features: list[str]) -> Any:
    library = _tables.library_of(data)
    if library is None and _tables.has_names(data):
        raise InputError("`rivals` need `data` as a pandas, polars or pyarrow frame, or a matrix")
    if library is None:
        return np.asarray(data)[:, [int(feature) - 1 for feature in features]]
    if library == "pandas" and set(data.index.names) & set(features):
        data = data.reset_index()
    # xigua trims names, and numbers a column that has none.
    headings = enumerate(_tables.headings(data), 1)
    known = {str(heading).strip() or str(number): heading for number, heading in headings}
    if lacking := [feature for feature in features if feature not in known]:
        raise InputError(
            f"`rivals` cannot find the feature {lacking[0]!r}: give it a name of its own"
        )
    kept = [known[feature] for feature in features]
    return data[kept] if library == "pandas" else data.select(kept)
