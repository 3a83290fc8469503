"""Google's Gemini API."""

import re
from typing import Any

from .._content.blocks import FILE
from .._content.centre import Item, Media
from .._content.mime import PDF
from .api import Api, Call, Message, follow_up, text_for

_INSIDE = frozenset({"image/png", "image/jpeg", "image/webp", PDF})
_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/aiff", "audio/aac", "audio/ogg", "audio/flac"})
_AFTER = _INSIDE | _AUDIO | {"image/heic", "image/heif"}
# The API takes a $ref key as a reference of its own, and holds numbers as doubles. Such JSON goes as text.
_NOT_AS_OBJECT = re.compile(r'"\$ref":|[:,\[]-?\d{16}')


def _takes_after(media: Media) -> bool:
    return media.mime in _AFTER and (media.url is None or media.url.startswith(("https://", "gs://")))


def _part(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    if item.url is None:
        return {"inlineData": {"mimeType": item.mime, "data": item.base64()}}
    return {"fileData": {"mimeType": item.mime, "fileUri": item.url}}


def _response(call: Call) -> dict[str, Any]:
    media = [item for item in call.content.items if isinstance(item, Media)]
    texts = [item.text for item in call.content.items if not isinstance(item, Media)]
    if not texts or len(media) > 1 or any(item.tag == FILE for item in media):
        # Media sits apart from the text here, so the text keeps its names and its places.
        texts = [text_for(item) for item in call.content.items]
    data = call.as_object() if len(texts) == 1 and not _NOT_AS_OBJECT.search(texts[0]) else None
    response: dict[str, Any] = {"id": call.id} if call.id else {}
    response["name"] = call.name
    response["response"] = {"error" if call.content.failed else "output": "\n".join(texts) if data is None else data}
    if media:
        response["parts"] = [_part(item) for item in media]
    return {"functionResponse": response}


def _write(calls: list[Call]) -> list[Message]:
    # Other parts beside the responses can give a 400, so they get a turn of their own.
    turns = ([_response(call) for call in calls], [_part(item) for item in follow_up(calls)])
    return [{"role": "user", "parts": parts} for parts in turns if parts]


API = Api(
    # 20 MB of base64 for the request.
    limits={"total_bytes": 15_000_000},
    takes_inside=lambda media, failed: media.mime in _INSIDE and media.url is None,
    takes_after=_takes_after,
    write=_write,
)
