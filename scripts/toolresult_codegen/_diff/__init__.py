"""Compare two resolved models, and say whom each change hurts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._model import Class, Instance, Model, Range, Slot
from .._names import package_name
from .choices import choice_changes
from .conditions import condition_changes
from .ranges import range_changes
from .rules import RULES
from .versions import Versions

_Changes = Iterator[tuple[str, str]]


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
    changes, versions = [], Versions(old, new)
    if package_name(old.name) != package_name(new.name):
        changes.append(Change("package-renamed", old.name, f"the package is now {package_name(new.name)}"))
    if old.root is not None and old.root != new.root:
        changes.append(Change("root-changed", old.root, f"the tree root is now {new.root or 'unset'}"))
    for name, cls in old.classes.items():
        if name in new.classes:
            changes += _class_changes(cls, new.classes[name], versions)
        else:
            changes.append(Change("class-removed", name, "the class is gone"))
    for name, alias in old.aliases.items():
        if name in new.aliases:
            found = _range_changes(alias.range, new.aliases[name].range, versions)
            changes += (Change(rule, name, text) for rule, text in found)
        else:
            changes.append(Change("type-removed", name, f"the type {old.type_names[name]} is gone"))
    for name in (*old.classes, *old.aliases):
        before, after = old.type_names[name], new.type_names.get(name)
        if after not in (None, before):
            changes.append(Change("type-removed", name, f"its name in Python went from {before} to {after}"))
    added = (name for name in (*new.classes, *new.aliases) if name not in old.classes and name not in old.aliases)
    changes += (Change("element-added", name, "it is new") for name in added)
    return sorted(changes, key=lambda change: not change.breaking)


def _range_changes(old: Range, new: Range, versions: Versions) -> _Changes:
    yield from range_changes(old, new)
    yield from choice_changes(old, new, versions)


def _own_changes(old: Class, new: Class, versions: Versions) -> _Changes:
    """Those of a class that are not about one slot."""
    name = old.name
    if new.abstract and not old.abstract:
        yield "class-made-abstract", "the class can no longer have instances"
    elif not new.abstract and old.reads_as != (name,):
        yield "class-made-concrete", "the class is no longer abstract, so it no longer reads its descendants"
    else:
        found = _range_changes(Instance(name, old.reads_as), Instance(name, new.reads_as), versions)
        yield from (change for change in found if RULES[change[0]].hurts)
    ancestors = set(versions.new.ancestors(name))
    for parent in (parent for parent in versions.old.ancestors(name) if parent not in ancestors):
        yield "parent-removed", f"it is no longer a subclass of {parent}"
    if old.is_open != new.is_open:
        rule, verb = ("class-closed", "refused") if old.is_open else ("class-opened", "allowed")
        yield rule, f"unknown keys are now {verb}"
    yield from condition_changes(old.condition, new.condition, Instance(name, (name,)), versions)
    before, after = ({(k.owner, frozenset(k.keys), k.nulls_differ): k.name for k in c.unique_keys} for c in (old, new))
    yield from (
        ("unique-key-added", f"the unique key {after[k]} is new or different") for k in after if k not in before
    )
    yield from (
        ("constraint-loosened", f"the unique key {key} is gone") for key in before.values() if key not in after.values()
    )


def _class_changes(old: Class, new: Class, versions: Versions) -> Iterator[Change]:
    name = old.name
    yield from (Change(rule, name, text) for rule, text in _own_changes(old, new, versions))
    unmatched = list(new.slots)
    for slot in old.slots:
        twin = new.by_key.get(slot.key) or _renamed(slot, old, unmatched)
        if twin is None:
            rule = "slot-removed-from-open-class" if new.is_open else "slot-removed"
            yield Change(rule, f"{name}.{slot.name}", "the slot is gone")
        else:
            unmatched.remove(twin)
            yield from (Change(rule, f"{name}.{slot.name}", text) for rule, text in _slot_changes(slot, twin, versions))
    for slot in unmatched:
        rule, text = _addition(slot, old)
        yield Change(rule, f"{name}.{slot.name}", text)


def _renamed(slot: Slot, old: Class, candidates: list[Slot]) -> Slot | None:
    new_keys = (other for other in candidates if other.key not in old.by_key)
    return next((other for other in new_keys if other.attribute == slot.attribute), None)


def _addition(slot: Slot, old: Class) -> tuple[str, str]:
    if slot.required:
        return "required-slot-added", "a new slot is required"
    if old.is_open:
        return "slot-added", "a new optional slot; if stored data has this key already, its value must fit"
    return "slot-added", "a new optional slot, which old readers refuse"


def _slot_changes(old: Slot, new: Slot, versions: Versions) -> _Changes:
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
    yield from _range_changes(old.range, new.range, versions)
    yield from condition_changes(old.condition, new.condition, old.range, versions)
