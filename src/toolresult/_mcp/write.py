"""Content as an MCP result."""

from typing import Any

from toolresult_types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextPart,
    ToolResultContent,
)

from .._content.blocks import (
    IS_ERROR,
    MEDIA_BLOCKS,
    RESULT_SLOTS,
    RESULT_TYPE,
    STRUCTURED_CONTENT,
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
from .._content.parts import annotations_json
from .._content.payload import HEAD
from .read import added_keys
from .revisions import FINISHED_TYPE, REVISIONS, downgraded, is_before, requires


def call_tool_result(content: Content, protocol: str | None) -> CallToolResult:
    blocks = _blocks(content)
    if protocol is not None:
        blocks = [downgraded(block, protocol, index) for index, block in enumerate(blocks)]
    any_json = protocol is not None and not is_before(protocol, RESULT_SLOTS[STRUCTURED_CONTENT], "any_json_since")
    result_type = FINISHED_TYPE if requires(protocol or max(REVISIONS), RESULT_SLOTS[RESULT_TYPE]) else None
    fields = _fields(content, CallToolResult, any_json=any_json)
    result = CallToolResult.from_dict(fields | {"content": [], RESULT_TYPE: result_type})
    result.content = blocks
    return result


def tool_result_content(content: Content, tool_use_id: str) -> ToolResultContent:
    nothing = TextContent(text=NO_OUTPUT)
    fields = _fields(content, ToolResultContent, any_json=False)
    fields |= {"type": tag_of(ToolResultContent), TOOL_USE_ID: tool_use_id, "content": [nothing.to_dict()]}
    result = ToolResultContent.from_dict(fields)
    result.content = _blocks(content) or [nothing]
    return result


def _fields(content: Content, cls: type, *, any_json: bool) -> dict[str, Any]:
    """The blocks are checked already, so they go in after the class has read these."""
    is_structured = isinstance(content.data, dict) or (any_json and not isinstance(content.data, str))
    added = {key: value for key, value in (content.mcp_fields or {}).items() if key in added_keys(cls)}
    return added | {
        STRUCTURED_CONTENT: content.data if is_structured else None,
        IS_ERROR: content.failed or None,
        "_meta": content.meta or None,
    }


def _blocks(content: Content) -> list[ContentBlock]:
    # The error and the output come first, and are no parts, so the parts count from 0 behind them.
    leading_texts = sum(item.origin is None for item in content.items)
    return [_block(item, position - leading_texts) for position, item in enumerate(content.items)]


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
