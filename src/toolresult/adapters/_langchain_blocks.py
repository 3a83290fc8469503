"""LangChain's content blocks, in its own shapes and in those of OpenAI and Anthropic, which it passes on."""

from typing import Any, assert_never

from .._apis.openai import file_name_of
from .._apis.reading import Fields, as_text, fields, media_block, string, url_block
from .._content.blocks import AUDIO, FILE, IMAGE, MediaKind, detail_in, kind_of
from .._content.items import Item, Media, Text
from .._content.mime import UNKNOWN
from ._delivery import Delivery
from ._natives import Native, refitted
from ._wrapping import Tool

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
    return refitted(delivery, tool, natives, block_for, failed=failed) or content


def _item_in(block: Any) -> Item | None:
    """A block of another kind, such as a search result, counts as its JSON. It becomes that text only if it is cut."""
    if isinstance(block, str):
        return Text(block)
    kind = string(fields(block).get("type"))
    if kind == "text":
        return Text(string(block.get("text")))
    # OpenAI nests the fields of media under the block's type, and Anthropic under `source`.
    known = {**fields(block.get("extras")), **block, **fields(block.get(kind)), **fields(block.get("source"))}
    if "file_id" in known or known.get("source_type") == "id":
        return None
    if kind in _MEDIA_TAGS and (media := _media_in(known, _MEDIA_TAGS[kind])):
        return media
    return Text(as_text(block))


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
