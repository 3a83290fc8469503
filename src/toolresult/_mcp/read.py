"""An MCP result as content, and as the attributes of a ToolResult."""

from dataclasses import dataclass
from typing import Any

from toolresult_types import CallToolResult, TextContent, ValidationError
from toolresult_types._support import near_miss, parse, pointer, within

from .._content.attributes import Attributes
from .._content.blocks import (
    IS_ERROR,
    RESULT_SLOTS,
    RESULT_TYPE,
    STRUCTURED_CONTENT,
    TOOL_RESULT,
    TOOL_USE_ID,
    other_fields,
    read_block,
)
from .._content.items import Content, Item, Text, is_blank, texts_for_model, to_text, words
from .._content.parts import cleaned, part_of
from .hidden import revealed
from .revisions import UNFINISHED_TYPES, restored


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


def attributes_from(mcp: McpResult) -> Attributes:
    """The attributes of the ToolResult that gives these blocks back."""
    result = mcp.result
    items = list(mcp.items)
    hidden_output = None
    if before_hiding := revealed(result):
        result, hidden_output = before_hiding
        items = _read_blocks(result)
    shows_nothing = all(map(is_blank, items))
    texts = [words(item) for item in texts_for_model(items)]
    error = texts[0] if result.is_error and texts else None
    # An error that cannot be taken off the front stays a part, and then so must all that follows it.
    may_take = error is None or (texts.count(error) == 1 and _leading_text(items) == error)
    if error is not None and may_take:
        del items[0]
    leading = _leading_text(items) if may_take else None
    output, model_output = result.structured_content, None
    if hidden_output is not None:
        output = hidden_output
        model_output = words(items.pop(0)) if leading and leading.strip() else ""
    elif output is None:
        if leading or (leading == "" and len(result.content) == 1):
            output = words(items.pop(0))
    elif leading and leading.strip():
        del items[0]
        model_output = None if _repeats(leading, output) else leading
    elif not shows_nothing:
        model_output = ""
    parts = [part_of(item, index) for index, item in enumerate(items)]
    original = _as_call_tool_result(mcp.result)
    return Attributes(
        output=output,
        success=not result.is_error,
        error=error,
        metadata=result.meta,
        content=parts or None,
        model_output=model_output,
        mcp_fields=other_fields_in(original) or None,
        mcp_original=cleaned(original),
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


def _as_call_tool_result(result: CallToolResult) -> dict[str, Any]:
    """Its JSON, without what made it a block of a sampling message."""
    data = result.to_dict()
    if data.get("type") == TOOL_RESULT:
        del data["type"]
        data.pop(TOOL_USE_ID, None)
    return data


def other_fields_in(result: dict[str, Any]) -> dict[str, Any]:
    """Unknown keys, and those that a schema edit has added. A ToolResult carries them in `mcp_fields`."""
    handled = ("content", STRUCTURED_CONTENT, IS_ERROR, RESULT_TYPE, "_meta")
    return {key: cleaned(value) for key, value in result.items() if key not in handled}
