"""Pydantic AI."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, assert_never

from pydantic_ai import (
    BinaryContent,
    DocumentUrl,
    FileUrl,
    ImageUrl,
    RunContext,
    ToolFailed,
    ToolReturn,
    ToolReturnPart,
    UploadedFile,
)
from pydantic_ai.messages import CachePoint, TextContent

from .._apis.labels import text_beside_media
from .._content.blocks import FILE, MediaKind, detail_in, kind_of, typed
from .._content.items import Item, Media, Text
from .._content.mime import UNKNOWN
from .._content.payload import Payload
from .._convert.values import Returned, read_value
from .._fit.types import Block
from .._result import stored_form
from ._delivery import Delivery, foreign
from ._wrapping import Tool, is_native, wrapped

_BLOCKS = (BinaryContent, FileUrl, UploadedFile, TextContent, CachePoint)


def adapt(function: Tool, delivery: Delivery) -> Tool:
    def finish(value: Any, arguments: tuple[Any, ...]) -> Any:
        if is_native(value, (ToolReturn, BinaryContent, FileUrl), beside=object):
            return _fitted_own_type(delivery, function, value)
        # A failure holds only text, and only a tool that takes the context can send more.
        context = next((each for each in arguments if isinstance(each, RunContext)), None)
        return delivered(delivery, function, value, read_value(value), context)

    return wrapped(function, finish)


def delivered(
    delivery: Delivery, tool: Tool | str, value: Any, returned: Returned, context: RunContext[Any] | None
) -> ToolReturn:
    """Raises ToolFailed for a failure."""
    answer = delivery.fit_content(tool, returned.for_model(), failure_media="nowhere" if context is None else "after")
    if context is not None and answer.after:
        context.enqueue(*map(content_for, answer.after))
    if answer.content.failed:
        raise ToolFailed(_text_of(answer.content.items))
    return ToolReturn(return_value_for(answer.content.items), metadata=stored_form(value, returned))


def return_value_for(items: list[Item]) -> str | list[Any]:
    media = [content_for(item) for item in items if isinstance(item, Media)]
    return [_text_of(items), *media] if media else _text_of(items)


def _text_of(items: list[Item]) -> str:
    """Several strings would reach the model as one JSON list."""
    return "\n".join(text_beside_media(items))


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


def _fitted_own_type(delivery: Delivery, tool: Tool | str, value: Any) -> Any:
    """For what the framework can send. It is the same object if it needs no change."""
    if not isinstance(value, ToolReturn):
        return _fitted_value(delivery, tool, value)
    return_value = _fitted_value(delivery, tool, value.return_value)
    if return_value is not value.return_value:
        value = replace(value, return_value=return_value)
    return with_fitted_content(delivery, tool, value)


def with_fitted_content(delivery: Delivery, tool: Tool | str, value: ToolReturn) -> ToolReturn:
    """Its `content` becomes a message of the user's. It is the same object if that needs no change."""
    if not value.content:
        return value
    sources = [value.content] if isinstance(value.content, str) else value.content
    content = _fitted_blocks(delivery, tool, sources)
    return value if content is None else replace(value, content=content)


def _fitted_value(delivery: Delivery, tool: Tool | str, value: Any) -> Any:
    return _fitted_blocks(delivery, tool, blocks_in(value) or [value]) or value


def _fitted_blocks(delivery: Delivery, tool: Tool | str, sources: Iterable[Any]) -> str | list[Any] | None:
    return delivery.fit_blocks(tool, [read_block(delivery, source) for source in sources], content_for)


def read_block(delivery: Delivery, source: Any) -> Block[Any]:
    if isinstance(source, BinaryContent):
        media = Media(FILE, source.media_type, payload=Payload(source.data), detail=detail_in(source.vendor_metadata))
        return Block(source, typed(media, source.media_type))
    if isinstance(source, TextContent):
        return Block(source, Text(source.content))
    if isinstance(source, FileUrl) and delivery.media == "none":
        return Block(source, Media(FILE, UNKNOWN, url=source.url))
    if isinstance(source, _BLOCKS):
        return foreign(source)
    return Block(source, Text(as_sent(source)))


def blocks_in(value: Any) -> list[Any]:
    """A list is data unless it holds one of the framework's own blocks."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    return values if any(isinstance(each, _BLOCKS) for each in values) else []


def as_sent(value: Any) -> str:
    return ToolReturnPart("", value).model_response_str()
