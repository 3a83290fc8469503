"""Walk a record, with what the schema says of each object in it."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from toolresult_types._support import CLASSES, ClassInfo, Record, SlotInfo, pointer


class Node(NamedTuple):
    """One object of the class `name`. Its `data` still has its nulls, and during a repair may hold anything."""

    name: str
    data: dict[str, Any]
    path: str

    @property
    def info(self) -> ClassInfo:
        return CLASSES[self.name]

    def texts(self, range_name: str) -> list[tuple[str, str]]:
        """The keys and values of the fields that have this range and hold a string."""
        keys = keys_with_range(self.name, range_name)
        return [(key, value) for key in keys if isinstance(value := self.data.get(key), str)]

    def objects(self, key: str) -> list[tuple[str, dict[str, Any]]]:
        """The path and data of the object under a key, or of each in the list there."""
        value = self.data.get(key)
        if isinstance(value, list):
            return [(f"/{key}/{index}", item) for index, item in enumerate(value) if isinstance(item, dict)]
        return [(f"/{key}", value)] if isinstance(value, dict) else []


@functools.cache
def keys_with_range(class_name: str, range_name: str) -> tuple[str, ...]:
    return tuple(key for key, slot in CLASSES[class_name].slots.items() if range_name in slot.ranges)


def walk(instance: Any, data: Any, enters: Callable[[SlotInfo], bool] | None = None, path: str = "") -> Iterator[Node]:
    """A valid object and those inside it, but for the slots that `enters` turns down."""
    name = type(instance).__name__
    yield Node(name, data, path)
    slots = CLASSES[name].slots
    for key, raw in data.items():
        slot = slots.get(key)
        if slot and isinstance(raw, dict | list) and (enters is None or enters(slot)):
            value = getattr(instance, slot.attribute)
            if isinstance(value, Record):
                yield from walk(value, raw, enters, f"{path}/{key}")
            elif isinstance(value, list):
                for index, item in enumerate(value):
                    if isinstance(item, Record):
                        yield from walk(item, raw[index], enters, f"{path}/{key}/{index}")


def find_scalars(value: Any, test: Callable[[Any], object]) -> list[str]:
    """The paths of the strings and numbers in JSON data that pass the test."""
    if not isinstance(value, dict | list):
        return [""] if test(value) else []
    paths: list[str] = []
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        if found := find_scalars(item, test):
            paths += [pointer(step) + path for path in found]
    return paths
