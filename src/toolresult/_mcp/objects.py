"""Tell the MCP objects of the mcp SDK, 1.x or 2.x, and of FastMCP, without importing either."""

from typing import Any

from .._content.class_names import FASTMCP_RESULTS, RESULTS, UNFINISHED, class_names
from .._content.outputs import stored_value

__all__ = ["RESULTS", "UNFINISHED", "is_one_of", "wire_form"]


def is_one_of(value: object, names: list[str]) -> bool:
    return not set(names).isdisjoint(class_names(type(value)))


def wire_form(value: Any) -> Any:
    """The JSON data of an MCP object."""
    if is_one_of(value, FASTMCP_RESULTS):
        fields = {"structuredContent": value.structured_content, "_meta": value.meta}
        data = {"content": [wire_form(block) for block in value.content], "isError": getattr(value, "is_error", None)}
        data |= fields
    elif hasattr(value, "model_dump"):
        data = value.model_dump(by_alias=True, exclude_none=True)
    else:
        return value.to_dict()
    return stored_value(data, "result")
