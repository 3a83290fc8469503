"""OpenAI's Chat Completions and Responses APIs."""

from typing import Any

from .._content.blocks import AUDIO, IMAGE
from .._content.centre import Item, Media, Text
from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES
from .api import Api, Call, Message, follow_up, text_for

# 50 MB of base64 for the request.
_LIMITS = {"images": 500, "total_bytes": 37_500_000}
_CHAT_AUDIO = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_RESPONSES_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg"})
_FILE_EXTENSIONS = {PDF: "pdf"} | OFFICE_FORMATS


def _flagged(call: Call) -> list[Item]:
    """Neither API has an error flag, so the text must say it."""
    first, *rest = call.content.items
    if not call.content.failed or text_for(first).startswith("Error:"):
        return call.content.items
    if isinstance(first, Media):
        return [Text("Error: the tool failed."), first, *rest]
    return [Text(f"Error: {first.text}"), *rest]


def _file(media: Media) -> dict[str, str]:
    # The API wants a name, and may go by its extension.
    name, extension = media.name or "file", f".{_FILE_EXTENSIONS[media.mime]}"
    return {"filename": name if name.lower().endswith(extension) else name + extension, "file_data": media.address()}


def _chat_takes(media: Media) -> bool:
    if media.url is not None:
        return media.mime in WEB_IMAGES and media.is_web_url
    return media.mime in WEB_IMAGES or media.mime == PDF or media.mime in _CHAT_AUDIO


def _chat_part(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    if item.tag == IMAGE:
        detail = {"detail": item.detail} if item.detail else {}
        return {"type": "image_url", "image_url": {"url": item.address()} | detail}
    if item.tag == AUDIO:
        return {"type": "input_audio", "input_audio": {"format": _CHAT_AUDIO[item.mime], "data": item.base64()}}
    return {"type": "file", "file": _file(item)}


def _write_chat(calls: list[Call]) -> list[Message]:
    texts = ("\n".join(map(text_for, _flagged(call))) for call in calls)
    messages: list[Message] = [
        {"role": "tool", "tool_call_id": call.id, "content": text} for call, text in zip(calls, texts, strict=True)
    ]
    if items := follow_up(calls):
        messages.append({"role": "user", "content": [_chat_part(item) for item in items]})
    return messages


def _responses_takes_after(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime in _FILE_EXTENSIONS) and (media.url is None or media.is_web_url)


def _responses_takes_inside(media: Media, failed: bool) -> bool:
    # A function's output may hold audio, though a user's message may not.
    return _responses_takes_after(media) or (media.mime in _RESPONSES_AUDIO and media.url is None)


def _responses_part(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "input_text", "text": item.text}
    if item.tag == IMAGE:
        return {"type": "input_image", "image_url": item.address(), "detail": item.detail or "auto"}
    if item.tag == AUDIO:
        return {"type": "input_audio", "audio_url": item.address()}
    return {"type": "input_file"} | (_file(item) if item.url is None else {"file_url": item.url})


def _responses_output(call: Call) -> Message:
    items = _flagged(call)
    is_one_text = len(items) == 1 and not isinstance(items[0], Media)
    output = text_for(items[0]) if is_one_text else [_responses_part(item) for item in items]
    return {"type": "function_call_output", "call_id": call.id, "output": output}


def _write_responses(calls: list[Call]) -> list[Message]:
    messages = [_responses_output(call) for call in calls]
    if items := follow_up(calls):
        messages.append({"role": "user", "content": [_responses_part(item) for item in items]})
    return messages


CHAT = Api(_LIMITS, takes_inside=lambda media, failed: False, takes_after=_chat_takes, write=_write_chat)
RESPONSES = Api(
    # The API takes 10,485,760 characters, and a failure gains a prefix.
    _LIMITS | {"text_characters": 10_485_000},
    takes_inside=_responses_takes_inside,
    takes_after=_responses_takes_after,
    write=_write_responses,
)
