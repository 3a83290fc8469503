"""Amazon Bedrock's Converse API."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from .._content.blocks import AUDIO, FILE
from .._content.centre import Item, Media
from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES
from .api import Api, Call, Message, text_for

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


def _block(item: Item, call: Call, numbers: Iterator[int]) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    # Raw bytes, because botocore does the encoding.
    source = {"bytes": item.raw} if item.url is None else {"s3Location": {"uri": item.url}}
    body = {"format": _FORMATS[item.mime], "source": source}
    if item.tag == FILE:
        return {"document": body | {"name": _document_name(item, call, next(numbers))}}
    return {item.tag: body}


def _result(call: Call, numbers: Iterator[int]) -> dict[str, Any]:
    content: list[dict[str, Any]] = []
    for item in call.content.items:
        if isinstance(item, Media) and item.tag == FILE:
            content.append({"text": text_for(item)})  # A document needs a text block beside it.
        content.append(_block(item, call, numbers))
    if (data := call.as_object()) is not None:
        content[0] = {"json": data}
    # Some models refuse any status, so only a failure has one.
    return {
        "toolResult": {"toolUseId": call.id, "content": content} | ({"status": "error"} if call.content.failed else {})
    }


def _write(calls: list[Call]) -> list[Message]:
    numbers = itertools.count(1)
    results = [_result(call, numbers) for call in calls]
    beside = [_block(item, call, numbers) for call in calls for item in call.after]
    return [{"role": "user", "content": results + beside}]


API = Api(
    limits={"image_bytes": 3_750_000, "image_pixels": 8000, "images": 20, "file_bytes": 4_500_000, "files": 5},
    # A result has no audio block, and Claude takes only text in an error result.
    takes_inside=lambda media, failed: _takes(media) and media.tag != AUDIO and not failed,
    takes_after=_takes,
    write=_write,
)
