"""OpenAI's Chat Completions and Responses APIs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .._content.blocks import AUDIO, FILE, IMAGE, detail_in
from .._content.centre import Item, Media, Text
from .._content.mime import OFFICE_FORMATS, PDF, UNKNOWN, WEB_IMAGES
from . import history as h
from .api import Api, Call, Message, Terms, items_after
from .labels import ERROR, text_for
from .limits import Limits

# 50 MB of base64 for the request, and a little under the 10,485,760 characters of one text.
_LIMITS = Limits(total_bytes=37_500_000, image_patches=30_000, images=500, text_characters=10_485_000)
_CHAT_AUDIO = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_RESPONSES_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg", "audio/opus"})
_FILE_EXTENSIONS = {PDF: "pdf"} | OFFICE_FORMATS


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


def _write_chat(calls: list[Call]) -> list[Message]:
    messages: list[Message] = [
        {"role": "tool", "tool_call_id": call.id, "content": "\n".join(map(text_for, call.content.items))}
        for call in calls
    ]
    return messages + _follow_up([*map(_chat_part, items_after(calls))])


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


def _responses_output(call: Call) -> Message:
    items = call.content.items
    is_one_text = len(items) == 1 and not isinstance(items[0], Media)
    output = text_for(items[0]) if is_one_text else [*map(_responses_part, items)]
    return {"type": "function_call_output", "call_id": call.id, "output": output}


def _write_responses(calls: list[Call]) -> list[Message]:
    return [*map(_responses_output, calls), *_follow_up([*map(_responses_part, items_after(calls))])]


def _spot(part: Mapping[str, Any], path: h.Path) -> h.Spot:
    """Chat nests a part's fields under its type, and Responses does not."""
    kind = h.string(part.get("type"))
    if kind in ("text", "input_text", "output_text"):
        return h.Spot(Text(h.string(part.get("text"))), path, ("text",))
    inner, key = (h.fields(part[kind]), (kind,)) if h.fields(part.get(kind)) else (part, ())
    if kind in ("image_url", "input_image"):
        field = "url" if key else "image_url"
        return h.address_spot(Media(IMAGE, UNKNOWN, detail=detail_in(inner)), inner.get(field), path, *key, field)
    if kind in ("file", "input_file"):
        media = Media(FILE, UNKNOWN, h.string(inner.get("filename")) or None)
        if "file_url" in inner:
            return h.address_spot(media, inner["file_url"], path, "file_url")
        return h.media_spot(media, inner.get("file_data"), path, *key, "file_data")
    if kind == "input_audio":
        mime = next((mime for mime, name in _CHAT_AUDIO.items() if name == inner.get("format")), UNKNOWN)
        field = "data" if key else "audio_url"
        return h.media_spot(Media(AUDIO, mime), inner.get(field), path, *key, field)
    return h.foreign_spot(kind, path)


def _result(message: Mapping[str, Any], id_key: str, key: str, path: h.Path) -> h.Found:
    spots = h.content_spots(message, key, path, _spot)
    failed = bool(spots) and text_for(spots[0].item).startswith(ERROR)
    return h.Found(h.string(message.get(id_key)), failed, path, spots)


def _read_chat(messages: Sequence[Any]) -> Iterator[h.Event]:
    for index, message in enumerate(map(h.fields, messages)):
        if message.get("role") == "tool":
            yield _result(message, "tool_call_id", "content", (index,))
            continue
        yield from h.content_spots(message, "content", (index,), _spot)
        for call, _ in h.children(message, "tool_calls", ()):
            tool = h.fields(call.get("function") or call.get("custom"))
            yield h.Asked(h.string(call.get("id")), h.string(tool.get("name")))


def _read_responses(messages: Sequence[Any]) -> Iterator[h.Event]:
    for index, message in enumerate(map(h.fields, messages)):
        if message.get("type") in ("function_call_output", "custom_tool_call_output"):
            yield _result(message, "call_id", "output", (index,))
        elif message.get("type") in ("function_call", "custom_tool_call"):
            yield h.Asked(h.string(message.get("call_id")), h.string(message.get("name")))
        else:
            yield from h.content_spots(message, "content", (index,), _spot)


def _terms(
    limits: Limits, inside: Callable[[Media, bool], bool], after: Callable[[Media], bool], longest_id: int
) -> Terms:
    call_id = re.compile(f".{{1,{longest_id}}}")
    return Terms(limits, inside, after, call_id=call_id, has_error_flag=False, takes_animations=False)


_CHAT_TERMS = _terms(_LIMITS, lambda media, failed: False, _chat_takes, 40)
# An image's data: URI may have 20,971,520 characters.
_RESPONSES_LIMITS = _LIMITS._replace(image_bytes=15_728_000, audio_bytes=52_428_800, file_bytes=50_000_000)
_RESPONSES_TERMS = _terms(_RESPONSES_LIMITS, _responses_takes_inside, _responses_takes_after, 64)._replace(
    may_take=re.compile(r"text/|audio/pcm|message/|application/(json|xml|rtf|vnd\.(oasis|apple|google))")
)
CHAT = Api(_CHAT_TERMS, _write_chat, _read_chat, _chat_part, _follow_up)
RESPONSES = Api(_RESPONSES_TERMS, _write_responses, _read_responses, _responses_part, _follow_up)
