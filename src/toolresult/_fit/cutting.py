"""Cut a result's text to its limits, so that what is left is useful. Every change gets a note."""

import functools
import heapq
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import jiter

from .._apis.labels import ERROR
from .._apis.limits import Limits
from .._content.cache import Cache
from .._content.items import Item, Media, Note, Text
from .json_cuts import JsonCutter
from .line_cuts import TERMINAL_ESCAPE, LineCutter, Span
from .store import Place, is_page
from .tokens import is_within, largest, most_characters

Groups = list[list[Item]]
"""The items of one result, in the groups that its blocks will hold."""

_MOST_JSON_TEXTS = 10  # Each gets a note, so more are better cut as lines.
OLD_RESULT = "this result was left out, to keep the conversation short"
NO_RESULT = "no result was recorded for this call"

_CUT_LINES = r"[\d,]{1,15} of [\d,]{1,15} characters were left out here"
_ONLY_A_NOTE = re.compile(rf"(?:{ERROR})?\s?\[(?:{_CUT_LINES}|{OLD_RESULT}|{NO_RESULT}).{{0,1000}}\]")
_EARLIER_NOTE = re.compile(r"\[(?:left out to save room: |[^\n]{1,500} were left out)[^\n]{0,400}\]")

_NO_MESSAGE = f"{ERROR} the tool failed."
_STRING_OR_SPACE = re.compile(r"""((?:"(?:[^"\\]++|\\.)*+"|[^"\s]++)++)|\s+""")
_PERCENTAGE = re.compile(r"\d ?%")
_LETTERS = re.compile(r"[^\W\d]+")
_FIELD_SEPARATOR = re.compile(r"[,;|\t]\w")
_BYTE_ORDER_MARK = "\ufeff"

# A history that was not written with its limits is cut again for every request.
_CUTS: Cache[tuple[Groups, Note]] = Cache(32_000_000, lambda cut: 1000 + 4 * len(text_of_groups(cut[0])))


class TextLimit(NamedTuple):
    characters: float
    tokens: float

    def holds(self, text: str) -> bool:
        return len(text) <= self.characters and is_within(text, self.tokens)

    def most_characters(self, text: str) -> int:
        return int(min(len(text), self.characters, most_characters(self.tokens)))


def must_cut(text: str, limits: Limits, tool: str) -> bool:
    """A page of the store is never cut, or paging would skip text."""
    return not TextLimit(limits.text_characters, limits.tokens).holds(text) and not is_page(text, tool)


class _Ending(NamedTuple):
    """What ends each note of one result: the changes besides the cut, and where the original is."""

    changes: list[str]
    place: Place

    def note(self, *cuts: str) -> Note:
        return Note("; ".join([*cuts, *self.changes]) + self.place.words, is_stored=self.place.is_stored)


class _Parts(NamedTuple):
    """A text, without the flag before it and the notes of earlier cuts behind it."""

    flag: str
    body: str
    notes: str

    def around(self, body: str) -> str:
        return self.flag + body + self.notes


def is_only_a_note(text: str) -> bool:
    """It is sent even if it is over the limit, so cutting it again would gain nothing."""
    return _ONLY_A_NOTE.fullmatch(text) is not None


def cut(groups: Groups, limits: Limits, place: Place, changes: list[str]) -> Note:
    """Shorten the texts in place, as far as the limits require. The note also names the `changes` made before."""
    limit = TextLimit(limits.text_characters, limits.tokens)
    shorten = functools.partial(_shortened, groups, limit, _Ending(changes, place))
    match groups:
        case [[Text(text=text, name=None)]]:
            shorter, note = _CUTS.recall((len(text), hash(text), limit, place, *changes), shorten)
        case _:
            shorter, note = shorten()
    for group, items in zip(groups, shorter, strict=True):
        group[:] = items
    return note


def _shortened(groups: Groups, limit: TextLimit, ending: _Ending) -> tuple[Groups, Note]:
    if whole := _only_noted(groups, limit, ending):
        return whole
    length = len(text_of_groups(groups))
    removed: set[str] = set()
    tidy = [[_tidied(item, removed) for item in group] for group in groups]
    if removed:
        tidying = f"left out to save room: {', '.join(sorted(removed))}"
        ending = ending._replace(changes=[*ending.changes, tidying])
    return _only_noted(tidy, limit, ending) or _cut_json(tidy, limit, ending) or _cut_lines(tidy, limit, ending, length)


