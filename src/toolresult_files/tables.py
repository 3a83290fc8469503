"""Split delimited text into rows and cells, with their places. What the cells mean is for a schema to say."""

import csv
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from .findings import RowSource
from .limits import MAX_ROW_CELLS, MAX_ROW_CHARACTERS, Unreadable, utf8

HEADER_ROWS = 100
"""The header is among so many rows, apart from comments and empty ones."""
MISSING = "NA"

_SEPARATORS = ",\t;|"
_HEAD_LINES = 2 * HEADER_ROWS
_ENCODING_ADVICE = 'save the file as UTF-8, which Excel calls "CSV UTF-8", or name its encoding with --encoding'
_QUOTE_ADVICE = 'put quotes around the whole cell, and write each quote in it as ""'
_TOO_LONG = f"expected at most {MAX_ROW_CHARACTERS:,} characters in a row, found more"
_TOO_WIDE = f"expected at most {MAX_ROW_CELLS:,} cells in a row, found more"
# What R leaves without quotes: missing values, logical values, numbers and times.
_NOT_TEXT = re.compile(r"NA|NaN|-?Inf|(?i:true|false)|[-+.,:/ \deETZ]*")


class Quoted(str):
    """A cell in quotes. It is marked only where that matters: if it is NA, or has spaces at an end."""

    __slots__ = ()


class Row(NamedTuple):
    """`line` counts from 1. A sheet's row has no `text` and no `separator`."""

    cells: list[str]
    line: int
    text: str = ""
    separator: str = ""


Rows = Iterator[tuple[list[str], int, str] | Unreadable]
"""The cells, the line and the text of each row that is not empty. Nothing follows what cannot be read."""


class Grid(Protocol):
    """A table of text, or a sheet."""

    @property
    def sheet(self) -> str | None: ...

    @property
    def problem(self) -> Unreadable | None:
        """What is wrong with the first rows, which may be why they have no header."""

    def first_rows(self) -> list[Row]:
        """The rows that may be the header, in each way that they can be split. Earlier ones come first."""

    def rows_below(self, header: Row) -> Rows: ...

    def quotes_all_text(self, header: Row) -> bool: ...


def find_header(grid: Grid, count_known: Callable[[list[str]], int]) -> Row | None:
    """The earliest of the rows with the most known names."""
    header = None
    most = 0
    for row in grid.first_rows():
        count = count_known(row.cells)
        if count > most:
            header, most = row, count
    return header


class TextRowSource(RowSource):
    __slots__ = ()

    def position_of_cell(self, index: int) -> tuple[int, int]:
        if '"' not in self.text:
            cells = self.text.split(self.layout.separator, index)
            if index < len(cells):
                return self.line, len(self.text) - len(cells[index]) + 1
        spans = cell_spans(self.text, self.layout.separator)
        # A row may be shorter than the header.
        offset = spans[index][0] if index < len(spans) else 0
        line = self.line + self.text.count("\n", 0, offset)
        return line, offset - self.text.rfind("\n", 0, offset)


def cell_spans(text: str, separator: str) -> list[tuple[int, int]]:
    """Where each cell of a row starts and ends, with its quotes and spaces."""
    return [cell.span() for cell in _matched_cells(text, separator)]


class LineSource(Protocol):
    """Text whose lines end in a line feed, as those of a file with universal newlines do."""

    def readline(self, size: int, /) -> str: ...


class TextTable:
    """Delimited text, whose separator is not yet known. Its first lines are kept, and the rest stream."""

    sheet = None

    def __init__(self, text: LineSource, file: str) -> None:
        self._lines = iter(functools.partial(text.readline, MAX_ROW_CHARACTERS + 1), "")
        self._head = _head_of(self._lines)
        self.problem: Unreadable | None = None
        # Where several give the same header, as with one column, the name decides.
        usual = "," if file.lower().endswith(".csv") else "\t"
        self._separators = usual + _SEPARATORS.replace(usual, "")

    def first_rows(self) -> list[Row]:
        rows: list[Row] = []
        for separator in self._separators:
            rows += itertools.islice(self._head_rows(separator), HEADER_ROWS)
        return sorted(rows, key=lambda row: row.line)

    def rows_below(self, header: Row) -> Rows:
        last_line = header.line + header.text.count("\n")
        lines = itertools.chain(self._head[last_line:], self._lines)
        return _rows(lines, last_line + 1, header.separator, len(header.cells))

    def quotes_all_text(self, header: Row) -> bool:
        for row in self._head_rows(header.separator):
            if row.line < header.line:
                continue
            for cell in _matched_cells(row.text, row.separator):
                if cell["quoted"] is None and not _NOT_TEXT.fullmatch(cell["bare"].strip()):
                    return False
        return True

    def _head_rows(self, separator: str) -> Iterator[Row]:
        index = 0
        while index < len(self._head):
            line = self._head[index]
            index += 1
            if _is_comment(line) or not line.strip():
                continue
            following = (self._head[later] for later in range(index, len(self._head)))
            try:
                cells, text = _split(line, following, index, separator)
            except Unreadable as problem:
                # A title need not be a sound row.
                self.problem = self.problem or problem
                continue
            if any(cells):
                yield Row(cells, index, text, separator)
            index += text.count("\n")


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#'))


