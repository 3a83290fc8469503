"""What a model gets when it reads a stored text: one page of it, or the places where some words stand."""

import contextlib
import json
import re

from .line_cuts import Span
from .room import largest
from .tokens import PAGE_TOKENS, estimate_tokens, is_within, most_characters

_NOTE_TOKENS = 100
_LONGEST_ROW = 2000
_CONTEXT = 200


def page(text: str, offset: int) -> str:
    """It ends inside a line only if that is very long. Without its note, it is just a slice of the text."""
    rest = text[offset : offset + int(most_characters(PAGE_TOKENS)) + 1]
    if is_within(rest, PAGE_TOKENS):
        return rest

    def attempt(size: int) -> int | None:
        return size if is_within(rest[:size], PAGE_TOKENS - _NOTE_TOKENS) else None

    size = largest(attempt, len(rest)) or 1
    size = rest.rfind("\n", size // 2, size) + 1 or size
    end = offset + size
    return f"{rest[:size]}\n[{len(text) - end:,} more characters follow; go on with offset={end}]"


def matches(text: str, words: str, offset: int) -> str:
    pattern = re.compile("".join(map(_spellings_of, words[:_LONGEST_ROW])), re.IGNORECASE)
    lines: list[str] = []
    tokens = _NOTE_TOKENS
    while match := pattern.search(text, offset):
        start, end = _row_around(text, match.start(), match.end())
        line = f"at {start}: {text[start : min(end, start + _LONGEST_ROW)]}"
        tokens += estimate_tokens(line) + 2
        if tokens > PAGE_TOKENS and lines:
            lines.append(f"[there are more matches; go on with offset={match.start()}]")
            break
        lines.append(line)
        offset = end
    return "\n".join(lines) or "[no match]"


def _spellings_of(character: str) -> str:
    """A pattern for the character itself, and for the escapes that JSON may have in its place."""
    if json.dumps(character) == f'"{character}"':
        return re.escape(character)
    escapes = [json.dumps(each)[1:-1] for each in (character.lower(), character.upper())]
    spellings = dict.fromkeys([*escapes, character])
    return f"(?:{'|'.join(map(re.escape, spellings))})"


def _row_around(text: str, start: int, end: int) -> Span:
    """The JSON object that holds the match, or else its line, or else the characters nearby."""
    earliest = max(0, start - _LONGEST_ROW)
    line_start = text.rfind("\n", earliest, start) + 1
    line_end = text.find("\n", end, end + _LONGEST_ROW)
    line = Span(line_start, len(text) if line_end < 0 else line_end)
    is_short_line = line.end - line.start <= _LONGEST_ROW
    row = _json_around(text, start, end)
    if row and not (is_short_line and line.start <= row.start and row.end <= line.end):
        return row
    if is_short_line:
        return line
    return Span(max(line.start, start - _CONTEXT), min(line.end, end + _CONTEXT))


def _json_around(text: str, start: int, end: int) -> Span | None:
    """The innermost object, if it is short."""
    earliest = max(0, start - _LONGEST_ROW)
    opening = text.rfind("{", earliest, start + 1)
    while opening >= 0:
        with contextlib.suppress(ValueError, RecursionError):
            _, length = json.JSONDecoder().raw_decode(text[opening : opening + _LONGEST_ROW])
            if opening + length >= end:
                return Span(opening, opening + length)
        opening = text.rfind("{", earliest, opening)
    return None
