"""Whatever a tool returned, as content or as a ToolResult. A sloppy MCP result is repaired on the way."""

from dataclasses import replace
from typing import Any

from toolresult_types import CallToolResult, ValidationError

from ._content.centre import Content, Item, Note
from ._content.class_names import ATTACHMENTS, RESOURCES
from ._content.converters import set_mcp_converter
from ._content.markers import NestedResult, ShownAndStored
from ._content.wrapper import read_wrapper
from ._mcp.objects import is_one_of, wire_form
from ._mcp.read import attached_item, checked_result, mcp_data, nested_result, read_result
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


def _convert_mcp_object(value: Any) -> Item | ShownAndStored:
    """For an MCP object inside an output."""
    if is_one_of(value, ATTACHMENTS):
        return attached_item(value)
    if is_one_of(value, RESOURCES):
        return nested_result(value)
    try:
        return nested_result(value)
    except ValidationError:
        result, changes = _repaired(value)
    shown = nested_result(result).shown
    notes = [Note(change) for change in changes]
    return ShownAndStored(NestedResult(shown.values + notes, shown.failed), wire_form(value))


set_mcp_converter(_convert_mcp_object)
