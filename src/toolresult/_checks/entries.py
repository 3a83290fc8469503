"""Find the records to check among a file's values."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from toolresult_types import SamplingMessage
from toolresult_types._support import describe

from .classes import class_of
from .conversation import check_conversation
from .finding import Finding, Place
from .reading import Value
from .traffic import SAMPLING, Traffic, is_traffic

_MESSAGE = SamplingMessage.__name__


class Entry(NamedTuple):
    """One record to check. `findings` are those that only the records around it could show."""

    data: Any
    place: Place
    class_name: str
    in_traffic: bool = False
    findings: tuple[Finding, ...] = ()


def find_entries(values: Iterable[Value | Finding], file: str | None, target: str | None) -> Iterator[Entry | Finding]:
    """Entries, and findings on what could not be read. There is always an entry or an error."""
    has_verdict = False
    for item in _entries(values, file, target):
        has_verdict = has_verdict or isinstance(item, Entry) or item.severity == "error"
        yield item
    if not has_verdict:
        yield Place(file).error("nothing-to-check", "expected a tool result, a block or a sampling message, found none")


def _entries(values: Iterable[Value | Finding], file: str | None, target: str | None) -> Iterator[Entry | Finding]:
    traffic, numbers = Traffic(), itertools.count(1)
    for value in values:
        if isinstance(value, Finding):
            yield value
            continue
        is_list = isinstance(value.data, list)
        records = []
        for index, data in enumerate(value.data if is_list else [value.data]):
            on_line = Place(file, value.line, True, f"/{index}" if is_list else "")
            place = on_line if value.line else Place(file, next(numbers))
            if is_traffic(data):
                yield from _in_traffic(data, place, traffic)
            else:
                records.append(Entry(data, place, class_of(data, target)))
        yield from _as_conversation(records) if is_list and all(r.class_name == _MESSAGE for r in records) else records


def _in_traffic(message: dict[str, Any], place: Place, traffic: Traffic) -> Iterator[Entry | Finding]:
    if class_name := traffic.class_of_result(message):
        yield Entry(message["result"], place.at("/result"), class_name, in_traffic=True)
    elif message.get("method") == SAMPLING:
        params, place = message.get("params"), place.at("/params/messages")
        messages = params.get("messages") if isinstance(params, dict) else None
        if isinstance(messages, list):
            yield from _as_conversation(
                [Entry(data, place.at(f"/{index}"), _MESSAGE, in_traffic=True) for index, data in enumerate(messages)]
            )
        else:
            yield place.error(
                "schema", f"expected a list, found {'nothing' if messages is None else describe(messages)}"
            )


def _as_conversation(messages: list[Entry]) -> Iterator[Entry]:
    problems = check_conversation([entry.data for entry in messages])
    for entry, found in zip(messages, problems, strict=True):
        yield entry._replace(findings=tuple(entry.place.at(path).warning(rule, text) for rule, path, text in found))
