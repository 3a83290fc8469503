"""Tell from its keys whether a record is one of our classes, and which."""

import functools
from typing import Any, NamedTuple, get_args

import toolresult_types
from toolresult_files.findings import Finding, Place
from toolresult_types import (
    CallToolResult,
    SamplingMessage,
    ToolResultContent,
    ToolResultRecord,
)
from toolresult_types._support import CLASSES

from .._content.attributes import ALWAYS_WRITTEN, STORED_SLOTS
from .._content.blocks import TOOL_USE_ID
from .._mcp.nodes import BLOCK_CLASSES, is_valid, meant_key


def _named_classes() -> dict[str, tuple[str, ...]]:
    named = {}
    for name in toolresult_types.__all__:
        exported = getattr(toolresult_types, name)
        members = tuple(getattr(member, "__name__", "") for member in get_args(exported) or (exported,))
        if all(member in CLASSES for member in members):
            named[name] = members
    return named


NAMED = _named_classes()
"""Each class and union by name, with the classes that it stands for."""

ANY_CLASS = "*"
"""A target that takes each record as it is, so that none is searched or passed over."""
RESULT, MESSAGE = CallToolResult.__name__, SamplingMessage.__name__
RESULTS = _, _AS_BLOCK, STORED = RESULT, ToolResultContent.__name__, ToolResultRecord.__name__

# Parts are left out: a block with a part's spelling, such as `mime`, is a faulty block.
_STANDALONE = tuple(
    name
    for name, info in CLASSES.items()
    if name == STORED or (info.source == CLASSES[RESULT].source and any(slot.required for slot in info.slots.values()))
)
_TAGS = {CLASSES[name].slots["type"].constant: name for name in _STANDALONE if "type" in CLASSES[name].slots}
_KNOWN_KEYS = frozenset(key for info in CLASSES.values() for key in info.slots)
REQUIRED_KEYS = frozenset(key for info in CLASSES.values() for key, slot in info.slots.items() if slot.required)
_RESULT_KEYS = CLASSES[RESULT].slots.keys()
_MARKS = _RESULT_KEYS - {"content", "_meta"}
"""Keys that little else has."""


def class_of(data: Any, target: str | None) -> str:
    """The likeliest class, among those that `target` stands for if it is given."""
    return _among(NAMED.get(target or ANY_CLASS, _STANDALONE), data)


def _among(candidates: tuple[str, ...], data: Any) -> str:
    if len(candidates) == 1:
        return candidates[0]
    fields = data if isinstance(data, dict) else {}
    return _best(candidates, _KNOWN_KEYS.intersection(fields), _tag(fields))


def _tag(node: Any) -> str | None:
    tag = node.get("type") if isinstance(node, dict) else None
    return tag[:100] if isinstance(tag, str) else None


@functools.lru_cache(maxsize=1024)
def _best(candidates: tuple[str, ...], keys: frozenset[str], tag: str | None) -> str:
    def fit(name: str) -> tuple[bool, float, bool]:
        info = CLASSES[name]
        missing = sum(slot.required and key not in keys for key, slot in info.slots.items())
        refused = 0 if info.is_open else len(keys - info.slots.keys())
        return _TAGS.get(tag) == name, len(keys & info.slots.keys()) - missing / 2 - refused, name == RESULT

    return max(candidates, key=fit)


def _is_block(node: Any) -> bool:
    """Anthropic's API shares our tags, but its media has a `source` and its results have a `tool_use_id`."""
    return _tag(node) in _TAGS and "source" not in node and "tool_use_id" not in node


def is_stored_form(node: dict[str, Any]) -> bool:
    return set(ALWAYS_WRITTEN) <= node.keys() <= STORED_SLOTS.keys()


def result_class(node: dict[str, Any]) -> str | None:
    """The class of an object that is a tool result wherever it stands, be it valid or not."""
    content = node.get("content")
    if node.keys() <= _RESULT_KEYS and isinstance(content, list) and all(map(_tag, content)):
        return RESULT
    if is_stored_form(node):
        return STORED
    if _TAGS.get(_tag(node)) == _AS_BLOCK and TOOL_USE_ID in node:
        return _AS_BLOCK
    is_marked = not _MARKS.isdisjoint(node)
    if is_marked and isinstance(content, list):
        return _among(RESULTS, node) if _tag(node) not in _TAGS else None
    if "type" in node or "role" in node:
        return None
    # The properties of a JSON Schema may have these keys too, but never a flag or a list under them.
    if is_marked and node.keys() <= _RESULT_KEYS and not any(map(_tag, node.values())):
        return RESULT
    for key, items in node.items():
        blocks = [item for item in items if _tag(item) in _TAGS] if isinstance(items, list) else []
        is_mcps = bool(blocks) and all(_tag(block) in BLOCK_CLASSES and _is_block(block) for block in blocks)
        if is_mcps and meant_key(key, RESULT, 0.8) == "content":
            return _among(RESULTS, node)
    return None


def is_sampling_message(node: Any) -> bool:
    content = node.get("content") if isinstance(node, dict) and "role" in node else None
    blocks = content if isinstance(content, list) else [content]
    return bool(blocks) and all(map(_is_block, blocks))


def is_tagged_block(node: dict[str, Any]) -> bool:
    name = _TAGS.get(_tag(node))
    return name is not None and node.keys() <= CLASSES[name].slots.keys()


def resembled_class(node: dict[str, Any]) -> str | None:
    """The class that a whole record is, or is a faulty copy of. Most of its keys must then be that class's."""
    likeliest = class_of(node, None)
    if not node or is_valid(node, likeliest):
        return likeliest
    for name in (likeliest, *RESULTS):
        info, has_tag = CLASSES[name], _TAGS.get(_tag(node)) == name
        keys = {meant_key(key, name, 0.8) for key in node if key != "type" or has_tag} - {None}
        required = {key for key, slot in info.slots.items() if slot.required}
        has_core = has_tag or (bool(keys & required) and len(required - keys) <= 1)
        is_result = name in RESULTS and (len(keys) > 2 or any(meant_key(key, name, 1) in _MARKS for key in node))
        if (len(keys) * 2 > len(node) and (has_core or is_result)) or (has_tag and required <= keys):
            return name
    return RESULT if isinstance(node.get("content"), list) and "type" not in node else None


class Entry(NamedTuple):
    """One record to check. `findings` are those that only the records around it could show.

    `is_nested` is true for one that was found inside another.
    """

    data: Any
    place: Place
    class_name: str
    is_nested: bool = False
    findings: tuple[Finding, ...] = ()
