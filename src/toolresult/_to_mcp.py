"""A result as MCP content. These blocks are also what every model API is shown."""

from typing import Any, Protocol

from toolresult_types import CallToolResult, ToolResultContent, ValidationError
from toolresult_types._reflection import CLASSES
from toolresult_types._wording import describe

from ._blocks import Block, encoded, is_blank, is_for_model, text_block, to_block
from ._downgrade import downgraded
from ._parts import checked_parts
from ._revisions import REVISIONS, check_revision, is_before, requires
from ._values import to_data, to_text

NO_OUTPUT = "[no output]"
_SLOTS = CLASSES[CallToolResult.__name__].slots


class Wrapper(Protocol):
    """ToolResult, or another library's class with the same attributes."""

    output: Any
    success: bool
    error: Any
    metadata: Any
    content: Any
    model_output: Any


def error_text(result: Wrapper) -> str | None:
    return None if result.error is None else to_text(to_data(result.error, "error"))


def metadata_of(result: Wrapper) -> dict[str, Any]:
    metadata = to_data(result.metadata or {}, "metadata")
    if not isinstance(metadata, dict):
        raise ValidationError(f"expected an object, found {describe(metadata)}", "/metadata")
    return metadata


def visible_texts(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block["type"] == "text" and is_for_model(block) and not is_blank(block)]


def content_blocks(result: Wrapper, left_out: list[str] | None = None) -> list[Block]:
    """The error, then the output or what replaces it, then the parts. `left_out` collects notes on media."""
    blocks = [to_block(part, index) for index, part in enumerate(checked_parts(result.content))]
    field = "output" if result.model_output is None else "model_output"
    shown = getattr(result, field)
    text = None if shown is None else to_text(to_data(shown, field, [] if left_out is None else left_out))
    is_hidden = field == "model_output" and not (text or "").strip()
    error = None if result.success else error_text(result)
    if text and not is_hidden and text != error:
        blocks.insert(0, text_block(text))
    if error and error.strip():
        _put_first(error, blocks)
    if is_hidden and all(map(is_blank, blocks)):
        # With nothing else to read, a client would show the model the hidden structuredContent.
        blocks.insert(0, text_block(NO_OUTPUT))
    return [text_block("")] if text == "" and not blocks else blocks


def _put_first(error: str, blocks: list[Block]) -> None:
    """Make the error the first text that the model sees, without saying it twice."""
    texts = visible_texts(blocks)
    said = next((block for block in texts if block["text"] == error), None)
    if said is None:
        blocks.insert(0, text_block(error))
    elif said is not texts[0]:
        blocks.insert(0, blocks.pop(blocks.index(said)))


def _fields(result: Wrapper, blocks: list[Block], *, any_json: bool) -> dict[str, Any]:
    output = to_data(result.output, "output")
    is_structured = isinstance(output, dict) or (any_json and not isinstance(output, str))
    return {
        "content": [encoded(block) for block in blocks],
        "structuredContent": output if is_structured else None,
        "isError": None if result.success else True,
        "_meta": metadata_of(result) or None,
    }


def to_call_tool_result(result: Wrapper, protocol: str | None) -> CallToolResult:
    check_revision(protocol)
    blocks = content_blocks(result)
    if protocol is not None:
        blocks = [downgraded(block, protocol, index) for index, block in enumerate(blocks)]
    any_json = protocol is not None and not is_before(protocol, _SLOTS["structuredContent"], "any_json_since")
    result_type = "complete" if requires(protocol or max(REVISIONS), _SLOTS["resultType"]) else None
    return CallToolResult.from_dict(_fields(result, blocks, any_json=any_json) | {"resultType": result_type})


def to_tool_result_content(result: Wrapper, tool_use_id: str) -> ToolResultContent:
    fields = _fields(result, content_blocks(result) or [text_block(NO_OUTPUT)], any_json=False)
    tag = CLASSES[ToolResultContent.__name__].slots["type"].constant
    return ToolResultContent.from_dict(fields | {"type": tag, "toolUseId": to_data(tool_use_id, "toolUseId")})
