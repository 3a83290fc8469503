"""Amazon Bedrock's Converse API."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .._content.blocks import AUDIO, FILE, IMAGE
from .._content.items import Item, Media, Text
from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES, from_name
from . import anthropic, reading
from .api import Answer, Api, Capabilities, Layout, Message, Speaker, ToolDefinition, speaker_by_role
from .labels import text_for
from .reading import (
    Event,
    Fields,
    Malformed,
    MessageBlock,
    MessageResult,
    Path,
    Thinking,
    ToolCall,
    children,
    fields,
    string,
)

_FORMATS = {
    PDF: "pdf",
    **{mime: name for mime, name in OFFICE_FORMATS.items() if name in ("doc", "docx", "xls", "xlsx")},
    **{mime: mime.removeprefix("image/") for mime in WEB_IMAGES},
    **{f"audio/{name}": name for name in ("wav", "aac", "flac", "mp4", "ogg", "opus", "webm")},
    "audio/mpeg": "mp3",
}
_BLOCKS = {"image": IMAGE, "audio": AUDIO, "document": FILE, "video": FILE}
# The API refuses a __type key. An object would have a real NUL.
_NOT_AS_OBJECT = re.compile(r'"__type"\s*:|\\u0000')
_RESULT_KEYS = ("toolUseId", "content", "status", "type")
_RESULT_BLOCKS = ("text", "json", "image", "document", "video", "searchResult")
_DOCUMENT_NAME = re.compile(r"(?!.*\s\s)[\w\s()\[\]-]{1,200}", re.ASCII | re.DOTALL)


def _takes(media: Media) -> bool:
    return media.mime in _FORMATS and (media.url is None or media.url.startswith("s3://"))


def _document_name(media: Media, key: str) -> str:
    """Bedrock takes few characters in a name, and refuses one that appears twice anywhere in the conversation."""
    stem = " ".join(re.findall(r"[A-Za-z0-9-]+", (media.name or "").rsplit(".", 1)[0][:100])) or "document"
    return f"{stem} ({re.sub(r'[^A-Za-z0-9]', '-', key[-90:])})"


def _block(item: Item, key: str) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    # Raw bytes, because botocore does the encoding.
    source = {"bytes": item.raw} if item.url is None else {"s3Location": {"uri": item.url}}
    body = {"format": _FORMATS[item.mime], "source": source}
    return {"document": body | {"name": _document_name(item, key)}} if item.tag == FILE else {item.tag: body}


def _write(answers: list[Answer]) -> list[Message]:
    numbers = itertools.count(1)

    def block(item: Item, answer: Answer) -> dict[str, Any]:
        return _block(item, f"{answer.id}-{next(numbers)}" if _is_document(item) else "")

    results = []
    for answer in answers:
        content: list[dict[str, Any]] = []
        for item in answer.content.items:
            if _is_document(item):
                content.append({"text": text_for(item)})  # A document needs a text block beside it.
            content.append(block(item, answer))
        if (data := answer.as_object()) is not None and not _NOT_AS_OBJECT.search(content[0]["text"]):
            content[0] = {"json": data}
        # Some models refuse any status, so only a failure has one.
        status = {"status": "error"} if answer.content.failed else {}
        results.append({"toolResult": {"toolUseId": answer.id, "content": content} | status})
    return [{"role": "user", "content": results + [block(item, answer) for answer in answers for item in answer.after]}]


def _tool(tool: ToolDefinition) -> dict[str, Any]:
    return {"toolSpec": {"name": tool.name, "description": tool.description, "inputSchema": {"json": tool.parameters}}}


def _is_document(item: Item) -> bool:
    return isinstance(item, Media) and item.tag == FILE


def _read_block(block: Fields, path: Path) -> MessageBlock:
    if "text" in block:
        return MessageBlock(Text(string(block["text"])), path, ("text",))
    if "json" in block:
        read = reading.json_block(block["json"], path)
        if not isinstance(block["json"], dict):
            read.fault = "a json block must hold an object"
        return read
    kind = next((kind for kind in block if kind in _BLOCKS), None)
    if kind is None:
        return reading.foreign_block(next(iter(block), "unknown"), path)
    body = fields(block[kind])
    extension, source = string(body.get("format")), fields(body.get("source"))
    known = (mime for mime, name in _FORMATS.items() if name == extension)
    mime = f"video/{extension}" if kind == "video" else next(known, from_name(f"a.{extension}"))
    media = Media(_BLOCKS[kind], mime, string(body.get("name")) or None)
    if "s3Location" in source:
        uri = fields(source["s3Location"]).get("uri")
        return reading.url_block(media, uri, path, (kind, "source", "s3Location", "uri"))
    return reading.media_block(media, source.get("bytes"), path, (kind, "source", "bytes"))


def _text_content(text: str) -> list[dict[str, str]]:
    return [{"text": text}]


def _read_result(result: Fields, path: Path, names: set[str], *, is_servers: bool) -> Iterator[Event]:
    """`names` are those of the documents so far."""
    inner, call_id = (*path, "toolResult"), string(result.get("toolUseId"))
    if not isinstance(result.get("content"), list | tuple):
        yield reading.malformed_content(result, "content", inner, _text_content)
    yield from reading.unknown_keys(result, _RESULT_KEYS, inner)
    blocks = reading.result_blocks(result, "content", inner, _read_block, type_key=None)
    for (node, at), block in zip(children(result, "content", inner), blocks, strict=True):
        kind = next((kind for kind in node if kind in _RESULT_BLOCKS), None)
        if kind is not None and node.get("type") is None:
            yield from reading.unknown_keys(node, (kind,), at)
        if kind == "document" and (reason := _name_fault(fields(node[kind]), names)):
            media = block.item if isinstance(block.item, Media) else Media(FILE, "")
            key = "-".join([call_id, *(str(step) for step in at if isinstance(step, int))])
            yield Malformed((*at, kind, "name"), reason, _document_name(media, key))
    nothing = MessageBlock(Text(""), (*inner, "content"), wrap=_text_content)
    yield MessageResult(
        id=call_id,
        failed=result.get("status") == "error",
        path=path,
        inside=blocks or [nothing],
        flag_path=(*inner, "status") if "status" in result else None,
        is_servers=is_servers,
    )


def _name_fault(document: Fields, names: set[str]) -> str | None:
    """The name is added to `names`."""
    name = string(document.get("name"))
    if not _DOCUMENT_NAME.fullmatch(name):
        return "a document's name must be 1 to 200 letters, digits, single spaces, hyphens and brackets"
    if name in names:
        return "an earlier document has the same name"
    names.add(name)
    return None


def _read(messages: Sequence[Any]) -> Iterator[Event]:
    names: set[str] = set()
    for index, message in enumerate(map(fields, messages)):
        for block, path in children(message, "content", (index,)):
            if use := fields(block.get("toolUse")):
                needs_result = use.get("type") != "server_tool_use"
                yield ToolCall(string(use.get("toolUseId")), string(use.get("name")), path, needs_result)
            elif result := fields(block.get("toolResult")):
                yield from _read_result(result, path, names, is_servers=message.get("role") == "assistant")
            elif "reasoningContent" in block:
                yield Thinking(path)
            else:
                read = _read_block(block, path)
                if "document" in block:
                    read.fault = read.fault or _name_fault(fields(block["document"]), names)
                yield read


_CAPABILITIES = Capabilities(
    # Claude's limits hold here too. Nova takes 25 MB of base64 for the request.
    anthropic.CAPABILITIES.limits._replace(total_bytes=18_750_000, images=20, file_bytes=4_500_000, files=5),
    # A result has no audio block, and Claude takes only text in an error result.
    takes_inside=lambda media, failed: _takes(media) and media.tag != AUDIO and not failed,
    takes_after=_takes,
    may_take=re.compile(r"text/|audio/|video/"),
    call_id=re.compile(r"[a-zA-Z0-9_.:-]{1,64}"),
    refused_json_key="__type",
    takes_blank_text=False,
    documents_count_as_images=True,
)
_SPEAKER = speaker_by_role(user=Speaker.USER, assistant=Speaker.ASSISTANT, system=Speaker.SYSTEM)
API = Api(_CAPABILITIES, _write, _read, _block, _tool, _SPEAKER, Layout.IN_NEXT_TURN, "content")
