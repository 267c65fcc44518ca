"""A line on standard error that counts the fits of a long run."""

import sys
import time
from typing import Self

# Shorter runs stay silent.
_PATIENCE_SECONDS = 2.0


class Progress:
    def __init__(self, wanted: bool | None) -> None:
        is_watched = bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules
        self._is_on = is_watched if wanted is None else wanted
        self._start = time.monotonic() + (_PATIENCE_SECONDS if wanted is None else 0)
        self._shown = ""

    def show(self, who: str, done: int, total: int) -> None:
        if self._is_on and time.monotonic() >= self._start:
            self._write(f"{who}: {done:,} of {total:,} fits")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        if line != self._shown:
            end = "" if line else "\r"
            print("\r" + line.ljust(len(self._shown)), end=end, file=sys.stderr, flush=True)
            self._shown = line
