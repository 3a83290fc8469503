"""Decide, once for all APIs, what a model should see of a result."""

from typing import Any, NamedTuple, get_args

from toolresult_types import ContentBlock, ToolResultRecord
from toolresult_types._reflection import CLASSES

from .._content.blocks import is_blank, is_for_model
from .._content.outputs import to_text
from .._mcp.read import is_mcp_object, wire_form
from .._mcp.write import NO_OUTPUT, Wrapper, content_of, output_data
from .._result import ToolResult
from .items import Item, read_block

_SHOWN_TO_USER = "[the result was shown to the user]"
_FAILED = "[the tool failed and gave no message]"


class View(NamedTuple):
    """`items` is never empty. `data` is the output if it is an object and its JSON is the first item."""

    failed: bool
    items: list[Item]
    data: dict[str, Any] | None
    left_out: list[str]


def view_of(result: Any) -> View:
    wrapper = _as_wrapper(result)
    content = content_of(wrapper)
    left_out = content.left_out
    blocks = [block for block in content.blocks if not is_blank(block)]
    items = [item for block in blocks if is_for_model(block) for item in read_block(block)]
    if blocks and not items:
        items = [_SHOWN_TO_USER]
    if not wrapper.success:
        return View(True, items if any(isinstance(item, str) for item in items) else [_FAILED, *items], None, left_out)
    items = items or [NO_OUTPUT]
    data = output_data(wrapper, content) if wrapper.model_output is None else None
    return View(False, items, data if isinstance(data, dict) and items[0] == to_text(data) else None, left_out)


def _as_wrapper(result: Any) -> Wrapper:
    if is_mcp_object(result):
        return ToolResult.from_mcp(result)
    # Bare blocks would otherwise be written out as JSON, base64 and all.
    blocks = result if isinstance(result, list | tuple) else [result]
    if blocks and all(is_mcp_object(block, get_args(ContentBlock)) for block in blocks):
        return ToolResult.from_mcp({"content": [wire_form(block) for block in blocks]})
    if not isinstance(result, dict) and all(hasattr(result, name) for name in CLASSES[ToolResultRecord.__name__].slots):
        wrapper: Wrapper = ToolResult.from_dict(result.to_dict()) if isinstance(result, ToolResultRecord) else result
        return wrapper
    return ToolResult("null" if result is None else result)
