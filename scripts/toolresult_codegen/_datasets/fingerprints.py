"""A number that is the same for objects that say the same, so that they can be compared without being kept."""

import functools
import operator
from collections.abc import Callable, Hashable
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
    if data and is_plain and "@type" not in data and not plan.implied_keys:
        return _hash_of(data)
    said = {}
    for key, value in data.items():
        if value is None or value == [] or value == plan.defaults.get(key):
            continue
        if key in plan.designators or key == "@type":
            continue
        if key not in plan.inlined:
            said[key] = frozen(value)
        elif value != {}:
            said[key] = _frozen_objects(plan.inlined[key], value)
    return _hash_of(said) if said else 0


def _hash_of(data: dict[Any, Any]) -> int:
    """Twice as fast as a frozenset of the items, since most objects have the same keys."""
    hash_of_keys, values_of = _in_order(*data)
    return hash((hash_of_keys, values_of(data)))


@functools.lru_cache(1000)
def _in_order(*keys: Any) -> tuple[int, Callable[[dict[Any, Any]], Hashable]]:
    ordered = tuple(sorted(keys, key=str))
    return hash(ordered), operator.itemgetter(*ordered)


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
