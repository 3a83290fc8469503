"""OpenAI's Chat Completions and Responses APIs."""

from typing import Any

from .._content.mime import OFFICE_FORMATS, PDF, WEB_IMAGES
from .items import Media
from .plan import Api, Call, Message, Piece, follow_up

# 50 MB of base64 for the request.
_LIMITS = {"images": 500, "total_bytes": 37_500_000}
_CHAT_AUDIO = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_RESPONSES_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg"})
_FILE_EXTENSIONS = {PDF: "pdf"} | OFFICE_FORMATS


def _flagged(call: Call) -> list[Piece]:
    """Neither API has an error flag, so the text must say it."""
    first, *rest = call.inside
    if not call.failed or (isinstance(first, str) and first.startswith("Error:")):
        return call.inside
    return [f"Error: {first}", *rest] if isinstance(first, str) else ["Error: the tool failed.", first, *rest]


def _file(media: Media) -> dict[str, str]:
    # The API wants a name, and may go by its extension.
    name, extension = media.name or "file", f".{_FILE_EXTENSIONS[media.mime]}"
    return {"filename": name if name.lower().endswith(extension) else name + extension, "file_data": media.address()}


def _chat_takes(media: Media) -> bool:
    if media.url is not None:
        return media.mime in WEB_IMAGES and media.is_web_url
    return media.mime in WEB_IMAGES or media.mime == PDF or media.mime in _CHAT_AUDIO


def _chat_part(piece: Piece) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if piece.kind == "image":
        detail = {"detail": piece.detail} if piece.detail else {}
        return {"type": "image_url", "image_url": {"url": piece.address()} | detail}
    if piece.kind == "audio":
        return {"type": "input_audio", "input_audio": {"format": _CHAT_AUDIO[piece.mime], "data": piece.base64()}}
    return {"type": "file", "file": _file(piece)}


def _spell_chat(calls: list[Call]) -> list[Message]:
    texts = ("\n".join(map(str, _flagged(call))) for call in calls)
    messages: list[Message] = [
        {"role": "tool", "tool_call_id": call.id, "content": text} for call, text in zip(calls, texts, strict=True)
    ]
    if pieces := follow_up(calls):
        messages.append({"role": "user", "content": [_chat_part(piece) for piece in pieces]})
    return messages


def _responses_takes_after(media: Media) -> bool:
    return (media.mime in WEB_IMAGES or media.mime in _FILE_EXTENSIONS) and (media.url is None or media.is_web_url)


def _responses_takes_inside(media: Media, failed: bool) -> bool:
    # A function's output may hold audio, though a user's message may not.
    return _responses_takes_after(media) or (media.mime in _RESPONSES_AUDIO and media.url is None)


def _responses_part(piece: Piece) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "input_text", "text": piece}
    if piece.kind == "image":
        return {"type": "input_image", "image_url": piece.address(), "detail": piece.detail or "auto"}
    if piece.kind == "audio":
        return {"type": "input_audio", "audio_url": piece.address()}
    return {"type": "input_file"} | (_file(piece) if piece.url is None else {"file_url": piece.url})


def _responses_output(call: Call) -> Message:
    pieces = _flagged(call)
    is_one_text = len(pieces) == 1 and isinstance(pieces[0], str)
    output = pieces[0] if is_one_text else [_responses_part(piece) for piece in pieces]
    return {"type": "function_call_output", "call_id": call.id, "output": output}


def _spell_responses(calls: list[Call]) -> list[Message]:
    messages = [_responses_output(call) for call in calls]
    if pieces := follow_up(calls):
        messages.append({"role": "user", "content": [_responses_part(piece) for piece in pieces]})
    return messages


CHAT = Api(_LIMITS, takes_inside=lambda media, failed: False, takes_after=_chat_takes, spell=_spell_chat)
RESPONSES = Api(
    # The API takes 10,485,760 characters, and a failure gains a prefix.
    _LIMITS | {"text_characters": 10_485_000},
    takes_inside=_responses_takes_inside,
    takes_after=_responses_takes_after,
    spell=_spell_responses,
)
