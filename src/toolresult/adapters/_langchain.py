"""LangChain and LangGraph. They take content blocks in their own shapes, and in those of OpenAI and Anthropic."""

import contextlib
import inspect
import operator
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, assert_never

from langchain_core.messages.tool import ToolMessage, ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool

from .._apis.openai import file_name_of
from .._apis.reading import Fields, as_text, fields, media_block, string, url_block
from .._content.blocks import AUDIO, FILE, IMAGE, MediaKind, detail_in, kind_of
from .._content.items import Content, Item, Media, Text
from .._content.mime import UNKNOWN
from .._convert.class_names import is_one_of
from .._convert.values import Returned, read_value
from .._fit.types import Block
from .._result import stored_form
from ._delivery import Delivery, block_holding, foreign, one_text
from ._wrapping import Tool, is_native, wrapped

_COMMAND = "langgraph.Command"
_CALL: ContextVar[tuple[str | None, str]] = ContextVar("call", default=(None, ""))

MEDIA_TAGS = {"image": IMAGE, "image_url": IMAGE, "audio": AUDIO, "file": FILE, "document": FILE}
_KEYS_OF_MEDIA = {"base64", "url", "file_id", "source_type", "source", "image_url", "file"}
_KEYS_OF_BLOCKS = {
    *_KEYS_OF_MEDIA,
    *("type", "id", "index", "extras", "metadata", "cache_control", "prompt_cache_breakpoint"),
    *("text", "annotations", "data", "mime_type", "filename", "title", "context", "citations", "content"),
    *("detail", "transformations"),
}


class _Tool(StructuredTool):
    """Only a whole message has both a status and an artifact, and it needs the call's id.

    A parameter with `InjectedToolCallId` would get that id too, but break `tool.invoke` with plain arguments.
    """

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        with self._answering(keywords):
            return super().run(*arguments, **keywords)

    async def arun(self, *arguments: Any, **keywords: Any) -> Any:
        with self._answering(keywords):
            return await super().arun(*arguments, **keywords)

    @contextlib.contextmanager
    def _answering(self, keywords: dict[str, Any]) -> Iterator[None]:
        token = _CALL.set((keywords.get("tool_call_id"), self.name))
        try:
            yield
        finally:
            _CALL.reset(token)


def adapt(function: Tool, delivery: Delivery) -> BaseTool:
    def finish(value: Any, arguments: object) -> Any:
        call_id, name = _CALL.get()
        if is_native(value, (ToolOutputMixin,)):
            return _fitted_answer(delivery, function, value, call_id)
        if are_blocks(value):
            return _fitted_content(delivery, function, value, failed=False)
        returned = read_value(value)
        # A failure's picture would land inside Anthropic's error result, which takes only text.
        seen = delivery.fit_content(function, returned.for_model(), failure_media="nowhere").content
        if call_id is None:
            return _content_of(seen)
        return message_for(seen, call_id, name, artifact_for(value, returned))

    tool = wrapped(function, finish)
    return _Tool.from_function(coroutine=tool) if inspect.iscoroutinefunction(tool) else _Tool.from_function(tool)


def message_for(seen: Content, call_id: str, name: str, artifact: Any) -> ToolMessage:
    status = "error" if seen.failed else "success"
    return ToolMessage(_content_of(seen), tool_call_id=call_id, name=name, artifact=artifact, status=status)


def _content_of(seen: Content) -> Any:
    return one_text(seen.items) or [*map(block_for, seen.items)]


def artifact_for(value: Any, returned: Returned) -> Any:
    return _storable(stored_form(value, returned))


