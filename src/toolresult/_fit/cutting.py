"""Cut a result's text to its limits, so that what is left is useful."""

import heapq
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import jiter

from .._apis.labels import ERROR
from .._apis.limits import Limits
from .._content.items import Item, Media, Note, Text
from .json_cuts import JsonCutter
from .line_cuts import TERMINAL_ESCAPE, LineCutter, Span
from .store import Spill, is_page, where_kept
from .tokens import is_within, largest, most_characters

Groups = list[list[Item]]
"""The items of one result, in the groups that its blocks will hold."""

_MOST_JSON_TEXTS = 10  # Each gets a note, so more are better cut as lines.
_ONLY_A_NOTE = re.compile(rf"(?:{ERROR})?\s?\[[\d,]{{1,15}} of [\d,]{{1,15}} characters were left out here.{{0,300}}\]")

_NO_MESSAGE = f"{ERROR} the tool failed."
_STRING_OR_SPACE = re.compile(r"""((?:"(?:[^"\\]++|\\.)*+"|[^"\s]++)++)|\s+""")
_FIELD_SEPARATOR = re.compile(r"[,;|\t]\S")
_BYTE_ORDER_MARK = "\ufeff"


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


def cut(groups: Groups, limits: Limits, call_id: str, spill: Spill | None) -> Note | None:
    """Shorten the texts in place. Gives the note that says what was lost, if anything was."""
    if _ONLY_A_NOTE.fullmatch(text_of_groups(groups)):
        return None
    limit = TextLimit(limits.text_characters, limits.tokens)
    to_keep = _with_file_names(groups)
    for group in groups:
        group[:] = map(_tidied, group)
    if limit.holds(text_of_groups(groups)):
        return None
    place = where_kept(spill, to_keep, call_id)
    shorter, note = _cut_json(groups, limit, place) or _cut_lines(groups, limit, place)
    for group, items in zip(groups, shorter, strict=True):
        group[:] = items
    return note


def text_of_groups(groups: Groups) -> str:
    return joined(itertools.chain(*groups))


def _with_file_names(groups: Groups) -> str:
    """The whole text. Among others, a file's text gets a line with its name, which its block would else give."""
    texts = [item for group in groups for item in group if not isinstance(item, Media)]
    if len(texts) == 1:
        return texts[0].text
    return "\n".join(item.with_name if isinstance(item, Text) else item.text for item in texts)


def _flag_and_rest(text: str) -> tuple[str, str]:
    flag = f"{ERROR} " if text.startswith(f"{ERROR} ") else ""
    return flag, text.removeprefix(flag)


def _tidied(item: Item) -> Item:
    if not isinstance(item, Text):
        return item
    flag, rest = _flag_and_rest(item.text)
    text = flag + tidied(rest)
    return Text(text) if text != item.text and text.strip() else item


def _cut_json(groups: Groups, limit: TextLimit, place: str) -> tuple[Groups, Note] | None:
    """None unless the longest text is JSON, and cutting the longest JSON texts is enough."""
    texts = [item.text for group in groups for item in group if not isinstance(item, Media)]
    longest = heapq.nlargest(_MOST_JSON_TEXTS, texts, key=len)
    cutters = {}
    for text in longest:
        _, rest = _flag_and_rest(text)
        if json_in(rest) is not None:
            cutters[text] = JsonCutter(rest)
    if longest[0] not in cutters:
        return None

    def attempt(size: int) -> tuple[Groups, Note] | None:
        notes: list[Note] = []

        def shortened(item: Item) -> Item:
            if isinstance(item, Media) or item.text not in cutters:
                return item
            flag, _ = _flag_and_rest(item.text)
            json = cutters[item.text].cut(size)
            note = Note(json.words + place)
            text = f"{flag}{json.text}\n{note.text}"
            if len(text) >= len(item.text):
                return item
            notes.append(note)
            return Text(text)

        shorter = [list(map(shortened, group)) for group in groups]
        return (shorter, notes[0]) if limit.holds(text_of_groups(shorter)) else None

    return largest(attempt, limit.most_characters(longest[0]))


def _cut_lines(groups: Groups, limit: TextLimit, place: str) -> tuple[Groups, Note]:
    """The texts are cut as one. If nothing fits, the note is sent alone."""
    whole = text_of_groups(groups)
    cutter = LineCutter(whole, least_head=len(ERROR) if whole.startswith(ERROR) else 0)

    def keeping(size: int) -> tuple[Groups, Note]:
        spans = cutter.kept(size)
        missing = len(whole) - sum(end - start for start, end in spans)
        but_for = ", but for lines that report an error" if len(spans) > 2 else ""
        note = Note(f"{missing:,} of {len(whole):,} characters were left out here{but_for}{place}")
        return _with_spans(groups, spans, note), note

    def attempt(size: int) -> tuple[Groups, Note] | None:
        shorter, note = keeping(size)
        return (shorter, note) if limit.holds(text_of_groups(shorter)) else None

    return largest(attempt, limit.most_characters(whole)) or keeping(0)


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


def tidied(text: str) -> str:
    text = text.removeprefix(_BYTE_ORDER_MARK)
    if json_in(text) is not None:
        # Writing it again would change the digits of long numbers.
        return _STRING_OR_SPACE.sub(r"\1", text)
    text = TERMINAL_ESCAPE.sub("", text)
    # Without any line feed, carriage returns may be the line ends.
    if "\r" not in text or "\n" not in text:
        return text
    return "\n".join(map(_as_last_drawn, text.split("\n")))


def json_in(text: str) -> list[object] | dict[str, object] | None:
    """The array or the object that the text spells. It may hold NaN, which Python writes."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        data = jiter.from_json(text.encode(), allow_inf_nan=True, cache_mode="keys")
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None


def _as_last_drawn(line: str) -> str:
    """In a line of fields, as in CSV or HL7, a carriage return is data. A progress bar has a percentage."""
    line = line.rstrip("\r")
    if "%" not in line and _FIELD_SEPARATOR.search(line):
        return line
    return line.rpartition("\r")[2]