def _only_noted(groups: Groups, limit: TextLimit, ending: _Ending) -> tuple[Groups, Note] | None:
    """With the note behind the last text. None if there is nothing to note, or if that is over the limit."""
    if not ending.changes:
        return None
    note = ending.note()
    *_, last = (item for item in itertools.chain(*groups) if isinstance(item, Text))
    noted = Text(f"{last.text}\n{note.text}")
    with_note = [[noted if item is last else item for item in group] for group in groups]
    return (with_note, note) if limit.holds(text_of_groups(with_note)) else None


def text_of_groups(groups: Groups) -> str:
    return joined(itertools.chain(*groups))


def text_to_keep(items: Iterable[Item]) -> str:
    """The whole text. Among others, a file's text gets a line with its name, which its block would else give."""
    texts = [item for item in items if not isinstance(item, Media)]
    if len(texts) == 1:
        return texts[0].text
    return "\n".join(item.with_name if isinstance(item, Text) else item.text for item in texts)


def _parts_of(text: str) -> _Parts:
    flag = f"{ERROR} " if text.startswith(f"{ERROR} ") else ""
    end = len(text)
    while (line_break := text.rfind("\n", 0, end)) >= 0 and _EARLIER_NOTE.fullmatch(text, line_break + 1, end):
        end = line_break
    return _Parts(flag, text[len(flag) : end], text[end:])


def _cut_json(groups: Groups, limit: TextLimit, ending: _Ending) -> tuple[Groups, Note] | None:
    """None unless the longest text is JSON, and cutting the longest JSON texts is enough."""
    texts = [item.text for group in groups for item in group if not isinstance(item, Media)]
    longest = heapq.nlargest(_MOST_JSON_TEXTS, texts, key=len)
    cutters = {}
    for text in longest:
        body = _parts_of(text).body
        if json_in(body) is not None:
            cutters[text] = JsonCutter(body)
    if longest[0] not in cutters:
        return None

    def attempt(size: int) -> tuple[Groups, Note] | None:
        notes: list[Note] = []

        def shortened(item: Item) -> Item:
            if isinstance(item, Media) or item.text not in cutters:
                return item
            json = cutters[item.text].cut(size)
            note = ending.note(json.words)
            text = f"{_parts_of(item.text).around(json.text)}\n{note.text}"
            if len(text) >= len(item.text):
                return item
            notes.append(note)
            return Text(text)

        shorter = [list(map(shortened, group)) for group in groups]
        return (shorter, notes[0]) if notes and limit.holds(text_of_groups(shorter)) else None

    return largest(attempt, limit.most_characters(longest[0]))


def _cut_lines(groups: Groups, limit: TextLimit, ending: _Ending, length: int) -> tuple[Groups, Note]:
    """The texts are cut as one, and had this `length` before any tidying. If nothing fits, the note is sent alone."""
    whole = text_of_groups(groups)
    cutter = LineCutter(whole, least_head=len(ERROR) if whole.startswith(ERROR) else 0)

    def keeping(size: int) -> tuple[Groups, Note]:
        spans = cutter.kept(size)
        note = ending.note(_words_for_gaps(spans, len(whole), length))
        return _with_spans(groups, spans, note), note

    def attempt(size: int) -> tuple[Groups, Note] | None:
        shorter, note = keeping(size)
        return (shorter, note) if limit.holds(text_of_groups(shorter)) else None

    return largest(attempt, limit.most_characters(whole)) or keeping(0)


def _words_for_gaps(spans: list[Span], length: int, original_length: int) -> str:
    missing = length - sum(end - start for start, end in spans)
    but_for = ", but for some lines that report an error" if len(spans) > 2 else ""
    return f"{missing:,} of {original_length:,} characters were left out here{but_for}"


class StringCutter:
    """Cuts one string to any number of sizes, with its note in the gap."""

    def __init__(self, text: str, place: Place) -> None:
        self._text = text
        self._ending = _Ending([], place)
        self._lines = LineCutter(text, least_head=0)

    def cut(self, size: int) -> str:
        """To about `size` characters and the note."""
        spans = self._lines.kept(size)
        note = self._ending.note(_words_for_gaps(spans, len(self._text), len(self._text)))
        return text_of_groups(_with_spans([[Text(self._text)]], spans, note))


