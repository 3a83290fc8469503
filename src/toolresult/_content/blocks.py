"""MCP blocks as items. A result's parts may be blocks too."""

import copy
import enum
from dataclasses import replace
from typing import Any, TypeVar, cast, get_args

from toolresult_types import (
    Annotations,
    AudioContent,
    AudioPart,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    FilePart,
    ImageContent,
    ImagePart,
    ResourceLink,
    ResultPart,
    TextContent,
    TextResourceContents,
    ToolResultContent,
    ToolUseContent,
    ValidationError,
)
from toolresult_types._support import CLASSES, within

from .attributes import STORED_SLOTS
from .items import Item, Link, Media, MediaPart, Note, Text, left_out
from .mime import UNKNOWN
from .payload import Payload, is_data_uri, read_payload, well_formed

_Origin = TypeVar("_Origin", bound=ContentBlock | ResultPart | MediaPart)


def tag_of(cls: type) -> str:
    return CLASSES[cls.__name__].slots["type"].constant or ""


def _json_key(cls: type, attribute: str) -> str:
    keys = {slot.attribute: key for key, slot in CLASSES[cls.__name__].slots.items()}
    return keys[attribute]


RESULT_SLOTS = CLASSES[CallToolResult.__name__].slots
IS_ERROR = _json_key(CallToolResult, "is_error")
RESULT_TYPE = _json_key(CallToolResult, "result_type")
STRUCTURED_CONTENT = _json_key(CallToolResult, "structured_content")
TOOL_USE_ID = _json_key(ToolResultContent, "tool_use_id")


def _with_data(union: Any) -> dict[str, Any]:
    """The members that carry their bytes as `data`, by their tags."""
    return {tag_of(cls): cls for cls in get_args(union) if "data" in CLASSES[cls.__name__].slots}


MEDIA_PARTS = _with_data(ResultPart)
MEDIA_BLOCKS = _with_data(ContentBlock)
IMAGE, AUDIO, FILE = map(tag_of, (ImagePart, AudioPart, FilePart))

_META_KEYS = STORED_SLOTS["content"].annotations
NAME_KEY = _META_KEYS["name_key"]
TYPE_KEY = _META_KEYS["type_key"]
EXTRA_KEY = _META_KEYS["extra_key"]
BLOCK_KEY = _META_KEYS["block_key"]
ORIGINAL_KEY = _META_KEYS["original_key"]
HIDDEN_KEY = _META_KEYS["hidden_key"]

_DETAILS = ("low", "high", "original")


class MediaKind(enum.Enum):
    """What a `match` on media must cover."""

    IMAGE = enum.auto()
    AUDIO = enum.auto()
    FILE = enum.auto()
    OTHER = enum.auto()
    """A part type that a schema edit has added. `seen_by_model` makes it one of the three above."""


_KINDS = {IMAGE: MediaKind.IMAGE, AUDIO: MediaKind.AUDIO, FILE: MediaKind.FILE}


def kind_of(media: Media) -> MediaKind:
    return _KINDS.get(media.tag, MediaKind.OTHER)


def is_media_tag(tag: object) -> bool:
    return isinstance(tag, str) and tag in MEDIA_PARTS


def other_fields(record: Any, *handled: str) -> dict[str, Any]:
    """The JSON of a part or a block without the `handled` keys: its unknown keys, and what a schema edit has added."""
    return {key: value for key, value in record.to_dict().items() if key not in handled}


def with_origin(item: Item, origin: ContentBlock | ResultPart | MediaPart) -> Item:
    """Give a new item the audience, annotations and `_meta` of the block or part that it was read from."""
    item.for_model = is_for_model(origin)
    # A type that a schema edit has added may have neither field.
    item.annotations = getattr(origin, "annotations", None)
    item.meta = getattr(origin, "meta", None)
    item.origin = cast(Any, origin)  # Each kind of item allows only some origins, which the caller has matched.
    return item


def annotated(origin: _Origin, item: Item) -> _Origin:
    """The block or part with the item's annotations and `_meta`. It is copied only if they differ."""
    for field in ("annotations", "meta"):
        value = getattr(item, field)
        if getattr(origin, field, value) is not value:
            origin = copy.copy(origin)
            setattr(origin, field, value)
    return origin


