"""Print findings as they come, and count them."""

import json
import os
import sys
from collections import Counter

import click

from toolresult_types._support import printable

from .findings import Finding, Tally
from .progress import Progress

_COLOURS = {"error": "red", "warning": "yellow"}


class _CannotWrite(click.ClickException):
    exit_code = 2


class Report:
    def __init__(self, *, as_json: bool = False, findings_to_stderr: bool = False) -> None:
        self._as_json = as_json
        self._findings_to_stderr = findings_to_stderr
        self.counts: Counter[str] = Counter()
        self.progress = Progress()

    def add(self, item: Finding | Tally) -> None:
        if isinstance(item, Tally):
            self.counts["record" if item is Tally.CHECKED else "passed over"] += 1
            self.progress.records += 1
            return
        self.counts[item.severity] += 1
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

    def finish(self, *, strict: bool = False) -> int:
        """Print the counts, and give the exit code."""
        self.progress.end()
        record, file, error, warning = map(self._count, ("record", "file", "error", "warning"))
        passed = f"; {self._count('record', 'passed over')} passed over" if self.counts["passed over"] else ""
        click.echo(f"checked {record} in {file}: {error}, {warning}{passed}", err=True)
        failed = self.counts["error"] or (strict and self.counts["warning"])
        return 2 if self.counts["unreadable"] else 1 if failed else 0

    def _count(self, noun: str, key: str | None = None) -> str:
        count = self.counts[key or noun]
        return f"{count:,} {noun}{'' if count == 1 else 's'}"

    def _print(self, line: str, *, err: bool = False) -> None:
        encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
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