def _storable(data: Any) -> Any:
    """A checkpointer cannot store an integer beyond 64 bits, so that becomes its digits."""
    if isinstance(data, dict):
        return {key: _storable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [*map(_storable, data)]
    return str(data) if isinstance(data, int) and not -(2**63) <= data < 2**64 else data


def are_blocks(value: object) -> bool:
    """Stricter than LangChain, which also takes rows of data for blocks if their `type` is "file"."""
    if not isinstance(value, list | tuple):
        return False
    blocks = [each for each in value if not isinstance(each, str)]
    return bool(blocks) and all(map(_is_block, blocks))


def _is_block(block: object) -> bool:
    if not isinstance(block, dict) or not block.keys() <= _KEYS_OF_BLOCKS:
        return False
    kind = string(block.get("type"))
    if kind == "text":
        return isinstance(block.get("text"), str)
    return (kind in MEDIA_TAGS or kind == "search_result") and not _KEYS_OF_MEDIA.isdisjoint(block)


def _fitted_answer(delivery: Delivery, tool: Tool, answer: Any, call_id: str | None) -> Any:
    """The same object if it needs no change. A command may hold the tool's message, also as a dict."""
    if isinstance(answer, list):
        fitted = [_fitted_answer(delivery, tool, each, call_id) for each in answer]
        return answer if all(map(operator.is_, fitted, answer)) else fitted
    if is_one_of(answer, [_COMMAND]) and isinstance(answer.update, dict) and "messages" in answer.update:
        messages = _fitted_answer(delivery, tool, answer.update["messages"], call_id)
        if messages is answer.update["messages"]:
            return answer
        return replace(answer, update=answer.update | {"messages": messages})
    message = dict(answer) if isinstance(answer, ToolMessage | dict) else {}
    is_answer = "content" in message and "tool_call_id" in message and call_id in (None, message["tool_call_id"])
    if not is_answer:
        return answer
    content = _fitted_content(delivery, tool, message["content"], failed=message.get("status") == "error")
    if content is message["content"]:
        return answer
    if isinstance(answer, dict):
        return answer | {"content": content}
    return answer.model_copy(update={"content": content})


def _fitted_content(delivery: Delivery, tool: Tool, content: Any, *, failed: bool) -> Any:
    """The content of a message. It is the same object if it needs no change."""
    sources = [content] if isinstance(content, str) else content
    return delivery.fit_blocks(tool, [*map(read_block, sources)], block_for, failed=failed) or content


def read_block(block: Any) -> Block[Any]:
    """A block of another kind, such as a search result, counts as its JSON. It becomes that text only if it is cut."""
    if isinstance(block, str):
        return Block(block, Text(block))
    kind = string(fields(block).get("type"))
    if kind == "text":
        return Block(block, Text(string(block.get("text"))))
    # OpenAI nests the fields of media under the block's type, and Anthropic under `source`.
    known = {**fields(block.get("extras")), **block, **fields(block.get(kind)), **fields(block.get("source"))}
    if "file_id" in known or known.get("source_type") == "id":
        return foreign(block)
    if kind in MEDIA_TAGS and (media := _media_in(known, MEDIA_TAGS[kind])):
        return block_holding(block, media)
    return Block(block, Text(as_text(block)))


def _media_in(known: Fields, tag: str) -> Item | None:
    if "text" in (known["type"], known.get("source_type")):
        return Text(string(known.get("data") or known.get("text")))
    mime = string(known.get("mime_type") or known.get("media_type")) or UNKNOWN
    name = string(known.get("filename") or known.get("title")) or None
    media = Media(tag, mime, name, detail=detail_in(known))
    if address := string(known.get("url") or known.get("image_url")):
        return url_block(media, address, (), ()).item
    if data := known.get("base64", known.get("data", known.get("file_data"))):
        return media_block(media, data, (), ()).item
    return None


def block_for(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    block: dict[str, Any] = {"type": item.tag}
    if item.url is None:
        block |= {"base64": item.base64(), "mime_type": item.mime}
    else:
        block["url"] = item.url
    kind = kind_of(item)
    match kind:
        case MediaKind.FILE | MediaKind.OTHER:
            block["extras"] = {"filename": file_name_of(item)}
        case MediaKind.IMAGE | MediaKind.AUDIO:
            if item.detail:
                block["extras"] = {"detail": item.detail}
        case _:
            assert_never(kind)
    return block
