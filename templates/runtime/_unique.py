"""Check `unique_keys`: no two objects of one list or dictionary may agree on all the slots of a key."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from ._error import ValidationError
from ._runtime import frozen
from ._wording import pointer, printable, quoted

_Steps = tuple[str | int, ...]


class UniqueKey(NamedTuple):
    owner: str
    name: str
    attributes: tuple[str, ...]
    nulls_differ: bool


Keys = tuple[UniqueKey, ...]


def check(collection: Any, field: str) -> None:
    for error in repeats(collection, field):
        raise error


def repeats(collection: Any, field: str) -> Iterator[ValidationError]:
    seen: dict[Hashable, _Steps] = {}
    for steps, item in _items(collection, (field,)):
        for key in getattr(item, "_UNIQUE_KEYS", ()):
            values = [getattr(item, attribute) for attribute in key.attributes]
            # An object with none of the slots has no such key.
            if (any if key.nulls_differ else all)(value is None for value in values):
                continue
            if (first := seen.setdefault((key, frozen(values)), steps)) != steps:
                words = f"{' and '.join(key.attributes)} to differ from {printable(pointer(*first), 200)}"
                message = f"expected {words}, found the same; this breaks the unique key {quoted(key.name)}"
                yield ValidationError(message, pointer(*steps))


def _items(value: Any, steps: _Steps) -> Iterator[tuple[_Steps, Any]]:
    if not isinstance(value, list | dict):
        yield steps, value
        return
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _items(item, (*steps, step))
