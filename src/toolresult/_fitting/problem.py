"""What every check of a conversation is given, and what it finds."""

import enum
import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._apis.api import Api, Speaker
from .._apis.edits import Edits
from .._apis.history import History, Path, history_of
from .._apis.limits import Limits
from .._apis.reading import fields
from .store import Spill


@dataclass(frozen=True, eq=False)
class Conversation:
    """The messages are read when a check first needs them, so not at all behind the last cure."""

    api: Api
    messages: Sequence[Any]
    limits: Limits
    names_stored_history: bool = False
    spill: Spill | None = None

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
