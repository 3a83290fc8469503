"""MCP blocks as items. A result's parts may be blocks too."""

from dataclasses import replace
from typing import Any, get_args

from toolresult_types import (
    Annotations,
    AudioContent,
    AudioPart,
    ContentBlock,
    EmbeddedResource,
    FilePart,
    ImageContent,
    ImagePart,
    ResourceLink,
    ResultPart,
    TextContent,
    TextResourceContents,
    ToolResultRecord,
    ValidationError,
)
from toolresult_types._support import CLASSES, within

from .centre import Item, Link, Media, Text, left_out
from .mime import UNKNOWN
from .payload import is_data_uri, read_payload, well_formed


def tag_of(cls: type) -> str:
    return CLASSES[cls.__name__].slots["type"].constant or ""


def _with_data(union: Any) -> dict[str, Any]:
    """The members that carry their bytes as `data`, by their tags."""
    return {tag_of(cls): cls for cls in get_args(union) if "data" in CLASSES[cls.__name__].slots}


MEDIA_PARTS = _with_data(ResultPart)
MEDIA_BLOCKS = _with_data(ContentBlock)
IMAGE, AUDIO, FILE = map(tag_of, (ImagePart, AudioPart, FilePart))

_META_KEYS = CLASSES[ToolResultRecord.__name__].slots["content"].annotations
NAME_KEY, TYPE_KEY, EXTRA_KEY, BLOCK_KEY, ORIGINAL_KEY = (
    _META_KEYS[f"{name}_key"] for name in ("name", "type", "extra", "block", "original")
)

_DETAILS = ("low", "high", "original")


def other_fields(record: Any, *handled: str) -> dict[str, Any]:
    """The JSON of a part or a block without the `handled` keys: its unknown keys, and what a schema edit has added."""
    return {key: value for key, value in record.to_dict().items() if key not in handled}


def read_block(block: Any) -> Item:
    """Raises ValidationError for base64 that the schema's pattern lets through and no decoder takes."""
    shown = is_for_model(block)
    if isinstance(block, TextContent):
        return Text(block.text, shown, block)
    if isinstance(block, ResourceLink):
        return _link(block, shown)
    if isinstance(block, ImageContent | AudioContent):
        return _inline(
            Media(block.type, block.mime_type, _name(block), None, None, detail_in(block.extra), shown, block)
        )
    if not isinstance(block, EmbeddedResource):
        note = left_out(f"a block of type {block.type}", "no model API has such a block")
        return replace(note, for_model=shown, source=block)
    body, name = block.resource, _name(block)
    if isinstance(body, TextResourceContents):
        return Text(body.text, shown, block, name or (not is_data_uri(body.uri) and body.uri) or "unnamed")
    return _inline(Media(FILE, body.mime_type or UNKNOWN, name or file_name(body.uri), None, None, None, shown, block))


def _inline(media: Media) -> Media:
    is_file = media.tag == FILE
    try:
        media.payload, _ = read_payload(media.source.resource.blob if is_file else media.source.data)
    except ValidationError as error:
        raise within(error, *(("resource", "blob") if is_file else ("data",))) from None
    return media


def _link(block: ResourceLink, shown: bool) -> Item:
    """A link that holds its bytes, or that stands for a part with a URL, is media."""
    if is_data_uri(block.uri):
        name = None if is_data_uri(block.name) else block.name
        try:
            payload, stated = read_payload(block.uri)
        except ValidationError:
            note = left_out(name or "a link", "its data: URI cannot be decoded")
            return replace(note, for_model=shown, source=block)
        return Media(FILE, stated or block.mime_type or UNKNOWN, name, payload, None, None, shown, block)
    if block.meta and (tag := block.meta.get(TYPE_KEY)) in (*MEDIA_PARTS,):
        detail = detail_in(block.meta.get(EXTRA_KEY))
        return Media(str(tag), block.mime_type or UNKNOWN, _name(block), None, block.uri, detail, shown, block)
    return Link(block.uri, block.name, block.description, shown, block)


def _name(block: Any) -> str | None:
    name = block.meta.get(NAME_KEY) if block.meta else None
    return name if isinstance(name, str) else None


def detail_in(fields: object) -> str | None:
    detail = fields.get("detail") if isinstance(fields, dict) else None
    return detail if detail in _DETAILS else None


def is_for_model(source: Any) -> bool:
    """Whether a part or block is not kept for the user. An audience in the wrong place counts too."""
    annotations = getattr(source, "annotations", None)
    if annotations is not None and annotations.audience and "assistant" not in annotations.audience:
        return False
    if (extra := getattr(source, "extra", None)) and (_only_user(extra) or _only_user(extra.get("annotations"))):
        return False
    return not isinstance(source, EmbeddedResource) or is_for_model(source.resource)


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
    own: dict[str, Any] = {} if media.url is None else {TYPE_KEY: media.tag}
    own[NAME_KEY] = None if uri and media.name == file_name(uri) else media.name
    own[EXTRA_KEY] = None if media.url is None else extra
    return {key: value for key, value in own.items() if value}


def own_uri(name: str | None, index: int) -> str:
    """MCP wants an address for every file. The index keeps those of one result apart."""
    from urllib.parse import quote

    return f"toolresult:///{index}/{quote(well_formed(name or ''), safe='')}"
