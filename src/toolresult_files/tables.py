"""Read CSV and TSV as LinkML's loader does: a row is a record, and an empty cell is an absent key."""

import contextlib
import csv
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from toolresult_types._support import near_miss, quoted, steps_of

from .findings import Finding, Position, at_line
from .limits import Unreadable, utf8
from .records import Keys, Value

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_ENCODING_ADVICE = 'save the file as UTF-8, which Excel calls "CSV UTF-8"'


class _Row(NamedTuple):
    cells: list[str]
    text: str
    line: int
    separator: str

    def position_of_cell(self, index: int) -> Position:
        """The csv module keeps no places, so the cells before this one are matched again."""
        cell = re.compile(rf' *(?:"(?:[^"]|"")*+")?[^{self.separator}]*{self.separator}')
        offset = 0
        for _ in range(index):
            if found := cell.match(self.text, offset):
                offset = found.end()
        line = self.line + self.text.count("\n", 0, offset)
        column = offset - self.text.rfind("\n", 0, offset)
        return Position(line, column)


class RowSource(NamedTuple):
    """`columns` has the index of each key's cell."""

    row: _Row
    columns: dict[str, int]

    def position_of(self, path: str, *, is_key: bool) -> Position:
        steps = steps_of(path)
        index = self.columns.get(steps[0], 0) if steps else 0
        if index >= len(self.row.cells):  # The row is shorter than the header.
            index = 0
        return self.row.position_of_cell(index)


def read_table(lines: Iterator[str], file: str, separator: str, keys: Keys) -> Iterator[Value | Finding]:
    rows = (row for row in _rows(lines, separator) if any(row.cells))
    header = next(rows, None)
    if header is None:
        return
    _check_header(header, keys)
    columns: dict[str, int] = {}
    for index, name in enumerate(header.cells):
        if name and name in columns:
            message = f"the column {quoted(name)} appears twice, and only the last counts; keep one"
            yield at_line(file, *header.position_of_cell(index)).warning("duplicate-key", message)
        columns[name] = index
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            message = "this cell has no column and is not checked; put quotes around a value that holds a separator"
            yield at_line(file, *row.position_of_cell(len(header.cells))).warning("extra-cell", message)
        record: dict[str, int | float | str] = {}
        for name, cell in zip(header.cells, row.cells, strict=False):
            if cell:
                record[name] = _number(cell) if name in keys.numbers else cell
        yield Value(record, None, RowSource(row, columns))


def _rows(lines: Iterator[str], separator: str) -> Iterator[_Row]:
    taken: list[str] = []
    has_ended = False

    def feed() -> Iterator[str]:
        nonlocal has_ended
        for line in lines:
            taken.append(line)
            yield line
        has_ended = True

    number = 1
    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            if has_ended:
                raise Unreadable("syntax", "a quote in this row is never closed", number)
            row = _Row(cells, "".join(taken), number, separator)
            _check_encoding(row)
            yield row
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise Unreadable("limit", f"{error}; is a quote in this row never closed?", number) from None


def _check_encoding(row: _Row) -> None:
    try:
        utf8(row.text, _ENCODING_ADVICE)
    except Unreadable as problem:
        line_in_row = problem.line or 1
        raise Unreadable(problem.rule, problem.message, row.line + line_in_row - 1, problem.column) from None


def _check_header(header: _Row, keys: Keys) -> None:
    """Else every row would be refused for the same cause, and none would name it."""
    if not keys.known or not keys.known.isdisjoint(header.cells):
        return
    for other, words in _SEPARATORS.items():
        if other != header.separator and other in header.cells[0]:
            wanted = _SEPARATORS[header.separator]
            message = f"the columns are separated by {words}; save the file with {wanted} between them"
            raise Unreadable("syntax", message, header.line)
    first = header.cells[0]
    meant = near_miss(first, keys.known, 1)
    advice = f"did you mean {quoted(meant)}?" if meant else "no name in it is a key of the class"
    message = f"expected the names of the columns in the first row, found {quoted(first)}; {advice}"
    raise Unreadable("syntax", message, header.line)


def _number(cell: str) -> int | float | str:
    """A cell that is no number stays text, for the class to refuse."""
    with contextlib.suppress(ValueError):
        return int(cell)
    with contextlib.suppress(ValueError):
        if math.isfinite(float(cell)):
            return float(cell)
    return cell
