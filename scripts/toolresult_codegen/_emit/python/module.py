"""Prepare the pieces of Python that the templates in `python/` lay out."""

import itertools
import re
from dataclasses import dataclass

from linkml_runtime.utils.formatutils import camelcase

from ..._model import (
    AnyOf,
    Class,
    Instance,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Range,
    Slot,
    holds_instances,
    leaves,
    members_of,
)
from ..._names import snake_case, type_name
from .expressions import Expressions, literal, negated, one_of

_BUILTINS = re.compile(r'"(?:[^"\\]|\\.)*"|\b(str|int|float|bool|list|dict)\b')


@dataclass(frozen=True)
class Guard:
    """Raise when `failed` is true, saying what was `expected`."""

    failed: str
    expected: str


@dataclass(frozen=True)
class Guards:
    whole: Guard | None
    each_item: Guard | None


@dataclass(frozen=True)
class Field:
    slot: Slot
    annotation: str
    default: str | None
    expected: str
    on_read: Guards
    on_init: Guards
    is_payload: bool
    is_list: bool
    reader: str | None
    write: str

    @property
    def fills_in(self) -> bool:
        """Whether reading puts a default in place of an absent value."""
        return self.slot.default is not None and not self.slot.required


@dataclass(frozen=True)
class Dataclass:
    source: Class
    name: str
    bases: list[str]
    fields: list[Field]
    inherited: dict[str, Field]
    inherits_extra: bool
    object_type: str
    read_member: str | None

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(field.slot.key for field in self.fields)

    @property
    def leading(self) -> list[Field]:
        """The required fields at the start, which one dict display can write."""
        return list(itertools.takewhile(lambda field: field.slot.required, self.fields))

    @property
    def definitions(self) -> tuple[str, ...]:
        """The JSON Schema's names for the classes that `from_dict` can return."""
        names = self.source.members if self.read_member else (self.source.name,)
        return tuple(camelcase(name) for name in names)


@dataclass(frozen=True)
class ClassChoice:
    """A function that reads one of several classes: by the value of `tag_key` if there is one, else by `fallback`."""

    name: str
    returns: str
    tag_key: str | None
    branches: dict[str, str]
    expected: str
    fallback: str | None


@dataclass(frozen=True)
class ShapeChoice:
    """A function that reads an `any_of`, given as (test, expression) branches."""

    name: str
    branches: list[tuple[str, str]]
    expected: str


