"""What reading gives: values, each of which is one record or a list of them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .findings import Finding, Place, Source


class Keys(NamedTuple):
    """What a caller knows of the keys of its records, which helps to read a file."""

    known: frozenset[str]
    """These tell YAML from a log."""
    in_logs: frozenset[str]
    """Damaged JSON in a log is reported only if it has one of these."""


class Value(NamedTuple):
    """`line` is set when the value is one of many in a file of lines. `source` is None if there is no file."""

    data: Any
    line: int | None = None
    source: Source | None = None


def records_in(
    values: Iterable[Value | Finding], file: str | None
) -> Iterator[tuple[list[tuple[Any, Place]], bool] | Finding]:
    """For each value, its records with their places, and whether it is a list of them."""
    numbers = itertools.count(1)
    for value in values:
        if isinstance(value, Finding):
            yield value
            continue
        if not isinstance(value.data, list):
            is_line = value.line is not None
            place = Place(file, value.line or next(numbers), is_line, "", value.source)
            yield [(value.data, place)], False
            continue
        records = []
        for index, data in enumerate(value.data):
            if value.line:
                place = Place(file, value.line, True, f"/{index}", value.source)
            else:
                place = Place(file, next(numbers), source=value.source, item=index)
            records.append((data, place))
        yield records, True
