"""Prepare the pieces of Python that the templates in `python/` lay out.

A piece is made when a template asks for it, so that the module imports only what it uses.
"""

import itertools
from functools import cached_property
from typing import NamedTuple

from ..._model import (
    ALWAYS,
    AnyOf,
    Class,
    DictOf,
    Instance,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Range,
    Scalar,
    Slot,
    holds_instances,
    leaves,
    members_of,
    walk,
)
from ..words import expected
from .checks import Checks
from .expressions import Expressions
from .readers import Readers
from .source import TRUE, Statement, Test, literal


class Guard(NamedTuple):
    """Raise when `failed` is true, saying what was `expected`."""

    failed: Test
    expected: str


class Guards(NamedTuple):
    whole: Guard | None
    each_item: Guard | None


class Module:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.expressions = Expressions(model)
        self.readers = Readers(model, self.expressions)
        self.aliases = [alias for alias in model.aliases.values() if alias.name not in model.borrowed]
        self.unions = [alias for alias in self.aliases if holds_instances(alias.range)]
        self.classes = [Dataclass(self, cls) for cls in model.classes.values() if cls.name not in model.borrowed]
        alias_names = [model.type_names[alias.name] for alias in self.aliases]
        self.exports = sorted([*alias_names, *(cls.name for cls in self.classes)])
        ranges = (range_ for cls in model.classes.values() for range_ in cls.ranges)
        self.in_dictionaries = set(
            members_of(r.item for range_ in ranges for r in walk(range_) if isinstance(r, DictOf))
        )


class Dataclass:
    def __init__(self, module: Module, source: Class) -> None:
        self.module = module
        self.source = source
        self.name = module.model.type_names[source.name]
        self.attributes = {slot.attribute: slot for slot in source.slots}
        self.fields = [Field(self, attribute, slot) for attribute, slot in self.attributes.items()]
        self.keys = tuple(source.by_key)
        # The JSON Schema's names for the classes that `from_dict` can return.
        self.definitions = tuple(module.model.definition_names[name] for name in source.reads_as)
        self.has_instances = source.reads_as == (source.name,)
        self.has_checks = source.whole_condition != ALWAYS
        self.inherits_extra = any(module.model.classes[name].is_open for name in module.model.ancestors(source.name))

    @property
    def bases(self) -> list[str]:
        """A borrowed parent comes second, so that this package relies on nothing private in it."""
        parent = self.source.parent
        own = ["_rt.Record"] if not parent or parent in self.module.model.borrowed else []
        return own + ([self.module.expressions.named(parent)] if parent else [])

    @property
    def leading(self) -> list["Field"]:
        """The required fields at the start, which one dict display can write."""
        return list(itertools.takewhile(lambda field: field.slot.required, self.fields))

    @property
    def can_nest_deeply(self) -> bool:
        """Whether it holds objects that hold others. A shallower class is covered by the one around it."""
        classes = self.module.model.classes
        members = members_of(leaf for slot in self.source.slots for leaf in leaves(slot.range))
        return any(holds_instances(slot.range) for member in members for slot in classes[member].slots)

    @property
    def object_type(self) -> str:
        return self.module.expressions.annotation(JsonObject(), self.attributes)

    @property
    def dict_type(self) -> str:
        return self.module.expressions.builtin("dict", self.attributes)

    @property
    def read_member(self) -> str:
        return self.module.readers.reader(Instance(self.source.name, self.source.members), self.source.name)

    @property
    def checks(self) -> list[Statement]:
        checks = Checks(self.module.expressions, self.module.readers, f"{self.source.name} option")
        return list(checks.statements(self.source.whole_condition))

    @property
    def unique_keys(self) -> list[tuple[str, str, tuple[str, ...], bool]]:
        """The arguments of each `_unique.UniqueKey`."""
        return [
            (key.owner, key.name, tuple(self.source.by_key[k].attribute for k in key.keys), key.nulls_differ)
            for key in self.source.unique_keys
        ]


