"""The lines that tie media to its place in a result, and the patterns that find them again."""

import re

from .._content.blocks import FILE
from .._content.centre import Item, Media, Text

ERROR = "Error:"
"""How a failure starts, on an API that has no flag for one."""

_LABEL = r"(?P<name>.*) \((?P<mime>[^ ]+), (?P<place>[\d,]+ bytes|at .*)\)"
LABEL = re.compile(_LABEL)
PLACEHOLDER = re.compile(rf"(?m)(?:\A|\n)\[(?P<attached>attached: )?{_LABEL}(?(attached)| follows the tool results)\]$")
FROM_CALL = re.compile(r"(?s)From tool call (?P<id>.*?) \((?P<tool>.*?)\): (?P<rest>.*)")


def text_for(item: Item) -> str:
    return f"[attached: {item.label}]" if isinstance(item, Media) else item.text


def text_beside_media(items: list[Item]) -> list[str]:
    """Where media sits apart from the text, the text keeps its names and its places. One picture needs neither."""
    media = [item for item in items if isinstance(item, Media)]
    is_plain = len(media) == 1 < len(items) and media[0].tag != FILE
    return [text_for(item) for item in items if not (is_plain and item is media[0])]


def follows(media: Media) -> str:
    return f"[{media.label} follows the tool results]"


def from_call(title: str, item: Item) -> list[Item]:
    """An item as it stands behind the results."""
    return (
        [Text(f"From {title}: {item.label}"), item] if isinstance(item, Media) else [Text(f"From {title}: {item.text}")]
    )
