"""Amazon Bedrock's Converse API."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._content.blocks import AUDIO, FILE, IMAGE
from .._content.centre import Item, Media, Text
from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES, from_name
from . import anthropic
from . import history as h
from .api import Api, Call, Message, Terms
from .labels import text_for

_FORMATS = {
    PDF: "pdf",
    **{mime: name for mime, name in OFFICE_FORMATS.items() if name in ("doc", "docx", "xls", "xlsx")},
    **{mime: mime.removeprefix("image/") for mime in WEB_IMAGES},
    **{f"audio/{name}": name for name in ("wav", "aac", "flac", "mp4", "ogg", "opus", "webm")},
    "audio/mpeg": "mp3",
}
_BLOCKS = {"image": IMAGE, "audio": AUDIO, "document": FILE, "video": FILE}
# The API refuses a __type key. An object would have a real NUL.
_NOT_AS_OBJECT = re.compile(r'(?P<refused>"__type")\s*:|\\u0000')


def _takes(media: Media) -> bool:
    return media.mime in _FORMATS and (media.url is None or media.url.startswith("s3://"))


def _document_name(media: Media, key: str) -> str:
    """Bedrock takes few characters in a name, and refuses one that appears twice anywhere in the conversation."""
    stem = " ".join(re.findall(r"[A-Za-z0-9-]+", (media.name or "").rsplit(".", 1)[0][:100])) or "document"
    return f"{stem} ({re.sub(r'[^A-Za-z0-9]', '-', key[-90:])})"


def _block(item: Item, key: str) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    # Raw bytes, because botocore does the encoding.
    source = {"bytes": item.raw} if item.url is None else {"s3Location": {"uri": item.url}}
    body = {"format": _FORMATS[item.mime], "source": source}
    return {"document": body | {"name": _document_name(item, key)}} if item.tag == FILE else {item.tag: body}


def _write(calls: list[Call]) -> list[Message]:
    numbers = itertools.count(1)

    def block(item: Item, call: Call) -> dict[str, Any]:
        return _block(item, f"{call.id}-{next(numbers)}" if _is_document(item) else "")

    results = []
    for call in calls:
        content: list[dict[str, Any]] = []
        for item in call.content.items:
            if _is_document(item):
                content.append({"text": text_for(item)})  # A document needs a text block beside it.
            content.append(block(item, call))
        if (data := call.as_object()) is not None and not _NOT_AS_OBJECT.search(content[0]["text"]):
            content[0] = {"json": data}
        # Some models refuse any status, so only a failure has one.
        status = {"status": "error"} if call.content.failed else {}
        results.append({"toolResult": {"toolUseId": call.id, "content": content} | status})
    return [{"role": "user", "content": results + [block(item, call) for call in calls for item in call.after]}]


def _is_document(item: Item) -> bool:
    return isinstance(item, Media) and item.tag == FILE


def _spot(block: Mapping[str, Any], path: h.Path) -> h.Spot:
    if "text" in block:
        return h.Spot(Text(h.string(block["text"])), path, ("text",))
    if "json" in block:
        return h.json_spot(block["json"], path)
    kind = next(iter(block), "unknown")
    if kind not in _BLOCKS:
        return h.foreign_spot(kind, path)
    body = h.fields(block[kind])
    extension, source = h.string(body.get("format")), h.fields(body.get("source"))
    known = (mime for mime, name in _FORMATS.items() if name == extension)
    mime = f"video/{extension}" if kind == "video" else next(known, from_name(f"a.{extension}"))
    media = Media(_BLOCKS[kind], mime, h.string(body.get("name")) or None)
    if "s3Location" in source:
        return h.address_spot(
            media, h.fields(source["s3Location"]).get("uri"), path, kind, "source", "s3Location", "uri"
        )
    return h.media_spot(media, source.get("bytes"), path, kind, "source", "bytes")


def _read(messages: Sequence[Any]) -> Iterator[h.Event]:
    for index, message in enumerate(map(h.fields, messages)):
        for block, path in h.children(message, "content", (index,)):
            if use := h.fields(block.get("toolUse")):
                yield h.Asked(h.string(use.get("toolUseId")), h.string(use.get("name")))
            elif result := h.fields(block.get("toolResult")):
                spots = [_spot(inner, at) for inner, at in h.children(result, "content", (*path, "toolResult"))]
                spots = spots or [
                    h.Spot(Text(""), (*path, "toolResult", "content"), wrap=lambda text: [{"text": text}])
                ]
                yield h.Found(h.string(result.get("toolUseId")), result.get("status") == "error", path, spots)
            else:
                yield _spot(block, path)


_TERMS = Terms(
    # Claude's limits hold here too. Nova takes 25 MB of base64 for the request.
    anthropic.TERMS.limits._replace(total_bytes=18_750_000, images=20, file_bytes=4_500_000, files=5),
    # A result has no audio block, and Claude takes only text in an error result.
    takes_inside=lambda media, failed: _takes(media) and media.tag != AUDIO and not failed,
    takes_after=_takes,
    may_take=re.compile(r"text/|audio/|video/"),
    call_id=re.compile(r"[a-zA-Z0-9_.:-]{1,64}"),
    not_as_object=_NOT_AS_OBJECT,
    documents_count_as_images=True,
)
API = Api(_TERMS, _write, _read, _block)
