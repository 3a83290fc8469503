"""The two schemas, with their generated classes, and which class an object is."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from toolresult_types._collecting import Target

from .._cache import package_for
from .._diff.renames import Renames
from .._load import load
from .._model import (
    Class,
    DictOf,
    Instance,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Range,
    Slot,
    any_of,
    leaves,
    members_of,
    options_of,
)
from .._problems import SchemaError, suggestion
from .moves import ClassMoves, Moves, class_moves, moves_of


class RecordClass(NamedTuple):
    """The class of whole records, in one of the schemas."""

    name: str
    range: Range
    target: Target


class Schemas:
    def __init__(
        self,
        old: Path,
        new: Path,
        importmap: Path | None,
        before_generating: Callable[[], object],
        slot_renames: Sequence[str] = (),
    ) -> None:
        self.old, self.new = load(old, importmap), load(new, importmap)
        self.renames = Renames(self.old, self.new, slot_renames)
        self.old_package = package_for(old, importmap, before_generating)
        self.new_package = package_for(new, importmap, before_generating)
        self._old_targets: dict[str, Target] = self.old_package.faults.targets
        self._new_targets: dict[str, Target] = self.new_package.faults.targets
        self.classes = moves_of(self.renames.elements)
        self.values: dict[str, Moves] = {enum: moves_of(renames) for enum, renames in self.renames.values.items()}
        self._old_tag_key = functools.cache(self.old.tag_key)
        self._class_moves = functools.cache(functools.partial(class_moves, self.renames))

    def record_classes(self, class_name: str | None) -> tuple[RecordClass, RecordClass]:
        """What a record is in the old schema, and what it must be in the new. The class may have either name."""
        old_name = self.old.root if class_name is None else self._old_name(class_name)
        if old_name is None:
            raise SchemaError("error: the old schema has no tree_root, so name a class with -C")
        new_name = self.renames.element(old_name)
        if class_name is None and self.new.root is not None:
            new_name = self.new.root
        if new_name not in self._new_targets:
            raise SchemaError(f"error: the new schema has no class {new_name}, and does not say what replaces it")
        old = RecordClass(old_name, _range_of(self.old, old_name), self._old_targets[old_name])
        return old, RecordClass(new_name, _range_of(self.new, new_name), self._new_targets[new_name])

    def _old_name(self, class_name: str) -> str:
        names = {new_name: name for name, new_name in self.classes.names.items()}
        names |= {self.old.type_names[name]: name for name in self._old_targets}
        names |= {name: name for name in self._old_targets}
        if class_name not in names:
            raise SchemaError(f"error: the old schema has no class {class_name}{suggestion(class_name, names)}")
        return names[class_name]

    def read_as(self, data: dict[str, Any], range_: Range | None) -> str | DictOf | None:
        """What the old schema takes a JSON object for: an object of a class, a dictionary of objects, or neither."""
        options = single_options(range_)
        # The classes too read an object as plain JSON where they may.
        for option in options:
            if isinstance(option, JsonObject):
                return option.name or None
            if isinstance(option, JsonValue):
                return None
        name = self.class_of(data, members_of(options))
        dictionary = next((option for option in options if isinstance(option, DictOf)), None)
        if dictionary and not (name and self.fits_old(name, data)):
            return dictionary
        return name

    def is_short_entry(self, name: str, entry: Any, range_: DictOf) -> bool:
        """Whether a dictionary's entry is written as only the value of its one other slot."""
        if entry is None or range_.simple is None:
            return False
        if not isinstance(entry, dict):
            return True

        def fits(fields: dict[str, Any]) -> bool:
            return any(self.fits_old(cls, {range_.key: name} | fields) for cls in range_.item.members)

        return not fits(entry) and fits({range_.simple: entry})

    def moves_at(self, name: str, data: dict[str, Any], new_range: Range | None) -> ClassMoves | None:
        """How an object of an old class moves, where the new schema has this range. None if it has no class there."""
        if name not in self.old.classes:
            return None
        instances = [leaf for leaf in leaves(new_range) if isinstance(leaf, Instance)] if new_range else []
        members = members_of(instances)
        counterpart = self._moves_to_counterpart(name)
        designator = _designator(self.old.classes[name])
        has_tag = designator is not None and data.get(designator.key) is not None
        if counterpart and _says_it_is(counterpart.old, data):
            return counterpart
        # A script may have given it another class, or the slot may now hold another.
        candidates = [member for member in members if _says_it_is(self.new.classes[member], data)]
        if not candidates and not has_tag and self.renames.element(name) not in members:
            candidates = [instance.name for instance in instances if instance.name in members]
        return self._class_moves(name, candidates[0]) if len(candidates) == 1 else counterpart

    def _moves_to_counterpart(self, name: str) -> ClassMoves | None:
        new_name = self.renames.element(name)
        return self._class_moves(name, new_name) if new_name in self.new.classes else None

    def class_of(self, data: dict[str, Any], members: tuple[str, ...]) -> str | None:
        """The old class that the object is read as. One that was migrated, in whole or in part, has its class too."""
        candidates = self._with_its_tag(data, members)
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        candidates.sort(key=lambda name: -len(self.old.classes[name].by_key.keys() & data.keys()))
        for fits in (self.fits_old, self._fits_new):
            for name in candidates:
                if fits(name, data):
                    return name
        return max(candidates, key=lambda name: len(self._known_keys(name) & data.keys()))

    def _with_its_tag(self, data: dict[str, Any], members: tuple[str, ...]) -> list[str]:
        key = self._old_tag_key(members) if members else None
        if key is None:
            return list(members)
        with_old_tag = [name for name in members if data.get(key) in self.old.classes[name].by_key[key].tags]
        if with_old_tag:
            return with_old_tag
        found = []
        for name in members:
            moves = self._moves_to_counterpart(name)
            if moves and key in moves.slots:
                _, counterpart = moves.slots[key]
                tag = data.get(counterpart.key, data.get(key))
                if tag is None or tag in counterpart.tags:
                    found.append(name)
        return found

    def _known_keys(self, name: str) -> set[str]:
        moves = self._moves_to_counterpart(name)
        return {*self.old.classes[name].by_key, *(moves.new.by_key if moves else ())}

    def fits_old(self, name: str, data: dict[str, Any]) -> bool:
        return not self._old_targets[name].faults(data)

    def _fits_new(self, name: str, data: dict[str, Any]) -> bool:
        target = self._new_targets.get(self.renames.element(name))
        return target is not None and not target.faults(data)


