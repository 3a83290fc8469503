"""A schema once imports, inheritance and slot usage are worked out. Emitters and the diff read only this."""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ._problems import Problem

# Ranges: the kinds of value that a slot takes.

Kind = Literal["string", "integer", "number", "boolean"]


@dataclass(frozen=True)
class Scalar:
    """A string, number or boolean. `name` is the type, the enum, or the class that a reference points at.

    `minimum` and `maximum` bound a number. `earliest` and `latest` bound a date or a time, and are in its `format`.
    """

    name: str
    kind: Kind
    choices: tuple[str, ...] | None = None
    pattern: str | None = None
    format: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    is_base64: bool = False
    earliest: str | None = None
    latest: str | None = None

    @property
    def needs_regex(self) -> bool:
        """Whether its pattern takes the `regex` library."""
        return self.pattern is not None and not re_can_read(self.pattern)


@functools.lru_cache(maxsize=4096)
def re_can_read(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


@dataclass(frozen=True)
class JsonObject:
    """Any JSON object. `name` is the free-form class, if there is one."""

    name: str = ""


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
    has_unique_items: bool = False


@dataclass(frozen=True)
class DictOf:
    """Objects under the value of their slot `key`. An entry may leave `key` out, or be just the value of `simple`."""

    item: Instance
    key: str
    simple: str | None
    minimum: int = 0
    maximum: int | None = None


@dataclass(frozen=True)
class Nested:
    """An item, or lists of items nested to any depth."""

    item: Range


@dataclass(frozen=True)
class AnyOf:
    options: tuple[Range, ...]


Leaf = Scalar | JsonObject | JsonValue | Instance
Range = Leaf | ListOf | DictOf | Nested | AnyOf
Default = str | int | float | bool | None


def walk(range_: Range) -> Iterator[Range]:
    """The range, and every range inside it."""
    yield range_
    match range_:
        case ListOf(item) | DictOf(item) | Nested(item):
            yield from walk(item)
        case AnyOf(options):
            for option in options:
                yield from walk(option)


def leaves(range_: Range) -> Iterator[Leaf]:
    return (inner for inner in walk(range_) if isinstance(inner, Leaf))


def options_of(range_: Range) -> tuple[Range, ...]:
    return range_.options if isinstance(range_, AnyOf) else (range_,)


def any_of(ranges: Iterable[Range]) -> Range:
    options = tuple(dict.fromkeys(option for range_ in ranges for option in options_of(range_)))
    return options[0] if len(options) == 1 else AnyOf(options)


def members_of(ranges: Iterable[Range]) -> tuple[str, ...]:
    """The concrete classes of those that are instances, each once."""
    return tuple(dict.fromkeys(name for range_ in ranges if isinstance(range_, Instance) for name in range_.members))


def holds_instances(range_: Range) -> bool:
    return any(isinstance(leaf, Instance) for leaf in leaves(range_))


# Conditions: what is asked of a JSON value beyond its range. `At` and `Others` are asked only of what is known to be
# an object, and `Each` and `Some` only of a list.


@dataclass(frozen=True)
class Is:
    range: Range


@dataclass(frozen=True)
class At:
    """The value under `key` meets the condition, if there is one. A null counts as none."""

    key: str
    condition: Condition
    required: bool = False


@dataclass(frozen=True)
class Others:
    """The value of every key apart from the `known` ones meets the condition."""

    known: tuple[str, ...]
    condition: Condition


@dataclass(frozen=True)
class Each:
    condition: Condition


@dataclass(frozen=True)
class Some:
    condition: Condition


@dataclass(frozen=True)
class Not:
    condition: Condition


@dataclass(frozen=True)
class All:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Either:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class ExactlyOne:
    parts: tuple[Condition, ...]


ALWAYS, NEVER = All(()), Either(())


@dataclass(frozen=True)
class If:
    test: Condition
    then: Condition
    otherwise: Condition = ALWAYS


@dataclass(frozen=True)
class Rule:
    """A condition that errors call by name."""

    condition: Condition
    name: str = field(compare=False)


Condition = Is | At | Others | Each | Some | Not | All | Either | ExactlyOne | If | Rule


def all_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(part for condition in conditions for part in parts_of(condition)))
    return NEVER if NEVER in parts else parts[0] if len(parts) == 1 else All(parts)


def parts_of(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, All) else (condition,)


def has(key: str) -> At:
    return At(key, ALWAYS, required=True)


def ranges_in(condition: Condition) -> Iterator[Range]:
    match condition:
        case Is(range_):
            yield range_
        case All(parts) | Either(parts) | ExactlyOne(parts):
            for part in parts:
                yield from ranges_in(part)
        case If(test, then, otherwise):
            yield from ranges_in(All((test, then, otherwise)))
        case _:
            yield from ranges_in(condition.condition)


