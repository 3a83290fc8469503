"""Estimate a text's tokens from the kinds of its characters, with no vocabulary."""

import binascii
import bisect
import functools
import math
import string
from collections.abc import Callable
from typing import TypeVar

from .._content.cache import Cache
from .token_weights import WEIGHTS

PAGE_TOKENS = 5000
"""The most that `read_result` gives at once."""

# Beyond ASCII, a character's first byte in UTF-8 tells its script.
KINDS = {
    "other": b"",
    "vowel": b"aeiouy",
    "consonant": b"bcdfghjklmnpqrstvwxz",
    "capital": string.ascii_uppercase.encode(),
    "digit": string.digits.encode(),
    "space": b" \t",
    "line end": b"\r\n",
    "rule": b"-=_*#~",
    "punctuation": string.punctuation.encode(),
    "Latin with marks": bytes(range(0xC2, 0xCE)),
    "Greek, Cyrillic, Hebrew, Arabic": bytes(range(0xCE, 0xE0)),
    "Indic, Thai, Georgian, Vietnamese": b"\xe0\xe1",
    "kana": b"\xe3",
    "Chinese": bytes(range(0xE4, 0xEA)),
    "Hangul": bytes(range(0xEA, 0xEE)),
    "emoji": bytes(range(0xF0, 0xF8)),
}
_LATER_BYTES = bytes(range(0x80, 0xC0))
_MOST_CHARACTERS_A_TOKEN = 16
_SIZES_TO_TRY = 1000  # A finer step is not worth further attempts.
_ESTIMATES: Cache[int] = Cache(100_000)

_T = TypeVar("_T")


def _hex_digit_of_kind(byte: int) -> bytes:
    for number, members in enumerate(KINDS.values()):
        if byte in members:
            return b"%x" % number
    return b"0"


_TO_HEX_DIGITS = b"".join(map(_hex_digit_of_kind, range(256)))
_TO_WEIGHTS = b"".join(map(bytes, WEIGHTS))


def pairs_in(text: str) -> bytes:
    """One byte for each two neighbouring characters, in no order. Its two hex digits are their kinds."""
    kinds = f"\n{text}".encode(errors="replace").translate(_TO_HEX_DIGITS, _LATER_BYTES)
    pairs = b""
    for shifted in (kinds, kinds[1:]):
        even_length = len(shifted) // 2 * 2
        pairs += binascii.unhexlify(shifted[:even_length])
    return pairs


def estimate_tokens(text: str) -> int:
    """About how many tokens OpenAI's o200k tokenizer makes of a text. Other tokenizers may make a third more."""
    estimate = sum(pairs_in(text).translate(_TO_WEIGHTS)) / 100
    least = len(text) / _MOST_CHARACTERS_A_TOKEN
    return math.ceil(min(max(estimate, least), most_tokens(text)))


def recall_tokens(text: str) -> int:
    """The estimate, for a text that comes again with every request."""
    return _ESTIMATES.recall((len(text), hash(text)), lambda: estimate_tokens(text))


def most_tokens(text: str) -> int:
    """A bound that costs nothing to find: a token has at least one byte."""
    return len(text) if text.isascii() else 4 * len(text)


def most_characters(tokens: float) -> float:
    return tokens * _MOST_CHARACTERS_A_TOKEN


def is_within(text: str, tokens: float) -> bool:
    if most_tokens(text) <= tokens:
        return True
    return len(text) <= most_characters(tokens) and recall_tokens(text) <= tokens


def largest(attempt: Callable[[int], _T | None], most: int) -> _T | None:
    """The attempt with about the largest size up to `most` that gives anything."""
    outcome_at = functools.cache(attempt)
    sizes = range(0, most + 1, max(1, most // _SIZES_TO_TRY))
    first_failure = bisect.bisect_left(sizes, True, key=lambda size: outcome_at(size) is None)
    return outcome_at(sizes[first_failure - 1]) if first_failure else None
