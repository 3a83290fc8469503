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
from toolresult_types._support import CLASSES

from .._content.blocks import MEDIA_BLOCKS, link_name, other_fields, own_meta, own_uri, tag_of, user_only
from .._content.centre import Content, Item, Media
from .._content.mime import actual_type
from .._content.outputs import NO_OUTPUT
from .._content.payload import HEAD
from .fields import added_fields
from .revisions import FINISHED_TYPE, REVISIONS, is_before, requires
from .stand_ins import downgraded

_SLOTS = CLASSES[CallToolResult.__name__].slots


def call_tool_result(content: Content, protocol: str | None) -> CallToolResult:
    blocks = _blocks(content)
    if protocol is not None:
        blocks = [downgraded(block, protocol, index) for index, block in enumerate(blocks)]
    any_json = protocol is not None and not is_before(protocol, _SLOTS["structuredContent"], "any_json_since")
    result_type = FINISHED_TYPE if requires(protocol or max(REVISIONS), _SLOTS["resultType"]) else None
    fields = _fields(content, CallToolResult, any_json=any_json)
    result = CallToolResult.from_dict(fields | {"content": [], "resultType": result_type})
    result.content = blocks
    return result


def tool_result_content(content: Content, tool_use_id: str) -> ToolResultContent:
    nothing = TextContent(text=NO_OUTPUT)
    fields = _fields(content, ToolResultContent, any_json=False)
    fields |= {"type": tag_of(ToolResultContent), "toolUseId": tool_use_id, "content": [nothing.to_dict()]}
    result = ToolResultContent.from_dict(fields)
    result.content = _blocks(content) or [nothing]
    return result


def _fields(content: Content, cls: type, *, any_json: bool) -> dict[str, Any]:
    """The blocks are checked already, so they go in after the class has read these."""
    is_structured = isinstance(content.data, dict) or (any_json and not isinstance(content.data, str))
    return added_fields(content.mcp_fields or {}, cls) | {
        "structuredContent": content.data if is_structured else None,
        "isError": content.failed or None,
        "_meta": content.meta or None,
    }


def _blocks(content: Content) -> list[ContentBlock]:
    # The error and the output come first, and are no parts.
    first_part = -sum(item.source is None for item in content.items)
    return [_block(item, index) for index, item in enumerate(content.items, first_part)]


def _block(item: Item, index: int) -> ContentBlock:
    part = item.source
    if isinstance(part, ContentBlock):
        return part
    if isinstance(item, Media):
        return _link(item) if item.url is not None else _inline(item, index)
    if isinstance(part, TextPart):
        return TextContent.from_dict(part.to_dict())
    return TextContent(text=item.text, annotations=None if item.for_model else user_only())


def _hints(media: Media, uri: str | None = None, extra: object = None) -> dict[str, Any]:
    """The part's annotations and `_meta`, with our own keys."""
    part, own = media.source, own_meta(media, uri, extra)
    return {
        "annotations": part.annotations and part.annotations.to_dict(),
        "_meta": (part.meta or {}) | own if own else part.meta,
    }


def _extra(media: Media, *handled: str) -> dict[str, Any]:
    """What the part has that its block has no field for, or that a schema edit has added to both."""
    others = other_fields(media.source, "type", "data", "mime", "mimeType", "name", "annotations", "_meta", *handled)
    return {key: value for key, value in others.items() if value is not None}


def _declared_type(media: Media) -> str | None:
    part = media.source
    declared: str | None = part.mime_type if part.mime is None else part.mime
    return declared


def _link(media: Media) -> ResourceLink:
    extra = _extra(media, "url")
    fields = {
        "type": tag_of(ResourceLink),
        "uri": media.url,
        "name": link_name(media),
        "mimeType": _declared_type(media),
    }
    return ResourceLink.from_dict(fields | _hints(media, extra=extra))


def _inline(media: Media, index: int) -> ContentBlock:
    """The payload is known to be base64, so it goes in after the class has checked the rest."""
    part, mime = media.source, _declared_type(media)
    # Without `data`, the bytes came from the URL, which need not go along too.
    handled = ("url",) if part.data is None else ()
    if media.tag not in MEDIA_BLOCKS:
        return _embedded(media, index, _extra(media, *handled, "uri", "resource"))
    mime = actual_type(media.raw[:HEAD], None, media.name) if mime is None else mime
    fields = {"type": media.tag, "data": "", "mimeType": mime}
    block = MEDIA_BLOCKS[media.tag].from_dict(_extra(media, *handled) | fields | _hints(media))
    block.data = media.base64()
    written: ContentBlock = block
    return written


def _embedded(media: Media, index: int, extra: dict[str, Any]) -> EmbeddedResource:
    """For a file, and any other media for which MCP has no block."""
    uri = getattr(media.source, "uri", None)
    if uri is None:
        uri = own_uri(media.name, index)
    body = BlobResourceContents(uri=uri, mime_type=_declared_type(media), blob="")
    fields = {"type": tag_of(EmbeddedResource), "resource": body.to_dict()}
    block = EmbeddedResource.from_dict(extra | fields | _hints(media, uri))
    body.blob = media.base64()
    block.resource = body
    return block
