"""All findings on one entry."""

import toolresult_types
from toolresult_files.findings import Finding, faults_as
from toolresult_types import ToolResultRecord, ValidationError
from toolresult_types._support import CLASSES

from .entry import Entry
from .nodes import walk
from .protocol import check_protocol, takes_null
from .rules import LINTS, NULL_FIELD, checks_for

_STORED_SOURCE = CLASSES[ToolResultRecord.__name__].source


def judge(entry: Entry, protocol: str | None) -> list[Finding]:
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