def single_options(range_: Range | None) -> list[Range]:
    """What a value that is no list may be."""
    options: list[Range] = []
    for option in options_of(range_) if range_ else ():
        options += single_options(option.item) if isinstance(option, Nested) else [option]
    return options


def item_range(range_: Range | None) -> Range | None:
    """What the items of a list may be. None if the list is plain JSON."""
    if range_ is None or JsonValue() in options_of(range_):
        return None
    items = [option.item for option in options_of(range_) if isinstance(option, ListOf)]
    items += (option for option in options_of(range_) if isinstance(option, Nested))
    if items:
        return any_of(items)
    # The old schema had no list here, so a script or an earlier run made it.
    return range_.item if isinstance(range_, DictOf) else range_


def _range_of(model: Model, name: str) -> Range:
    if name in model.classes:
        return Instance(name, model.classes[name].reads_as)
    if name in model.mixins:
        return Instance(name, model.mixins[name].members)
    return model.aliases[name].range if name in model.aliases else JsonValue()


def _designator(cls: Class) -> Slot | None:
    return next((slot for slot in cls.slots if slot.is_designator), None)


def _says_it_is(cls: Class, data: dict[str, Any]) -> bool:
    designator = _designator(cls)
    return designator is not None and data.get(designator.key) in designator.tags
