"""A result's parts, which are plain dicts, as items and back."""

import math
from typing import Any, TypeGuard

from toolresult_types import (
    AudioContent,
    BlobResourceContents,
    BlockPart,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    ImagePart,
    ImageUrlPart,
    ResourceLink,
    ResultPart,
    TextContent,
    TextPart,
    ToolResultRecord,
    ValidationError,
)
from toolresult_types._support import CLASSES, MAX_DEPTH, describe, within

from .blocks import (
    EXTRA_KEY,
    MEDIA_PARTS,
    NAME_KEY,
    TYPE_KEY,
    annotated,
    detail_in,
    is_for_model,
    is_media_tag,
    link_name,
    other_fields,
    own_meta,
    own_uri,
    read_block,
    user_only,
    with_origin,
)
from .items import Item, Media, MediaPart, Text, left_out
from .mime import UNKNOWN
from .payload import is_data_uri, read_payload, well_formed

Part = dict[str, Any]
_COMMON_KEYS = ("type", "annotations", "_meta")
"""What every part and every block has."""


def json_number(number: float) -> float | str | None:
    """JSON has neither NaN nor the infinities. NaN is a gap in data, but an infinity is a value."""
    if math.isfinite(number):
        return number
    if math.isnan(number):
        return None
    return "Infinity" if number > 0 else "-Infinity"


