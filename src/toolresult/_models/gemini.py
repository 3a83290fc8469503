"""Google's Gemini API."""

import re
from typing import Any

from .._content.mime import PDF
from .items import Media
from .plan import Api, Call, Message, Piece, follow_up

_INSIDE = frozenset({"image/png", "image/jpeg", "image/webp", PDF})
_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/aiff", "audio/aac", "audio/ogg", "audio/flac"})
_AFTER = _INSIDE | _AUDIO | {"image/heic", "image/heif"}
# The API takes a $ref key as a reference of its own, and holds numbers as doubles. Such JSON goes as text.
_NOT_AS_OBJECT = re.compile(r'"\$ref":|[:,\[]-?\d{16}')


def _takes_after(media: Media) -> bool:
    return media.mime in _AFTER and (media.url is None or media.url.startswith(("https://", "gs://")))


def _part(piece: Piece) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"text": piece}
    if piece.url is None:
        return {"inlineData": {"mimeType": piece.mime, "data": piece.base64()}}
    return {"fileData": {"mimeType": piece.mime, "fileUri": piece.url}}


def _response(call: Call) -> dict[str, Any]:
    media = [piece for piece in call.inside if isinstance(piece, Media)]
    texts = [piece for piece in call.inside if isinstance(piece, str)]
    if not texts or len(media) > 1 or any(piece.kind == "file" for piece in media):
        # Media sits apart from the text here, so the text keeps its names and its places.
        texts = [piece if isinstance(piece, str) else f"[attached: {piece.label}]" for piece in call.inside]
    as_object = call.data is not None and len(texts) == 1 and not _NOT_AS_OBJECT.search(texts[0])
    response: dict[str, Any] = {"id": call.id} if call.id else {}
    response["name"] = call.name
    response["response"] = {"error" if call.failed else "output": call.data if as_object else "\n".join(texts)}
    if media:
        response["parts"] = [_part(piece) for piece in media]
    return {"functionResponse": response}


def _spell(calls: list[Call]) -> list[Message]:
    # Other parts beside the responses can give a 400, so they get a turn of their own.
    turns = ([_response(call) for call in calls], [_part(piece) for piece in follow_up(calls)])
    return [{"role": "user", "parts": parts} for parts in turns if parts]


API = Api(
    # 20 MB of base64 for the request.
    limits={"total_bytes": 15_000_000},
    takes_inside=lambda media, failed: media.mime in _INSIDE and media.url is None,
    takes_after=_takes_after,
    spell=_spell,
)