class PythonModule:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.expressions = Expressions(model)
        self.class_choices: dict[tuple[str, ...], ClassChoice] = {}
        self.shape_choices: dict[AnyOf, ShapeChoice] = {}
        self.aliases = [alias for alias in model.aliases.values() if alias.name not in model.borrowed]
        self.classes = [self._dataclass(cls) for cls in model.classes.values() if cls.name not in model.borrowed]

    @property
    def exports(self) -> list[str]:
        return sorted([*(type_name(alias.name) for alias in self.aliases), *(cls.name for cls in self.classes)])

    def _dataclass(self, cls: Class) -> Dataclass:
        model = self._model
        ancestors = [model.classes[name] for name in model.ancestors(cls.name)]
        # A borrowed parent comes second, so that this package relies on nothing private in it.
        bases = ["_rt.Record"] if not cls.parent or cls.parent in model.borrowed else []
        parent = ancestors[0] if ancestors else None
        return Dataclass(
            source=cls,
            name=type_name(cls.name),
            bases=bases + ([type_name(parent.name)] if parent else []),
            fields=[self._field(cls, slot) for slot in cls.slots],
            inherited={slot.attribute: self._field(parent, slot) for slot in parent.slots} if parent else {},
            inherits_extra=any(ancestor.is_open for ancestor in ancestors),
            object_type=_unshadowed("dict[str, Any]", cls),
            read_member=self._reader(Instance(cls.name, cls.members), "") if cls.abstract and cls.members else None,
        )

    def _field(self, cls: Class, slot: Slot) -> Field:
        annotation = self.expressions.annotation(slot.range)
        default = slot.constructor_default
        item = slot.range.item if isinstance(slot.range, ListOf) else slot.range
        is_free = [isinstance(leaf, JsonObject | JsonValue) for leaf in leaves(slot.range)]
        return Field(
            slot=slot,
            annotation=_unshadowed(annotation if slot.required or annotation == "Any" else f"{annotation} | None", cls),
            default=None if slot.required and default is None else literal(default),
            expected=literal(self.expressions.expected(slot.range)),
            on_read=self._guards(slot.range, "value", attribute=False),
            on_init=self._guards(slot.range, f"self.{slot.attribute}", attribute=True),
            is_payload=any(is_free) and not holds_instances(slot.range),
            is_list=item is not slot.range,
            reader=self._reader(item, f"{cls.name} {slot.attribute}") if holds_instances(item) else None,
            write=_write(slot.range, f"self.{slot.attribute}"),
        )

    def _guards(self, range_: Range, value: str, *, attribute: bool) -> Guards:
        def guard(inner: Range, name: str) -> Guard | None:
            # When reading, an object is checked by the function that reads it.
            if inner == JsonValue() or (holds_instances(inner) and not attribute):
                return None
            expected = self.expressions.expected(inner, attribute=attribute)
            return Guard(negated(self.expressions.test(inner, name)), literal(expected))

        if isinstance(range_, ListOf):
            whole = Guard(
                negated(self.expressions.list_test(range_, value)), literal(self.expressions.expected(range_))
            )
            return Guards(whole, guard(range_.item, "item"))
        return Guards(guard(range_, value), None)

    def _reader(self, range_: Range, label: str) -> str:
        """The name of a function that reads a range that holds instances and is not a list."""
        if isinstance(range_, Instance):
            return self._class_choice(range_.members, range_.name, self.expressions.annotation(range_))
        assert isinstance(range_, AnyOf)
        instances = tuple(option for option in range_.options if isinstance(option, Instance))
        members = members_of(instances)
        returns = self.expressions.annotation(AnyOf(instances))
        if len(instances) == len(range_.options):
            return self._class_choice(members, label, returns)
        if range_ not in self.shape_choices:
            branches = [(self.expressions.test(o, "value"), "value") for o in range_.options if not holds_instances(o)]
            if instances:
                name = instances[0].name if len(instances) == 1 else f"{label} object"
                branches.append(("isinstance(value, dict)", f"{self._class_choice(members, name, returns)}(value)"))
            for option in range_.options:
                if isinstance(option, ListOf) and holds_instances(option):
                    read = f"_rt.read_list({self._reader(option.item, label)}, value)"
                    branches.append((self.expressions.list_test(option, "value"), read))
            expected = literal(self.expressions.expected(range_))
            self.shape_choices[range_] = ShapeChoice(self._function_name(label), branches, expected)
        return self.shape_choices[range_].name

    def _class_choice(self, members: tuple[str, ...], label: str, returns: str) -> str:
        if len(members) == 1:
            return self._class_reader(members[0])
        if members not in self.class_choices:
            key = self._model.tag_key(members)
            tags = {member: self._model.classes[member].slot(key or "") for member in members}
            groups: dict[str, list[str]] = {}
            for member, tag in tags.items():
                if tag and tag.constant is not None:
                    groups.setdefault(tag.constant, []).append(member)
            self.class_choices[members] = ClassChoice(
                name=self._function_name(label),
                returns=returns,
                tag_key=key,
                branches={tag: self._best_fit(group) for tag, group in groups.items()},
                expected=literal(one_of(tuple(groups))) if groups else "",
                fallback=None if all(tag and tag.required for tag in tags.values()) else self._best_fit(list(members)),
            )
        return self.class_choices[members].name

    def _best_fit(self, members: list[str]) -> str:
        if len(members) == 1:
            return f"{self._class_reader(members[0])}(data)"
        candidates = (f"({self._class_reader(member)}, {self._keys(member)})" for member in members)
        return f"_rt.read_best_fit(data, {', '.join(candidates)})"

    def _class_reader(self, name: str) -> str:
        return f"{type_name(name)}.{'from_dict' if name in self._model.borrowed else '_read'}"

    def _keys(self, name: str) -> str:
        if name in self._model.borrowed:
            return f"frozenset({literal(tuple(slot.key for slot in self._model.classes[name].slots))})"
        return f"{type_name(name)}._KEYS"

    def _function_name(self, label: str) -> str:
        taken = {choice.name for choice in self.class_choices.values()}
        taken |= {choice.name for choice in self.shape_choices.values()}
        name = f"_read_{snake_case(type_name(label))}"
        while name in taken:
            name += "_"
        return name


def _write(range_: Range, value: str) -> str:
    match range_:
        case Instance():
            return f"{value}.to_dict()"
        case ListOf(item) if holds_instances(item):
            return f"[{_write(item, 'item')} for item in {value}]"
        case ListOf():
            return f"[*{value}]"
        case AnyOf() if holds_instances(range_):
            return f"_rt.write_any({value})"
    return value


def _unshadowed(annotation: str, cls: Class) -> str:
    """In a class with a field named `list`, only `builtins.list` still means the type."""
    attributes = {slot.attribute for slot in cls.slots}
    return _BUILTINS.sub(lambda found: f"builtins.{found[1]}" if found[1] in attributes else found[0], annotation)
