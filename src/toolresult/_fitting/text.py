"""Cut a result's text to a length, keeping its head and its tail."""

import re
from collections.abc import Callable

from .._apis.labels import ERROR
from .._content.centre import Item, Media, Note, Text

_NO_MESSAGE = f"{ERROR} the tool failed."
LONGEST_FLAG = len(_NO_MESSAGE)

_ALL_CUT = rf"(?:{ERROR})?\s*\[[\d,]+ of [\d,]+ characters were left out here\]"


def flagged(items: list[Item]) -> list[Item]:
    """A failure for an API that has no flag, where the text must say it."""
    first, *rest = items
    if isinstance(first, Media):
        return [Text(_NO_MESSAGE), *items]
    return items if first.text.startswith(ERROR) else [Text(f"{ERROR} {first.text}"), *rest]


def length_of(items: list[Item]) -> int:
    """Some APIs join the texts with line breaks."""
    return sum(len(item.text) + 1 for item in items if not isinstance(item, Media)) - 1


def cut(groups: list[list[Item]], limit: float, spill: Callable[[str], object] | None = None) -> Note | None:
    """Shorten the texts of one result in place, as one text. Gives the note that now stands in their middle."""
    whole = "\n".join(item.text for group in groups for item in group if not isinstance(item, Media))
    if len(whole) <= limit or re.fullmatch(_ALL_CUT, whole):
        return None
    place = spill(whole) if spill else None
    ending = f" of {len(whole):,} characters were left out here{'' if place is None else f'; all are at {place}'}"
    kept = max(0, int(limit) - len(f"\n[{len(whole):,}{ending}]\n") - 2)
    head = max(kept // 2, len(ERROR) * whole.startswith(ERROR))
    tail = len(whole) - max(0, kept - head)
    note = Note(f"{tail - head:,}{ending}")
    start, marker = 0, note.text
    for group in groups:
        items, group[:] = list(group), []
        for item in items:
            if isinstance(item, Media):
                group.append(item)
                continue
            end = start + len(item.text)
            if end <= head or (start >= tail and not marker):
                group.append(item)
            else:
                pieces = (item.text[: max(0, head - start)], marker, item.text[max(0, tail - start) :])
                text, marker = "\n".join(filter(None, pieces)), ""
                group += [Text(text)] if text.strip() else []
            start = end + 1
    return note
