"""What follows from a range. Every answer errs on the side of "not sure"."""

import dataclasses
import datetime
import re
from collections.abc import Mapping

from ._model import (
    ALWAYS,
    NEVER,
    All,
    AnyOf,
    At,
    Class,
    Condition,
    DictOf,
    Each,
    Either,
    ExactlyOne,
    If,
    Instance,
    Is,
    JsonObject,
    JsonValue,
    ListOf,
    Nested,
    Not,
    Others,
    Range,
    Rule,
    Scalar,
    Some,
    all_of,
    any_of,
    members_of,
    options_of,
    re_can_read,
)

_Bounded = Scalar | ListOf | DictOf


def matches(pattern: str | None, text: str) -> bool:
    if pattern is None:
        return True
    if re_can_read(pattern):
        return re.search(pattern, text) is not None
    import regex  # Few schemas need it.

    return regex.search(pattern, text) is not None


def moment(text: str) -> datetime.datetime:
    """A date, a time or both, in a form that can be compared. Without a zone it is in UTC."""
    is_time = text[2:3] == ":"
    parsed = datetime.datetime.fromisoformat(f"2000-01-01T{text}".upper() if is_time else text.upper())
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=datetime.UTC)


def is_in_period(scalar: Scalar, text: str) -> bool:
    """Whether a text of the scalar's format is within its bounds."""
    if scalar.earliest is not None and moment(text) < moment(scalar.earliest):
        return False
    return scalar.latest is None or moment(text) <= moment(scalar.latest)


def covers(outer: Range, inner: Range) -> bool:
    """Whether every value of `inner` surely fits `outer`."""
    match outer, inner:
        case _ if outer == inner:
            return True
        case _, AnyOf(options):
            return all(covers(outer, option) for option in options)
        case JsonValue(takes_lists), _:
            return takes_lists or not isinstance(inner, ListOf | Nested | JsonValue)
        case _, Instance(members=members):
            options = options_of(outer)
            is_free = any(isinstance(option, JsonObject | JsonValue) for option in options)
            return is_free or set(members) <= set(members_of(options))
        case AnyOf(options), _:
            return any(covers(option, inner) for option in options)
        case JsonObject(), JsonObject() | DictOf():
            return True
        case ListOf(), ListOf():
            if outer.has_unique_items and not inner.has_unique_items:
                return False
            return _bounds_cover(outer, inner) and covers(outer.item, inner.item)
        case Scalar(), Scalar() if outer.kind == inner.kind or (outer.kind, inner.kind) == ("number", "integer"):
            if outer.format not in (None, inner.format) or not _period_covers(outer, inner):
                return False
            if inner.choices is not None:
                return _allowed(outer, inner.choices) == inner.choices
            return outer.choices is None and outer.pattern in (None, inner.pattern) and _bounds_cover(outer, inner)
    return False


def narrowed(first: Range, second: Range) -> Range | None:
    """A range that has every value which fits both, or None if surely no value does."""
    if covers(first, second):
        return second
    if covers(second, first):
        return first
    match first, second:
        case (AnyOf(), _) | (_, AnyOf()):
            both = [found for a in options_of(first) for b in options_of(second) if (found := narrowed(a, b))]
            return any_of(both) if both else None
        case Scalar(), Scalar():
            return _narrowed_scalar(first, second)
        case (JsonValue(), ListOf()) | (ListOf(), JsonValue()):
            return None
        case (JsonValue() | Nested(), _) | (_, JsonValue() | Nested()) | (ListOf(), ListOf()):
            return first
        case Instance() | DictOf(), Instance() | DictOf():
            return first
    return None


def _allowed(scalar: Scalar, choices: tuple[str, ...]) -> tuple[str, ...]:
    listed = frozenset(choices if scalar.choices is None else scalar.choices)
    return tuple(choice for choice in choices if choice in listed and matches(scalar.pattern, choice))


def _bounds_cover(outer: _Bounded, inner: _Bounded) -> bool:
    low = outer.minimum is None or (inner.minimum is not None and inner.minimum >= outer.minimum)
    return low and (outer.maximum is None or (inner.maximum is not None and inner.maximum <= outer.maximum))


def _period_covers(outer: Scalar, inner: Scalar) -> bool:
    if (outer.earliest and not inner.earliest) or (outer.latest and not inner.latest):
        return False
    return all(is_in_period(outer, bound) for bound in (inner.earliest, inner.latest) if bound)


