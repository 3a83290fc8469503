"""Anthropic's Messages API."""

from typing import Any

from .._content.blocks import IMAGE
from .._content.centre import Item, Media
from .._content.mime import PDF, WEB_IMAGES
from .api import Api, Call, Message, follow_up


def _takes(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime == PDF) and (media.url is None or media.is_web_url)


def _block(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    if item.url is None:
        source = {"type": "base64", "media_type": item.mime, "data": item.base64()}
    else:
        source = {"type": "url", "url": item.url}
    if item.tag == IMAGE:
        return {"type": "image", "source": source}
    return {"type": "document", "source": source} | ({"title": item.name} if item.name else {})


def _result(call: Call) -> dict[str, Any]:
    result = {"type": "tool_result", "tool_use_id": call.id, "content": [_block(item) for item in call.content.items]}
    return {**result, "is_error": True} if call.content.failed else result


def _write(calls: list[Call]) -> list[Message]:
    # One message must hold every result, ahead of any other block.
    return [{"role": "user", "content": [*map(_result, calls), *map(_block, follow_up(calls))]}]


API = Api(
    # 5 MB of base64 for an image, and 32 MB for the request.
    limits={"image_bytes": 3_750_000, "image_pixels": 8000, "images": 100, "total_bytes": 24_000_000},
    # An error result may hold only text.
    takes_inside=lambda media, failed: _takes(media) and not failed,
    takes_after=_takes,
    write=_write,
)
