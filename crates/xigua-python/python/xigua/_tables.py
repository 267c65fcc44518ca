"""Python's many kinds of table, on their way to and from the native module."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from ._errors import InputError
from ._settings import spelled

Array: TypeAlias = npt.NDArray[Any]


class Cells(SimpleNamespace):
    """A column, whose attribute says what its cells are, as in `Cells(numbers=array)`."""


_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")


class Source(NamedTuple):
    """A file, or any Arrow stream and then any columns. Messages call it by its `name`."""

    name: str
    path: str | None = None
    stream: Any = None
    columns: Sequence[tuple[str, Cells]] = ()


def library_of(data: Any) -> str | None:
    """The frame library that `data` is a table of."""
    packages = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    library = next((package for package in packages if package in _FRAME_LIBRARIES), None)
    return library if library and hasattr(type(data), "columns") else None


def headings(data: Any) -> list[Any]:
    """The names of the columns of a frame or a dictionary; none for any other table."""
    if library := library_of(data):
        return list(data.column_names if library == "pyarrow" else data.columns)
    return list(data) if isinstance(data, Mapping) else []


def has_names(data: Any) -> bool:
    """Whether its columns are known by name, and not by position."""
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data, str | os.PathLike | Mapping) or hasattr(data, "__arrow_c_stream__")


def source(data: Any, name: str, positions: Sequence[str] | None = None) -> Source:
    """`positions` names the columns of a matrix, which otherwise count from 1."""
    if isinstance(data, str | os.PathLike):
        return Source(name, path=os.fspath(data))
    if library_of(data) == "pandas":
        return _of_pandas(data, name)
    if hasattr(data, "__arrow_c_stream__") and getattr(data, "ndim", 2) == 2:
        return Source(name, stream=data)
    columns = columns_of(data, name, positions)
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError(f"the columns of `{name}` differ in length")
    return Source(name, columns=[(spelled(key), cells(one)) for key, one in columns.items()])


def _of_pandas(frame: Any, name: str) -> Source:
    frame = _without_ranges(frame)
    if importlib.util.find_spec("pyarrow"):
        import pyarrow

        try:
            return Source(name, stream=pyarrow.Table.from_pandas(frame))
        except (pyarrow.ArrowException, ValueError, TypeError):
            pass  # Arrow has no column that mixes numbers and text, and no repeated name.
    return Source(name, columns=[(spelled(key), cells(one)) for key, one in frame.items()])


def _without_ranges(frame: Any) -> Any:
    """Arrow gets an interval as a record, which is no feature, and a period as a bare number."""
    plain = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.name.startswith("period"):
            plain.isetitem(position, frame.iloc[:, position].dt.start_time)
        elif getattr(dtype, "categories", dtype).__class__.__name__.startswith("Interval"):
            ranges = frame.iloc[:, position].astype("category")
            plain.isetitem(position, ranges.cat.rename_categories(str))
    return plain


def columns_of(data: Any, name: str, positions: Sequence[str] | None) -> Mapping[Any, Any]:
    """The columns of a mapping, of records or of a matrix."""
    if isinstance(data, Mapping):
        cell_keys = [key for key, value in data.items() if np.ndim(value) == 0]
        if 0 < len(cell_keys) < len(data):
            raise InputError(
                f"`{name}` has one value for {cell_keys[0]!r}, but a list for other keys: "
                "give one value for each, or a list for each"
            )
        return {key: [value] for key, value in data.items()} if cell_keys else data
    if has_names(data) and isinstance(data, np.ndarray):
        return {key: data[key] for key in data.dtype.names or ()}
    if has_names(data) and isinstance(data, list | tuple):
        keys = dict.fromkeys(key for record in data for key in record)
        return {key: [record.get(key) for record in data] for key in keys}
    matrix = np.asarray(data, dtype=None if hasattr(data, "dtype") else object)
    if matrix.ndim != 2:
        given = f"a {type(data).__name__}" + "; one row is a dictionary" * (matrix.ndim == 1)
        kinds = "a data frame, a path, a dictionary, a list of them or a dense matrix"
        raise InputError(f"`{name}` must be {kinds}, not {given}")
    width = matrix.shape[1]
    if positions is not None and len(positions) != width:
        raise InputError(f"`{name}` has {width} columns, but the model has {len(positions)}")
    return dict(zip(positions or map(str, range(1, width + 1)), matrix.T, strict=True))


def cells(column: Any) -> Cells:
    if getattr(getattr(column, "dtype", None), "name", None) == "category":
        coded = column.cat if hasattr(column, "cat") else column
        codes, levels = np.asarray(coded.codes, np.int32), list(map(spelled, coded.categories))
        return Cells(codes=codes, levels=levels, ordered=bool(coded.ordered))
    array = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if array.ndim != 1:
        raise InputError(f"a column must have one dimension, not {array.ndim}")
    match array.dtype.kind:
        case "f":
            return Cells(numbers=array.astype(np.float64, copy=False))
        case "i" | "u" if np.can_cast(array.dtype, np.int64):
            return Cells(integers=array.astype(np.int64, copy=False))
        case "M":
            return Cells(dates=array.astype("M8[us]").view(np.int64))
        case "m":
            return Cells(durations=array.astype("m8[us]").view(np.int64))
    return _cells_of_objects([None if _is_missing(cell) else cell for cell in array.tolist()])


def _is_missing(cell: Any) -> bool:
    if cell is None or cell is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    # Only NaN and NaT differ from themselves.
    return not isinstance(cell, np.ndarray) and bool(cell != cell)  # noqa: PLR0124


def _cells_of_objects(objects: list[Any]) -> Cells:
    kinds = {type(cell) for cell in objects if cell is not None}
    if kinds and kinds <= {bool, np.bool_}:
        return Cells(booleans=[cell if cell is None else bool(cell) for cell in objects])
    # Long identifiers would round together as floats.
    has_long = any(isinstance(cell, Integral) and abs(int(cell)) > 2**53 for cell in objects)
    if all(issubclass(kind, Real) for kind in kinds) and not has_long:
        return Cells(numbers=np.array(objects, dtype=np.float64))
    return Cells(text=[cell if cell is None else spelled(cell) for cell in objects])


def frame(columns: Mapping[str, Array], library: str | None) -> Any:
    """A frame of this `library`, or else of the first that is installed, or else a dictionary."""
    library = library or next(filter(importlib.util.find_spec, _FRAME_LIBRARIES), None)
    if library is None:
        return dict(columns)
    module = importlib.import_module(library)
    if library == "pandas":
        return module.DataFrame(columns)
    table = module.table if library == "pyarrow" else module.DataFrame
    return table(
        {key: one.tolist() if one.dtype == object else one for key, one in columns.items()}
    )


def labels(names: Sequence[str], column: Any = None) -> Array:
    """The classes of these `names` as the values that a target `column` has for them.

    Without one, they are the booleans or numbers that they spell, if all do.
    """
    values = () if column is None else dict.fromkeys(np.asarray(column).tolist())
    given = {spelled(value).strip(): value for value in values if not _is_missing(value)}
    if given.keys() >= set(names):
        chosen = [given[name] for name in names]
        return np.array(
            chosen, dtype=object if any(isinstance(one, str) for one in chosen) else None
        )
    if set(names) <= {"false", "true"}:
        return np.array([name == "true" for name in names])
    for kind in (np.int64, np.float64):
        try:
            numbers = np.array(names).astype(kind)
        except (ValueError, OverflowError):
            continue
        if list(map(spelled, numbers)) == list(names):
            return numbers
    return np.array(names, dtype=object)
