"""Choose what to keep of a plain text: its head, its tail, and in a log the lines that report an error."""

import bisect
import re
from typing import NamedTuple

from .text_kinds import is_log

_ERROR_WORD = re.compile(r"error|exception|traceback|fatal|fail|panic|critical", re.IGNORECASE)
# The name of a test, and counts such as "3 passed, 0 failed" and "errors=0", report none.
_HARMLESS_BEFORE = re.compile(r"(?:test_\w*|[,;:(] 0 )\Z")
_HARMLESS_AFTER = re.compile(r"""\w*"?(?:=0(?![\w.])|[=:] ?(?:0|null|None|false)(?:[,;})]|$))""", re.MULTILINE)
_NEARBY = 60
_LONGEST_ERROR_LINE = 400
_MOST_ERROR_LINES = 2000
_NOTE_LENGTH = 40
_LEAST_SIZE_FOR_ERRORS = 200

TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")


class Span(NamedTuple):
    start: int
    end: int


class LineCutter:
    def __init__(self, text: str, least_head: int) -> None:
        self._text = text
        self._least_head = least_head
        errors = self._error_lines()
        self._errors = errors if errors and is_log(text) else []

    def kept(self, size: int) -> list[Span]:
        """About `size` characters. The first span is the head and the last the tail, though either may be empty."""
        share = size // 3 if size >= _LEAST_SIZE_FOR_ERRORS else 0
        errors = self._errors_between(*self._ends(size - share), share)
        head, tail = self._ends(size - sum(end - start + _NOTE_LENGTH for start, end in errors))
        spans = [head]
        for span in [*errors, tail]:
            last = spans[-1]
            if span.start <= last.end + 1 and (span is not tail or len(spans) > 1):
                spans[-1] = Span(last.start, max(last.end, span.end))
            elif span is tail or span.start < tail.start:
                spans.append(Span(max(span.start, last.end), span.end))
        return spans

    def _ends(self, size: int) -> tuple[Span, Span]:
        """At line ends, unless that would waste half the room."""
        text = self._text
        head = max(size // 2, self._least_head)
        line_end = text.rfind("\n", max(head // 2, self._least_head), head + 1)
        if line_end >= 0:
            head = line_end
        tail_length = max(0, size - head)
        tail = len(text) - tail_length
        line_end = text.find("\n", max(tail - 1, 0), len(text) - tail_length // 2)
        if line_end >= 0:
            tail = line_end + 1
        return Span(0, head), Span(max(head, tail), len(text))

    def _errors_between(self, head: Span, tail: Span, size: int) -> list[Span]:
        """The first ones, since the later often follow from them."""
        chosen = []
        for span in self._errors[bisect.bisect_left(self._errors, (head.end,)) :]:
            size -= span.end - span.start + _NOTE_LENGTH
            if size < 0 or span.start >= tail.start:
                break
            chosen.append(span)
        return chosen

    def _error_lines(self) -> list[Span]:
        text = self._text
        lines: list[Span] = []
        position = 0
        while len(lines) < _MOST_ERROR_LINES and (word := self._next_error_word(position)):
            earliest = max(position, word.start() - _LONGEST_ERROR_LINE // 2)
            start = max(text.rfind("\n", earliest, word.start()) + 1, earliest)
            latest = min(len(text), start + _LONGEST_ERROR_LINE)
            end = text.find("\n", word.end(), latest)
            position = latest if end < 0 else end
            lines.append(Span(start, position))
        return lines

    def _next_error_word(self, position: int) -> re.Match[str] | None:
        text = self._text
        for word in _ERROR_WORD.finditer(text, position):
            if _HARMLESS_AFTER.match(text, word.end(), word.end() + _NEARBY):
                continue
            if not _HARMLESS_BEFORE.search(text, max(0, word.start() - _NEARBY), word.start()):
                return word
        return None
