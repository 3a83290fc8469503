"""JSON text in and out, and the test of whether Python data is JSON at all."""

import functools
from collections.abc import Callable
from typing import Any

from jiter import from_json

from ._error import ValidationError
from ._wording import describe, pointer

MAX_DEPTH = 200
"""How deep lists and objects may nest. It is jiter's bound, so whatever is accepted can be read back."""

TOO_DEEP = f"expected at most {MAX_DEPTH} levels of nesting, found more"
HALF_A_PAIR = "expected Unicode text, found half of a surrogate pair"


def parse(text: str | bytes | bytearray) -> Any:
    try:
        raw = text.encode() if isinstance(text, str) else text
        return from_json(raw, allow_inf_nan=False, cache_mode="keys")  # type: ignore[arg-type]
    except UnicodeEncodeError:
        raise ValidationError(HALF_A_PAIR) from None
    except (ValueError, TypeError):
        return _parse_saved(raw)


def _parse_saved(raw: object) -> Any:
    """The slow way, for JSON as editors and shells save it: with a byte-order mark, or in UTF-16."""
    import json

    if not isinstance(raw, bytes | bytearray):
        raise ValidationError(f"expected JSON text, found {describe(raw)}") from None
    try:
        return from_json(raw.decode(json.detect_encoding(raw)).encode(), allow_inf_nan=False)
    except ValueError as error:
        raise syntax_error(error) from None


def syntax_error(error: ValueError) -> ValidationError:
    reason = str(error)
    return ValidationError(TOO_DEEP if reason.startswith("recursion limit") else f"not valid JSON: {reason}")


@functools.cache
def _encoder() -> Callable[[Any], bytes]:
    import msgspec.json  # It takes half as long to import as all the rest.

    return msgspec.json.Encoder(decimal_format="number").encode


def write(data: Any) -> str:
    """NaN and the infinities become null, as in JavaScript."""
    try:
        return _encoder()(data).decode()
    except (ValueError, TypeError, RecursionError):
        check_json(data)
    return _encoder()(_writable(data, ())).decode()


def _writable(value: Any, steps: tuple[str | int, ...]) -> Any:
    """A copy without subclasses of str, int and float, which msgspec refuses. Names whatever else stops writing."""
    if isinstance(value, dict):
        return {_writable(key, (*steps, key)): _writable(item, (*steps, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_writable(item, (*steps, index)) for index, item in enumerate(value)]
    if isinstance(value, str):
        value = str.__str__(value)
    elif isinstance(value, float):
        value = float(value)
    elif isinstance(value, int) and not isinstance(value, bool):
        value = int(value)
    try:
        _encoder()(value)
    except ValueError as error:
        message = HALF_A_PAIR if isinstance(value, str) else f"cannot be written as JSON: {error}"
        raise ValidationError(message, pointer(*steps)) from None
    return value


def within(error: ValidationError, *steps: str | int) -> ValidationError:
    """The same fault, as seen from further out."""
    return ValidationError(error.message, pointer(*steps) + error.path)


def check_json(value: Any, *steps: str | int) -> None:
    """Raise unless the value, found at `steps`, holds only what JSON can."""
    try:
        check_json_at(value, len(steps))
    except ValidationError as error:
        raise within(error, *steps) from None


_SCALARS = frozenset({str, int, float, bool, type(None)})


def check_json_at(value: Any, depth: int) -> None:
    """Like `check_json`, for a value inside `depth` lists and objects."""
    items: Any
    if isinstance(value, dict):
        items = value.items()
        for key in value:
            if not isinstance(key, str):
                raise ValidationError(f"expected string keys, found {describe(key)} as a key")
    elif isinstance(value, list):
        items = enumerate(value)
    elif value is None or isinstance(value, str | int | float):
        return
    else:
        raise ValidationError(f"expected a JSON value, found {describe(value)}")
    if depth >= MAX_DEPTH:
        raise ValidationError(TOO_DEEP)
    for step, item in items:
        if type(item) not in _SCALARS:
            try:
                check_json_at(item, depth + 1)
            except ValidationError as error:
                raise within(error, step) from None
