"""Content as an MCP result."""

from dataclasses import replace
from typing import Any

from toolresult_types import (
    Annotations,
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextPart,
    ToolResultContent,
)
from toolresult_types._support import CLASSES

from .._content.blocks import (
    IS_ERROR,
    MEDIA_BLOCKS,
    RESULT_SLOTS,
    RESULT_TYPE,
    STRUCTURED_CONTENT,
    TOOL_RESULT,
    TOOL_USE_ID,
    annotated,
    link_name,
    other_fields,
    own_meta,
    own_uri,
    tag_of,
    user_only,
)
from .._content.items import NO_OUTPUT, Content, Item, Media, MediaPart
from .._content.mime import actual_type
from .._content.parts import annotations_json, cleaned
from .._content.payload import HEAD
from .hidden import hide
from .read import other_fields_in
from .revisions import FINISHED_TYPE, REVISIONS, downgraded, is_before, requires


def call_tool_result(content: Content, protocol: str | None, trust_audience: bool = False) -> CallToolResult:
    any_json = protocol is not None and _takes_any_json(protocol)
    result = CallToolResult.from_dict(_fields(content, any_json=any_json) | {"content": []})
    result.content = _blocks(content, trust_audience)
    _put_in_revision(result, protocol)
    _hide_from_model(result, content, trust_audience)
    return result


def tool_result_content(content: Content, tool_use_id: str, trust_audience: bool = False) -> ToolResultContent:
    nothing = TextContent(text=NO_OUTPUT)
    result = _as_block(_fields(content, any_json=False) | {"content": [nothing.to_dict()]}, tool_use_id)
    result.content = _blocks(content, trust_audience)
    _hide_from_model(result, content, trust_audience)
    result.content = result.content or [nothing]
    return result


def original_call_tool_result(original: dict[str, Any], protocol: str | None) -> CallToolResult | None:
    """None if the revision cannot hold it."""
    is_object = isinstance(original.get(STRUCTURED_CONTENT, {}), dict)
    if protocol is not None and not is_object and not _takes_any_json(protocol):
        return None
    result = CallToolResult.from_dict(cleaned(original))
    _put_in_revision(result, protocol)
    return result


def original_tool_result_content(original: dict[str, Any], tool_use_id: str) -> ToolResultContent | None:
    """None if that class cannot hold it."""
    if not original["content"] or not isinstance(original.get(STRUCTURED_CONTENT, {}), dict):
        return None
    return _as_block(cleaned(original), tool_use_id)


def unseen_parts_warning(content: Content, trust_audience: bool) -> list[str]:
    count = 0 if trust_audience else sum(not item.for_model for item in content.items)
    if not count:
        return []
    parts = "a part" if count == 1 else f"{count:,} parts"
    return [
        f"{parts} for the user went into the result's _meta, which no client displays; "
        "for a client that keeps such blocks from its model, pass trust_audience=True"
    ]


def _takes_any_json(protocol: str) -> bool:
    return not is_before(protocol, RESULT_SLOTS[STRUCTURED_CONTENT], "any_json_since")


def _put_in_revision(result: CallToolResult, protocol: str | None) -> None:
    if protocol is not None:
        result.content = [downgraded(block, protocol, index) for index, block in enumerate(result.content)]
    if requires(protocol or max(REVISIONS), RESULT_SLOTS[RESULT_TYPE]):
        result.result_type = result.result_type or FINISHED_TYPE


def _as_block(fields: dict[str, Any], tool_use_id: str) -> ToolResultContent:
    """The class is closed, so it has no place for unknown keys."""
    slots = CLASSES[ToolResultContent.__name__].slots
    known = {key: value for key, value in fields.items() if key in slots}
    return ToolResultContent.from_dict(known | {"type": TOOL_RESULT, TOOL_USE_ID: tool_use_id})


def _hide_from_model(result: CallToolResult | ToolResultContent, content: Content, trust_audience: bool) -> None:
    for_user = {}
    if not trust_audience:
        for_user = {index: result.content[index] for index, item in enumerate(content.items) if not item.for_model}
    hide(result, content.data if content.hides_data else None, for_user)


