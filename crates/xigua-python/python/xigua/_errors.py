"""What xigua raises, and what it warns of."""

import os
import sys
import warnings
from collections.abc import Iterable

_PACKAGE = os.path.dirname(__file__) + os.sep


class InputError(ValueError):
    """The data or a setting cannot be used. The message says what to change."""

    __module__ = "xigua"


class XiguaWarning(UserWarning):
    """A note on the data or a fit, such as a suspected leak or a category that training lacked."""

    __module__ = "xigua"


def warn(notes: Iterable[str]) -> None:
    """Warns of each note at the caller's line, however deep in this package it arose."""
    for note in notes:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
            frame, level = frame.f_back, level + 1
        warnings.warn(note, XiguaWarning, stacklevel=level)
