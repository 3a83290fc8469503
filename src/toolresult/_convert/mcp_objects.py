"""Read MCP's objects: ours, the mcp SDK's of 1.x or 2.x, and FastMCP's. Neither of those packages is imported."""

from dataclasses import replace
from typing import Any

from toolresult_types import CallToolResult, EmbeddedResource, ValidationError

from .._content.blocks import IS_ERROR, RESULT_SLOTS, STRUCTURED_CONTENT, tag_of
from .._content.items import Item, Note, is_blank
from .._content.mime import UNKNOWN, actual_type
from .._content.parts import Part, cleaned, part_of, read_parts
from .._content.payload import Payload, first_bytes
from .._mcp.read import McpResult, content_from, read_mcp
from .class_names import ATTACHMENTS, BLOCKS, FASTMCP_RESULTS, MCP_RESULTS, UNFINISHED, is_one_of
from .markers import NestedResult, Restated, ShownAndStored
from .outputs import stored_value


def wire_form(value: Any) -> Any:
    """The JSON data of an MCP object."""
    if is_one_of(value, FASTMCP_RESULTS):
        fields = {STRUCTURED_CONTENT: value.structured_content, "_meta": value.meta}
        data = {"content": [wire_form(block) for block in value.content], IS_ERROR: getattr(value, "is_error", None)}
        data |= fields
    elif hasattr(value, "model_dump"):
        data = value.model_dump(by_alias=True, exclude_none=True)
        if data.get(IS_ERROR) is False and not value.model_fields_set & {IS_ERROR, RESULT_SLOTS[IS_ERROR].attribute}:
            del data[IS_ERROR]  # It is the SDK's default, and did not come with the result.
    else:
        return value.to_dict()
    return stored_value(data, "result")


def read_mcp_object(value: Any) -> McpResult | None:
    """The result that an MCP object is, or that one or more blocks make. None for any other value.

    A sloppy one is repaired.
    """
    data = value if type(value) is CallToolResult else _mcp_data(value)
    if data is None:
        return None
    try:
        return read_mcp(data)
    except ValidationError:
        from .._mcp.repair import repair_in_place  # Most programs never need the rules.

        result, repairs = repair_in_place(stored_value(_mcp_data(value), "result"))
    return replace(read_mcp(result), repairs=tuple(repair.summary for repair in repairs))


def _mcp_data(value: Any) -> Any:
    if is_one_of(value, MCP_RESULTS + UNFINISHED):
        return wire_form(value)
    blocks = value if isinstance(value, list | tuple) else [value]
    if blocks and all(is_one_of(block, BLOCKS) for block in blocks):
        return {"content": [wire_form(block) for block in blocks]}
    return None


def nested_result(value: Any) -> Item | ShownAndStored:
    """An MCP object inside an output is stored whole, and a model gets what it may see of it."""
    if is_one_of(value, ATTACHMENTS):
        return read_parts([attached_part(value)])[0]
    if hasattr(value, "model_dump") and not hasattr(value, "to_dict"):
        stored = stored_value(value.model_dump(by_alias=True), "output")
    else:
        stored = wire_form(value)
    mcp = read_mcp_object(value)
    if mcp is None:  # The contents of a resource, without their block.
        mcp = read_mcp({"content": [{"type": tag_of(EmbeddedResource), "resource": cleaned(wire_form(value))}]})
    content = content_from(mcp)
    values: list[Any] = [item for item in content.items if not is_blank(item)]
    leading_data = content.leading_data()
    if leading_data is not None and content.items[0].for_model:
        values[0] = leading_data
    values += [Note(repair) for repair in mcp.repairs]
    hides_data = content.data is not None and leading_data is None
    hides_blocks = not all(item.for_model for item in content.items)
    marker = ShownAndStored if hides_data or hides_blocks or _has_meta(stored) else Restated
    return marker(NestedResult(values, content.failed), stored)


def _has_meta(data: Any) -> bool:
    if isinstance(data, dict):
        return bool(data.get("_meta")) or any(map(_has_meta, data.values()))
    return isinstance(data, list) and any(map(_has_meta, data))


def attached_part(helper: Any) -> Part | None:
    """The part for a server library's Image, Audio or File, whose type is often just a default."""
    if not is_one_of(helper, ATTACHMENTS):
        return None
    block = wire_form(_attached_block(helper))
    body = block.get("resource", {})
    if "text" in body:
        body["blob"] = Payload(body.pop("text").encode()).base64()
    (item,) = read_mcp({"content": [block]}).items
    part = part_of(item, 0)
    if "data" in part:
        actual = actual_type(first_bytes(part["data"]), part.get("mime"), part.get("name"))
        if actual != UNKNOWN:
            part["mime"] = actual
    return part


def _attached_block(helper: Any) -> Any:
    if hasattr(helper, "to_image_content"):
        return helper.to_image_content()
    if hasattr(helper, "to_audio_content"):
        return helper.to_audio_content()
    return helper.to_resource_content()
