"""Content as an MCP result."""

from typing import Any

from toolresult_types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    TextContent,
    ToolResultContent,
)
from toolresult_types._support import CLASSES

from .._content.blocks import FILE, IMAGE, file_name, own_meta, own_uri
from .._content.centre import Content, Item, Media
from .._content.mime import actual_type
from .._content.outputs import NO_OUTPUT
from .._content.payload import HEAD
from .revisions import FINISHED_TYPE, REVISIONS, is_before, requires
from .stand_ins import downgraded

_SLOTS = CLASSES[CallToolResult.__name__].slots


def call_tool_result(content: Content, protocol: str | None) -> CallToolResult:
    blocks = _blocks(content)
    if protocol is not None:
        blocks = [downgraded(block, protocol, index) for index, block in enumerate(blocks)]
    any_json = protocol is not None and not is_before(protocol, _SLOTS["structuredContent"], "any_json_since")
    result_type = FINISHED_TYPE if requires(protocol or max(REVISIONS), _SLOTS["resultType"]) else None
    return CallToolResult(content=blocks, result_type=result_type, **_fields(content, any_json=any_json))


def tool_result_content(content: Content, tool_use_id: str) -> ToolResultContent:
    blocks = _blocks(content) or [TextContent(text=NO_OUTPUT)]
    return ToolResultContent(content=blocks, tool_use_id=tool_use_id, **_fields(content, any_json=False))


def _fields(content: Content, *, any_json: bool) -> dict[str, Any]:
    is_structured = isinstance(content.data, dict) or (any_json and not isinstance(content.data, str))
    return {
        "structured_content": content.data if is_structured else None,
        "is_error": content.failed or None,
        "meta": content.meta or None,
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
        return _link(item, item.url) if item.url is not None else _inline(item, index)
    if part is None:
        return TextContent(text=item.text)
    return TextContent(text=item.text, annotations=part.annotations, meta=part.meta, extra=part.extra)


def _hints(media: Media, uri: str | None = None, extra: object = None) -> dict[str, Any]:
    """The part's annotations and `_meta`, with our own keys."""
    part, own = media.source, own_meta(media, uri, extra)
    return {"annotations": part.annotations, "meta": (part.meta or {}) | own if own else part.meta}


def _extra(media: Media, **others: Any) -> dict[str, Any]:
    return {key: value for key, value in (media.source.extra | others).items() if value is not None}


def _declared_type(media: Media) -> str | None:
    part = media.source
    declared: str | None = part.mime_type if part.mime is None else part.mime
    return declared


def _link(media: Media, url: str) -> ResourceLink:
    extra = _extra(media, uri=media.source.uri) if media.tag == FILE else _extra(media)
    hints = _hints(media, extra=extra)
    return ResourceLink(uri=url, name=media.name or file_name(url) or url, mime_type=_declared_type(media), **hints)


def _inline(media: Media, index: int) -> ContentBlock:
    # The payload is known to be base64, so it goes in after the class has checked the rest.
    part, mime = media.source, _declared_type(media)
    extra = _extra(media, url=None if part.data is None else part.url)
    if media.tag == FILE:
        uri = own_uri(media.name, index) if part.uri is None else part.uri
        body = BlobResourceContents(uri=uri, mime_type=mime, blob="")
        body.blob = media.base64()
        extra.pop("resource", None)
        return EmbeddedResource(resource=body, extra=extra, **_hints(media, uri))
    mime = actual_type(media.raw[:HEAD], None, media.name) if mime is None else mime
    cls = ImageContent if media.tag == IMAGE else AudioContent
    block = cls(data="", mime_type=mime, extra=extra, **_hints(media))
    block.data = media.base64()
    return block
