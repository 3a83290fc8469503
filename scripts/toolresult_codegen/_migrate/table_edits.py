"""Rewrite a table of text and prove the result before it is used. Tell whether a workbook needs a change."""

import io
import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO, TextIO, cast

from toolresult_files.findings import Finding, Place, faults_as
from toolresult_files.inputs import PASSED_OVER
from toolresult_files.limits import Unreadable
from toolresult_files.tables import TextTable
from toolresult_files.workbooks import Sheet, sheets_in
from toolresult_types._support import quoted

from .._datasets.table_reading import ReadingOptions
from .cell_writing import is_same
from .records import Migration, Outcome, is_error, not_repeatable
from .row_edits import KeptLines, edited_row
from .schemas import Schemas
from .table_classes import OpenGrid, TableClasses
from .table_plan import PlannedRow, TablePlan, outcome_of

_CHUNK = 1 << 16
_CONVERT = "convert the table to JSON or YAML first"


class _TableText:
    """Text that is read from its start several times."""

    def __init__(self, source: TextIO, file: str) -> None:
        self._source = source
        self._start = source.tell()
        self._file = file

    def grid(self) -> TextTable:
        self._source.seek(self._start)
        return TextTable(KeptLines(self._source, keeps=False), self._file)

    def grid_with_lines(self) -> tuple[TextTable, KeptLines]:
        self._source.seek(self._start)
        lines = KeptLines(self._source, keeps=True)
        return TextTable(lines, self._file), lines

    def outcomes(self) -> Iterator[Outcome]:
        self._source.seek(self._start)
        while chunk := self._source.read(_CHUNK):
            yield Outcome(chunk, [], 0, Counter())


def outcomes_of_table(
    source: TextIO,
    file: str,
    schemas: Schemas,
    migration: Migration,
    class_name: str | None,
    options: ReadingOptions,
    *,
    is_in_folder: bool,
) -> Iterator[Outcome]:
    """`source` is seekable and keeps its line ends. The text comes last, and only if there was no error."""
    old = _TableText(source, file)
    grid = old.grid()
    may_pass_over = is_in_folder and file.lower().endswith(".txt")
    if not may_pass_over and not grid.first_rows() and grid.problem is None:
        yield from old.outcomes()
        return
    classes = _classes_of(old.grid, file, schemas, class_name, options, may_pass_over=may_pass_over)
    if isinstance(classes, Finding):
        yield outcome_of(classes)
        return
    with (
        tempfile.TemporaryFile() as spool,
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as output,
    ):
        plan = TablePlan(classes, migration, spool)
        yield from plan.outcomes(old.grid)
        if plan.has_errors:
            return
        new = _TableText(output, file)
        has_errors = False
        for error in _write_and_prove(plan, classes, migration, old, new, output):
            has_errors = True
            yield outcome_of(error)
        if not has_errors:
            yield from map(outcome_of, classes.warnings)
            yield from new.outcomes()


def outcome_of_workbook(
    stream: BinaryIO, file: str, schemas: Schemas, migration: Migration, class_name: str | None, options: ReadingOptions
) -> Outcome:
    """It has no text, and an error for each sheet that needs a change."""
    try:
        sheets = sheets_in(cast(io.BufferedReader, stream))
    except Unreadable as problem:
        return outcome_of(problem.finding(file))
    findings = []
    records = passed_over = 0
    for sheet in sheets:
        for outcome in _outcomes_of_sheet(sheet, file, schemas, migration, class_name, options):
            findings += outcome.findings
            records += outcome.records
            passed_over += sum(finding.rule == PASSED_OVER for finding in outcome.findings)
    if passed_over == len(sheets):
        findings.append(Place(file).error("nothing-to-check", "found no sheet to read"))
    return Outcome("", findings, records, Counter())


