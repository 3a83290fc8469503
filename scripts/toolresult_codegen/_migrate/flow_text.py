"""Write a matched value in brackets, as JSON and YAML's flow style have it, with as much of the old text as fits."""

import abc
import re
from collections.abc import Iterable, Iterator

from .layout import Brackets, Entry, Lines, Node, Space, comments_in
from .matching import Fingerprints, Match

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NEWLINE = re.compile(r"\r\n|\r|\n")


def lines_of(text: str) -> list[str]:
    """`str.splitlines` also breaks at characters that are text here."""
    return _LINE.findall(text)


def reindented(line: str, old: str, new: str) -> str:
    if old == new:
        return line
    if line.startswith(old) and line.strip("\r\n"):
        return new + line.removeprefix(old)
    return line if line.strip() else line.lstrip(" \t")


def continued(text: str, old: str, new: str) -> str:
    """Text that starts within a line, with its further lines indented anew."""
    if old == new:
        return text
    lines = lines_of(text)
    return "".join(lines[:1] + [reindented(line, old, new) for line in lines[1:]])


def in_old_order(match: Match, node: Node | None) -> list[Match]:
    """Keys stay where they stood, under whatever name, and new ones come last."""
    if node is None or isinstance(match.value, list):
        return match.children
    positions: dict[Entry | None, int] = {entry: index for index, entry in enumerate(node.entries)}
    return sorted(match.children, key=lambda child: positions.get(child.place, len(positions)))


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

    def flow_collection(self, match: Match, node: Node | None, indent: str, *, is_spread: bool) -> None:
        """With `is_spread`, a collection that had no entries gets a line for each."""
        brackets = node.brackets if node and node.brackets else Brackets()
        old_indent = node.indent if node else indent
        old_entries = node.entries if node and node.brackets else []
        first, later, last = self._spaces(old_entries, brackets, old_indent, is_spread=is_spread)
        if not match.children and (old_entries or is_spread):
            last = Space()
        own = set(old_entries[1:])
        opening, closing = "{}" if isinstance(match.value, dict) else "[]"
        self.parts.append(opening)
        previous = Match(None, comment=brackets.comment)
        entry_indent = indent
        comma = None
        for child in self.entries_of(match, node):
            space = first if comma is None else later
            if comma is not None:
                self.parts[comma] = self._comma(previous, old_indent, indent)
                if child.place and child.place in own:
                    space = child.place.space
            above = child.above + self.displaced_comments(child, in_block=False)
            if space.starts_line:
                entry_indent = reindented(space.text + ".", old_indent, indent)[:-1]
            elif _has_comments(previous, above):
                entry_indent = indent + self.step
            if space.starts_line or _has_comments(previous, above):
                self._break_line(previous, above, entry_indent)
                self.parts.append(entry_indent)
            else:
                self.parts.append(space.text)
            self.flow_entry(child, entry_indent, is_spread=space.starts_line)
            comma = len(self.parts)
            self.parts.append("")
            previous = child
        if comma is not None and brackets.has_last_comma:
            self.parts[comma] = self._comma(previous, old_indent, indent)
        if last.starts_line or _has_comments(previous, [brackets.last_lines]):
            self._break_line(previous, [], entry_indent)
            self.write_lines([brackets.last_lines], indent)
            space_text = last.text if last.starts_line else old_indent + self.step
            self.parts.append(reindented(space_text + closing, old_indent, indent))
        else:
            self.parts.append(last.text + closing)

    def displaced_comments(self, match: Match, *, in_block: bool) -> list[Lines]:
        """Those between a key and its value go above the key, unless the text between the two is kept."""
        if match.place and "#" in match.place.gap and not self.keeps_gap(match, in_block=in_block):
            return [comments_in(match.place.gap)]
        return []

    def keeps_gap(self, match: Match, *, in_block: bool) -> bool:
        place = match.place
        return place is not None and place.in_block == in_block and (place.key is None) == (match.key is None)

    def _spaces(
        self, entries: list[Entry], brackets: Brackets, indent: str, *, is_spread: bool
    ) -> tuple[Space, Space, Space]:
        """Before the first entry, before a new entry, and before the closing bracket."""
        if not entries and is_spread:
            inner = Space(indent + self.step, starts_line=True)
            return inner, inner, Space(indent, starts_line=True)
        if not entries:
            return Space(), Space(self.after_comma), brackets.space
        if len(entries) == 1 and not entries[0].space.starts_line:
            return entries[0].space, Space(self.after_comma), brackets.space
        return entries[0].space, entries[-1].space, brackets.space

    def _comma(self, match: Match, old_indent: str, indent: str) -> str:
        return continued(f"{match.place.before_comma if match.place else ''},", old_indent, indent)

    def _break_line(self, previous: Match, above: list[Lines], indent: str) -> None:
        self.end_line(previous)
        self.write_lines(previous.below + above, indent)

    def end_line(self, match: Match) -> None:
        if match.comment.startswith("#"):
            self.parts.append(" ")
        newline = match.place.newline if match.place else ""
        self.parts.append(match.comment + (newline or self.newline))


def _has_comments(previous: Match, above: list[Lines]) -> bool:
    return "#" in previous.comment or any("#" in lines.text for lines in previous.below + above)
