"""Whatever a tool returned, as content or as a ToolResult. A sloppy MCP result is repaired on the way."""

from dataclasses import replace
from typing import Any

from toolresult_types import CallToolResult, ToolResultRecord, ValidationError

from ._content.items import Content, Item, Note, Text
from ._convert.class_names import ATTACHMENTS, RESOURCES, is_one_of
from ._convert.markers import NestedResult, ShownAndStored
from ._convert.mcp_objects import attached_item, mcp_data, nested_result, wire_form
from ._convert.table import set_mcp_converter
from ._convert.values import ConvertedResult
from ._mcp.read import checked_result, read_result
from ._result import ToolResult, attributes_for, stored_form


class Returned:
    """What a tool returned, converted once for a model and for the stored form. So a figure is drawn once.

    `content` is what `ToolResult.of(value)` holds for a model. That result is built only for the stored form.
    """

    def __init__(self, value: Any, with_structured: bool = False) -> None:
        self._value = value
        self._mcp_data = mcp_data(value)
        self._converted: ConvertedResult | None = None
        if self._mcp_data is not None:
            self.content = _mcp_content(self._mcp_data, with_structured)
        elif value is None:
            # A model reads it as JSON's null, but it is stored as no output.
            self.content = Content([Text("null")], data="null")
        else:
            self._attributes = attributes_for(value)
            self._converted = ConvertedResult(self._attributes)
            self.content = self._converted.for_model()

    def stored_form(self) -> dict[str, Any]:
        """The same as `result_of(value).to_dict()`."""
        if self._mcp_data is not None:
            return _mcp_result(self._mcp_data).to_dict()
        if self._converted is None:
            return ToolResult.of(self._value).to_dict()
        is_result = isinstance(self._value, ToolResult | ToolResultRecord)
        result = ToolResult.of(self._value) if is_result else ToolResult(*self._attributes)
        has_own_to_dict = type(result).to_dict is not ToolResult.to_dict
        return result.to_dict() if has_own_to_dict else stored_form(result, self._converted)


def content_of(value: Any, with_structured: bool = False) -> Content:
    """What a value holds for a model. One that is a `Returned` already is not converted again."""
    if type(value) is CallToolResult:
        try:
            return read_result(value, with_structured)  # It is checked already.
        except ValidationError:
            pass  # Such as base64 that no decoder takes, which is repaired below.
    if isinstance(value, Returned):
        return value.content
    return Returned(value, with_structured).content


def result_of(value: Any) -> ToolResult:
    """`ToolResult.of(value)`, with a sloppy MCP result repaired."""
    data = mcp_data(value)
    if data is None:
        return ToolResult.of(value)
    return _mcp_result(data)


def _mcp_content(data: Any, with_structured: bool) -> Content:
    try:
        return read_result(checked_result(data), with_structured)
    except ValidationError:
        result, changes = _repaired(data)
    return replace(read_result(result, with_structured), losses=changes)


def _mcp_result(data: Any) -> ToolResult:
    try:
        return ToolResult.from_mcp(data)
    except ValidationError:
        result, _ = _repaired(data)
    return ToolResult.from_mcp(result)


def _repaired(data: Any) -> tuple[CallToolResult, tuple[str, ...]]:
    from toolresult_files.findings import Place

    from ._lint.repairing import repaired

    result, changes = repaired(data, Place(None))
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
        result, changes = _repaired(mcp_data(value))
    shown = nested_result(result).shown
    notes = [Note(change) for change in changes]
    return ShownAndStored(NestedResult(shown.values + notes, shown.failed), wire_form(value))


set_mcp_converter(_convert_mcp_object)
