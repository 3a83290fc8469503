"""Find the tables in a file, and the class and the header of each."""

import io
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place, SheetPosition
from toolresult_files.formats import TABLE_SUFFIXES, starts_json, starts_yaml
from toolresult_files.inputs import PASSED_OVER, STDIN_NAME
from toolresult_files.limits import Unreadable
from toolresult_files.reading import decoded, not_unicode
from toolresult_files.tables import Grid, Row, TextTable, find_header
from toolresult_files.workbooks import is_workbook, sheets_in
from toolresult_types._support import near_miss, quoted

from .._cache import Package
from .cells import notation_of
from .headers import Pick, SlotNames, pick_by_name, pick_of
from .slot_cells import SlotCells
from .table_records import RecordReader, Records

_PEEKED_BYTES = 1 << 20
_NAME_A_CLASS = "; name the class of its rows with -C"


class ReadingOptions(NamedTuple):
    encoding: str | None = None
    list_delimiter: str | None = None


class Table(NamedTuple):
    """`root_key` is the key of the tree root's slot that holds such records.

    The `records` stream from the file, so they must be read before the next table is asked for.
    """

    class_name: str
    root_key: str | None
    records: Iterator[tuple[dict[str, Any], Place] | Finding]
    reader: RecordReader | None = None


def is_table(file: str) -> bool:
    return file.lower().endswith(TABLE_SUFFIXES)


def tables_in(
    stream: io.BufferedReader,
    file: str,
    package: Package,
    class_name: str | None,
    options: ReadingOptions,
    *,
    is_in_folder: bool,
) -> Iterator[Table | Finding]:
    """Each table, or a finding in its place."""
    finder = TableFinder(file, package, class_name, options)
    if is_workbook(stream, file):
        yield from finder.in_workbook(stream)
        return
    may_be_other_text = is_in_folder and file.lower().endswith(".txt")
    text = decoded(stream, encoding=options.encoding)
    try:
        yield finder.in_grid(TextTable(text, file), may_pass_over=may_be_other_text)
    except UnicodeError as error:
        yield not_unicode(file, error)
    finally:
        if not stream.closed:
            text.detach()


def has_tables(
    stream: io.BufferedReader,
    file: str,
    package: Package,
    class_name: str | None,
    options: ReadingOptions,
    *,
    is_in_folder: bool,
) -> bool:
    may_be_anything = file == STDIN_NAME or (file.lower().endswith(".txt") and not is_in_folder)
    if may_be_anything:
        return holds_a_table(stream, package, class_name, options)
    return is_table(file)


def holds_a_table(stream: io.BufferedReader, package: Package, class_name: str | None, options: ReadingOptions) -> bool:
    """Whether the stream starts as a workbook does, or has a header. It is left where it was."""
    if is_workbook(stream, ""):
        return True
    start: io.BufferedReader = io.BufferedReader(io.BytesIO(_peeked(stream)))
    text = decoded(start, encoding=options.encoding)
    text.reconfigure(errors="replace")
    grid = TextTable(text, "")
    rows = grid.first_rows()
    if not rows or starts_json(rows[0].text):
        return False
    file = str(getattr(stream, "name", ""))
    pick, _ = TableFinder(file, package, class_name, options).pick_for(grid)
    if pick is None:
        return False
    names = SlotNames(package.model, pick.class_name)
    header = find_header(grid, names.count_in)
    if header is None or starts_yaml(header.text):
        return False
    # A YAML document may have a table in one of its strings.
    if starts_yaml(rows[0].text) and header.text.startswith(" "):
        return False
    return _is_surely_header(header, grid, names)


def _peeked(stream: io.BufferedReader) -> bytes:
    if not stream.seekable():
        return stream.peek(_PEEKED_BYTES)
    offset = stream.tell()
    start = stream.read(_PEEKED_BYTES)
    stream.seek(offset)
    return start


