"""The helpers that generated classes call to check, read and write their fields."""

import functools
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import pybase64

from . import _choices, _json, _record
from ._error import ValidationError
from ._wording import describe, describe_base64, near_miss, pointer, printable, quoted

# Generated code reaches everything through this module, which leaves all other names to the schema.
Depth = _record.Depth
Keys = _record.Keys
Name = str
Names = _record.Names
Record = _record.Record
check_json = _json.check_json
check_json_at = _json.check_json_at
fits = _choices.fits
read_best_fit = _choices.read_best_fit
read_first = _choices.read_first
within = _json.within

SHALLOW = _json.MAX_DEPTH // 2
"""Up to this depth no class can reach the bound through its own lists, so only free-form values need measuring."""

_T = TypeVar("_T")
_ALIKE = 0.65


def is_number(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and not isinstance(value, bool))


def is_integer(value: Any) -> bool:
    """As in JSON Schema, a whole float counts."""
    if type(value) is int:
        return True
    return value.is_integer() if isinstance(value, float) else is_number(value)


def is_object(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(key, str) for key in value)


def exactly_one(*outcomes: object) -> bool:
    return sum(map(bool, outcomes)) == 1


def frozen(value: Any) -> Hashable:
    """Equal for two values if their JSON is."""
    if isinstance(value, str | int | float | None):
        # In Python, True equals 1.
        return isinstance(value, bool), value
    if isinstance(value, list):
        return "list", tuple(map(frozen, value))
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    # What JSON cannot hold is refused by another test.
    return frozen(value.to_dict()) if hasattr(value, "to_dict") else id(value)


def repeated_items(items: list[Any]) -> list[Any]:
    """Those that equal an earlier one."""
    seen = set()
    repeated = []
    for item in items:
        if (key := frozen(item)) in seen:
            repeated.append(item)
        seen.add(key)
    return repeated


def matches_base64(pattern: re.Pattern[str], text: str) -> bool:
    """Match a pattern that allows all base64. Decoding is many times quicker, so it goes first."""
    try:
        pybase64.b64decode(text, validate=True)
    except ValueError:
        return pattern.search(text) is not None
    return True


def mismatch(expected: str, value: Any, *steps: str | int) -> ValidationError:
    return ValidationError(f"expected {expected}, found {_found(expected, value)}", pointer(*steps))


def _found(expected: str, value: Any) -> str:
    """The value, in the respect in which it is not what was expected."""
    if expected == "base64" and isinstance(value, str):
        return describe_base64(value)
    if "no item twice" in expected and isinstance(value, list) and (repeated := repeated_items(value)):
        return f"a list that repeats {describe(write_any(repeated[0]))}"
    return describe(value)


def bad_field(data: dict[str, Any], key: str, expected: str, known: Keys | None = None) -> ValidationError:
    """The error for a field that is wrong or missing. Without the class's `known` keys, typos are not guessed."""
    if key in data:
        return mismatch(expected, data[key], key)
    message = f"expected {expected}, found nothing: {quoted(key)} is required"
    if similar := misspelling_of(key, data, known):
        message += f"; rename {quoted(similar)} to {quoted(key)}"
    return ValidationError(message, pointer(key))


def misspelling_of(key: str, data: dict[str, Any], known: Keys | None) -> str | None:
    return near_miss(key, data.keys() - (known or ()), _ALIKE if known else 1)


def bad_item(items: list[Any], item: Any, key: str, expected: str) -> ValidationError:
    return mismatch(expected, item, key, next(index for index, other in enumerate(items) if other is item))


def unmet(expected: str, value: Any, *steps: str | int, rule: str = "") -> ValidationError:
    """The error for a value that fits its range but not a condition."""
    return _broken(f"expected {expected}, found {_found(expected, value)}", steps, rule)


def lacking(keys: Names, *steps: str | int, rule: str = "") -> ValidationError:
    """The error for an object that needs one of the keys."""
    found = "nothing" if len(keys) == 1 else "none of them"
    return _broken(f"expected {' or '.join(map(quoted, keys))}, found {found}", (*steps, keys[0]), rule)


def _broken(message: str, steps: tuple[str | int, ...], rule: str) -> ValidationError:
    return ValidationError(f"{message}; this breaks {printable(rule, 300)}" if rule else message, pointer(*steps))


def unknown_key(data: dict[str, Any], known: Keys) -> ValidationError:
    key = next(key for key in data if key not in known)
    advice = _advice_on(key[:100], known)
    return ValidationError(f"expected a known key, found {quoted(key)}; {advice}", pointer(key))


@functools.lru_cache(maxsize=1024)
def _advice_on(key: str, known: Keys) -> str:
    """Remembered, since a wrong key tends to be in every record of a file and comparing words is slow."""
    similar = near_miss(key, known, _ALIKE)
    return f"did you mean {quoted(similar)}?" if similar else f"the keys are {', '.join(sorted(known)) or 'none'}"


def abstract(cls: type) -> TypeError:
    return TypeError(f"{cls.__name__} is abstract; use one of its subclasses")


def unknown_items(data: dict[str, Any], known: Keys, depth: Depth) -> dict[str, Any]:
    items = {key: value for key, value in data.items() if key not in known}
    if depth >= 0:
        check_json_at(items, depth)
    return items


def others(data: dict[str, Any], known: Names) -> dict[str, Any]:
    """The items that a condition on other keys is about."""
    return {key: value for key, value in data.items() if key not in known and value is not None}


def check_extra(extra: Any, known: Keys, *, closed: bool = False) -> None:
    if not isinstance(extra, dict):
        raise mismatch("a dict as extra", extra)
    check_json(extra)
    if hidden := sorted(known & extra.keys()):
        raise ValidationError("expected this as a field of its own, found it in extra", pointer(hidden[0]))
    if closed:
        raise unknown_key(extra, known)


def read_list(read: Callable[[Any, Depth], _T], values: list[Any], depth: Depth) -> list[_T]:
    items: list[_T] = []
    try:
        for value in values:
            items.append(read(value, depth + 1))
    except ValidationError as error:
        raise within(error, len(items)) from None
    return items


def read_nested(read: Callable[[Any, Depth], Any], value: Any, depth: Depth) -> Any:
    """Read an item, or lists of items nested to any depth."""
    if not isinstance(value, list):
        return read(value, depth)
    return read_list(functools.partial(read_nested, read), value, depth)


def flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from flattened(item)
    else:
        yield value


def write_any(value: Any) -> Any:
    """Write the value of a field that may hold instances, lists, dictionaries or plain JSON."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, list):
        return [write_any(item) for item in value]
    return {key: write_any(item) for key, item in value.items()} if isinstance(value, dict) else value
