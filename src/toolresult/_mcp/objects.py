"""Tell the MCP objects of the mcp SDK, 1.x or 2.x, and of FastMCP, without importing either."""

from typing import Any, get_args

from toolresult_types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    TextResourceContents,
    ToolResultContent,
)

from .._content.outputs import class_names, stored_value


def _namesakes(*classes: type) -> list[str]:
    return [f"{package}.{cls.__name__}" for package in ("toolresult_types", "mcp", "mcp_types") for cls in classes]


FASTMCP_TOOL_RESULT = "fastmcp.ToolResult"
_FASTMCP_RESULTS = ["fastmcp.CallToolResult", FASTMCP_TOOL_RESULT]
RESULTS = [*_namesakes(CallToolResult, ToolResultContent), *_FASTMCP_RESULTS]
UNFINISHED = ["mcp_types.InputRequiredResult"]
BLOCKS = _namesakes(*get_args(ContentBlock))
RESOURCES = _namesakes(TextResourceContents, BlobResourceContents)
ATTACHMENTS = [f"{package}.{name}" for package in ("mcp", "fastmcp") for name in ("Image", "Audio", "File")]


def is_one_of(value: object, names: list[str]) -> bool:
    return not set(names).isdisjoint(class_names(type(value)))


def wire_form(value: Any) -> Any:
    """The JSON data of an MCP object."""
    if is_one_of(value, _FASTMCP_RESULTS):
        fields = {"structuredContent": value.structured_content, "_meta": value.meta}
        data = {"content": [wire_form(block) for block in value.content], "isError": getattr(value, "is_error", None)}
        data |= fields
    elif hasattr(value, "model_dump"):
        data = value.model_dump(by_alias=True, exclude_none=True)
    else:
        return value.to_dict()
    return stored_value(data, "result")
