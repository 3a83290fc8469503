"""A conversation in any API's shape, as its calls, its results and its other blocks."""

import bisect
import functools
import math
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._apis.api import Api, Speaker
from .._apis.labels import ERROR, parse_follow_up, parse_label, placeholders_in
from .._apis.limits import Limits
from .._apis.reading import (
    Event,
    Malformed,
    MessageBlock,
    MessageResult,
    Path,
    ServerStep,
    Thinking,
    ToolCall,
    fields,
    message_index,
)
from .._content.items import Media, Text
from .._fit.defaults import SHARE_OF_TURN, limits_for
from .._fit.store import Spill


class History(NamedTuple):
    """`own` is the media of the user and the assistant."""

    calls: list[ToolCall]
    results: list[MessageResult]
    own: list[MessageBlock]
    thinking: list[Path]
    malformed: list[Malformed]
    server_steps: list[ServerStep]

    def thinking_between(self, after: Path, before: Path) -> range:
        """By their numbers in `thinking`."""
        return range(bisect.bisect(self.thinking, after), bisect.bisect(self.thinking, before))

    def thinking_behind(self, block: Path) -> range:
        """In the rest of that block's message."""
        return self.thinking_between(block, (message_index(block) + 1,))


_ResultsByCall = dict[tuple[str, str], deque[MessageResult]]


def _call_key(call_id: str, tool: str) -> tuple[str, str]:
    return call_id, "" if call_id else tool


def history_of(events: Iterable[Event], *, has_error_flag: bool) -> History:
    history = History([], [], [], [], [], [])
    calls: dict[str, ToolCall] = {}
    turns: list[list[MessageResult]] = []
    since_call: _ResultsByCall = defaultdict(deque)
    previous: Event | None = None
    label: tuple[MessageResult, MessageBlock] | None = None
    for event in events:
        if isinstance(event, Malformed):
            history.malformed.append(event)
            continue
        labelled, label = label, None
        if isinstance(event, Thinking):
            history.thinking.append(event.path)
        elif isinstance(event, ServerStep):
            history.server_steps.append(event)
        elif isinstance(event, ToolCall):
            history.calls.append(event)
            calls[event.id] = event
            since_call.clear()
        elif isinstance(event, MessageResult):
            _complete(event, calls.get(event.id), has_error_flag=has_error_flag)
            if not _continues_turn(event, previous, has_calls=bool(calls)):
                turns.append([])
            turns[-1].append(event)
            since_call[_call_key(event.id, event.name)].append(event)
            history.results.append(event)
        elif labelled and not isinstance(event.item, Text):
            owner, event.label = labelled
            owner.after.append(event)
        elif isinstance(event.item, Text):
            label = _read_follow_up(event, event.item.text, since_call)
        elif isinstance(event.item, Media) or event.fault:
            history.own.append(event)
        previous = event
    for turn in turns:
        end = turn[-1].end or turn[-1].path
        for result in turn:
            result.end = end
    return history


def _complete(result: MessageResult, call: ToolCall | None, *, has_error_flag: bool) -> None:
    """With what its call and its text say of it."""
    if call is not None:
        result.call = call
        result.name = result.name or call.name
        result.is_for_program = result.is_for_program or call.program is not None
    first = result.inside[0].item
    if not has_error_flag and isinstance(first, Text) and first.text.startswith(ERROR):
        result.failed = True


def _continues_turn(result: MessageResult, previous: Event | None, *, has_calls: bool) -> bool:
    """In a list without calls, only a shared message shows that results in blocks belong to one turn."""
    if not isinstance(previous, MessageResult) or previous.is_servers:
        return False
    is_message = len(result.path) == 1
    return has_calls or is_message or message_index(result.path) == message_index(previous.path)


def _read_follow_up(
    block: MessageBlock, text: str, results: _ResultsByCall
) -> tuple[MessageResult, MessageBlock] | None:
    """A note is given to its result. A label is returned with its result, since the media comes next."""
    line = parse_follow_up(text) if results else None
    owner = line and _owner(results, line.call_id, line.tool)
    if not line or not owner:
        return None
    if parse_label(line.rest):
        return owner, block
    owner.after.append(MessageBlock(Text(line.rest), block.path, wrap=block.wrap, is_foreign=True))
    return None


def _owner(results: _ResultsByCall, call_id: str, tool: str) -> MessageResult | None:
    """Calls may lack ids. Then it is the first result that still waits for media."""
    candidates = results.get(_call_key(call_id, tool))
    if not candidates:
        return None
    while len(candidates) > 1 and _announced_media(candidates[0]) <= len(candidates[0].after):
        candidates.popleft()
    return candidates[0]


def _announced_media(result: MessageResult) -> int:
    texts = (block.item.text for block in result.inside if isinstance(block.item, Text))
    return sum(not placeholder.is_attached for text in texts for placeholder in placeholders_in(text))


@dataclass(frozen=True, eq=False)
class Conversation:
    """The messages are read when a check first needs them, so not at all behind the last fix."""

    api: Api
    messages: Sequence[Any]
    limits: Limits
    names_stored_history: bool = False
    spill: Spill | None = None
    is_dry_run: bool = False
    """Whether its problems are only to be named."""
    window: float = math.inf
    """The tokens above which the caller is warned, if no limit keeps it below them."""
    turn_tokens: float = math.inf
    """What the results of one turn may have together."""

    @functools.cached_property
    def history(self) -> History:
        return history_of(self.api.read(self.messages), has_error_flag=self.api.capabilities.has_error_flag)

    @functools.cached_property
    def speakers(self) -> list[Speaker]:
        return [self.api.speaker(fields(message)) for message in self.messages]

    @functools.cached_property
    def starts_on_server(self) -> bool:
        """Whether the messages go on from a history that the server keeps."""
        return self.names_stored_history or Speaker.SERVER in self.speakers


def conversation_for(
    api: Api, messages: Sequence[Any], given: Mapping[str, int | None], spill: Spill | None
) -> Conversation:
    """Under the limits that the caller has `given`, and the defaults for the others."""
    limits = limits_for(api.capabilities, given, spill)
    conversation = Conversation(api, messages, limits, spill=spill)
    if "total_tokens" in given:
        return conversation
    # The newest turn is never given up, so by default it has to fit.
    turn_tokens = math.inf if "tokens" in given else limits.total_tokens * SHARE_OF_TURN
    return replace(conversation, window=api.capabilities.input_tokens, turn_tokens=turn_tokens)
