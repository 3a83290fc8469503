"""Print findings as they come, and count them."""

import json
import sys
from collections import Counter
from typing import Any

import click

from toolresult_types._support import printable

from .._checks.finding import Finding

_COLOURS = {"error": "red", "warning": "yellow"}


class Report:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self.counts: Counter[str] = Counter()
        self._progress: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._progress = tqdm(unit=" records", delay=1, leave=False)

    def count_record(self) -> None:
        self.counts["record"] += 1
        if self._progress is not None:
            self._progress.update()

    def add(self, finding: Finding) -> None:
        self.counts[finding.severity] += 1
        if self._as_json:
            self._print(json.dumps(finding.to_dict()))
        else:
            # click takes the colour out again unless the output is a terminal.
            label = f"{finding.severity}:"
            self._print(str(finding).replace(label, click.style(label, fg=_COLOURS[finding.severity]), 1))

    def unreadable(self, error: OSError, path: str) -> None:
        self.counts["unreadable"] += 1
        self._print(f"{printable(str(error.filename or path), 1000)}: cannot be read: {error.strerror}", err=True)

    def finish(self) -> None:
        if self._progress is not None:
            self._progress.close()
        record, file, error, warning = (
            f"{self.counts[noun]:,} {noun}{'' if self.counts[noun] == 1 else 's'}"
            for noun in ("record", "file", "error", "warning")
        )
        click.echo(f"checked {record} in {file}: {error}, {warning}", err=True)

    def _print(self, line: str, *, err: bool = False) -> None:
        if self._progress is not None:
            self._progress.clear()
        encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
        click.echo(line.encode(encoding, "backslashreplace").decode(encoding), err=err)
