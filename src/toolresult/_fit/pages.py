"""What `read_result` gives of a stored text: a page, or the rows or lines in which some words stand."""

import json
import re
from collections.abc import Iterator

from .finding import Finder
from .line_cuts import Span
from .tokens import PAGE_TOKENS, estimate_tokens, is_within, largest

NOTE_TOKENS = 100
_PAGE_CHARACTERS = 15_500  # With its note, that is under the 16,000 at which PraisonAI cuts a result.

_LONGEST_ROW = 2000
_LONGEST_ROW_SHOWN_IN_PART = 20_000
_CONTEXT = 200
_OBJECT_START = re.compile(r'\{\s*"')


def page(text: str, offset: int) -> str:
    """It ends inside a line only if that is very long. Without its note, it is just a slice of the text."""
    rest = text[offset : offset + _PAGE_CHARACTERS]
    if offset + len(rest) == len(text) and is_within(rest, PAGE_TOKENS):
        return rest

    def attempt(size: int) -> int | None:
        return size if is_within(rest[:size], PAGE_TOKENS - NOTE_TOKENS) else None

    size = largest(attempt, len(rest)) or 1
    size = rest.rfind("\n", size // 2, size) + 1 or size
    end = offset + size
    return f"{rest[:size]}\n[{len(text) - end:,} more characters follow; go on with offset={end}]"


def matches(text: str, words: str, offset: int, remark: str) -> str:
    """The `remark` follows the matches. If more remain, the last line says how to go on."""
    finder = Finder(text, words)
    lines: list[str] = []
    how_to_go_on = ""
    tokens = NOTE_TOKENS
    characters = 0
    shown_up_to = 0
    for match in finder.matches():
        if match.start < offset or match.end <= shown_up_to:
            continue
        spans = [Span(start, min(end, start + _LONGEST_ROW)) for start, end in _shown_for(text, match)]
        line = f"at {spans[0].start}: " + " [...] ".join(text[start:end] for start, end in spans)
        tokens += estimate_tokens(line) + 2
        characters += len(line) + 1
        if lines and (tokens > PAGE_TOKENS or characters > _PAGE_CHARACTERS):
            how_to_go_on = f"[there are {finder.count():,} matches in all; for more, go on with offset={match.start}]"
            break
        lines.append(line)
        shown_up_to = spans[-1].end
    found = "\n".join(lines) or "[no match]"
    return "\n".join(part for part in (found, remark, how_to_go_on) if part)


def _shown_for(text: str, match: Span) -> list[Span]:
    """The JSON row that holds the match, or else its line, or else the characters nearby."""
    line_start = text.rfind("\n", max(0, match.start - _LONGEST_ROW), match.start) + 1
    line_end = text.find("\n", match.end, match.end + _LONGEST_ROW)
    line = Span(line_start, len(text) if line_end < 0 else line_end)
    is_short_line = line.end - line.start <= _LONGEST_ROW
    row = _short_row_around(text, match)
    if row and not (is_short_line and line.start <= row.start and row.end <= line.end):
        return [row]
    if is_short_line:
        return [line]
    for long_row in _objects_around(text, match, _LONGEST_ROW_SHOWN_IN_PART):
        return _with_head(long_row, _near(match, long_row))
    return [_near(match, line)]


def _near(match: Span, whole: Span) -> Span:
    return Span(max(whole.start, match.start - _CONTEXT), min(whole.end, match.end + _CONTEXT))


def _with_head(row: Span, part: Span) -> list[Span]:
    """A row's first fields usually say which one it is."""
    head = Span(row.start, row.start + _CONTEXT)
    return [head, part] if head.end < part.start else [Span(row.start, part.end)]


def _short_row_around(text: str, match: Span) -> Span | None:
    """The outermost short object. One that is the whole text holds the rows, if it holds any."""
    row = None
    for outer in _objects_around(text, match, _LONGEST_ROW):
        if row is None or outer.start > 0:
            row = outer
    return row


def _objects_around(text: str, match: Span, longest: int) -> Iterator[Span]:
    """The innermost first."""
    earliest = max(0, match.start - longest)
    nearby = text[earliest : match.start + longest]
    decoder = json.JSONDecoder()
    openings = [opening.start() for opening in _OBJECT_START.finditer(nearby)]
    for opening in reversed(openings):
        if earliest + opening > match.start:
            continue
        try:
            _, end = decoder.raw_decode(nearby, opening)
        except ValueError:
            continue
        except RecursionError:
            return
        if earliest + end >= match.end and end - opening <= longest:
            yield Span(earliest + opening, earliest + end)
