"""Find the files that a command's arguments stand for, and run a job on the values of each."""

import errno
import gc
import io
import os
from collections.abc import Callable, Iterable, Iterator
from typing import cast

import click

from .findings import Finding, Place, Tally
from .formats import SUFFIXES, TABLE_SUFFIXES
from .reading import read_values
from .records import Keys, Value
from .report import Report

_STDIN = "-"
Job = Callable[[Iterable[Value | Finding], str], Iterable[Finding | Tally]]


def go_through(paths: Iterable[str], report: Report, job: Job, keys: Keys) -> None:
    suffixes = SUFFIXES + TABLE_SUFFIXES if keys.reads_tables else SUFFIXES
    for path in paths:
        if path == _STDIN:
            _run_on(path, report, job, keys)
            continue
        files = files_in(path, suffixes, lambda error: report.unreadable(error, ""))
        if not files:
            report.add(Place(path).error("nothing-to-check", f"found no file that ends in {', '.join(suffixes)}"))
        for file in files:
            _run_on(file, report, job, keys)


def _run_on(file: str, report: Report, job: Job, keys: Keys) -> None:
    name = "<stdin>" if file == _STDIN else file
    report.progress.begin(name)
    try:
        with click.open_file(file, "rb") as stream:
            report.counts["file"] += 1
            values = read_values(cast(io.BufferedReader, stream), name, keys)
            for item in job(_first_without_collection(values), name):
                report.add(item)
    except BrokenPipeError:
        raise  # Our reader has gone, which click handles.
    except OSError as error:
        report.unreadable(error, file)


def _first_without_collection(values: Iterator[Value | Finding]) -> Iterator[Value | Finding]:
    """Pause garbage collection while a file's first value is read and checked.

    A large file is most often one value, and collecting only walks it again and again. A stream of values must be
    collected, or its garbage would grow without end.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        for value in values:
            yield value
            if isinstance(value, Value):
                break
    finally:
        if was_enabled:
            gc.enable()
    yield from values


def files_in(path: str, suffixes: tuple[str, ...], on_error: Callable[[OSError], object]) -> list[str]:
    """The path itself, or a folder's data files at any depth, in order and without hidden ones."""
    if not os.path.isdir(path):
        return [path]
    found = []
    entered = set()
    for folder, subfolders, names in os.walk(path, onerror=on_error, followlinks=True):
        if os.path.realpath(folder) in entered:  # A link may lead back up.
            subfolders.clear()
            continue
        entered.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.startswith(".") or not name.lower().endswith(suffixes):
                continue
            file = os.path.join(folder, name)
            if os.path.exists(file) and not os.path.isfile(file):  # Opening a pipe waits for its writer.
                on_error(OSError(errno.EINVAL, "not a regular file; to read a pipe, name it as an argument", file))
            else:
                found.append(file)
    return found
