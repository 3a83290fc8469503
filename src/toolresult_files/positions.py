"""Find the line and column of a path in JSON or YAML text. Nothing is worked out until a finding asks."""

import abc
import bisect
import functools
import json
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from toolresult_types._support import steps_of

from .findings import Position

if TYPE_CHECKING:
    import yaml

_Node = TypeVar("_Node")
_SKIPPER = json.JSONDecoder(parse_int=len, parse_float=len)
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")


class Piece(NamedTuple):
    """Text from a file, and its first line there. `margins` has how much was cut off the start of each line."""

    text: str
    line: int = 1
    margins: Sequence[int] = ()

    def in_file(self, line: int, column: int) -> Position:
        """The position in the file of one in this text."""
        margin = self.margins[line - 1] if line <= len(self.margins) else 0
        return Position(self.line + line - 1, margin + column)


class _Tree(abc.ABC, Generic[_Node]):
    """Each list or object on the way is indexed once, so that many faults take no longer to place than to find."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._indexes: dict[_Node, dict[str, tuple[_Node, _Node]]] = {}

    def position_of(self, path: str, *, is_key: bool) -> Position:
        key, value = self.nodes_at(steps_of(path))
        return self._position(key if is_key else value)

    def nodes_at(self, steps: Iterable[str]) -> tuple[_Node, _Node]:
        """The key and the value. Where the steps lead nowhere, both are the last value on the way."""
        key = value = self._root()
        for step in steps:
            children = self.children_of(value)
            if step not in children:
                return value, value
            key, value = children[step]
        return key, value

    def children_of(self, node: _Node) -> dict[str, tuple[_Node, _Node]]:
        if node not in self._indexes:
            self._indexes[node] = self._children(node)
        return self._indexes[node]

    def _position(self, node: _Node) -> Position:
        offset = self._offset(node)
        line = bisect.bisect_right(self._line_starts, offset)
        return self._piece.in_file(line, offset - self._line_starts[line - 1] + 1)

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self._piece.text))]

    @abc.abstractmethod
    def _root(self) -> _Node: ...

    @abc.abstractmethod
    def _children(self, node: _Node) -> dict[str, tuple[_Node, _Node]]:
        """The key and the value for each step. An item of a list is its own key."""

    @abc.abstractmethod
    def _offset(self, node: _Node) -> int: ...


class JsonSource(_Tree[int]):
    """A node is the offset at which it starts. The text is known to be JSON."""

    def _root(self) -> int:
        return self._next_value(0)

    def _offset(self, node: int) -> int:
        return node

    def _children(self, node: int) -> dict[str, tuple[int, int]]:
        text = self._piece.text
        children: dict[str, tuple[int, int]] = {}
        if text[node] not in "{[":
            return children
        key = self._next_value(node + 1)
        while text[key] not in "}]":
            if text[node] == "{":
                step, end = _SKIPPER.raw_decode(text, key)
                value = self._next_value(end)
            else:
                step, value = str(len(children)), key
            children[step] = key, value
            key = self._next_value(self.end_of(value))
        return children

    def end_of(self, node: int) -> int:
        return _SKIPPER.raw_decode(self._piece.text, node)[1]

    def _next_value(self, offset: int) -> int:
        gap = _BETWEEN_VALUES.match(self._piece.text, offset)
        return gap.end() if gap else offset


class YamlSource(_Tree["yaml.Node"]):
    """What comes from an alias or a merge is placed where it was written."""

    def _root(self) -> "yaml.Node":
        return self._document

    @functools.cached_property
    def _document(self) -> "yaml.Node":
        from toolresult_types._yaml import first_node

        return first_node(self._piece.text.encode())

    def _offset(self, node: "yaml.Node") -> int:
        # Its own line would not do: YAML breaks lines at characters at which editors do not.
        return node.start_mark.index

    def _children(self, node: "yaml.Node") -> dict[str, tuple["yaml.Node", "yaml.Node"]]:
        from toolresult_types._yaml import children_of

        return children_of(node)
