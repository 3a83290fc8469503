"""Anthropic's Messages API."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from .._content.blocks import FILE, IMAGE, IS_ERROR
from .._content.items import Item, Media, Text, is_blank
from .._content.mime import PDF, UNKNOWN, WEB_IMAGES
from . import reading
from .api import Answer, Api, Capabilities, Layout, Message, Speaker, ToolDefinition, speaker_by_role
from .limits import Limits
from .reading import (
    Event,
    Fields,
    Malformed,
    MessageBlock,
    MessageResult,
    Path,
    ServerStep,
    Thinking,
    ToolCall,
    children,
    fields,
    string,
)

_MARK = "cache_control"
_RESULT_KEYS = ("type", "tool_use_id", "content", "is_error", "status", "toolset_name", "cache_control")
_BLOCK_KEYS = {
    "text": ("type", "text", "cache_control", "citations"),
    "image": ("type", "source", "cache_control", "transformations"),
    "document": ("type", "source", "cache_control", "citations", "context", "title"),
}


def takes(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime == PDF) and (media.url is None or media.is_web_url)


def _block(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    if item.url is None:
        source = {"type": "base64", "media_type": item.mime, "data": item.base64()}
    else:
        source = {"type": "url", "url": item.url}
    if item.tag == IMAGE:
        return {"type": "image", "source": source}
    return {"type": "document", "source": source} | ({"title": item.name} if item.name else {})


def _write(answers: list[Answer]) -> list[Message]:
    # One message must hold every result, ahead of any other block.
    results: list[dict[str, Any]] = []
    after: list[dict[str, Any]] = []
    for answer in answers:
        result = {"type": "tool_result", "tool_use_id": answer.id, "content": [*map(_block, answer.content.items)]}
        results.append({**result, "is_error": True} if answer.content.failed else result)
        if answer.after:
            after += map(_block, answer.after)
    return [{"role": "user", "content": results + after}]


def _tool(tool: ToolDefinition) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}


def _read_block(block: Fields, path: Path) -> MessageBlock:
    kind, source = block.get("type"), fields(block.get("source"))
    name = string(block.get("title")) or None
    if kind == "text":
        return MessageBlock(Text(string(block.get("text"))), path, ("text",))
    if kind == "document" and source.get("type") == "text":
        return MessageBlock(Text(string(source.get("data")), name=name), path, ("source", "data"))
    if kind not in ("image", "document") or source.get("type") == "content":
        return reading.foreign_block(kind, path)
    media = Media(IMAGE if kind == "image" else FILE, string(source.get("media_type")) or UNKNOWN, name)
    if source.get("type") == "url":
        if media.tag == FILE:
            media.mime = PDF
        return reading.url_block(media, source.get("url"), path, ("source", "url"))
    read = reading.media_block(media, source.get("data"), path, ("source", "data"))
    if media.payload and media.payload.text != source["data"]:
        read.fault = "its data is not plain, standard base64"
    return read


def _read_result(result: Fields, path: Path) -> Iterator[Event]:
    content = result.get("content", "")
    if not isinstance(content, str | list | tuple):
        yield reading.malformed_content(result, "content", path, str)
    yield from reading.unknown_keys(result, _RESULT_KEYS, path)
    if result.get(IS_ERROR) and not result.get("is_error"):
        yield Malformed((*path, "is_error"), "it is a failure, which the API knows by is_error", True)
    blocks = reading.result_blocks(result, "content", path, _read_block)
    nodes = list(children(result, "content", path))
    for (node, at), block in zip(nodes, blocks, strict=True):
        if block.key and node["type"] in _BLOCK_KEYS:
            yield from reading.unknown_keys(node, _BLOCK_KEYS[node["type"]], at)
        if node.get(_MARK):
            reason = f"{_MARK} belongs on the result, and not inside it"
            mark = result.get(_MARK) or node[_MARK]
            yield Malformed((*at, _MARK), reason, mark, is_certain=False, new_path=(*path, _MARK))
    _read_search_results([node for node, _ in nodes], blocks)
    yield MessageResult(
        id=string(result.get("tool_use_id")),
        failed=bool(result.get("is_error")) or result.get("status") == "failed",
        path=path,
        inside=blocks or reading.content_blocks(result, "content", path, _read_block),
        is_servers=result["type"] == "mcp_tool_result",
        is_running=result.get("status") == "running",
    )


def _read_search_results(nodes: list[Fields], blocks: list[MessageBlock]) -> None:
    """Beside a block of another kind, each search result has to become text."""
    found = {index for index, node in enumerate(nodes) if node.get("type") == "search_result"}
    if not found or all(index in found or is_blank(block.item) for index, block in enumerate(blocks)):
        return
    for index in found:
        node = nodes[index]
        lines = [f"{string(node.get('title'))} ({string(node.get('source'))})"]
        lines += [string(fields(text).get("text")) for text in reading.items_in(node, "content")]
        fault = "a search_result cannot share a result with another kind of block"
        blocks[index] = MessageBlock(Text("\n".join(lines)), blocks[index].path, fault=fault)


def _read_call(block: Fields, path: Path) -> ToolCall:
    return ToolCall(
        string(block.get("id")),
        string(block.get("name")),
        path,
        needs_result=block["type"] == "tool_use",
        echoed={"toolset_name": block["toolset_name"]} if block.get("toolset_name") else {},
        program=string(fields(block.get("caller")).get("tool_id")) or None,
    )


def _read(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(map(fields, messages)):
        for block, path in children(message, "content", (index,)):
            kind = string(block.get("type"))
            if kind in ("server_tool_use", "mcp_tool_use"):
                yield ServerStep(string(block.get("id")), path, is_call=True)
            elif kind.endswith("_tool_result"):
                yield ServerStep(string(block.get("tool_use_id")), path, is_call=False)
            if kind in ("tool_use", "mcp_tool_use"):
                yield _read_call(block, path)
            elif kind in ("tool_result", "mcp_tool_result"):
                yield from _read_result(block, path)
            elif kind in ("thinking", "redacted_thinking"):
                yield Thinking(path)
            else:
                yield _read_block(block, path)


CAPABILITIES = Capabilities(
    # 5 MB of base64 for an image, and 32 MB for the request.
    Limits(
        image_bytes=3_750_000,
        total_bytes=24_000_000,
        image_pixels=8000,
        many_images=20,
        many_image_pixels=2000,
        images=100,
        pdf_pages=100,
    ),
    # An error result may hold only text.
    takes_inside=lambda media, failed: takes(media) and not failed,
    takes_after=takes,
    call_id=re.compile(r"[a-zA-Z0-9_-]+"),
    takes_reused_ids=True,
    takes_blank_text=False,
    takes_only_blank_text=False,
    documents_count_as_images=True,
    programs_take_media=False,
)
_SPEAKER = speaker_by_role(user=Speaker.USER, assistant=Speaker.ASSISTANT, system=Speaker.SYSTEM)
API = Api(CAPABILITIES, _write, _read, _block, _tool, _SPEAKER, Layout.FIRST_IN_NEXT_TURN, "content")
