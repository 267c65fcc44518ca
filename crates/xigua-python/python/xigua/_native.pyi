import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias, TypedDict

from ._tables import Array, Source

_Path: TypeAlias = str | os.PathLike[str]
Answers: TypeAlias = tuple[Array, Array | None]

VERSION: str

class Predicted(TypedDict):
    answers: Answers
    intervals: Array | None
    sets: list[list[int]] | None
    explanation: dict[str, Any] | None
    notes: list[str]

class TrainingRows(TypedDict):
    rows: Array
    truth: Array
    weights: Array | None

class Tested(TypedDict):
    learner: str
    split: Array
    row: Array
    truth: Array
    answers: Answers
    has_probabilities: bool

class Model:
    learner: str
    target: str
    features: list[str]
    classes: list[str] | None
    @staticmethod
    def load(path: _Path) -> Model: ...
    def save(self, path: _Path) -> None: ...
    def summary(self) -> str: ...
    def importance(self) -> list[float] | None: ...
    def coefficients(self) -> list[tuple[str | None, str | None, float]] | None: ...
    def predict(
        self,
        data: Source | Array,
        *,
        flags: str,
        interval: float | None,
        explain: bool,
        blanks_expected: bool,
        threads: int,
    ) -> Predicted: ...
    def predict_row(self, row: Any, blanks_expected: bool) -> Answers | None: ...

class Outcome:
    text: str
    warnings: list[str]
    def model(self) -> Model: ...
    def leaderboard(self) -> list[dict[str, Any]]: ...
    def predictions(self) -> list[Tested]: ...

class Job:
    features: list[str]
    target: str
    classes: list[str] | None
    learners: list[str]
    splits: int
    reads_probabilities: bool
    ranks_by_scores: bool
    def __init__(
        self,
        data: Source | None,
        *,
        plan: SimpleNamespace,
        learners: str,
        flags: str,
        test: Source | None,
        out: _Path,
        threads: int,
    ) -> None: ...
    def split(self, index: int) -> tuple[TrainingRows, Array]: ...
    def all_rows(self) -> TrainingRows: ...
    def add(self, name: str, predictions: Source) -> None: ...
    def run(self, progress: Callable[[int, int], None]) -> Outcome: ...

def fit(
    plan: str,
    data: Source | Array,
    truth: Array | tuple[Array, list[str]],
    weights: Array | None,
    threads: int,
) -> tuple[Model, list[str]]: ...
def reading_keys() -> list[str]: ...
def main(program: str | None, args: list[str]) -> int: ...
