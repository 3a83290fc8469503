"""Make edits in YAML text, which keeps its comments, its key order, its quotes and its anchors."""

import dataclasses
import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from toolresult_types._yaml import write

from .edits import AddKey, Constant, Edit, MakeList, RenameKey, Replace, Splice, Steps, spliced

_ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_ENDS_PLAIN_TEXT_IN_BRACKETS = re.compile(r"[,?\[\]{}]")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


@dataclasses.dataclass(eq=False)
class _Node:
    """PyYAML's own nodes will not do, since they have no place for an alias. `anchored` is what an alias stands for."""

    start: int
    end: int
    column: int
    is_block: bool = False
    in_brackets: bool = False
    is_mapping: bool = False
    text: str = ""
    style: str = ""
    anchored: "_Node | None" = None
    children: "list[_Node]" = dataclasses.field(default_factory=list)

    @property
    def resolved(self) -> "_Node":
        return self.anchored or self

    def members(self) -> "dict[str, tuple[_Node, _Node]]":
        """The key and the value for each step, merged ones included."""
        node = self.resolved
        if not node.is_mapping:
            return {str(index): (item, item) for index, item in enumerate(node.children)}
        own = {}
        merged: dict[str, tuple[_Node, _Node]] = {}
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            if key.text == "<<" and not key.style:
                for source in [value] if value.resolved.is_mapping else value.resolved.children:
                    merged = source.members() | merged
            else:
                own[key.resolved.text] = key, value
        return merged | own


def edited_yaml(text: str, edits: list[Edit]) -> str:
    return spliced(text, _Document(text).splices(edits))


def _tree(text: str) -> _Node:
    stream = _Node(0, 0, 0, is_block=True)
    open_nodes = [stream]
    anchors: dict[str | None, _Node] = {}
    for event in yaml.parse(text.encode(), yaml.CBaseLoader):
        start: Any = event.start_mark
        end: Any = event.end_mark
        if isinstance(event, yaml.CollectionEndEvent):
            node = open_nodes.pop()
            # The end of a block is reported behind the comments that follow it.
            node.end = node.children[-1].end if node.is_block else end.index
        elif isinstance(event, yaml.NodeEvent):
            node = _Node(start.index, end.index, start.column, in_brackets=not open_nodes[-1].is_block)
            open_nodes[-1].children.append(node)
            if isinstance(event, yaml.AliasEvent):
                node.anchored = anchors[event.anchor]
            elif event.anchor:
                anchors[event.anchor] = node
            if isinstance(event, yaml.ScalarEvent):
                node.text, node.style = event.value, event.style or ""
            elif isinstance(event, yaml.CollectionStartEvent):
                node.is_block = not event.flow_style
                node.is_mapping = isinstance(event, yaml.MappingStartEvent)
                open_nodes.append(node)
    return stream.children[0]


class _Document:
    def __init__(self, text: str) -> None:
        self._text = text
        self._root = _tree(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._members: dict[_Node, dict[str, tuple[_Node, _Node]]] = {}
        self._first_added: dict[_Node, str] = {}

    def splices(self, edits: list[Edit]) -> Iterator[Splice]:
        replaced = {(self._at(edit.path)[1], edit.value) for edit in edits if isinstance(edit, Replace)}
        for edit in edits:
            key, value = self._at(edit.path)
            match edit:
                case RenameKey():
                    yield self._replacement(key, edit.key)
                case Replace() if (value.anchored, edit.value) not in replaced:
                    yield self._replacement(value, edit.value)
                case MakeList():
                    yield from self._listing(key, value)
                case AddKey():
                    yield self._addition(value.resolved, edit)

    def _at(self, path: Steps) -> tuple[_Node, _Node]:
        key = value = self._root
        for step in path:
            if value not in self._members:
                self._members[value] = value.members()
            key, value = self._members[value][str(step)]
        return key, value

    def _replacement(self, node: _Node, value: Constant) -> Splice:
        written = self._text[node.start : node.end].rstrip()
        if not written:
            return Splice(node.start, node.start, f" {_written(value)}")
        kept = _ANCHOR_OR_TAG.match(written)
        start = node.start + (kept.end() if kept else 0)
        return Splice(start, node.start + len(written), _written(value, node.style))

    def _listing(self, key: _Node, value: _Node) -> Iterator[Splice]:
        """In brackets where that is safe, and else behind a dash. No line needs to be indented again."""
        written = self._text[value.start : value.end]
        is_unsafe_text = not value.style and _ENDS_PLAIN_TEXT_IN_BRACKETS.search(value.text)
        if value.in_brackets or not (value.is_block or is_unsafe_text or "\n" in written):
            yield Splice(value.start, value.start, "[")
            yield Splice(value.end, value.end, "]")
            return
        between = self._text[key.end : value.start]
        dash = f"{' ' * key.column}-"
        if "\n" not in between:
            yield Splice(key.end + len(between.rstrip()), value.start, f"{self._newline}{dash} ")
        elif value.column >= key.column + 2:
            yield Splice(value.start - 2, value.start, "- ")
        else:
            line_start = value.start - value.column
            yield Splice(line_start, line_start, dash + self._newline)

    def _addition(self, mapping: _Node, edit: AddKey) -> Splice:
        """Behind the mapping's last member, and behind the comment on that line."""
        member = f"{_written(edit.key)}: {_written(edit.value)}"
        if not mapping.children:
            is_first = self._first_added.setdefault(mapping, edit.key) == edit.key
            return Splice(mapping.end - 1, mapping.end - 1, member if is_first else f", {member}")
        end = mapping.children[-1].end
        if not mapping.is_block:
            return Splice(end, end, f", {member}")
        line = " " * mapping.children[0].column + member
        if self._text[end - 1] == "\n":  # A block of text includes its last line break.
            return Splice(end, end, line + self._newline)
        rest = _REST_OF_LINE.match(self._text, end)
        end = rest.end() if rest else end
        return Splice(end, end, self._newline + line)


def _written(value: Constant, style: str = "") -> str:
    """In the quotes that stood there, and without any if it reads the same in every YAML version and place."""
    plain = write(value).partition("\n")[0]
    if not isinstance(value, str):
        return plain
    if style == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if style != '"' and plain == value and not _ENDS_PLAIN_TEXT_IN_BRACKETS.search(value):
        return value
    return json.dumps(value, ensure_ascii=False)
