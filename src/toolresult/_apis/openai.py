"""OpenAI's Chat Completions and Responses APIs."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._content.blocks import AUDIO, FILE, IMAGE, detail_in, file_name
from .._content.items import Item, Media, Text
from .._content.mime import OFFICE_FORMATS, PDF, UNKNOWN, WEB_IMAGES, from_name
from . import reading
from .api import Answer, Api, Capabilities, Layout, Message, Speaker, ToolDefinition, items_after, speaker_by_role
from .labels import blank_picture, text_for
from .limits import OPENAI, Limits
from .reading import Event, Fields, MessageBlock, MessageResult, Path, ToolCall, children, fields, string

# 50 MB of base64 for the request, and a little under the 10,485,760 characters of one text.
_LIMITS = Limits(total_bytes=37_500_000, image_patches=30_000, images=500, text_characters=10_485_000)
_CHAT_AUDIO = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_RESPONSES_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg", "audio/opus"})
_FILE_EXTENSIONS = {PDF: "pdf"} | OFFICE_FORMATS
_MARK = "prompt_cache_breakpoint"
_OUTPUT_PART_KEYS = {
    "input_text": ("type", "text", _MARK),
    "input_image": ("type", "detail", "file_id", "image_url", _MARK),
    "input_file": ("type", "detail", "file_data", "file_id", "file_url", "filename", _MARK),
}
_PARTS_OF_OTHER_PLACES = ("text", "output_text", "image_url", "file")
_ITEMS_OF_ONE_WORD = ("message", "reasoning", "compaction", "program")


def file_name_of(media: Media) -> str:
    """The API wants a name, and may go by its extension."""
    name, extension = media.name or "file", f".{_FILE_EXTENSIONS[media.mime]}"
    return name if name.lower().endswith(extension) else name + extension


def _file(media: Media) -> dict[str, str]:
    return {"filename": file_name_of(media), "file_data": media.address()}


def _follow_up(parts: list[dict[str, Any]]) -> list[Message]:
    return [{"role": "user", "content": parts}] if parts else []


def _chat_takes(media: Media) -> bool:
    if media.url is not None:
        return media.mime in WEB_IMAGES and media.is_web_url
    return media.mime in WEB_IMAGES or media.mime == PDF or media.mime in _CHAT_AUDIO


def _chat_part(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    if item.tag == IMAGE:
        detail = {"detail": item.detail} if item.detail else {}
        return {"type": "image_url", "image_url": {"url": item.address()} | detail}
    if item.tag == AUDIO:
        return {"type": "input_audio", "input_audio": {"format": _CHAT_AUDIO[item.mime], "data": item.base64()}}
    return {"type": "file", "file": _file(item)}


def _write_chat(answers: list[Answer]) -> list[Message]:
    messages: list[Message] = [
        {"role": "tool", "tool_call_id": answer.id, "content": "\n".join(map(text_for, answer.content.items))}
        for answer in answers
    ]
    return messages + _follow_up([*map(_chat_part, items_after(answers))])


def chat_tool(tool: ToolDefinition) -> dict[str, Any]:
    return {"type": "function", "function": tool._asdict()}


def _responses_takes_after(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime in _FILE_EXTENSIONS) and (media.url is None or media.is_web_url)


def _responses_takes_inside(media: Media, failed: bool) -> bool:
    # A function's output may hold audio, though a user's message may not.
    return _responses_takes_after(media) or (media.mime in _RESPONSES_AUDIO and media.url is None)


def _responses_part(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "input_text", "text": item.text}
    if item.tag == IMAGE:
        return {"type": "input_image", "image_url": item.address(), "detail": item.detail or "auto"}
    if item.tag == AUDIO:
        # The API knows Opus by its container.
        return {"type": "input_audio", "audio_url": item.address().replace("data:audio/opus;", "data:audio/ogg;", 1)}
    return {"type": "input_file"} | (_file(item) if item.url is None else {"file_url": item.url})


def _responses_output(answer: Answer) -> Message:
    items = answer.content.items
    is_one_text = len(items) == 1 and not isinstance(items[0], Media)
    output = text_for(items[0]) if is_one_text else [*map(_responses_part, items)]
    return {"type": "function_call_output", "call_id": answer.id, "output": output}


def _write_responses(answers: list[Answer]) -> list[Message]:
    return [*map(_responses_output, answers), *_follow_up([*map(_responses_part, items_after(answers))])]


def _responses_tool(tool: ToolDefinition) -> dict[str, Any]:
    # A strict tool can have no optional parameter.
    return {"type": "function", **tool._asdict(), "strict": False}


def read_part(part: Fields, path: Path) -> MessageBlock:
    """Chat nests a part's fields under its type, and Responses does not."""
    kind = string(part.get("type"))
    if kind in ("text", "input_text", "output_text"):
        return MessageBlock(Text(string(part.get("text"))), path, ("text",))
    is_nested = bool(fields(part.get(kind)))
    inner = fields(part[kind]) if is_nested else part
    start = (kind,) if is_nested else ()
    if kind in ("image_url", "input_image"):
        field = "url" if is_nested else "image_url"
        media = Media(IMAGE, UNKNOWN, detail=detail_in(inner))
        return reading.address_block(media, inner.get(field), path, (*start, field))
    if kind in ("file", "input_file"):
        media = Media(FILE, UNKNOWN, string(inner.get("filename")) or None)
        if inner.get("file_url") is not None:
            return reading.url_block(media, inner["file_url"], path, (*start, "file_url"))
        return reading.media_block(media, inner.get("file_data"), path, (*start, "file_data"), as_data_uri=True)
    if kind == "input_audio":
        mime = next((mime for mime, name in _CHAT_AUDIO.items() if name == inner.get("format")), UNKNOWN)
        field = "data" if is_nested else "audio_url"
        return reading.media_block(
            Media(AUDIO, mime), inner.get(field), path, (*start, field), as_data_uri=not is_nested
        )
    return reading.foreign_block(kind, path)


