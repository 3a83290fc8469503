"""A result as MCP content. These blocks are also what every model API is shown."""

from typing import Any, NamedTuple, Protocol

from toolresult_types import CallToolResult, ToolResultContent, ValidationError
from toolresult_types._reflection import CLASSES
from toolresult_types._wording import describe

from .._content.blocks import Block, encoded, is_blank, is_for_model, text_block, to_block
from .._content.outputs import to_data, to_text
from .._content.parts import checked_parts
from .revisions import REVISIONS, check_revision, is_before, requires
from .stand_ins import downgraded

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


class Content(NamedTuple):
    """`shown` is the data behind the output's text block, and `left_out` has the notes that stand for media in it."""

    blocks: list[Block]
    shown: Any
    left_out: list[str]


def error_text(result: Wrapper) -> str | None:
    return None if result.error is None else to_text(to_data(result.error, "error"))


def metadata_of(result: Wrapper) -> dict[str, Any]:
    metadata = to_data(result.metadata or {}, "metadata")
    if not isinstance(metadata, dict):
        raise ValidationError(f"expected an object, found {describe(metadata)}", "/metadata")
    return metadata


def visible_texts(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block["type"] == "text" and is_for_model(block) and not is_blank(block)]


def content_of(result: Wrapper) -> Content:
    """The error, then the output or what replaces it, then the parts."""
    blocks = [to_block(part, index) for index, part in enumerate(checked_parts(result.content))]
    field = "output" if result.model_output is None else "model_output"
    given = getattr(result, field)
    left_out: list[str] = []
    shown = to_data(given, field, left_out)
    text = None if given is None else to_text(shown)
    is_hidden = field == "model_output" and not (text or "").strip()
    error = None if result.success else error_text(result)
    if text and not is_hidden and text != error:
        blocks.insert(0, text_block(text))
    if error and error.strip():
        _put_first(error, blocks)
    if is_hidden and all(map(is_blank, blocks)):
        # With nothing else to read, a client would show the model the hidden structuredContent.
        blocks.insert(0, text_block(NO_OUTPUT))
    return Content([text_block("")] if text == "" and not blocks else blocks, shown, left_out)


def output_data(result: Wrapper, content: Content) -> Any:
    """The whole output as JSON data. Usually that is what is shown, and converting it is the costly step."""
    is_whole = result.model_output is None and not content.left_out
    return content.shown if is_whole else to_data(result.output, "output")


def _put_first(error: str, blocks: list[Block]) -> None:
    """Make the error the first text that the model sees, without saying it twice."""
    texts = visible_texts(blocks)
    said = next((block for block in texts if block["text"] == error), None)
    if said is None:
        blocks.insert(0, text_block(error))
    elif said is not texts[0]:
        blocks.insert(0, blocks.pop(blocks.index(said)))


def _fields(result: Wrapper, blocks: list[Block], output: Any, *, any_json: bool) -> dict[str, Any]:
    is_structured = isinstance(output, dict) or (any_json and not isinstance(output, str))
    return {
        "content": [encoded(block) for block in blocks],
        "structuredContent": output if is_structured else None,
        "isError": None if result.success else True,
        "_meta": metadata_of(result) or None,
    }


def to_call_tool_result(result: Wrapper, protocol: str | None) -> CallToolResult:
    check_revision(protocol)
    content = content_of(result)
    blocks = content.blocks
    if protocol is not None:
        blocks = [downgraded(block, protocol, index) for index, block in enumerate(blocks)]
    any_json = protocol is not None and not is_before(protocol, _SLOTS["structuredContent"], "any_json_since")
    result_type = "complete" if requires(protocol or max(REVISIONS), _SLOTS["resultType"]) else None
    fields = _fields(result, blocks, output_data(result, content), any_json=any_json)
    return CallToolResult.from_dict(fields | {"resultType": result_type})


def to_tool_result_content(result: Wrapper, tool_use_id: str) -> ToolResultContent:
    content = content_of(result)
    fields = _fields(result, content.blocks or [text_block(NO_OUTPUT)], output_data(result, content), any_json=False)
    tag = CLASSES[ToolResultContent.__name__].slots["type"].constant
    return ToolResultContent.from_dict(fields | {"type": tag, "toolUseId": to_data(tool_use_id, "toolUseId")})
