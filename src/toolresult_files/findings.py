"""What is wrong with a record, and where."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from toolresult_types import ValidationError
from toolresult_types._support import check_json, pointer, printable, steps_of

if TYPE_CHECKING:
    from toolresult_types._collecting import Target
    from toolresult_types._deprecations import Table


_LONGEST_PATH = 1000


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that is wrong, or likely to go wrong, and where.

    `record` counts from 1. It is the line in JSON Lines and for a syntax error, else the place among the records.
    `path` is a JSON Pointer into the record, and `rule` a stable id. `line` and `column` count from 1. They are None
    where there is no file, or no place in it. In a workbook, `sheet` is the sheet's name, `line` the row and
    `column` the column's number.
    """

    __module__ = "toolresult.validation"

    file: str | None
    record: int | None
    path: str
    severity: Literal["error", "warning"]
    rule: str
    message: str
    line: int | None = None
    column: int | None = None
    sheet: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(vars(self))

    def __str__(self) -> str:
        where = printable(self.file or "", 1000)
        if self.sheet is not None:
            where += f"[{printable(self.sheet, 100)}]"
        if self.line is not None:
            where += f":{self.line}:{self.column or 1}"
        elif self.record is not None:
            where += f"#{self.record}"
        place = " ".join(part for part in (where, printable(self.path, 200)) if part)
        words = f"{self.severity}: {self.message} [{self.rule}]"
        return f"{place}: {words}" if place else words


class Source(Protocol):
    """The text that a value was read from."""

    def position_of(self, path: str, *, is_key: bool) -> "Position":
        """Where the value at the path starts, or its key. A path that leads nowhere ends at the last value on it."""


class Position(NamedTuple):
    """A line and a column, from 1. It also serves as the source of what could not be read there."""

    line: int
    column: int = 1

    def position_of(self, path: str, *, is_key: bool) -> "Position":
        return self


class Layout(NamedTuple):
    """What the rows of a table share. `columns` has the index of each key's cell.

    `reported` has the keys whose faults were reported as the table was read.
    """

    columns: Mapping[str, int]
    sheet: str | None = None
    separator: str = ""
    reported: frozenset[str] = frozenset()


class RowSource:
    """A row of a table. A sheet's row has no `text`."""

    __slots__ = ("layout", "line", "text")

    def __init__(self, layout: Layout, line: int, text: str = "") -> None:
        self.layout = layout
        self.line = line
        self.text = text

    @property
    def sheet(self) -> str | None:
        return self.layout.sheet

    def position_of(self, path: str, *, is_key: bool) -> Position:
        steps = steps_of(path)
        return Position(*self.position_of_cell(self.layout.columns.get(steps[0], 0) if steps else 0))

    def position_of_cell(self, index: int) -> tuple[int, int]:
        return self.line, index + 1

    def is_reported(self, path: str) -> bool:
        return not self.layout.reported.isdisjoint(steps_of(path)[:1])


class SheetPosition(NamedTuple):
    """A place in a table that belongs to no record. A table of text has no `sheet`."""

    sheet: str | None
    line: int = 1
    column: int = 1

    def position_of(self, path: str, *, is_key: bool) -> Position:
        return Position(self.line, self.column)


class Place(NamedTuple):
    """Where a value lies in its input. `item` is the record's index, if its source is a list of records."""

    file: str | None
    record: int | None = None
    is_line: bool = False
    path: str = ""
    source: Source | None = None
    item: int | None = None

    def at(self, path: str) -> "Place":
        # Keys are data too, and one of them can be a megabyte long.
        whole = self.path + path[: _LONGEST_PATH + 1]
        return Place(self.file, self.record, self.is_line, whole[: _LONGEST_PATH + 1], self.source, self.item)

    def error(self, rule: str, message: str, *, is_key: bool = False) -> Finding:
        """With `is_key`, it is the key that is wrong and not its value."""
        return self._finding("error", rule, message, is_key)

    def warning(self, rule: str, message: str, *, is_key: bool = False) -> Finding:
        return self._finding("warning", rule, message, is_key)

    def _finding(self, severity: Literal["error", "warning"], rule: str, message: str, is_key: bool) -> Finding:
        line = column = None
        if self.source is not None:
            to_record = "" if self.item is None else pointer(self.item)
            line, column = self.source.position_of(to_record + self.path, is_key=is_key)
        sheet = self.source.sheet if isinstance(self.source, RowSource | SheetPosition) else None
        path = self.path
        if len(path) > _LONGEST_PATH:
            path = f"{path[:_LONGEST_PATH]}..."
        return Finding(
            file=self.file,
            record=self.record,
            path=path,
            severity=severity,
            rule=rule,
            message=printable(message, 500),
            line=line,
            column=column,
            sheet=sheet,
        )


def at_line(file: str, line: int, column: int = 1) -> Place:
    """The place of something that is wrong with the text, and so belongs to no record."""
    return Place(file, line, is_line=True, source=Position(line, column))


class Tally(enum.Enum):
    """One more record for the closing count."""

    CHECKED = enum.auto()
    PASSED_OVER = enum.auto()


def faults_as(target: "Target", data: Any, place: Place, deprecations: "Table | None" = None) -> list[Finding]:
    """Every independent fault of a record."""
    if place.source is None:
        # It was not parsed from text, so it may hold what JSON cannot.
        try:
            check_json(data)
        except ValidationError as error:
            return [place.at(error.path).error("schema", error.message)]
    findings = []
    for fault in target.faults(data, deprecations):
        if isinstance(place.source, RowSource) and place.source.is_reported(fault.path):
            continue
        if fault.is_deprecation:
            findings.append(place.at(fault.path).warning("deprecated", fault.message, is_key=fault.is_key))
        else:
            findings.append(place.at(fault.path).error("schema", fault.message, is_key=fault.is_key))
    return findings
