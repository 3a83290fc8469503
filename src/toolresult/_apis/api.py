"""What the rest of the library needs to know of one model API."""

import enum
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .._content.items import Content, Item, Media
from .._content.mime import essence
from .limits import ANTHROPIC, Limits, Prices, Resolution

if TYPE_CHECKING:
    from .reading import Event

Message = dict[str, Any]


@dataclass(slots=True, eq=False, repr=False)
class Answer:
    """One result on its way out. `content` goes inside it, and `after` behind all results of the turn."""

    id: str
    name: str
    content: Content
    after: Sequence[Item] = ()

    @property
    def title(self) -> str:
        return f"tool call {self.id} ({self.name})"

    def as_object(self) -> dict[str, Any] | None:
        """The output, if the first text is nothing but its JSON object."""
        if self.content.failed or not isinstance(self.content.data, dict):
            return None
        data = self.content.leading_data()
        return data if isinstance(data, dict) else None


def _never(media: Media) -> bool:
    return False


class Capabilities(NamedTuple):
    """What an API takes, or one of its models. We send what it takes, and change in a history what it refuses."""

    limits: Limits
    takes_inside: Callable[[Media, bool], bool]
    """Whether media may stand in a result. It is also told whether the result is a failure."""
    takes_after: Callable[[Media], bool]
    may_take: re.Pattern[str] | None = None
    """Further types that some of its models take. We send none as media, and leave alone those that others sent."""
    refuses_inside: Callable[[Media], bool] = _never
    refuses_after: Callable[[Media], bool] = _never
    """These two are for what we would else leave alone, such as media at a URL."""
    call_id: re.Pattern[str] | None = None
    needs_call_id: bool = True
    takes_reused_ids: bool = False
    """Whether a later turn is known to be allowed an id of an earlier one."""
    refused_json_key: str | None = None
    """JSON with this key has to go as text."""
    has_error_flag: bool = True
    takes_blank_text: bool = True
    takes_only_blank_text: bool = True
    takes_any_character: bool = False
    takes_animations: bool = True
    documents_count_as_images: bool = False
    kinds_beside_results: tuple[str, ...] | None = None
    """If the turn of the results may hold only these other blocks, an assistant's message goes before the rest."""
    needs_signed_calls: bool = False
    programs_take_media: bool = True
    input_tokens: float = math.inf
    """The model's window, less what its vendor sets aside for the answer."""
    resolution: Resolution | None = None
    prices: Prices = ANTHROPIC

    def may_take_unchecked(self, media: Media) -> bool:
        """Whether we cannot check the media, and the API may well take it."""
        if media.url is not None:
            return True
        if self.takes_inside(media, False) or self.takes_after(media):
            return False
        return bool(self.may_take and self.may_take.match(essence(media.mime)) and media.raw)


class Layout(enum.Enum):
    """Where the results of a turn must stand."""

    FIRST_IN_NEXT_TURN = enum.auto()
    IN_NEXT_TURN = enum.auto()
    IN_NEXT_MESSAGE = enum.auto()
    AS_NEXT_MESSAGES = enum.auto()
    ANYWHERE = enum.auto()


class Speaker(enum.Enum):
    """SERVER is for what only points at a message that the server keeps. UNKNOWN is no message of the API at all."""

    ASSISTANT = enum.auto()
    USER = enum.auto()
    SYSTEM = enum.auto()
    TOOL = enum.auto()
    SERVER = enum.auto()
    UNKNOWN = enum.auto()


def speaker_by_role(**speakers: Speaker) -> Callable[[Mapping[str, Any]], Speaker]:
    return lambda message: speakers.get(str(message.get("role")), Speaker.UNKNOWN)


class ToolDefinition(NamedTuple):
    """`parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


class Api(NamedTuple):
    """An API's capabilities and its shapes."""

    capabilities: Capabilities
    write: Callable[[list[Answer]], list[Message]]
    read: Callable[[Sequence[Any]], Iterator["Event"]]
    block: Callable[[Item, str], Any]
    """One item as a block. The string tells it from every other block of the conversation."""
    tool: Callable[[ToolDefinition], dict[str, Any]]
    """An item of a request's list of tools."""
    speaker: Callable[[Mapping[str, Any]], Speaker]
    layout: Layout
    content_key: str | None = None
    """The key of a message's blocks, if results are blocks and not messages."""
    follow_up: Callable[[list[Any]], list[Any]] = list
    """What stands behind the last result of a turn to hold these blocks."""
    has_text_blocks: bool = True
    """Whether text can stand among the media of a result."""


def items_after(answers: list[Answer]) -> list[Item]:
    return [item for answer in answers for item in answer.after]


def id_fault(capabilities: Capabilities, call_id: str, earlier: set[str]) -> str | None:
    """The id is added to the `earlier` ones."""
    if call_id and call_id in earlier:
        return "its id is that of an earlier result too, which the API may refuse"
    earlier.add(call_id)
    if capabilities.call_id and not capabilities.call_id.fullmatch(call_id):
        return f"the API refuses an id that does not match {capabilities.call_id.pattern}"
    return None
