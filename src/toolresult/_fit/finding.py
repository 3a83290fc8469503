"""Find words in a stored text, in linear time.

A model may have seen the text without terminal escapes, or without JSON's spaces and escapes. A pattern that allows for
those would backtrack. So the text is rewritten in each of those ways, and searched for a plain string.
"""

import bisect
import functools
import heapq
import json
import re
from array import array
from collections.abc import Iterator

from .line_cuts import TERMINAL_ESCAPE, Span

_JSON_SPACE = r'(?<=":)\s++|(?<=[,{])\s++(?=")'
_JSON_ESCAPE = r'\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
_JSON_SEPARATOR = re.compile(r'":|[,{]\s*+"')
_NEVER_ESCAPED = re.compile(r"[A-Za-z0-9 ]*")


class _View:
    """A text in lower case, with each match of the patterns decoded or left out. It can give the original offsets."""

    def __init__(self, original: str, patterns: list[str]) -> None:
        # From each of these offsets on, the view and the original run side by side.
        self._offsets = array("q", [0])
        self._original_offsets = array("q", [0])
        rewritten = re.sub("|".join(patterns), self._replace, original) if patterns else original
        self.text = _lower_case(rewritten)

    def _replace(self, match: re.Match[str]) -> str:
        replacement = _decoded(match[0]) if match[0].startswith("\\") else ""
        unchanged = match.start() - self._original_offsets[-1]
        self._offsets.append(self._offsets[-1] + unchanged + len(replacement))
        self._original_offsets.append(match.end())
        return replacement

    def matches(self, words: str) -> Iterator[Span]:
        end = 0
        while (start := self.text.find(words, end)) >= 0:
            end = start + len(words)
            yield Span(self._original_offset(start), self._original_offset(end))

    def _original_offset(self, offset: int) -> int:
        index = bisect.bisect_right(self._offsets, offset) - 1
        return self._original_offsets[index] + offset - self._offsets[index]


class Finder:
    def __init__(self, text: str, words: str) -> None:
        self._searches: list[tuple[_View, str]] = []
        self._search(_View(text, []), {_lower_case(words)})
        unseen = []
        if "\x1b" in text:
            unseen.append(TERMINAL_ESCAPE.pattern)
        if _JSON_SEPARATOR.search(words):
            unseen.append(_JSON_SPACE)
        plain_words = _View(words, unseen).text
        if unseen:
            self._search(_View(text, unseen), {plain_words})
        if "\\" in text and not _NEVER_ESCAPED.fullmatch(words):
            # A backslash in the words may stand for itself, or start an escape that the model copied.
            patterns = [*unseen, _JSON_ESCAPE]
            self._search(_View(text, patterns), {plain_words, _View(words, patterns).text})

    def _search(self, view: _View, spellings: set[str]) -> None:
        for words in spellings:
            if words and words in view.text:
                self._searches.append((view, words))

    def matches(self) -> Iterator[Span]:
        """In order, and none overlaps another."""
        end = 0
        for match in heapq.merge(*(view.matches(words) for view, words in self._searches)):
            if match.start >= end:
                yield match
                end = match.end

    def count(self) -> int:
        if len(self._searches) == 1:
            view, words = self._searches[0]
            return view.text.count(words)
        return sum(1 for _ in self.matches())


@functools.lru_cache(maxsize=4096)
def _decoded(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


def _lower_case(text: str) -> str:
    """Of the same length, which the dotted capital I would change. A dotless i and a final sigma lose their form."""
    return text.replace("\u0130", "i").lower().replace("\u0131", "i").replace("\u03c2", "\u03c3")
