"""Read a column's numbers, whichever decimal mark and grouping of thousands it uses."""

import math
import re
from collections.abc import Iterable

from toolresult_files.workbooks import Number
from toolresult_types._support import quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_LONGEST = 400
_GROUPING = " '\u00a0\u202f\u2009\u2019"
_MINUS = "\u2212"


class BadCell(Exception):
    """The message says more than the class could."""


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    group = f"[{other}{_GROUPING}]"
    # India groups by two digits above the thousands.
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    whole = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?"
    return re.compile(rf"[-+{_MINUS}]?(?:{whole}|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans(_MINUS, "-", f",{_GROUPING}"),
    ",": str.maketrans(f"{_MINUS},", "-.", f".{_GROUPING}"),
}
_PLAIN_DECIMAL = re.compile(r"-?\d{1,30}\.\d+", re.ASCII)


class NumberReader:
    """One for each column, since a column has one decimal mark."""

    def __init__(self, separator: str, *, is_integer: bool) -> None:
        self._is_integer = is_integer
        # Spreadsheets separate by semicolons where the comma is the decimal mark.
        self.usual_mark = "," if separator == ";" else "."
        self.mark: str | None = None

    def look_ahead(self, cells: Iterable[str]) -> None:
        """Take the mark from the first cell that shows it."""
        for cell in cells:
            if self.mark is not None:
                return
            if not isinstance(cell, Number):
                self.mark = self._mark_shown_by(_readings(cell.strip()))

    def read(self, cell: str) -> int | float | str:
        """A cell that is no number stays text, for the class to refuse."""
        if cell.isdigit() and cell.isascii() and len(cell) < _LONGEST:
            return int(cell)
        if self.mark == "." and not self._is_integer and _PLAIN_DECIMAL.fullmatch(cell):
            return float(cell)
        readings = _readings(cell.strip())
        if not readings:
            return cell
        number = readings["."] if isinstance(cell, Number) else self._chosen(cell, readings)
        if self._is_integer and number == int(number):
            return int(number)
        return number

    def _mark_shown_by(self, readings: dict[str, int | float]) -> str | None:
        if len(readings) == 1:
            return next(iter(readings))
        if readings and self._is_integer:
            marks = [mark for mark, number in readings.items() if number == int(number)]
            if marks == [self.usual_mark]:
                return self.usual_mark
        return None

    def _chosen(self, cell: str, readings: dict[str, int | float]) -> int | float:
        if len(readings) == 2 and readings["."] == readings[","]:
            return readings["."]
        if self.mark is None:
            self.mark = self._mark_shown_by(readings)
        if self.mark is None and self.usual_mark == "." and "." in cell:
            self.mark = "."
        if self.mark is None:
            small, large = sorted(readings.values())
            advice = "write it without a thousands mark, or with another number of decimals"
            raise BadCell(f"{quoted(cell)} may be {small} or {large}; {advice}")
        if self.mark not in readings:
            expected = f"a decimal {_MARK_NAMES[self.mark]}, as elsewhere in this column"
            raise BadCell(f"expected a number with {expected}, found {quoted(cell)}")
        return readings[self.mark]


def _readings(cell: str) -> dict[str, int | float]:
    """The number that the cell is under each decimal mark."""
    readings: dict[str, int | float] = {}
    if len(cell) >= _LONGEST:
        return readings
    for mark, pattern in _PATTERNS.items():
        if not pattern.fullmatch(cell):
            continue
        text = cell.translate(_TO_PYTHON[mark])
        if text.lstrip("+-").isdigit():
            readings[mark] = int(text)
        elif math.isfinite(float(text)):
            readings[mark] = float(text)
    return readings
