"""The fields that a schema edit has added to a result. The wrapper carries them along in `mcp_fields`."""

from typing import Any

from toolresult_types import CallToolResult, ToolResultContent
from toolresult_types._support import CLASSES

from .._content.blocks import tag_of

_HANDLED = ("content", "structuredContent", "isError", "_meta", "resultType", "type", "toolUseId")


def added_fields(data: dict[str, Any], cls: type) -> dict[str, Any]:
    """Those of the data that the class declares."""
    added = (key for key in CLASSES[cls.__name__].slots if key not in _HANDLED)
    return {key: data[key] for key in added if data.get(key) is not None}


def added_fields_of(result: dict[str, Any]) -> dict[str, Any]:
    is_block = result.get("type") == tag_of(ToolResultContent)
    return added_fields(result, ToolResultContent if is_block else CallToolResult)
