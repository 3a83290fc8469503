"""Work out what becomes of one record. It goes by each object's class, so the same word elsewhere is left alone."""

from typing import Any, NamedTuple

from .._emit.words import quoted
from .._model import (
    DictOf,
    JsonObject,
    JsonValue,
    ListOf,
    Nested,
    Range,
    Scalar,
    Slot,
    any_of,
    members_of,
    options_of,
)
from .edits import AddKey, Edit, MakeList, RenameKey, Replace, Steps
from .moves import ClassMoves, Moves
from .schemas import Schemas


class Remark(NamedTuple):
    path: Steps
    rule: str
    message: str


class Plan:
    """`data` is the new value, which the `edits` make of the old one. With `refusals`, neither is of use."""

    def __init__(self, schemas: Schemas, data: Any, range_: Range) -> None:
        self._schemas = schemas
        self.edits: list[Edit] = []
        self.refusals: list[Remark] = []
        self.warnings: list[Remark] = []
        self.data = self._value(data, range_, ())

    def _value(self, data: Any, range_: Range, path: Steps) -> Any:
        if isinstance(data, list):
            return self._list(data, range_, path)
        options = _single_options(range_)
        if isinstance(data, str):
            new_value = self._enum_value(data, options, path)
            if new_value != data:
                self.edits.append(Replace(path, new_value))
            return new_value
        # The classes too read an object as plain JSON where they may.
        if not isinstance(data, dict) or any(isinstance(option, JsonObject | JsonValue) for option in options):
            return data
        members = members_of(options)
        name = self._schemas.class_of(data, members) if members else None
        dictionary = next((option for option in options if isinstance(option, DictOf)), None)
        if dictionary and not (name and self._schemas.fits_old(name, data)):
            return self._entries(data, dictionary, path)
        return self._object(data, name, path)

    def _list(self, data: list[Any], range_: Range, path: Steps) -> list[Any]:
        options = options_of(range_)
        if JsonValue() in options:
            return data
        items = [option.item for option in options if isinstance(option, ListOf)]
        items += (option for option in options if isinstance(option, Nested))
        # Where the old schema had one value, the list was made by an earlier run.
        item_range = any_of(items) if items else range_
        return [self._value(item, item_range, (*path, index)) for index, item in enumerate(data)]

    def _enum_value(self, value: str, options: list[Range], path: Steps) -> str:
        for option in options:
            if isinstance(option, Scalar) and value in (option.choices or ()) and option.name in self._schemas.values:
                return self._moved(value, self._schemas.values[option.name], path)
        return value

    def _moved(self, name: str, moves: Moves, path: Steps) -> str:
        if name not in moves.tangled:
            return moves.names.get(name, name)
        change = f"{quoted(name)} becomes {quoted(moves.names[name])}"
        message = f"{change} in a swap or a chain of names, where old data cannot be told from new"
        self.refusals.append(Remark(path, "names-tangled", f"{message}; rename in steps, through an unused name"))
        return name

    def _object(self, data: dict[str, Any], name: str | None, path: Steps, entry_key: str = "") -> dict[str, Any]:
        """`entry_key` is the identifier, if a dictionary's key stands in for it."""
        moves = self._schemas.class_moves(name) if name else None
        if moves is None:
            return data
        new: dict[str, Any] = {}
        old_keys: dict[str, str] = {}
        for key, value in data.items():
            here = (*path, key)
            if key in moves.slots:
                value = self._slot_value(value, *moves.slots[key], moves, here)
            elif key in moves.old.by_key:
                self._note_removed(key, moves, here)
            new_key = self._new_key(key, self._moved(key, moves.keys, here), data, new, here)
            new[new_key], old_keys[new_key] = value, key
        for slot in moves.newly_required:
            default = slot.constructor_default
            if default is None or new.get(slot.key) is not None or slot.key == entry_key:
                continue
            if slot.key in new:
                self.edits.append(Replace((*path, old_keys[slot.key]), default))
            else:
                self.edits.append(AddKey(path, slot.key, default))
            new[slot.key] = default
        return new

    def _new_key(self, key: str, new_key: str, old: dict[str, Any], new: dict[str, Any], path: Steps) -> str:
        if new_key == key:
            return key
        if new_key in old or new_key in new:
            message = f"{quoted(key)} is now {quoted(new_key)}, and the object has that too; keep one of the two"
            self.refusals.append(Remark(path, "keys-together", message))
            return key
        self.edits.append(RenameKey(path, new_key))
        return new_key

    def _note_removed(self, key: str, moves: ClassMoves, path: Steps) -> None:
        gone = f"{moves.new.name} no longer has the slot {quoted(key)}"
        if moves.new.is_open and key not in moves.new.by_key:
            self.warnings.append(Remark(path, "slot-removed", f"{gone}, so its value stays as an unknown key"))
        else:
            advice = "if it was renamed, list the old name in the new slot's aliases"
            self.refusals.append(Remark(path, "slot-removed", f"{gone}, so its value has nowhere to go; {advice}"))

    def _slot_value(self, value: Any, old: Slot, new: Slot, moves: ClassMoves, path: Steps) -> Any:
        if old.is_designator and new.is_designator:
            return self._designator(value, old, new, moves, path)
        if isinstance(value, dict) and isinstance(old.range, DictOf) and isinstance(new.range, DictOf):
            self._refuse_short_entries(value, old.range, new.range, path)
        value = self._value(value, old.range, path)
        is_one_value = value is not None and not isinstance(value, list)
        if is_one_value and _becomes_list(old.range, new.range):
            self.edits.append(MakeList(path))
            return [value]
        return value

    def _designator(self, value: Any, old: Slot, new: Slot, moves: ClassMoves, path: Steps) -> Any:
        """A CURIE stays a CURIE and a URI a URI, if the new class takes one."""
        name = self._moved(moves.old.name, self._schemas.classes, path)
        # After an announced rename, the class to become is not the one that has the old name.
        designator = self._schemas.new.classes[name].by_key.get(new.key) if name in self._schemas.new.classes else None
        tags = designator.tags if designator else ()
        if value not in old.tags or value in tags or not tags:
            return value
        new_value = next((tag for tag in tags if ("://" in tag) == ("://" in value)), tags[0])
        self.edits.append(Replace(path, new_value))
        return new_value

    def _entries(self, data: dict[str, Any], range_: DictOf, path: Steps) -> dict[str, Any]:
        identifier = self._schemas.old.classes[range_.item.members[0]].by_key.get(range_.key)
        options = _single_options(identifier.range) if identifier else []
        new: dict[str, Any] = {}
        for name, entry in data.items():
            here = (*path, name)
            entry = self._entry(name, entry, range_, here)
            new[self._new_key(name, self._enum_value(name, options, here), data, new, here)] = entry
        return new

    def _entry(self, name: str, entry: Any, range_: DictOf, path: Steps) -> Any:
        if entry is None:
            return None
        if not self._is_short(name, entry, range_):
            cls = self._schemas.class_of({range_.key: name} | entry, range_.item.members)
            return self._object(entry, cls, path, entry_key=range_.key)
        cls = self._schemas.class_of({range_.key: name, range_.simple or "": entry}, range_.item.members)
        moves = self._schemas.class_moves(cls) if cls else None
        if moves is None or range_.simple not in moves.slots:
            return entry
        return self._slot_value(entry, *moves.slots[range_.simple], moves, path)

    def _is_short(self, name: str, entry: Any, range_: DictOf) -> bool:
        """Whether the entry is written as only the value of its one other slot."""
        if not isinstance(entry, dict) or range_.simple is None:
            return not isinstance(entry, dict)

        def fits(fields: dict[str, Any]) -> bool:
            return any(self._schemas.fits_old(cls, {range_.key: name} | fields) for cls in range_.item.members)

        return not fits(entry) and fits({range_.simple: entry})

    def _refuse_short_entries(self, data: dict[str, Any], old: DictOf, new: DictOf, path: Steps) -> None:
        """If they would now be read as the value of another slot."""
        moves = self._schemas.class_moves(old.item.members[0])
        if old.simple is None or moves is None or moves.keys.names.get(old.simple, old.simple) == new.simple:
            return
        for name, entry in data.items():
            if entry is not None and self._is_short(name, entry, old):
                message = f"an entry can no longer be just its {quoted(old.simple)}; write it with its key"
                self.refusals.append(Remark((*path, name), "entry-form", message))


def _single_options(range_: Range) -> list[Range]:
    """What a value that is no list may be."""
    options: list[Range] = []
    for option in options_of(range_):
        options += _single_options(option.item) if isinstance(option, Nested) else [option]
    return options


def _becomes_list(old: Range, new: Range) -> bool:
    took_one_value = not all(isinstance(option, ListOf | DictOf) for option in options_of(old))
    return took_one_value and all(isinstance(option, ListOf) for option in options_of(new))
