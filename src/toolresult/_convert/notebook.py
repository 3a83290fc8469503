"""A result as HTML. A person is looking, so it shows the output and every part, whatever is hidden from the model."""

from html import escape

from .._content.attributes import Attributes
from .._content.items import Item, Media, Text, to_text
from .._content.mime import WEB_IMAGES
from .._content.parts import read_parts
from .._content.visible import readable
from .outputs import OutputConverter


def to_html(result: Attributes) -> str:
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
    if not isinstance(item, Media):
        return f"<pre>{escape(item.text)}</pre>"
    if item.mime.startswith("image/") and (item.is_web_url or (item.url is None and item.mime in WEB_IMAGES)):
        return f'<img src="{escape(item.address())}" alt="{escape(item.name or "image")}">'
    return f"<pre>[{escape(item.label)}]</pre>"
