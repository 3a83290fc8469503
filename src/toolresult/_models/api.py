"""What the rest of the library needs to know of one model API."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._content.centre import Content, Item, Media

LIMIT_NAMES = (
    "image_bytes",
    "audio_bytes",
    "file_bytes",
    "total_bytes",
    "image_pixels",
    "images",
    "files",
    "text_characters",
)

Message = dict[str, Any]


@dataclass(slots=True)
class Call:
    """One result, ready to be written. `content` goes inside it and is never empty. `after` labels its own media."""

    id: str
    name: str
    content: Content
    after: list[Item]

    def as_object(self) -> dict[str, Any] | None:
        """The output, if the first text is nothing but its JSON object."""
        data = self.content.leading_data() if isinstance(self.content.data, dict) and not self.content.failed else None
        return data if isinstance(data, dict) else None


class Api(NamedTuple):
    """`takes_inside` is also told whether the result is a failure."""

    limits: Mapping[str, int]
    takes_inside: Callable[[Media, bool], bool]
    takes_after: Callable[[Media], bool]
    write: Callable[[list[Call]], list[Message]]


def follow_up(calls: list[Call]) -> list[Item]:
    return [item for call in calls for item in call.after]


def text_for(item: Item) -> str:
    return f"[attached: {item.label}]" if isinstance(item, Media) else item.text
