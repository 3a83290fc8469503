"""What the rest of the library needs to know of one model API."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .._content.centre import Content, Item, Media
from .limits import Limits

if TYPE_CHECKING:
    from .history import Event

Message = dict[str, Any]


@dataclass(slots=True, eq=False, repr=False)
class Call:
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
        data = self.content.leading_data() if isinstance(self.content.data, dict) and not self.content.failed else None
        return data if isinstance(data, dict) else None


class Terms(NamedTuple):
    """What an API takes."""

    limits: Limits
    takes_inside: Callable[[Media, bool], bool]
    """Whether media may stand in a result. It is also told whether the result is a failure."""
    takes_after: Callable[[Media], bool]
    may_take: re.Pattern[str] | None = None
    """Further types that some of its models take. We send none as media, and leave alone those that others sent."""
    call_id: re.Pattern[str] | None = None
    not_as_object: re.Pattern[str] | None = None
    """JSON that has to go as text. The group `refused` is a key that the API refuses outright."""
    has_error_flag: bool = True
    takes_animations: bool = True
    documents_count_as_images: bool = False


class Api(NamedTuple):
    """An API's terms and its shapes."""

    terms: Terms
    write: Callable[[list[Call]], list[Message]]
    read: Callable[[Sequence[Any]], Iterator["Event"]]
    block: Callable[[Item, str], dict[str, Any]]
    """One item as a block. The string tells it from every other block of the conversation."""
    follow_up: Callable[[list[dict[str, Any]]], list[Message]] = list
    """What stands behind the last result of a turn to hold these blocks."""
    has_text_blocks: bool = True
    """Whether text can stand among the media of a result."""


def items_after(calls: list[Call]) -> list[Item]:
    return [item for call in calls for item in call.after]
