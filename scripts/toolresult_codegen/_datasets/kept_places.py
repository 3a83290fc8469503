"""Places that are kept after their record has gone. They are plain tuples, since a dataset may have millions."""

from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place
from toolresult_types._support import pointer, quoted

from .key_rules import KeyRule

Steps = tuple[Any, ...]
"""The way into a record: empty, or the steps to the parent and then one key, index or `ShortEntry`."""


class ShortEntry(NamedTuple):
    """The step to a dictionary's entry that does not write out its identifier, or the key of its one value."""

    name: str
    identifier_key: str
    value_key: str | None


def finding_at(rule: KeyRule, record: Place, steps: Steps, message: str) -> Finding:
    path, is_key = _path_of(steps)
    return rule.at(record.at(path), message, is_key=is_key)


def place_in_words(origin: Place, line: int | None, steps: Steps) -> str:
    """With a `line`, the record is a row or a line, and `origin` tells only its file and sheet."""
    if line is None:
        # A finding is what works out a position.
        path, is_key = _path_of(steps)
        found = origin.at(path).error("", "", is_key=is_key)
        if found.line is None:
            return f"record {found.record or 1} {found.path}".rstrip()
        return f"{found.file}:{found.line} {found.path}".rstrip()
    sheet = getattr(origin.source, "sheet", None)
    if sheet is not None:
        return f"{origin.file}, sheet {quoted(sheet)}, row {line}"
    return f"{origin.file}:{line} {origin.at(_path_of(steps)[0]).path}".rstrip()


def _path_of(steps: Steps) -> tuple[str, bool]:
    """The JSON Pointer, and whether it is the last key that is meant and not its value."""
    backwards: list[Any] = []
    is_key = False
    while steps:
        steps, step = steps
        if isinstance(step, ShortEntry):
            if backwards == [step.identifier_key]:
                is_key = True
                backwards.pop()
            elif backwards and backwards[-1] == step.value_key:
                backwards.pop()
            step = step.name
        backwards.append(step)
    return pointer(*map(str, reversed(backwards))), is_key
