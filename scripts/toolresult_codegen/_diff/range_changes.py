"""Compare two ranges. A change counts as safe only if the new range surely takes every old value."""

import dataclasses
import operator
from collections.abc import Iterator

from .._logic import covers, moment, narrowed
from .._model import (
    AnyOf,
    DictOf,
    Instance,
    JsonObject,
    JsonValue,
    ListOf,
    Nested,
    Range,
    Scalar,
    any_of,
    holds_instances,
    leaves,
    members_of,
    options_of,
)
from .rules import RULES

_Changes = Iterator[tuple[str, str]]
_Bounded = Scalar | ListOf | DictOf
_REFUSED = "which old readers refuse"
_MOST_NAMED_CHOICES = 10


def range_changes(old: Range, new: Range) -> _Changes:
    """(rule, message) for each difference."""
    match old, new:
        case Scalar(), Scalar() if old.kind == new.kind or (old.kind, new.kind) == ("integer", "number"):
            yield from _scalar_changes(old, new)
        case Instance(), Instance():
            yield from (("member-removed", no_longer_allowed(name)) for name in old.members if name not in new.members)
            yield from (("member-added", _now_allowed(name)) for name in new.members if name not in old.members)
        case ListOf(), ListOf():
            if new.has_unique_items and not old.has_unique_items:
                yield "unique-items-added", "an item may no longer be in the list twice"
            elif old.has_unique_items and not new.has_unique_items:
                yield "constraint-loosened", f"an item may now be in the list twice, {_REFUSED}"
            yield from _bound_changes(old, new, "cardinality-tightened", " number of items")
            yield from range_changes(old.item, new.item)
        case DictOf(), DictOf() if old.key == new.key:
            yield from _bound_changes(old, new, "cardinality-tightened", " number of items")
            yield from range_changes(old.item, new.item)
            if old.simple not in (None, new.simple):
                yield "range-changed", f"an entry can no longer be just its {old.simple}"
            elif old.simple != new.simple:
                yield "constraint-loosened", f"an entry may now be just its {new.simple}, {_REFUSED}"
        case Nested(), Nested():
            yield from range_changes(old.item, new.item)
        case JsonObject(), JsonObject():
            pass
        case (AnyOf(), _) | (_, AnyOf()):
            yield from _option_changes(_options(old), _options(new))
        case _ if old == new:
            pass
        case _ if covers(new, old):
            rule = "python-type-changed" if holds_instances(old) else "constraint-loosened"
            yield rule, f"the range went from {_words(old)} to {_words(new)}"
        case _:
            yield "range-changed", f"the range went from {_words(old)} to {_words(new)}"


def _scalar_changes(old: Scalar, new: Scalar) -> _Changes:
    if old.kind != new.kind:
        yield "constraint-loosened", f"fractions are now allowed, {_REFUSED}"
    if old.choices is not None and new.choices is not None:
        yield from _value_changes(old.choices, new.choices)
    elif new.choices is not None and len(new.choices) > _MOST_NAMED_CHOICES:
        yield "enum-value-removed", f"only {len(new.choices)} values of {new.name} are now allowed"
    elif new.choices is not None:
        yield "enum-value-removed", f"only {', '.join(new.choices)} are now allowed"
    elif old.choices is not None:
        yield "constraint-loosened", f"any string is now allowed, {_REFUSED}"
    for name, before, after in (("pattern", old.pattern, new.pattern), ("format", old.format, new.format)):
        if before != after and after is None:
            yield "constraint-loosened", f"the {name} {before} is gone"
        elif before != after:
            yield "pattern-changed", f"the {name} went from {before or 'none'} to {after}"
    yield from _bound_changes(old, new, "bound-tightened", "")
    yield from _period_changes(old, new)


def _period_changes(old: Scalar, new: Scalar) -> _Changes:
    bounds = (("minimum", old.earliest, new.earliest, operator.gt), ("maximum", old.latest, new.latest, operator.lt))
    for name, before, after, is_inside in bounds:
        if (before and moment(before)) != (after and moment(after)):
            is_tighter = after is not None and (before is None or is_inside(moment(after), moment(before)))
            text = f"the {name} went from {before or 'none'} to {after or 'none'}"
            yield "bound-tightened" if is_tighter else "constraint-loosened", text


def _value_changes(old: tuple[str, ...], new: tuple[str, ...]) -> _Changes:
    if removed := [value for value in old if value not in new]:
        yield "enum-value-removed", no_longer_allowed(*removed)
    if added := [value for value in new if value not in old]:
        yield "enum-value-added", _now_allowed(*added)


def no_longer_allowed(*names: str) -> str:
    return f"{_as_subject(names)} no longer allowed"


def _now_allowed(*names: str) -> str:
    return f"{_as_subject(names)} now allowed, {_REFUSED}"


def _as_subject(names: tuple[str, ...]) -> str:
    return f"{names[0]} is" if len(names) == 1 else f"{', '.join(names)} are"


def _bound_changes(old: _Bounded, new: _Bounded, tightened: str, what: str) -> _Changes:
    bounds = (("minimum", old.minimum, new.minimum, 1), ("maximum", old.maximum, new.maximum, -1))
    for name, before, after, sign in bounds:
        if before != after:
            is_tighter = after is not None and (before is None or sign * after > sign * before)
            text = f"the {name}{what} went from {before} to {after}".replace("None", "none")
            yield tightened if is_tighter else "constraint-loosened", text


def _options(range_: Range) -> list[Range]:
    """The options, with all classes gathered into one, since it does not matter which option names a class."""
    options = options_of(range_)
    instances = [option for option in options if isinstance(option, Instance)]
    gathered = [dataclasses.replace(instances[0], members=members_of(instances))] if instances else []
    return [*(option for option in options if not isinstance(option, Instance)), *gathered]


def _option_changes(old: list[Range], new: list[Range]) -> _Changes:
    def harm(changes: list[tuple[str, str]]) -> tuple[int, bool, int]:
        hurts = {whom for rule, _ in changes for whom in RULES[rule].hurts}
        return len(hurts), any(rule == "range-changed" for rule, _ in changes), len(changes)

    used = set()
    for option in old:
        outcomes = [list(range_changes(option, candidate)) for candidate in new]
        closest = min(outcomes, key=harm)
        used.add(outcomes.index(closest))
        yield from closest
    for index, option in enumerate(new):
        if _takes_objects_from(option, old):
            yield "python-type-changed", f"{_words(option)} is now allowed, and takes objects as plain dicts"
        elif index not in used and not covers(any_of(old), option):
            yield "constraint-loosened", _now_allowed(_words(option))


def _takes_objects_from(option: Range, old: list[Range]) -> bool:
    """A reader tries the options that stay plain JSON first."""
    is_free = not holds_instances(option) and any(isinstance(leaf, JsonObject | JsonValue) for leaf in leaves(option))
    is_new = not any(covers(other, option) for other in old if not holds_instances(other))
    return is_free and is_new and any(narrowed(option, other) for other in old if holds_instances(other))


def _words(range_: Range) -> str:
    match range_:
        case ListOf(item):
            return f"a list of {_words(item)}"
        case DictOf(item, key):
            return f"a dictionary of {_words(item)} by {key}"
        case Nested(item):
            return f"nested lists of {_words(item)}"
        case AnyOf(options):
            return " or ".join(map(_words, options))
        case JsonValue():
            return "any JSON"
    return range_.name
