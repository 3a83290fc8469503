"""Ollama's own /api/chat. A message has one text and a list of pictures, and no other media."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._content.blocks import IMAGE
from .._content.items import Item, Media, Text
from .._content.mime import actual_type
from .._content.payload import HEAD
from . import openai, reading
from .api import Answer, Api, Capabilities, Layout, Message, Speaker, items_after, speaker_by_role
from .labels import text_beside_media
from .limits import OLLAMA, Limits
from .reading import Event, Fields, Malformed, MessageBlock, MessageResult, Path, ToolCall, children, fields, string

_PICTURES = ("image/png", "image/jpeg", "image/webp")


class _Line(NamedTuple):
    """A text on its way into a message. It tells itself from a picture, which is a bare string."""

    text: str


def _takes(media: Media) -> bool:
    return media.mime in _PICTURES and media.url is None


def _block(item: Item, key: str = "") -> str | _Line:
    return item.base64() if isinstance(item, Media) else _Line(item.text)


def _follow_up(blocks: list[str | _Line]) -> list[Message]:
    """One message for each text, with the picture that it names."""
    messages: list[Message] = []
    for block in blocks:
        if isinstance(block, _Line):
            messages.append({"role": "user", "content": block.text})
        else:
            messages[-1].setdefault("images", []).append(block)
    return messages


def _write_result(answer: Answer) -> Message:
    items = answer.content.items
    message: Message = {"role": "tool", "tool_name": answer.name, "content": "\n".join(text_beside_media(items))}
    if answer.id:
        message["tool_call_id"] = answer.id
    if pictures := [item.base64() for item in items if isinstance(item, Media)]:
        message["images"] = pictures
    return message


def _write(answers: list[Answer]) -> list[Message]:
    return [*map(_write_result, answers), *_follow_up([*map(_block, items_after(answers))])]


def _read_picture(image: Any, path: Path) -> MessageBlock:
    """The Python client also takes the path of a file, which has a dot where base64 has none."""
    data = fields(image).get("value", image)
    if isinstance(data, str) and "." in data:
        return reading.foreign_block("image", path)
    media = Media(IMAGE, "")
    block = reading.media_block(media, data, path, ())
    media.mime = actual_type(media.raw[:HEAD], None)
    return block


def _read_blocks(message: Fields, path: Path) -> list[MessageBlock]:
    blocks = [MessageBlock(Text(string(message.get("content"))), (*path, "content"), wrap=str)]
    for index, image in enumerate(reading.items_in(message, "images")):
        blocks.append(_read_picture(image, (*path, "images", index)))
    return blocks


def _read(messages: Sequence[Any]) -> Iterator[Event]:
    for index, message in enumerate(map(fields, messages)):
        path = (index,)
        if message.get("role") != "tool":
            yield from _read_blocks(message, path)
            for call, at in children(message, "tool_calls", path):
                yield ToolCall(string(call.get("id")), string(fields(call.get("function")).get("name")), at)
            continue
        content = message.get("content")
        if not isinstance(content, str | None):
            yield Malformed((*path, "content"), "its content is not one text", reading.as_text(content))
        call_id, name = string(message.get("tool_call_id")), string(message.get("tool_name"))
        yield MessageResult(call_id, False, path, _read_blocks(message, path), name)


_CAPABILITIES = Capabilities(
    Limits(),
    takes_inside=lambda media, failed: _takes(media),
    takes_after=_takes,
    needs_call_id=False,
    has_error_flag=False,
    takes_animations=False,
    prices=OLLAMA,
)
_SPEAKER = speaker_by_role(user=Speaker.USER, assistant=Speaker.ASSISTANT, system=Speaker.SYSTEM, tool=Speaker.TOOL)
API = Api(
    _CAPABILITIES,
    _write,
    _read,
    _block,
    openai.chat_tool,
    _SPEAKER,
    Layout.AS_NEXT_MESSAGES,
    follow_up=_follow_up,
    has_text_blocks=False,
)
