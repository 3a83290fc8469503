"""Walk a valid record, with what the schema says of each object in it."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from toolresult_types._support import CLASSES, ClassInfo, Record, SlotInfo, pointer


class Node(NamedTuple):
    """One object: as an instance, and as the `data` that it was read from, which still has its nulls."""

    instance: Any
    data: dict[str, Any]
    info: ClassInfo
    path: str

    def values(self, range_name: str) -> list[tuple[str, Any]]:
        """The keys and values of the present fields that have this range."""
        keys = _keys_with_range(type(self.instance).__name__, range_name)
        return [(key, self.data[key]) for key in keys if self.data.get(key) is not None]


@functools.cache
def _keys_with_range(class_name: str, range_name: str) -> tuple[str, ...]:
    return tuple(key for key, slot in CLASSES[class_name].slots.items() if range_name in slot.ranges)


def walk(instance: Any, data: Any, enters: Callable[[SlotInfo], bool] | None = None, path: str = "") -> Iterator[Node]:
    """The object and those inside it, but for the slots that `enters` turns down."""
    info = CLASSES[type(instance).__name__]
    yield Node(instance, data, info, path)
    for key, raw in data.items():
        slot = info.slots.get(key)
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
