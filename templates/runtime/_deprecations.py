"""Find the deprecated classes, slots and enum values that valid data uses."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ._entries import Entries
from ._wording import pointer


class Slot(NamedTuple):
    """`message` is the warning on the slot itself, and `values` has that on each deprecated value."""

    attribute: str
    message: str | None
    values: dict[str, str]


class Class(NamedTuple):
    """It has only the slots through which something deprecated can be reached."""

    message: str | None
    slots: dict[str, Slot]


Table = Mapping[type, Class]


class Use(NamedTuple):
    path: str
    message: str
    is_key: bool = False


def uses_in(value: Any, data: Any, table: Table, path: str = "") -> Iterator[Use]:
    """`value` is what was read from `data`."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from uses_in(item, data[index], table, f"{path}/{index}")
    elif isinstance(value, Entries):
        for name, item in value.items():
            yield from _uses_in_entry(item, data[name], value.key_of_short_entry(name), table, path + pointer(name))
    elif type(value) in table:
        yield from _uses_in_object(value, data, table, path)


def _uses_in_entry(value: Any, data: Any, key: str | None, table: Table, path: str) -> Iterator[Use]:
    """With a `key`, the entry is written as just the value of that key."""
    if key is None:
        yield from uses_in(value, data or {}, table, path)
        return
    for use in uses_in(value, {key: data}, table):
        yield use._replace(path=path + use.path.removeprefix(pointer(key)))


def _uses_in_object(value: Any, data: dict[str, Any], table: Table, path: str) -> Iterator[Use]:
    cls = table[type(value)]
    if cls.message:
        yield Use(path, cls.message)
    for key, slot in cls.slots.items():
        if data.get(key) is None:
            continue
        if slot.message:
            yield Use(path + pointer(key), slot.message, is_key=True)
        if slot.values:
            yield from _uses_of_values(data[key], slot.values, path + pointer(key))
        yield from uses_in(getattr(value, slot.attribute), data[key], table, path + pointer(key))


def _uses_of_values(data: Any, messages: dict[str, str], path: str) -> Iterator[Use]:
    if isinstance(data, list):
        for index, item in enumerate(data):
            yield from _uses_of_values(item, messages, f"{path}/{index}")
    elif isinstance(data, str) and data in messages:
        yield Use(path, messages[data])
