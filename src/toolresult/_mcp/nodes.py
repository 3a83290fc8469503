"""Walk a record with what the schema says of each object, and say what is wrong with one and how it is repaired."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, get_args

import toolresult_types
from toolresult_types import (
    ContentBlock,
    ValidationError,
)
from toolresult_types._support import CLASSES, ClassInfo, Record, SlotInfo, near_miss, pointer

from .._content.blocks import tag_of

DROP: Any = object()

BLOCK_CLASSES = {tag_of(cls): cls.__name__ for cls in get_args(ContentBlock)}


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


class Mend(NamedTuple):
    """`words` say what was done. `changes` has the object's new values by key, and DROP for a key that goes."""

    words: str
    changes: dict[str, Any]


class Fault(NamedTuple):
    """`path` starts at the object. `mend` is None where the meaning is not clear."""

    path: str
    message: str
    mend: Mend | None = None


Faults = Iterator[Fault]


class Unmendable(Exception):
    """A repair cannot keep this object. The argument says why."""


def meant_key(key: str, class_name: str, cutoff: float) -> str | None:
    """The slot that a key stands for. At a cutoff of 1 they differ only in case and separators."""
    return key if key in CLASSES[class_name].slots else _near_slot(str(key)[:100], class_name, cutoff)


@functools.lru_cache(maxsize=4096)
def _near_slot(key: str, class_name: str, cutoff: float) -> str | None:
    return near_miss(key, CLASSES[class_name].slots, cutoff)


def is_valid(data: Any, class_name: str) -> bool:
    try:
        getattr(toolresult_types, class_name).from_dict(data)
    except ValidationError:
        return False
    return True