def _head_of(lines: Iterator[str]) -> list[str]:
    head = []
    count = size = 0
    for line in lines:
        head.append(line.removeprefix("\ufeff"))
        size += len(line)
        if not _is_comment(line) and line.strip(_SEPARATORS + " \n"):
            count += 1
        if count == _HEAD_LINES or size > MAX_ROW_CHARACTERS:
            break
    return head


def _rows(lines: Iterator[str], number: int, separator: str, width: int) -> Rows:
    strip = str.strip
    try:
        for line in lines:
            if '"' not in line and len(line) < MAX_ROW_CELLS and line.isascii():
                cells = list(map(strip, line.split(separator)))
                if any(cells):
                    yield cells, number, line
                number += 1
                continue
            # Files joined with cat keep their marks.
            cells, text = _split(line.removeprefix("\ufeff"), lines, number, separator)
            if "\n" in text and _are_whole_rows(text, cells, separator, width):
                raise _stray_quote(number)
            if any(cells):
                yield cells, number, text
            number += text.count("\n") + 1
    except Unreadable as problem:
        yield problem


def _split(line: str, following: Iterator[str], number: int, separator: str) -> tuple[list[str], str]:
    """The cells and the text of the row that starts with this line."""
    if len(line) > MAX_ROW_CHARACTERS:
        raise Unreadable("limit", _TOO_LONG, number)
    text = line.removesuffix("\n")
    cells = _split_plain(text, separator)
    if cells is None:
        text = _whole_row(line, following, number, separator)
        matches = itertools.islice(_matched_cells(text, separator), MAX_ROW_CELLS + 1)
        cells = [_value_of(cell, number, separator) for cell in matches]
    if len(cells) > MAX_ROW_CELLS:
        raise Unreadable("limit", _TOO_WIDE, number)
    if not text.isascii():
        _check_encoding(text, number)
    return cells, text


def _split_plain(text: str, separator: str) -> list[str] | None:
    """The fast way, for a row of one line in which no cell needs to be marked as quoted."""
    if '"' not in text:
        return list(map(str.strip, text.split(separator, MAX_ROW_CELLS)))
    if len(text) > MAX_ROW_CELLS or ' "' in text or '" ' in text or f'"{MISSING}"' in text:
        return None
    try:
        return list(map(str.strip, next(csv.reader([text], delimiter=separator, strict=True))))
    except csv.Error:
        return None


@functools.cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    return re.compile(rf'(?: *+"(?P<quoted>(?:[^"]++|"")*+)(?P<closing>"?))?(?P<bare>[^{separator}\n]*)')


def _matched_cells(text: str, separator: str) -> Iterator[re.Match[str]]:
    """The csv module keeps no places, and does not tell which cells had quotes."""
    pattern = _cell_pattern(separator)
    offset = 0
    while cell := pattern.match(text, offset):
        yield cell
        if not text.startswith(separator, cell.end()):
            return
        offset = cell.end() + 1


def _ends_in_quotes(line: str, separator: str) -> bool:
    cells = itertools.islice(_matched_cells(line, separator), MAX_ROW_CELLS + 1)
    return any(cell["closing"] == "" for cell in cells)


def _whole_row(line: str, following: Iterator[str], number: int, separator: str) -> str:
    lines = [line]
    size = len(line)
    is_open = _ends_in_quotes(line, separator)
    while is_open:
        line = next(following, "")
        if not line:
            raise Unreadable("syntax", f"a quote in this row is never closed; {_QUOTE_ADVICE}", number)
        size += len(line)
        if size > MAX_ROW_CHARACTERS:
            raise Unreadable("limit", f"{_TOO_LONG}; is a quote in this row never closed?", number)
        lines.append(line)
        is_open = '"' not in line or _ends_in_quotes(f'"{line}', separator)
    return "".join(lines).removesuffix("\n")


def _value_of(cell: re.Match[str], number: int, separator: str) -> str:
    quoted = cell["quoted"]
    if quoted is not None and not cell["bare"].strip():
        return Quoted(quoted.replace('""', '"')) if quoted.strip() else ""
    if quoted is not None and ("\n" in quoted or separator in quoted):
        raise _stray_quote(number)
    # Quotes around only a part of a cell are part of its text.
    return cell[0].strip()


def _are_whole_rows(text: str, cells: list[str], separator: str, width: int) -> bool:
    """Whether each line would be a full row but for the quotes. In prose, a space follows a comma."""
    if width == 1 or any(line.count(separator) != width - 1 for line in text.split("\n") if line):
        return False
    return any("\n" in cell and separator in cell and f"{separator} " not in cell for cell in cells)


def _stray_quote(number: int) -> Unreadable:
    return Unreadable("syntax", f"a stray quote in this row swallows the cells after it; {_QUOTE_ADVICE}", number)


def _check_encoding(text: str, number: int) -> None:
    try:
        utf8(text, _ENCODING_ADVICE)
    except Unreadable as problem:
        line_in_row = problem.line or 1
        raise Unreadable(problem.rule, problem.message, number + line_in_row - 1, problem.column) from None
