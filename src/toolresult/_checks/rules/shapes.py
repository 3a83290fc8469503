"""Repairs of what the schema refuses. The generated classes find these faults, so the problems here have no message."""

import contextlib
from typing import Any

from toolresult_types import (
    BlobResourceContents,
    EmbeddedResource,
    ResourceLink,
    TextResourceContents,
    ValidationError,
)
from toolresult_types._support import CLASSES, near_miss, parse, pointer, quoted

from ..._content.blocks import file_name, own_uri
from ..._content.items import to_text
from ..._content.mime import actual_type
from ..._content.payload import first_bytes
from ..classes import BLOCK_CLASSES, meant_key
from ..nodes import Node
from .fields import says_yes
from .problem import DROP, Mend, Problem, Problems, Unmendable
from .results import text_block

BODIES = (TextResourceContents.__name__, BlobResourceContents.__name__)
_BODY_KEYS = {key for name in BODIES for key in CLASSES[name].slots} - {"_meta"}
_FAILED_STATUSES = ("error", "errored", "fail", "failed", "failure")


def _mended(key: str, words: str, value: Any, **others: Any) -> Problem:
    return Problem(pointer(key), "", Mend(words, {key: value} | others))


def block_list(node: Node) -> Problems:
    content = node.data.get("content")
    if isinstance(content, list):
        if any(isinstance(item, list) for item in content):
            blocks = [block for item in content for block in (item if isinstance(item, list) else [item])]
            yield _mended("content", "made one list of the lists in it", blocks)
    elif content is None:
        if node.data.get("structuredContent") is None:
            yield _mended("content", "added an empty list", [])
    elif isinstance(content, dict) and ("type" in content or likely_tag(content)):
        yield _mended("content", "put the block in a list", [content])
    else:
        yield _mended("content", "made it a text block", [text_block(content)])


def error_flag(node: Node) -> Problems:
    flag = node.data.get("isError")
    if not isinstance(flag, bool | None):
        yield _mended("isError", f"read as {to_text(says_yes(flag))}", says_yes(flag))
    elif flag is None and (sign := _sign_of_failure(node.data)):
        yield _mended("isError", f"set to true, since {sign}", True)


def _sign_of_failure(data: dict[str, Any]) -> str | None:
    """How a result says that it failed in the words of another format, such as Bedrock's or LangChain's."""
    for key, value in data.items():
        name = key.lower()
        if name in ("success", "ok") and value is not None and not says_yes(value):
            return f"{key} is false"
        if name == "status" and isinstance(value, str) and value.strip().lower() in _FAILED_STATUSES:
            return f"{key} is {quoted(value)}"
    return None


def likely_tag(block: dict[str, Any]) -> str | None:
    """The type that a block states in another spelling, or else the only one that its keys allow."""
    if (stated := next((value for key, value in block.items() if key.lower() == "type"), None)) is not None:
        return near_miss(stated, BLOCK_CLASSES, 1) if isinstance(stated, str) else None
    if "data" in block:
        major = actual_type(first_bytes(block["data"]), None).partition("/")[0]
        return major if major in BLOCK_CLASSES and "data" in CLASSES[BLOCK_CLASSES[major]].slots else None
    tags = [
        tag
        for tag, name in BLOCK_CLASSES.items()
        if all(key in block for key, slot in CLASSES[name].slots.items() if slot.required and not slot.constant)
    ]
    return tags[0] if len(tags) == 1 else None


def block_tag(block: dict[str, Any]) -> Problems:
    stated = block.get("type")
    if isinstance(stated, str) and stated in BLOCK_CLASSES:
        return
    if tag := likely_tag(block):
        other_spellings = {key: DROP for key in block if key.lower() == "type" != key}
        yield Problem("/type", "", Mend(f"set to {quoted(tag)}", other_spellings | {"type": tag}))
    else:
        raise Unmendable("it has no type" if stated is None else "MCP has no such type")


def nesting(node: Node) -> Problems:
    """Fields that stand one level too high, or as Anthropic's do, one level too low."""
    data = node.data
    if node.name == EmbeddedResource.__name__ and "resource" not in data:
        body = {key: data[key] for key in data if any(meant_key(key, name, 1) in _BODY_KEYS for name in BODIES)}
        yield _mended("resource", "gathered its fields here", body, **dict.fromkeys(body, DROP))
    source = data.get("source")
    if "data" in node.info.slots and "data" not in data and isinstance(source, dict) and "data" in source:
        declared = {"mimeType": source["media_type"]} if "media_type" in source and "mimeType" not in data else {}
        yield _mended("data", "took it from source", source["data"], source=DROP, **declared)


def address(node: Node) -> Problems:
    if "uri" not in node.data and isinstance(node.data.get("url"), str):
        yield _mended("uri", "took it from url", node.data["url"], url=DROP)
    elif "uri" not in node.data and node.name in BODIES:
        yield _mended("uri", "made one up", own_uri(None, int(node.path.split("/")[2])))


def link_name(node: Node) -> Problems:
    if node.name == ResourceLink.__name__ and "name" not in node.data and isinstance(uri := node.data.get("uri"), str):
        yield _mended("name", "took it from uri", file_name(uri) or uri)


def scalar(node: Node) -> Problems:
    """A value in place of a text, and a text in place of a number."""
    for key, value in node.data.items():
        slot = node.info.slots.get(key)
        if slot and slot.required and slot.ranges == ("string",) and not isinstance(value, str):
            yield _mended(key, "wrote it as JSON text", to_text(value))
        elif slot and slot.ranges in (("integer",), ("float",)) and isinstance(value, str):
            with contextlib.suppress(ValidationError):
                if type(number := parse(value)) in (int, float):
                    yield _mended(key, "read it as a number", number)
