"""Write a matched value in brackets, as JSON and YAML's flow style have it, with as much of the old text as fits."""

import abc
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .layout import NO_SPACE, Brackets, Entry, Lines, Node, Space
from .matching import Fingerprints, Match

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_AFTER_NEWLINE = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_NEWLINE = re.compile(r"\r\n|\r|\n")


def lines_of(text: str) -> list[str]:
    """`str.splitlines` also breaks at characters that are text here."""
    return _LINE.findall(text)


def reindented(line: str, old: str, new: str) -> str:
    if old == new or line.startswith(("\r", "\n")):
        return line
    if line.isspace() and not line.startswith(old):
        return line.lstrip(" \t")
    return shifted(line, old, new)


def shifted(margin: str, old: str, new: str) -> str:
    """The indentation of a line that had `margin`, once what had `old` has `new`."""
    if margin.startswith(old):
        return new + margin.removeprefix(old)
    return margin


def continued(text: str, old: str, new: str) -> str:
    """Text that starts within a line, with its further lines indented anew."""
    if old == new:
        return text
    first, *others = _AFTER_NEWLINE.split(text)
    return first + "".join(reindented(line, old, new) for line in others)


def in_old_order(match: Match, node: Node | None) -> list[Match]:
    """Keys stay where they stood, under whatever name. New ones come last, unless the new value starts with them."""
    if node is None or isinstance(match.value, list):
        return match.children
    old = set(node.members.values())
    leading = list(itertools.takewhile(lambda child: child.place not in old, match.children))
    positions: dict[Entry | None, int] = {entry: index for index, entry in enumerate(node.entries)}
    others = match.children[len(leading) :]
    return leading + sorted(others, key=lambda child: positions.get(child.place, len(positions)))


class _Spacing(NamedTuple):
    """What stands before the first entry in brackets, before a new one, and before the closing bracket."""

    first: Space
    later: Space
    closing: Space


class FlowWriter(abc.ABC):
    """`indent` is always that of the entry which is being written."""

    def __init__(self, text: str, fingerprints: Fingerprints) -> None:
        first_newline = _NEWLINE.search(text)
        self.newline = first_newline[0] if first_newline else "\n"
        self.fingerprints = fingerprints
        self.parts: list[str] = []
        self.step = "  "
        self.after_comma = " "

    @abc.abstractmethod
    def flow_entry(self, match: Match, indent: str, *, is_spread: bool) -> None:
        """Write the key, if there is one, and the value."""

    def entries_of(self, match: Match, node: Node | None) -> Iterator[Match]:
        return iter(in_old_order(match, node))

    def write_lines(self, all_lines: Iterable[Lines], indent: str) -> None:
        for lines in all_lines:
            text = lines.text.replace("\n", self.newline) if lines.is_new else lines.text
            for line in lines_of(text):
                self.write_line(reindented(line, lines.indent, indent))

    def write_line(self, line: str) -> None:
        self.parts.append(line)

    def end_line(self, match: Match) -> None:
        if match.comment.startswith("#"):
            self.parts.append(" ")
        newline = match.place.newline if match.place else ""
        self.parts.append(match.comment + (newline or self.newline))

    def displaced_comments(self, match: Match, *, in_block: bool) -> list[Lines]:
        """Those between a key and its value, where the text between the two is written anew."""
        return []

    def flow_collection(self, match: Match, node: Node | None, indent: str, *, is_spread: bool) -> None:
        """With `is_spread`, a collection that had no entries gets a line for each."""
        old = node if node and node.brackets else Node(indent=indent)
        brackets = old.brackets or Brackets()
        spacing = self._spacing(match, old, brackets, is_spread=is_spread)
        later_entries = set(old.entries[1:])
        opening, closing = "{}" if isinstance(match.value, dict) else "[]"
        self.parts.append(opening)
        previous = start = Match(None, comment=brackets.comment)
        inner = indent
        for child in self.entries_of(match, node):
            space = spacing.first
            if previous is not start:
                self._comma(previous, indent)
                space = child.place.space if child.place and child.place in later_entries else spacing.later
            above = child.above + self.displaced_comments(child, in_block=False)
            if _has_comments(previous, above) and not space.starts_line:
                space = Space(old.indent + self.step, starts_line=True)
            if space.starts_line:
                inner = shifted(space.text, old.indent, indent)
                self.end_line(previous)
                self.write_lines(previous.below + above, inner)
            self.parts.append(inner if space.starts_line else space.text)
            self.flow_entry(child, inner, is_spread=space.starts_line)
            previous = child
        if previous is not start and brackets.has_last_comma:
            self._comma(previous, indent)
        space = spacing.closing
        if _has_comments(previous, [brackets.last_lines]) and not space.starts_line:
            space = Space(old.indent + self.step, starts_line=True)
        if space.starts_line:
            self.end_line(previous)
            self.write_lines([*previous.below, brackets.last_lines], indent)
            self.parts.append(shifted(space.text, old.indent, indent) + closing)
        else:
            self.parts.append(space.text + closing)

    def _spacing(self, match: Match, old: Node, brackets: Brackets, *, is_spread: bool) -> _Spacing:
        in_line = Space(self.after_comma)
        if not match.children:
            return _Spacing(NO_SPACE, NO_SPACE, NO_SPACE if old.entries else brackets.space)
        if not old.entries and is_spread:
            inner = Space(old.indent + self.step, starts_line=True)
            return _Spacing(inner, inner, Space(old.indent, starts_line=True))
        if not old.entries:
            return _Spacing(NO_SPACE, in_line, NO_SPACE)
        first, last = old.entries[0].space, old.entries[-1].space
        if len(old.entries) == 1 and not first.starts_line:
            return _Spacing(first, in_line, brackets.space)
        return _Spacing(first, last, brackets.space)

    def _comma(self, match: Match, indent: str) -> None:
        if match.place and match.place.parent:
            self.parts.append(continued(match.place.before_comma, match.place.parent.node.indent, indent))
        self.parts.append(",")


def _has_comments(previous: Match, above: list[Lines]) -> bool:
    return "#" in previous.comment or any(lines.has_comment for lines in previous.below + above)
