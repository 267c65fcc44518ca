"""Which learner should I ship, how good will it be on new data, and is its lead real?

`compare` answers for a table, and `load` reads the model that it saved. `xigua.sklearn` has the
learners as scikit-learn estimators.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._errors import InputError, XiguaWarning
from ._native import VERSION

if TYPE_CHECKING:
    from ._compare import compare
    from ._model import Explanation, Model, load
    from ._result import Result

__version__ = VERSION
__all__ = ["Explanation", "InputError", "Model", "Result", "XiguaWarning", "compare", "load"]

_HOMES = {
    "compare": "_compare",
    "Explanation": "_model",
    "Model": "_model",
    "load": "_model",
    "Result": "_result",
}


# Imported on first use, so that the command does not wait for NumPy.
def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xigua' has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
