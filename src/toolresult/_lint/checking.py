"""Check the tool results among one file's values: by the schema, by a revision of MCP, and by the rules."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import toolresult_types
from toolresult_files.findings import Finding, Tally, faults_as
from toolresult_files.reading import read_values
from toolresult_files.records import Keys, Value
from toolresult_types import ToolResultRecord, ValidationError
from toolresult_types._support import CLASSES, SlotInfo, describe

from .._mcp.faults import NULL_FIELD
from .._mcp.nodes import Node, walk
from .._mcp.revisions import FINISHED_TYPE, UNFINISHED_TYPES, is_before, requires
from .classes import REQUIRED_KEYS, Entry
from .entries import find_entries
from .rules import LINTS, checks_for
from .search import LOG_KEYS
from .transcripts import check_transcripts

RESULT_KEYS = Keys(known=REQUIRED_KEYS, in_logs=LOG_KEYS)

_STORED_SOURCE = CLASSES[ToolResultRecord.__name__].source


class ToolResults(NamedTuple):
    """Checks the tool results that it finds. `Dataset` is its counterpart for the user's own schema."""

    class_name: str | None = None
    protocol: str | None = None
    api: str | None = None
    model: str | None = None

    def conflict(self) -> bool:
        return self.api is not None and (self.class_name, self.protocol) != (None, None)

    def check_file(self, stream: io.BufferedReader, file: str, is_in_folder: bool = False) -> Iterator[Finding | Tally]:
        return self.check_values(read_values(stream, file, RESULT_KEYS), file)

    def check_values(self, values: Iterable[Value | Finding], file: str | None) -> Iterator[Finding | Tally]:
        if self.api:
            yield from check_transcripts(values, file, self.api, self.model)
            return
        for item in find_entries(values, file, self.class_name):
            if isinstance(item, Entry):
                yield Tally.CHECKED
                yield from check_entry(item, self.protocol)
            else:
                yield item


def check_entry(entry: Entry, protocol: str | None) -> list[Finding]:
    """An invalid record gets its faults. A valid one gets the revision's errors, then warnings."""
    place = entry.place
    try:
        instance = getattr(toolresult_types, entry.class_name).from_dict(entry.data)
    except ValidationError:
        from toolresult_types._faults import targets  # Most runs never need it.

        return [*faults_as(targets[entry.class_name], entry.data, place), *entry.findings]
    # The stored form writes its nulls, and never travels over MCP.
    is_stored = CLASSES[entry.class_name].source == _STORED_SOURCE
    faults = dict(check_protocol(instance, entry.data, protocol)) if protocol and not is_stored else {}
    findings = [place.at(path).error("protocol", message) for path, message in faults.items()]
    for node in walk(instance, entry.data):
        for rule, check in checks_for(node.name):
            for path, message, _ in check(node):
                if rule == NULL_FIELD and (is_stored or node.path + path in faults or takes_null(node, path, protocol)):
                    continue
                findings.append(place.at(node.path + path).warning(rule, message, is_key=LINTS[rule].is_about_key))
    return [*findings, *entry.findings]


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
