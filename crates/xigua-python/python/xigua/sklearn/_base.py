"""What the estimators share: scikit-learn's conventions around one native fit."""

import os
import re
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from .. import _native, _settings, _tables
from .._errors import InputError, warn
from .._model import Model, one_row
from .._tables import Array

_NO_FLAGS = _settings.as_json({})


def setting(key: str, default: Any = None) -> Any:
    """A parameter that a plan knows by another `key`."""
    return field(default=default, metadata={"key": key})


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    _kind: ClassVar[str]

    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits a model. A row of weight k counts as k rows."""
        data = self._read(X, reset=True)
        if y is None:
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(data if isinstance(data, np.ndarray) else X, y)
        weights = None if sample_weight is None else _weights(sample_weight, len(y))
        try:
            # As in any estimator, a column is a feature even if it looks like an identifier.
            keep = {"keep": [] if self._is_of_matrix_ else self._inputs_}
            keys = {"seed": self._seed(), "learners": [self._learner()], "data": keep}
            plan = _settings.as_json(keys)
            native, notes = _native.fit(plan, data, self._truth(y), weights, self._threads())
        except InputError as error:
            raise InputError(self._in_own_words(str(error))) from None
        warn(map(self._in_own_words, notes))
        self.model_ = self._model(native)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _learner(self) -> dict[str, Any]:
        """Its keys in a plan."""
        return {"kind": self._kind} | {key: getattr(self, own) for key, own in self._keys().items()}

    def _keys(self) -> dict[str, str]:
        own = (one for one in fields(self) if one.name not in ("random_state", "n_jobs"))
        return {one.metadata.get("key", one.name): one.name for one in own}

    def _in_own_words(self, message: str) -> str:
        keys = self._keys() | {"seed": "random_state"}
        return re.sub(r"`(\w+)`", lambda found: f"`{keys.get(found[1], found[1])}`", message)

    def _truth(self, y: Array) -> Any:
        return np.asarray(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"))

    def _model(self, native: _native.Model) -> Model:
        return Model(native)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _threads(self) -> int:
        jobs = -1 if self.n_jobs is None else self.n_jobs
        if not isinstance(jobs, Integral) or jobs == 0:
            raise InputError(f"`n_jobs` must be a whole number other than 0, not {jobs!r}")
        return (
            0 if jobs == -1 else int(jobs if jobs > 0 else max((os.cpu_count() or 1) + 1 + jobs, 1))
        )

    def _read(self, X: Any, *, reset: bool) -> _tables.Source | Array:
        """A frame keeps its types, and so do the rows for a model of a frame."""
        library = _tables.library_of(X)
        if not reset and type(X) is dict:
            return _tables.source(X, "X")
        if reset:
            self._is_of_matrix_ = not library
        if self._is_of_matrix_ and not library:
            matrix = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)
            if reset:
                self._inputs_ = [str(number + 1) for number in range(self.n_features_in_)]
            return np.asarray(matrix if matrix.flags.forc else np.ascontiguousarray(matrix))
        validate_data(self, X, reset=reset, skip_check_array=True)
        if reset:
            headings = enumerate(_tables.headings(X), 1)
            self._inputs_ = [str(heading).strip() or str(number) for number, heading in headings]
        names = self._inputs_
        if library and _tables.headings(X) != names:
            columns = (
                X.iloc[:, at] if library == "pandas" else X[key]
                for at, key in enumerate(_tables.headings(X))
            )
            return _tables.source(dict(zip(names, columns, strict=True)), "X")
        return _tables.source(X, "X", names)

    def _by_input(self, by_feature: dict[str, float]) -> Array:
        """A figure for each column that it was given."""
        return np.array([by_feature.get(name, 0.0) for name in self._inputs_])

    def _answers(self, X: Any) -> "_native.Answers":
        # scikit-learn's checks take several times as long as a row's prediction.
        native = self.model_._native if hasattr(self, "model_") else None
        row = one_row(X) if type(X) is dict or not hasattr(self, "feature_names_in_") else None
        if native and row is not None and (answers := native.predict_row(row, True)):
            return answers
        check_is_fitted(self)
        predicted = self.model_._native.predict(
            self._read(X, reset=False),
            flags=_NO_FLAGS,
            interval=None,
            explain=False,
            blanks_expected=True,
            threads=self._threads(),
        )
        warn(predicted["notes"])
        return predicted["answers"]


def _weights(sample_weight: Any, rows: int) -> Array:
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"`sample_weight` has shape {weights.shape}, but there are {rows} rows")
    if not weights.any():
        raise InputError("`sample_weight` must have a weight above zero")
    return np.asarray(weights)


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        """Each row's class. One row may be a dictionary."""
        labels = self._answers(X)[1]
        return np.asarray(self.model_.classes)[labels]

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability of each of `classes_`."""
        return self._answers(X)[0].take(self._columns_, axis=1)

    def _truth(self, y: Array) -> Any:
        self.classes_ = np.unique(y)
        # Checking every row would find the classes again.
        check_classification_targets(np.repeat(self.classes_, 2))
        labels = np.searchsorted(self.classes_, y)
        return labels.astype(np.uint32), [_settings.spelled(one) for one in self.classes_]

    def _model(self, native: _native.Model) -> Model:
        # NumPy sorts "10" before "9", and xigua after it.
        order = {name: column for column, name in enumerate(native.classes or ())}
        self._columns_ = np.array([order[_settings.spelled(one)] for one in self.classes_])
        return Model(native, self.classes_[np.argsort(self._columns_)])


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        """Each row's number. One row may be a dictionary."""
        return self._answers(X)[0][:, 0]


class HasImportances(Estimator):
    @property
    def feature_importances_(self) -> Array:
        """Each feature's share of the gain of all splits."""
        check_is_fitted(self)
        shares = self.model_._native.importance() or []
        return self._by_input(dict(zip(self.model_.features, shares, strict=False)))


class HasCoefficients(Estimator):
    @property
    def coef_(self) -> Any:
        """The slopes, in the features' own units. With categories, see `model_.summary()`."""
        return self._shaped([self._by_input(terms) for terms in self._terms()])

    @property
    def intercept_(self) -> Any:
        """The score where every feature is 0."""
        return self._shaped([terms.get(None, 0.0) for terms in self._terms()])

    def _shaped(self, of_each_score: list[Any]) -> Any:
        return np.array(of_each_score) if isinstance(self, Classifier) else of_each_score[0]

    def _terms(self) -> list[dict[Any, float]]:
        """For each score, the estimate of each feature, and the intercept under None."""
        check_is_fitted(self)
        lines = self.model_._native.coefficients()
        if lines is None:
            raise AttributeError("a model of categories lists its coefficients in model_.summary()")
        scores: dict[str | None, dict[Any, float]] = {}
        for label, feature, estimate in lines:
            scores.setdefault(label, {})[feature] = estimate
        names = [_settings.spelled(one) for one in getattr(self, "classes_", ())]
        if len(scores) > 1:
            return [scores.get(name, {}) for name in names]
        label, terms = next(iter(scores.items()), (None, {}))
        # scikit-learn's one score is that of its second class.
        sign = -1 if len(names) == 2 and label == names[0] else 1
        return [{feature: sign * estimate for feature, estimate in terms.items()}]
