"""A schema once imports, inheritance and slot usage are worked out. Emitters and the diff read only this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal


class SchemaError(Exception):
    """A schema cannot be used. Each argument is one problem, in words for the schema's author."""


@dataclass(frozen=True)
class Scalar:
    """A string, number or boolean. `name` is the type, the enum, or the class that a reference points at."""

    name: str
    kind: Literal["string", "integer", "number", "boolean"]
    choices: tuple[str, ...] | None = None
    pattern: str | None = None
    format: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    is_base64: bool = False


@dataclass(frozen=True)
class JsonObject:
    """Any JSON object."""

    name: str


@dataclass(frozen=True)
class JsonValue:
    """Any JSON value. LinkML's validator refuses lists for `linkml:Any`, so the classes do too."""

    takes_lists: bool = True


@dataclass(frozen=True)
class Instance:
    """An inlined object of the class or union `name`, which is one of the concrete classes in `members`."""

    name: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    item: Range
    minimum: int = 0
    maximum: int | None = None


@dataclass(frozen=True)
class AnyOf:
    options: tuple[Range, ...]


Range = Scalar | JsonObject | JsonValue | Instance | ListOf | AnyOf
Default = str | int | float | bool | None


def leaves(range_: Range) -> Iterator[Scalar | JsonObject | JsonValue | Instance]:
    """The ranges at the bottom of any lists and alternatives."""
    match range_:
        case ListOf(item):
            yield from leaves(item)
        case AnyOf(options):
            for option in options:
                yield from leaves(option)
        case _:
            yield range_


def options_of(range_: Range) -> tuple[Range, ...]:
    return range_.options if isinstance(range_, AnyOf) else (range_,)


def members_of(instances: Iterable[Instance]) -> tuple[str, ...]:
    """The concrete classes of them all, each once."""
    return tuple(dict.fromkeys(member for instance in instances for member in instance.members))


def holds_instances(range_: Range) -> bool:
    return any(isinstance(leaf, Instance) for leaf in leaves(range_))


@dataclass(frozen=True)
class Slot:
    name: str
    key: str
    attribute: str
    description: str
    range: Range
    required: bool
    default: Default
    is_designator: bool
    annotations: dict[str, str]

    @property
    def constant(self) -> str | None:
        """The one value that the slot allows, if there is only one."""
        if isinstance(self.range, Scalar) and self.range.choices and len(self.range.choices) == 1:
            return self.range.choices[0]
        return None

    @property
    def constructor_default(self) -> Default:
        """The value when a caller gives none. A tag fills itself in."""
        is_tag = self.is_designator or (self.required and self.constant is not None)
        return (
            self.range.choices[0] if is_tag and isinstance(self.range, Scalar) and self.range.choices else self.default
        )


@dataclass(frozen=True)
class Class:
    """A class that becomes a dataclass. Of the keys in `needs_one_of`, an instance must have at least one."""

    name: str
    description: str
    source: str
    parent: str | None
    abstract: bool
    is_open: bool
    slots: tuple[Slot, ...]
    needs_one_of: tuple[str, ...]
    members: tuple[str, ...]
    annotations: dict[str, str]

    def slot(self, key: str) -> Slot | None:
        return next((slot for slot in self.slots if slot.key == key), None)


@dataclass(frozen=True)
class Alias:
    """An enum, a union or a free-form class: it names a range, and becomes a type alias."""

    name: str
    description: str
    range: Range


@dataclass(frozen=True)
class Model:
    """`classes` has parents first. `borrowed` names the classes and aliases that `toolresult_types` provides."""

    name: str
    description: str
    root: str | None
    classes: dict[str, Class]
    aliases: dict[str, Alias]
    mixin_slots: dict[str, tuple[Slot, ...]]
    borrowed: frozenset[str]

    def ancestors(self, name: str) -> list[str]:
        parent = self.classes[name].parent
        return [parent, *self.ancestors(parent)] if parent else []

    def tag_key(self, members: tuple[str, ...]) -> str | None:
        """The key whose fixed value tells these classes apart, if there is one."""
        for candidate in self.classes[members[0]].slots:
            slots = (self.classes[member].slot(candidate.key) for member in members)
            tags = {slot.constant if slot else None for slot in slots}
            if None not in tags and len(tags) > 1:
                return candidate.key
        return None
