"""The old model under the new names, so that a comparison finds only what changed besides them."""

from dataclasses import replace
from typing import NamedTuple

from .._model import (
    Alias,
    All,
    AnyOf,
    At,
    Class,
    Condition,
    DictOf,
    Either,
    ExactlyOne,
    If,
    Instance,
    Is,
    JsonObject,
    ListOf,
    Model,
    Nested,
    Others,
    Range,
    Scalar,
    Slot,
    any_of,
    leaves,
    members_of,
)
from .renames import Rename, Renames, now_called


class _Subject(NamedTuple):
    """What a condition is about, by the old names: objects of these classes, or values of these enums."""

    classes: tuple[str, ...] = ()
    enums: tuple[str, ...] = ()


def respelled(renames: Renames) -> Model:
    return _Respelling(renames).model()


class _Respelling:
    def __init__(self, renames: Renames) -> None:
        self._renames = renames
        self._old = renames.old
        self._counterparts = {name: renames.slot_counterparts(name) for name in renames.slots}

    def model(self) -> Model:
        """Where a renamed element joins one that was there before, the latter stands for both."""
        old, element = self._old, self._renames.element
        classes: dict[str, Class] = {}
        for name, cls in old.classes.items():
            if element(name) == name or element(name) not in classes:
                classes[element(name)] = self._class(cls)
        aliases: dict[str, Alias] = {}
        for name, alias in old.aliases.items():
            if element(name) == name or element(name) not in aliases:
                aliases[element(name)] = self._alias(alias)
        type_names = dict(old.type_names)
        for name in self._renames.elements:
            if element(name) != name:
                type_names[element(name)] = self._renames.new.type_names[element(name)]
        return replace(
            old, root=old.root and element(old.root), classes=classes, aliases=aliases, type_names=type_names
        )

    def _alias(self, alias: Alias) -> Alias:
        renames = self._renames.values.get(alias.name, {})
        values = {now_called(value, renames): definition for value, definition in alias.values.items()}
        return replace(alias, name=self._renames.element(alias.name), range=self._range(alias.range), values=values)

    def _class(self, cls: Class) -> Class:
        element, subject = self._renames.element, _Subject((cls.name,))
        slots: dict[str, Slot] = {}
        for slot in cls.slots:
            new = self._slot(cls, slot)
            if new.name == slot.name or new.name not in slots:
                slots[new.name] = new
        unique_keys = []
        for key in cls.unique_keys:
            keys = tuple(self._key(each, subject) for each in key.keys)
            unique_keys.append(replace(key, owner=element(key.owner), keys=keys))
        return replace(
            cls,
            name=element(cls.name),
            parent=cls.parent and element(cls.parent),
            slots=tuple(slots.values()),
            condition=self._condition(cls.condition, subject),
            unique_keys=tuple(unique_keys),
            members=self._members(cls.members),
        )

    def _slot(self, cls: Class, slot: Slot) -> Slot:
        subject = self._subject_of([slot])
        respelled = replace(slot, range=self._range(slot.range), condition=self._condition(slot.condition, subject))
        if isinstance(slot.default, str):
            respelled = replace(respelled, default=now_called(slot.default, self._value_renames(subject)))
        counterpart = self._counterparts.get(cls.name, {}).get(slot.name)
        if counterpart is None:
            return respelled
        if slot.is_designator and counterpart.is_designator and self._renames.element(cls.name) != cls.name:
            respelled = replace(respelled, range=counterpart.range)
        return replace(respelled, name=counterpart.name, key=counterpart.key, attribute=counterpart.attribute)

    def _members(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self._renames.element, names)))

    def _key(self, key: str, subject: _Subject) -> str:
        for name in subject.classes:
            slot = self._old.classes[name].by_key.get(key)
            if slot and (counterpart := self._counterparts.get(name, {}).get(slot.name)):
                return counterpart.key
        return key

    def _subject_of(self, slots: list[Slot]) -> _Subject:
        found = [leaf for slot in slots for leaf in leaves(slot.range)]
        return _Subject(members_of(found), tuple(leaf.name for leaf in found if isinstance(leaf, Scalar)))

    def _value_renames(self, subject: _Subject) -> dict[str, Rename]:
        renames: dict[str, Rename] = {}
        for enum in subject.enums:
            renames |= self._renames.values.get(enum, {})
        return renames

    def _range(self, range_: Range, subject: _Subject | None = None) -> Range:
        match range_:
            case Scalar():
                return self._scalar(range_, subject or _Subject())
            case Instance():
                return self._instance(range_)
            case JsonObject(name):
                return JsonObject(self._renames.element(name))
            case ListOf(item) | Nested(item):
                return replace(range_, item=self._range(item, subject))
            case DictOf(item, key, simple):
                inner = _Subject(item.members)
                simple = simple and self._key(simple, inner)
                return replace(range_, item=self._instance(item), key=self._key(key, inner), simple=simple)
            case AnyOf(options):
                return any_of(self._range(option, subject) for option in options)
        return range_

    def _instance(self, instance: Instance) -> Instance:
        return Instance(self._renames.element(instance.name), self._members(instance.members))

    def _scalar(self, scalar: Scalar, subject: _Subject) -> Scalar:
        """An announced value counts as there already, so that its addition is no second change."""
        name = self._renames.element(scalar.name)
        if scalar.choices is None:
            return replace(scalar, name=name)
        own = self._renames.values.get(scalar.name, {})
        renames = self._value_renames(subject) | own
        choices = [now_called(choice, renames) for choice in scalar.choices]
        if self._old.is_whole_enum(scalar):
            choices += (rename.new_name for rename in own.values())
        return replace(scalar, name=name, choices=tuple(dict.fromkeys(choices)))

    def _condition(self, condition: Condition, subject: _Subject) -> Condition:
        match condition:
            case Is(range_):
                return Is(self._range(range_, subject))
            case At(key, inner, required):
                slots = (self._old.classes[name].by_key.get(key) for name in subject.classes)
                inner_subject = self._subject_of([slot for slot in slots if slot])
                return At(self._key(key, subject), self._condition(inner, inner_subject), required)
            case Others(known, inner):
                return Others(tuple(self._key(key, subject) for key in known), self._condition(inner, _Subject()))
            case All(parts) | Either(parts) | ExactlyOne(parts):
                return replace(condition, parts=tuple(self._condition(part, subject) for part in parts))
            case If(test, then, otherwise):
                return If(*(self._condition(part, subject) for part in (test, then, otherwise)))
        return replace(condition, condition=self._condition(condition.condition, subject))
