"""The hook of the OpenAI Agents SDK. It sees each request's items in the shape of Responses, whatever the API."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel
from agents.run import CallModelData, ModelInputData

from toolresult_types import AudioContent, EmbeddedResource

from ..._apis import ApiName
from ..._apis.openai import RESPONSES, read_part, screenshot_output
from ..._apis.reading import Fields, MessageBlock, MessageResult, content_blocks, fields, node_at, string
from ..._content.blocks import read_block, tag_of
from ..._content.items import Item, Media, Text
from ..._conversation.history import history_of
from ..._fit.cutting import json_in
from ..._fit.types import Block
from ..._lint.repairing import repaired
from .._delivery import block_holding, foreign, written, written_as_blocks
from .._wrapping import off_the_loop
from .agent_tools import equip
from .hook import Hook
from .request import AnsweredCall, Destination, Entry, ThinkingBlock, rewrites_for

# The SDK dumps every field of a block, so these tell one from a tool's own JSON.
_KEYS_OF_A_DUMPED_BLOCK = {"type", "annotations", "meta"}
_DUMPED_TYPES = (tag_of(EmbeddedResource), tag_of(AudioContent))
# `result` is the base64 of a picture that the model drew.
_KEYS_THAT_ARE_NO_TEXT = ("result", "provider_data")


class FitFilter:
    def __init__(self, hook: Hook, agents: Iterable[Agent[Any]]) -> None:
        self._hook = hook
        for agent in agents:
            if not isinstance(agent, Agent):
                raise TypeError(f"openai_agents_filter takes agents, not a {type(agent).__name__}")
            equip(agent, hook, converts=True)

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        equip(data.agent, self._hook, converts=False)
        items = await off_the_loop(self._fitted, data.model_data.input, _destination_of(data.agent.model))
        return replace(data.model_data, input=items)

    def _fitted(self, given: list[Any], destination: Destination) -> list[Any]:
        entries = _entries_in(given)
        items = []
        for item, entry, rewrite in zip(given, entries, rewrites_for(self._hook, entries, destination), strict=True):
            if rewrite.blocks is None:
                items.append(item)
            elif entry.call:  # Else it is stale thinking.
                items.append({**fields(item), "output": _output_for(entry.call, rewrite.blocks)})
            if rewrite.assistant_says:
                items.append({"role": "assistant", "content": rewrite.assistant_says})
            if rewrite.user_shows:
                items.append({"role": "user", "content": written_as_blocks(rewrite.user_shows, _part_for)})
        return items


def _destination_of(model: Any) -> Destination:
    """Which API serves a mere name is up to the run's provider, which a filter cannot see."""
    if isinstance(model, str):
        return Destination(None, model)
    api: ApiName | None = None
    if isinstance(model, OpenAIResponsesModel):
        api = "openai_responses"
    elif isinstance(model, OpenAIChatCompletionsModel):
        api = "openai_chat"
    return Destination(api, string(getattr(model, "model", None)))


def _entries_in(items: list[Any]) -> list[Entry]:
    history = history_of(RESPONSES.read(items), has_error_flag=False)
    results = {result.path: result for result in history.results}
    entries = []
    for index, item in enumerate(items):
        if result := results.get((index,)):
            entries.append(Entry([_read_part(items, found) for found in result.inside], _call_of(result)))
        else:
            entries.append(Entry(_blocks_of(fields(item))))
    return entries


def _call_of(result: MessageResult) -> AnsweredCall:
    is_screenshot = result.write_picture is not None
    return AnsweredCall(result.id, result.name or result.id, False, result.is_for_program, is_screenshot)


def _blocks_of(item: Fields) -> list[Block[Any]]:
    """For an item that is no result."""
    if "role" in item:
        return [Block(item, found.item) for found in content_blocks(item, "content", (), read_part)]
    text = Text(str({key: value for key, value in item.items() if key not in _KEYS_THAT_ARE_NO_TEXT}))
    author = string(fields(item.get("provider_data")).get("model"))
    if item.get("type") == "reasoning" and "claude" in author.lower():
        return [ThinkingBlock(item, text)]
    return [Block(item, text)]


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


def _output_for(call: AnsweredCall, blocks: list[Block[Any]]) -> Any:
    picture = blocks[0].item
    if call.is_screenshot and isinstance(picture, Media):
        return screenshot_output(picture)
    return written(blocks, _part_for)


def _part_for(item: Item) -> Any:
    return RESPONSES.block(item, "")
