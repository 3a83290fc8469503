"""What the reader of an API finds in messages: calls, results and other blocks, each with its path."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._content.items import Item, Media, is_blank

Path = tuple[str | int, ...]


@dataclass(slots=True, eq=False)
class MessageBlock:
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
    label: "MessageBlock | None" = None
    """The line that names the call, for media behind the results."""


class ToolCall(NamedTuple):
    """`result_fields` are what its result must have beyond an ordinary one."""

    id: str
    name: str
    path: Path
    needs_result: bool = True
    result_fields: Mapping[str, Any] = {}


@dataclass(slots=True, eq=False)
class MessageResult:
    """A tool result. `inside` are its own blocks, and `after` those that follow its turn under a label."""

    id: str
    failed: bool
    path: Path
    inside: list[MessageBlock]
    name: str = ""
    after: list[MessageBlock] = field(default_factory=list)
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
    def blocks(self) -> list[MessageBlock]:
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


Event = ToolCall | MessageResult | MessageBlock | Thinking | Malformed


def message_index(path: Path) -> int:
    return int(path[0])