def keys_in(condition: Condition) -> tuple[str, ...] | None:
    """The known keys that a condition on an object is about, or None if it is about the whole object."""
    match condition:
        case At(key):
            return (key,)
        case Others():
            return ()
        case Not(inner) | Rule(inner):
            return keys_in(inner)
        case If(test, then, otherwise):
            return keys_in(All((test, then, otherwise)))
        case All(parts) | Either(parts) | ExactlyOne(parts):
            keys: list[str] = []
            for part in parts:
                if (found := keys_in(part)) is None:
                    return None
                keys += found
            return tuple(dict.fromkeys(keys))
    return None


# Definitions.

REPLACEMENT = "deprecated_element_has_exact_replacement"


def deprecation_of(definition: Mapping[str, Any]) -> str | None:
    """The author's words on why an element is deprecated, which may be none. None if it is not deprecated."""
    words = " ".join(definition.get("deprecated", "false").split())
    replacement = definition.get(REPLACEMENT)
    if words.lower() == "false" and replacement is None:
        return None
    if words.lower() in ("true", "false"):
        words = ""
    if replacement is None or replacement in words:
        return words
    return f"{words} (replaced by {replacement})" if words else f"replaced by {replacement}"


# A name in braces, but not a count such as {2,4}, an escaped brace, or a class such as \p{L}.
_SETTING = re.compile(r"(?<!\\)(?<!\\[pPN])\{([^\W\d][\w .-]*)\}")


def names_in_braces(syntax: str) -> list[str]:
    return _SETTING.findall(syntax)


def is_interpolated(structured_pattern: Mapping[str, Any], settings: Container[str]) -> bool:
    """Unless its author says, a pattern is filled in if all its braces name settings."""
    if "interpolated" in structured_pattern:
        return bool(structured_pattern["interpolated"])
    names = names_in_braces(structured_pattern.get("syntax", ""))
    return bool(names) and all(name in settings for name in names)


@dataclass(frozen=True)
class Slot:
    """A slot as one class has it: `key` in JSON, `attribute` in Python. `definition` is its LinkML, as inherited.

    `uri` is in full, and is made of the slot's name if the schema states none.
    """

    name: str
    key: str
    attribute: str
    uri: str
    description: str
    range: Range
    condition: Condition
    required: bool
    default: Default
    is_designator: bool
    is_identifier: bool
    annotations: dict[str, str]
    declared_in: str
    definition: Mapping[str, Any]

    @property
    def deprecation(self) -> str | None:
        return deprecation_of(self.definition)

    @property
    def tags(self) -> tuple[str, ...]:
        """The values by which the slot tells its class from others."""
        choices = self.range.choices or () if isinstance(self.range, Scalar) else ()
        return choices if self.is_designator or len(choices) == 1 else ()

    @property
    def constant(self) -> str | None:
        """The one value that the slot allows, if there is only one."""
        return self.tags[0] if len(self.tags) == 1 else None

    @property
    def constructor_default(self) -> Default:
        """The value when a caller gives none. A tag fills itself in."""
        return self.tags[0] if self.tags and (self.is_designator or self.required) else self.default


@dataclass(frozen=True)
class UniqueKey:
    """No two objects of one list or dictionary may agree on all the `keys`."""

    owner: str
    name: str
    keys: tuple[str, ...]
    nulls_differ: bool


@dataclass(frozen=True)
class Class:
    """A class that has instances, or whose descendants do. `members` are the classes that may stand in for it."""

    name: str
    description: str
    source: str
    parent: str | None
    abstract: bool
    is_open: bool
    slots: tuple[Slot, ...]
    condition: Condition
    unique_keys: tuple[UniqueKey, ...]
    members: tuple[str, ...]
    annotations: dict[str, str]
    deprecation: str | None

    @functools.cached_property
    def by_key(self) -> dict[str, Slot]:
        return {slot.key: slot for slot in self.slots}

    @property
    def reads_as(self) -> tuple[str, ...]:
        """The classes that data is read into when this one is asked for by name."""
        return self.members if self.abstract else (self.name,)

    @property
    def whole_condition(self) -> Condition:
        """The conditions of the slots and of the class, as one."""
        of_slots = (At(slot.key, slot.condition) for slot in self.slots if slot.condition != ALWAYS)
        return all_of([*of_slots, self.condition])

    @property
    def ranges(self) -> tuple[Range, ...]:
        """Those of its slots, and those that its conditions name."""
        return *(slot.range for slot in self.slots), *ranges_in(self.whole_condition)


