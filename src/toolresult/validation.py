"""The findings of `toolresult validate`, for Python callers."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ._checks import classes, entries, judge, reading
from ._checks.finding import Finding
from ._mcp.objects import RESULTS, is_one_of, wire_form
from ._mcp.revisions import check_revision

__all__ = ["Finding", "validate", "validate_file"]


def validate(value: Any, *, class_name: str | None = None, protocol: str | None = None) -> list[Finding]:
    """Check parsed JSON (a record, a JSON-RPC message, or a list of either), or an object that has `to_dict`.

    Without `class_name`, a record's keys tell its class. `protocol` adds what that revision demands.
    """
    _check_options(class_name, protocol)
    data = wire_form(value) if is_one_of(value, RESULTS) or hasattr(value, "to_dict") else value
    return list(_findings([reading.Value(data)], None, class_name, protocol))


def validate_file(
    path: str | os.PathLike[str], *, class_name: str | None = None, protocol: str | None = None
) -> list[Finding]:
    """Check a JSON, JSON Lines or YAML file. Raises OSError if it cannot be opened."""
    _check_options(class_name, protocol)
    file = os.fspath(path)
    with open(file, "rb") as stream:
        return list(_findings(reading.read_values(stream, file), file, class_name, protocol))


def _check_options(class_name: str | None, protocol: str | None) -> None:
    check_revision(protocol)
    if class_name is not None and class_name not in classes.NAMED:
        raise ValueError(f"unknown class {class_name!r}; use one of {', '.join(classes.NAMED)}")


def _findings(
    values: Iterable[reading.Value | Finding], file: str | None, class_name: str | None, protocol: str | None
) -> Iterator[Finding]:
    for item in entries.find_entries(values, file, class_name):
        yield from [item] if isinstance(item, Finding) else judge.judge(item, protocol)
