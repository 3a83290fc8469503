"""Migrate the records of one table or sheet, and work out the edit of each of its rows."""

import contextlib
import pickle
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from toolresult_files.findings import Finding, Place, RowSource
from toolresult_files.limits import Unreadable
from toolresult_files.tables import Grid, Row
from toolresult_types._support import pointer, quoted, steps_of

from .._datasets.cell_numbers import BadCell
from .._datasets.table_records import RecordReader
from .cell_writing import is_same
from .records import Migration, Outcome, is_error
from .row_edits import RowEdit
from .table_classes import OpenGrid, TableClasses
from .table_columns import Columns, NoCellHolds, Survey, new_keys_of


class MigratedRow(NamedTuple):
    line: int
    data: dict[str, Any]


class PlannedRow(NamedTuple):
    line: int
    last_line: int
    edit: RowEdit


class TablePlan:
    """Go through `outcomes` first. The migrated records wait in the `spool`, since any of them may add a column."""

    def __init__(self, classes: TableClasses, migration: Migration, spool: IO[bytes]) -> None:
        self._classes = classes
        self._migration = migration
        self._spool = spool
        self._count = 0
        self._rows: _RowMigration | None = None
        self.has_errors = False

    @property
    def reader(self) -> RecordReader | None:
        """None if the table is of the new schema already, or cannot be read."""
        return self._rows.reader if self._rows else None

    def outcomes(self, open_grid: OpenGrid) -> Iterator[Outcome]:
        """They have no text."""
        for outcome in self._outcomes(open_grid):
            self.has_errors = self.has_errors or any(map(is_error, outcome.findings))
            yield outcome

    def _outcomes(self, open_grid: OpenGrid) -> Iterator[Outcome]:
        classes = self._classes
        if classes.old is None:
            yield from map(outcome_of, classes.errors_as_new(open_grid()))
            return
        if not any(classes.errors_as_new(open_grid())) and not classes.reads_as_old(open_grid()):
            return
        table = classes.as_old(open_grid())
        if isinstance(table, Finding):
            yield outcome_of(table)
            return
        assert table.reader is not None
        self._rows = _RowMigration(table.reader, classes, table.class_name, self._migration)
        for item in table.records:
            if isinstance(item, Finding):
                # A warning is of a comment or a repeated column, and those stay.
                if is_error(item):
                    yield outcome_of(item)
                continue
            record, place = item
            assert isinstance(place.source, RowSource)
            if place.source.layout.reported:
                continue
            data, outcome = self._rows.of_record(record, place)
            yield outcome
            if not self.has_errors:
                pickle.dump(MigratedRow(place.source.line, data), self._spool)
                self._count += 1

    def records(self) -> Iterator[MigratedRow]:
        self._spool.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._spool)

    def rows(self, grid: Grid) -> Iterator[PlannedRow | Finding]:
        """The edit of each header and record, or an error in its place. Other rows stay as they are."""
        if self._rows is None:
            return
        columns = self._rows.columns()
        reader = self._rows.reader
        header = reader.header
        yield PlannedRow(header.line, header.line + header.text.count("\n"), columns.of_header(header))
        records = self.records()
        record = next(records, None)
        for row in grid.rows_below(header):
            if isinstance(row, Unreadable):
                raise row
            cells, line, text = row
            if record is not None and record.line == line:
                try:
                    edit = columns.of_row(cells, record.data)
                except NoCellHolds as problem:
                    place = self._classes.place_of_line(line).at(pointer(problem.key))
                    yield place.error("not-editable", _why_no_cell_holds(problem.key, record.data[problem.key]))
                    continue
                finally:
                    record = next(records, None)
            elif cells == header.cells or reader.is_second_header(cells):
                edit = columns.of_header(Row(cells, line))
            else:
                continue
            yield PlannedRow(line, line + text.removesuffix("\n").count("\n"), edit)

    def changes(self, grid: Grid) -> Iterator[PlannedRow | Finding]:
        return (row for row in self.rows(grid) if isinstance(row, Finding) or not row.edit.is_empty)


