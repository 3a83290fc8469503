"""The helpers that generated classes call to check, read and write their fields."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import pybase64

from . import _json, _record
from ._error import ValidationError
from ._wording import describe, describe_base64, near_miss, pointer, quoted

# Generated code reaches everything through this module, which leaves all other names to the schema.
Keys = _record.Keys
Names = _record.Names
Record = _record.Record
check_json = _json.check_json
within = _json.within

_T = TypeVar("_T")
_ALIKE = 0.65


def is_number(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and not isinstance(value, bool))


def is_integer(value: Any) -> bool:
    """As in JSON Schema, a whole float counts."""
    return value.is_integer() if isinstance(value, float) else is_number(value)


def is_not_list(value: Any) -> bool:
    return not isinstance(value, list)


def matches_base64(pattern: re.Pattern[str], text: str) -> bool:
    """Match a pattern that allows all base64. Decoding is many times quicker, so it goes first."""
    try:
        pybase64.b64decode(text, validate=True)
    except ValueError:
        return pattern.search(text) is not None
    return True


def mismatch(expected: str, value: Any, *steps: str | int) -> ValidationError:
    found = describe_base64(value) if expected == "base64" and isinstance(value, str) else describe(value)
    return ValidationError(f"expected {expected}, found {found}", pointer(*steps))


def bad_field(data: dict[str, Any], key: str, expected: str, known: Keys | None = None) -> ValidationError:
    """The error for a field that is wrong or missing. Without the class's `known` keys, typos are not guessed."""
    if key in data:
        return mismatch(expected, data[key], key)
    message = f"expected {expected}, found nothing: {quoted(key)} is required"
    if similar := near_miss(key, data.keys() - (known or ()), _ALIKE if known else 1):
        message += f"; rename {quoted(similar)} to {quoted(key)}"
    return ValidationError(message, pointer(key))


def bad_item(items: list[Any], item: Any, key: str, expected: str) -> ValidationError:
    return mismatch(expected, item, key, next(index for index, other in enumerate(items) if other is item))


def none_of(keys: Names) -> ValidationError:
    return ValidationError(f"expected {' or '.join(map(quoted, keys))}, found none of them", pointer(keys[0]))


def unknown_key(data: dict[str, Any], known: Keys) -> ValidationError:
    key = next(key for key in data if key not in known)
    similar = near_miss(key, known, _ALIKE)
    advice = f"did you mean {quoted(similar)}?" if similar else f"the keys are {', '.join(sorted(known)) or 'none'}"
    return ValidationError(f"expected a known key, found {quoted(key)}; {advice}", pointer(key))


def abstract(cls: type) -> TypeError:
    return TypeError(f"{cls.__name__} is abstract; use one of its subclasses")


def unknown_items(data: dict[str, Any], known: Keys) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in known}


def check_extra(extra: Any, known: Keys, *, closed: bool = False) -> None:
    if not isinstance(extra, dict):
        raise mismatch("a dict as extra", extra)
    check_json(extra)
    if hidden := sorted(known & extra.keys()):
        raise ValidationError("expected this as a field of its own, found it in extra", pointer(hidden[0]))
    if closed:
        raise unknown_key(extra, known)


def read_list(read: Callable[[Any], _T], values: list[Any]) -> list[_T]:
    items: list[_T] = []
    try:
        for value in values:
            items.append(read(value))
    except ValidationError as error:
        raise within(error, len(items)) from None
    return items


# With Any in it, a type checker takes the result's type from the caller and not from the candidates' common base.
_Candidate = tuple[Callable[[Any], _T | Any], Keys]
_outcomes: ContextVar[dict[object, Any] | None] = ContextVar("outcomes", default=None)


def read_best_fit(data: dict[str, Any], *candidates: _Candidate[_T]) -> _T:
    """Read the first class that fits, trying those that know most of the keys first. Else raise the likeliest error."""
    outcomes = _outcomes.get()
    if outcomes is None:
        # Without a memory of outcomes, classes that contain one another would take exponential time.
        token = _outcomes.set({})
        try:
            return read_best_fit(data, *candidates)
        finally:
            _outcomes.reset(token)
    errors = []
    for read, _ in sorted(candidates, key=lambda candidate: -len(candidate[1].intersection(data))):
        attempt = (id(data), read)
        if attempt not in outcomes:
            try:
                outcomes[attempt] = read(data)
            except ValidationError as error:
                outcomes[attempt] = error
        outcome: _T | ValidationError = outcomes[attempt]
        if not isinstance(outcome, ValidationError):
            return outcome
        errors.append(outcome)
    raise errors[0]


def write_any(value: Any) -> Any:
    """Write the value of a field that may hold an instance, a list or plain JSON."""
    if isinstance(value, list):
        return [write_any(item) for item in value]
    return value.to_dict() if hasattr(value, "to_dict") else value
