"""The changes that are about names: renames and deprecations."""

from collections.abc import Iterator

from .._model import Alias, Class, Slot, deprecation_of
from .renames import Rename, Renames
from .rules import Change


def name_changes(renames: Renames) -> Iterator[Change]:
    old, new = renames.old, renames.new
    elements: dict[str, Class | Alias] = {**old.classes, **old.aliases}
    for name, element in elements.items():
        counterpart = new.classes.get(renames.element(name)) or new.aliases.get(renames.element(name))
        if counterpart is not None:
            yield from _element_changes(element, counterpart, renames.elements.get(name))
        if isinstance(element, Alias) and isinstance(counterpart, Alias):
            yield from _value_changes(element, counterpart, renames.values[name])
    yield from _slot_changes(renames)


def announced_additions(renames: Renames) -> set[str]:
    """The new classes and slots that a `rename-announced` has reported already."""
    added = {rename.new_name for rename in renames.elements.values() if rename.is_announced}
    for name, slots in renames.slots.items():
        added |= {f"{renames.element(name)}.{rename.new_name}" for rename in slots.values() if rename.is_announced}
    return added


def _deprecation(subject: str, before: str | None, after: str | None, rename: Rename | None) -> tuple[str, str] | None:
    """The rule and the message, if something that stays is newly deprecated."""
    words = f": {after}" if after else ""
    if rename is not None and rename.is_announced:
        return "rename-announced", f"{subject} is now {rename.new_name}, and the old name is deprecated{words}"
    if before is None and after is not None:
        return "element-deprecated", f"{subject} is deprecated{words}"
    return None


def _element_changes(old: Class | Alias, new: Class | Alias, rename: Rename | None) -> Iterator[Change]:
    if old.name != new.name:
        if isinstance(old, Alias):
            yield Change("type-renamed", old.name, f"the type {old.name} is now {new.name}")
        elif isinstance(new, Class) and not _designators(old) <= _designators(new):
            message = f"the class {old.name} is now {new.name}, and so is its type designator"
            yield Change("designated-class-renamed", old.name, message)
        else:
            yield Change("class-renamed", old.name, f"the class {old.name} is now {new.name}")
    if found := _deprecation(old.name, old.deprecation, new.deprecation, rename):
        yield Change(found[0], old.name, found[1])


def _designators(cls: Class) -> set[str]:
    return {tag for slot in cls.slots if slot.is_designator for tag in slot.tags}


def _value_changes(old: Alias, new: Alias, renames: dict[str, Rename]) -> Iterator[Change]:
    for value, definition in old.values.items():
        rename = renames.get(value)
        if rename is not None and not rename.is_announced:
            yield Change("enum-value-renamed", old.name, f"the value {value} is now {rename.new_name}")
        elif value in new.values:
            before, after = deprecation_of(definition), deprecation_of(new.values[value])
            if found := _deprecation(f"the value {value}", before, after, rename):
                yield Change(found[0], old.name, found[1])


def _slot_changes(renames: Renames) -> Iterator[Change]:
    for name in renames.slots:
        counterparts = renames.slot_counterparts(name)
        for slot in renames.old.classes[name].slots:
            counterpart = counterparts.get(slot.name)
            if counterpart is None:
                continue
            yield from _respellings(name, slot, counterpart)
            rename = renames.slots[name].get(slot.name)
            if found := _deprecation(slot.name, slot.deprecation, counterpart.deprecation, rename):
                yield Change(found[0], name, found[1], slot)


def _respellings(cls: str, old: Slot, new: Slot) -> Iterator[Change]:
    if old.name != new.name and old.key != new.key and old.attribute != new.attribute:
        yield Change("slot-renamed", cls, f"the slot {old.name} is now {new.name}", old)
        return
    if old.key != new.key:
        yield Change("key-renamed", cls, f"the key {old.key} is now {new.key}", old)
    if old.attribute != new.attribute:
        yield Change("attribute-renamed", cls, f"the attribute {old.attribute} is now {new.attribute}", old)
