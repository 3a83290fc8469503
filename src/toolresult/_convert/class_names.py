"""Classes by their names, as "package.Class", so that their packages need not be imported."""

import functools
from typing import get_args

from toolresult_types import BlobResourceContents, CallToolResult, ContentBlock, TextResourceContents, ToolResultContent


@functools.lru_cache(maxsize=1024)
def class_names(cls: type) -> tuple[str, ...]:
    return tuple(f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in cls.__mro__)


MCP_PACKAGES = ("toolresult_types", "mcp", "mcp_types", "fastmcp")


def _namesakes(*classes: type) -> list[str]:
    return [f"{package}.{cls.__name__}" for package in ("toolresult_types", "mcp", "mcp_types") for cls in classes]


# MCP's objects: ours, those of the mcp SDK 1.x and 2.x, and FastMCP's.
FASTMCP_TOOL_RESULT = "fastmcp.ToolResult"
FASTMCP_RESULTS = ["fastmcp.CallToolResult", FASTMCP_TOOL_RESULT]
MCP_RESULTS = [*_namesakes(CallToolResult, ToolResultContent), *FASTMCP_RESULTS]
UNFINISHED = ["mcp_types.InputRequiredResult"]
BLOCKS = _namesakes(*get_args(ContentBlock))
RESOURCES = _namesakes(TextResourceContents, BlobResourceContents)
ATTACHMENTS = [f"{package}.{name}" for package in ("mcp", "fastmcp") for name in ("Image", "Audio", "File")]


def is_one_of(value: object, names: list[str]) -> bool:
    cls: type = type(value)
    return not set(names).isdisjoint(class_names(cls))
