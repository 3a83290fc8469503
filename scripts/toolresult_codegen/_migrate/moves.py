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
    twins = renames.slot_twins(name)
    new_slots = {slot.name: slot for slot in new.slots}
    announced = {slot: rename.new_name for slot, rename in renames.slots[name].items() if rename.is_announced}
    twins |= {slot: new_slots[new_name] for slot, new_name in announced.items()}
    pairs = [(slot, twins[slot.name]) for slot in old.slots if slot.name in twins]
    moved = [(slot, twin) for slot, twin in pairs if slot.key != twin.key]
    reused = frozenset(slot.key for slot, _ in moved if slot.key in new.by_key and slot.name not in announced)
    slots = {twin.key: (slot, twin) for slot, twin in moved if twin.key not in old.by_key}
    slots |= {slot.key: (slot, twin) for slot, twin in pairs}
    was_required = {twin.name for slot, twin in pairs if slot.required}
    return ClassMoves(
        old=old,
        new=new,
        slots=slots,
        keys=moves_of({slot.key: Rename(twin.key) for slot, twin in moved}, reused),
        newly_required=[slot for slot in new.slots if slot.required and slot.name not in was_required],
    )
