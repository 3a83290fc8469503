"""What a caller says of a dataset, and the errors that it may get."""

from pathlib import Path
from typing import NamedTuple

from toolresult_types._support import printable


class DatasetOptions(NamedTuple):
    """Those of `toolresult validate -s`. With `keeps_records`, they can be had as JSON afterwards."""

    class_name: str | None = None
    importmap: Path | None = None
    complete: bool = False
    recommended: bool = False
    encoding: str | None = None
    list_delimiter: str | None = None
    keeps_records: bool = False


class UnusableSchema(ValueError):
    """The schema has errors, or lacks the class. The message has one line for each."""


class CannotJoin(ValueError):
    """The records make no one tree root. The message says why."""


def unusable(*lines: str) -> UnusableSchema:
    """Names come from the user's schema, and must not drive the terminal."""
    return UnusableSchema("\n".join(printable(line, len(line)) for line in lines))