class TableFinder:
    def __init__(self, file: str, package: Package, class_name: str | None, options: ReadingOptions) -> None:
        self._file = file
        self._model = package.model
        self._targets = package.faults.targets
        self._root: str | None = package.faults.tree_root
        self._class_name = class_name
        self._notation = notation_of(package.model, options.list_delimiter)

    def in_workbook(self, stream: io.BufferedReader) -> Iterator[Table | Finding]:
        try:
            sheets = sheets_in(stream)
        except Unreadable as problem:
            yield problem.finding(self._file)
            return
        has_table = False
        for sheet in sheets:
            found = self.in_grid(sheet, may_pass_over=True)
            if isinstance(found, Table) or found.severity == "error":
                has_table = True
            yield found
        if not has_table:
            advice = _NAME_A_CLASS if self._class_name is None else ""
            yield Place(self._file).error("nothing-to-check", f"found no sheet to read{advice}")

    def pick_for(self, grid: Grid) -> tuple[Pick | None, bool]:
        """The class, and whether the table's own name picked it. A sheet falls back on its workbook's name."""
        if self._class_name is not None:
            return pick_of(self._class_name, self._model), False
        if grid.sheet is not None and (pick := self._pick_by(grid.sheet)):
            return pick, True
        stem, _ = os.path.splitext(os.path.basename(self._file))
        if pick := self._pick_by(stem):
            return pick, grid.sheet is None
        if self._root is None:
            return None, False
        return Pick(self._root, None), False

    def in_grid(self, grid: Grid, *, may_pass_over: bool, other_names: SlotNames | None = None) -> Table | Finding:
        """A column that only `other_names` knows is read as text."""
        pick, is_named = self.pick_for(grid)
        place = Place(self._file, source=SheetPosition(grid.sheet) if grid.sheet else None)
        if not grid.first_rows() and grid.problem is None:
            if may_pass_over:
                return place.warning(PASSED_OVER, "not read, since it is empty")
            return place.error("nothing-to-check", "found no record")
        if pick is None:
            reason = f"its name is that of no class, and the schema has no tree_root{_NAME_A_CLASS}"
            if may_pass_over:
                return place.warning(PASSED_OVER, f"not read, since {reason}")
            return place.error("schema", f"the table cannot be read, since {reason}")
        is_root_by_default = self._class_name is None and not is_named and pick.class_name == self._root
        advice = _NAME_A_CLASS if is_root_by_default else ""
        names = SlotNames(self._model, pick.class_name, other_names)
        header = find_header(grid, names.count_in)
        if may_pass_over and not is_named and not self._is_of_class(header, grid, names):
            return place.warning(PASSED_OVER, f"not read, since it has no header of {pick.class_name}{advice}")
        if header is None and names.is_open and grid.problem is None:
            header = _widest_first_row(grid)
        if grid.problem is not None and _may_hide_header(grid.problem, header, grid, names):
            return grid.problem.finding(self._file)
        if header is None:
            return self._no_header(grid, pick.class_name, names, advice)
        slots = self.slot_cells(pick.class_name, names, header.separator, grid.quotes_all_text(header))
        reader = RecordReader(grid, header, self._file, slots, advice)
        return Table(pick.class_name, pick.root_key, self._while_decodable(reader.records()), reader)

    def slot_cells(self, class_name: str, names: SlotNames, separator: str, quotes_all_text: bool) -> SlotCells:
        return SlotCells(names, self._model, self._targets[class_name], self._notation, separator, quotes_all_text)

    def _pick_by(self, name: str) -> Pick | None:
        return pick_by_name(name, self._model, self._targets)

    def _is_of_class(self, header: Row | None, grid: Grid, names: SlotNames) -> bool:
        """Classes share slots such as id and name, so a sheet may be that of the class that it is named for."""
        if header is None or not _is_surely_header(header, grid, names):
            return False
        other = self._pick_by(grid.sheet) if grid.sheet else None
        if other is None:
            return True
        return SlotNames(self._model, other.class_name).count_in(header.cells) <= names.count_in(header.cells)

    def _no_header(self, grid: Grid, class_name: str, names: SlotNames, advice: str) -> Finding:
        row = _widest_first_row(grid)
        first = next(cell for cell in row.cells if cell)
        if not advice and (meant := near_miss(first, names.keys, 0.75)):
            advice = f"; did you mean {quoted(meant)}?"
        message = f"expected a row that names slots of {class_name}, found none; the first has {quoted(first)}{advice}"
        place = Place(self._file, row.line, is_line=True, source=SheetPosition(grid.sheet, row.line))
        return place.error("syntax", message)

    def _while_decodable(self, records: Records) -> Records:
        try:
            yield from records
        except UnicodeError as error:
            yield not_unicode(self._file, error)


def _widest_first_row(grid: Grid) -> Row:
    rows = grid.first_rows()
    return max((row for row in rows if row.line == rows[0].line), key=lambda row: len(row.cells))


def _is_surely_header(header: Row, grid: Grid, names: SlotNames) -> bool:
    """Notes that explain the columns name one slot in a row, beside other words."""
    count = names.count_in(header.cells)
    filled = sum(1 for cell in header.cells if cell)
    if count > 1:
        return True
    return filled <= 2 and header.line == grid.first_rows()[0].line


def _may_hide_header(problem: Unreadable, header: Row | None, grid: Grid, names: SlotNames) -> bool:
    """A header that cannot be read is not among the rows, and a later row must not stand in for it."""
    if header is None:
        return True
    return (problem.line or 0) < header.line and not _is_surely_header(header, grid, names)
