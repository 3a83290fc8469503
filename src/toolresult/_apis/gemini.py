"""Google's Gemini API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._content.blocks import FILE
from .._content.centre import Item, Media, Text
from .._content.mime import PDF, UNKNOWN
from .._content.seen import typed
from . import history as h
from .api import Api, Call, Message, Terms, items_after
from .labels import text_beside_media
from .limits import Limits

_INSIDE = frozenset({"image/png", "image/jpeg", "image/webp", PDF})
_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/aiff", "audio/aac", "audio/ogg", "audio/flac"})
_AFTER = _INSIDE | _AUDIO | {"image/heic", "image/heif"}
# The API takes a $ref key as a reference of its own, and holds numbers as doubles. An object would have a real NUL.
_NOT_AS_OBJECT = re.compile(r'(?P<refused>"\$ref")\s*:|[:,\[]\s*-?\d{16}|\\u0000')


def _takes_after(media: Media) -> bool:
    return media.mime in _AFTER and (media.url is None or media.url.startswith(("https://", "gs://")))


def _part(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    if item.url is None:
        return {"inlineData": {"mimeType": item.mime, "data": item.base64()}}
    return {"fileData": {"mimeType": item.mime, "fileUri": item.url}}


def _response(call: Call) -> dict[str, Any]:
    items = call.content.items
    media = [item for item in items if isinstance(item, Media)]
    texts = text_beside_media(items)
    data = call.as_object() if len(texts) == 1 and not _NOT_AS_OBJECT.search(texts[0]) else None
    response: dict[str, Any] = {"id": call.id} if call.id else {}
    response["name"] = call.name
    response["response"] = {"error" if call.content.failed else "output": "\n".join(texts) if data is None else data}
    if media:
        response["parts"] = [_part(item) for item in media]
    return {"functionResponse": response}


def _turn(parts: list[dict[str, Any]]) -> list[Message]:
    return [{"role": "user", "parts": parts}] if parts else []


def _write(calls: list[Call]) -> list[Message]:
    # Other parts beside the responses can give a 400, so they get a turn of their own.
    return _turn([*map(_response, calls)]) + _turn([*map(_part, items_after(calls))])


def _key(node: Mapping[str, Any], name: str) -> str:
    """The API takes both spellings, and the SDK's objects have the second."""
    return name if node.get(name) is not None else re.sub("[A-Z]", r"_\g<0>", name).lower()


def _spot(part: Mapping[str, Any], path: h.Path) -> h.Spot:
    if isinstance(part.get("text"), str):
        return h.Spot(Text(part["text"]), path, ("text",))
    for name in ("inlineData", "fileData"):
        if body := h.fields(part.get(key := _key(part, name))):
            media = Media(FILE, "", h.string(body.get(_key(body, "displayName"))) or None)
            media = typed(media, h.string(body.get(_key(body, "mimeType"))) or UNKNOWN)
            if name == "inlineData":
                return h.media_spot(media, body.get("data"), path, key, "data")
            return h.address_spot(media, body.get(field := _key(body, "fileUri")), path, key, field)
    return h.foreign_spot(next(iter(part), "unknown"), path)


def _result(result: Mapping[str, Any], path: h.Path) -> h.Found:
    response = h.fields(result.get("response"))
    failed = bool(response.get("error"))
    key = "error" if failed else "output"
    data = response[key] if response.keys() == {key} else dict(response)
    text = h.json_spot(data, (*path, "response"), lambda text: {key: text})
    spots = [text, *(_spot(part, at) for part, at in h.children(result, "parts", path))]
    # What follows a turn stands behind its whole message.
    return h.Found(h.string(result.get("id")), failed, path, spots, h.string(result.get("name")), end=path[:1])


def _read(messages: Sequence[Any]) -> Iterator[h.Event]:
    for index, message in enumerate(map(h.fields, messages)):
        for part, path in h.children(message, "parts", (index,)):
            if call := h.fields(part.get(_key(part, "functionCall"))):
                yield h.Asked(h.string(call.get("id")), h.string(call.get("name")))
            elif result := h.fields(part.get(key := _key(part, "functionResponse"))):
                yield _result(result, (*path, key))
            else:
                yield _spot(part, path)


_TERMS = Terms(
    # 20 MB of base64 for the request.
    Limits(total_bytes=15_000_000, images=3600, pdf_pages=1000),
    takes_inside=lambda media, failed: media.mime in _INSIDE and media.url is None,
    takes_after=_takes_after,
    may_take=re.compile(r"text/|audio/|video/"),
    not_as_object=_NOT_AS_OBJECT,
)
API = Api(_TERMS, _write, _read, _part, _turn, has_text_blocks=False)
