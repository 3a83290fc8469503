"""The two schemas, with their generated classes, and which class an object is."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from toolresult_types._collecting import Target

from .._cache import package_for
from .._diff.renames import Renames
from .._load import load
from .._model import Instance, JsonValue, Range
from .._problems import SchemaError, suggestion
from .moves import Moves, class_moves, moves_of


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
        self.renames = Renames(self.old, self.new)
        self.old_package = package_for(old, importmap, before_generating)
        self.new_package = package_for(new, importmap, before_generating)
        self._old_targets: dict[str, Target] = self.old_package.faults.targets
        self._new_targets: dict[str, Target] = self.new_package.faults.targets
        self.classes = moves_of(self.renames.elements)
        self.values: dict[str, Moves] = {enum: moves_of(renames) for enum, renames in self.renames.values.items()}
        self.class_moves = functools.cache(functools.partial(class_moves, self.renames))

    def record_classes(self, class_name: str | None) -> tuple[Range, Target]:
        """What a record is in the old schema, and what it must be in the new. The class may have either name."""
        old_name = self.old.root if class_name is None else self._old_name(class_name)
        if old_name is None:
            raise SchemaError("error: the old schema has no tree_root, so name a class with -C")
        new_name = self.renames.element(old_name)
        if class_name is None and self.new.root is not None:
            new_name = self.new.root
        if new_name not in self._new_targets:
            raise SchemaError(f"error: the new schema has no class {new_name}, and does not say what replaces it")
        return self._range_of(old_name), self._new_targets[new_name]

    def _old_name(self, class_name: str) -> str:
        names = {new_name: name for name, new_name in self.classes.names.items()}
        names |= {self.old.type_names[name]: name for name in self._old_targets}
        names |= {name: name for name in self._old_targets}
        if class_name not in names:
            raise SchemaError(f"error: the old schema has no class {class_name}{suggestion(class_name, names)}")
        return names[class_name]

    def _range_of(self, name: str) -> Range:
        if name in self.old.classes:
            return Instance(name, self.old.classes[name].reads_as)
        if name in self.old.mixins:
            return Instance(name, self.old.mixins[name].members)
        return self.old.aliases[name].range if name in self.old.aliases else JsonValue()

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
        key = self.old.tag_key(members)
        if key is None:
            return list(members)
        with_old_tag = [name for name in members if data.get(key) in self.old.classes[name].by_key[key].tags]
        if with_old_tag:
            return with_old_tag
        found = []
        for name in members:
            moves = self.class_moves(name)
            if moves and key in moves.slots:
                _, counterpart = moves.slots[key]
                tag = data.get(counterpart.key, data.get(key))
                if tag is None or tag in counterpart.tags:
                    found.append(name)
        return found

    def _known_keys(self, name: str) -> set[str]:
        moves = self.class_moves(name)
        return {*self.old.classes[name].by_key, *(moves.new.by_key if moves else ())}

    def fits_old(self, name: str, data: dict[str, Any]) -> bool:
        return not self._old_targets[name].faults(data)

    def _fits_new(self, name: str, data: dict[str, Any]) -> bool:
        target = self._new_targets.get(self.renames.element(name))
        return target is not None and not target.faults(data)