def _fields(content: Content, *, any_json: bool) -> dict[str, Any]:
    """The blocks are checked already, so they go in after the class has read these."""
    is_structured = isinstance(content.data, dict) or (any_json and not isinstance(content.data, str))
    return other_fields_in(content.mcp_fields or {}) | {
        STRUCTURED_CONTENT: content.data if is_structured and not content.hides_data else None,
        IS_ERROR: content.failed or None,
        "_meta": content.meta or None,
    }


def _blocks(content: Content, trust_audience: bool) -> list[ContentBlock]:
    # The error and the output come first, and are no parts, so the parts count from 0 behind them.
    leading_texts = sum(item.origin is None for item in content.items)
    items = map(_with_stated_audience, content.items) if trust_audience else content.items
    return [_block(item, position - leading_texts) for position, item in enumerate(items)]


def _with_stated_audience(item: Item) -> Item:
    """An audience in another place keeps an item from our models, but a client looks only in `annotations`."""
    annotations = item.annotations or Annotations()
    is_stated = bool(annotations.audience) and "assistant" not in (annotations.audience or ())
    if item.for_model or is_stated:
        return item
    return replace(item, annotations=replace(annotations, audience=user_only().audience))


def _block(item: Item, index: int) -> ContentBlock:
    if isinstance(item.origin, ContentBlock):
        return annotated(item.origin, item)
    if isinstance(item, Media):
        return _media_block(item, index)
    if isinstance(item.origin, TextPart):
        return TextContent.from_dict(annotated(item.origin, item).to_dict())
    return TextContent(text=item.text, annotations=None if item.for_model else user_only())


def _media_block(media: Media, index: int) -> ContentBlock:
    part = media.origin
    assert not isinstance(part, ContentBlock | None), "a result's media is read from a block or a part"
    extra = _extra(part)
    if media.url is not None or part.data is None:
        extra.pop("url", None)  # It is the link's address, or the data: URI that the bytes came from.
    if media.url is not None:
        return _link(media, part, extra)
    if media.tag in MEDIA_BLOCKS:
        return _inline(media, part, extra)
    return _embedded(media, part, extra, index)


def _annotations_and_meta(media: Media, uri: str | None = None, extra: object = None) -> dict[str, Any]:
    """The `_meta` has our own keys too."""
    meta = media.meta
    own = own_meta(media, uri, extra)
    if own:
        meta = (meta or {}) | own
    return {"annotations": annotations_json(media), "_meta": meta}


def _extra(part: MediaPart) -> dict[str, Any]:
    """What the part has that its block has no field for, or that a schema edit has added to both."""
    others = other_fields(part, "type", "data", "mime", "mimeType", "name", "annotations", "_meta")
    return {key: value for key, value in others.items() if value is not None}


def _declared_type(part: MediaPart) -> str | None:
    return part.mime_type if part.mime is None else part.mime


def _link(media: Media, part: MediaPart, extra: dict[str, Any]) -> ResourceLink:
    fields = {
        "type": tag_of(ResourceLink),
        "uri": media.url,
        "name": link_name(media),
        "mimeType": _declared_type(part),
    }
    return ResourceLink.from_dict(fields | _annotations_and_meta(media, extra=extra))


def _inline(media: Media, part: MediaPart, extra: dict[str, Any]) -> ContentBlock:
    """The payload is known to be base64, so it goes in after the class has checked the rest."""
    mime = _declared_type(part)
    if mime is None:
        mime = actual_type(media.raw[:HEAD], None, media.name)
    fields = {"type": media.tag, "data": "", "mimeType": mime}
    block = MEDIA_BLOCKS[media.tag].from_dict(extra | fields | _annotations_and_meta(media))
    block.data = media.base64()
    written: ContentBlock = block
    return written


def _embedded(media: Media, part: MediaPart, extra: dict[str, Any], index: int) -> EmbeddedResource:
    """For a file, and any other media for which MCP has no block."""
    uri = getattr(part, "uri", None)
    if uri is None:
        uri = own_uri(media.name, index)
    extra = {key: value for key, value in extra.items() if key not in ("uri", "resource")}
    body = BlobResourceContents(uri=uri, mime_type=_declared_type(part), blob="")
    fields = {"type": tag_of(EmbeddedResource), "resource": body.to_dict()}
    block = EmbeddedResource.from_dict(extra | fields | _annotations_and_meta(media, uri))
    body.blob = media.base64()
    block.resource = body
    return block
