"""An MCP result as it came, in the stored form of the ToolResult that was read from it. Its bytes are stored once."""

from collections.abc import Callable
from typing import Any

from toolresult_types import EmbeddedResource

from .._content.blocks import MEDIA_BLOCKS, tag_of
from .._content.parts import Part, cleaned
from .json_rpc import fields


def without_payloads(original: dict[str, Any], parts: list[Part]) -> dict[str, Any]:
    """The index of a part stands for the base64 that it holds too."""
    indexes = {part["data"]: index for index, part in enumerate(parts) if isinstance(part.get("data"), str)}
    return _with_each_payload(
        original, lambda payload: indexes.get(payload, payload) if isinstance(payload, str) else payload
    )


def with_payloads(original: dict[str, Any], parts: list[Part]) -> dict[str, Any]:
    payloads = {index: part.get("data") for index, part in enumerate(parts)}
    return _with_each_payload(original, lambda index: payloads.get(index) if type(index) is int else index)


def _with_each_payload(original: dict[str, Any], swap: Callable[[Any], Any]) -> dict[str, Any]:
    """A copy. It tolerates any shape, since a stored form may have been edited."""
    copied: dict[str, Any] = cleaned(original)
    blocks = copied.get("content")
    for block in map(fields, blocks if isinstance(blocks, list) else ()):
        if str(block.get("type")) in MEDIA_BLOCKS and "data" in block:
            block["data"] = swap(block["data"])
        body = fields(block.get("resource"))
        if block.get("type") == tag_of(EmbeddedResource) and "blob" in body and "text" not in body:
            body["blob"] = swap(body["blob"])
    return copied
