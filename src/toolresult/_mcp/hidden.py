"""What a model may not see travels in the result's own `_meta`, the one place that clients do not show to theirs.

It is one object, with any of these keys:

- `output` is the hidden output.
- `blocks` has each block for the user, under the index that it would have had.
- `filler` is true if the first block is there only because clients show `_meta` when there is nothing else to read.
"""

import copy
import re
from collections.abc import Mapping
from typing import Any

from toolresult_types import CallToolResult, ContentBlock, TextContent, ToolResultContent, ValidationError

from .._content.blocks import HIDDEN_KEY, read_block
from .._content.items import NO_OUTPUT
from .._content.visible import FAILED

_FILLERS = (NO_OUTPUT, FAILED)


def hide(result: CallToolResult | ToolResultContent, output: Any, blocks: Mapping[int, ContentBlock]) -> None:
    """Take these blocks out of the result, and put them and the output into its `_meta`."""
    carried: dict[str, Any] = {}
    if output is not None:
        carried["output"] = output
    if blocks:
        carried["blocks"] = {str(index): block.to_dict() for index, block in blocks.items()}
    if not carried:
        return
    result.content = [block for index, block in enumerate(result.content) if index not in blocks]
    if all(isinstance(block, TextContent) and not block.text.strip() for block in result.content):
        result.content.insert(0, TextContent(text=FAILED if result.is_error else NO_OUTPUT))
        carried["filler"] = True
    result.meta = (result.meta or {}) | {HIDDEN_KEY: carried}


def revealed(result: CallToolResult) -> tuple[CallToolResult, Any] | None:
    """The result as it was before `hide`, and its hidden output. None if `hide` did not write it."""
    meta = dict(result.meta or {})
    carried = meta.pop(HIDDEN_KEY, None)
    if not isinstance(carried, dict) or not carried or not carried.keys() <= {"output", "blocks", "filler"}:
        return None
    output = carried.get("output")
    hidden_blocks = _blocks_for_the_user(carried.get("blocks", {}))
    if hidden_blocks is None or (output is not None and result.structured_content is not None):
        return None
    blocks = list(result.content)
    if carried.get("filler") and blocks and isinstance(blocks[0], TextContent) and blocks[0].text in _FILLERS:
        del blocks[0]
    for index in sorted(hidden_blocks):
        blocks.insert(index, hidden_blocks[index])
    before = copy.copy(result)
    before.content = blocks
    before.meta = meta
    return before, output


def _blocks_for_the_user(carried: object) -> dict[int, ContentBlock] | None:
    """Anyone can write the key, and what it holds must not become something that a model reads."""
    if not isinstance(carried, dict) or not all(re.fullmatch("[0-9]{1,9}", index) for index in carried):
        return None
    try:
        blocks = CallToolResult.from_dict({"content": list(carried.values())}).content
        items = [read_block(block) for block in blocks]
    except ValidationError:
        return None
    if any(item.for_model for item in items):
        return None
    return dict(zip(map(int, carried), blocks, strict=True))
