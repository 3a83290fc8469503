"""A number that is the same for objects that say the same, so that they can be compared without being kept."""

from collections.abc import Hashable
from typing import Any

from .class_plans import ClassPlan, Inlined

# A null counts as absent, and Python gives -1 the hash of -2.
_NEED_CARE = frozenset({None, -1})


def fingerprint(plan: ClassPlan, data: dict[Any, Any]) -> int:
    """The order of keys does not count, nor what a file may leave out: nulls, empty lists, defaults and the type."""
    try:
        is_plain = _NEED_CARE.isdisjoint(data.values())
    except TypeError:  # It holds a list or an object.
        is_plain = False
    if is_plain and "@type" not in data and not plan.implied_keys:
        return hash(frozenset(data.items()))
    pairs = []
    for key, value in data.items():
        if value is None or value == [] or value == plan.defaults.get(key):
            continue
        if key in plan.designators or key == "@type":
            continue
        if key not in plan.inlined:
            pairs.append((key, frozen(value)))
        elif value != {}:
            pairs.append((key, _frozen_objects(plan.inlined[key], value)))
    return hash(frozenset(pairs))


def frozen(value: Any) -> Hashable:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return tuple(map(frozen, value))
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items() if item is not None)
    if value is None or isinstance(value, int | float):
        return ("minus one",) if value == -1 else value
    return repr(value)


def _frozen_objects(slot: Inlined, value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(_frozen_objects(slot, item) for item in value)
    if not isinstance(value, dict):
        return frozen(value)
    if slot.is_dictionary(value):
        return frozenset(_frozen_object(slot, entry) for entry, _ in slot.entries(value, ()))
    return _frozen_object(slot, value)


def _frozen_object(slot: Inlined, data: dict[Any, Any]) -> Hashable:
    plan = slot.choice.plan_for(data)
    if plan is None:
        return frozen(data)
    return plan.name, fingerprint(plan, data)
