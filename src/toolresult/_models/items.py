"""What a block is to a model: text, a piece of media, or a note on what could not be read."""

import re
from typing import NamedTuple

from .._content import mime as _mime
from .._content.blocks import EXTRA, NAME, PART_TYPE, Block, file_name, meta_of
from .._content.outputs import well_formed
from .._content.parts import MEDIA_TYPES
from .._content.payload import Payload, as_base64, as_bytes, byte_count, head, is_data_uri, read_payload
from .._mcp.stand_ins import link_text


class Media(NamedTuple):
    """An image, a recording or a file: at a `url`, or else inline. `mime` agrees with the bytes."""

    mime: str
    name: str | None
    payload: Payload = b""
    url: str | None = None
    detail: str | None = None

    @property
    def kind(self) -> str:
        major = self.mime.partition("/")[0]
        return major if major in ("image", "audio") else "file"

    @property
    def is_web_url(self) -> bool:
        return (self.url or "").lower().startswith(("https://", "http://"))

    @property
    def label(self) -> str:
        place = f"{byte_count(self.payload):,} bytes" if self.url is None else f"at {self.url}"
        return f"{self.name or self.kind} ({self.mime}, {place})"

    def base64(self) -> str:
        return as_base64(self.payload)

    def address(self) -> str:
        """The URL, or a data: URI."""
        return f"data:{self.mime};base64,{self.base64()}" if self.url is None else self.url


class Omitted(NamedTuple):
    what: str
    why: str

    @property
    def note(self) -> str:
        return f"[{self.what} was left out: {self.why}]"


Item = str | Media | Omitted


def read_block(block: Block) -> list[Item]:
    meta = meta_of(block)
    name = meta[NAME] if isinstance(meta.get(NAME), str) else None
    match block:
        case {"type": "text", "text": text}:
            return [text] if text.strip() else []
        case {"type": "image" | "audio", "data": data, "mimeType": mime}:
            return _inline(data, mime, name, _detail(block))
        case {"type": "resource", "resource": {"text": str(text), "uri": uri}}:
            return [_text_file(name or (None if is_data_uri(uri) else uri), text)]
        case {"type": "resource", "resource": {"blob": blob, "uri": uri} as resource}:
            return _inline(blob, resource.get("mimeType"), name or file_name(uri))
        case {"type": "resource_link", "uri": uri} if is_data_uri(uri):
            return _inline(uri, block.get("mimeType"), None if is_data_uri(block["name"]) else block["name"])
        case {"type": "resource_link", "uri": uri} if meta.get(PART_TYPE) in MEDIA_TYPES:
            mime = _url_type(uri, meta[PART_TYPE], block.get("mimeType"))
            return [Media(mime, name or file_name(uri), url=uri, detail=_detail(meta.get(EXTRA)))]
        case {"type": "resource_link"}:
            return [link_text(block)]
    return [Omitted(f"a block of type {block['type']}", "no model API has such a block")]


def _detail(fields: object) -> str | None:
    detail = fields.get("detail") if isinstance(fields, dict) else None
    return detail if detail in ("low", "high") else None


def _url_type(url: str, kind: str, declared: str | None) -> str:
    """The bytes are out of reach, and the declared type is often just a helper's default."""
    named, claimed = _mime.from_name(file_name(url)), _mime.essence(declared)
    if kind == "file":
        return named if claimed == _mime.UNKNOWN else claimed
    fallback = "image/png" if kind == "image" else _mime.UNKNOWN
    return next((mime for mime in (named, claimed) if mime.startswith(f"{kind}/")), fallback)


def _inline(data: Payload, declared: str | None, name: str | None, detail: str | None = None) -> list[Item]:
    try:
        payload, stated = read_payload(data)
    except ValueError:
        return [Omitted(name or "a link", "its data: URI cannot be decoded")]
    declared = stated or declared
    mime = _mime.actual_type(head(payload), declared, name)
    if _mime.is_text(mime):
        return _decoded(as_bytes(payload), declared or "", name)
    as_declared = Media(_mime.essence(declared), name, payload)
    if not payload:
        return [Omitted(as_declared.label, "it is empty")]
    if mime == _mime.UNKNOWN != as_declared.mime:
        return [Omitted(as_declared.label, "its bytes are not of that type")]
    return [Media(mime, name, payload, detail=detail)]


def _decoded(raw: bytes, mime: str, name: str | None) -> list[Item]:
    import json

    charset = re.search(r"charset=\"?([\w-]+)", mime, re.IGNORECASE)
    encoding = charset[1] if charset else json.detect_encoding(raw)
    try:
        text = well_formed(raw.decode(encoding, "replace")).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        return [Omitted(name or "a text file", f"its charset {encoding} is unknown")]
    if "\0" in text:
        return [Omitted(name or "a text file", "its bytes are not text")]
    if "\ufffd" not in text:
        return [_text_file(name, text)]
    why = f"it is not {encoding}, and the MIME type names no better charset"
    return [_text_file(name, text), Omitted(f"each character of {name or 'the file'} shown as \ufffd", why)]


def _text_file(name: str | None, text: str) -> str:
    """Text files go as text, the one form that every model of every API reads."""
    return f"[file: {name or 'unnamed'}]\n{text}"
