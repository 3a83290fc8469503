"""What a check passes on: a place, the record to check there, and what is wrong with it."""

import enum
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from toolresult_types._support import printable

_LONGEST_PATH = 1000


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that is wrong, or likely to go wrong, and where.

    `record` counts from 1. It is the line in JSON Lines and for a syntax error, else the place among the records.
    `path` is a JSON Pointer into the record, and `rule` a stable id.
    """

    __module__ = "toolresult.validation"

    file: str | None
    record: int | None
    path: str
    severity: Literal["error", "warning"]
    rule: str
    message: str
    _is_line: bool = field(default=False, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __str__(self) -> str:
        number = "" if self.record is None else f"{':' if self._is_line else '#'}{self.record}"
        place = " ".join(filter(None, [printable(self.file or "", 1000) + number, printable(self.path, 200)]))
        return f"{place}{': ' if place else ''}{self.severity}: {self.message} [{self.rule}]"


class Place(NamedTuple):
    """Where a value lies in its input."""

    file: str | None
    record: int | None = None
    is_line: bool = False
    path: str = ""

    def at(self, path: str) -> "Place":
        # Keys are data too, and one of them can be a megabyte long.
        whole = self.path + path[: _LONGEST_PATH + 1]
        return Place(self.file, self.record, self.is_line, whole[: _LONGEST_PATH + 1])

    def error(self, rule: str, message: str) -> Finding:
        return self._finding("error", rule, message)

    def warning(self, rule: str, message: str) -> Finding:
        return self._finding("warning", rule, message)

    def _finding(self, severity: Literal["error", "warning"], rule: str, message: str) -> Finding:
        return Finding(
            file=self.file,
            record=self.record,
            path=self.path if len(self.path) <= _LONGEST_PATH else f"{self.path[:_LONGEST_PATH]}...",
            severity=severity,
            rule=rule,
            message=printable(message, 500),
            _is_line=self.is_line,
        )


class Entry(NamedTuple):
    """One record to check. `findings` are those that only the records around it could show.

    `is_nested` is true for one that was found inside another.
    """

    data: Any
    place: Place
    class_name: str
    is_nested: bool = False
    findings: tuple[Finding, ...] = ()


class Tally(enum.Enum):
    """One more record for the closing count."""

    CHECKED = enum.auto()
    PASSED_OVER = enum.auto()
