"""Find the files that a command's arguments stand for, and run a job on each."""

import contextlib
import errno
import gc
import io
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from .findings import Finding, Place, Tally
from .formats import SUFFIXES, TABLE_SUFFIXES

if TYPE_CHECKING:  # It imports click, which a caller from Python does not need.
    from .report import Report

STDIN_NAME = "<stdin>"
PASSED_OVER = "passed-over"
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

Job = Callable[[io.BufferedReader, str, bool], Iterable[Finding | Tally]]
"""It gets a file, its name, and whether it was found in a folder."""
WhyPassedOver = Callable[[str], str | None]


class Input(NamedTuple):
    path: str
    is_in_folder: bool = False


def inputs_in(
    paths: Iterable[str], on_error: Callable[[OSError], object], why_passed_over: WhyPassedOver | None = None
) -> Iterator[Input | Finding]:
    """With `why_passed_over`, every file of a folder is either read or named. Else only JSON and YAML are looked at."""
    for path in paths:
        if not os.path.isdir(path):
            yield Input(path)
            continue
        has_input = False
        for file in files_in(path, SUFFIXES if why_passed_over is None else ("",), on_error):
            if why := why_passed_over and why_passed_over(file):
                yield Place(file).warning(PASSED_OVER, f"this file was not read, since {why}")
            else:
                has_input = True
                yield Input(file, is_in_folder=True)
        if not has_input:
            wanted = "data file" if why_passed_over else f"file that ends in {', '.join(SUFFIXES)}"
            yield Place(path).error("nothing-to-check", f"found no {wanted}")


def go_through(paths: Iterable[str], report: "Report", job: Job, why_passed_over: WhyPassedOver | None = None) -> None:
    """For a command, which also takes - for standard input."""
    with _collecting_seldom():
        for item in inputs_in(paths, lambda error: report.unreadable(error, ""), why_passed_over):
            if isinstance(item, Finding):
                report.add(item)
            else:
                _run_on(item, report, job)


def _run_on(file: Input, report: "Report", job: Job) -> None:
    import click

    name = STDIN_NAME if file.path == "-" else file.path
    report.progress.begin(name)
    try:
        with click.open_file(file.path, "rb") as stream:
            report.counts["file"] += 1
            for item in job(cast(io.BufferedReader, stream), name, file.is_in_folder):
                report.add(item)
    except BrokenPipeError:
        raise  # Our reader has gone, which click handles.
    except OSError as error:
        report.unreadable(error, file.path)


@contextlib.contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A large value, or the keys of a large table, would else be walked by the garbage collector again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def why_no_data(file: str, suffixes: tuple[str, ...]) -> str | None:
    """For a file that was found in a folder. `suffixes` are those that are read besides tables."""
    if os.path.basename(file).startswith("~$"):
        return "it is the lock that Excel keeps beside an open workbook"
    if not file.lower().endswith((*suffixes, *TABLE_SUFFIXES)):
        return "its name is not that of a table, a workbook, JSON or YAML"
    return None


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
