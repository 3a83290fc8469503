"""A value that knows where each of its parts stood in the old record."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._emit.words import quoted
from .._model import DictOf

Steps = tuple[str | int, ...]
OriginOf = Callable[[Steps], Steps | None]
"""Where the value at a path of the new data stood in the old, or None if that is not known."""


class Remark(NamedTuple):
    """`path` leads into the old record."""

    path: Steps
    rule: str
    message: str


def changed_meaning_at(path: Steps, key: str, change: str) -> Remark:
    return Remark((*path, key), "meaning-changed", f"{change}; a --script must assign {quoted(key)} or remove it")


@dataclass(slots=True)
class Traced:
    """`origin` is None for a value that is new. `place` is where a message about it points, in the old record.

    `read_as` is the old class of an object that the file has, or the range of a dictionary of objects.
    `is_default` marks an old default that was written out. `is_unchecked` marks a value that the script left as it
    was, and whose meaning would not have changed in the class that its object had at first.
    """

    value: Any
    origin: Steps | None
    place: Steps
    fields: dict[str, "Traced"] = field(default_factory=dict)
    items: list["Traced"] = field(default_factory=list)
    read_as: str | DictOf | None = None
    is_default: bool = False
    is_unchecked: bool = False

    def with_value(self, value: Any) -> "Traced":
        return Traced(value, self.origin, self.place)

    def with_fields(self, fields: dict[str, "Traced"]) -> "Traced":
        return Traced({key: each.value for key, each in fields.items()}, self.origin, self.place, fields=fields)

    def with_items(self, items: list["Traced"]) -> "Traced":
        return Traced([each.value for each in items], self.origin, self.place, items=items)

    def without(self, key: str) -> "Traced":
        return self.with_fields({other: each for other, each in self.fields.items() if other != key})

    def added(self, value: Any = None) -> "Traced":
        """A new value in or around this one."""
        return Traced(value, None, self.place)

    def origin_of(self, path: Steps) -> Steps | None:
        return self._at(path).origin

    def place_of(self, path: Iterable[str | int]) -> Steps:
        return self._at(path).place

    def _at(self, path: Iterable[str | int]) -> "Traced":
        found = self
        for step in path:
            if step in found.fields:
                found = found.fields[str(step)]
            elif str(step).isdecimal() and int(step) < len(found.items):
                found = found.items[int(step)]
            else:
                return found.added()
        return found
