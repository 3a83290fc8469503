"""What a command shows: findings as they come, a line of progress, and the closing count."""

import contextlib
import json
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from toolresult_types._support import printable

from .findings import Finding, Tally
from .inputs import PASSED_OVER

_COLOURS = {"error": "red", "warning": "yellow"}
_CHECKED = Tally.CHECKED  # Looking up a member is slow in Python 3.11.
_QUIET_SECONDS = 1
_TICK_SECONDS = 0.2


class _CannotWrite(click.ClickException):
    exit_code = 2


class Report:
    def __init__(self, *, as_json: bool = False, findings_to_stderr: bool = False) -> None:
        self._as_json = as_json
        self._findings_to_stderr = findings_to_stderr
        self._fails_if_strict = False
        self.counts: Counter[str] = Counter()
        self.progress = Progress()

    def add(self, item: Finding | Tally) -> None:
        if isinstance(item, Tally):
            self.progress.records += 1
            if item is not _CHECKED:
                self.counts["passed over"] += 1
            return
        self.counts[item.severity] += 1
        if item.severity == "warning" and item.rule != PASSED_OVER:
            self._fails_if_strict = True
        if self._as_json:
            self._print(json.dumps(item.to_dict()))
        else:
            # click takes the colour out again unless the output is a terminal.
            label = f"{item.severity}:"
            line = str(item).replace(label, click.style(label, fg=_COLOURS[item.severity]), 1)
            self._print(line, err=self._findings_to_stderr)

    def unreadable(self, error: OSError, path: str) -> None:
        self.counts["unreadable"] += 1
        self._print(f"{printable(str(error.filename or path), 1000)}: cannot be read: {error.strerror}", err=True)

    def note(self, text: str) -> None:
        self._print(text, err=True)

    def finish(self, *, strict: bool = False, remark: str | None = None) -> int:
        """Print the counts and the remark, and give the exit code."""
        self.progress.end()
        counts = self.counts
        checked = self.progress.records - counts["passed over"]
        summary = f"checked {_counted(checked, 'record')} in {_counted(counts['file'], 'file')}"
        summary += f": {_counted(counts['error'], 'error')}, {_counted(counts['warning'], 'warning')}"
        if counts["passed over"]:
            summary += f"; {_counted(counts['passed over'], 'record')} passed over"
        if remark:
            summary += f"; {printable(remark, 1000)}"
        self._print(summary, err=True)
        if counts["unreadable"]:
            return 2
        if counts["error"] or (strict and self._fails_if_strict):
            return 1
        return 0

    def _print(self, line: str, *, err: bool = False) -> None:
        stream = sys.stderr if err else sys.stdout
        encoding = stream.encoding or "utf-8"
        self.write(line.encode(encoding, "backslashreplace").decode(encoding), err=err)

    def write(self, line: str | bytes, *, err: bool = False) -> None:
        try:
            with self.progress.hidden():
                click.echo(line, err=err)
        except BrokenPipeError:
            raise
        except OSError as error:
            # Else Python tries the rest again as it exits, and prints that error too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise _CannotWrite(f"the output cannot be written: {error.strerror}") from None


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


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
