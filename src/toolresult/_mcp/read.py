"""An MCP result as content, and as the attributes of a ToolResult."""

from dataclasses import dataclass
from typing import Any

from toolresult_types import CallToolResult, TextContent, ToolResultContent, ValidationError
from toolresult_types._support import CLASSES, near_miss, parse, pointer, within

from .._content.attributes import Attributes
from .._content.blocks import (
    IS_ERROR,
    RESULT_SLOTS,
    RESULT_TYPE,
    STRUCTURED_CONTENT,
    TOOL_USE_ID,
    other_fields,
    read_block,
    tag_of,
)
from .._content.items import Content, Item, Text, is_blank, texts_for_model, to_text, words
from .._content.parts import cleaned, part_of
from .revisions import UNFINISHED_TYPES, restored

_HANDLED = ("content", STRUCTURED_CONTENT, IS_ERROR, "_meta", RESULT_TYPE, "type", TOOL_USE_ID)


@dataclass(slots=True, eq=False, repr=False)
class McpResult:
    """A valid result, and its blocks as items. `repairs` say what it took to make it valid."""

    result: CallToolResult
    items: list[Item]
    repairs: tuple[str, ...] = ()


def read_mcp(data: Any) -> McpResult:
    """Raises ValidationError unless the JSON data or the CallToolResult is sound."""
    result = data if type(data) is CallToolResult else checked_result(data)
    return McpResult(result, _read_blocks(result))


def checked_result(data: Any) -> CallToolResult:
    """CallToolResult is the wider class, so it reads MCP's own ToolResultContent too, which ours narrows."""
    if isinstance(data, dict):
        refuse_unfinished(data.get(RESULT_TYPE))
    return CallToolResult.from_dict(data)


def refuse_unfinished(result_type: object) -> None:
    if result_type in UNFINISHED_TYPES:
        message = f'expected a finished result, found "{result_type}"; the call has no result yet'
        raise ValidationError(message, "/resultType")


def _refuse_misspelled_keys(result: CallToolResult) -> None:
    """`is_error: true` would otherwise turn a failure into a success."""
    for key, value in result.extra.items():
        meant = near_miss(key, RESULT_SLOTS, 1) if value else None
        if meant and meant != RESULT_TYPE and getattr(result, RESULT_SLOTS[meant].attribute) is None:
            raise ValidationError(f'expected "{meant}"; dump an SDK object with by_alias=True', pointer(key))


def _read_blocks(result: CallToolResult) -> list[Item]:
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


def content_from(mcp: McpResult, with_structured: bool = False) -> Content:
    """The blocks as they came. Unless it is asked for, `structuredContent` is shown only if they show nothing."""
    result = mcp.result
    items = mcp.items
    data = result.structured_content
    if data is not None and all(map(is_blank, items)):
        items = [Text(to_text(cleaned(data))), *items]
    elif data is not None and with_structured and not _is_said(data, items):
        items = [*items, Text(to_text(cleaned(data)))]
    return Content(items, bool(result.is_error), data, result.meta, mcp.repairs)


def added_keys(cls: type) -> list[str]:
    """Those that a schema edit has added to a result's class. A ToolResult carries their values in `mcp_fields`."""
    return [key for key in CLASSES[cls.__name__].slots if key not in _HANDLED]


def _added_fields_of(result: CallToolResult) -> dict[str, Any]:
    is_block = result.extra.get("type") == tag_of(ToolResultContent)
    keys = added_keys(ToolResultContent if is_block else CallToolResult)
    data = result.to_dict() if keys else {}
    return {key: data[key] for key in keys if data.get(key) is not None}


def attributes_from(mcp: McpResult) -> Attributes:
    """The attributes of the ToolResult that gives these blocks back."""
    result = mcp.result
    items = list(mcp.items)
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
    return Attributes(
        output=output,
        success=not result.is_error,
        error=error,
        metadata=result.meta,
        content=parts or None,
        model_output=model_output,
        mcp_fields=_added_fields_of(result) or None,
    )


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
