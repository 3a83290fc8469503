"""Tell a record's class from its keys."""

import functools
from typing import Any, get_args

import toolresult_types
from toolresult_types import CallToolResult, ToolResultRecord
from toolresult_types._support import CLASSES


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

# Parts are left out: a block with a part's spelling, such as `mime`, is a faulty block.
_STANDALONE = tuple(
    name
    for name, info in CLASSES.items()
    if name == ToolResultRecord.__name__
    or (info.source == CLASSES[CallToolResult.__name__].source and any(slot.required for slot in info.slots.values()))
)
_KNOWN_KEYS = frozenset(key for info in CLASSES.values() for key in info.slots)


def class_of(data: Any, target: str | None) -> str:
    """The likeliest class, among those that `target` stands for if it is given."""
    candidates = NAMED[target] if target else _STANDALONE
    if len(candidates) == 1:
        return candidates[0]
    fields = data if isinstance(data, dict) else {}
    tag = fields.get("type")
    return _best(candidates, _KNOWN_KEYS.intersection(fields), tag[:100] if isinstance(tag, str) else None)


@functools.lru_cache(maxsize=1024)
def _best(candidates: tuple[str, ...], keys: frozenset[str], tag: str | None) -> str:
    def fit(name: str) -> tuple[bool, float, bool]:
        info = CLASSES[name]
        has_tag = tag is not None and "type" in info.slots and info.slots["type"].constant == tag
        missing = sum(slot.required and key not in keys for key, slot in info.slots.items())
        refused = 0 if info.is_open else len(keys - info.slots.keys())
        return has_tag, len(keys & info.slots.keys()) - missing / 2 - refused, name == CallToolResult.__name__

    return max(candidates, key=fit)