def _with_spans(groups: Groups, spans: list[Span], note: Note) -> Groups:
    """The spans count in the joined texts. The note stands in the first gap, and a short mark in each other."""
    marks = [note.text, *["[...]"] * (len(spans) - 2), ""]
    start = 0

    def shortened(item: Item) -> Item | None:
        nonlocal start
        if isinstance(item, Media):
            return item
        text = "\n".join(_pieces(item.text, start, spans, marks))
        start += len(item.text) + 1
        if text == item.text:
            return item
        return Text(text) if text.strip() else None

    return [[item for item in map(shortened, group) if item is not None] for group in groups]


def _pieces(text: str, start: int, spans: list[Span], marks: list[str]) -> Iterator[str]:
    """What is kept of a text that begins at `start`, with the mark of each span that ends in it."""
    end = start + len(text)
    for span, mark in zip(spans, marks, strict=False):
        if span.start < end and span.end > start:
            yield text[max(0, span.start - start) : span.end - start]
        if mark and start <= span.end <= end:
            yield mark


def flagged(items: list[Item]) -> list[Item]:
    """A failure for an API that has no flag, where the text must say it."""
    first, *rest = items
    if isinstance(first, Media):
        return [Text(_NO_MESSAGE), *items]
    return items if first.text.startswith(ERROR) else [Text(f"{ERROR} {first.text}"), *rest]


def length_of(items: list[Item]) -> int:
    """Some APIs join the texts with line breaks."""
    return sum(len(item.text) + 1 for item in items if not isinstance(item, Media)) - 1


def joined(items: Iterable[Item]) -> str:
    return "\n".join(item.text for item in items if not isinstance(item, Media))


def _tidied(item: Item, removed: set[str]) -> Item:
    """Adds the name of each kind of thing that it leaves out to `removed`."""
    if not isinstance(item, Text):
        return item
    parts = _parts_of(item.text)
    body = parts.body
    is_json = json_in(body.removeprefix(_BYTE_ORDER_MARK)) is not None
    names = []
    for name, tidy in _TIDYING_OF_JSON if is_json else _TIDYING_OF_LINES:
        shorter = tidy(body)
        if shorter != body:
            names.append(name)
        body = shorter
    if not names or not body.strip():
        return item
    removed.update(names)
    return Text(parts.around(body))


def json_in(text: str) -> list[object] | dict[str, object] | None:
    """The array or the object that the text spells. It may hold NaN, which Python writes."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        data = jiter.from_json(text.encode(), allow_inf_nan=True, cache_mode="keys")
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None


def _without_redrawn_lines(text: str) -> str:
    if "\r" not in text or "%" not in text:
        return text
    return "\n".join(map(_as_last_drawn, text.split("\n")))


def _as_last_drawn(line: str) -> str:
    states = line.split("\r")
    kept = [state for state, later in itertools.pairwise(states) if not _is_redrawn(state, later)]
    return "\r".join([*kept, states[-1]])


def _is_redrawn(state: str, later: str) -> bool:
    """A carriage return may also end a line of prose or an HL7 segment. Progress repeats its words."""
    percentage = _PERCENTAGE.search(state)
    if not percentage or not _PERCENTAGE.search(later) or _FIELD_SEPARATOR.search(state, 0, percentage.end()):
        return False
    return _LETTERS.findall(state) == _LETTERS.findall(later)


_TIDYING_OF_MARK = ("a byte-order mark", lambda text: text.removeprefix(_BYTE_ORDER_MARK))
_TIDYING_OF_JSON: list[tuple[str, Callable[[str], str]]] = [
    _TIDYING_OF_MARK,
    # Writing it again would change the digits of long numbers.
    ("JSON's whitespace", lambda text: _STRING_OR_SPACE.sub(r"\1", text)),
]
_TIDYING_OF_LINES: list[tuple[str, Callable[[str], str]]] = [
    _TIDYING_OF_MARK,
    ("terminal escapes", lambda text: TERMINAL_ESCAPE.sub("", text)),
    ("redrawn lines of progress", _without_redrawn_lines),
]
