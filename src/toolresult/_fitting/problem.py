"""What every check of a conversation is given, and what it finds."""

import enum
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from .._apis.api import Api, Speaker
from .._apis.edits import Edits
from .._apis.history import History, Path, history_of
from .._apis.limits import Limits
from .._apis.reading import fields
from .store import Spill


class Conversation(NamedTuple):
    """With `starts_on_server`, the messages go on from a history that the server keeps."""

    api: Api
    messages: Sequence[Any]
    limits: Limits
    history: History
    speakers: list[Speaker]
    starts_on_server: bool = False
    spill: Spill | None = None


def read_conversation(
    api: Api, messages: Sequence[Any], limits: Limits, starts_on_server: bool = False, spill: Spill | None = None
) -> Conversation:
    speakers = [api.speaker(fields(message)) for message in messages]
    starts_on_server = starts_on_server or Speaker.SERVER in speakers
    return Conversation(api, messages, limits, history_of(api.read(messages)), speakers, starts_on_server, spill)


class Gravity(enum.Enum):
    REFUSED = enum.auto()
    """The API would refuse the request."""
    UNFINISHED = enum.auto()
    """The API would refuse it now, but the list may not be meant to be sent yet."""
    TOLERATED = enum.auto()
    """The API is not known to refuse it."""


Cure = Callable[[Edits], list[str]]
"""Records the edits that mend a problem, and gives the warnings for the caller."""


class Problem(NamedTuple):
    """Problems of one result may share their `cure`. Without one, the caller gets the `warning`, if there is any.

    `stale_thinking` are the thinking blocks that were written when the place was still fitted in another way.
    """

    path: Path
    reason: str
    cure: Cure | None = None
    warning: str | None = None
    gravity: Gravity = Gravity.REFUSED
    stale_thinking: Collection[Path] = ()


Check = Callable[[Conversation], Iterator[Problem]]