def _narrowed_scalar(first: Scalar, second: Scalar) -> Scalar | None:
    kinds = {first.kind, second.kind}
    if len(kinds) > 1 and kinds != {"integer", "number"}:
        return None
    if first.format and second.format and first.format != second.format:
        return None
    choices = first.choices and _allowed(second, first.choices)
    if first.choices is None:
        choices = second.choices and _allowed(first, second.choices)
    minimum = max((bound for bound in (first.minimum, second.minimum) if bound is not None), default=None)
    maximum = min((bound for bound in (first.maximum, second.maximum) if bound is not None), default=None)
    if choices == () or (minimum is not None and maximum is not None and minimum > maximum):
        return None
    return dataclasses.replace(
        first if first.kind == "integer" or len(kinds) == 1 else second,
        choices=choices,
        pattern=first.pattern or second.pattern,
        format=first.format or second.format,
        minimum=minimum,
        maximum=maximum,
        earliest=max(filter(None, (first.earliest, second.earliest)), key=moment, default=None),
        latest=min(filter(None, (first.latest, second.latest)), key=moment, default=None),
    )


def simplified(condition: Condition, known: Range, classes: Mapping[str, Class]) -> Condition:
    """What is left to check of a value that is `known` to fit a range."""

    def inner(part: Condition, range_: Range | None = known) -> Condition:
        return simplified(part, range_ or JsonValue(), classes)

    if condition in (ALWAYS, NEVER):
        return condition
    if isinstance(condition, Is) and covers(condition.range, known):
        return ALWAYS
    if len(cases := _cases(known)) > 1 and all(inner(condition, case) == ALWAYS for case in cases):
        return ALWAYS
    cls = classes.get(known.members[0]) if isinstance(known, Instance) and len(cases) == 1 else None
    match condition:
        case Is(range_):
            return condition if narrowed(known, range_) else NEVER
        case At(key, demand, required):
            slot = cls.by_key.get(key) if cls else None
            if cls and not slot and not cls.is_open:
                return NEVER if required else ALWAYS
            demand = inner(demand, slot.range if slot else None)
            # A required slot that takes any JSON may still hold a null.
            is_there = slot and slot.required and not any(isinstance(o, JsonValue) for o in options_of(slot.range))
            if demand == NEVER and (required or is_there):
                return NEVER
            return ALWAYS if demand == ALWAYS and (is_there or not required) else At(key, demand, required)
        case Others(keys, demand):
            demand = inner(demand, None)
            has_none = cls and not cls.is_open and cls.by_key.keys() <= set(keys)
            return ALWAYS if has_none or demand == ALWAYS else Others(keys, demand)
        case Each(demand):
            demand = inner(demand, known.item if isinstance(known, ListOf) else None)
            return ALWAYS if demand == ALWAYS else Each(demand)
        case Some(demand):
            return Some(inner(demand, known.item if isinstance(known, ListOf) else None))
        case Not(demand):
            return negation(inner(demand))
        case All(parts):
            return all_of(map(inner, parts))
        case Either(parts) | ExactlyOne(parts):
            left = tuple(part for part in map(inner, parts) if part != NEVER)
            if len(left) < 2:
                return left[0] if left else NEVER
            return ALWAYS if isinstance(condition, Either) and ALWAYS in left else type(condition)(left)
        case If(test, then, otherwise):
            test, otherwise = inner(test), inner(otherwise)
            then = inner(then, narrowed(known, test.range) if isinstance(test, Is) else known)
            if test == NEVER or then == otherwise:
                return otherwise
            return then if test == ALWAYS else If(test, then, otherwise)
        case Rule(demand, name):
            demand = inner(demand)
            return ALWAYS if demand == ALWAYS else Rule(demand, name)


def of_short_entry(condition: Condition, key: str, simple: str | None) -> Condition:
    """What a class's condition asks of a dictionary's entry that is only the value of `simple`, or else null."""

    def inner(part: Condition) -> Condition:
        return of_short_entry(part, key, simple)

    match condition:
        case At(name, demand, required):
            return demand if name == simple else NEVER if required and name != key else ALWAYS
        case All(parts) | Either(parts) | ExactlyOne(parts):
            return type(condition)(tuple(map(inner, parts)))
        case If(test, then, otherwise):
            return If(inner(test), inner(then), inner(otherwise))
        case Not() | Rule():
            return dataclasses.replace(condition, condition=inner(condition.condition))
    return ALWAYS


def negation(condition: Condition) -> Condition:
    if isinstance(condition, Not):
        return condition.condition
    return NEVER if condition == ALWAYS else ALWAYS if condition == NEVER else Not(condition)


def _cases(known: Range) -> list[Range]:
    """The range split into its options, with one for each class."""
    options = options_of(known)
    instances = (Instance(member, (member,)) for member in members_of(options))
    return [*(option for option in options if not isinstance(option, Instance)), *instances]