def read_block(block: ContentBlock) -> Item:
    """Raises ValidationError for base64 that the schema's pattern lets through and no decoder takes."""
    if isinstance(block, TextContent):
        # Most blocks are bare texts, so those skip the search for an audience.
        is_bare = block.annotations is None and not block.extra
        return Text(block.text, is_bare or is_for_model(block), block.annotations, block.meta, block)
    if isinstance(block, ResourceLink):
        return with_origin(_read_link(block), block)
    if isinstance(block, ImageContent | AudioContent):
        payload = _payload(block.data, "data")
        media = Media(block.type, block.mime_type, _name(block), payload, detail=detail_in(block.extra))
        return with_origin(media, block)
    if isinstance(block, EmbeddedResource):
        return with_origin(_read_resource(block), block)
    return _added_block(block)


def _added_block(block: ContentBlock) -> Item:
    """One whose type a schema edit has added."""
    return with_origin(left_out(f"a block of type {block.type}", "no model API has such a block"), block)


def _payload(base64: str, *path: str) -> Payload:
    try:
        payload, _ = read_payload(base64)
    except ValidationError as error:
        raise within(error, *path) from None
    return payload


def _read_resource(block: EmbeddedResource) -> Text | Media:
    body = block.resource
    name = _name(block)
    if isinstance(body, TextResourceContents):
        if not name and not is_data_uri(body.uri):
            name = body.uri
        return Text(body.text, name=name or "unnamed")
    payload = _payload(body.blob, "resource", "blob")
    return Media(FILE, body.mime_type or UNKNOWN, name or file_name(body.uri), payload)


def _read_link(block: ResourceLink) -> Item:
    """A link that holds its bytes, or that stands for a part with a URL, is media."""
    if is_data_uri(block.uri):
        return _file_in_link(block)
    meta = block.meta or {}
    if is_media_tag(meta.get(TYPE_KEY)):
        detail = detail_in(meta.get(EXTRA_KEY))
        return Media(str(meta[TYPE_KEY]), block.mime_type or UNKNOWN, _name(block), url=block.uri, detail=detail)
    return Link(block.uri, block.name, block.description)


def _file_in_link(block: ResourceLink) -> Media | Note:
    name = None if is_data_uri(block.name) else block.name
    try:
        payload, stated_type = read_payload(block.uri)
    except ValidationError:
        return left_out(name or "a link", "its data: URI cannot be decoded")
    return Media(FILE, stated_type or block.mime_type or UNKNOWN, name, payload)


def _name(block: ContentBlock) -> str | None:
    name = block.meta.get(NAME_KEY) if block.meta else None
    return name if isinstance(name, str) else None


def detail_in(fields: object) -> str | None:
    detail = fields.get("detail") if isinstance(fields, dict) else None
    return detail if detail in _DETAILS else None


def is_for_model(record: object) -> bool:
    """Whether a part or block is not kept for the user. An audience in the wrong place counts too."""
    annotations = getattr(record, "annotations", None)
    if annotations is not None and annotations.audience and "assistant" not in annotations.audience:
        return False
    extra = getattr(record, "extra", None)
    if extra and (_only_user(extra) or _only_user(extra.get("annotations"))):
        return False
    if isinstance(record, EmbeddedResource):
        return is_for_model(record.resource)
    return True


def _only_user(fields: object) -> bool:
    audience = fields.get("audience") if isinstance(fields, dict) else None
    roles = audience if isinstance(audience, list) else [audience]
    return "user" in roles and "assistant" not in roles


def user_only() -> Annotations:
    return Annotations(audience=["user"])


def file_name(uri: str) -> str | None:
    from urllib.parse import unquote

    path = "" if is_data_uri(uri) else uri.partition("#")[0].partition("?")[0]
    return unquote(path.rpartition("/")[2]) or None


def link_name(media: Media) -> str:
    """MCP wants a name for every link."""
    url = media.url or ""
    return media.name or file_name(url) or url


def own_meta(media: Media, uri: str | None, extra: object) -> dict[str, Any]:
    """What a block has no field for, under our keys. A file's `uri` may give its name already."""
    own: dict[str, Any] = {}
    if media.url is not None:
        own[TYPE_KEY] = media.tag
    uri_gives_name = uri and media.name == file_name(uri)
    if media.name and not uri_gives_name:
        own[NAME_KEY] = media.name
    if media.url is not None and extra:
        own[EXTRA_KEY] = extra
    return own


def own_uri(name: str | None, index: int) -> str:
    """MCP wants an address for every file. The index keeps those of one result apart."""
    from urllib.parse import quote

    return f"toolresult:///{index}/{quote(well_formed(name or ''), safe='')}"


def typed(media: Media, actual: str) -> Media:
    major = actual.partition("/")[0]
    return replace(media, mime=actual, tag=major if major in (IMAGE, AUDIO) else FILE)


TEXT, TOOL_USE, TOOL_RESULT = map(tag_of, (TextContent, ToolUseContent, ToolResultContent))
