"""Where the keys, enum values and type designators of the old schema go."""

from typing import NamedTuple

from .._diff.renames import Rename, Renames
from .._model import Class, Slot


class Moves(NamedTuple):
    """New names by old ones. A `tangled` name is part of a swap or a chain, so data with it may be old or new."""

    names: dict[str, str]
    tangled: frozenset[str]


class ClassMoves(NamedTuple):
    """`slots` has the old and the new slot for each key, be it an old key or one that has moved already."""

    old: Class
    new: Class
    slots: dict[str, tuple[Slot, Slot]]
    keys: Moves
    newly_required: list[Slot]


def moves_of(renames: dict[str, Rename], reused: frozenset[str] = frozenset()) -> Moves:
    """`reused` are the old names that something else has in the new schema."""
    names = {name: rename.new_name for name, rename in renames.items()}
    targets = set(names.values())
    tangled = (name for name, new_name in names.items() if name in targets or new_name in names or name in reused)
    return Moves(names, frozenset(tangled))


def class_moves(renames: Renames, name: str) -> ClassMoves | None:
    """None if the class is gone. Data follows an announced rename too, though the old name still works."""
    old = renames.old.classes[name]
    new = renames.new.classes.get(renames.element(name))
    if new is None:
        return None
    counterparts = renames.slot_counterparts(name)
    new_slots = {slot.name: slot for slot in new.slots}
    announced = {slot: rename.new_name for slot, rename in renames.slots[name].items() if rename.is_announced}
    counterparts |= {slot: new_slots[new_name] for slot, new_name in announced.items()}
    pairs = [(slot, counterparts[slot.name]) for slot in old.slots if slot.name in counterparts]
    moved = [(slot, counterpart) for slot, counterpart in pairs if slot.key != counterpart.key]
    reused = frozenset(slot.key for slot, _ in moved if slot.key in new.by_key and slot.name not in announced)
    slots = {counterpart.key: (slot, counterpart) for slot, counterpart in moved if counterpart.key not in old.by_key}
    slots |= {slot.key: (slot, counterpart) for slot, counterpart in pairs}
    was_required = {counterpart.name for slot, counterpart in pairs if slot.required}
    return ClassMoves(
        old=old,
        new=new,
        slots=slots,
        keys=moves_of({slot.key: Rename(counterpart.key) for slot, counterpart in moved}, reused),
        newly_required=[slot for slot in new.slots if slot.required and slot.name not in was_required],
    )