def cleaned(value: Any, depth: int = 0) -> Any:
    """A copy whose numbers and texts JSON can hold. What else it cannot hold is left for the classes to refuse."""
    if isinstance(value, str):
        return well_formed(str.__str__(value))
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {cleaned(key): cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < MAX_DEPTH:
        return [cleaned(item, depth + 1) for item in value]
    return json_number(value) if isinstance(value, float) else value


def read_parts(parts: object) -> list[Item]:
    """Raises ValidationError for a malformed part."""
    if parts is None:
        return []
    if not isinstance(parts, list | tuple):
        raise ValidationError(f"expected a list of parts, found {describe(parts)}", "/content")
    record = ToolResultRecord.from_dict({"success": True, "content": [_without_data(part) for part in parts]})
    items: list[Item] = []
    try:
        for given, checked in zip(parts, record.content or (), strict=True):
            items.append(_read_part(checked, given.get("data")))
    except ValidationError as error:
        raise within(error, "content", len(items)) from None
    return items


def _has_data(part: object) -> bool:
    return isinstance(part, dict) and is_media_tag(part.get("type")) and part.get("data") is not None


def _without_data(part: Any) -> Any:
    """Payloads are checked apart, so that bytes need not be encoded for the schema's sake."""
    return cleaned(part | {"data": ""} if _has_data(part) else part)


def _is_media_part(part: ResultPart) -> TypeGuard[MediaPart]:
    return part.type in MEDIA_PARTS


def _read_part(part: ResultPart, data: object) -> Item:
    """`data` is the payload that was taken out of the part before it was checked."""
    if isinstance(part, TextPart):
        return Text(part.text, is_for_model(part), part.annotations, part.meta, part)
    if isinstance(part, ContentBlock):
        return read_block(part)
    if isinstance(part, BlockPart):
        try:
            return read_block(part.block)
        except ValidationError as error:
            raise within(error, "block") from None
    if isinstance(part, ImageUrlPart):
        return _read_media(_as_image(part), None, "image_url")
    if _is_media_part(part):
        return _read_media(part, data, "url" if data is None else "data")
    return with_origin(left_out(f"a part of type {part.type}", "no model API has such a part"), part)


def _as_image(part: ImageUrlPart) -> ImagePart:
    address = part.image_url
    annotations = None if is_for_model(part) and is_for_model(address) else user_only()
    if isinstance(address, str):
        return ImagePart(url=address, annotations=annotations, extra={"detail": None})
    return ImagePart(url=address.url, annotations=annotations, extra={"detail": address.extra.get("detail")})


def _read_media(part: MediaPart, data: object, key: str) -> Item:
    """`key` is where an error says that the bytes are."""
    mime = part.mime or part.mime_type or UNKNOWN
    media = Media(part.type, mime, part.name, detail=detail_in(getattr(part, "extra", None)))
    if data is None and not is_data_uri(part.url or ""):
        media.url = part.url
        return with_origin(media, part)
    try:
        media.payload, stated_type = read_payload(part.url if data is None else data)
    except ValidationError as error:
        raise within(error, key) from None
    if stated_type:
        # The type in a data: URI wins, and must outlive the URI.
        media.mime = part.mime = stated_type
    return with_origin(media, part)


def stored_part(part: Part, item: Item) -> Part:
    """A part as it was given, with standard base64 as its data."""
    stored: Part = _without_data(part)
    if isinstance(item, Media) and _has_data(part):
        stored["data"] = item.base64()
        if not isinstance(item.origin, ContentBlock | None) and item.origin.mime is not None:
            stored["mime"] = item.origin.mime
    return stored


def part_of(item: Item, index: int) -> Part:
    """The plainest part that holds the item whole, as a result's `index`th."""
    if isinstance(item.origin, ContentBlock):
        return _part_for_block(item, annotated(item.origin, item), index)
    if isinstance(item, Media):
        return _part_for_media(item)
    return annotated(item.origin or TextPart(text=item.text), item).to_dict()


def _part_for_media(media: Media) -> Part:
    if media.origin is None:
        fields = _present(type=media.tag, mime=media.mime, name=media.name, detail=media.detail)
        fields |= _present(annotations=annotations_json(media), _meta=media.meta)
    else:
        fields = annotated(media.origin, media).to_dict()
    if media.payload is None:
        fields["url"] = media.url
    else:
        fields["url"] = None
        fields["data"] = media.base64()
    return _present(**fields)


def _part_for_block(item: Item, block: ContentBlock, index: int) -> Part:
    if isinstance(item, Media):
        part = _media_part(item, block, index)
        if part is not None:
            return part
    if isinstance(block, TextContent | ResourceLink | EmbeddedResource):
        return block.to_dict()  # These blocks are parts too.
    return BlockPart(block=block).to_dict()


def _media_part(media: Media, block: ContentBlock, index: int) -> Part | None:
    """The media part for a block, unless the block has something that the part has no place for."""
    meta = dict(media.meta or {})
    own = {key: meta.pop(key) for key in (NAME_KEY, TYPE_KEY, EXTRA_KEY) if key in meta}
    uri = None
    if isinstance(block, ResourceLink):
        others = other_fields(block, *_COMMON_KEYS, "uri", "name", "mimeType")
        if others or media.url is None or block.name != link_name(media):
            return None
        extra = own.get(EXTRA_KEY, {})
        fields = _present(url=block.uri, mime=block.mime_type)
    elif isinstance(block, EmbeddedResource) and isinstance(block.resource, BlobResourceContents):
        body = block.resource
        if body.blob != media.base64() or other_fields(body, "uri", "mimeType", "blob"):
            return None
        uri = body.uri
        extra = other_fields(block, *_COMMON_KEYS, "resource")
        fields = _present(data=body.blob, mime=body.mime_type)
        if uri != own_uri(media.name, index):
            fields["uri"] = uri
    elif isinstance(block, ImageContent | AudioContent) and block.data == media.base64():
        extra = other_fields(block, *_COMMON_KEYS, "data", "mimeType")
        fields = _present(data=block.data, mime=block.mime_type)
    else:
        return None
    if not _has_room_for(extra, media) or own != own_meta(media, uri, extra):
        return None
    # A `_meta` that held only our own keys goes, but one that came empty stays.
    other_meta = (meta or None) if own else media.meta
    fields |= _present(name=media.name, annotations=annotations_json(media), _meta=other_meta)
    return {"type": media.tag} | fields | dict(extra)


def annotations_json(item: Item) -> dict[str, Any] | None:
    return None if item.annotations is None else item.annotations.to_dict()


def _has_room_for(extra: object, media: Media) -> bool:
    """Whether a block's unknown keys stay the same as a part's. One kind of address is free beside the other."""
    if not isinstance(extra, dict):
        return False
    declared = CLASSES[MEDIA_PARTS[media.tag].__name__].slots
    free_key = "url" if media.url is None else "uri"
    for key, value in extra.items():
        if value is None:
            return False
        is_free = key == free_key and isinstance(value, str)
        if key in declared and not is_free:
            return False
    return True


def _present(**fields: Any) -> Part:
    return {key: value for key, value in fields.items() if value is not None}
