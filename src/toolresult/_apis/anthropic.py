"""Anthropic's Messages API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._content.blocks import FILE, IMAGE
from .._content.centre import Item, Media, Text
from .._content.mime import PDF, UNKNOWN, WEB_IMAGES
from . import history as h
from .api import Api, Call, Message, Terms
from .limits import Limits


def takes(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime == PDF) and (media.url is None or media.is_web_url)


def _block(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    if item.url is None:
        source = {"type": "base64", "media_type": item.mime, "data": item.base64()}
    else:
        source = {"type": "url", "url": item.url}
    if item.tag == IMAGE:
        return {"type": "image", "source": source}
    return {"type": "document", "source": source} | ({"title": item.name} if item.name else {})


def _write(calls: list[Call]) -> list[Message]:
    # One message must hold every result, ahead of any other block.
    results: list[dict[str, Any]] = []
    after: list[dict[str, Any]] = []
    for call in calls:
        result = {"type": "tool_result", "tool_use_id": call.id, "content": [*map(_block, call.content.items)]}
        results.append({**result, "is_error": True} if call.content.failed else result)
        if call.after:
            after += map(_block, call.after)
    return [{"role": "user", "content": results + after}]


def _spot(block: Mapping[str, Any], path: h.Path) -> h.Spot:
    kind, source = block.get("type"), h.fields(block.get("source"))
    name = h.string(block.get("title")) or None
    if kind == "text":
        return h.Spot(Text(h.string(block.get("text"))), path, ("text",))
    if kind == "document" and source.get("type") == "text":
        return h.Spot(Text(h.string(source.get("data")), name=name), path, ("source", "data"))
    if kind not in ("image", "document") or source.get("type") == "content":
        return h.foreign_spot(kind, path)
    media = Media(IMAGE if kind == "image" else FILE, h.string(source.get("media_type")) or UNKNOWN, name)
    if source.get("type") == "url":
        media.mime = PDF if media.tag == FILE else media.mime
        return h.address_spot(media, source.get("url"), path, "source", "url")
    spot = h.media_spot(media, source.get("data"), path, "source", "data")
    if media.payload and media.payload.text != source["data"]:
        spot.fault = "its data is not plain, standard base64"
    return spot


def _read(messages: Sequence[Any]) -> Iterator[h.Event]:
    for index, message in enumerate(map(h.fields, messages)):
        for block, path in h.children(message, "content", (index,)):
            if block.get("type") == "tool_use":
                yield h.Asked(h.string(block.get("id")), h.string(block.get("name")))
            elif block.get("type") == "tool_result":
                failed = bool(block.get("is_error")) or block.get("status") == "failed"
                yield h.Found(
                    h.string(block.get("tool_use_id")), failed, path, h.content_spots(block, "content", path, _spot)
                )
            else:
                yield _spot(block, path)


TERMS = Terms(
    # 5 MB of base64 for an image, and 32 MB for the request.
    Limits(
        image_bytes=3_750_000,
        total_bytes=24_000_000,
        image_pixels=8000,
        many_images=20,
        many_image_pixels=2000,
        images=100,
        pdf_pages=100,
    ),
    # An error result may hold only text.
    takes_inside=lambda media, failed: takes(media) and not failed,
    takes_after=takes,
    call_id=re.compile(r"[a-zA-Z0-9_-]+"),
    documents_count_as_images=True,
)
API = Api(TERMS, _write, _read, _block)
