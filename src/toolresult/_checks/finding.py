"""One thing that is wrong, or likely to go wrong, and where."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from toolresult_types._support import printable


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`record` counts from 1. It is the line in JSON Lines and for a syntax error, else the place among the records.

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
        return self._replace(path=self.path + path)

    def error(self, rule: str, message: str) -> Finding:
        return self._finding("error", rule, message)

    def warning(self, rule: str, message: str) -> Finding:
        return self._finding("warning", rule, message)

    def _finding(self, severity: Literal["error", "warning"], rule: str, message: str) -> Finding:
        return Finding(
            file=self.file,
            record=self.record,
            # Keys are data too, and one of them can be a megabyte long.
            path=self.path if len(self.path) <= 1000 else f"{self.path[:1000]}...",
            severity=severity,
            rule=rule,
            message=printable(message, 500),
            _is_line=self.is_line,
        )
