"""Pydantic AI."""

from typing import Any, assert_never

from pydantic_ai import BinaryContent, DocumentUrl, FileUrl, ImageUrl, RunContext, ToolFailed, ToolReturn

from .._apis.labels import text_beside_media
from .._content.blocks import MediaKind, kind_of
from .._content.items import Item, Media
from .._returned import Returned
from ._delivery import Delivery
from ._wrapping import Tool, is_native, wrapped


def adapt(function: Tool, delivery: Delivery) -> Tool:
    def finish(value: Any, arguments: tuple[Any, ...]) -> Any:
        if is_native(value, (ToolReturn, BinaryContent, FileUrl), beside=object):
            return value
        # A failure holds only text, and only a tool that takes the context can send more.
        context = next((each for each in arguments if isinstance(each, RunContext)), None)
        return delivered(delivery, function, Returned(value), context)

    return wrapped(function, finish)


def delivered(delivery: Delivery, tool: Tool | str, returned: Returned, context: RunContext[Any] | None) -> ToolReturn:
    """Raises ToolFailed for a failure."""
    call = delivery.fit(tool, returned.content, failure_media="nowhere" if context is None else "after")
    # Several strings would reach the model as one JSON list.
    text = "\n".join(text_beside_media(call.content.items))
    if context is not None and call.after:
        context.enqueue(*map(content_for, call.after))
    if call.content.failed:
        raise ToolFailed(text)
    media = [content_for(item) for item in call.content.items if isinstance(item, Media)]
    return ToolReturn([text, *media] if media else text, metadata=returned.stored_form())


def content_for(item: Item) -> Any:
    if not isinstance(item, Media):
        return item.text
    hints = {"detail": item.detail} if item.detail else None
    if item.url is None:
        return BinaryContent(item.raw, media_type=item.mime, vendor_metadata=hints)
    kind = kind_of(item)
    match kind:
        case MediaKind.IMAGE:
            return ImageUrl(item.url, media_type=item.mime, vendor_metadata=hints)
        case MediaKind.AUDIO | MediaKind.FILE | MediaKind.OTHER:
            return DocumentUrl(item.url, media_type=item.mime, vendor_metadata=hints)
        case _:
            assert_never(kind)
