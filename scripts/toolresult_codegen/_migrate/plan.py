"""Make the automatic changes to a record. They go by each object's class, so the same word elsewhere is left alone."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolresult_types._entries import Key

from .._emit.words import quoted
from .._model import DictOf, JsonObject, JsonValue, ListOf, Nested, Range, Scalar, Slot, options_of
from .moves import ClassMoves, Moves
from .schemas import Schemas, item_range, single_options
from .traces import Remark, Steps, Traced, changed_meaning_at
from .values import converted, enum_moves


class _Entry(NamedTuple):
    """An entry of a dictionary: as it is `written`, and as a `whole` migrated object.

    `key` is the new key of its identifier, and `simple` that of the slot whose value it is written as, if it is.
    """

    name: str
    written: Traced
    whole: Traced
    key: str
    simple: str | None
    has_identifier: bool
    is_under_its_identifier: bool

    @property
    def new_name(self) -> str:
        return str(self.whole.value.get(self.key, self.name)) if self.is_under_its_identifier else self.name

    def in_its_form(self, new: DictOf | None) -> Traced:
        """The form that it had, or the next that says the same in the new dictionary."""
        if self.has_identifier:
            return self.whole
        compact = self.whole.without(self.key)
        if self.simple and compact.fields.keys() == {self.simple} and (new is None or new.simple == self.simple):
            return compact.fields[self.simple]
        return self.written if self.written.value is None and not compact.fields else compact


class Plan:
    """What `migrated` returns is of no use if there are `refusals`.

    `drops` is by old class and key. `spelling_at` gives the text of a value in the file, if it knows it.
    """

    def __init__(
        self,
        schemas: Schemas,
        drops: Mapping[tuple[str, str], str],
        spelling_at: Callable[[Steps], str | None],
    ) -> None:
        self._schemas = schemas
        self._drops = drops
        self._spelling_at = spelling_at
        self.refusals: list[Remark] = []
        self.warnings: list[Remark] = []
        self.dropped: Counter[str] = Counter()

    def migrated(self, traced: Traced, old: Range | None, new: Range | None) -> Traced:
        """`new` is the range of the whole slot, also for a value inside a list."""
        if isinstance(traced.value, list):
            old_item = item_range(old)
            return traced.with_items([self.migrated(item, old_item, new) for item in traced.items])
        if not isinstance(traced.value, dict):
            return self._scalar(traced, old, new)
        read_as = traced.read_as or self._schemas.read_as(traced.value, old)
        if isinstance(read_as, DictOf):
            return self._entries(traced, read_as, new)
        return self._object(traced, read_as, new)

    def _scalar(self, traced: Traced, old: Range | None, new: Range | None) -> Traced:
        if moves := enum_moves(self._schemas, traced.value, old):
            self._moved(traced.value, moves, traced.place)
        value = converted(self._schemas, traced.value, old, new)
        if type(traced.value) is int and value == str(traced.value) and traced.origin is not None:
            # YAML reads 01234 as an integer, and as text it keeps its zero.
            spelling = self._spelling_at(traced.origin) or ""
            if spelling.lstrip("0") == value:
                value = spelling
        return traced.with_value(value)

    def _moved(self, name: str, moves: Moves, path: Steps) -> str:
        if name not in moves.tangled:
            return moves.names.get(name, name)
        change = f"{quoted(name)} becomes {quoted(moves.names[name])}"
        message = f"{change} in a swap or a chain of names, where old data cannot be told from new"
        self.refusals.append(Remark(path, "names-tangled", f"{message}; rename in steps, through an unused name"))
        return name

    def _object(self, traced: Traced, name: str | None, new: Range | None) -> Traced:
        moves = self._schemas.moves_at(name, traced.value, new) if name else None
        if moves is None:
            return traced.with_fields({key: self.migrated(each, None, None) for key, each in traced.fields.items()})
        fields: dict[str, Traced] = {}
        for key, value in traced.fields.items():
            if key in moves.slots:
                if value.is_default and _is_superseded(key, traced, moves):
                    continue
                if value.is_unchecked and key in moves.meanings and value.value not in (None, []):
                    # The script has moved the object to another class.
                    self.refusals.append(changed_meaning_at(traced.place, key, moves.meanings[key]))
                result = self._slot_value(value, *moves.slots[key], moves)
            elif key in moves.old.by_key and self._is_left_out(key, value, moves):
                continue
            else:
                new_slot = moves.new.by_key.get(key)
                result = self.migrated(value, None, new_slot.range if new_slot else None)
            here = (*traced.place, key)
            if result is not None:
                fields[self._free_key(key, self._moved(key, moves.keys, here), traced, fields, here)] = result
        for slot in moves.newly_required:
            present = fields.get(slot.key, traced.added())
            if present.value is None and slot.constructor_default is not None:
                fields[slot.key] = present.with_value(slot.constructor_default)
        return traced.with_fields(fields)

    def _free_key(self, key: str, new_key: str, old: Traced, fields: dict[str, Traced], path: Steps) -> str:
        if new_key != key and (new_key in old.fields or new_key in fields):
            message = f"{quoted(key)} is now {quoted(new_key)}, and the object has that too; keep one of the two"
            self.refusals.append(Remark(path, "keys-together", message))
            return key
        return new_key

    def _is_left_out(self, key: str, value: Traced, moves: ClassMoves) -> bool:
        """For the value of a slot that is gone. Its default was written out only for the script."""
        if value.is_default:
            return True
        if label := self._drops.get((moves.old.name, key)):
            self.dropped[label] += 1
            return True
        gone = f"{moves.new.name} no longer has the slot {quoted(key)}"
        if moves.new.is_open and key not in moves.new.by_key:
            self.warnings.append(Remark(value.place, "slot-removed", f"{gone}, so its value stays as an unknown key"))
        else:
            slot = f"{moves.old.name}.{moves.old.by_key[key].name}"
            advice = f"use --rename {slot}=NEW, --drop {slot} or a --script"
            self.refusals.append(
                Remark(value.place, "slot-removed", f"{gone}, so its value has nowhere to go; {advice}")
            )
        return False

    def _slot_value(self, traced: Traced, old: Slot, new: Slot, moves: ClassMoves) -> Traced | None:
        """The value in the shape that the new slot takes. None for an empty list where there is now one value."""
        if old.is_designator and new.is_designator:
            return traced.with_value(self._designator(traced, old, new, moves))
        if isinstance(traced.value, dict):
            traced = replace(traced, read_as=traced.read_as or self._schemas.read_as(traced.value, old.range))
        result = self.migrated(traced, old.range, new.range)
        if traced.value is None:
            return result
        if not isinstance(result.value, list):
            is_one_value = _takes_one_value(old.range) and not isinstance(traced.read_as, DictOf)
            if not is_one_value or _takes_one_value(new.range):
                return result
            if isinstance(new.range, DictOf) and new.range.key not in result.fields:
                return result
            result = result.added().with_items([result])
        elif _takes_list(new.range) or not (_takes_list(old.range) or isinstance(traced.read_as, DictOf)):
            return result
        if dictionary := _dictionary_in(new.range):
            return self._dictionary(result, dictionary)
        if _takes_list(new.range) or len(result.items) > 1:
            return result
        return result.items[0] if result.items else None

    def _designator(self, traced: Traced, old: Slot, new: Slot, moves: ClassMoves) -> Any:
        """A CURIE stays a CURIE and a URI a URI, if the new class takes one."""
        value = traced.value
        name = self._moved(moves.old.name, self._schemas.classes, traced.place)
        # After an announced rename, the class to become is not the one that has the old name.
        designator = self._schemas.new.classes[name].by_key.get(new.key) if name in self._schemas.new.classes else None
        tags = designator.tags if designator else ()
        if value not in old.tags or value in tags or not tags:
            return value
        return next((tag for tag in tags if ("://" in tag) == ("://" in value)), tags[0])

    def _entries(self, traced: Traced, old: DictOf, new: Range | None) -> Traced:
        """A dictionary whose entries keep their forms if they can. Without a place for one, a list of whole objects."""
        if old.simple is None and not all(isinstance(entry, dict | None) for entry in traced.value.values()):
            return traced
        entries = [self._entry(name, entry, old, new) for name, entry in traced.fields.items()]
        dictionary = _dictionary_in(new) if new else None
        is_free = new is None or any(isinstance(option, JsonValue | JsonObject) for option in options_of(new))
        if is_free or (dictionary and all(entry.key == dictionary.key for entry in entries)):
            fields: dict[str, Traced] = {}
            for entry in entries:
                name = self._free_key(entry.name, entry.new_name, traced, fields, entry.whole.place)
                fields[name] = entry.in_its_form(dictionary)
            return traced.with_fields(fields)
        for entry in entries:
            if not entry.is_under_its_identifier:
                message = f"the entry's {quoted(old.key)} is not its key, and only one of the two can stay"
                self.refusals.append(Remark(entry.whole.place, "entry-form", message))
        return traced.with_items([entry.whole for entry in entries])

    def _entry(self, name: str, written: Traced, old: DictOf, new: Range | None) -> _Entry:
        is_short = written.read_as is None and self._schemas.is_short_entry(name, written.value, old)
        whole = self._spelled_out(name, written, old, is_short)
        cls = written.read_as if isinstance(written.read_as, str) and not is_short else None
        cls = cls or self._schemas.class_of(whole.value, old.item.members)
        moves = self._schemas.moves_at(cls, whole.value, new) if cls else None
        keys = moves.keys.names if moves else {}
        return _Entry(
            name=name,
            written=written,
            whole=self._object(whole, cls, new),
            key=keys.get(old.key, old.key),
            simple=keys.get(old.simple, old.simple) if old.simple and is_short else None,
            has_identifier=whole is written,
            is_under_its_identifier=str(whole.value[old.key]) == name,
        )

    def _spelled_out(self, name: str, entry: Traced, old: DictOf, is_short: bool) -> Traced:
        """The whole object that an entry stands for."""
        fields = {old.simple or "": entry} if is_short else entry.fields
        if old.key in fields:
            return entry
        identifier = self._schemas.old.classes[old.item.members[0]].by_key.get(old.key)
        options = single_options(identifier.range if identifier else None)
        kinds = {option.kind for option in options if isinstance(option, Scalar)}
        value = Key(name).as_number() if kinds == {"integer"} else name
        return entry.with_fields({old.key: entry.added(value)} | fields)

    def _dictionary(self, objects: Traced, new: DictOf) -> Traced:
        """Each object of a list under its identifier, which it then leaves out."""
        entries: dict[str, Traced] = {}
        for each in objects.items:
            identifier = each.fields.get(new.key, each.added()).value
            if type(identifier) not in (str, int) or str(identifier) in entries:
                message = f"the objects now stand under their {quoted(new.key)}, so each needs one of its own"
                self.refusals.append(Remark(each.place, "entry-form", message))
                continue
            entries[str(identifier)] = each.without(new.key)
        return objects.with_fields(entries)


def _is_superseded(key: str, obj: Traced, moves: ClassMoves) -> bool:
    """Whether the object has a value under the slot's new key."""
    return moves.new_key(key) != key and moves.new_key(key) in obj.fields


def _takes_one_value(range_: Range) -> bool:
    return not all(isinstance(option, ListOf | DictOf) for option in options_of(range_))


def _takes_list(range_: Range) -> bool:
    return any(isinstance(option, ListOf | Nested) or option == JsonValue() for option in options_of(range_))


def _dictionary_in(range_: Range) -> DictOf | None:
    return next((option for option in options_of(range_) if isinstance(option, DictOf)), None)
