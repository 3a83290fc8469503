"""The attributes of a ToolResult, read from an MCP result."""

from typing import Any

from toolresult_types import CallToolResult, ToolResultContent, ValidationError
from toolresult_types._json import parse
from toolresult_types._reflection import CLASSES
from toolresult_types._wording import near_miss, pointer

from .._content.blocks import Block, is_blank, to_part
from .._content.outputs import to_data
from .._content.parts import check_block_payload
from .stand_ins import restored
from .write import visible_texts

_RESULT_CLASSES = (CallToolResult, ToolResultContent)


def is_mcp_object(value: object, classes: tuple[type, ...] = _RESULT_CLASSES) -> bool:
    """Whether the value is one of our `classes`, or of their namesakes in the mcp SDK, 1.x or 2.x."""
    names = {cls.__name__ for cls in classes}
    return isinstance(value, classes) or any(
        cls.__name__ in names and cls.__module__.partition(".")[0] in ("mcp", "mcp_types")
        for cls in type(value).__mro__
    )


def wire_form(value: Any) -> Any:
    """The JSON data of one of our objects or of the SDK's."""
    if hasattr(value, "model_dump"):
        return to_data(value.model_dump(by_alias=True, exclude_none=True), "result")
    return value.to_dict()


def read_result(value: Any) -> dict[str, Any]:
    # CallToolResult is the wider class, so it reads MCP's own ToolResultContent too, which ours narrows.
    result = CallToolResult.from_dict(wire_form(value) if is_mcp_object(value) else value)
    _refuse_misspelled_keys(result)
    blocks = [restored(block.to_dict(), index) for index, block in enumerate(result.content)]
    for index, block in enumerate(blocks):
        check_block_payload(block, "content", index)
    shows_nothing = all(map(is_blank, blocks))
    texts = [block["text"] for block in visible_texts(blocks)]
    error = texts[0] if result.is_error and texts else None
    # An error that cannot be taken off the front stays a part, and then so must all that follows it.
    may_take = error is None or (texts.count(error) == 1 and _leading_text(blocks) == error)
    if error is not None and may_take:
        del blocks[0]
    leading = _leading_text(blocks) if may_take else None
    output, model_output = result.structured_content, None
    if output is None:
        if leading or (leading == "" and len(result.content) == 1):
            output = blocks.pop(0)["text"]
    elif leading and leading.strip():
        del blocks[0]
        model_output = None if _repeats(leading, output) else leading
    elif not shows_nothing:
        model_output = ""
    return {
        "output": output,
        "success": not result.is_error,
        "error": error,
        "metadata": result.meta,
        "content": [to_part(block, index) for index, block in enumerate(blocks)] or None,
        "model_output": model_output,
    }


def _refuse_misspelled_keys(result: CallToolResult) -> None:
    """`is_error: true` would otherwise turn a failure into a success."""
    slots = CLASSES[CallToolResult.__name__].slots
    for key, value in result.extra.items():
        meant = near_miss(key, slots, 1) if value else None
        if meant and meant != "resultType" and getattr(result, slots[meant].attribute) is None:
            raise ValidationError(f'expected "{meant}"; dump an SDK object with by_alias=True', pointer(key))


def _leading_text(blocks: list[Block]) -> str | None:
    is_plain = bool(blocks) and blocks[0]["type"] == "text" and blocks[0].keys() == {"type", "text"}
    return blocks[0]["text"] if is_plain else None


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
