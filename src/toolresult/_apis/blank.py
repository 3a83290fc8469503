"""The picture that stands where an API wants one, and there is none to send."""

import functools
import io

from .._content.blocks import IMAGE
from .._content.items import Item, Media
from .._content.payload import Payload

_SIZE = (64, 64)


@functools.cache
def _png() -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.new("1", _SIZE, "white").save(buffer, "PNG")
    return buffer.getvalue()


def blank_picture() -> Media:
    return Media(IMAGE, "image/png", payload=Payload(_png()))


def is_blank_picture(item: Item) -> bool:
    return isinstance(item, Media) and item.raw == _png()
