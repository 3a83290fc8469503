"""Where the keys, enum values and type designators of the old schema go."""

from collections.abc import Iterable
from typing import NamedTuple

from .._diff.meanings import changed_meaning
from .._diff.renames import Rename, Renames, slots_by_spelling
from .._model import Class, Slot
from .._problems import SchemaError, suggestion


class Moves(NamedTuple):
    """New names by old ones. A `tangled` name is part of a swap or a chain, so data with it may be old or new."""

    names: dict[str, str]
    tangled: frozenset[str]


class ClassMoves(NamedTuple):
    """`slots` has the old and the new slot for each key, be it an old key or one that has moved already.

    `meanings` says what changed, for each old key whose value would now mean something else.
    """

    old: Class
    new: Class
    slots: dict[str, tuple[Slot, Slot]]
    keys: Moves
    newly_required: list[Slot]
    meanings: dict[str, str]

    def new_key(self, key: str) -> str:
        return self.keys.names.get(key, key)


def moves_of(renames: dict[str, Rename], reused: frozenset[str] = frozenset()) -> Moves:
    """`reused` are the old names that something else has in the new schema."""
    names = {name: rename.new_name for name, rename in renames.items()}
    targets = set(names.values())
    tangled = (name for name, new_name in names.items() if name in targets or new_name in names or name in reused)
    return Moves(names, frozenset(tangled))


def class_moves(renames: Renames, old_name: str, new_name: str) -> ClassMoves:
    """For an object of the old class that is to be read as the new one, which need not be its counterpart."""
    old, new = renames.old.classes[old_name], renames.new.classes[new_name]
    counterparts, announced = _counterparts(renames, old_name)
    if new_name != renames.element(old_name):
        keys = {slot.name: counterparts.get(slot.name, slot).key for slot in old.slots}
        counterparts = {name: new.by_key[key] for name, key in keys.items() if key in new.by_key}
    pairs = [(slot, counterparts[slot.name]) for slot in old.slots if slot.name in counterparts]
    moved = [(slot, counterpart) for slot, counterpart in pairs if slot.key != counterpart.key]
    reused = frozenset(slot.key for slot, _ in moved if slot.key in new.by_key and slot.name not in announced)
    slots = {counterpart.key: (slot, counterpart) for slot, counterpart in moved if counterpart.key not in old.by_key}
    slots |= {slot.key: (slot, counterpart) for slot, counterpart in pairs}
    was_required = {counterpart.name for slot, counterpart in pairs if slot.required}
    meanings = {}
    for slot, counterpart in pairs:
        if change := changed_meaning(renames, slot, counterpart):
            meanings[slot.key] = change
    return ClassMoves(
        old=old,
        new=new,
        slots=slots,
        keys=moves_of({slot.key: Rename(counterpart.key) for slot, counterpart in moved}, reused),
        newly_required=[slot for slot in new.slots if slot.required and slot.name not in was_required],
        meanings=meanings,
    )


def _counterparts(renames: Renames, name: str) -> tuple[dict[str, Slot], set[str]]:
    """The new slot for each old one, and the old ones whose rename is only announced. Data follows that too.

    A class that is gone has the counterparts of its nearest ancestor that is not.
    """
    kept = next((each for each in (name, *renames.old.ancestors(name)) if each in renames.slots), None)
    if kept is None:
        return {}, set()
    new_slots = {slot.name: slot for slot in renames.new.classes[renames.element(kept)].slots}
    announced = {slot: new_slots[to.new_name] for slot, to in renames.slots[kept].items() if to.is_announced}
    return renames.slot_counterparts(kept) | announced, set(announced)


def dropped_keys(renames: Renames, drops: Iterable[str]) -> dict[tuple[str, str], str]:
    """The name under which values are counted, for each old class and key that the values of `--drop` reach."""
    dropped = {}
    for text in drops:
        option = f"--drop {text}"
        class_name, _, slot_name = text.partition(".")
        if not class_name or not slot_name:
            raise SchemaError(f"error: {option}: expected CLASS.SLOT, such as Person.fax")
        family = renames.family(option, class_name)
        owner, slots = family[0].name, slots_by_spelling(family[0])
        if slot_name not in slots:
            advice = suggestion(slot_name, slots)
            raise SchemaError(f"error: {option}: {owner} has no slot {slot_name} in the old schema{advice}")
        name = slots[slot_name].name
        classes = [cls for cls in family if cls.name in renames.old.classes]
        if all(cls.name in renames.slots and name in renames.slot_counterparts(cls.name) for cls in classes):
            raise SchemaError(f"error: {option}: the new schema still has this slot; a --script can remove its values")
        for cls in classes:
            dropped[cls.name, slots_by_spelling(cls)[name].key] = f"{owner}.{name}"
    return dropped
