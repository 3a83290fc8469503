"""Google's Gemini API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._content.blocks import FILE, typed
from .._content.items import Item, Media, Text
from .._content.mime import PDF, UNKNOWN
from . import reading
from .api import Answer, Api, Capabilities, Layout, Message, Speaker, ToolDefinition, items_after
from .labels import UNNAMED, text_beside_media
from .limits import GEMINI, Limits
from .reading import Event, Fields, Malformed, MessageBlock, MessageResult, Path, ToolCall, children, fields, string

_INSIDE = frozenset({"image/png", "image/jpeg", "image/webp", PDF})
_AUDIO = frozenset({"audio/wav", "audio/mpeg", "audio/aiff", "audio/aac", "audio/ogg", "audio/flac"})
_AFTER = _INSIDE | _AUDIO | {"image/heic", "image/heif"}
# The API takes a $ref key as a reference of its own, and holds numbers as doubles. An object would have a real NUL.
_NOT_AS_OBJECT = re.compile(r'"\$ref"\s*:|[:,\[]\s*-?\d{16}|\\u0000')


def _takes_after(media: Media) -> bool:
    return media.mime in _AFTER and (media.url is None or media.url.startswith(("https://", "gs://")))


def _part(item: Item, key: str = "") -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"text": item.text}
    if item.url is None:
        return {"inlineData": {"mimeType": item.mime, "data": item.base64()}}
    return {"fileData": {"mimeType": item.mime, "fileUri": item.url}}


def _response(answer: Answer) -> dict[str, Any]:
    items = answer.content.items
    media = [item for item in items if isinstance(item, Media)]
    texts = text_beside_media(items)
    data = answer.as_object() if len(texts) == 1 and not _NOT_AS_OBJECT.search(texts[0]) else None
    response: dict[str, Any] = {"id": answer.id} if answer.id else {}
    response["name"] = answer.name or UNNAMED
    response["response"] = {"error" if answer.content.failed else "output": "\n".join(texts) if data is None else data}
    if media:
        response["parts"] = [_part(item) for item in media]
    return {"functionResponse": response}


def _turn(parts: list[dict[str, Any]]) -> list[Message]:
    return [{"role": "user", "parts": parts}] if parts else []


def _write(answers: list[Answer]) -> list[Message]:
    # Other parts beside the responses can give a 400, so they get a turn of their own.
    return _turn([*map(_response, answers)]) + _turn([*map(_part, items_after(answers))])


def _tool(tool: ToolDefinition) -> dict[str, Any]:
    return {"functionDeclarations": [tool._asdict()]}


def _key(node: Fields, name: str) -> str:
    """The API takes both spellings, and the SDK's objects have the second."""
    return name if node.get(name) is not None else re.sub("[A-Z]", r"_\g<0>", name).lower()


def _read_part(part: Fields, path: Path) -> MessageBlock:
    if isinstance(part.get("text"), str):
        return MessageBlock(Text(part["text"]), path, ("text",))
    for name in ("inlineData", "fileData"):
        key = _key(part, name)
        if body := fields(part.get(key)):
            media = Media(FILE, "", string(body.get(_key(body, "displayName"))) or None)
            media = typed(media, string(body.get(_key(body, "mimeType"))) or UNKNOWN)
            if name == "inlineData":
                return reading.media_block(media, body.get("data"), path, (key, "data"))
            field = _key(body, "fileUri")
            return reading.url_block(media, body.get(field), path, (key, field))
    return reading.foreign_block(next(iter(part), "unknown"), path)


def _read_result(result: Fields, path: Path, inner: Path) -> Iterator[Event]:
    response = result.get("response")
    # With only media, the SDK leaves the response out.
    if not isinstance(response, Mapping) and not (response is None and result.get("parts")):
        yield Malformed((*inner, "response"), "its response is not an object", {"output": response})
    response = fields(response)
    failed = bool(response.get("error"))
    key = "error" if failed else "output"
    data = response[key] if response.keys() == {key} else dict(response)
    text = reading.json_block(data, (*inner, "response"), lambda text: {key: text})
    name = string(result.get("name"))
    yield MessageResult(
        id=string(result.get("id")),
        failed=failed,
        path=path,
        inside=[text, *reading.result_blocks(result, "parts", inner, _read_part, type_key=None)],
        name=name,
        end=path[:1],  # What follows a turn stands behind its whole message.
        name_path=None if name else (*inner, "name"),
    )


def _missing_signature(part: Fields, path: Path) -> Path | None:
    """In the spelling that the part has."""
    if part.get(_key(part, "thoughtSignature")):
        return None
    is_camel_case = "thoughtSignature" in part or ("functionCall" in part and "thought_signature" not in part)
    return (*path, "thoughtSignature" if is_camel_case else "thought_signature")


def _read(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(map(fields, messages)):
        for part, path in children(message, "parts", (index,)):
            result_key = _key(part, "functionResponse")
            if call := fields(part.get(_key(part, "functionCall"))):
                call_id, name = string(call.get("id")), string(call.get("name"))
                yield ToolCall(call_id, name, path, signature_path=_missing_signature(part, path))
            elif result := fields(part.get(result_key)):
                yield from _read_result(result, path, (*path, result_key))
            else:
                yield _read_part(part, path)


def _speaker(message: Fields) -> Speaker:
    """The role may be left out, and older SDKs gave results one of their own."""
    if "parts" not in message:
        return Speaker.UNKNOWN
    return Speaker.ASSISTANT if message.get("role") in ("model", "assistant") else Speaker.USER


_CAPABILITIES = Capabilities(
    # 20 MB of base64 for the request.
    Limits(total_bytes=15_000_000, images=3600, pdf_pages=1000),
    prices=GEMINI,
    takes_inside=lambda media, failed: media.mime in _INSIDE and media.url is None,
    takes_after=_takes_after,
    may_take=re.compile(r"text/|audio/|video/"),
    needs_call_id=False,
    refused_json_key="$ref",
)
API = Api(
    _CAPABILITIES, _write, _read, _part, _tool, _speaker, Layout.IN_NEXT_MESSAGE, "parts", _turn, has_text_blocks=False
)
