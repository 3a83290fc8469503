"""A result as HTML. A person is looking, so it shows the output and every part, whatever is hidden from the model."""

from html import escape

from .._mcp.write import Wrapper, error_text
from .._models.items import Item, Media, Omitted, read_block
from .blocks import to_block
from .mime import WEB_IMAGES
from .outputs import to_data, to_text
from .parts import checked_parts


def to_html(result: Wrapper) -> str:
    items: list[Item] = [] if result.success else [f"Error: {error_text(result)}"]
    if result.output is not None:
        items.append(to_text(to_data(result.output, "output")))
    for index, part in enumerate(checked_parts(result.content)):
        items += read_block(to_block(part, index))
    return f"<div>{''.join(map(_element, items))}</div>"


def _element(item: Item) -> str:
    if isinstance(item, Media):
        if item.kind == "image" and (item.is_web_url or (item.url is None and item.mime in WEB_IMAGES)):
            return f'<img src="{escape(item.address())}" alt="{escape(item.name or "image")}">'
        item = f"[{item.label}]"
    return f"<pre>{escape(item.note if isinstance(item, Omitted) else item)}</pre>"