@dataclass(frozen=True)
class Alias:
    """An enum, a union or a free-form class: a name for a range. `values` has the definition of an enum's values."""

    name: str
    description: str
    range: Range
    deprecation: str | None
    values: Mapping[str, Mapping[str, Any]]

    @property
    def deprecated_values(self) -> dict[str, str]:
        deprecations = {value: deprecation_of(definition) for value, definition in self.values.items()}
        return {value: words for value, words in deprecations.items() if words is not None}


@dataclass(frozen=True)
class Element:
    """A class, slot, enum, type or subset as its author wrote it. `is_standard` marks those of LinkML's own schemas."""

    section: str
    name: str
    definition: Mapping[str, Any]
    source: str
    uri: str
    full_uri: str
    is_standard: bool


@dataclass(frozen=True)
class Model:
    """`classes` has parents first. `type_names` and `definition_names` have each class and enum's name in Python and
    in the JSON Schema. `borrowed` has those that `toolresult_types` provides, each with the name that it has there.

    `headers` has each file without its elements, the entry point last. `elements` is by section, then by name.
    `files` has what was read, and `standard_imports` names LinkML's own schemas among it. `addresses` has each way
    to one of these files: a path from the entry point's folder, or an absolute one if an import gave that.
    """

    headers: tuple[Mapping[str, Any], ...]
    files: dict[Path, bytes]
    addresses: dict[Path, Path]
    standard_imports: tuple[str, ...]
    elements: dict[str, dict[str, Element]]
    root: str | None
    classes: dict[str, Class]
    aliases: dict[str, Alias]
    mixins: dict[str, Class]
    type_names: dict[str, str]
    definition_names: dict[str, str]
    borrowed: dict[str, str]
    warnings: tuple[Problem, ...]

    @property
    def header(self) -> Mapping[str, Any]:
        return self.headers[-1]

    @property
    def name(self) -> str:
        return str(self.header["name"])

    @property
    def description(self) -> str:
        return str(self.header.get("description", "")).strip()

    @property
    def version(self) -> str | None:
        return self.header.get("version")

    @property
    def needs_regex(self) -> bool:
        """Whether one of its classes has a pattern that takes the `regex` library."""
        found = (leaf for cls in self.classes.values() for range_ in cls.ranges for leaf in leaves(range_))
        return any(isinstance(leaf, Scalar) and leaf.needs_regex for leaf in found)

    def is_whole_enum(self, scalar: Scalar) -> bool:
        alias = self.aliases.get(scalar.name)
        return alias is not None and isinstance(alias.range, Scalar) and alias.range.choices == scalar.choices

    def has_unique_keys(self, range_: Range) -> bool:
        """Whether it is a list or a dictionary of objects that have any."""
        is_collection = any(isinstance(inner, ListOf | DictOf) for inner in walk(range_))
        return is_collection and any(self.classes[member].unique_keys for member in members_of(leaves(range_)))

    def holding(self, names: Iterable[str]) -> set[str]:
        """These classes, and those that have one of them in a slot or a condition, at any depth."""
        found = set(names)
        pending = list(found)
        while pending:
            for holder in self._holders.get(pending.pop(), set()) - found:
                found.add(holder)
                pending.append(holder)
        return found

    @functools.cached_property
    def _holders(self) -> dict[str, set[str]]:
        holders: dict[str, set[str]] = {}
        for cls in self.classes.values():
            for range_ in cls.ranges:
                for member in members_of(leaves(range_)):
                    holders.setdefault(member, set()).add(cls.name)
        return holders

    def ancestors(self, name: str) -> Iterator[str]:
        parent = self.classes[name].parent
        while parent:
            yield parent
            parent = self.classes[parent].parent

    def class_or_mixin(self, name: str) -> Class | None:
        return self.classes.get(name) or self.mixins.get(name)

    def lineage(self, name: str, section: str = "classes") -> list[str]:
        """The element and all that it inherits from, mixins included, nearest first. Empty if the section lacks it."""
        elements = self.elements[section]
        lineage = [name] if name in elements else []
        for known in lineage:
            for parent in _parents(elements[known].definition):
                if parent in elements and parent not in lineage:
                    lineage.append(parent)
        return lineage

    def tag_key(self, members: tuple[str, ...]) -> str | None:
        """The key whose fixed value tells these classes apart, if there is one."""
        for key in self.classes[members[0]].by_key:
            slots = (self.classes[member].by_key.get(key) for member in members)
            tags = {slot.tags if slot else () for slot in slots}
            if () not in tags and len(tags) > 1:
                return key
        return None


_PARENT_KEYS = ("is_a", "mixins", "typeof", "inherits")


def _parents(definition: Mapping[str, Any]) -> Iterator[str]:
    for key in _PARENT_KEYS:
        names = definition.get(key, [])
        yield from names if isinstance(names, list) else [names]
    if "permissible_values" not in definition:
        for part in definition.get("include", ()):
            yield from _parents(part)
