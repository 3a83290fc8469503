"""A result as text, and as HTML for a notebook."""

import contextlib
from typing import Any

from toolresult_types import ValidationError

from .._content.attributes import Attributes
from .._content.items import Item, Media, Text, to_text
from .._content.mime import WEB_IMAGES
from .._content.parts import read_parts
from .._content.payload import well_formed
from .._content.visible import readable
from .outputs import OutputConverter


def to_html(result: Attributes) -> str:
    """A person is looking, so it shows the output and every part, whatever is hidden from the model."""
    reader = OutputConverter()
    error = None
    if result.error is not None:
        error = to_text(reader.read(result.error, "error").shown)
    items: list[Item] = []
    if not result.success:
        items.append(Text(f"Error: {error}"))
    if result.output is not None:
        items.append(Text(to_text(reader.read(result.output, "output").stored)))
    for item in reader.media + read_parts(result.content):
        items += readable(item)
    return f"<div>{''.join(map(_element, items))}</div>"


def _element(item: Item) -> str:
    from html import escape  # Its table of entities is slow to load.

    if not isinstance(item, Media):
        return f"<pre>{escape(item.text)}</pre>"
    if item.mime.startswith("image/") and (item.is_web_url or (item.url is None and item.mime in WEB_IMAGES)):
        return f'<img src="{escape(item.address())}" alt="{escape(item.name or "image")}">'
    return f"<pre>[{escape(item.label)}]</pre>"


def to_display(value: Any) -> str:
    """The value's `str`, unless that would spell out bytes."""
    reader = OutputConverter()
    with contextlib.suppress(ValidationError):  # What JSON cannot hold still has a str.
        shown, stored = reader.read(value, "output")
        if reader.met_bytes or (reader.media and shown is not stored):
            return to_text(shown)
    return well_formed(str(value))
