"""Make JSON text read as a new value. It keeps its layout, and the spelling of its numbers and strings."""

import json
import re
from typing import Any

from .flow_text import FlowWriter
from .layout import Entry, Node, between, close_brackets, end_of, open_entry
from .matching import Fingerprints, Match, matched
from .traces import OriginOf

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SCALAR = re.compile(_STRING + r"|[^\s,\]}]+")
_COLON = re.compile(r"\s*:\s*")
_SPACE = re.compile(r"[\s\ufeff]*")
_FIRST_COLON = re.compile(rf'(?:[^":]*+{_STRING})++( *: *)')
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def edited_json(text: str, old: Any, new: Any, origin_of: OriginOf) -> str:
    """`text` is one JSON value that reads as `old`. If `new` is no JSON, the result does not read as it."""
    fingerprints = Fingerprints()
    try:
        if fingerprints.same(old, new):
            return text
        start = end_of(_SPACE, text, 0)
        root = Entry(Node())
        end = _read(text, start, root, old)
        writer = _JsonWriter(text, fingerprints)
        writer.flow_entry(matched(root, new, origin_of, fingerprints), "", is_spread="\n" in text[start:end])
    except RecursionError:
        return text
    return "".join([text[:start], *writer.parts, text[end:]])


def _read(text: str, start: int, entry: Entry, value: Any) -> int:
    """Fills in the entry's node, and returns where it ends."""
    node = entry.node
    node.value = value
    if not isinstance(value, dict | list):
        end = end_of(_SCALAR, text, start)
        node.text = text[start:end]
        return end
    before = between(text, start + 1)
    while text[before.end] not in "]}":
        child = open_entry(entry, before)
        start = before.end
        step: Any = len(node.members)
        if isinstance(value, dict):
            key_end = end_of(_SCALAR, text, start)
            step = json.loads(text[start:key_end])
            child.key = Node(step, text=text[start:key_end])
            start = end_of(_COLON, text, key_end)
            child.gap = text[key_end:start]
        node.members[step] = child
        before = between(text, _read(text, start, child, value[step]))
    close_brackets(node, before)
    return before.end + 1


class _JsonWriter(FlowWriter):
    def __init__(self, text: str, fingerprints: Fingerprints) -> None:
        super().__init__(text, fingerprints)
        if indent := _FIRST_INDENT.search(text):
            self.step = indent[1]
        self._colon = ": "
        if colon := _FIRST_COLON.match(text):
            self._colon = colon[1]
        if self._colon == ":":
            self.after_comma = ""

    def flow_entry(self, match: Match, indent: str, *, is_spread: bool) -> None:
        if match.key is not None:
            key = match.place.key if match.place else None
            self.parts.append(self._scalar(match.key, key))
            self.parts.append(match.place.gap if match.place and key else self._colon)
        if not isinstance(match.value, dict | list):
            self.parts.append(self._scalar(match.value, match.node))
            return
        self.flow_collection(match, match.node, indent, is_spread=is_spread)

    def _scalar(self, value: Any, old: Node | None) -> str:
        if old and self.fingerprints.same(old.value, value):
            return old.text
        if not isinstance(value, str | int | float | None):
            value = str(value)
        return json.dumps(value, ensure_ascii=isinstance(value, str) and bool(_HALF_A_PAIR.search(value)))
