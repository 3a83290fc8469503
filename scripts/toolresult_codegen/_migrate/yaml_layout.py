"""Cut YAML text into entries. libyaml says where the values are, and the text between them is read here."""

import itertools
import re
from typing import Any

import yaml

from toolresult_types._yaml import parse

from .layout import (
    REST_OF_LINE,
    Entry,
    Lines,
    Node,
    Space,
    between,
    close_brackets,
    empty_lines,
    end_of,
    open_entry,
)

_NO_DATA = r"(?:[ \t\r\n]|#[^\r\n]*+)*+"
_TO_DATA = re.compile(_NO_DATA)
_COLON = re.compile(_NO_DATA + ":")
_PROPERTY = re.compile(_NO_DATA + r"(&[\w-]+|!<[^>]*>|![^\s,\[\]{}]*)")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")
_COMMENT_LINE = re.compile(r"(?:[ \t]*(?:\r\n|\r|\n))*+([ \t]*)#[^\r\n]*(?:\r\n|\r|\n)")


class YamlLayout:
    """The text is one document that reads as `data`, and it ends with a line break."""

    def __init__(self, text: str, data: Any) -> None:
        self._text = text
        self._events: Any = yaml.parse(text.encode(), yaml.CBaseLoader)
        self._anchors: dict[str, Node] = {}
        self._position = 0
        self.steps: dict[type, int] = {}
        """By how much the first mapping and the first list under a key are indented."""
        self.root = Entry(Node())
        event: Any = next(event for event in self._events if isinstance(event, yaml.NodeEvent))
        self._position = event.start_mark.index
        self._properties(Node(), event)
        self._position = end_of(_TO_DATA, text, self._position)
        if _is_block(event):
            self._position -= self._column(self._position)
        self.start = self._position
        self._content(self.root, event)
        self.end = self._position
        self._claim_first_comments()
        self._set_values(self.root.node, data)

    def _claim_first_comments(self) -> None:
        """Comments at the top are about the file, unless it is a list whose other items have theirs, too."""
        node = self.root.node
        if not node.is_block or isinstance(node.value, dict):
            return
        if any(entry.above.has_comment for entry in node.entries):
            lines = reversed(self._text[: self.start].splitlines(keepends=True))
            comments = list(itertools.takewhile(lambda line: line.lstrip().startswith("#"), lines))
            first = node.entries[0]
            first.above = Lines("".join(reversed(comments)), first.node.indent)
            self.start -= len(first.above.text)

    def _column(self, position: int) -> int:
        start = position
        while start and self._text[start - 1] not in "\r\n":
            start -= 1
        return position - start

    def _properties(self, node: Node, event: Any) -> None:
        if isinstance(event, yaml.AliasEvent):
            node.target = self._anchors[event.anchor or ""]
            return
        for _ in filter(None, [event.anchor, event.tag]):
            if found := _PROPERTY.match(self._text, self._position):
                self._position = found.end()
                if found[1].startswith("!"):
                    node.tag = found[1]
        if event.anchor:
            node.anchor = event.anchor
            self._anchors[event.anchor] = node

    def _content(self, entry: Entry, event: Any) -> None:
        node = entry.node
        if isinstance(event, yaml.CollectionStartEvent):
            node.value = {} if isinstance(event, yaml.MappingStartEvent) else []
            if event.flow_style:
                self._flow(entry)
            else:
                self._block(entry)
            _index(node)
            return
        if _is_empty(event):
            return
        node.style = getattr(event, "style", None) or ""
        start, end = self._position, event.end_mark.index
        if node.style in ("|", ">"):
            header_end = end_of(_BLOCK_HEADER, self._text, start)
            node.text = self._text[start:header_end]
            self._position = header_end
            self._end_line(entry)
            node.body = self._body(self._position, end, is_kept="+" in node.text)
            self._position += len(node.body)
        else:
            node.text = self._text[start:end]
            self._position = end

    def _body(self, start: int, end: int, *, is_kept: bool) -> str:
        """The blank lines behind a block scalar belong to it only if it keeps them."""
        body = self._text[start:end].rstrip(" ")
        if is_kept:
            return body
        length = len(body.rstrip("\r\n"))
        return body[: end_of(REST_OF_LINE, body, length)] if length else ""

    def _end_line(self, entry: Entry) -> None:
        if rest := REST_OF_LINE.match(self._text, self._position):
            entry.comment, entry.newline = rest.groups()
            self._position = rest.end()

    def _key(self, entry: Entry, event: Any) -> None:
        key = entry.key = Node()
        self._position = start = event.start_mark.index
        self._properties(key, event)
        self._position = event.end_mark.index
        key.text = self._text[start : self._position]
        key.style = getattr(event, "style", None) or ""
        key.value = key.target.value if key.target else event.value

    def _gap(self, entry: Entry, event: Any, start: int) -> None:
        self._properties(entry.node, event)
        is_block_below = _is_block(event) and REST_OF_LINE.match(self._text, self._position)
        if not is_block_below and not _is_empty(event):
            self._position = end_of(_TO_DATA, self._text, self._position)
        entry.gap = self._text[start : self._position]
        if is_block_below:
            self._end_line(entry)

    def _head(self, entry: Entry, event: Any, *, has_key: bool) -> Any:
        """Reads up to the value, and returns the event of that."""
        start = self._position
        if has_key:
            self._key(entry, event)
            start = self._position
            self._position = end_of(_COLON, self._text, start)
            event = next(self._events)
        elif entry.in_block:
            self._position += len("-")
        self._gap(entry, event, start)
        if isinstance(event, yaml.ScalarEvent):
            entry.node.value = event.value
        return event

    def _block(self, parent: Entry) -> None:
        node = parent.node
        node.is_block = True
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            lines, space = empty_lines(self._text, self._position)
            self._position += len(lines) + len(space)
            indent = " " * self._column(self._position)
            entry = Entry(Node(indent=indent), parent, above=Lines(lines, indent), space=Space(indent), in_block=True)
            node.entries.append(entry)
            if parent.key:
                self.steps.setdefault(type(node.value), len(indent) - len(node.indent))
            self._content(entry, self._head(entry, event, has_key=isinstance(node.value, dict)))
            if not entry.node.is_block and not entry.newline:
                self._end_line(entry)
            entry.below = self._deeper_comments(indent)

    def _deeper_comments(self, indent: str) -> Lines:
        start = self._position
        while (line := _COMMENT_LINE.match(self._text, self._position)) and len(line[1]) > len(indent):
            self._position = line.end()
        return Lines(self._text[start : self._position], indent)

    def _flow(self, parent: Entry) -> None:
        node = parent.node
        # A list may hold a single key and its value without braces.
        has_brackets = self._text[self._position] == ("{" if isinstance(node.value, dict) else "[")
        self._position += has_brackets
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            before = between(self._text, self._position)
            self._position = before.end
            entry = open_entry(parent, before)
            self._content(entry, self._head(entry, event, has_key=isinstance(node.value, dict)))
        if has_brackets:
            before = between(self._text, self._position)
            close_brackets(node, before)
            self._position = before.end + 1

    def _set_values(self, node: Node, value: Any) -> None:
        node.value = value
        for index, entry in enumerate(node.entries):
            if entry.is_merge:
                self._set_merged_values(entry.node)
            else:
                self._set_values(entry.node, value[entry.key.value if entry.key else index])

    def _set_merged_values(self, node: Node) -> None:
        """The data does not have what `<<` was given, so a mapping that is written there is read from its text."""
        if node.target:
            node.value = node.target.value
            return
        for entry in node.entries:
            self._set_merged_values(entry.node)
        if isinstance(node.value, dict):
            node.value = {step: entry.node.value for step, entry in node.members.items()}
        elif isinstance(node.value, list):
            node.value = [entry.node.value for entry in node.entries]
        elif not node.style:
            node.value = parse(f"- {node.tag} {node.text}")[0]


def merged_nodes(merge: Entry) -> list[Node]:
    """The mappings that `<<` is given. An earlier one overrides a later one."""
    node = merge.node
    if isinstance(node.resolved.value, list):
        return [entry.node for entry in node.resolved.entries]
    return [node]


def _index(node: Node) -> None:
    for index, entry in enumerate(node.entries):
        if entry.is_merge:
            for source in merged_nodes(entry):
                node.members = source.resolved.members | node.members
        else:
            node.members[entry.key.value if entry.key else index] = entry


def _is_block(event: Any) -> bool:
    return isinstance(event, yaml.CollectionStartEvent) and not event.flow_style


def _is_empty(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.value and not event.style