def _is_audio_as_file(media: Media) -> bool:
    return media.tag == FILE and media.url is not None and from_name(file_name(media.url)).startswith("audio/")


def _result(message: Fields, id_key: str, key: str, path: Path) -> MessageResult:
    blocks = reading.result_blocks(message, key, path, read_part)
    blocks = blocks or reading.content_blocks(message, key, path, read_part)
    is_for_program = program_of(message) is not None
    return MessageResult(string(message.get(id_key)), False, path, blocks, is_for_program=is_for_program)


def program_of(message: Fields) -> str | None:
    caller = fields(message.get("caller"))
    return string(caller.get("caller_id")) if caller.get("type") == "program" else None


def _read_chat(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(map(fields, messages)):
        path = (index,)
        if message.get("role") == "tool":
            if not isinstance(message.get("content"), str) and not reading.items_in(message, "content"):
                yield reading.malformed_content(message, "content", path, str)
            yield _result(message, "tool_call_id", "content", path)
            continue
        yield from reading.content_blocks(message, "content", path, read_part)
        for call, at in children(message, "tool_calls", path):
            tool = fields(call.get("function") or call.get("custom"))
            yield ToolCall(string(call.get("id")), string(tool.get("name")), at)


def screenshot_output(media: Media) -> dict[str, str]:
    return {"type": "computer_screenshot", "image_url": media.address()}


def _read_output(message: Fields, path: Path) -> Iterator[Event]:
    if not isinstance(message.get("output"), str | list | tuple):
        yield reading.malformed_content(message, "output", path, str)
    result = _result(message, "call_id", "output", path)
    for (part, at), block in zip(children(message, "output", path), result.inside, strict=False):
        kind = string(part.get("type"))
        if kind in _OUTPUT_PART_KEYS:
            yield from reading.unknown_keys(part, _OUTPUT_PART_KEYS[kind], at)
        elif kind in _PARTS_OF_OTHER_PLACES and not block.is_foreign:
            block.fault = block.fault or f"an output cannot hold a part of type {kind}"
            block.key = ()
    yield result


def _read_screenshot(message: Fields, path: Path) -> MessageResult:
    address = fields(message.get("output")).get("image_url")
    block = reading.address_block(Media(IMAGE, UNKNOWN), address, (*path, "output"), ("image_url",))
    return MessageResult(string(message.get("call_id")), False, path, [block], write_picture=screenshot_output)


def _read_call(message: Fields, kind: str, path: Path) -> ToolCall:
    """Any kind of call may be answered by a function's output, but we can write the answer of only three."""
    call_id, name = string(message.get("call_id")), string(message.get("name"))
    if kind == "computer_call":
        return ToolCall(
            call_id, "computer", path, True, {"type": f"{kind}_output", "output": screenshot_output(blank_picture())}
        )
    # An async call gets its output in any later request. The SDK's object has the key under another name.
    is_async = bool(message.get("async") or message.get("async_"))
    program = program_of(message)
    return ToolCall(
        call_id,
        name,
        path,
        needs_result=kind in ("function_call", "custom_tool_call") and not is_async,
        result_fields={"type": f"{kind}_output"},
        echoed={} if program is None else {"caller": dict(fields(message["caller"]))},
        program=program,
    )


def _read_responses(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(map(fields, messages)):
        kind, path = string(message.get("type")), (index,)
        if kind in ("function_call_output", "custom_tool_call_output"):
            yield from _read_output(message, path)
        elif kind == "computer_call_output":
            yield _read_screenshot(message, path)
        elif "call_id" in message and not kind.endswith("_output"):
            yield _read_call(message, kind, path)
        else:
            yield from reading.content_blocks(message, "content", path, read_part)


_by_role = speaker_by_role(
    user=Speaker.USER,
    assistant=Speaker.ASSISTANT,
    system=Speaker.SYSTEM,
    developer=Speaker.SYSTEM,
    tool=Speaker.TOOL,
    function=Speaker.TOOL,
)


def _responses_speaker(item: Fields) -> Speaker:
    kind = string(item.get("type"))
    if "role" in item:
        return Speaker.UNKNOWN if item["role"] == "tool" else _by_role(item)
    if kind == "item_reference" or item.keys() == {"id"}:
        return Speaker.SERVER
    if kind.endswith(("_output", "_response")):
        return Speaker.TOOL
    return Speaker.ASSISTANT if "_" in kind or kind in _ITEMS_OF_ONE_WORD else Speaker.UNKNOWN


def _capabilities(
    limits: Limits, inside: Callable[[Media, bool], bool], after: Callable[[Media], bool], longest_id: int
) -> Capabilities:
    call_id = re.compile(f".{{1,{longest_id}}}")
    return Capabilities(
        limits, inside, after, call_id=call_id, has_error_flag=False, takes_animations=False, prices=OPENAI
    )


_CHAT_CAPABILITIES = _capabilities(_LIMITS, lambda media, failed: False, _chat_takes, 40)
# An image's data: URI may have 20,971,520 characters.
_RESPONSES_LIMITS = _LIMITS._replace(image_bytes=15_728_000, audio_bytes=52_428_800, file_bytes=50_000_000)
_RESPONSES_CAPABILITIES = _capabilities(
    _RESPONSES_LIMITS, _responses_takes_inside, _responses_takes_after, 64
)._replace(
    may_take=re.compile(r"text/|audio/pcm|message/|application/(json|xml|rtf|vnd\.(oasis|apple|google))"),
    refuses_inside=_is_audio_as_file,
    refuses_after=_is_audio_as_file,
)
CHAT = Api(
    _CHAT_CAPABILITIES,
    _write_chat,
    _read_chat,
    _chat_part,
    chat_tool,
    _by_role,
    Layout.AS_NEXT_MESSAGES,
    follow_up=_follow_up,
)
RESPONSES = Api(
    _RESPONSES_CAPABILITIES,
    _write_responses,
    _read_responses,
    _responses_part,
    _responses_tool,
    _responses_speaker,
    Layout.ANYWHERE,
    follow_up=_follow_up,
)
