"""What the loop that fits results takes, and what it gives."""

import enum
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from .._apis.api import Capabilities
from .._apis.limits import Limits, Resolution
from .._content.items import Item, Note

_Source = TypeVar("_Source")

TEXT_ONLY = "this model takes text only"


class Target(NamedTuple):
    """What results are fitted to, and how."""

    capabilities: Capabilities
    limits: Limits
    resolution: Resolution | None = None
    """A picture that the vendor would shrink to this is shrunk or tiled here, so that the model is told."""
    text_only_because: str | None = None
    media_follows: bool = False
    """Whether all media stands behind the results."""
    trusts_types: bool = False
    """Whether the caller has made the type of all media agree with its bytes."""
    is_lenient: bool = False
    """Whether media that we cannot check is left alone, since the API may well take it."""
    is_dry_run: bool = False
    """Whether changes are only named. No picture is then redrawn, and no text cut."""


class Block(Generic[_Source]):
    """A pair of what a block was, the caller's own `source`, and the `items` that it is now.

    `item` is what the caller read from the source. A caller may change `items` before the loop, which then only cuts
    their text. `fault` says why the block must be written anew, whatever it holds. A foreign block is one that we
    cannot open, such as an uploaded file. It counts towards the limits on media, and is otherwise left alone.
    """

    __slots__ = ("fault", "is_foreign", "item", "items", "moved", "source", "stands_after")

    def __init__(
        self,
        source: _Source,
        item: Item,
        fault: str | None = None,
        *,
        is_foreign: bool = False,
        stands_after: bool = False,
    ) -> None:
        self.source = source
        self.item = item
        self.items = [item]
        self.fault = fault
        self.is_foreign = is_foreign
        self.stands_after = stands_after
        """Whether it stands behind the results of its turn already."""
        self.moved: list[Item] = []
        """What the loop took out of it, to stand behind the results."""

    @property
    def is_changed(self) -> bool:
        return self.items != [self.item]

    def copy(self) -> "Block[_Source]":
        block = Block(self.source, self.item, self.fault, is_foreign=self.is_foreign, stands_after=self.stands_after)
        block.items = list(self.items)
        return block


@dataclass(slots=True, eq=False, repr=False)
class Result(Generic[_Source]):
    """`title` names it in warnings, and beside the media that follows it."""

    title: str
    blocks: list[Block[_Source]]
    failed: bool = False
    tool: str = ""
    call_id: str = ""
    media_may_follow: bool = True
    is_screenshot: bool = False
    """Whether it holds one picture and nothing else."""


class ChangeKind(enum.Enum):
    CONTENT = enum.auto()
    CHARACTERS = enum.auto()
    PLACE = enum.auto()
    LENGTH = enum.auto()


class Change(NamedTuple):
    """`block` is None for a change to all the result's text, such as a cut. `notes` tell the model of it."""

    result: Result[Any]
    block: Block[Any] | None
    kind: ChangeKind
    reason: str
    notes: Sequence[Note] = ()


Usage = Counter[str]
"""How much something takes of each limit on a whole request."""


class Share(NamedTuple):
    """What a block of media gets of its turn's limits. With `over_limit` it gets nothing, and is left out."""

    target: Target
    usage: Usage
    may_need_change: bool
    over_limit: str | None = None


Shares = dict[Block[Any], Share]
