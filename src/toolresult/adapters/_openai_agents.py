"""The OpenAI Agents SDK. Its hook sees each request's items in the shape of the Responses API."""

import contextlib
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText
from agents.run import CallModelData, ModelInputData

from toolresult_types import AudioContent, EmbeddedResource

from .._apis.openai import RESPONSES, file_name_of, read_part
from .._apis.reading import MessageBlock, MessageResult, fields, node_at
from .._content.blocks import IMAGE, read_block, tag_of
from .._content.cache import Cache
from .._content.items import Item, Media, Text
from .._content.warning import warn
from .._conversation.history import Conversation
from .._conversation.mending import fitted
from .._conversation.window import token_problems
from .._convert.values import read_value
from .._fit.cutting import json_in
from .._fit.types import Block
from .._lint.repairing import repaired
from ._delivery import Delivery, Hook, block_holding, foreign, one_text
from ._wrapping import Tool, is_native, off_the_loop, wrapped

_OUTPUTS = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)
_Output = str | list[Any] | None
_MOST_REMEMBERED_BYTES = 128_000_000
# The SDK dumps every field of a block, so these tell one from a tool's own JSON.
_KEYS_OF_A_DUMPED_BLOCK = {"type", "annotations", "meta"}
_DUMPED_TYPES = (tag_of(EmbeddedResource), tag_of(AudioContent))


def adapt(function: Tool, delivery: Delivery) -> Tool:
    def finish(value: Any, arguments: object) -> Any:
        if is_native(value, _OUTPUTS) or _are_output_dicts(value):
            return _fitted_outputs(delivery, function, value)
        items = delivery.fit_content(function, read_value(value).for_model(), failure_media="inside").content.items
        return one_text(items) or [*map(_output, items)]

    return wrapped(function, finish)


def _fitted_outputs(delivery: Delivery, tool: Tool, value: Any) -> Any:
    """The same object if it needs no change."""
    outputs = value if isinstance(value, list | tuple) else [value]
    return delivery.fit_blocks(tool, [*map(_read_output, outputs)], _output) or value


def _read_output(output: Any) -> Block[Any]:
    if isinstance(output, str):
        return Block(output, Text(output))
    # But for its type, it is a part of the Responses API.
    part = {**fields(output), "type": f"input_{fields(output)['type']}"}
    found = read_part(part, ())
    return foreign(output) if found.is_foreign else block_holding(output, found.item)


def _are_output_dicts(value: Any) -> bool:
    """The SDK also takes its outputs as dicts. Without media among them, they may as well be data."""
    dicts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(each, dict) and _is_output_dict(each) for each in dicts):
        return False
    return any(each["type"] != "text" for each in dicts)


def _is_output_dict(fields: dict[Any, Any]) -> bool:
    for cls in _OUTPUTS:
        if fields.get("type") == cls.model_fields["type"].default and fields.keys() <= cls.model_fields.keys():
            with contextlib.suppress(ValueError):
                return bool(cls.model_validate(fields))
    return False


def _output(item: Item) -> Any:
    if not isinstance(item, Media):
        return ToolOutputText(text=item.text)
    if item.tag == IMAGE:
        # This SDK's class lacks the API's "original".
        detail: Any = "high" if item.detail == "original" else item.detail
        return ToolOutputImage(image_url=item.address(), detail=detail)
    if item.url is not None:
        return ToolOutputFileContent(file_url=item.url)
    return ToolOutputFileContent(file_data=item.address(), filename=file_name_of(item))


class FitFilter:
    def __init__(self, hook: Hook) -> None:
        self._hook = hook
        # The same results come again with every request.
        self._outputs: Cache[_Output] = Cache(_MOST_REMEMBERED_BYTES, lambda output: 1000 + len(str(output)))

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        return replace(data.model_data, input=await off_the_loop(self._fitted_items, data.model_data.input))

    def _fitted_items(self, given: list[Any]) -> list[Any]:
        """Calls and results are not paired, since the start of the history may be on the server."""
        items = list(given)
        conversation = Conversation(RESPONSES, given, self._hook.limits, spill=self._hook.spill)
        for result in conversation.history.results:
            # A screenshot of the computer tool keeps its size, since the model clicks by its pixels.
            if result.write_picture is None and (output := self._output_for(result, given)):
                (index,) = result.path
                items[int(index)] = {**fields(given[int(index)]), "output": output}
        conversation, warnings = fitted(replace(conversation, messages=items), (token_problems,))
        warn(warnings)
        return list(conversation.messages)

    def _output_for(self, result: MessageResult, items: list[Any]) -> _Output:
        def fit() -> _Output:
            blocks = [_read_part(items, block) for block in result.inside]
            return self._hook.fit_blocks(result.name or result.id, blocks, lambda item: RESPONSES.block(item, ""))

        output = fields(node_at(items, result.path)).get("output")
        return self._outputs.recall((result.id, _fingerprint(output)), fit)


def _read_part(items: list[Any], found: MessageBlock) -> Block[Any]:
    source = None if found.wrap else node_at(items, found.path)  # An output that is one string has no part.
    if found.is_foreign:
        return foreign(source)
    if isinstance(found.item, Text) and (item := _mcp_block_in(found.item.text)):
        return Block(source, item if item.for_model else Text(""), fault="it is a block of MCP as JSON text")
    return block_holding(source, found.item)


def _mcp_block_in(text: str) -> Item | None:
    """The SDK writes a file or a recording from an MCP server as JSON text, base64 and all."""
    data = json_in(text) if '"annotations"' in text else None
    if not isinstance(data, dict) or not data.keys() >= _KEYS_OF_A_DUMPED_BLOCK:
        return None
    if data["type"] not in _DUMPED_TYPES:
        return None
    result, _ = repaired({"content": [data]})
    return read_block(result.content[0])


def _fingerprint(node: Any) -> Hashable:
    if isinstance(node, list | tuple):
        return tuple(map(_fingerprint, node))
    if isinstance(node, dict):
        return tuple((key, _fingerprint(value)) for key, value in node.items())
    return hash(str(node))
