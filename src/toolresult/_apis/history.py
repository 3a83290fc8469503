"""A conversation in any API's shape, as its calls, results and other blocks, each with its path."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._content.items import Item, Media, Text, is_blank
from .labels import parse_follow_up, parse_label, placeholders_in

Path = tuple[str | int, ...]


@dataclass(slots=True, eq=False)
class Block:
    """One item, and the path of the block that holds it."""

    item: Item
    path: Path
    key: Path = ()
    """Where in the block the text or the bytes are."""
    wrap: Callable[[str], Any] | None = None
    """If the path is of one value and not of a block in a list, this makes that value from a text."""
    data: Any = None
    """The JSON value, if the text is there as one."""
    is_foreign: bool = False
    """True for what we cannot read or write, such as an uploaded file. It is never rewritten."""
    fault: str | None = None
    """Why the API refuses the way in which it is written."""
    label: "Block | None" = None
    """The line that names the call, for media behind the results."""


class ToolCall(NamedTuple):
    """`result_fields` are what its result must have beyond an ordinary one."""

    id: str
    name: str
    path: Path
    needs_result: bool = True
    result_fields: Mapping[str, Any] = {}


@dataclass(slots=True, eq=False)
class Result:
    """A tool result. `inside` are its own blocks, and `after` those that follow its turn under a label."""

    id: str
    failed: bool
    path: Path
    inside: list[Block]
    name: str = ""
    after: list[Block] = field(default_factory=list)
    end: Path = ()
    """The path behind which whatever follows its turn stands."""
    name_path: Path | None = None
    """Set if the API wants the tool's name there, and it is missing."""
    is_servers: bool = False
    """True if the vendor ran the tool, so that the result stands in the assistant's turn."""
    is_running: bool = False
    write_picture: Callable[[Media], Any] | None = None
    """Set if it holds one picture and nothing else. It makes the value at its block's path."""

    @property
    def title(self) -> str:
        return f"tool call {self.id} ({self.name})"

    @property
    def blocks(self) -> list[Block]:
        return self.inside + self.after

    @property
    def is_mute_failure(self) -> bool:
        return self.failed and all(is_blank(block.item) for block in self.inside)


class Thinking(NamedTuple):
    path: Path


REMOVE: Any = object()


class Malformed(NamedTuple):
    """A value that the API refuses, and the one to put in its place, or REMOVE."""

    path: Path
    reason: str
    mended: Any


Event = ToolCall | Result | Block | Thinking | Malformed


class History(NamedTuple):
    """`own` is the media of the user and the assistant."""

    calls: list[ToolCall]
    results: list[Result]
    own: list[Block]
    thinking: list[Path]
    malformed: list[Malformed]


def message_index(path: Path) -> int:
    return int(path[0])


def history_of(events: Iterable[Event]) -> History:
    history = History([], [], [], [], [])
    names: dict[str, str] = {}
    turns: list[list[Result]] = []
    since_call: list[Result] = []
    previous: Event | None = None
    label: tuple[Result, Block] | None = None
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
        elif isinstance(event, Result):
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


def _continues_turn(result: Result, previous: Event | None, *, has_calls: bool) -> bool:
    """In a list without calls, only a shared message shows that results in blocks belong to one turn."""
    if not isinstance(previous, Result) or previous.is_servers:
        return False
    is_message = len(result.path) == 1
    return has_calls or is_message or message_index(result.path) == message_index(previous.path)


def _read_follow_up(block: Block, text: str, results: list[Result]) -> tuple[Result, Block] | None:
    """A note is given to its result. A label is returned with its result, since the media comes next."""
    line = parse_follow_up(text) if results else None
    owner = line and _owner(results, line.call_id, line.tool)
    if not line or not owner:
        return None
    if parse_label(line.rest):
        return owner, block
    owner.after.append(Block(Text(line.rest), block.path, wrap=block.wrap, is_foreign=True))
    return None


def _owner(results: list[Result], call_id: str, tool: str) -> Result | None:
    """Calls may lack ids. Then it is the first result that still waits for media."""
    candidates = [result for result in results if result.id == call_id and (call_id or result.name == tool)]
    for result in candidates[:-1]:
        if _announced_media(result) > len(result.after):
            return result
    return candidates[-1] if candidates else None


def _announced_media(result: Result) -> int:
    texts = (block.item.text for block in result.inside if isinstance(block.item, Text))
    return sum(not placeholder.is_attached for text in texts for placeholder in placeholders_in(text))
