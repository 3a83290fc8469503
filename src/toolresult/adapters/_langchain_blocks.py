"""LangChain's content blocks, in its own shapes and in those of OpenAI and Anthropic, which it passes on."""

from typing import Any, assert_never

from .._apis.openai import file_name_of
from .._apis.reading import Fields, fields, media_block, string, url_block
from .._content.blocks import AUDIO, FILE, IMAGE, MediaKind, detail_in, kind_of
from .._content.centre import Item, Media, Text
from .._content.mime import UNKNOWN
from ._delivery import Delivery, FailureMedia
from ._hook import Native, refitted
from ._wrapping import Tool

# A failure's picture would land inside Anthropic's error result, which takes only text.
FAILURE_MEDIA: FailureMedia = "nowhere"

_MEDIA_TAGS = {"image": IMAGE, "image_url": IMAGE, "audio": AUDIO, "file": FILE, "document": FILE}
_KEYS_OF_MEDIA = {"base64", "url", "file_id", "source_type", "source", "image_url", "file"}
_KEYS_OF_BLOCKS = {
    *_KEYS_OF_MEDIA,
    *("type", "id", "index", "extras", "metadata", "cache_control"),
    *("text", "annotations", "data", "mime_type", "filename", "title", "context", "citations", "content"),
}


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
    return (kind in _MEDIA_TAGS or kind == "search_result") and not _KEYS_OF_MEDIA.isdisjoint(block)


def fitted_content(delivery: Delivery, tool: Tool | str, content: Any, *, failed: bool) -> Any:
    """The content of a message. It is the same object if it needs no change."""
    blocks = [content] if isinstance(content, str) else content
    natives = [Native(block, _item_in(block)) for block in blocks]
    return refitted(delivery, tool, natives, block_for, failed=failed, failure_media=FAILURE_MEDIA) or content


def _item_in(block: Any) -> Item | None:
    if isinstance(block, str):
        return Text(block)
    block = fields(block)
    kind = string(block.get("type"))
    if kind == "text":
        return Text(string(block.get("text")))
    return _media_in(block, kind) if kind in _MEDIA_TAGS else None


def _media_in(block: Fields, kind: str) -> Item | None:
    # OpenAI nests the fields under the block's type, and Anthropic under `source`.
    known = {**fields(block.get("extras")), **block, **fields(block.get(kind)), **fields(block.get("source"))}
    if known["type"] == "text" or known.get("source_type") == "text":
        return None
    mime = string(known.get("mime_type") or known.get("media_type")) or UNKNOWN
    name = string(known.get("filename") or known.get("title")) or None
    media = Media(_MEDIA_TAGS[kind], mime, name, detail=detail_in(known))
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
