"""Read a workbook's sheets as rows of text, in which numbers, dates and failed formulas are marked."""

import datetime
import decimal
import io
import itertools
import os
import pickle
import sys
from collections.abc import Iterator

from .formats import WORKBOOK_SUFFIXES
from .limits import MAX_WORKBOOK_BYTES, Unreadable
from .tables import HEADER_ROWS, Row, Rows

# A zip archive, and the container of .xls.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OUT_OF_MEMORY = ("Cell limit exceeded", "memory allocation", "MemoryError")
_ADVICE = "save its sheets as CSV, which has no limit on its rows"


class Number(str):
    """A number cell's digits. Its decimal mark is a point, however the sheet shows it."""

    __slots__ = ()


class Day(str):
    """A date cell with no time of day, in ISO 8601."""

    __slots__ = ()


class Failure(str):
    """A cell that has no value, though it is not empty. The text says why."""

    __slots__ = ()


class Sheet:
    problem = None

    def __init__(self, name: str, values: list[list[object]]) -> None:
        self.sheet = name
        self._values = values

    def first_rows(self) -> list[Row]:
        rows = (Row(cells, line) for cells, line, _ in self._rows_from(0) if not cells[0].startswith("#"))
        return list(itertools.islice(rows, HEADER_ROWS))

    def rows_below(self, header: Row) -> Rows:
        return self._rows_from(header.line)

    def quotes_all_text(self, header: Row) -> bool:
        return False

    def _rows_from(self, start: int) -> Iterator[tuple[list[str], int, str]]:
        for line, values in enumerate(self._values[start:], start + 1):
            cells = [_text_of(value) for value in values]
            if any(cells):
                yield cells, line, ""


def is_workbook(stream: io.BufferedReader, file: str) -> bool:
    if stream.peek(4).startswith(_SIGNATURES):
        return True
    # Many programs export delimited text under the name .xls.
    return file.lower().endswith(WORKBOOK_SUFFIXES) and not file.lower().endswith(".xls")


def sheets_in(stream: io.BufferedReader) -> list[Sheet]:
    """Raises Unreadable.

    Another process unpacks the workbook. The library ends its process when memory runs out, and a few bytes can ask
    for any amount: it lays out every cell between a sheet's first and last.
    """
    import subprocess

    raw = stream.read(MAX_WORKBOOK_BYTES + 1)
    if len(raw) > MAX_WORKBOOK_BYTES:
        raise Unreadable("limit", f"expected a workbook of at most {MAX_WORKBOOK_BYTES:,} bytes, found more; {_ADVICE}")
    command = [sys.executable, "-P", "-m", f"{__package__}.workbook_process"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, input=raw, env=env, capture_output=True)
    if done.returncode == 0:
        outcome = pickle.loads(done.stdout)
        if isinstance(outcome, str):
            raise Unreadable("limit", f"{outcome}; {_ADVICE}")
        return [Sheet(name, values) for name, values in outcome.items()]
    errors = done.stderr.decode(errors="replace").strip()
    if any(words in errors for words in _OUT_OF_MEMORY):
        advice = f"clear any cells far from the table, or {_ADVICE}"
        raise Unreadable("limit", f"the workbook has too many cells to be unpacked; {advice}")
    last_words = errors.rpartition("\n")[2].split(": ", 1)[-1]
    raise Unreadable("syntax", f"the workbook cannot be read: {last_words}")


def _text_of(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return Number(format(decimal.Decimal(repr(value)), "f").removesuffix(".0"))
        case datetime.datetime() if value.time() == datetime.time():
            return Day(value.date().isoformat())
        case datetime.datetime() | datetime.time():
            return value.isoformat()
        case datetime.date():
            return Day(value.isoformat())
        case datetime.timedelta():
            return _duration(value)
    return Failure(value)


def _duration(value: datetime.timedelta) -> str:
    sign = "-" if value < datetime.timedelta() else ""
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours:02}:{minutes:02}:{seconds:02}"
