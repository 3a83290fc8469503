"""Compare two resolved models, and say whom each change hurts."""

from collections.abc import Iterator, Sequence

from .._model import Class, Instance, Model, Range, Slot
from .._names import package_name
from .causes import by_cause
from .choice_changes import choice_changes
from .condition_changes import condition_changes
from .limits import with_limits_in_range
from .meanings import meaning_changes
from .name_changes import announced_additions, name_changes
from .range_changes import range_changes
from .renames import Renames
from .respelling import respelled
from .rules import RULES, Change
from .versions import Versions

_Changes = Iterator[tuple[str, str]]


def compare(old: Model, new: Model, slot_renames: Sequence[str] = ()) -> list[Change]:
    """One change for each cause, breaks first. `slot_renames` are the values of `--rename`."""
    renames = Renames(old, new, slot_renames)
    changes = [*name_changes(renames), *meaning_changes(renames)]
    reported = announced_additions(renames)
    for change in structure_changes(respelled(renames), new):
        if change.rule not in ("element-added", "slot-added") or change.element not in reported:
            changes.append(change)
    return sorted(by_cause(changes, renames), key=lambda change: not change.breaking)


def structure_changes(old: Model, new: Model) -> list[Change]:
    """Each change to what is accepted, for every class that has it. `old` has the new names already."""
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
    return changes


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
    unmatched = {slot.name: slot for slot in new.slots}
    for slot in old.slots:
        counterpart = unmatched.pop(slot.name, None)
        if counterpart is None:
            rule = "slot-removed-from-open-class" if new.is_open else "slot-removed"
            yield Change(rule, name, "the slot is gone", slot)
        else:
            for rule, text in dict.fromkeys(_slot_changes(slot, counterpart, versions)):
                yield Change(rule, name, text, slot)
    for slot in unmatched.values():
        rule, text = _addition(slot, old)
        yield Change(rule, name, text, slot)


def _addition(slot: Slot, old: Class) -> tuple[str, str]:
    if slot.required:
        return "required-slot-added", "a new slot is required"
    if old.is_open:
        return "slot-added", "a new optional slot; if stored data has this key already, its value must fit"
    return "slot-added", "a new optional slot, which old readers refuse"


def _slot_changes(old: Slot, new: Slot, versions: Versions) -> _Changes:
    if new.required and not old.required:
        yield "slot-made-required", "the slot is now required"
    if old.required and not new.required:
        yield "slot-made-optional", "the slot is now optional, and old readers refuse data without it"
    if old.is_designator and new.is_designator and not old.tags:
        return  # The class was abstract, so no object had this slot.
    yield from _default_changes(old, new)
    old, new = with_limits_in_range(old), with_limits_in_range(new)
    yield from _range_changes(old.range, new.range, versions)
    yield from condition_changes(old.condition, new.condition, old.range, versions)


def _default_changes(old: Slot, new: Slot) -> _Changes:
    """Stored data has a value for every required slot, so there only a call relies on the default."""
    before, after = old.constructor_default, new.constructor_default
    if before == after or (old.is_designator and new.is_designator):
        return
    text = f"the default went from {before!r} to {after!r}"
    if not old.required:
        yield "default-changed", text
    elif before is not None:
        yield "constructor-default-changed", text
