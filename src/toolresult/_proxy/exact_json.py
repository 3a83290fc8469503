"""JSON whose numbers are written again with the digits that they came with."""

import functools
import json
import sys
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


class _SpelledNumber(float):
    spelling: str


def _spelled(value: float, spelling: str) -> float:
    number = _SpelledNumber(value)
    number.spelling = spelling
    return number


def _fraction(spelling: str) -> float:
    """1e999 is sound JSON, and must not be taken for an infinity that needs repair."""
    return _spelled(max(-sys.float_info.max, min(float(spelling), sys.float_info.max)), spelling)


def _integer(spelling: str) -> float:
    return _spelled(0, spelling) if spelling == "-0" else int(spelling)


def _constant(spelling: str) -> float:
    return _spelled(float(spelling), spelling)


DECODER = json.JSONDecoder(parse_float=_fraction, parse_int=_integer, parse_constant=_constant)
"""Unlike our own reader, it takes NaN and broken Unicode, which can be repaired."""


@functools.cache
def _encoder() -> Callable[[Any], bytes]:
    import msgspec

    return msgspec.json.Encoder(enc_hook=lambda value: msgspec.Raw(_spelling_of(value))).encode


def _spelling_of(value: Any) -> str:
    """msgspec itself writes no subclass of float, int or str."""
    return value.spelling if isinstance(value, _SpelledNumber) else json.dumps(value)


def encoded(data: Any) -> bytes:
    try:
        return _encoder()(data)
    except UnicodeEncodeError:
        return _with_escapes(data)


def _with_escapes(data: Any) -> bytes:
    """For data with half a surrogate pair, which only an escape can spell."""
    if isinstance(data, dict):
        return b"{%s}" % b",".join(b"%s:%s" % (encoded(key), encoded(value)) for key, value in data.items())
    if isinstance(data, list):
        return b"[%s]" % b",".join(map(encoded, data))
    return json.dumps(data).encode()