def _outcomes_of_sheet(
    sheet: Sheet, file: str, schemas: Schemas, migration: Migration, class_name: str | None, options: ReadingOptions
) -> Iterator[Outcome]:
    classes = _classes_of(lambda: sheet, file, schemas, class_name, options, may_pass_over=True)
    if isinstance(classes, Finding):
        yield outcome_of(classes)
        return
    with tempfile.TemporaryFile() as spool:
        plan = TablePlan(classes, migration, spool)
        yield from plan.outcomes(lambda: sheet)
        if plan.has_errors:
            return
        first = next(plan.changes(sheet), None)
        if isinstance(first, PlannedRow):
            message = (
                f"the sheet {quoted(sheet.sheet)} needs a change, first in this row, and a workbook is not rewritten"
            )
            advice = "save the sheet as CSV and migrate that, or change it by hand"
            yield outcome_of(classes.place_of_line(first.line).error("not-editable", f"{message}; {advice}"))
        elif first is not None:
            yield outcome_of(first)
        else:
            yield from map(outcome_of, [*itertools.islice(_misreadings(plan, classes, lambda: sheet), 1)])
            yield from map(outcome_of, classes.warnings)


def _classes_of(
    open_grid: OpenGrid,
    file: str,
    schemas: Schemas,
    class_name: str | None,
    options: ReadingOptions,
    *,
    may_pass_over: bool,
) -> TableClasses | Finding:
    classes = TableClasses(open_grid(), file, schemas, class_name, options)
    if may_pass_over and (warning := classes.passed_over(open_grid)):
        return warning
    return classes.problem or classes


def _write_and_prove(
    plan: TablePlan, classes: TableClasses, migration: Migration, old: _TableText, new: _TableText, output: TextIO
) -> Iterator[Finding]:
    """The errors. A step is taken only if the one before it had none."""
    grid, lines = old.grid_with_lines()
    has_errors = is_changed = False
    for row in plan.rows(grid):
        if isinstance(row, Finding):
            has_errors = True
            yield row
            continue
        assert plan.reader is not None
        slots = plan.reader.slots
        output.write(lines.take_to(row.line - 1))
        text = lines.take_to(row.last_line)
        output.write(edited_row(text, row.edit, slots.separator, quotes_all_text=slots.quotes_all_text))
        is_changed = is_changed or not row.edit.is_empty
    output.writelines(lines.take_rest())
    if has_errors:
        return
    if error := next(_misreadings(plan, classes, new.grid), None):
        yield error
    elif is_changed and migration.options.in_place:
        yield from itertools.islice(_changes_of_second_run(classes, migration, new), 1)


def _misreadings(plan: TablePlan, classes: TableClasses, open_grid: OpenGrid) -> Iterator[Finding]:
    """Where the new schema does not read the table as the migrated records."""
    if plan.reader is None:
        return
    table = classes.as_new(open_grid())
    items = [table] if isinstance(table, Finding) else table.records
    target = classes.schemas.new_package.faults.targets[classes.new]
    read = (item for item in items if not isinstance(item, Finding) or is_error(item))
    for row, item in itertools.zip_longest(plan.records(), read):
        line = plan.reader.header.line if row is None else row.line
        place = classes.place_of_line(line)
        if isinstance(item, Finding):
            yield place.error("not-editable", f"once migrated, the table could not be read: {item.message}")
        elif row is None or item is None:
            yield place.error("not-editable", f"once migrated, the table would have other rows; {_CONVERT}")
        elif keys := [key for key in row.data | item[0] if not is_same(row.data.get(key), item[0].get(key))]:
            yield place.error("not-editable", f"once migrated, {quoted(keys[0])} would be misread here; {_CONVERT}")
        else:
            for fault in filter(is_error, faults_as(target, *item)):
                yield place.at(fault.path).error("schema", f"in the new schema, {fault.message}")


def _changes_of_second_run(classes: TableClasses, migration: Migration, new: _TableText) -> Iterator[Finding]:
    """In place, nothing but its header and its cells tells that a table was migrated."""
    with tempfile.TemporaryFile() as spool:
        # It has a script of its own, so that it does not use up the first run's counters.
        trial = Migration(classes.schemas, migration.options._replace(in_place=False))
        plan = TablePlan(classes, trial, spool)
        if any(map(is_error, (finding for outcome in plan.outcomes(new.grid) for finding in outcome.findings))):
            return
        for row in plan.changes(new.grid()):
            if isinstance(row, PlannedRow):
                yield not_repeatable(classes.place_of_line(row.line))
