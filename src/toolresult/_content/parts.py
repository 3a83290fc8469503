"""Check a ToolResult's parts against the schema."""

from typing import Any

from toolresult_types import ToolResultRecord, ValidationError
from toolresult_types._json import within
from toolresult_types._reflection import CLASSES
from toolresult_types._wording import describe

from .outputs import to_data
from .payload import Payload, is_data_uri, read_payload

Part = dict[str, Any]

MEDIA_TYPES = tuple(info.slots["type"].constant for info in CLASSES.values() if {"data", "url"} <= info.slots.keys())
"""The tags of the parts that have bytes or a URL."""


def checked_parts(content: object) -> list[Part]:
    """JSON-ready copies of the parts, except that the `data` of each is a Payload."""
    if content is None:
        return []
    if not isinstance(content, list | tuple):
        raise ValidationError(f"expected a list of parts, found {describe(content)}", "/content")
    # Payloads are checked apart, so that bytes need not be encoded for the schema's sake.
    hollow = [part | {"data": ""} if _has_data(part) else part for part in content]
    ToolResultRecord.from_dict({"success": True, "content": hollow})
    parts: list[Part] = to_data(hollow, "content")
    for index, (given, part) in enumerate(zip(content, parts, strict=True)):
        if _has_data(given):
            part["data"], mime = _read(given["data"], index, "data")
            if mime:
                part["mime"] = to_data(mime, "content")
        elif (url := url_of(part)) and is_data_uri(url):
            _read(url, index, "image_url" if "image_url" in part else "url")
        elif part["type"] == "resource":
            check_block_payload(part, "content", index)
        elif part["type"] == "mcp":
            check_block_payload(part["block"], "content", index, "block")
    return parts


def url_of(part: Part) -> str | None:
    if part["type"] == "image_url":
        address = part["image_url"]
        return address if isinstance(address, str) else str(address["url"])
    return part.get("url") if part["type"] in MEDIA_TYPES else None


def check_block_payload(block: dict[str, Any], *steps: str | int) -> None:
    """The schema's pattern lets through base64 that no decoder takes."""
    try:
        if block["type"] in ("image", "audio"):
            steps += ("data",)
            read_payload(block["data"])
        elif block["type"] == "resource" and not isinstance(block["resource"].get("text"), str):
            steps += ("resource", "blob")
            read_payload(block["resource"]["blob"])
    except ValidationError as error:
        raise within(error, *steps) from None


def _has_data(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in MEDIA_TYPES and part.get("data") is not None


def _read(data: object, index: int, key: str) -> tuple[Payload, str | None]:
    try:
        return read_payload(data)
    except ValidationError as error:
        raise within(error, "content", index, key) from None
