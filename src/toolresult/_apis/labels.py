"""The lines that tie media to its place in a result, and how they are read again.

They are a stored format: conversations that a release wrote must stay readable.
"""

import functools
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .._content.blocks import FILE, IMAGE
from .._content.items import Item, Media, Text, one_line, with_line_breaks
from .._content.payload import Payload

ERROR = "Error:"
"""How a failure starts, on an API that has no flag for one."""

UNNAMED = "unknown_tool"
"""Stands for a tool's name where the API wants one and none is known."""

_FROM_CALL = "From tool call "
_ATTACHED = "attached: "
_FOLLOWS = " follows the tool results"
_BRACKETED_LINE = re.compile(r"(?m)(?:\A|\n)\[(.*)\]$")
_SIZE = re.compile(r"([^ ]+), ([\d,]+ bytes)")
_BEFORE_ADDRESS = re.compile(r" \(([^ ]+), (?=at )")

_BLANK_SIZE = (64, 64)


class Label(NamedTuple):
    """`place` is the size or the address."""

    name: str
    mime: str
    place: str


class Placeholder(NamedTuple):
    """A line that stands for media, which is attached to the result or else follows the turn."""

    start: int
    end: int
    label: Label
    is_attached: bool


class FollowUp(NamedTuple):
    call_id: str
    tool: str
    rest: str


def text_for(item: Item) -> str:
    return f"[{_ATTACHED}{item.label}]" if isinstance(item, Media) else item.text


def text_beside_media(items: list[Item]) -> list[str]:
    """Where media sits apart from the text, the text keeps its names and its places. One picture needs neither."""
    media = [item for item in items if isinstance(item, Media)]
    is_one_picture = len(media) == 1 and media[0].tag != FILE and len(items) > 1
    return [text_for(item) for item in items if not (is_one_picture and item is media[0])]


def follows(media: Media) -> str:
    return f"[{media.label}{_FOLLOWS}]"


def from_call(title: str, item: Item) -> list[Item]:
    """An item as it stands behind the results."""
    start = f"From {one_line(title)}: "
    if isinstance(item, Media):
        return [Text(start + item.label), item]
    return [Text(start + item.text)]


def parse_label(text: str) -> Label | None:
    """From the end, since a name may hold anything."""
    if not text.endswith(")"):
        return None
    text = with_line_breaks(text.removesuffix(")"))
    name, bracket, facts = text.rpartition(" (")
    if bracket and (size := _SIZE.fullmatch(facts)):
        return Label(name, size[1], size[2])
    starts = list(_BEFORE_ADDRESS.finditer(text))
    if not starts:
        return None
    return Label(text[: starts[-1].start()], starts[-1][1], text[starts[-1].end() :])


def placeholders_in(text: str) -> Iterator[Placeholder]:
    """Each with the line break before it."""
    for line in _BRACKETED_LINE.finditer(text):
        words = line[1]
        if words.endswith(_FOLLOWS) and (label := parse_label(words.removesuffix(_FOLLOWS))):
            yield Placeholder(line.start(), line.end(), label, is_attached=False)
        elif words.startswith(_ATTACHED) and (label := parse_label(words.removeprefix(_ATTACHED))):
            yield Placeholder(line.start(), line.end(), label, is_attached=True)


def without_attachments(text: str, media_count: int) -> str:
    """The text without the lines that stand for its attached media."""
    attached = (placeholder for placeholder in placeholders_in(text) if placeholder.is_attached)
    kept = []
    start = 0
    for placeholder in itertools.islice(attached, media_count):
        kept.append(text[start : placeholder.start])
        start = placeholder.end
    return "".join([*kept, text[start:]])


def parse_follow_up(text: str) -> FollowUp | None:
    if not text.startswith(_FROM_CALL):
        return None
    call_id, _, rest = text.removeprefix(_FROM_CALL).partition(" (")
    tool, colon, rest = rest.partition("): ")
    return FollowUp(with_line_breaks(call_id), with_line_breaks(tool), rest) if colon else None


@functools.cache
def _blank_png() -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.new("1", _BLANK_SIZE, "white").save(buffer, "PNG")
    return buffer.getvalue()


def blank_picture() -> Media:
    return Media(IMAGE, "image/png", payload=Payload(_blank_png()))


def is_blank_picture(item: Item) -> bool:
    return isinstance(item, Media) and item.raw == _blank_png()
