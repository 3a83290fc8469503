"""A line on the terminal that shows long work going on."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from toolresult_types._support import printable

_QUIET_SECONDS = 1
_TICK_SECONDS = 0.2


class Progress:
    """A thread draws the line, since one large record or a generation gives no steps to count."""

    def __init__(self) -> None:
        self.records = 0
        self._activity = ""
        self._shown_from = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None
        self._terminal = threading.Lock()
        self._ended = threading.Event()
        if sys.stderr.isatty():
            threading.Thread(target=self._tick, daemon=True).start()

    def begin(self, activity: str, *, is_long: bool = False) -> None:
        self._activity = printable(activity, 200)
        if is_long:
            self._shown_from = 0

    def end(self) -> None:
        self._ended.set()
        with self._terminal:
            if self._bar is not None:
                self._bar.close()

    @contextlib.contextmanager
    def hidden(self) -> Iterator[None]:
        """For printing something else. The next tick draws the line again."""
        with self._terminal:
            if self._bar is not None:
                self._bar.clear()
            yield

    def _tick(self) -> None:
        while not self._ended.wait(_TICK_SECONDS):
            with self._terminal:
                if time.monotonic() >= self._shown_from and not self._ended.is_set():
                    self._draw()

    def _draw(self) -> None:
        from tqdm import tqdm  # It is slow to import, and most runs are over before it is needed.

        if self._bar is None:
            self._bar = tqdm(bar_format="[{elapsed}] {desc}", leave=False)
        count = f", {self.records:,} records so far" if self.records > 1 else ""
        self._bar.set_description_str(self._activity + count)
