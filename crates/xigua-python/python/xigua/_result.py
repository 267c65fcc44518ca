"""What a comparison found."""

import html
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, _tables
from ._model import Model
from ._tables import Array


class Result:
    """The answer of `compare`. Printing it gives the command's text, and a notebook shows its report.

    Attributes:
        winner: The name of the learner to ship.
        metric: The metric that ranked the learners.
        expected: The winner's score on new data, in that metric.
        interval: The 95% interval of that score, if there is one.
        lead: Whether the winner's lead is "real"; else "not-shown", "equivalent", "behind",
            "untested" or "unopposed".
        model: The winner, fitted on all rows. If a rival won, this is xigua's best learner.
        rival: The rival that won, fitted on all rows; None if none did.
        findings: Every figure, as `result.json` has it.
        report: The text of `report.html`.
        folder: The run folder, if `out` named one.
    """

    __module__ = "xigua"

    def __init__(
        self, outcome: _native.Outcome, folder: Path, classes: Array | None, library: str | None
    ) -> None:
        self._outcome, self._classes, self._library = outcome, classes, library
        self._text = outcome.text
        self.findings: dict[str, Any] = json.loads((folder / "result.json").read_bytes())
        winner = self.findings["winner"]
        self.winner: str = winner["name"]
        self.metric: str = self.findings["metrics"][0]
        self.expected: float = winner["expected"]
        self.interval: tuple[float, float] | None = winner["interval"] and (*winner["interval"],)
        self.lead: str = winner["lead"]
        self.model = Model(outcome.model(), classes)
        self.rival: Any = None
        self.report = (folder / "report.html").read_text(encoding="utf-8")
        self.folder: Path | None = folder

    @cached_property
    def leaderboard(self) -> Any:
        """A frame with a row for each learner, best first.

        It has a column for each metric, and then for the first metric `lower`, `upper`,
        `behind_by`, `p`, `verdict` and `training`. A frame is of the same library as the data.
        """
        lines = self._outcome.leaderboard()
        means = np.array([line["means"] for line in lines], dtype=float)
        ends = np.array([line["interval"] or [None, None] for line in lines], dtype=float)

        def column(key: str, dtype: type = float) -> Array:
            return np.array([line[key] for line in lines], dtype=dtype)

        columns = {
            "learner": column("learner", object),
            **dict(zip(self.findings["metrics"], means.T, strict=True)),
            "lower": ends[:, 0],
            "upper": ends[:, 1],
            "behind_by": column("behind_by"),
            "p": column("p"),
            "verdict": column("verdict", object),
            "training": column("training"),
        }
        return _tables.frame(columns, self._library)

    @cached_property
    def predictions(self) -> Any:
        """A frame of every learner's predictions of the test rows of every split.

        Its columns are `learner`, `split`, `row`, `truth`, `prediction` and `p_<class>`. `row` is
        the position in the data, from 0.
        """
        parts = [self._columns_of(part) for part in self._outcome.predictions()]
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        return _tables.frame(columns, self._library)

    def _columns_of(self, part: "_native.Tested") -> dict[str, Array]:
        (values, labels), truth, classes = part["answers"], part["truth"], self._classes
        learner = np.full(len(truth), part["learner"], dtype=object)
        columns = {"learner": learner, "split": part["split"], "row": part["row"]}
        if classes is None:
            return columns | {"truth": truth, "prediction": values[:, 0]}
        columns |= {"truth": classes[truth.astype(int)], "prediction": classes[labels]}
        shares = values if part["has_probabilities"] else np.full_like(values, np.nan)
        headings = (f"p_{name}" for name in self.findings["data"]["classes"])
        return columns | dict(zip(headings, shares.T, strict=True))

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        # A frame of its own keeps the report's style out of the notebook.
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'

    def __getstate__(self) -> dict[str, Any]:
        frames = {"leaderboard": self.leaderboard, "predictions": self.predictions}
        return vars(self) | frames | {"_outcome": None}
