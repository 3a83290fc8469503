"""An MCP result as content, and as the attributes of a ToolResult."""

from typing import Any

from toolresult_types import CallToolResult, EmbeddedResource, TextContent, ValidationError
from toolresult_types._support import CLASSES, near_miss, parse, pointer, within

from .._content.attributes import Attributes
from .._content.blocks import other_fields, read_block, tag_of
from .._content.centre import Content, Item, Text, is_blank, texts_for_model, words
from .._content.class_names import ATTACHMENTS, BLOCKS, RESULTS, UNFINISHED
from .._content.markers import NestedResult, ShownAndStored
from .._content.mime import UNKNOWN, actual_type
from .._content.outputs import stored_value, to_text
from .._content.parts import Part, cleaned, part_of, read_parts
from .._content.payload import Payload, first_bytes
from .objects import is_one_of, wire_form
from .revisions import UNFINISHED_TYPES
from .stand_ins import restored

_SLOTS = CLASSES[CallToolResult.__name__].slots


def mcp_data(value: Any) -> Any:
    """The result that an MCP object is, or that one or more blocks make, as JSON data. None for any other value."""
    if is_one_of(value, RESULTS + UNFINISHED):
        return wire_form(value)
    blocks = value if isinstance(value, list | tuple) else [value]
    if blocks and all(is_one_of(block, BLOCKS) for block in blocks):
        return {"content": [wire_form(block) for block in blocks]}
    return None


def checked_result(data: Any) -> CallToolResult:
    """CallToolResult is the wider class, so it reads MCP's own ToolResultContent too, which ours narrows."""
    if isinstance(data, dict):
        refuse_unfinished(data.get("resultType"))
    return CallToolResult.from_dict(data)


def refuse_unfinished(result_type: object) -> None:
    if result_type in UNFINISHED_TYPES:
        message = f'expected a finished result, found "{result_type}"; the call has no result yet'
        raise ValidationError(message, "/resultType")


def _refuse_misspelled_keys(result: CallToolResult) -> None:
    """`is_error: true` would otherwise turn a failure into a success."""
    for key, value in result.extra.items():
        meant = near_miss(key, _SLOTS, 1) if value else None
        if meant and meant != "resultType" and getattr(result, _SLOTS[meant].attribute) is None:
            raise ValidationError(f'expected "{meant}"; dump an SDK object with by_alias=True', pointer(key))


def _items(result: CallToolResult) -> list[Item]:
    refuse_unfinished(result.result_type)
    if result.extra:
        _refuse_misspelled_keys(result)
    items: list[Item] = []
    try:
        for block in result.content:
            if getattr(block, "meta", None):
                block = restored(block, len(items))
            items.append(read_block(block))
    except ValidationError as error:
        raise within(error, "content", len(items)) from None
    return items


def read_result(result: CallToolResult, with_structured: bool = False) -> Content:
    """The blocks as they came. Unless it is asked for, `structuredContent` is shown only if they show nothing."""
    items, data = _items(result), result.structured_content
    if data is not None and all(map(is_blank, items)):
        items.insert(0, Text(to_text(cleaned(data))))
    elif data is not None and with_structured and not _is_said(data, items):
        items.append(Text(to_text(cleaned(data))))
    return Content(items, bool(result.is_error), data, result.meta)


def attributes_from(result: CallToolResult) -> Attributes:
    """The attributes of the ToolResult that gives these blocks back."""
    items = _items(result)
    shows_nothing = all(map(is_blank, items))
    texts = [words(item) for item in texts_for_model(items)]
    error = texts[0] if result.is_error and texts else None
    # An error that cannot be taken off the front stays a part, and then so must all that follows it.
    may_take = error is None or (texts.count(error) == 1 and _leading_text(items) == error)
    if error is not None and may_take:
        del items[0]
    leading = _leading_text(items) if may_take else None
    output, model_output = result.structured_content, None
    if output is None:
        if leading or (leading == "" and len(result.content) == 1):
            output = words(items.pop(0))
    elif leading and leading.strip():
        del items[0]
        model_output = None if _repeats(leading, output) else leading
    elif not shows_nothing:
        model_output = ""
    parts = [part_of(item, index) for index, item in enumerate(items)]
    return Attributes(output, not result.is_error, error, result.meta, parts or None, model_output)


def _leading_text(items: list[Item]) -> str | None:
    """The first item's words, if its block has nothing else."""
    if not items:
        return None
    block = items[0].origin
    if isinstance(block, TextContent) and not other_fields(block, "type", "text"):
        return block.text
    return None


def _is_said(structured: Any, items: list[Item]) -> bool:
    return any(_repeats(words(item) or "", structured) for item in texts_for_model(items))


def _repeats(text: str, structured: Any) -> bool:
    try:
        return text == structured or _same_json(parse(text), structured)
    except ValidationError:
        return False


def _same_json(left: Any, right: Any) -> bool:
    """Like `==`, except that true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same_json(item, right[key]) for key, item in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_same_json, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def nested_result(value: Any) -> ShownAndStored:
    """An MCP object inside an output is stored whole, and a model gets what it may see of it."""
    if hasattr(value, "model_dump") and not hasattr(value, "to_dict"):
        stored = stored_value(value.model_dump(by_alias=True), "output")
    else:
        stored = wire_form(value)
    data = mcp_data(value)
    if not data:  # The contents of a resource, without their block.
        data = {"content": [{"type": tag_of(EmbeddedResource), "resource": wire_form(value)}]}
    content = read_result(checked_result(cleaned(data)))
    values: list[Any] = [item for item in content.items if not is_blank(item)]
    leading_data = content.leading_data()
    if leading_data is not None and content.items[0].for_model:
        values[0] = leading_data
    return ShownAndStored(NestedResult(values, content.failed), stored)


def attached_part(helper: Any) -> Part | None:
    """The part for a server library's Image, Audio or File, whose type is often just a default."""
    if not is_one_of(helper, ATTACHMENTS):
        return None
    block = wire_form(_attached_block(helper))
    body = block.get("resource", {})
    if "text" in body:
        body["blob"] = Payload(body.pop("text").encode()).base64()
    (item,) = _items(checked_result({"content": [block]}))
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


def attached_item(helper: Any) -> Item:
    return read_parts([attached_part(helper)])[0]
