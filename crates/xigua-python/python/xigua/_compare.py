"""`compare`: the Python form of `xigua experiment`."""

import contextlib
import os
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from . import _native, _rivals, _settings, _tables
from ._errors import InputError, warn
from ._progress import Progress
from ._result import Result
from ._settings import Names, name, names


def compare(
    data: Any = None,
    target: Any = None,
    *,
    learners: Sequence[Any] | None = None,
    rivals: Any = None,
    effort: Literal["quick", "standard", "best"] | None = None,
    metrics: Names | None = None,
    task: Literal["classification", "regression"] | None = None,
    positive: Any = None,
    drop: Names | None = None,
    keep: Names | None = None,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    weight_kind: Literal["counts", "relative", "unscaled"] | None = None,
    fold_column: str | None = None,
    by: Names | None = None,
    test: Any = None,
    costs: Mapping[Any, Any] | Sequence[Sequence[float]] | None = None,
    ship: str | None = None,
    sample: int | Literal["all"] | None = None,
    protocol: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_fraction: float | None = None,
    gap: float | None = None,
    margin: float | None = None,
    pair_test: Literal["cautious", "corrected-t"] | None = None,
    scenarios: bool | None = None,
    diagnose: Names | None = None,
    vary: Mapping[str, Any] | None = None,
    seed: int | None = None,
    plan: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Result:
    """Compares learners on the same splits of a table, and fits the best on all its rows.

    The keywords are the flags of `xigua experiment`, and None leaves one at its default.

    Args:
        data: A pandas, polars or pyarrow frame, a dictionary of columns, a matrix, or the path of
            a table or a plan.
        target: The column to predict: its name, or its values.
        learners: What to compare, in place of the default learners. Each is a kind such as
            "logistic", a dictionary such as {"kind": "tree", "max_depth": 3}, or a rival.
        rivals: scikit-learn estimators to judge beside the learners: one, a list, or a dictionary
            that names them. They get the feature columns of `data`, unconverted.
        effort: How much work the default learners get; "standard" by default.
        metrics: Names such as "auc" or "mae". The first ranks the learners.
        task: What the target holds, where its values leave that open.
        positive: The class that "recall" and the like are about.
        drop: Columns to leave out.
        keep: Columns to use although they look like identifiers.
        group: A column whose equal values stay on one side of every split.
        time: A column of dates or numbers. Each split then tests on later rows than it trains on.
        weight: A column of row weights.
        weight_kind: What the weights mean; by default, that is told from their values.
        fold_column: A column of fold numbers that gives the splits.
        by: Columns for each of whose values the model is scored.
        test: A table of other rows, on which only the model is scored.
        costs: What an error on a row of each class costs, as in {"yes": 5, "no": 1}.
        ship: The learner to fit on all rows, whatever its rank.
        sample: How many random rows to compare on; by default all, unless the table is large.
        protocol: "k-fold", "hold-out", "ordered-hold-out", "leave-one-out", "bootstrap" or "forward".
        folds: The number of folds.
        repeats: How often the splitting is repeated.
        test_fraction: The share of rows that a hold-out tests on.
        gap: How long before its test rows a forward split's training ends.
        margin: The largest difference on the first metric that does not matter.
        pair_test: The test of each pair of learners.
        scenarios: Whether to measure the winner on later dates and new groups too.
        diagnose: More charts for the report, such as "learning-curve", or "all".
        vary: The setting of a validation curve, as in {"max_depth": [2, 4, 8]}.
        seed: The seed of the splits and of xigua's fits; 0 by default.
        plan: A plan's path, or its keys as a dictionary. Other arguments replace its settings.
        out: A run folder to write. Fits that it holds already are not made again.
        threads: How many threads to use, which changes no result; by default one for each core.
        progress: Whether to count fits on standard error; by default, in a long interactive run.
        **reading: How to read the cells, as in `missing=-999` or `date_order="dmy"`.

    Raises:
        InputError: If the data or a setting cannot be used.
    """
    if plan is None and isinstance(data, str | os.PathLike) and Path(data).suffix == ".toml":
        data, plan = None, data
    if data is None and plan is None:
        raise InputError("give `data` and its `target`, or a `plan`")
    source, heading = _with_target(data, target)
    kinds, listed, estimators = _sorted_out(learners)
    estimators = _rivals.named(estimators + ([] if rivals is None else _rivals.named(rivals)))
    flags = {
        "target": name(heading),
        "learners": kinds,
        "effort": effort,
        "metrics": names(metrics),
        "task": task,
        "positive": name(positive),
        "drop": names(drop),
        "keep": names(keep),
        "group": name(group),
        "time": name(time),
        "weight": name(weight),
        "weight_kind": weight_kind,
        "fold_column": name(fold_column),
        "by": names(by),
        "costs": costs,
        "ship": ship,
        "sample": sample,
        "protocol": {
            "kind": protocol,
            "folds": folds,
            "repeats": repeats,
            "test_fraction": test_fraction,
            "gap": gap,
        },
        "margin": margin,
        "pair_test": pair_test,
        "scenarios": scenarios,
        "diagnose": names(diagnose),
        "vary": _varied(vary),
        "seed": seed,
        "read": _settings.reading(reading, compare),
    }
    place = tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(os.fspath(out))
    with place as folder:
        job = _native.Job(
            source,
            plan=_written(plan),
            learners=_settings.as_json({"learners": listed}),
            flags=_settings.as_json(flags),
            test=None if test is None else _tables.source(test, "test"),
            out=folder,
            threads=_settings.thread_count(threads),
        )
        result = _run(
            job, data, _classes(job, data, target), dict(estimators), Path(folder), progress
        )
    result.folder = None if out is None else Path(out)
    return result


def _run(
    job: _native.Job,
    data: Any,
    classes: _tables.Array | None,
    rivals: dict[str, Any],
    folder: Path,
    progress: bool | None,
) -> Result:
    referee = _rivals.Referee(job, data, classes) if rivals else None
    with Progress(progress) as counter:
        if referee:
            all_rows = job.all_rows()
            for key, rival in rivals.items():
                referee.check(key, rival)
            for key, rival in rivals.items():
                referee.judge(key, rival, counter)
        outcome = job.run(partial(counter.show, "xigua"))
    result = Result(outcome, folder, classes, _tables.library_of(data))
    if referee and result.winner in rivals:
        result.rival = referee.fit(result.winner, rivals[result.winner], all_rows)
    warn(outcome.warnings)
    return result


def _written(plan: Any) -> SimpleNamespace:
    if isinstance(plan, str | os.PathLike):
        return SimpleNamespace(file=plan)
    return SimpleNamespace(keys=_settings.as_json(plan or {}))


def _with_target(data: Any, target: Any) -> tuple[_tables.Source | None, Any]:
    """The table, with the target as its last column if that is given by its values."""
    source = None if data is None else _tables.source(data, "data")
    if np.ndim(target) == 0:
        return source, target
    if source is None or source.path:
        raise InputError("`target` must name a column of the file")
    _check_rows(data, target)
    heading = _settings.spelled(getattr(target, "name", None) or "target")
    if heading in map(_settings.spelled, _tables.headings(data)):
        raise InputError(f"`data` has a column {heading!r} too: give target={heading!r}")
    return source._replace(columns=[*source.columns, (heading, _tables.cells(target))]), heading


def _check_rows(data: Any, target: Any) -> None:
    if np.ndim(target) > 1:
        raise InputError("`target` must be one column")
    if hasattr(data, "shape") and len(data) != len(target):
        raise InputError(f"`data` has {len(data)} rows, but the target has {len(target)}")
    if _tables.library_of(data) == "pandas" and hasattr(target, "iloc"):
        rows, theirs = data.index, target.index
        if not rows.equals(theirs) and rows.isin(theirs).all():
            raise InputError(
                "`target` has the index of `data` in another order: give target.loc[data.index] "
                "to match rows by label, or target.to_numpy() to match them by position"
            )


def _classes(job: _native.Job, data: Any, target: Any) -> _tables.Array | None:
    """The classes, as the data has them."""
    if job.classes is None:
        return None
    columns = [data[key] for key in _tables.headings(data) if _settings.spelled(key) == job.target]
    given = columns if np.ndim(target) == 0 else [target]
    return _tables.labels(job.classes, *given[:1])


def _sorted_out(learners: Any) -> tuple[list[str] | None, list[Any], list[Any]]:
    """The names of xigua's own learners, those among them that have settings, and the rivals."""
    if learners is None:
        return None, [], []
    entries = learners if isinstance(learners, list | tuple) else [learners]
    own = [one for one in entries if isinstance(one, str | Mapping)]
    rivals = [one for one in entries if not isinstance(one, str | Mapping)]
    kinds = [one if isinstance(one, str) else one.get("name", one.get("kind")) for one in own]
    return kinds or ["baseline"], [one for one in own if isinstance(one, Mapping)], rivals


def _varied(vary: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if vary is None:
        return None
    if not isinstance(vary, Mapping) or len(vary) != 1:
        raise InputError('`vary` must have one setting, as in {"max_depth": [2, 4, 8]}')
    ((setting, values),) = vary.items()
    return {"setting": setting, "values": values}
