"""A conversation in any API's shape, as its calls, its results and its other blocks."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._apis.api import Api, Speaker
from .._apis.labels import parse_follow_up, parse_label, placeholders_in
from .._apis.limits import Limits
from .._apis.reading import (
    Event,
    Malformed,
    MessageBlock,
    MessageResult,
    Path,
    Thinking,
    ToolCall,
    fields,
    message_index,
)
from .._content.items import Media, Text
from .._fit.store import Spill


class History(NamedTuple):
    """`own` is the media of the user and the assistant."""

    calls: list[ToolCall]
    results: list[MessageResult]
    own: list[MessageBlock]
    thinking: list[Path]
    malformed: list[Malformed]


def history_of(events: Iterable[Event]) -> History:
    history = History([], [], [], [], [])
    names: dict[str, str] = {}
    turns: list[list[MessageResult]] = []
    since_call: list[MessageResult] = []
    previous: Event | None = None
    label: tuple[MessageResult, MessageBlock] | None = None
    for event in events:
        if isinstance(event, Malformed):
            history.malformed.append(event)
            continue
        labelled, label = label, None
        if isinstance(event, Thinking):
            history.thinking.append(event.path)
        elif isinstance(event, ToolCall):
            history.calls.append(event)
            names[event.id] = event.name
            since_call = []
        elif isinstance(event, MessageResult):
            event.name = event.name or names.get(event.id, "")
            if not _continues_turn(event, previous, has_calls=bool(names)):
                turns.append([])
            turns[-1].append(event)
            since_call.append(event)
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


def _continues_turn(result: MessageResult, previous: Event | None, *, has_calls: bool) -> bool:
    """In a list without calls, only a shared message shows that results in blocks belong to one turn."""
    if not isinstance(previous, MessageResult) or previous.is_servers:
        return False
    is_message = len(result.path) == 1
    return has_calls or is_message or message_index(result.path) == message_index(previous.path)


def _read_follow_up(
    block: MessageBlock, text: str, results: list[MessageResult]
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


def _owner(results: list[MessageResult], call_id: str, tool: str) -> MessageResult | None:
    """Calls may lack ids. Then it is the first result that still waits for media."""
    candidates = [result for result in results if result.id == call_id and (call_id or result.name == tool)]
    for result in candidates[:-1]:
        if _announced_media(result) > len(result.after):
            return result
    return candidates[-1] if candidates else None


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

    @functools.cached_property
    def history(self) -> History:
        return history_of(self.api.read(self.messages))

    @functools.cached_property
    def speakers(self) -> list[Speaker]:
        return [self.api.speaker(fields(message)) for message in self.messages]

    @functools.cached_property
    def starts_on_server(self) -> bool:
        """Whether the messages go on from a history that the server keeps."""
        return self.names_stored_history or Speaker.SERVER in self.speakers
