"""Fit one request of any framework, with the checks that `fit_messages` runs on a conversation."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..._apis import ApiName, api_for
from ..._apis.api import Api
from ..._apis.labels import follows, from_call
from ..._apis.reading import Event, MessageBlock, MessageResult, Thinking
from ..._content.blocks import IMAGE
from ..._content.items import Item, Media, Text, left_out
from ..._content.warning import warn
from ..._conversation.history import conversation_for
from ..._conversation.mending import fitted
from ..._conversation.results import result_problems
from ..._conversation.turns import BETWEEN
from ..._conversation.window import token_problems
from ..._fit.types import Block
from .hook import Hook

_WINDOW_OF_UNKNOWN_MODEL = 128_000


class Destination(NamedTuple):
    """The model that a request goes to. `api` is None if the hook cannot tell."""

    api: ApiName | None
    model: str = ""
    framework_moves_media: bool = False

    def as_api(self) -> Api:
        return api_for(self.api or "openai_chat", self.model)

    @property
    def input_tokens(self) -> float:
        tokens = self.as_api().capabilities.input_tokens
        return _WINDOW_OF_UNKNOWN_MODEL if tokens == math.inf else tokens

    def takes_media_inside(self, *, failed: bool) -> bool:
        if self.api == "anthropic":
            return not failed
        return self.framework_moves_media or self.api == "openai_responses"


class AnsweredCall(NamedTuple):
    id: str
    tool: str
    failed: bool = False
    is_for_program: bool = False
    is_screenshot: bool = False
    framework_says_failure: bool = False

    @property
    def text_must_say_failure(self) -> bool:
        return self.failed and not self.framework_says_failure

    @property
    def title(self) -> str:
        return f"tool call {self.id} ({self.tool})"


class ThinkingBlock(Block[Any]):
    """Claude's, which it refuses once a message before it has changed."""


@dataclass(eq=False)
class Entry:
    """A framework's message, or a part of one. With a `call` it is a tool's result, and else it only counts."""

    blocks: list[Block[Any]]
    call: AnsweredCall | None = None


@dataclass
class Rewrite:
    """What a writer does with one entry."""

    blocks: list[Block[Any]] | None = None
    """Its new blocks, or None if it stays as it is. A block without a source is new."""
    assistant_says: str = ""
    user_shows: list[Block[Any]] = field(default_factory=list)
    """These two are new messages behind it, if they are not empty."""


def rewrites_for(hook: Hook, entries: list[Entry], destination: Destination) -> list[Rewrite]:
    """One for each entry."""
    messages = [{"entry": entry, "blocks": [*map(_node_for, _fitted_alone(hook, entry))]} for entry in entries]
    # Each picture has its size by now, and a screenshot keeps its own, since the model clicks by its pixels.
    limits = {name: limit for name, limit in hook.given_limits.items() if name != "image_pixels"}
    conversation = conversation_for(_api_of_entries(destination), messages, limits, hook.store)
    conversation, warnings = fitted(conversation, (result_problems, token_problems))
    rewrites = []
    for entry, message in zip(entries, conversation.messages, strict=True):
        blocks = [node["block"] for node in message.get("blocks", [])]
        rewrites.append(Rewrite(None if blocks == entry.blocks else blocks))
    warn(warnings + _move_media(entries, rewrites, destination))
    return rewrites


def _fitted_alone(hook: Hook, entry: Entry) -> list[Block[Any]]:
    call = entry.call
    if call is None or call.is_for_program or call.is_screenshot:
        return entry.blocks
    return hook.fitted(call.tool, entry.blocks, failed=call.text_must_say_failure)


def _api_of_entries(destination: Destination) -> Api:
    """The model's limits and prices, on messages that hold entries. Where media must stand is settled afterwards."""
    api = destination.as_api()
    capabilities = api.capabilities._replace(
        input_tokens=destination.input_tokens,
        takes_inside=lambda media, failed: True,
        has_error_flag=False,
        programs_take_media=True,
    )
    return api._replace(capabilities=capabilities, read=_read, block=_new_node, has_text_blocks=True)


def _node_for(block: Block[Any]) -> dict[str, Any]:
    """`size` is what the budgets measure."""
    item = block.item
    return {"block": block, "size": item.raw if isinstance(item, Media) else item.text}


def _new_node(item: Item, key: str = "") -> dict[str, Any]:
    return _node_for(Block(None, item))


def _read(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(messages):
        call: AnsweredCall | None = message["entry"].call
        is_left_whole = call is None or call.is_for_program
        found = []
        for number, node in enumerate(message.get("blocks", [])):
            block, path = node["block"], (index, "blocks", number)
            if isinstance(block, ThinkingBlock):
                yield Thinking(path)
            else:
                found.append(MessageBlock(block.item, path, is_foreign=block.is_foreign or is_left_whole))
        if call is None:
            yield from found
        elif found:
            result = MessageResult(call.id, call.text_must_say_failure, (index,), found, call.tool)
            result.is_for_program = call.is_for_program
            if call.is_screenshot:
                result.write_picture = _new_node
            yield result


def _move_media(entries: list[Entry], rewrites: list[Rewrite], destination: Destination) -> list[str]:
    """What a result cannot hold follows the last result of its turn. Gives a warning for each loss."""
    warnings: list[str] = []
    needs_assistant = destination.as_api().capabilities.kinds_beside_results is not None
    pairs = zip(entries, rewrites, strict=True)
    for _, group in itertools.groupby(pairs, lambda pair: pair[0].call is None):
        turn = list(group)
        last = turn[-1][1]
        for entry, rewrite in turn:
            last.user_shows += _take_media_out(entry, rewrite, destination, warnings)
        if last.user_shows and needs_assistant:
            last.assistant_says = BETWEEN
    return warnings


def _take_media_out(entry: Entry, rewrite: Rewrite, destination: Destination, warnings: list[str]) -> list[Block[Any]]:
    call = entry.call
    if call is None or call.is_for_program or call.is_screenshot:
        return []
    if destination.takes_media_inside(failed=call.failed):
        return []
    blocks = entry.blocks if rewrite.blocks is None else rewrite.blocks
    staying: list[Block[Any]] = []
    following: list[Block[Any]] = []
    for block in blocks:
        media = block.item
        if not isinstance(media, Media):
            staying.append(block)
        elif destination.api == "openai_chat" and media.url is not None and media.tag != IMAGE:
            note = left_out(media.label, "this API takes no file at a URL")
            warnings.append(f"{call.title}: {note.words}")
            staying.append(Block(None, note))
        else:
            label, _ = from_call(call.title, media)
            staying.append(Block(None, Text(follows(media))))
            following += [Block(None, label), block]
    if staying != blocks:
        rewrite.blocks = staying
    return following
