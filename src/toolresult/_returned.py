"""Whatever a tool returned, as content or as a ToolResult. A sloppy MCP result is repaired on the way."""

from dataclasses import replace
from typing import Any

from toolresult_types import CallToolResult, ValidationError

from ._content.centre import Content, Note
from ._content.markers import ShownAndStored
from ._content.outputs import register
from ._content.wrapper import read_wrapper
from ._mcp.objects import BLOCKS, RESULTS, wire_form
from ._mcp.read import checked_result, mcp_data, nested_result, read_result
from ._result import ToolResult, attributes_for


def content_of(value: Any, with_structured: bool = False) -> Content:
    """What `ToolResult.of(value)` holds for a model, without building that result. A sloppy MCP result is repaired."""
    data = None if type(value) is CallToolResult else mcp_data(value)
    if data is None and type(value) is not CallToolResult:
        return read_wrapper(attributes_for("null" if value is None else value), with_hidden=False)
    try:
        return read_result(value if data is None else checked_result(data), with_structured)
    except ValidationError:
        result, changes = _repaired(value)
    return replace(read_result(result, with_structured), losses=changes)


def result_of(value: Any) -> ToolResult:
    """`ToolResult.of(value)`, with a sloppy MCP result repaired."""
    try:
        return ToolResult.of(value)
    except ValidationError:
        if mcp_data(value) is None:
            raise
    return ToolResult.from_mcp(_repaired(value)[0])


def _repaired(value: Any) -> tuple[CallToolResult, tuple[str, ...]]:
    from ._checks.finding import Place
    from ._checks.repair import repaired

    result, changes = repaired(mcp_data(value), Place(None))
    return result, tuple(f"its {change.path} was repaired: {change.message}" for change in changes)


def _nested_or_repaired(value: Any) -> ShownAndStored:
    try:
        return nested_result(value)
    except ValidationError:
        result, changes = _repaired(value)
    pieces = nested_result(result).shown
    return ShownAndStored(pieces._replace(values=[*pieces.values, *map(Note, changes)]), wire_form(value))


register(*((name, _nested_or_repaired) for name in RESULTS + BLOCKS))
