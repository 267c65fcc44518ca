"""Keyword arguments in the shape of a plan's keys, as the native module reads them."""

import inspect
import json
import os
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeAlias

from . import _native
from ._errors import InputError

Names: TypeAlias = str | Sequence[str]

_LISTS = ("missing", "numbers", "categories")
_READING = frozenset(_native.reading_keys())


def as_json(keys: Mapping[str, Any]) -> str:
    """A key whose value is None keeps its default."""
    return json.dumps(_plain(keys))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {spelled(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return ["none" if item is None else _plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float):
        return value
    raise InputError(f"a setting cannot be of type {type(value).__name__}")


def spelled(value: Any) -> str:
    """A name or a class as a table's cell spells it."""
    if hasattr(value, "__array__") and getattr(value, "shape", ()) != ():
        raise InputError("only `target` can be given by its values: give the name of a column")
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def name(value: Any) -> str | None:
    return None if value is None else spelled(value)


def names(values: Any) -> list[str] | None:
    """One name needs no list."""
    if values is None:
        return None
    return [spelled(one) for one in ([values] if isinstance(values, str | int | float) else values)]


def reading(options: Mapping[str, Any], function: Callable[..., Any]) -> dict[str, Any]:
    """The further keywords of a `function`, which say how cells are read."""
    for key in sorted(options.keys() - _READING):
        known = [*inspect.signature(function).parameters, *_READING]
        hint = "".join(f". Did you mean {one!r}?" for one in get_close_matches(key, known, 1))
        raise TypeError(f"{function.__name__}() got an unexpected keyword argument {key!r}{hint}")
    return {key: names(value) if key in _LISTS else value for key, value in options.items()}


def thread_count(threads: int | None) -> int:
    """0 stands for one thread for each core."""
    if threads is not None and threads not in range(1, 4097):
        raise InputError(f"`threads` must be a whole number from 1 to 4096, not {threads!r}")
    return int(threads or 0)