class Field:
    def __init__(self, owner: Dataclass, attribute: str, slot: Slot) -> None:
        self._owner = owner
        self._model = owner.module.model
        self._expressions = owner.module.expressions
        self.attribute = attribute
        self.slot = slot
        self.key = literal(slot.key)
        self.expected = literal(expected(slot.range))
        default = slot.constructor_default
        self.default = None if slot.required and default is None else literal(default)
        # Whether reading puts a default in place of an absent value.
        self.fills_in = slot.default is not None and not slot.required
        self.is_list = isinstance(slot.range, ListOf)
        self._item = slot.range.item if isinstance(slot.range, ListOf) else slot.range
        self.has_reader = holds_instances(self._item) or isinstance(self._item, ListOf | Nested)
        is_free = any(isinstance(leaf, JsonObject | JsonValue) for leaf in leaves(slot.range))
        self.is_payload = is_free and not holds_instances(slot.range)
        members = members_of(leaves(slot.range))
        # What no test of ours walks through, counting its depth, must still be shown to be JSON.
        is_deep = any(isinstance(inner, Nested) for inner in walk(slot.range))
        self.needs_walk = is_free or is_deep or not self._model.borrowed.keys().isdisjoint(members)
        self.has_unique_keys = self._model.has_unique_keys(slot.range)

    @property
    def annotation(self) -> str:
        annotation = self._expressions.annotation(self.slot.range, self._owner.attributes)
        return annotation if self.slot.required or isinstance(self.slot.range, JsonValue) else f"{annotation} | None"

    @property
    def is_retyped(self) -> bool:
        """Whether a parent has the field with another type."""
        parents = (self._model.classes[name] for name in self._model.ancestors(self._owner.source.name))
        slots = (parent.by_key.get(self.slot.key) or _named(parent, self.slot.name) for parent in parents)
        return any(slot and (slot.range, slot.required) != (self.slot.range, self.slot.required) for slot in slots)

    @property
    def entry_key(self) -> str | None:
        """For an identifier that a dictionary's key may stand in for, the method that gives its value."""
        if (
            not self.slot.is_identifier
            or self.has_reader
            or self._owner.source.name not in self._owner.module.in_dictionaries
        ):
            return None
        return "as_number" if isinstance(self._item, Scalar) and self._item.kind != "string" else "as_text"

    @cached_property
    def reader(self) -> str:
        return self._owner.module.readers.reader(self._item, f"{self._owner.source.name} {self.attribute}")

    @cached_property
    def on_read(self) -> Guards:
        # What has a reader is checked by it.
        return self._guards("value", JsonValue() if self.has_reader else self._item)

    @cached_property
    def on_init(self) -> Guards:
        return self._guards(f"self.{self.attribute}", self._item)

    @property
    def write(self) -> str:
        return _write(self.slot.range, f"self.{self.attribute}")

    def _guards(self, value: str, item: Range) -> Guards:
        def guard(test: Test, range_: Range, *, whole: bool) -> Guard | None:
            if test == TRUE:
                return None
            words = expected(range_, lambda inner: f"an instance of {self._expressions.annotation(inner)}", whole=whole)
            return Guard(~test, literal(words))

        range_ = self.slot.range
        if isinstance(range_, ListOf):
            whole = guard(self._expressions.container_test(range_, value), range_, whole=False)
            return Guards(whole, guard(self._expressions.test(item, "item", 1), item, whole=True))
        return Guards(guard(self._expressions.test(item, value), item, whole=True), None)


def _named(cls: Class, name: str) -> Slot | None:
    return next((slot for slot in cls.slots if slot.name == name), None)


def _write(range_: Range, value: str) -> str:
    match range_:
        case Instance():
            return f"{value}.to_dict()"
        case ListOf(Instance()):
            return f"[item.to_dict() for item in {value}]"
        case ListOf(Scalar() | JsonObject() | JsonValue()):
            return f"[*{value}]"
        case ListOf() | DictOf():
            return f"_rt.write_any({value})"
        case AnyOf() if holds_instances(range_):
            return f"_rt.write_any({value})"
    return value
