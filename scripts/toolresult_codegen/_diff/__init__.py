"""Compare two resolved models, and say whom each change hurts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._model import Class, Model, Slot
from .._names import package_name, type_name
from .ranges import range_changes
from .rules import RULES


class Change(NamedTuple):
    rule: str
    element: str
    message: str

    @property
    def breaking(self) -> bool:
        return bool(RULES[self.rule].hurts)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"breaking": self.breaking, "hurts": list(RULES[self.rule].hurts)}

    def __str__(self) -> str:
        whom = " and ".join({"python": "Python callers", "data": "stored data"}[x] for x in RULES[self.rule].hurts)
        return f"{self.element}: {f'breaks {whom}' if whom else 'note'}: {self.message} [{self.rule}]"


def compare(old: Model, new: Model) -> list[Change]:
    changes = []
    if package_name(old.name) != package_name(new.name):
        changes.append(Change("package-renamed", old.name, f"the package is now {package_name(new.name)}"))
    if old.root is not None and old.root != new.root:
        changes.append(Change("root-changed", old.root, f"the tree root is now {new.root or 'unset'}"))
    for name, cls in old.classes.items():
        if name in new.classes:
            changes += _class_changes(cls, new.classes[name], old, new)
        else:
            changes.append(Change("class-removed", name, "the class is gone"))
    for name, alias in old.aliases.items():
        if name in new.aliases:
            changes += (Change(rule, name, text) for rule, text in range_changes(alias.range, new.aliases[name].range))
        else:
            changes.append(Change("type-removed", name, f"the type {type_name(name)} is gone"))
    added = (name for name in (*new.classes, *new.aliases) if name not in old.classes and name not in old.aliases)
    changes += (Change("element-added", name, "it is new") for name in added)
    return sorted(changes, key=lambda change: not change.breaking)


def _class_changes(old: Class, new: Class, old_model: Model, new_model: Model) -> Iterator[Change]:
    name = old.name
    if new.abstract and not old.abstract:
        yield Change("class-made-abstract", name, "the class can no longer have instances")
    for parent in old_model.ancestors(name):
        if parent not in new_model.ancestors(name):
            yield Change("parent-removed", name, f"it is no longer a subclass of {parent}")
    if old.is_open != new.is_open:
        rule, verb = ("class-closed", "refused") if old.is_open else ("class-opened", "allowed")
        yield Change(rule, name, f"unknown keys are now {verb}")
    if set(old.needs_one_of) != set(new.needs_one_of):
        is_wider = not new.needs_one_of or (old.needs_one_of and set(old.needs_one_of) < set(new.needs_one_of))
        text = f"it now needs one of {', '.join(new.needs_one_of)}" if new.needs_one_of else "its any_of is gone"
        yield Change("constraint-loosened" if is_wider else "condition-added", name, text)
    unmatched = list(new.slots)
    for slot in old.slots:
        twin = new.slot(slot.key) or _renamed(slot, old, unmatched)
        if twin is None:
            rule = "slot-removed-from-open-class" if new.is_open else "slot-removed"
            yield Change(rule, f"{name}.{slot.name}", "the slot is gone")
        else:
            unmatched.remove(twin)
            yield from (Change(rule, f"{name}.{slot.name}", text) for rule, text in _slot_changes(slot, twin))
    for slot in unmatched:
        rule, text = _addition(slot, old)
        yield Change(rule, f"{name}.{slot.name}", text)


def _renamed(slot: Slot, old: Class, candidates: list[Slot]) -> Slot | None:
    return next((c for c in candidates if c.attribute == slot.attribute and old.slot(c.key) is None), None)


def _addition(slot: Slot, old: Class) -> tuple[str, str]:
    if slot.required:
        return "required-slot-added", "a new slot is required"
    if old.is_open:
        return "slot-added", "a new optional slot; if stored data has this key already, its value must fit"
    return "slot-added", "a new optional slot, which old readers refuse"


def _slot_changes(old: Slot, new: Slot) -> Iterator[tuple[str, str]]:
    if old.key != new.key:
        yield "key-renamed", f"the key {old.key} is now {new.key}"
    if old.attribute != new.attribute:
        yield "attribute-renamed", f"the attribute {old.attribute} is now {new.attribute}"
    if new.required and not old.required:
        yield "slot-made-required", "the slot is now required"
    if old.required and not new.required:
        yield "slot-made-optional", "the slot is now optional, and old readers refuse data without it"
    before, after = old.constructor_default, new.constructor_default
    if before != after and (before is not None or not old.required):
        yield "default-changed", f"the default went from {before!r} to {after!r}"
    yield from range_changes(old.range, new.range)