class _RowMigration:
    def __init__(self, reader: RecordReader, classes: TableClasses, class_name: str, migration: Migration) -> None:
        self.reader = reader
        self._class_name = class_name
        self._migration = migration
        self._new_slots = classes.new_slots(reader.slots)
        self._new_keys = new_keys_of(reader, self._new_slots, classes)
        self._only_new_keys = (self._new_keys.keys() - reader.slots.names.keys) & self._new_slots.names.keys
        self._indexes = {key: index for index, key in reversed(reader.columns.items())}
        self._survey = Survey(reader)

    def columns(self) -> Columns:
        return Columns(self.reader, self._new_slots, self._new_keys, self._survey)

    def of_record(self, record: dict[str, Any], place: Place) -> tuple[dict[str, Any], Outcome]:
        for key in self._only_new_keys & record.keys():
            record[key] = self._read_as_new(key, key)
            if record[key] is None:
                del record[key]
        self._survey.learn_old(self.reader.last_cells, record)
        migrated = self._migration.of_record(record, place, self._class_name)
        data, findings = migrated.data, migrated.findings
        if all(finding.rule == "schema" for finding in filter(is_error, findings)):
            if retyped := self._retyped(record, data, is_valid=not any(map(is_error, findings))):
                data = data | retyped
                findings = [finding for finding in findings if not is_error(finding)]
                findings += self._faults(data, place)
            self._survey.learn_new(data)
        return data, Outcome("", findings, 1, migrated.dropped)

    def _retyped(self, old: dict[str, Any], new: dict[str, Any], *, is_valid: bool) -> dict[str, Any]:
        """A cell has no type of its own. Where only its slot's type changed, it is read as the new one."""
        faults = [] if is_valid else self._new_slots.target.faults(new)
        faulty = {step for fault in faults for step in steps_of(fault.path)[:1]}
        retyped = {}
        for key, value in old.items():
            new_key = self._new_keys[key]
            if new_key is None or new_key not in new:
                continue
            is_unchanged = is_same(_items(value), _items(new[new_key]))
            # A code such as 007 keeps its zeros when it becomes text.
            is_code = type(value) is int and new[new_key] == str(value) and self._cell(key).isdigit()
            if is_code or (is_unchanged and new_key in faulty):
                as_new = self._read_as_new(key, new_key)
                if as_new is not None and len(_items(as_new)) == len(_items(value)):
                    retyped[new_key] = as_new
        return retyped

    def _cell(self, key: str) -> str:
        return self.reader.last_cells[self._indexes[key]]

    def _read_as_new(self, key: str, new_key: str) -> Any:
        """What is not of the new type stays text, for the class to refuse."""
        with contextlib.suppress(BadCell):
            return self._new_slots.value_of(new_key, self._cell(key))
        return str(self._cell(key))

    def _faults(self, data: dict[str, Any], place: Place) -> Iterator[Finding]:
        old_keys = {new_key: key for key, new_key in self._new_keys.items()}
        for fault in self._new_slots.target.faults(data):
            steps = steps_of(fault.path)
            here = place.at(pointer(old_keys.get(steps[0], steps[0]), *steps[1:])) if steps else place
            yield here.error("schema", f"in the new schema, {fault.message}", is_key=fault.is_key)


def outcome_of(finding: Finding) -> Outcome:
    return Outcome("", [finding], 0, Counter())


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _why_no_cell_holds(key: str, value: Any) -> str:
    if any(isinstance(item, dict) for item in _items(value)):
        return f"{quoted(key)} becomes an object, which a cell cannot hold; convert the table to JSON or YAML first"
    advice = "change it with a script, or convert the table to JSON or YAML first"
    return f"no cell of {quoted(key)} would be read as its new value, {value!r:.80}; {advice}"
