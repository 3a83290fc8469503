"""The first steps of a record's migration: write out old defaults, and give each object to the script."""

import json
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any, Self

from toolresult_types import ValidationError
from toolresult_types._support import check_json, steps_of

from .._model import DictOf, Range, Slot
from .moves import ClassMoves
from .schemas import Schemas, item_range
from .script import Script, ScriptError
from .traces import Remark, Steps, Traced, changed_meaning_at
from .values import converted


class _Watched(dict[str, Any]):
    """A dict that notes which keys are assigned. Comparing values would not do: 0 cm are 0 m."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.assigned: set[str] = set()

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, value)
        self.assigned.add(key)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def __ior__(self, other: Any) -> Self:  # type: ignore[override, misc]
        self.update(other)
        return self


@dataclass(slots=True)
class _Source:
    """What is known of a list or a dict that the script gets. Holding it as `given` keeps its id from being reused.

    `before` has its content before any function ran on it. `defaults` are the keys whose old default was written
    out, and `added` those of them that the file lacks. `meanings` says what changed about a key.
    """

    given: Any
    path: Steps
    before: Any
    read_as: str | DictOf | None = None
    defaults: frozenset[str] = frozenset()
    added: Container[str] = ()
    meanings: dict[str, str] = field(default_factory=dict)

    def unconverted(self) -> dict[str, str]:
        """Those of the `meanings` whose keys the script has neither assigned nor removed."""
        present = {key: change for key, change in self.meanings.items() if key in self.given}
        return {key: change for key, change in present.items() if key not in self.given.assigned}


class Objects:
    """`traced` is the record as the script left it. The data itself is never changed. Raises ScriptError."""

    def __init__(self, schemas: Schemas, script: Script | None, data: Any, old: Range, new: Range) -> None:
        self._schemas = schemas
        self._script = script
        self._sources: dict[int, _Source] = {}
        self._watched: dict[Steps, _Source] = {}
        self._uses: Counter[int] = Counter()
        self._results: dict[tuple[int, str, str | None], dict[str, Any]] = {}
        self.refusals: list[Remark] = []
        if script:
            self._count_uses(data)
        result = self._value(data, old, new, ())
        if script:
            _require_json(result)
        self.traced = self._trace(result, (), ())

    def _count_uses(self, data: Any) -> None:
        """YAML's aliases lead to one dict from several places."""
        if isinstance(data, dict | list):
            self._uses[id(data)] += 1
            for inner in data.values() if isinstance(data, dict) else data:
                self._count_uses(inner)

    def _value(self, data: Any, old: Range | None, new: Range | None, path: Steps) -> Any:
        if isinstance(data, list):
            old_item = item_range(old)
            items = [self._value(item, old_item, new, (*path, index)) for index, item in enumerate(data)]
            return self._noted(_Source(items, path, list(items)))
        if not isinstance(data, dict):
            return data
        read_as = self._schemas.read_as(data, old)
        if isinstance(read_as, DictOf):
            return self._entries(data, read_as, new, path)
        return self._object(data, read_as, new, path)

    def _noted(self, source: _Source) -> Any:
        if source.meanings:
            source.given = _Watched(source.given)
            self._watched[source.path] = source
        self._sources[id(source.given)] = source
        return source.given

    def _object(self, data: dict[str, Any], name: str | None, new: Range | None, path: Steps) -> Any:
        moves = self._schemas.moves_at(name, data, new) if name else None
        use = (id(data), name or "", moves.new.name if moves else None)
        if use in self._results:
            first = self._results[use]
            return self._copy(first, self._sources[id(first)].path, path)
        cls = self._schemas.old.classes.get(name or "")
        slots = cls.by_key if cls else {}
        fields = {}
        for key, value in data.items():
            old_range = slots[key].range if key in slots else None
            new_range = None
            if moves and key in moves.slots:
                old_range, new_range = (slot.range for slot in moves.slots[key])
            fields[key] = self._value(value, old_range, new_range, (*path, key))
        defaults = {key: slot.default for key, slot in slots.items() if self._relies_on_default(data, slot, moves)}
        fields |= defaults
        meanings = moves.meanings if moves else {}
        if cls and not moves:
            meanings = self._schemas.inherited_meanings(cls.name)
        meanings = {key: change for key, change in meanings.items() if fields.get(key) not in (None, [])}
        source = _Source(fields, path, dict(fields), name, frozenset(defaults), defaults.keys() - data.keys(), meanings)
        result = self._noted(source)
        if self._script and name:
            self._script.run(name, result, path)
            if self._uses[id(data)] > 1:
                # Each use gets a copy, or the functions of two outer objects would both change the same one.
                _require_json(result, *path)
                self._results[use] = self._copy(result, path, path)
        return result

    def _relies_on_default(self, data: dict[str, Any], slot: Slot, moves: ClassMoves | None) -> bool:
        """Whether the object has its value from a default that the new schema does not give it. Null is none."""
        if slot.default is None or slot.is_designator or slot.is_identifier or data.get(slot.key) is not None:
            return False
        if moves is None or slot.key not in moves.slots:
            return True
        _, new = moves.slots[slot.key]
        if data.get(new.key) is not None and new.key not in moves.keys.names:
            return False
        return (
            slot.key in moves.meanings or converted(self._schemas, slot.default, slot.range, new.range) != new.default
        )

    def _entries(self, data: dict[str, Any], old: DictOf, new: Range | None, path: Steps) -> Any:
        entries = {}
        meanings = {}
        for name, entry in data.items():
            here = (*path, name)
            is_short = self._schemas.is_short_entry(name, entry, old)
            fields = {old.simple: entry} if is_short else {} if entry is None else entry
            if not isinstance(fields, dict):
                entries[name] = self._value(entry, None, None, here)
                continue
            cls = self._schemas.class_of({old.key: name} | fields, old.item.members)
            moves = self._schemas.moves_at(cls, fields, new) if cls else None
            if moves and old.key in moves.meanings:
                meanings[name] = moves.meanings[old.key]
            result = self._object(fields, cls, new, here)
            if is_short and result.keys() == {old.simple}:
                if changes := self._sources[id(result)].unconverted():
                    meanings[name] = changes[old.simple or ""]
                entries[name] = result[old.simple or ""]
            elif entry is None and not result:
                entries[name] = None
            else:
                entries[name] = result
        return self._noted(_Source(entries, path, dict(entries), old, meanings=meanings))

    def _copy(self, value: Any, start: Steps, new_start: Steps) -> Any:
        """A deep copy, of which all that stood under `start` is known to stand under `new_start`."""
        copy: Any
        if isinstance(value, dict):
            copy = {key: self._copy(inner, start, new_start) for key, inner in value.items()}
        elif isinstance(value, list):
            copy = [self._copy(inner, start, new_start) for inner in value]
        else:
            return value
        source = self._sources.get(id(value))
        if source is None:
            return copy
        path = source.path
        if path[: len(start)] == start:
            path = new_start + path[len(start) :]
        self._noted(copied := replace(source, given=copy, path=path))
        if source.meanings:
            copied.given.assigned |= source.given.assigned
        return copied.given

    def _trace(self, value: Any, origin: Steps | None, place: Steps) -> Traced:
        """A list or a dict is known by its identity, wherever the script has put it."""
        source = self._sources.get(id(value))
        if source:
            origin = place = source.path
        traced = Traced(value, origin, place, read_as=source.read_as if source else None)
        if isinstance(value, dict):
            self._refuse_unconverted(value, source, place)
            for key, inner in value.items():
                traced.fields[key] = self._trace_field(key, inner, source, place)
        elif isinstance(value, list):
            is_in_order = source is not None and _is_in_order(source)
            for index, inner in enumerate(value):
                traced.items.append(self._trace(inner, (*place, index) if is_in_order else None, (*place, index)))
        return traced

    def _trace_field(self, key: str, value: Any, source: _Source | None, place: Steps) -> Traced:
        old_key = _old_key(key, source) if source else None
        if source is None or old_key is None:
            return self._trace(value, None, (*place, key))
        here = (*place, old_key)
        traced = self._trace(value, None if old_key in source.added else here, here)
        traced.is_default = old_key in source.defaults and value is source.before[old_key]
        if isinstance(source.read_as, str) and key == old_key and key not in source.meanings:
            traced.is_unchecked = value == source.before[key]
        return traced

    def _refuse_unconverted(self, value: dict[str, Any], source: _Source | None, place: Steps) -> None:
        changes = source.unconverted() if source else {}
        if source is None and (original := self._watched.get(place)):
            # A script put a copy in the object's place, which converts nothing by itself.
            changes = {
                key: words for key, words in original.unconverted().items() if value.get(key) is original.before[key]
            }
        for key, change in changes.items():
            self.refusals.append(changed_meaning_at(place, key, change))


def _old_key(key: str, source: _Source) -> str | None:
    """The key itself if the object had it, or else the one removed key whose value it was given."""
    if key in source.before:
        return key
    removed = [old for old, value in source.before.items() if old not in source.given and value is source.given[key]]
    return removed[0] if len(removed) == 1 else None


def _is_in_order(source: _Source) -> bool:
    """Whether each item of a list still stands for the one that had its index."""
    if len(source.given) != len(source.before):
        return False
    old_items = set(map(id, source.before))
    return all(new is old or id(new) not in old_items for new, old in zip(source.given, source.before, strict=True))


def _require_json(value: Any, *path: str | int) -> None:
    try:
        check_json(value, *path)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValidationError as error:
        raise ScriptError(f"after the script, {error.message}", tuple(steps_of(error.path))) from None
    except ValueError as error:
        raise ScriptError(f"the script made a value that JSON cannot hold: {error}", path) from None
