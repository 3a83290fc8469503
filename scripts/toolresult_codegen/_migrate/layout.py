"""How a value was written: its text, cut into the parts that an edit can keep, move or drop."""

import dataclasses
import re
from typing import Any, NamedTuple

COMMENT = re.compile(r"#[^\r\n]*")
REST_OF_LINE = re.compile(r"([ \t]*(?:#[^\r\n]*)?)(\r\n|\r|\n)")
_EMPTY_LINES = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))*")
_SPACE = re.compile(r"[ \t]*")
_UP_TO_COMMA = re.compile(r"((?:[ \t\r\n]|#[^\r\n]*+)*+),")


class Lines(NamedTuple):
    """Whole lines, blank or with a comment, and the indentation of the entry that they stood by."""

    text: str = ""
    indent: str = ""
    is_new: bool = False
    """They were no lines before, so they end as the file's lines do."""


class Space(NamedTuple):
    """What stands before an entry or a closing bracket on its line."""

    text: str = ""
    starts_line: bool = False


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    """A scalar, an alias, a list or a mapping."""

    value: Any = None
    indent: str = ""
    """That of the entry which holds it."""
    text: str = ""
    """A scalar as it is spelled. Of a block scalar this is the header, such as `>-`, and `body` has the lines."""
    body: str = ""
    style: str = ""
    anchor: str = ""
    tag: str = ""
    target: "Node | None" = None
    """What an alias stands for."""
    is_block: bool = False
    entries: "list[Entry]" = dataclasses.field(default_factory=list)
    members: "dict[str | int, Entry]" = dataclasses.field(default_factory=dict)
    """The entry for each key or index, merged ones included."""
    brackets: "Brackets | None" = None

    @property
    def resolved(self) -> "Node":
        return self.target or self


@dataclasses.dataclass(eq=False, slots=True)
class Entry:
    """An item of a list, or a key with its value."""

    node: Node
    parent: "Entry | None" = None
    key: Node | None = None
    above: Lines = Lines()
    space: Space = Space()
    gap: str = ""
    """From the key to the value: the colon or the dash, and the value's anchor and tag."""
    before_comma: str = ""
    comment: str = ""
    """The rest of the line. If the value is a block, that is the line of the key."""
    newline: str = ""
    below: Lines = Lines()
    in_block: bool = False

    @property
    def is_merge(self) -> bool:
        return self.key is not None and self.key.text == "<<"


@dataclasses.dataclass(slots=True)
class Brackets:
    """What a flow collection has besides its entries."""

    comment: str = ""
    """Behind the opening bracket."""
    last_lines: Lines = Lines()
    space: Space = Space()
    has_last_comma: bool = False


class Between(NamedTuple):
    """What stands between two entries in brackets, or between one and a bracket."""

    before_comma: str | None
    comment: str
    newline: str
    lines: str
    space: Space
    end: int


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def empty_lines(text: str, start: int) -> tuple[str, str]:
    """The lines without data from `start` on, and the indentation of the next."""
    end = end_of(_EMPTY_LINES, text, start)
    return text[start:end], text[end : end_of(_SPACE, text, end)]


def between(text: str, start: int) -> Between:
    before_comma = None
    if comma := _UP_TO_COMMA.match(text, start):
        before_comma, start = comma[1], comma.end()
    rest = REST_OF_LINE.match(text, start)
    if not rest:
        end = end_of(_SPACE, text, start)
        return Between(before_comma, "", "", "", Space(text[start:end]), end)
    lines, indent = empty_lines(text, rest.end())
    end = rest.end() + len(lines) + len(indent)
    return Between(before_comma, rest[1], rest[2], lines, Space(indent, starts_line=True), end)


def comments_in(text: str) -> Lines:
    """Each on a line of its own."""
    return Lines("".join(f"{comment}\n" for comment in COMMENT.findall(text)), is_new=True)


def open_entry(collection: Entry, before: Between) -> Entry:
    """The next entry in brackets, still without its key and its value."""
    indent = collection.node.indent
    if before.space.starts_line:
        indent = before.space.text
    elif collection.node.entries:
        indent = collection.node.entries[-1].node.indent
    _end_line(collection.node, before)
    entry = Entry(Node(indent=indent), collection, above=Lines(before.lines, indent), space=before.space)
    collection.node.entries.append(entry)
    return entry


def close_brackets(node: Node, before: Between) -> None:
    brackets = _end_line(node, before)
    brackets.last_lines = Lines(before.lines, node.indent)
    brackets.space = before.space
    brackets.has_last_comma = before.before_comma is not None


def _end_line(node: Node, rest: Between) -> Brackets:
    """The rest of a line belongs to the entry or the bracket before it."""
    if node.brackets is None:
        node.brackets = Brackets(rest.comment)
        return node.brackets
    last = node.entries[-1]
    last.comment, last.newline = rest.comment, rest.newline
    last.before_comma = rest.before_comma or ""
    if "#" in last.before_comma:
        last.below = comments_in(last.before_comma)
        last.before_comma = ""
    return node.brackets
