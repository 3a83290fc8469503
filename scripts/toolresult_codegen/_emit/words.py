"""Ranges and conditions in English: the words after "expected" in an error, and those on a reference page."""

import json
import re
import string
from collections.abc import Callable

from .._model import (
    ALWAYS,
    Alias,
    All,
    AnyOf,
    At,
    Class,
    Condition,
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
    Slot,
    Some,
)

_BASE64_ALPHABET = string.ascii_letters + string.digits + "+/="
_MOST_CHOICES = 20
_KINDS = {"string": "a string", "integer": "an integer", "number": "a number", "boolean": "true or false"}
_FORMATS = {
    "date": "a date such as 2026-01-31",
    "date-time": "a date and time such as 2026-01-31T09:30:00Z",
    "time": "a time such as 09:30:00Z",
    "uri": "a URI with a scheme",
}


def expected(range_: Range, instance: Callable[[Instance], str] = lambda _: "an object", *, whole: bool = False) -> str:
    """Unless `whole`, a list's items are left out, since a faulty item gets an error of its own."""
    match range_:
        case Scalar():
            return _scalar(range_)
        case Instance():
            return instance(range_)
        case JsonObject():
            return "an object"
        case JsonValue(takes_lists):
            return "a JSON value" if takes_lists else "a JSON value other than a list"
        case Nested(item):
            return f"{expected(item, instance, whole=True)}, or nested lists of such"
        case AnyOf(options):
            return " or ".join(dict.fromkeys(expected(option, instance, whole=True) for option in options))
    count = _bounds(range_.minimum or None, range_.maximum)
    words = "a list" if isinstance(range_, ListOf) else "a dictionary"
    if count:
        words += f" of {count} item{'' if (range_.maximum or range_.minimum) == 1 else 's'}"
    if isinstance(range_, ListOf) and range_.has_unique_items:
        words += " with no item twice"
    if whole and range_.item != JsonValue():
        words += f", each {expected(range_.item, instance, whole=True)}"
    return words


def demand(condition: Condition) -> str:
    match condition:
        case Is(range_):
            return expected(range_, lambda instance: f"an object that fits {instance.name}", whole=True)
        case At(key, inner, required):
            if inner == ALWAYS:
                return f"an object with {quoted(key)}"
            return f"an object whose {quoted(key)}{'' if required else ', if any,'} is {_grouped(inner)}"
        case Not(At(key, inner, True)) if inner == ALWAYS:
            return f"an object without {quoted(key)}"
        case Not(inner):
            return f"anything but {_grouped(inner)}"
        case Others(_, inner):
            return f"an object whose other keys each hold {_grouped(inner)}"
        case Each(inner):
            return f"a list in which each item is {_grouped(inner)}"
        case Some(inner):
            return f"a list with an item that is {_grouped(inner)}"
        case All(parts):
            return " and ".join(map(_grouped, parts)) or "anything"
        case Either(parts):
            return " or ".join(map(_grouped, parts)) or "nothing"
        case ExactlyOne(parts):
            return f"exactly one of these: {'; '.join(map(_grouped, parts))}"
        case If(test, then, otherwise):
            words = f"{_grouped(then)} if it is {_grouped(test)}"
            return words if otherwise == ALWAYS else f"{words}, and else {_grouped(otherwise)}"
        case Rule(inner):
            return demand(inner)


def _grouped(condition: Condition) -> str:
    has_parts = isinstance(condition, All | Either | ExactlyOne) and condition.parts
    return f"({demand(condition)})" if has_parts or isinstance(condition, If) else demand(condition)


def deprecated(subject: str, words: str) -> str:
    return f"{subject} is deprecated: {words}" if words else f"{subject} is deprecated"


def described(element: Slot | Class | Alias) -> str:
    """Its description, and then a paragraph on each deprecation."""
    paragraphs = [element.description]
    if element.deprecation is not None:
        paragraphs.append(f"Deprecated: {element.deprecation}" if element.deprecation else "Deprecated.")
    if isinstance(element, Alias):
        paragraphs += deprecated_values(element)
    return "\n\n".join(filter(None, paragraphs))


def deprecated_values(enum: Alias) -> list[str]:
    return [deprecated(f"The value {quoted(value)}", words) for value, words in enum.deprecated_values.items()]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(choices: tuple[str, ...]) -> str:
    *others, last = map(quoted, choices)
    if len(choices) > _MOST_CHOICES:
        return f"one of {len(choices)} values, such as {', '.join(others[:3])}"
    return f"{', '.join(others)} or {last}" if others else last


def takes_all_base64(scalar: Scalar) -> bool:
    """Whether the pattern allows everything that a base64 decoder accepts."""
    pattern = scalar.pattern or ""
    is_alphabet = scalar.is_base64 and re.fullmatch(r"\^\[[^\]]+\]\*\$", pattern)
    return bool(is_alphabet and not scalar.needs_regex and re.search(pattern, _BASE64_ALPHABET))


def _bounds(minimum: float | None, maximum: float | None) -> str:
    if minimum is None:
        return "" if maximum is None else f"at most {maximum}"
    if maximum is None:
        return f"at least {minimum}"
    return f"exactly {minimum}" if minimum == maximum else f"{minimum} to {maximum}"


def _period(scalar: Scalar) -> str:
    if scalar.earliest and scalar.latest:
        return f"from {scalar.earliest} to {scalar.latest}"
    if scalar.earliest:
        return f"not before {scalar.earliest}"
    return f"not after {scalar.latest}" if scalar.latest else ""


def _scalar(scalar: Scalar) -> str:
    if takes_all_base64(scalar):
        return "base64"
    words = _FORMATS[scalar.format] if scalar.format else _KINDS[scalar.kind]
    if scalar.format and (period := _period(scalar)):
        words = f"{_FORMATS[scalar.format]}, {period}"
    if scalar.choices:
        words = one_of(scalar.choices)
    if scalar.pattern is not None:
        words += f" that matches {scalar.pattern}"
    if bounds := _bounds(scalar.minimum, scalar.maximum):
        words += f" {'from' if ' to ' in bounds else 'of'} {bounds}"
    return words
