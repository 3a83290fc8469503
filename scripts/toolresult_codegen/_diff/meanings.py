"""Changes after which a stored value still fits its slot, but says something else."""

from collections.abc import Iterator, Mapping
from typing import Any

from .._model import Instance, Model, Slot, leaves
from .renames import Renames
from .rules import Change

# The keys that say which unit is meant, the most exact first.
_UNIT_KEYS = ("ucum_code", "iec61360code", "symbol", "abbreviation", "exact_mappings", "descriptive_name")

_Unit = dict[str, list[str]]


def meaning_changes(renames: Renames) -> Iterator[Change]:
    """They are under the new names."""
    for name in renames.slots:
        counterparts = renames.slot_counterparts(name)
        for slot in renames.old.classes[name].slots:
            if counterpart := counterparts.get(slot.name):
                for rule, text in _slot_changes(renames, slot, counterpart):
                    yield Change(rule, renames.element(name), text, counterpart)


def _slot_changes(renames: Renames, old: Slot, new: Slot) -> Iterator[tuple[str, str]]:
    if text := _changed_unit(renames, old, new):
        yield "unit-changed", text
    if text := _changed_reference(renames, old, new):
        yield "reference-changed", text
    elif text := _widened_reference(renames, old, new):
        yield "constraint-loosened", text
    # A URI that is not stated follows the slot's name, and a rename is reported as that.
    is_stated = "slot_uri" in old.definition or ("slot_uri" in new.definition and old.name == new.name)
    if is_stated and old.uri != new.uri:
        yield "slot-uri-changed", f"the slot_uri went from {old.uri} to {new.uri}"


def changed_meaning(renames: Renames, old_slot: Slot, new_slot: Slot) -> str | None:
    """Words for what changed, if a value of the old slot would mean something else in the new one."""
    return _changed_unit(renames, old_slot, new_slot) or _changed_reference(renames, old_slot, new_slot)


def _changed_unit(renames: Renames, old_slot: Slot, new_slot: Slot) -> str | None:
    """A unit that only one of the schemas states is no change."""
    after = _units(renames.new, new_slot)
    if not after:
        return None
    for unit in _units(renames.old, old_slot):
        if not any(_is_same_unit(unit, other) for other in after):
            key = next((key for key in unit if key in after[0]), None)
            return f"the unit went from {_unit_name(unit, key)} to {_unit_name(after[0], key)}"
    return None


def _changed_reference(renames: Renames, old_slot: Slot, new_slot: Slot) -> str | None:
    before = _referenced(renames.old, old_slot)
    after = _referenced(renames.new, new_slot)
    if not after or all(_is_among(renames, name, after) for name in before):
        return None
    return f"the reference went from {' or '.join(before)} to {' or '.join(after)}"


def _widened_reference(renames: Renames, old_slot: Slot, new_slot: Slot) -> str | None:
    before = [renames.element(name) for name in _referenced(renames.old, old_slot)]
    added = [name for name in _referenced(renames.new, new_slot) if name not in before]
    if before and added:
        return f"the reference may now point to any {' or '.join(added)}"
    return None


def _expressions(definition: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Each option of a slot, with what it takes from the slot. A slot without options is its only one."""
    options = [*definition.get("any_of", ()), *definition.get("exactly_one_of", ())]
    if not options:
        yield definition
    shared = {key: definition[key] for key in ("range", "unit") if key in definition}
    for option in options:
        yield from _expressions({**shared, **option})


def _units(model: Model, slot: Slot) -> list[_Unit]:
    units = []
    for expression in _expressions(slot.definition):
        stated = expression.get("unit") or _unit_of_type(model, expression.get("range", ""))
        if stated and (unit := _unit(stated)):
            units.append(unit)
    return units


def _unit_of_type(model: Model, name: str) -> object:
    for each in model.lineage(name, "types"):
        definition = model.elements["types"][each].definition
        if "unit" in definition:
            return definition["unit"]
    return None


def _unit(stated: object) -> _Unit:
    """The loader does not check a unit, so it may be a bare word."""
    if not isinstance(stated, dict):
        return {"symbol": [str(stated)]}
    unit = {}
    for key in _UNIT_KEYS:
        if value := stated.get(key):
            names = value if isinstance(value, list) else [value]
            unit[key] = [str(name) for name in names]
    return unit


def _is_same_unit(old: _Unit, new: _Unit) -> bool:
    """The most exact key that both have decides. Without one, a name may have moved to another key."""
    for key in old:
        if key in new:
            return not set(old[key]).isdisjoint(new[key])
    old_names = {name for names in old.values() for name in names}
    return any(not old_names.isdisjoint(names) for names in new.values())


def _unit_name(unit: _Unit, key: str | None) -> str:
    return unit[key or next(iter(unit))][0]


def _referenced(model: Model, slot: Slot) -> list[str]:
    """The classes whose identifiers the slot holds. The range cannot tell, since it merges options that look alike."""
    inlined = {leaf.name for leaf in leaves(slot.range) if isinstance(leaf, Instance)}
    names = []
    for expression in _expressions(slot.definition):
        cls = model.class_or_mixin(expression.get("range", ""))
        if cls is None or cls.name in inlined or cls.name in names:
            continue
        if any(each.definition.get("identifier") for each in cls.slots):
            names.append(cls.name)
    return names


def _is_among(renames: Renames, old_name: str, new_names: list[str]) -> bool:
    """Whether an object of the old class is now an object of one of the new ones."""
    name = renames.element(old_name)
    if renames.new.class_or_mixin(name):
        lineage = renames.new.lineage(name)
    else:
        lineage = [renames.element(ancestor) for ancestor in renames.old.lineage(old_name)]
    return not set(lineage).isdisjoint(new_names)
