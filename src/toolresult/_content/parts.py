"""A result's parts, which are plain dicts, as items and back."""

import math
from dataclasses import replace
from typing import Any

from toolresult_types import (
    BlobResourceContents,
    BlockPart,
    ContentBlock,
    EmbeddedResource,
    ImagePart,
    ImageUrlPart,
    ResourceLink,
    TextContent,
    TextPart,
    ToolResultRecord,
    ValidationError,
)
from toolresult_types._support import CLASSES, MAX_DEPTH, describe, within

from . import blocks
from .blocks import (
    EXTRA_KEY,
    MEDIA_PARTS,
    NAME_KEY,
    TYPE_KEY,
    is_for_model,
    link_name,
    other_fields,
    own_meta,
    own_uri,
    read_block,
)
from .centre import Item, Media, Text, left_out
from .mime import UNKNOWN
from .payload import is_data_uri, read_payload, well_formed

Part = dict[str, Any]
_HINTS = ("type", "annotations", "_meta")
"""What every part and every block has."""


def cleaned(value: Any, depth: int = 0) -> Any:
    """A copy without NaN or half surrogate pairs. What else JSON cannot hold is left for the classes to refuse."""
    if isinstance(value, str):
        return well_formed(str.__str__(value))
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {cleaned(key): cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < MAX_DEPTH:
        return [cleaned(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def read_parts(parts: object) -> list[Item]:
    """Raises ValidationError for a malformed part."""
    if parts is None:
        return []
    if not isinstance(parts, list | tuple):
        raise ValidationError(f"expected a list of parts, found {describe(parts)}", "/content")
    record = ToolResultRecord.from_dict({"success": True, "content": [_hollow(part) for part in parts]})
    items: list[Item] = []
    try:
        for part, source in zip(parts, record.content or (), strict=True):
            items.append(_read_part(source, part.get("data")))
    except ValidationError as error:
        raise within(error, "content", len(items)) from None
    return items


def _has_data(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in (*MEDIA_PARTS,) and part.get("data") is not None


def _hollow(part: Any) -> Any:
    """Payloads are checked apart, so that bytes need not be encoded for the schema's sake."""
    return cleaned(part | {"data": ""} if _has_data(part) else part)


def _read_part(source: Any, data: object) -> Item:
    if isinstance(source, TextPart):
        return Text(source.text, is_for_model(source), source)
    if isinstance(source, ContentBlock):
        return read_block(source)
    if not isinstance(source, BlockPart | ImageUrlPart) and source.type not in MEDIA_PARTS:
        note = left_out(f"a part of type {source.type}", "no model API has such a part")
        return replace(note, for_model=is_for_model(source), source=source)
    key = "block" if isinstance(source, BlockPart) else "image_url" if isinstance(source, ImageUrlPart) else None
    try:
        if isinstance(source, BlockPart):
            return read_block(source.block)
        return _read_media(_as_image(source), None) if key else _read_media(source, data)
    except ValidationError as error:
        raise within(error, key or ("url" if data is None else "data")) from None


def _as_image(part: ImageUrlPart) -> ImagePart:
    address = part.image_url
    url, extra = (address, {}) if isinstance(address, str) else (address.url, address.extra)
    annotations = None if is_for_model(part) and is_for_model(address) else blocks.user_only()
    return ImagePart(url=url, annotations=annotations, extra={"detail": extra.get("detail")})


def _read_media(source: Any, data: object) -> Media:
    media = Media(source.type, source.mime or source.mime_type or UNKNOWN, source.name, source=source)
    media.for_model, media.detail = is_for_model(source), blocks.detail_in(getattr(source, "extra", None))
    if data is None and not is_data_uri(source.url):
        media.url = source.url
        return media
    media.payload, stated = read_payload(source.url if data is None else data)
    if stated:
        media.mime = source.mime = stated
    return media


def stored_part(part: Part, item: Item) -> Part:
    """A part as it was given, with standard base64 as its data."""
    stored: Part = _hollow(part)
    if isinstance(item, Media) and _has_data(part):
        stored |= {"data": item.base64()} | _present(mime=item.source.mime)
    return stored


def part_of(item: Item, index: int) -> Part:
    """The plainest part that holds the item whole, as a result's `index`th."""
    source = item.source
    if isinstance(source, ContentBlock):
        if isinstance(item, Media) and (part := _media_part(item, index)):
            return part
        is_part_too = isinstance(source, TextContent | ResourceLink | EmbeddedResource)
        return source.to_dict() if is_part_too else BlockPart(block=source).to_dict()
    if not isinstance(item, Media):
        return (source or TextPart(text=item.text)).to_dict()
    place = {"url": item.url} if item.payload is None else {"data": item.base64()}
    fields = source.to_dict() if source else _present(type=item.tag, mime=item.mime, name=item.name, detail=item.detail)
    return _present(**fields | {"url": None} | place)


def _media_part(media: Media, index: int) -> Part | None:
    """The media part for a block, unless the block has something that the part has no place for."""
    block, meta = media.source, dict(media.source.meta or {})
    own = {key: meta.pop(key) for key in (NAME_KEY, TYPE_KEY, EXTRA_KEY) if key in meta}
    uri = None
    if isinstance(block, ResourceLink):
        has_only_address = not other_fields(block, *_HINTS, "uri", "name", "mimeType")
        is_plain = has_only_address and media.url is not None and block.name == link_name(media)
        extra = own.get(EXTRA_KEY, {})
        fields = _present(url=block.uri, mime=block.mime_type)
    elif isinstance(block, EmbeddedResource) and isinstance(body := block.resource, BlobResourceContents):
        is_plain = body.blob == media.base64() and not other_fields(body, "uri", "mimeType", "blob")
        extra, uri = other_fields(block, *_HINTS, "resource"), body.uri
        fields = _present(data=body.blob, mime=body.mime_type, uri=None if uri == own_uri(media.name, index) else uri)
    else:
        is_plain = block.data == media.base64()
        extra = other_fields(block, *_HINTS, "data", "mimeType")
        fields = _present(data=block.data, mime=block.mime_type)
    if not (is_plain and _has_room_for(extra, media) and own == own_meta(media, uri, extra)):
        return None
    hints = _present(
        annotations=block.annotations and block.annotations.to_dict(), _meta=meta or None if own else block.meta
    )
    return {"type": media.tag} | fields | _present(name=media.name) | hints | dict(extra)


def _has_room_for(extra: object, media: Media) -> bool:
    """Whether a block's unknown keys stay the same as a part's. One kind of address is free beside the other."""
    taken = CLASSES[MEDIA_PARTS[media.tag].__name__].slots
    free = "url" if media.url is None else "uri"
    return isinstance(extra, dict) and all(
        value is not None and (key not in taken or (key == free and isinstance(value, str)))
        for key, value in extra.items()
    )


def _present(**fields: Any) -> Part:
    return {key: value for key, value in fields.items() if value is not None}
