"""What one protocol revision demands beyond the schema, read from the schema's annotations."""

from collections.abc import Iterator
from typing import Any

from toolresult_types._support import SlotInfo, describe

from .._mcp.revisions import FINISHED_TYPE, UNFINISHED_TYPES, is_before, requires
from .nodes import Node, walk


def check_protocol(instance: Any, data: Any, protocol: str) -> Iterator[tuple[str, str]]:
    """(path, message) for each fault. A slot that the revision lacks is an unknown key there, and may hold anything."""
    for node in walk(instance, data, lambda slot: not is_before(protocol, slot)):
        if is_before(protocol, node.info):
            name, since = node.name, node.info.annotations["since"]
            yield (
                node.path + ("/type" if "type" in node.info.slots else ""),
                f"{protocol} has no {name}; it came in {since}",
            )
            continue
        for key, slot in node.info.slots.items():
            if not is_before(protocol, slot) and (fault := _slot_fault(node, key, slot, protocol)):
                yield f"{node.path}/{key}", f"{protocol} {fault}"


def _slot_fault(node: Node, key: str, slot: SlotInfo, protocol: str) -> str | None:
    value = node.data.get(key)
    if value is None and requires(protocol, slot):
        return "requires this field"
    if key not in node.data:
        return None
    if "any_json_since" in slot.annotations:
        is_allowed = isinstance(value, dict) or not is_before(protocol, slot, "any_json_since")
        return None if is_allowed else f"takes only an object here, found {describe(value)}"
    if "finished" in slot.annotations and value not in (FINISHED_TYPE, *UNFINISHED_TYPES):
        return f'does not know {describe(value)} here; a finished result has "{FINISHED_TYPE}"'
    if isinstance(value, list) and is_before(protocol, slot, "list_since"):
        return "takes one value here, found a list"
    return "does not allow null here; leave the key out" if value is None else None


def takes_null(node: Node, path: str, protocol: str | None) -> bool:
    """Whether null is a value of the field at this path in the object, and not just its absence."""
    slot = node.info.slots[path[1:]]
    return (
        protocol is not None
        and "any_json_since" in slot.annotations
        and not is_before(protocol, slot, "any_json_since")
    )
