"""Estimate a text's tokens from the kinds of its characters, with no vocabulary."""

import math
import string

# Each character becomes one letter for its kind. Beyond ASCII, its first byte in UTF-8 tells the script.
_KINDS = {
    b"a": string.ascii_lowercase.encode(),
    b"A": string.ascii_uppercase.encode(),
    b"0": string.digits.encode(),
    b" ": b" \t",
    b"n": b"\r\n",
    b".": string.punctuation.encode(),
    b"L": bytes(range(0xC2, 0xCE)),  # Latin letters with marks
    b"G": bytes(range(0xCE, 0xE0)),  # Greek, Cyrillic, Hebrew, Arabic
    b"I": b"\xe0\xe1",  # The scripts of India, Thai, Georgian, Vietnamese letters
    b"K": b"\xe3",  # Kana
    b"C": bytes(range(0xE4, 0xEA)),  # Chinese characters
    b"H": bytes(range(0xEA, 0xEE)),  # Hangul
    b"E": bytes(range(0xF0, 0xF8)),  # Emoji
}
_OTHER = b"?"
_LATER_BYTES = bytes(range(0x80, 0xC0))

# What each run of kinds adds. scripts/fit_tokens.py prints this table.
WEIGHTS = {
    b"a": 0.174,
    b"A": 0.501,
    b"0": 0.438,
    b" ": 0.204,
    b"n": 1.419,
    b".": 0.687,
    b"L": 1.264,
    b"G": 0.193,
    b"I": 0.372,
    b"K": 0.653,
    b"C": 0.713,
    b"H": 0.662,
    b"E": 1.862,
    b"?": 0.707,
    b"aA": 1.718,
    b"Aa": -0.483,
    b"0a": 1.820,
    b"a0": -0.227,
    b".a": -0.042,
    b" a": 0.007,
    b" 0": 1.545,
    b".0": 0.427,
    b"..": -0.723,
    b"  ": -0.345,
    b"000": -0.394,
    b".n": -0.503,
    b" G": 0.997,
}
_MOST_CHARACTERS_A_TOKEN = 16


def _kind_of(byte: int) -> bytes:
    return next((kind for kind, members in _KINDS.items() if byte in members), _OTHER)


_TO_KINDS = b"".join(map(_kind_of, range(256)))


def kinds_in(text: str) -> bytes:
    return text.encode(errors="replace").translate(_TO_KINDS, _LATER_BYTES)


def estimate_tokens(text: str) -> int:
    """About how many tokens OpenAI's o200k tokenizer makes of a text. Other tokenizers may make a third more."""
    kinds = kinds_in(text)
    estimate = sum(weight * kinds.count(run) for run, weight in WEIGHTS.items())
    least = len(text) / _MOST_CHARACTERS_A_TOKEN
    return math.ceil(min(max(estimate, least), most_tokens(text)))


def most_tokens(text: str) -> int:
    """A bound that costs nothing to find: a token has at least one byte."""
    return len(text) if text.isascii() else 4 * len(text)


def most_characters(tokens: float) -> float:
    return tokens * _MOST_CHARACTERS_A_TOKEN


def is_within(text: str, tokens: float) -> bool:
    if most_tokens(text) <= tokens:
        return True
    return len(text) <= most_characters(tokens) and estimate_tokens(text) <= tokens
