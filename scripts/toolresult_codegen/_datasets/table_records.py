"""Turn the rows below a header into records."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from toolresult_files.findings import Finding, Layout, Place, RowSource, SheetPosition
from toolresult_files.inputs import PASSED_OVER
from toolresult_files.limits import MAX_ROW_CHARACTERS, Unreadable
from toolresult_files.tables import MISSING, Grid, Row, Rows, TextRowSource
from toolresult_files.workbooks import Failure
from toolresult_types._support import near_miss, pointer, quoted

from .cell_numbers import BadCell
from .cells import CellReader
from .slot_cells import SlotCells, unmarked

Records = Iterator[tuple[dict[str, Any], Place] | Finding]

# Twice as fast as calling the class.
_new_place = functools.partial(tuple.__new__, Place)

_MARKDOWN_FENCE = "```"
_ROWS_TO_LOOK_AT = 1000
# What pandas calls a column without a name, and then saves.
_NO_NAME = ("", "Unnamed: 0")


class RecordReader:
    """Reads one table. `advice` ends the message on an unknown column."""

    def __init__(self, grid: Grid, header: Row, file: str, slots: SlotCells, advice: str) -> None:
        self._grid = grid
        self.header = header
        self._file = file
        self.slots = slots
        self._names = slots.names
        self._advice = advice
        self._source = TextRowSource if grid.sheet is None else RowSource
        self._columns: dict[str, int] = {}
        self._repeats: list[tuple[str, int]] = []
        self._unnamed: list[int] = []
        self._reported: set[str] = set()
        self._readers: dict[str, CellReader] = {}
        self.shift = 0
        """1 if the rows start with a number that has no cell in the header."""
        self.last_cells: list[str] = []
        """Those of the record that was given last."""

    @property
    def columns(self) -> dict[int, str]:
        """The key that each named cell of a row has, by its index. It is known once `records` was called."""
        pairs = [*self._columns.items(), *self._repeats]
        return dict(sorted((index, key) for key, index in pairs))

    def records(self) -> Records:
        """The first rows are read at once, and the others stream."""
        rows = self._grid.rows_below(self.header)
        ahead = _first_of(rows)
        sample = [row[0] for row in ahead if not isinstance(row, Unreadable)]
        self.shift = 1 if _have_row_names(self.header, sample) else 0
        findings = list(self._match_columns(self.shift))
        for key, index in self._columns.items():
            if key in self._names.keys:
                reader = self.slots.reader_of(key)
                reader.look_ahead(cells[index] for cells in sample if index < len(cells))
                self._readers[key] = reader
        if ahead and sample and self.is_second_header(sample[0]):
            del ahead[0]
        width = len(self.header.cells) + self.shift
        return itertools.chain(findings, self._read(itertools.chain(ahead, rows), width))

    def _match_columns(self, shift: int) -> Iterator[Finding]:
        header = self.header
        source = self._source(Layout({}, self._grid.sheet, header.separator), header.line, header.text)
        for index, name in enumerate(header.cells):
            keys = self._names.keys_named(name)
            if not keys and name in _NO_NAME:
                self._unnamed.append(index + shift)
                continue
            if not keys and self._names.is_open:
                keys = [str(name)]
            if len(keys) > 1:
                self._reported.update(keys)
                message = f"the column {quoted(name)} fits {' and '.join(map(quoted, keys))}; name it by one of them"
                yield self._at(source, index).error("schema", message)
            elif not keys:
                yield self._at(source, index).at(pointer(name)).error("schema", self._unknown_column(name))
            elif keys[0] in self._columns:
                self._repeats.append((keys[0], index + shift))
                message = f"the column {quoted(keys[0])} appears twice; keep one"
                yield self._at(source, index).warning("duplicate-key", message)
            else:
                self._columns[keys[0]] = index + shift

    def _unknown_column(self, name: str) -> str:
        message = f"expected a known column, found {quoted(name)}"
        named = {key for cell in self.header.cells for key in self._names.keys_named(cell)}
        meant = near_miss(name, self._names.keys - named, 0.75)
        if meant is None:
            return message + self._advice
        # Else each row would be told that it lacks the slot.
        self._reported.add(meant)
        return f"{message}; did you mean {quoted(meant)}?"

    def is_second_header(self, cells: list[str]) -> bool:
        """Templates often have a row of titles under their row of keys."""
        if len(self._columns) < 2 or len(cells) != len(self.header.cells):
            return False
        return all(
            index < len(cells) and key in self._names.keys_named(cells[index]) for key, index in self._columns.items()
        )

    def _read(self, rows: Rows, width: int) -> Records:
        """Every row passes through this loop, so what is rare is only tested for here."""
        file = self._file
        new_source = self._source
        layout = Layout(self._columns, self._grid.sheet, self.header.separator, frozenset(self._reported))
        columns = list(self._columns.items())
        keys = list(self._columns)
        uses_every_column = len(keys) == width
        reads = [(key, reader.read) for key, reader in self._readers.items() if reader.read is not None]
        is_sheet = layout.sheet is not None
        is_irregular = bool(self._unnamed or self._repeats)
        # Files joined with cat repeat their header.
        repeated_header = self.header.cells if width > 1 else None
        number = 0
        for row in rows:
            if isinstance(row, Unreadable):
                yield row.finding(file)
                return
            cells, line, text = row
            if cells == repeated_header:
                continue
            source = new_source(layout, line, text)
            if cells[0] == _MARKDOWN_FENCE and not any(cells[1:]):
                continue
            if "#" in cells[0] and width > 1 and _is_comment(cells):
                yield self._at(source, 0).warning(PASSED_OVER, "this row was taken for a comment")
                continue
            if len(cells) != width or is_irregular:
                cells += [""] * (width - len(cells))
                yield from self._stray_cells(cells, width, source)
            record: dict[str, Any]
            if uses_every_column and all(cells):
                record = dict(zip(keys, cells))  # noqa: B905  (a keyword makes the call slower)
            else:
                record = {key: cells[index] for key, index in columns if cells[index]}
            if not record and self._is_blank(cells[:width]):
                continue
            if MISSING in cells:
                record = {key: cell for key, cell in record.items() if not self.slots.is_absent(key, cell)}
            number += 1
            place = _new_place((file, number, False, "", source, None))
            if is_sheet:
                for key in [key for key, cell in record.items() if isinstance(cell, Failure)]:
                    yield _report(place, source, key, record.pop(key))
            for key, read in reads:
                if key in record:
                    try:
                        record[key] = read(record[key])
                    except BadCell as problem:
                        yield _report(place, source, key, str(problem))
            if is_sheet or '"' in text:
                record = {key: unmarked(value) for key, value in record.items()}
            self.last_cells = cells
            yield record, place

    def _is_blank(self, cells: list[str]) -> bool:
        """A row that has only its number is no record."""
        return not any(cell for index, cell in enumerate(cells) if index not in self._unnamed)

    def _stray_cells(self, cells: list[str], width: int, source: RowSource) -> Iterator[Finding]:
        """A repeated column fills the gaps of the first."""
        for index in range(width, len(cells)):
            if cells[index]:
                advice = "name its column, or put quotes around a value that holds a separator"
                yield self._at(source, index).error("extra-cell", f"this cell has no column; {advice}")
                break
        for index in self._unnamed:
            is_row_number = index == 0 and cells[0].isdigit()
            if cells[index] and not is_row_number:
                self._unnamed = [other for other in self._unnamed if other != index]
                yield self._at(source, index).error("extra-cell", "this cell's column has no name; name it or clear it")
        for key, index in self._repeats:
            first = self._columns[key]
            if not cells[first]:
                cells[first] = cells[index]
            elif cells[index] and cells[index] != cells[first]:
                yield self._at(source, index).error("schema", f"the two columns of {quoted(key)} differ; keep one")

    def _at(self, source: RowSource, index: int) -> Place:
        line, column = source.position_of_cell(index)
        return Place(self._file, line, is_line=True, source=SheetPosition(source.sheet, line, column))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not any(cells[1:])


def _report(place: Place, source: RowSource, key: str, message: str) -> Finding:
    """The class is then silent on that key of the row."""
    source.layout = source.layout._replace(reported=source.layout.reported | {key})
    return place.at(pointer(key)).error("schema", message)


def _first_of(rows: Rows) -> list[tuple[list[str], int, str] | Unreadable]:
    first = []
    size = 0
    for row in itertools.islice(rows, _ROWS_TO_LOOK_AT):
        first.append(row)
        if not isinstance(row, Unreadable):
            size += len(row[2])
        if size > MAX_ROW_CHARACTERS:
            break
    return first


def _have_row_names(header: Row, rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    if not rows or not header.text.startswith('"') or not any(cells[-1] for cells in rows):
        return False
    return all(len(cells) == len(header.cells) + 1 and cells[0].isdigit() for cells in rows)
