"""The text of a result as a whole."""

from collections.abc import Iterable

from .._apis.labels import ERROR
from .._content.items import Item, Media, Text

_NO_MESSAGE = f"{ERROR} the tool failed."
LONGEST_FLAG = len(_NO_MESSAGE)


def flagged(items: list[Item]) -> list[Item]:
    """A failure for an API that has no flag, where the text must say it."""
    first, *rest = items
    if isinstance(first, Media):
        return [Text(_NO_MESSAGE), *items]
    return items if first.text.startswith(ERROR) else [Text(f"{ERROR} {first.text}"), *rest]


def length_of(items: list[Item]) -> int:
    """Some APIs join the texts with line breaks."""
    return sum(len(item.text) + 1 for item in items if not isinstance(item, Media)) - 1


def joined(items: Iterable[Item]) -> str:
    return "\n".join(item.text for item in items if not isinstance(item, Media))
