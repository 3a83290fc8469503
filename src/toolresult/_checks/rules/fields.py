"""Rules on keys and on small values."""

import datetime
import re

from toolresult_types._support import pointer, quoted

from ..classes import meant_key
from ..nodes import Node, find_scalars
from .problem import DROP, Mend, Problem, Problems

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?", re.ASCII)
_LARGEST_EXACT_INTEGER = 2**53


def null_field(node: Node) -> Problems:
    for key, value in node.data.items():
        if value is None and key in node.info.slots:
            message = "null in an optional field, which strict clients refuse; leave the key out"
            yield Problem(pointer(key), message, Mend("left out the null", {key: DROP}))


def near_miss_key(node: Node) -> Problems:
    slots = node.info.slots
    for key in node.data:
        meant = None if key in slots else meant_key(key, node.name, 0.8)
        # Beside the key that it resembles, only another spelling of that key is suspect.
        if meant and (meant not in node.data or meant_key(key, node.name, 1)):
            effect = "see a success" if meant == "isError" and not node.data.get(meant) else "ignore it"
            message = f"unknown key, so readers will {effect}; did you mean {quoted(meant)}?"
            yield Problem(pointer(key), message, _renamed(node, key, meant))


def _renamed(node: Node, key: str, meant: str) -> Mend | None:
    value, present = node.data[key], node.data.get(meant)
    if meant == "isError" and value is not None:
        failed = any(says_yes(each) for name, each in node.data.items() if meant_key(name, node.name, 0.8) == meant)
        # An `error` key may hold the message, which must stay.
        stays = not isinstance(value, bool) and not meant_key(key, node.name, 1)
        return Mend(f"read as {quoted(meant)}", {meant: failed} | ({} if stays else {key: DROP}))
    if value is None or value == present:
        return Mend(f"left out this spelling of {quoted(meant)}, which adds nothing", {key: DROP})
    return Mend(f"renamed to {quoted(meant)}", {key: DROP, meant: value}) if present is None else None


def says_yes(flag: object) -> bool:
    """In doubt it does, so that no failure becomes a success."""
    return flag.strip().lower() not in ("", "0", "false", "no", "none", "null") if isinstance(flag, str) else bool(flag)


def uri_scheme(node: Node) -> Problems:
    for key, uri in node.texts("UriText"):
        if not _SCHEME.match(uri):
            yield Problem(pointer(key), f"{quoted(uri)} has no scheme; begin it with one, such as https: or file:")


def _moment(text: str) -> datetime.datetime | None:
    try:
        # Python takes any character between the date and the time, and ISO 8601 only T.
        return datetime.datetime.fromisoformat(text) if re.fullmatch(r"[\dW-]+(T\S+)?", text) else None
    except ValueError:
        return None


def timestamp(node: Node) -> Problems:
    for key, text in node.texts("TimestampText"):
        if not _moment(text):
            yield Problem(pointer(key), f"{quoted(text)} is not ISO 8601; write it as 2026-01-31T09:30:00Z")


def timestamp_zone(node: Node) -> Problems:
    for key, text in node.texts("TimestampText"):
        if (moment := _moment(text)) and moment.tzinfo is None:
            effect = "so the TypeScript SDK refuses the whole result; write it as 2026-01-31T09:30:00Z"
            yield Problem(pointer(key), f"{quoted(text)} has no time zone, {effect}")


def meta_key(node: Node) -> Problems:
    for key in node.data.get("_meta") or ():
        if not _META_KEY.fullmatch(key):
            message = "this key breaks MCP's naming rule; write it like com.example/trace-id"
            yield Problem(pointer("_meta", key), message)


def _is_unsafe_integer(value: object) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER


def unsafe_integer(node: Node) -> Problems:
    for path in () if node.path else find_scalars(node.data, _is_unsafe_integer):
        yield Problem(path, "an integer that JavaScript would round; write it as a string")
