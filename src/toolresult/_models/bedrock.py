"""Amazon Bedrock's Converse API."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES
from .._content.payload import as_bytes
from .items import Media
from .plan import Api, Call, Message, Piece

_FORMATS = {
    PDF: "pdf",
    **{mime: name for mime, name in OFFICE_FORMATS.items() if name in ("doc", "docx", "xls", "xlsx")},
    **{mime: mime.removeprefix("image/") for mime in WEB_IMAGES},
    **{f"audio/{name}": name for name in ("wav", "aac", "flac", "mp4", "ogg", "opus", "webm")},
    "audio/mpeg": "mp3",
}


def _takes(media: Media) -> bool:
    return media.mime in _FORMATS and (media.url is None or media.url.startswith("s3://"))


def _document_name(media: Media, call: Call, number: int) -> str:
    """Bedrock takes few characters in a name, and refuses one that appears twice anywhere in the conversation."""
    stem = " ".join(re.findall(r"[A-Za-z0-9-]+", (media.name or "").rsplit(".", 1)[0][:100])) or "document"
    return f"{stem} ({re.sub(r'[^A-Za-z0-9]', '-', call.id[:64])}-{number})"


def _block(piece: Piece, call: Call, numbers: Iterator[int]) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"text": piece}
    # Raw bytes, because botocore does the encoding.
    source = {"bytes": as_bytes(piece.payload)} if piece.url is None else {"s3Location": {"uri": piece.url}}
    body = {"format": _FORMATS[piece.mime], "source": source}
    if piece.kind == "file":
        return {"document": body | {"name": _document_name(piece, call, next(numbers))}}
    return {piece.kind: body}


def _result(call: Call, numbers: Iterator[int]) -> dict[str, Any]:
    content: list[dict[str, Any]] = []
    for piece in call.inside:
        if isinstance(piece, Media) and piece.kind == "file":
            content.append({"text": f"[attached: {piece.label}]"})  # A document needs a text block beside it.
        content.append(_block(piece, call, numbers))
    if call.data is not None:
        content[0] = {"json": call.data}
    # Some models refuse any status, so only a failure has one.
    return {"toolResult": {"toolUseId": call.id, "content": content} | ({"status": "error"} if call.failed else {})}


def _spell(calls: list[Call]) -> list[Message]:
    numbers = itertools.count(1)
    results = [_result(call, numbers) for call in calls]
    beside = [_block(piece, call, numbers) for call in calls for piece in call.after]
    return [{"role": "user", "content": results + beside}]


API = Api(
    limits={"image_bytes": 3_750_000, "image_pixels": 8000, "images": 20, "file_bytes": 4_500_000, "files": 5},
    # A result has no audio block, and Claude takes only text in an error result.
    takes_inside=lambda media, failed: _takes(media) and media.kind != "audio" and not failed,
    takes_after=_takes,
    spell=_spell,
)
